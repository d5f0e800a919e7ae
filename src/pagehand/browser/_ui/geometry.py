"""Where a target is on screen: through scrollers, sticky headers, shadow roots and same-origin frames."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import js
from pyodide.ffi import JsException

from pagehand.actions.watching.feedback import Target
from pagehand.browser._ffi.values import or_none, to_js

_ELEMENT_NODE = 1
_FLOATING = "pagehand-overlay, pagehand-pointer, pagehand-launcher"


class Box(NamedTuple):
    """A rectangle, in the pixels of a viewport."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def is_empty(self) -> bool:
        """Whether it has no area."""
        return self.right <= self.left or self.bottom <= self.top

    @property
    def middle(self) -> float:
        """Its height on the screen."""
        return (self.top + self.bottom) / 2

    def within(self, other: "Box") -> "Box":
        """The part of this box that lies inside the other."""
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))


def around(boxes: Sequence[Box]) -> Box:
    """The smallest box that holds them all."""
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def box_of(node: Any) -> Box:
    """An element's rectangle in the viewport of its own document."""
    rect = node.getBoundingClientRect()
    return Box(rect.left, rect.top, rect.right, rect.bottom)


def find_element(target: Target) -> Any:
    """The connected element that a target names, or None."""
    target = or_none(target() if callable(target) else target)
    if isinstance(target, str):
        try:
            target = or_none(js.document.querySelector(target))
        except JsException:
            return None  # Selectors are often built from a model's arguments, so a malformed one is just a miss.
    return target if getattr(target, "nodeType", None) == _ELEMENT_NODE and target.isConnected else None


def require_element(target: Target) -> Any:
    """The element that a host named as a container. Raises ValueError if it is not on the page."""
    node = find_element(target)
    if node is None:
        raise ValueError(f"Cannot mount in {target!r}: it is not an element of the page")
    return node


def self_and_ancestors(node: Any) -> Iterator[Any]:
    """`node` and its ancestors as rendered, through slots and shadow roots."""
    while node is not None:
        yield node
        candidates = (node.assignedSlot, node.parentElement, getattr(node.getRootNode(), "host", None))
        node = next((parent for parent in candidates if or_none(parent) is not None), None)


def _style(node: Any) -> Any:
    return node.ownerDocument.defaultView.getComputedStyle(node)


def _clippers(node: Any) -> list[Any]:
    """The ancestors whose overflow cuts `node` off. Positioned elements escape some, and the top layer all."""
    found, position = [], "static"
    roots = (node.ownerDocument.body, node.ownerDocument.documentElement)
    for index, ancestor in enumerate(self_and_ancestors(node)):
        style = _style(ancestor)
        contains_fixed = style.transform != "none"
        escapes = position == "fixed" or (position == "absolute" and style.position == "static")
        if index and escapes and not contains_fixed:
            continue
        if index and style.overflow != "visible" and style.display not in ("contents", "inline"):
            found += [] if ancestor in roots else [ancestor]
        position = style.position
        if ancestor.matches(":modal, :popover-open"):
            break
    return found


def _cover(node: Any, x: float, y: float) -> Box | None:
    """The sticky or fixed element that lies over `node` at a point of its own document, if one does."""
    # The launcher's window is no cover, since it moves out of the way.
    hits = (each for each in node.getRootNode().elementsFromPoint(x, y) if or_none(each.closest(_FLOATING)) is None)
    if (hit := next(hits, None)) is None or node.contains(hit):
        return None
    for ancestor in self_and_ancestors(hit):
        if ancestor.contains(node) or ancestor.localName == "dialog":
            break
        if _style(ancestor).position in ("sticky", "fixed"):
            return box_of(ancestor)
    return None


def _uncovered(node: Any, box: Box) -> Box:
    if box.is_empty:
        return box
    middle = (box.left + box.right) / 2
    if above := _cover(node, middle, box.top + 1):
        box = box._replace(top=above.bottom)
    if not box.is_empty and (below := _cover(node, middle, box.bottom - 1)):
        box = box._replace(bottom=below.top)
    return box


def viewport_of(document: Any) -> Box:
    """The visible area of a document's window."""
    return Box(0, 0, document.defaultView.innerWidth, document.defaultView.innerHeight)


class Tracked:
    """A target whose visible box is wanted every frame. What can cut it off is worked out once."""

    def __init__(self, node: Any) -> None:
        self.node = node
        self._clippers = _clippers(node)
        window = node.ownerDocument.defaultView
        frame = None if window == js.window else or_none(window.frameElement)
        self._frame = None if frame is None else Tracked(frame)

    def _clipped(self) -> Box:
        box = box_of(self.node).within(viewport_of(self.node.ownerDocument))
        for clipper in self._clippers:
            box = box.within(box_of(clipper))
        return box

    def visible_box(self, *, under_headers: bool = False) -> Box | None:
        """The part that shows, in the top window's viewport, or None. `under_headers` counts what sticky bars cover."""
        if not self.node.isConnected or or_none(self.node.ownerDocument.defaultView) is None:
            return None
        box = self._clipped() if under_headers else _uncovered(self.node, self._clipped())
        if self._frame:
            outer = self._frame.visible_box()
            box = _out_of_frame(box, self._frame.node).within(outer) if outer else Box(0, 0, 0, 0)
        return None if box.is_empty else box

    def scroll_into_view(self) -> None:
        """Scroll as little as is needed to show it clear of sticky headers and footers."""
        self.node.scrollIntoView(to_js({"block": "nearest", "inline": "nearest", "behavior": "instant"}))
        for scroller in (*self._clippers, self.node.ownerDocument.defaultView):
            clipped = self._clipped()
            shown = _uncovered(self.node, clipped)
            overlap = clipped.top - shown.top or clipped.bottom - shown.bottom
            if not overlap:
                break
            scroller.scrollBy(to_js({"top": overlap, "behavior": "instant"}))

    def scroll_to_height(self, height: float) -> None:
        """Bring its middle as near to that height on the screen as its scrollers allow, the outermost first."""
        for scroller in self._scrollers():
            if box := self.visible_box(under_headers=True):
                scroller.scrollBy(to_js({"top": box.middle - height, "behavior": "instant"}))
        self.scroll_into_view()

    def _scrollers(self) -> list[Any]:
        outer = self._frame._scrollers() if self._frame else []
        # A box that hides its overflow can be scrolled by a script, but the user could not scroll it back.
        own = [each for each in reversed(self._clippers) if _style(each).overflowY in ("auto", "scroll")]
        return [*outer, self.node.ownerDocument.defaultView, *own]


def _out_of_frame(box: Box, frame: Any) -> Box:
    outer, style = box_of(frame), _style(frame)
    scale = (outer.right - outer.left) / (frame.offsetWidth or 1)
    x = outer.left + (frame.clientLeft + js.parseFloat(style.paddingLeft)) * scale
    y = outer.top + (frame.clientTop + js.parseFloat(style.paddingTop)) * scale
    return Box(x + box.left * scale, y + box.top * scale, x + box.right * scale, y + box.bottom * scale)
