"""The rule: a failed request is shown for as long as its cause may last, and no longer."""

import time

from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.view import ConversationView

#: These pass by themselves. Any other failure stands until the conversation changes, or the user does something.
_PASSING = {
    *(errors.NETWORK, errors.STORAGE, errors.UNAVAILABLE, errors.UNAUTHENTICATED),
    *(errors.INTERNAL, errors.CONFLICT, errors.APPROVAL_INVALID),
}
#: A failure that passed at once is still shown for this long, so that the user can read what was not done.
_READING_SECONDS = 5


class ErrorNotice:
    """Owns the error that the user sees. A failure is shown only by `show`, once the tab has made what it can of it."""

    def __init__(self) -> None:
        self.shown: AssistantError | None = None
        #: The request of this tab's that has failed, while that still matters.
        self.failure: AssistantError | None = None
        #: When that failure passes by itself, if it does, and how the conversation stood at the first read after it.
        self._passes_at: float | None = None
        self._conversation: object = None

    def note(self, error: AssistantError) -> None:
        """A repeat of the same failure changes nothing, so the user keeps the first one's words and its Retry."""
        if not self.failure or self.failure.code != error.code:
            self.failure, self._conversation = error, None
            self._passes_at = time.monotonic() + _READING_SECONDS if error.code in _PASSING else None

    def note_failed_read(self) -> None:
        """Reading fails too, so the next read that succeeds is the end of the cause."""
        self._passes_at = 0

    def review(self, view: ConversationView | None) -> None:
        """Forget the failure if this newly read view shows that it no longer matters."""
        if self.failure and self.failure.code == errors.CONFLICT and view and view.status == "running":
            self._passes_at = 0
            return
        conversation = (view.status, view.offset + len(view.record.messages)) if view else ()
        has_passed = self._passes_at is not None and time.monotonic() >= self._passes_at
        if has_passed or self._conversation not in (None, conversation):
            self.failure = None
        self._conversation = conversation

    def show(self, otherwise: AssistantError | None = None) -> bool:
        """Show the failure, or else `otherwise`. True if that is news to the user."""
        error = self.failure or otherwise
        # An equal error is no reason to draw its notice anew, which would lose a press of Retry that is under way.
        if is_news := (error and error.to_json()) != (self.shown and self.shown.to_json()):
            self.shown = error
        return is_news

    def show_alone(self, error: AssistantError) -> None:
        """Show this failure at once, in place of any other."""
        self.failure, self.shown = None, error
        self.note(error)

    def clear(self) -> None:
        self.failure = self.shown = None
