"""The panel's frame: its header, and the list of past conversations, which takes the place of the content.

Leaving a conversation stops the turn that this page is driving, so the frame asks first.
"""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from pagehand.assistant import AssistantController
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import button, element, observe_size
from pagehand.browser.panel.composer.draft import forget_draft
from pagehand.browser.panel.connection.memory import TabMemory
from pagehand.browser.panel.controls import icon_button, is_key
from pagehand.browser.panel.surface.history import History

#: A panel of fewer pixels than this gives up its margins, to leave room for the conversation.
_SHORT = 400

_CLOCK = "M12 7v5l3 2m6-2a9 9 0 1 1-18 0 9 9 0 0 1 18 0"
_PLUS = "M12 5v14M5 12h14"

Leave = Callable[[], Awaitable[None]]


class Surface:
    """The frame around `content`. `header` is the node that stands at the start of its bar."""

    def __init__(
        self,
        owner: Owner,
        controller: AssistantController,
        labels: Mapping[str, str],
        memory: TabMemory,
        header: Any,
        *content: Any,
    ) -> None:
        self._controller, self._memory = controller, memory
        self._toggle = icon_button(_CLOCK, labels["history"], aria_expanded="false")
        self._new = icon_button(_PLUS, labels["new_conversation"])
        self._history = History(
            owner, controller, labels, on_open=self._open, on_delete=self._delete, on_escape=self._on_escape
        )
        #: What the user asked for, while we wait to hear whether it may stop the turn.
        self._asked_to: Leave | None = None
        self._stay, leave = button("secondary", labels["stay"]), button("secondary danger", labels["leave"])
        words = element("p", "", labels["leave_warning"], id="leaving", dir="auto")
        self._warning = element(
            "div", "leaving", words, self._stay, leave, role="alertdialog", aria_labelledby="leaving", hidden=""
        )
        self._content = element("div", "content", *content)
        bar = element("div", "bar", element("div", "name", header), self._toggle, self._new, part="header")
        parts = bar, self._warning, self._history.node, self._content
        self.node = element("section", "surface", *parts, aria_label=labels["assistant"], part="surface")

        owner.listen(self._toggle, "click", lambda _: self._toggle_history())
        owner.listen(self._new, "click", lambda _: self._leave(controller.new_conversation))
        owner.listen(self._content, "pagehand-wanted", lambda _: self._show_history(False))
        owner.listen(self._stay, "click", lambda _: self._close_warning())
        owner.listen(leave, "click", lambda _: self._leave_after_all())
        owner.listen(self.node, "keydown", lambda event: self._on_escape(event) if is_key(event, "Escape") else None)
        owner.on_free(memory.observe_user(lambda is_another: self._show_history(False) if is_another else None))
        owner.on_free(controller.subscribe(self._drop_warning_if_finished))
        # A container query would do this, but it collapses a panel whose container has no height of its own.
        observe_size(owner, self.node, lambda: self.node.classList.toggle("short", self.node.offsetHeight < _SHORT))

    def _on_escape(self, event: Any) -> None:
        if self._asked_to:
            self._close_warning()
        elif not self._history.node.hidden:
            self._show_history(False)
            self._toggle.focus()
        else:
            return
        # This Escape is used up, so a window or dialog around the panel stays open.
        event.preventDefault()
        event.stopPropagation()

    def _show_history(self, shown: bool) -> None:
        if self._history.node.matches(":focus-within"):
            self._toggle.focus()
        if not shown:
            self._history.stop_searching()
        self._history.node.hidden, self._content.hidden = not shown, shown
        self._toggle.ariaExpanded = str(shown).lower()

    async def _toggle_history(self) -> None:
        self._toggle.focus()  # Safari gives a clicked button no focus, and Escape would then not reach the panel.
        # A failure is shown with the messages, and must not read as an empty list.
        self._show_history(self._history.node.hidden and await self._history.load())

    async def _open(self, conversation_id: str) -> None:
        if conversation_id == self._controller.state.conversation_id:
            self._show_history(False)
        else:
            await self._leave(partial(self._controller.open, conversation_id))

    async def _delete(self, conversation_id: str) -> None:
        self._toggle.focus()  # The button is about to vanish.
        if is_deleted := await self._controller.delete(conversation_id):
            forget_draft(self._memory, conversation_id)
        self._show_history(is_deleted and await self._history.load(keep_search=True))

    async def _leave(self, go: Leave) -> None:
        self._show_history(False)
        if self._is_unfinished():
            self._asked_to, self._warning.hidden = go, False
            self._stay.focus()
        else:
            self._close_warning()
            await go()

    def _is_unfinished(self) -> bool:
        """A stored approval waits for the user's return. A page's own question cannot."""
        state = self._controller.state
        return state.status == "running" or any(question.kind != "approval" for question in state.questions)

    def _drop_warning_if_finished(self) -> None:
        if self._asked_to and not self._is_unfinished():
            self._close_warning()

    async def _leave_after_all(self) -> None:
        go = self._asked_to
        self._close_warning()
        if go:
            await go()

    def _close_warning(self) -> None:
        if self._warning.matches(":focus-within"):
            self._new.focus()
        self._asked_to, self._warning.hidden = None, True
