"""Fetches the earlier messages of a long conversation as the reader scrolls up towards them."""

from typing import Any

from pagehand.actions.watching.observers import notify
from pagehand.assistant import AssistantController, AssistantState
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import button


class EarlierMessages:
    """`node` is a button above the first message. Coming near it has the same effect as pressing it."""

    def __init__(self, owner: Owner, controller: AssistantController, scroller: Any, label: str) -> None:
        self._controller, self._scroller = controller, scroller
        self.node = button("secondary earlier", label, part="earlier", hidden="")
        self._is_shown = self._is_fetching = False
        #: The conversation for which a fetch failed. Only the button tries again, or every scroll would be a request.
        self._failed_for: AssistantState | None = None
        owner.listen(self.node, "click", lambda _: self._on_press())

    def draw(self) -> None:
        """Show the button while there are earlier messages."""
        if self._is_shown != self._controller.state.has_earlier:
            self._is_shown = not self._is_shown
            self.node.hidden = not self._is_shown

    def fetch_if_near(self) -> None:
        """Fetch them if the top is less than a screenful away. Call it only when all that we have is drawn."""
        state = self._controller.state
        may_fetch = state.has_earlier and not self._is_fetching and self._failed_for is not state
        if may_fetch and self._scroller.scrollTop < self._scroller.clientHeight:
            self._start_fetching()

    def _on_press(self) -> None:
        self._scroller.focus()  # The button is about to move out of view, or to vanish.
        if not self._is_fetching:
            self._start_fetching()

    def _start_fetching(self) -> None:
        self._is_fetching = True
        notify(self._fetch)

    async def _fetch(self) -> None:
        state = self._controller.state
        first = state.messages[:1]
        await self._controller.load_earlier()
        self._is_fetching, self._failed_for = False, state if state.messages[:1] == first else None
