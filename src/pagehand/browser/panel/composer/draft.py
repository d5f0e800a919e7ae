"""What the user has written and the conversation does not have yet: the field's text, and a queued message.

It belongs to one conversation, outlives the page, and is shown only to its author. A message stays here until it is
known to be stored, and its id is remembered with it. So if only the answer to it was lost, sending it again changes
nothing, and any page that finds it in the conversation takes it out of the draft.
"""

from collections.abc import Callable
from typing import Any

from pagehand._shared.ids import new_id
from pagehand.actions.watching.observers import notify
from pagehand.assistant import AssistantController, AssistantState
from pagehand.browser._adapters.tab import BrowserTab
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser.panel.connection.memory import TabMemory, is_worth_reopening

#: The names under which the tab's memory holds the open conversation's draft. Another's have `/` and its id added.
_NAMES = ("draft", "queued", "sent-id", "sent-text")
#: Stands for the id of a conversation that has no messages yet, since each page makes up a new id for that.
_EMPTY_CONVERSATION = "(new)"


class Draft:
    """Keeps `field`, a textarea, in step with the tab's memory. `on_change` is told when the draft has changed."""

    def __init__(
        self,
        owner: Owner,
        controller: AssistantController,
        field: Any,
        memory: TabMemory,
        on_change: Callable[[], object],
    ) -> None:
        self._controller, self._field, self._memory, self._on_change = controller, field, memory, on_change
        #: What was sent while a turn was running, and goes when that has finished.
        self.queued = ""
        #: The remembered text and queued message, until we know that their author is the one signed in.
        self._withheld: tuple[str, str] | None = None
        self._sent_id = self._sent_text = ""
        self._was_edited = False
        self._state, self._belongs_to = controller.state, memory.recall("draft-for") or _name_of(controller.state)
        self._open_draft_of(_name_of(controller.state))

        owner.on_free(controller.subscribe(self._follow_conversation))
        owner.on_free(memory.observe_user(self._on_user))
        owner.listen(field, "input", lambda _: self._on_input())
        # Another user may have signed in meanwhile, in another tab or without a page load.
        owner.listen(field, "focus", lambda _: memory.check_user())
        owner.on_free(BrowserTab(memory).on_wake(self._check_user_if_there_is_text))

    def start_sending(self, text: str) -> str:
        """The message id for this text, which stays the same until the text is known to be stored."""
        if not self._sent_id or text != self._sent_text:
            self._sent_id, self._sent_text = new_id("msg_"), text
            self._save()
        return self._sent_id

    def remove_sent(self, message_id: str) -> None:
        """That message is stored. Whatever the user has written after it stays."""
        if message_id != self._sent_id:
            return
        sent, text, self._sent_id, self._sent_text = self._sent_text, self._field.value.lstrip(), "", ""
        if self.queued.startswith(sent):
            self.queued = self.queued.removeprefix(sent).lstrip()
        elif text.startswith(sent):
            self._field.value = text.removeprefix(sent).lstrip()
        self._save()

    def enqueue(self) -> None:
        """Move the field's text to the end of the queued message."""
        self.queued, self._field.value = _joined(self.queued, self._field.value.strip()), ""
        self._save()

    def dequeue(self) -> None:
        """Move the queued message back to the start of the field."""
        if self.queued:
            self.queued, self._field.value = "", _joined(self.queued, self._field.value)
            self._save()

    def _follow_conversation(self) -> None:
        state = self._controller.state
        if state is not self._state:
            self._state = state
            # An empty conversation's text was put under its id for the sake of a file, whose upload may have failed.
            has_own_text = self._memory.recall(f"draft/{state.conversation_id}")
            self._open_draft_of(state.conversation_id if has_own_text else _name_of(state))
            self._on_change()
        elif self._belongs_to != _name_of(state):
            self._belongs_to = _name_of(state)
            self._save()
        if self._sent_id and not self._withheld and any(each.id == self._sent_id for each in reversed(state.messages)):
            self.remove_sent(self._sent_id)

    def _open_draft_of(self, conversation: str) -> None:
        memory = self._memory
        if conversation != self._belongs_to:
            for name in _NAMES:
                memory.move(name, f"{name}/{self._belongs_to}")
                memory.move(f"{name}/{conversation}", name)
            self._belongs_to = conversation
        text, queued, self._sent_id, self._sent_text = (memory.recall(name) or "" for name in _NAMES)
        self._withheld = None if memory.is_confirmed else (text, queued)
        self._field.value, self.queued = ("", "") if self._withheld else (text, queued)
        memory.keep("draft-for", conversation if text or queued else "")
        self._check_user_if_there_is_text()

    def _check_user_if_there_is_text(self) -> None:
        if any((*(self._withheld or ()), self._field.value, self.queued)):
            notify(self._memory.check_user)

    def _on_input(self) -> None:
        self._save()
        if not self._was_edited:  # A script can put text in the field without giving it the focus.
            self._was_edited = True
            self._check_user_if_there_is_text()

    def _on_user(self, is_another: bool) -> None:
        withheld, self._withheld = self._withheld, None
        if is_another:
            self._sent_id = self._sent_text = ""
        # While the last user's text was withheld, all that is on show was written by the one who is here now.
        if is_another and not withheld:
            self._field.value = self.queued = ""
        elif not is_another and withheld and any(withheld):
            self._field.value, self.queued = _joined(withheld[0], self._field.value), _joined(withheld[1], self.queued)
        self._save()
        self._follow_conversation()

    def _save(self) -> None:
        withheld_text, withheld_queued = self._withheld or ("", "")
        text, queued = _joined(withheld_text, self._field.value), _joined(withheld_queued, self.queued)
        for name, value in zip(_NAMES, (text, queued, self._sent_id, self._sent_text), strict=True):
            self._memory.keep(name, value)
        self._memory.keep("draft-for", self._belongs_to if text or queued else "")
        self._on_change()


def forget_draft(memory: TabMemory, conversation_id: str) -> None:
    """Forget the draft of a conversation that was deleted."""
    for name in _NAMES:
        memory.keep(f"{name}/{conversation_id}", "")


def _name_of(state: AssistantState) -> str:
    return state.conversation_id if is_worth_reopening(state) else _EMPTY_CONVERSATION


def _joined(*texts: str) -> str:
    return "\n".join(filter(None, texts))
