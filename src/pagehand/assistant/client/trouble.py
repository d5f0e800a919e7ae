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


class Trouble:
    """One failed request, and what has been learnt of its cause since."""

    def __init__(self, error: AssistantError) -> None:
        self.error = error
        self._shown_until = time.monotonic() + _READING_SECONDS
        self._is_passing = error.code in _PASSING
        self._conversation: object = None

    def note_failed_read(self) -> None:
        """Reading fails too, so the next read that succeeds is the end of the cause."""
        self._shown_until, self._is_passing = 0, True

    def has_ended(self, view: ConversationView | None) -> bool:
        """Whether this newly read view shows that the failure no longer matters."""
        if self.error.code == errors.CONFLICT and view and view.status == "running":
            self._shown_until = 0
            return False
        if self._is_passing and time.monotonic() >= self._shown_until:
            return True
        conversation = (view.status, view.offset + len(view.record.messages)) if view else ()
        first_seen = self._conversation = conversation if self._conversation is None else self._conversation
        return conversation != first_seen
