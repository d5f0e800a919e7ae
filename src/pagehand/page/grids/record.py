"""Follows one record through a grid that scrolls, sorts, and uses its elements again for other records.

The rule: a row is the record only by what its cells say. Where that fits several rows, none is taken.
"""

from collections.abc import Callable, Sequence

from pagehand.actions import ActionError
from pagehand.page.grid_facts import DrawnGrid, GridCell, GridRow, SeenRow
from pagehand.page.grids.grid import Grid

#: How well a row fits. Nothing below 1 does.
Fit = Callable[[GridRow], float]
_CELLS_IN_A_NAME = 2


class Record:
    """`seen` is the record as it was last found."""

    def __init__(self, grid: Grid, seen: SeenRow) -> None:
        self.grid, self.seen = grid, seen
        #: The columns in which no other row was seen to have this one's text.
        self._keys: set[int] = set()

    def name(self, without: int) -> str:
        """What a person would call it: its first cells, apart from the one that is being changed."""
        cells = self.seen.row.cells
        texts = [each.text for each in cells if each.place != without and each.text not in ("", "true", "false")]
        return " | ".join(texts[:_CELLS_IN_A_NAME]) or self.seen.row.texts.get(without, "")

    def is_drawn(self) -> bool:
        """Whether it is drawn now where it last was."""
        return self._in_place(self.grid.look(), self._exactly) is not None

    async def is_as_seen(self) -> bool:
        """Bring it into view, if a row still says all that it did."""
        return await self._bring(self._exactly, self._exactly)

    async def follow(self, place: int, is_expected: Callable[[str], bool]) -> bool:
        """Bring it into view after its cell at `place` has been edited. Gives False if it cannot be told.

        Other cells may have changed with that one, as a total does, and the grid may have sorted its rows again.
        """
        known = self.seen.row.texts

        def fit(row: GridRow) -> float:
            texts = row.texts
            others = (texts.keys() & known.keys()) - {place}
            same = {each for each in others if texts[each] == known[each]}
            shows = place in texts and is_expected(texts[place])
            is_it = same == others or same & self._keys or (shows and self._keys == {place})
            return 1 + len(same) + shows / 2 if is_it else 0

        def is_plainly_it(row: GridRow) -> float:
            """A row in its old place needs no search if its other cells tell it apart, or if it has the new value."""
            texts, keys = known | row.texts, self._keys - {place}
            is_unchanged = all(texts[each] == known[each] for each in known.keys() - {place})
            has_value = place in row.texts and is_expected(texts[place])
            return fit(row) * bool((keys and is_unchanged) or has_value)

        return await self._bring(is_plainly_it, fit)

    async def cell_at(self, place: int) -> GridCell:
        """The cell of a record that is in view. The grid is scrolled sideways if that column is not drawn."""
        if cell := self._cell_in(self.grid.look(), place):
            return cell
        async for drawn in self.grid.strips():
            if cell := self._cell_in(drawn, place):
                return cell
        raise ActionError("The row has no cell in that column", reason="unknown_column")

    def _cell_in(self, drawn: DrawnGrid, place: int) -> GridCell | None:
        row = self._in_place(drawn, lambda _: 1)
        cell = next((each for each in row.cells if each.place == place), None) if row else None
        if cell:
            self._note(self.seen.row._replace(cells=[cell]))
        return cell

    def _exactly(self, row: GridRow) -> float:
        texts, known = row.texts, self.seen.row.texts
        shared = texts.keys() & known.keys()
        return any(known[place] for place in shared) and all(texts[place] == known[place] for place in shared)

    async def _bring(self, in_place: Fit, anywhere: Fit) -> bool:
        drawn = await self._scroll_to(self.seen.row)
        if not (row := self._in_place(drawn, in_place)):
            survey = await self.grid.survey()
            if survey.is_cut or not (best := _only_best(survey.rows, anywhere)):
                await self._scroll_to(self.seen.row)
                return False
            self._note(best)
            drawn = await self._scroll_to(best)
            screens = self.grid.screens()
            # Where rows differ in height, a grid only estimates their places, and a jump may miss.
            while not (row := self._in_place(drawn, self._exactly) or _only_best(drawn.rows, self._exactly)):
                if (following := await anext(screens, None)) is None:
                    return False
                drawn = following
        self._note(row)
        others = [other.texts for other in drawn.rows if other is not row]
        self._keys = {at for at, text in row.texts.items() if text and all(each.get(at) != text for each in others)}
        return True

    async def _scroll_to(self, row: GridRow) -> DrawnGrid:
        """It is judged by the columns that were drawn when it was seen."""
        drawn = self.grid.look()
        window, there = drawn.window, self._in_place(drawn, lambda _: 1)
        is_in_view = there and window.y <= row.top <= window.y + window.height - row.height
        has_columns = there and there.texts.keys() >= row.texts.keys()
        y = None if is_in_view or not window.height else row.top - window.height / 2
        return await self.grid.scroll(None if has_columns else self.seen.x, y)

    def _in_place(self, drawn: DrawnGrid, fit: Fit) -> GridRow | None:
        last = self.seen.row
        return next((row for row in drawn.rows if row.is_where(last) and fit(row) >= 1), None)

    def _note(self, row: GridRow) -> None:
        cells = {cell.place: cell for cell in [*self.seen.row.cells, *row.cells]}
        self.seen = self.seen._replace(row=row._replace(cells=[cells[place] for place in sorted(cells)]))


def _only_best(rows: Sequence[GridRow], fit: Fit) -> GridRow | None:
    fits = list(map(fit, rows))
    best = max(fits, default=0)
    return rows[fits.index(best)] if best >= 1 and fits.count(best) == 1 else None
