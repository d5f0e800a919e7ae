"""The buttons of a finished reply: Copy for the reply and for each of its code blocks."""

from collections.abc import Callable, Mapping
from typing import Any

import js
from pyodide.ffi import JsException

from pagehand.assistant import AssistantController, Message
from pagehand.browser._ffi.bridge import Owner, call_later
from pagehand.browser._ffi.values import or_none
from pagehand.browser._ui.dom import element
from pagehand.browser.panel.controls import icon_button

_COPY = "M9 9h11v11H9zM15 9V4H4v11h5"
_OUTCOME_SECONDS = 2


class ReplyTools:
    """Adds the buttons to replies. They are cloned, since a long conversation needs hundreds of them."""

    def __init__(self, owner: Owner, controller: AssistantController, labels: Mapping[str, str]) -> None:
        self._controller, self._labels = controller, labels
        self._for_reply = element("div", "reply-tools", icon_button(_COPY, labels["copy"], part="copy"))
        self._for_code = element("div", "code-tools", icon_button(_COPY, labels["copy_code"], part="copy"))
        #: Says to a screen reader what the button shows.
        self.announcer = element("p", "unseen", aria_live="polite")
        self._outcome = Owner(owner)
        self._owner = owner

    def add_to(self, bubble: Any, message: Message, owner: Owner) -> None:
        """Give a reply, whose text is wholly drawn in `bubble`, its buttons."""
        for code in bubble.querySelectorAll("pre"):
            code.before(tools := self._for_code.cloneNode(True))
            self._make_copy(owner, tools.firstChild, code, lambda code=code: code.textContent.removesuffix("\n"))  # type: ignore[misc]
        if not message.tool_calls:  # What the model says on its way to a step is not the answer yet.
            bubble.after(tools := self._for_reply.cloneNode(True))
            self._make_copy(owner, tools.firstChild, bubble, lambda: message.content)

    def _make_copy(self, owner: Owner, button: Any, shown_in: Any, text: Callable[[], str]) -> None:
        owner.listen(button, "click", lambda _: self._copy(button, shown_in, text()))

    async def _copy(self, button: Any, shown_in: Any, text: str) -> None:
        outcome = "copied"
        if not await _write_to_clipboard(text):
            js.getSelection().selectAllChildren(shown_in)
            outcome = "copy_failed"
        self._outcome.free()
        self._outcome = shown = Owner(self._owner)
        button.dataset.outcome = self.announcer.textContent = self._labels[outcome]
        shown.on_free(lambda: button.removeAttribute("data-outcome"))
        shown.on_free(self.announcer.replaceChildren)
        shown.on_free(call_later(_OUTCOME_SECONDS, shown.free))


async def _write_to_clipboard(text: str) -> bool:
    """False on a page that is not secure, and where the user or a frame's policy forbids it."""
    if (clipboard := or_none(getattr(js.navigator, "clipboard", None))) is None:
        return False
    try:
        await clipboard.writeText(text)
    except JsException:
        return False
    return True
