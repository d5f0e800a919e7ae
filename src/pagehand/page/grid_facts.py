"""What the page's script reports of a grid whose cells are to be found or edited."""

from typing import NamedTuple

from pagehand.page.facts import Element
from pagehand.page.table_facts import TableAddress, Window


class GridCell(NamedTuple):
    """A cell or a heading. Its text is the value of its field, if it has one."""

    element: Element
    #: Its column, from 1.
    place: int
    text: str


class GridRow(NamedTuple):
    #: As the grid states it, or 0.
    number: int
    #: How far it is from the top of what scrolls.
    top: float
    height: float
    cells: list[GridCell]

    @property
    def texts(self) -> dict[int, str]:
        return {cell.place: cell.text for cell in self.cells}

    def is_where(self, other: "GridRow") -> bool:
        """A grid that does not number its rows may only estimate their places, and draw one a little off."""
        if self.number:
            return self.number == other.number
        has_same_cells = bool(self.cells) and (
            set(self.cells) <= set(other.cells) or set(other.cells) <= set(self.cells)
        )
        return has_same_cells or abs(self.top - other.top) < self.height / 2


class DrawnGrid(NamedTuple):
    """The headings and the rows that are in the document now, from the top down."""

    headings: list[GridCell]
    rows: list[GridRow]
    #: As the grid states it, without the header's, and otherwise 0 or less.
    row_count: int
    column_count: int
    window: Window
    #: The size of all that scrolls.
    width: float
    height: float
    is_busy: bool
    #: Whether the user has typed in a cell's editor, which is still open.
    is_user_editing: bool


class SeenRow(NamedTuple):
    """A row as it was last seen. A virtual grid drops a row's elements as it scrolls, so this is how it is known."""

    grid: Element
    address: TableAddress
    #: How far the grid was scrolled sideways.
    x: float
    row: GridRow


class CellState(NamedTuple):
    #: The editor in it, or a field that it always has.
    field: Element | None
    #: The field that has the focus, if it is in the cell or laid over it. One in a form may be for any column.
    focused_field: Element | None
    is_readonly: bool
    #: Whether its column is called as a secret is.
    is_secret: bool
