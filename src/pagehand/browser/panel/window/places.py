"""The rule: the window covers nothing that has the user's attention, and moves no more than that takes.

It stays where it is if it can. Otherwise it tries each other corner, and then each at half its size. Only if none of
them will do is the page scrolled, since that may close a menu which the next step needs. Where the page cannot
scroll far enough, as in a dialog, the window gets lower still.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import js

from pagehand.browser._ui.geometry import Box, Tracked, around, box_of

#: "" is the size that the window has at rest, and "low" is the least that still shows a card.
Shape = Literal["", "half", "low", "bar"]

#: A ring stands this many pixels outside its control.
_RING = 8
#: No scrolling helps what takes more than this share of the screen's height.
_TALLEST = 0.4
_REMEMBERED = 16


class Place(NamedTuple):
    """A shape in a corner. "" is the side, or the edge, that the site has chosen."""

    shape: Shape = ""
    side: str = ""
    edge: str = ""


class Placer:
    """Moves `window`, which is the `WindowControls` of `web/window`."""

    def __init__(self, window: Any) -> None:
        self._window = window
        #: Where the latest targets were. A job comes back to them in each row, and Stop must not dart to and fro.
        self.earlier: deque[Box] = deque(maxlen=_REMEMBERED)

    @property
    def place(self) -> Place:
        """Where the window is."""
        return Place(*self._window.position)

    def go(self, place: Place) -> None:
        """Put the window there."""
        if place != self.place:
            self._window.place(*place)

    def covers(self, target: Tracked) -> bool:
        """Whether the window is over the target, where both are now."""
        return self._covered([target.visible_box()])[0]

    def keep_off(self, targets: Sequence[Tracked], shapes: Sequence[Shape], *, may_scroll: bool) -> None:
        """Take one of `shapes`, in the place that covers the least. Each target counts above all those after it."""
        if self.place.shape not in shapes:
            self.go(Place(shapes[0], self.place.side))
        roomy = [shape for shape in shapes if shape != "low"]
        if any(covered := self._take_best_place(targets, roomy)):
            if may_scroll:
                self._scroll_clear(targets, roomy, covered)
            if "low" in shapes:
                self._take_best_place(targets, ["low"])

    def _scroll_clear(self, targets: Sequence[Tracked], shapes: Sequence[Shape], covered: list[bool]) -> None:
        """Bring all the targets clear if they fit together, and otherwise the first."""
        group = targets if _height_of(targets) < js.innerHeight * _TALLEST else targets[:1]
        for share in (0.25, 0.75):
            if not any(covered[: len(group)]) or _height_of(group) >= js.innerHeight * _TALLEST:
                break
            whole, first = around([box_of(each.node) for each in group]), box_of(group[0].node)
            group[0].scroll_to_height(js.innerHeight * share + first.middle - whole.middle)
            covered = self._take_best_place(targets, shapes)

    def _take_best_place(self, targets: Sequence[Tracked], shapes: Sequence[Shape]) -> list[bool]:
        """Gives, for each target, whether it is still covered."""
        boxes = [target.visible_box() for target in targets]
        if any(self._covered(boxes)):
            # A move must uncover more. Of the places that do, one that is clear of the earlier targets is better.
            best, least = self.place, (self._covered(boxes), False)
            for place in _places(shapes):
                self.go(place)
                if (cost := (self._covered(boxes), any(self._covered(self.earlier)))) < least:
                    best, least = place, cost
                if not any(least[0]) and not least[1]:
                    break
            self.go(best)
        if boxes and boxes[0] and boxes[0] not in self.earlier:
            self.earlier.append(boxes[0])
        return self._covered(boxes)

    def _covered(self, boxes: Sequence[Box | None]) -> list[bool]:
        left, top, right, bottom = shown = box_of(self._window.shown)
        reach = shown if shown.is_empty else Box(left - _RING, top - _RING, right + _RING, bottom + _RING)
        return [box is not None and not box.within(reach).is_empty for box in boxes]


def _height_of(targets: Sequence[Tracked]) -> float:
    whole = around([box_of(target.node) for target in targets])
    return whole.bottom - whole.top


def _places(shapes: Sequence[Shape]) -> Iterator[Place]:
    for shape in shapes:
        for edge in ("", "top", "bottom"):
            for side in ("", "left", "right"):
                yield Place(shape, side, edge)
