"""What the page suggests asking, as buttons in an empty conversation."""

from collections.abc import Callable
from typing import Any

from pagehand.assistant import AssistantController
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.values import or_none
from pagehand.browser._ui.dom import button, element


class Suggestions:
    """Pressing one sends its message. The buttons then go, so `refocus` takes the keyboard's focus."""

    def __init__(
        self, owner: Owner, controller: AssistantController, label: str, refocus: Callable[[], object]
    ) -> None:
        self._controller, self._refocus = controller, refocus
        self.node = element("div", "suggestions", role="group", aria_label=label, hidden="")
        self._shown: list[tuple[str, str]] = []
        owner.listen(self.node, "click", self._on_click)

    def draw(self) -> None:
        """Bring the buttons up to date. A page changes its suggestions with its view."""
        wanted = [(each.label, each.message) for each in self._controller.state.suggestions]
        if wanted != self._shown:
            self._shown, self.node.hidden = wanted, not wanted
            self.node.replaceChildren(
                *(button("secondary", label, value=message, dir="auto", part="suggestion") for label, message in wanted)
            )

    async def _on_click(self, event: Any) -> None:
        if (pressed := or_none(event.target.closest("button"))) is not None:
            if pressed.matches(":focus-visible"):  # After a tap, this would only raise the keyboard.
                self._refocus()
            await self._controller.send(pressed.value)
