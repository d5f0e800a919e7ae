"""The panel's frame: its header, and the list of past conversations, which takes the place of the content."""

from collections.abc import Mapping
from typing import Any

import js

from pagehand.assistant import AssistantController, ConversationSummary
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.values import or_none, to_js
from pagehand.browser._ui.dom import button, element, icon
from pagehand.browser.panel.scrolling import observe_size

MAX_LISTED = 200
#: A panel of fewer pixels than this gives up its margins, to leave room for the conversation.
_SHORT = 340

_CLOCK = "M12 7v5l3 2m6-2a9 9 0 1 1-18 0 9 9 0 0 1 18 0"
_PLUS = "M12 5v14M5 12h14"
_BIN = "M4 7h16M9 7V4h6v3m3 0-1 13H7L6 7"


def _icon_button(path: str, label: str) -> Any:
    return button("tool", icon(path), aria_label=label, title=label)


class Surface:
    """The frame around `content`. `header` is the node that stands at the start of its bar."""

    def __init__(
        self, owner: Owner, controller: AssistantController, labels: Mapping[str, str], header: Any, *content: Any
    ) -> None:
        self._controller, self._labels = controller, labels
        self._toggle = _icon_button(_CLOCK, labels["history"])
        self._toggle.ariaExpanded = "false"
        new = _icon_button(_PLUS, labels["new_conversation"])
        self._history = element(
            "ul", "history", aria_label=labels["history"], data_empty=labels["no_history"], tabindex="-1", hidden=""
        )
        self._content = element("div", "content", *content)
        bar = element("div", "bar", element("div", "name", header), self._toggle, new, part="header")
        self.node = element(
            "section", "surface", bar, self._history, self._content, aria_label=labels["assistant"], part="surface"
        )

        owner.listen(self._toggle, "click", lambda _: self._toggle_history())
        owner.listen(self.node, "keydown", self._on_key)
        owner.listen(new, "click", lambda _: self._start_new())
        owner.listen(self._history, "click", self._on_history_click)
        # A container query would do this, but it collapses a panel whose container has no height of its own.
        observe_size(owner, self.node, lambda: self.node.classList.toggle("short", self.node.offsetHeight < _SHORT))

    def _on_key(self, event: Any) -> None:
        if getattr(event, "key", None) == "Escape" and not self._history.hidden:
            # This Escape is used up, so a window or dialog around the panel stays open.
            event.preventDefault()
            event.stopPropagation()
            self._show_history(False)
            self._toggle.focus()

    def _show_history(self, shown: bool) -> None:
        if self._history.matches(":focus-within"):
            self._toggle.focus()
        self._history.hidden, self._content.hidden = not shown, shown
        self._toggle.ariaExpanded = str(shown).lower()

    async def _toggle_history(self) -> None:
        self._toggle.focus()  # Safari gives a clicked button no focus, and Escape would then not reach the panel.
        if self._history.hidden:
            await self._list_conversations()
        else:
            self._show_history(False)

    async def _start_new(self) -> None:
        self._show_history(False)
        await self._controller.new_conversation()

    async def _list_conversations(self) -> None:
        error_before = self._controller.state.error
        summaries = await self._controller.conversations()
        # A failure is shown with the messages, and must not read as an empty list.
        self._show_history(self._controller.state.error is error_before)
        dates = js.Intl.DateTimeFormat.new(None, to_js({"dateStyle": "medium", "timeStyle": "short"}))
        self._history.replaceChildren(*(self._entry(summary, dates) for summary in summaries[:MAX_LISTED]))

    def _entry(self, summary: ConversationSummary, dates: Any) -> Any:
        moment = js.Date.parse(summary.updated_at)
        when = element("time", "", element("bdi", "", dates.format(moment) if js.isFinite(moment) else ""))
        is_open = "true" if summary.id == self._controller.state.conversation_id else None
        choose = button("choose", element("bdi", "", summary.title), when, value=summary.id, aria_current=is_open)
        delete = button("tool", icon(_BIN), value=summary.id, aria_label=f"{self._labels['delete']}: {summary.title}")
        return element("li", "", choose, delete)

    async def _on_history_click(self, event: Any) -> None:
        pressed = or_none(event.target.closest("button"))
        if pressed is None:
            return
        if pressed.className == "choose":
            self._show_history(False)
            await self._controller.open(pressed.value)
        elif pressed.className == "tool":
            # The first press of a bin only asks.
            pressed.className, pressed.textContent = "secondary danger", self._labels["confirm_delete"]
            pressed.removeAttribute("aria-label")
        elif await self._controller.delete(pressed.value):
            await self._list_conversations()
        else:
            self._show_history(False)
