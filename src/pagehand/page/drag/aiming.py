"""Where to let go of an item, so that it lands between two others.

Lists read a drop in different ways. Some put the item in the place of the one under it, some go by which half of that
one the pointer is in, and some by the middle of the dragged item. All three agree on one spot: the far part of the item
whose place is to be taken.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pagehand.page.drag.facts import Item, Where
from pagehand.page.facts import Element

#: How far into an item the pointer goes: past its middle, and if it can past the part where a tree would nest.
_LEAST_DEPTH, _MOST_DEPTH = 0.55, 0.85


class Spot(NamedTuple):
    """A point in an element, as shares of its width and height."""

    element: Element
    across: float
    down: float


def position_of(known: Item, items: Sequence[Item]) -> int | None:
    """Where an item is now. A list may draw its items anew, reuse their elements, and number them again."""
    tests = (
        lambda item: item.text == known.text,
        lambda item: _unnumbered(item.text) == _unnumbered(known.text),
        lambda item: item.element == known.element,
    )
    for test in tests:
        found = [position for position, item in enumerate(items) if test(item)]
        found = [position for position in found if items[position].element == known.element] or found
        if len(found) == 1:
            return found[0]
    return None


def spot_for(
    items: Sequence[Item],
    moved: int | None,
    goal: int,
    where: Where,
    offset: tuple[float, float],
    *,
    by_other_side: bool = False,
) -> Spot | None:
    """`moved` is None for an item of another list. `offset` is how far its middle is from the pointer.

    A list that always inserts on one side of an item needs `by_other_side`, which aims across the gap from the usual
    spot. There is no such spot at the end of a list.
    """
    gap = goal + (where == "after")
    is_at_end = (where == "after" if moved is None else moved < gap) != by_other_side
    step = 1 if is_at_end else -1
    position = gap - is_at_end
    if not 0 <= position < len(items) or position == moved:
        return None
    item, beyond = items[position], items[position + step] if 0 <= position + step < len(items) else None
    is_sideways = len(items) > 1 and abs(items[1].top - items[0].top) < items[0].height / 2
    axis = 0 if is_sideways else 1
    size, breadth = (item.width, item.height) if is_sideways else (item.height, item.width)
    toward = -step if is_sideways and items[1].left < items[0].left else step
    # The dragged item's middle must stay nearer to this item's than to the next one's.
    room = min(size, (size + (beyond.width if is_sideways else beyond.height)) / 2) / 2 if beyond else size
    depth = min(max(0.5 + (0.8 * room - toward * offset[axis]) / max(size, 1), _LEAST_DEPTH), _MOST_DEPTH)
    along, side = 0.5 + toward * (depth - 0.5), min(max(0.5 - offset[1 - axis] / max(breadth, 1), 0.02), 0.98)
    return Spot(item.element, along, side) if is_sideways else Spot(item.element, side, along)


def _unnumbered(text: str) -> str:
    return re.sub(r"\d+", "", text)
