"""The ring and the words that `point_at` leaves on a control. There is one at a time, and it outlasts its turn.

So it is no part of a runtime's feedback, which is cleared after each call. It goes when the user acts on the page.
"""

from collections.abc import Callable
from typing import Any

import js

from pagehand.browser._ffi.bridge import Owner, call_later, host
from pagehand.browser._ui.attention import Attention
from pagehand.browser._ui.dom import button, element, icon, on_single_press, once_a_frame, shadow_host, stop_propagation
from pagehand.browser._ui.geometry import Box, Tracked, box_of, viewport_of
from pagehand.messages import gettext

_CROSS = "M6 6l12 12M18 6 6 18"
#: A control may also move with no event to say so. One that has gone is looked for more slowly, and only for a while.
_LOOK_SECONDS, _SEARCH_SECONDS, _MOST_SEARCHES = 0.25, 1, 10
#: In pixels: between the control and the words, and between the words and the window's edge.
_GAP, _MARGIN = 16, 8

_shown = Owner()


def point_at(locate: Callable[[], Any], name: str, text: str) -> None:
    """`locate` gives the control's element as it is drawn now, or None."""
    _shown.free()
    _Pointer(_shown, locate, name, text)


class _Pointer:
    def __init__(self, owner: Owner, locate: Callable[[], Any], name: str, text: str) -> None:
        self._owner, self._locate, self._searches = owner, locate, 0
        self._target: Tracked | None = None
        self._box: Box | None = None
        self._following, self._next_look = Owner(owner), Owner(owner)
        self._ring = element("div", "ring", part="ring")
        close = button("", icon(_CROSS), aria_label=gettext("Dismiss"), aria_keyshortcuts="Escape")
        self._words = element("div", "words", element("p", "", text, dir="auto"), close, part="words", role="note")
        self._marks = element("div", "", self._ring, self._words, hidden="")
        status = element("div", "spoken", role="status")
        self._layer = element("div", "layer", self._marks, status)
        node = shadow_host("pagehand-pointer", owner, "theme", "pointer")
        node.shadowRoot.append(self._layer)
        owner.on_free(host.floatAboveModals(node, self._layer))

        stop_propagation(owner, self._words, "click", "pointerdown", "mousedown")
        on_single_press(owner, close, owner.free)
        owner.on_free(host.onEscape(owner.callback(self._on_escape)))
        self._draw_soon = once_a_frame(owner, self._draw)
        self._attention = Attention()
        owner.on_free(self._attention.give_to)
        self._look()
        # Translators: For a screen reader: the name of a control, and what the assistant says of it.
        spoken = gettext("The assistant points at “{name}”: {text}", name=name, text=text) if name else text
        # A live region announces changes, not the text that it arrived with.
        owner.on_free(call_later(_LOOK_SECONDS, lambda: status.append(spoken)))

    def _look(self) -> None:
        node = self._locate()
        self._searches = self._searches + 1 if node is None else 0
        if self._searches > _MOST_SEARCHES:
            self._owner.free()
            return
        if node is None:
            self._target = None
        elif self._target is None or self._target.node != node:
            self._follow(node)
        self._draw()
        self._next_look.free()
        self._next_look.move_to(self._owner)
        self._next_look.on_free(call_later(_SEARCH_SECONDS if node is None else _LOOK_SECONDS, self._look))

    def _follow(self, node: Any) -> None:
        """The control may be in a frame or a shadow root, whose events do not all reach the window."""
        self._target = Tracked(node)
        self._draw()
        self._attention.give_to(self._target, Tracked(self._words))
        self._following.free()
        self._following.move_to(self._owner)
        for source in (js.window, node.ownerDocument.defaultView, node.getRootNode()):
            for kind in ("scroll", "resize"):
                self._following.listen(source, kind, lambda _: self._draw_soon(), capture=True)
            for kind in ("click", "input", "contextmenu"):
                self._following.listen(source, kind, self._on_act, capture=True)

    def _on_act(self, event: Any) -> None:
        if event.isTrusted and not getattr(event.target, "localName", "").startswith("pagehand-"):
            self._owner.free()

    def _on_escape(self, event: Any) -> None:
        """The key is ours only while the words are in view. Then it must not also close the dialog that they are on."""
        if self._box and not event.isComposing:
            event.preventDefault()
            event.stopImmediatePropagation()
            host.spendGesture(event)
            self._owner.free()

    def _draw(self) -> None:
        box = self._target.visible_box() if self._target else None
        if box != self._box:
            self._draw_soon()  # What has moved is likely to go on moving.
        self._box, self._marks.hidden = box, box is None
        if box is None:
            return
        view, words, layer = viewport_of(js.document), box_of(self._words), box_of(self._layer)
        width, height, middle = words.right - words.left, words.bottom - words.top, (box.left + box.right) / 2
        left = max(_MARGIN, min(middle - width / 2, layer.right - _MARGIN - width))
        is_above = box.bottom + _GAP + height + _MARGIN > view.bottom and box.top > view.bottom - box.bottom
        top = box.top - _GAP - height if is_above else box.bottom + _GAP
        self._words.dataset.side = "above" if is_above else "below"
        sizes = {"x": box.left, "y": box.top, "width": box.right - box.left, "height": box.bottom - box.top}
        sizes |= {"left": left, "top": max(_MARGIN, min(top, view.bottom - _MARGIN - height)), "tip": middle - left}
        # The layer inherits CSS `zoom`, while the boxes that we measure are in the screen's pixels.
        zoom = (layer.right - layer.left) / (self._layer.offsetWidth or 1) or 1
        for variable, size in sizes.items():
            self._marks.style.setProperty(f"--{variable}", f"{size / zoom:.2f}px")
