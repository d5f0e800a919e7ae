"""What the page's script reports of a table. Rows and cells can be very many, so they stay as they were parsed."""

from typing import NamedTuple, Required, TypedDict

from pagehand.page.facts import Element, Fact


class DrawnCell(TypedDict, total=False):
    """A cell of a row, or one text or control of a card."""

    facts: Required[list[Fact]]
    #: What the outline says of a cell that has no facts, such as one that holds only an icon.
    text: str
    #: Whether it is the heading of a column.
    heads: bool
    #: Its column, from 1, if the grid states that, and how many columns and rows it spans.
    place: int
    across: int
    down: int
    #: In a card, the tags and classes of the elements that lead to it.
    path: str


class DrawnRow(TypedDict, total=False):
    """A row or a card. A grid with pinned columns draws several pieces of a row, under one `index`."""

    cells: Required[list[DrawnCell]]
    #: How far it is from the top of what scrolls.
    top: Required[float]
    index: int
    #: The tag of its parent, such as "tfoot".
    section: str


class Window(NamedTuple):
    """The part of a table that is scrolled into view. It has no width, or no height, if nothing scrolls that way."""

    x: float
    y: float
    width: float
    height: float


class DrawnTable(NamedTuple):
    """The rows that are in the document now. A virtual grid has others too."""

    rows: list[DrawnRow]
    #: As the grid states them, and otherwise 0 or less.
    row_count: int
    column_count: int
    window: Window
    #: The height of all that scrolls within the table, or 0 if the table is only a part of what scrolls.
    extent: float
    #: The decimal mark of the page's language, or "".
    decimal: str
    is_busy: bool
    is_cut: bool
    holds_withheld: bool


class TableAddress(NamedTuple):
    """How to find a table again once the page has drawn it anew, or on another page of the same kind."""

    selector: str
    place: int


class NearbyControl(NamedTuple):
    """A link or a button near a table, which may be part of its pager."""

    element: Element
    name: str
    #: Its classes, `rel` and `title`, and those of its list item.
    marks: str
    is_in_pager: bool
    is_current: bool
    is_disabled: bool
