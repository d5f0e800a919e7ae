"""The one layer that feedback is drawn in. It stays above everything, and Stop stays clickable.

Under a modal dialog only that dialog's descendants take clicks, so the layer moves into the topmost one. Otherwise it
lives under <html>, since hosts make the children of <body> inert. Host nodes are never restyled.
"""

from collections.abc import Callable
from typing import Any

import js

from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.values import or_none
from pagehand.browser._ui.dom import button, element, icon, shadow_host, stop_propagation
from pagehand.browser._ui.geometry import Box, box_of, self_and_ancestors

_ARROW = "M4.6 3.1a1.1 1.1 0 0 0-1.5 1.5l6.3 15.7c.4 1 1.8.9 2.1-.1l1.8-6.2c.1-.4.4-.6.7-.7l6.2-1.8c1-.3 1.1-1.7.1-2.1z"


def topmost_modal() -> Any:
    root, hit = js.document, None
    # A modal's backdrop covers the corner. `:modal` alone gives document order, not the order of opening.
    while root is not None and (inner := or_none(root.elementFromPoint(0, 0))) is not None and inner != hit:
        hit, root = inner, or_none(inner.shadowRoot)
    modal = next((node for node in self_and_ancestors(hit) if node.matches("dialog:modal")), None)
    return or_none(js.document.querySelector("dialog:modal")) if modal is None else modal


class Overlay:
    """`draw` is called once a frame until `close`."""

    def __init__(self, draw: Callable[[], None], stop: Callable[[], None]) -> None:
        self.owner = Owner()
        self.ring = element("div", "ring", part="ring", hidden="")
        self.cursor = element("div", "cursor", icon(_ARROW, "arrow"), part="cursor", hidden="")
        self.message = element("span", "message", dir="auto")
        self.stop = button("stop", part="stop")
        self.banner = element("div", "banner", self.message, self.stop, part="banner", role="status", hidden="")
        self.frame = element("div", "frame", self.banner, part="frame", hidden="")
        self.layer = element("div", "layer", self.frame, self.ring, self.cursor, popover="manual")
        self._host = shadow_host("pagehand-overlay", self.owner, "overlay")
        self._host.shadowRoot.append(self.layer)
        self._placed: dict[str, object] = {}
        self._scale = 1.0
        self._draw, self._focused_before = draw, None

        stop_propagation(self.owner, self.stop, "click", "pointerdown", "mousedown", "keydown")
        self.owner.listen(self.stop, "click", lambda _: stop())
        self.owner.listen(self.stop, "mousedown", lambda event: event.preventDefault())  # The user keeps their caret.
        self.owner.listen(self.stop, "focus", self._remember_focus)
        self._on_frame = self.owner.callback(lambda _: self._tick())
        self._request = js.requestAnimationFrame(self._on_frame)
        self.owner.on_free(lambda: js.cancelAnimationFrame(self._request))
        self.raise_to_top()

    def _tick(self) -> None:
        self._request = js.requestAnimationFrame(self._on_frame)
        self.raise_to_top()
        self._draw()

    def raise_to_top(self) -> None:
        modal = topmost_modal()
        parent = js.document.documentElement if modal is None else modal
        if self._host.parentNode != parent:
            parent.append(self._host)
        if not self.layer.matches(":popover-open"):
            self.layer.showPopover()
        # The layer inherits `zoom`, while the boxes that we measure are in screen pixels.
        box = box_of(self.layer)
        self._scale = (box.right - box.left) / (self.layer.offsetWidth or 1) or 1

    def place(self, name: str, box: Box | None) -> None:
        """Move `ring`, `frame` or `cursor` onto a box, or hide it."""
        if self._placed.get(name) == (box, self._scale):
            return
        self._placed[name] = (box, self._scale)
        part = getattr(self, name)
        part.hidden = box is None
        if box:
            sizes = {"x": box.left, "y": box.top, "width": box.right - box.left, "height": box.bottom - box.top}
            for variable, size in sizes.items():
                part.style.setProperty(f"--{variable}", f"{size / self._scale:.2f}px")

    def _remember_focus(self, event: Any) -> None:
        self._focused_before = or_none(event.relatedTarget)

    def hide_stop(self) -> None:
        if self._focused_before is not None and self.stop.matches(":focus"):
            self._focused_before.focus()
        self.stop.hidden = True

    def close(self) -> None:
        self.owner.free()
