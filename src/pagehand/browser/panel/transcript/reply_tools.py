"""The buttons of a finished reply: Copy, for it and for each of its code blocks, and thumbs up and down."""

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
_THUMBS = {
    "up": "M7 11v9H3v-9zm0 0 4-8c2 0 3 1 3 3l-.7 3H19a2 2 0 0 1 2 2.4l-1.4 7A2 2 0 0 1 17.6 20H7",
    "down": "M17 13V4h4v9zm0 0-4 8c-2 0-3-1-3-3l.7-3H5a2 2 0 0 1-2-2.4l1.4-7A2 2 0 0 1 6.4 4H17",
}
_OUTCOME_SECONDS = 2


class ReplyTools:
    """Adds the buttons to replies. They are cloned, since a long conversation needs hundreds of them."""

    def __init__(self, owner: Owner, controller: AssistantController, labels: Mapping[str, str]) -> None:
        self._controller, self._labels = controller, labels
        self._for_reply = element("div", "reply-tools", icon_button(_COPY, labels["copy"], part="copy"))
        for rating, path in _THUMBS.items():
            thumb = icon_button(path, labels[f"rate_{rating}"], value=rating, aria_pressed="false", part="rating")
            self._for_reply.append(thumb)
        #: The row of buttons of each reply that is drawn, and the ratings that those show.
        self._rows: dict[str, Any] = {}
        self._shown_ratings: Mapping[str, str] = {}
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
            self._rows[message.id] = tools
            owner.on_free(lambda: self._rows.pop(message.id, None))
            owner.listen(tools, "click", lambda event: self._rate(event, message.id))
            if message.id in self._shown_ratings:
                self._show_rating(message.id)

    def draw(self) -> None:
        """Show the user's ratings."""
        before, self._shown_ratings = self._shown_ratings, self._controller.state.ratings
        if before != self._shown_ratings:
            for message_id in {*before, *self._shown_ratings} & self._rows.keys():
                self._show_rating(message_id)

    def _show_rating(self, message_id: str) -> None:
        for thumb in self._rows[message_id].querySelectorAll("[aria-pressed]"):
            thumb.ariaPressed = str(thumb.value == self._shown_ratings.get(message_id)).lower()

    async def _rate(self, event: Any, message_id: str) -> None:
        """Pressing the same thumb again takes the rating back."""
        if (thumb := or_none(event.target.closest("[aria-pressed]"))) is not None:
            await self._controller.rate(message_id, None if thumb.ariaPressed == "true" else thumb.value)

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
