"""What the page's script reports of a thing that is dragged, and of the lists that it moves in."""

from typing import Literal, NamedTuple, TypeAlias

from pagehand.page.facts import Element

Where: TypeAlias = Literal["before", "after", "into"]


class Movable(NamedTuple):
    """The item that an element is, is in, or is the handle of."""

    item: Element
    #: The part of it that a user takes it by.
    grip: Element
    list: Element
    #: All that tells it from the others, and what a person would call it.
    text: str
    name: str
    #: Whether the page gives any sign that it can be dragged.
    is_marked: bool


class Item(NamedTuple):
    """One of a list's items, and where it is drawn."""

    element: Element
    text: str
    left: float = 0
    top: float = 0
    width: float = 0
    height: float = 0


class Zone(NamedTuple):
    """The place that is meant by a drop "into" an element."""

    element: Element
    #: What a heading or a label calls it, if anything does.
    name: str
    #: Whether a script has made it a sortable list.
    is_list: bool


class Contents(NamedTuple):
    """What is in a place that an item is to be dropped into."""

    text: str
    holds_item: bool
