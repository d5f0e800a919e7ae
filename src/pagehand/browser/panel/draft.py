"""The text in the composer's field. It outlives the page, is shown only to its author, and is stored only once.

A message stays in the field until it is known to be stored. Its id is remembered with it, so if only the answer to it
was lost, sending it again changes nothing, and any page that finds it in the conversation empties the field.
"""

from collections.abc import Callable, Sequence
from typing import Any

from pagehand._shared.ids import new_id
from pagehand.actions.observers import notify
from pagehand.assistant import Message
from pagehand.browser._adapters.tab import BrowserTab
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser.panel.memory import TabMemory


class Draft:
    """Keeps `field`, a textarea, in step with the tab's memory. `on_change` is told when that changes its text."""

    def __init__(self, owner: Owner, field: Any, memory: TabMemory, on_change: Callable[[], object]) -> None:
        self._field, self._memory, self._on_change = field, memory, on_change
        remembered = memory.recall("draft") or ""
        #: Remembered text that is not shown until we know that its author is the one signed in. None once we do.
        self._withheld = None if memory.is_confirmed else remembered
        self._field.value = remembered if memory.is_confirmed else ""
        self._sent_id, self._sent_text = memory.recall("sent-id"), memory.recall("sent-text") or ""
        self._was_edited = False

        owner.on_free(memory.observe_user(self._on_user))
        owner.listen(field, "input", lambda _: self._on_input())
        # Another user may have signed in meanwhile, in another tab or without a page load.
        owner.listen(field, "focus", lambda _: memory.check_user())
        owner.on_free(BrowserTab(memory).on_wake(lambda: memory.check_user() if self._has_text else None))
        if remembered:
            notify(memory.check_user)

    @property
    def _has_text(self) -> bool:
        return bool(self._withheld or self._field.value)

    def start_sending(self) -> tuple[str, str]:
        """The text to send and its message id, which stays the same until that text is known to be stored."""
        text = self._field.value.strip()
        if self._sent_id is None or text != self._sent_text:
            self._note_sent(new_id("msg_"), text)
        return text, self._sent_id or ""

    def remove_if_among(self, messages: Sequence[Message]) -> None:
        """Take the sent text out of the field if the conversation has its message."""
        if self._sent_id and self._withheld is None and any(each.id == self._sent_id for each in reversed(messages)):
            self.remove_sent(self._sent_id)

    def remove_sent(self, message_id: str) -> None:
        """That message is stored. Whatever the user has typed after it stays in the field."""
        if message_id == self._sent_id:
            text, sent = self._field.value.lstrip(), self._sent_text
            self._note_sent(None, "")
            if text.startswith(sent):
                self._replace(text.removeprefix(sent).lstrip())

    def _note_sent(self, message_id: str | None, text: str) -> None:
        self._sent_id, self._sent_text = message_id, text
        self._memory.keep("sent-id", message_id or "")
        self._memory.keep("sent-text", text)

    def _on_input(self) -> None:
        self._remember()
        if not self._was_edited:  # A script can put text in the field without giving it the focus.
            self._was_edited = True
            notify(self._memory.check_user)

    def _on_user(self, is_another: bool) -> None:
        withheld, self._withheld = self._withheld, None
        if is_another:
            self._note_sent(None, "")
            # If the last user's text was withheld, all that is in the field was typed by the new one.
            self._replace("" if withheld is None else self._field.value)
        elif withheld:
            self._replace(_joined(withheld, self._field.value))

    def _replace(self, text: str) -> None:
        if text != self._field.value:  # Setting it moves the caret.
            self._field.value = text
        self._remember()

    def _remember(self) -> None:
        self._memory.keep("draft", _joined(self._withheld, self._field.value))
        self._on_change()


def _joined(*texts: str | None) -> str:
    return "\n".join(filter(None, texts))
