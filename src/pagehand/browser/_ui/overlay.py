"""The one layer that feedback is drawn in. It stays above everything, and the page's own nodes are never restyled."""

from collections.abc import Callable
from typing import Any, Literal

import js

from pagehand.browser._ffi.bridge import Owner, host
from pagehand.browser._ffi.values import or_none
from pagehand.browser._ui.dom import button, element, icon, on_single_press, once_a_frame, shadow_host, stop_propagation
from pagehand.browser._ui.geometry import Box, box_of

_ARROW = "M4.6 3.1a1.1 1.1 0 0 0-1.5 1.5l6.3 15.7c.4 1 1.8.9 2.1-.1l1.8-6.2c.1-.4.4-.6.7-.7l6.2-1.8c1-.3 1.1-1.7.1-2.1z"


class Overlay:
    """The drawings' elements. It calls `draw` once a frame until it is closed, and `stop` on the user's Stop."""

    def __init__(self, draw: Callable[[], None], stop: Callable[[], None], tag: str = "pagehand-overlay") -> None:
        self.owner = Owner()
        self.ring = element("div", "ring", part="ring", hidden="")
        self.cursor = element("div", "cursor", icon(_ARROW, "arrow"), part="cursor", hidden="")
        self.message = element("span", "message", dir="auto")
        self.stop = StopButton(self.owner, stop)
        self.banner = element("div", "banner", self.message, self.stop.node, part="banner", role="status", hidden="")
        self.frame = element("div", "frame", self.banner, part="frame", hidden="")
        self.layer = element("div", "layer", self.frame, self.ring, self.cursor)
        node = shadow_host(tag, self.owner, "overlay")
        node.shadowRoot.append(self.layer)
        self.owner.on_free(host.floatAboveModals(node, self.layer))
        self._placed: dict[str, object] = {}
        self._draw, self._zoom = draw, self._measure_zoom()
        self._request_frame = once_a_frame(self.owner, self._tick)
        self._request_frame()

    def _tick(self) -> None:
        self._request_frame()
        self._zoom = self._measure_zoom()
        self._draw()

    def _measure_zoom(self) -> float:
        """The layer inherits CSS `zoom`, while the boxes that we measure are in the screen's pixels."""
        box = box_of(self.layer)
        return float((box.right - box.left) / (self.layer.offsetWidth or 1) or 1)

    def place(self, name: Literal["ring", "frame", "cursor"], box: Box | None) -> None:
        """Move a drawing onto a box, or hide it."""
        if self._placed.get(name) == (box, self._zoom):
            return
        self._placed[name] = (box, self._zoom)
        part = getattr(self, name)
        part.hidden = box is None
        if box:
            sizes = {"x": box.left, "y": box.top, "width": box.right - box.left, "height": box.bottom - box.top}
            for variable, size in sizes.items():
                part.style.setProperty(f"--{variable}", f"{size / self._zoom:.2f}px")

    def close(self) -> None:
        """Take the layer off the page."""
        self.stop.hide()
        self.owner.free()


class StopButton:
    """The banner's Stop. While it shows, Escape presses it from anywhere on the page."""

    def __init__(self, owner: Owner, stop: Callable[[], None]) -> None:
        self.node = button("stop", part="stop", aria_keyshortcuts="Escape", hidden="")
        self._owner, self._stop = owner, stop
        self._escape = Owner()
        self._focused_before: Any = None
        stop_propagation(owner, self.node, "click", "pointerdown", "mousedown", "keydown")
        on_single_press(owner, self.node, stop)

    def show(self, label: str) -> None:
        """Show the button, and note where the focus is, so that it can go back there."""
        self.hide()
        self.node.textContent, self.node.hidden = label, False
        self._focused_before = or_none(host.focusedElement(js.document))
        self._escape.move_to(self._owner)
        self._escape.on_free(host.onEscape(self._escape.callback(self._on_escape)))

    def hide(self) -> None:
        """Hide the button. If it has the focus, that goes back to where the user was before they tabbed here."""
        self._escape.free()
        if self._focused_before is not None and self.node.matches(":focus"):
            self._focused_before.focus()
        self.node.hidden, self._focused_before = True, None

    def _on_escape(self, event: Any) -> None:
        # Those that are left alone end a composition, or answer a question.
        if event.repeat or event.isComposing or getattr(event.target, "localName", None) == "pagehand-confirm":
            return
        event.preventDefault()
        event.stopImmediatePropagation()
        host.spendGesture(event)
        # The action may go on regardless, and the next Escape must then be the page's again.
        self._escape.free()
        self._stop()
