"""Finds the cell that a job's step sets, in whichever grid has its column and its row, drawn or not."""

from typing import TYPE_CHECKING

from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionError
from pagehand.jobs.steps import Step
from pagehand.jobs.targets import holds
from pagehand.page.facts import Element
from pagehand.page.grid_facts import GridCell, GridRow
from pagehand.page.helpers import bare_name
from pagehand.page.refusals import quoted
from pagehand.page.steps import Page

if TYPE_CHECKING:
    from pagehand.page.grids.editing import CellEdit
    from pagehand.page.grids.record import Record


class Records:
    """One for a job on one page. Looking through a grid is slow, so its rows are kept for as long as they are true."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._records: dict[Element, list[Record]] = {}
        #: The record that each text has named in the job's present row, whose steps may change that very text.
        self._named: dict[tuple[int, str], Record] = {}

    async def find(self, step: Step, position: int, signal: AbortSignal) -> "CellEdit":
        """Call this inside a step. Raises an ActionError unless one row fits."""
        await self._page.dom.load_part("page_grids")
        from pagehand.page.grids.editing import CellEdit

        text = step.target["row"]
        for is_fresh in (False, True):
            record, heading = await self._look_up(step, position, signal, is_fresh)
            if record and await record.is_as_seen():
                self._named[position, text] = record
                return CellEdit(record, heading)
        raise ActionError(f"No row of a grid has {quoted(text)}")

    async def _look_up(
        self, step: Step, position: int, signal: AbortSignal, is_fresh: bool
    ) -> tuple["Record | None", GridCell]:
        from pagehand.page.grids.grid import Grid
        from pagehand.page.grids.record import Record

        text, column = step.target["row"], step.target["column"]
        if not is_fresh and (record := self._named.get((position, text))):
            return record, await record.grid.column_called(column)
        headings: dict[Element, GridCell] = {}
        refusal = ActionError("The page shows no grid")
        for element in self._page.look().grids():
            grid = Grid(self._page, element, signal)
            try:
                headings[element] = await grid.column_called(column)
            except ActionError as error:
                refusal = error
                continue
            if is_fresh or element not in self._records:
                grid.check_left_alone()
                rows, is_cut = await grid.survey()
                if is_cut:
                    raise ActionError("The grid is too long to be searched. Use its own filter in an earlier step")
                self._records[element] = [Record(grid, grid.seen(row)) for row in rows]
        if not headings:
            raise refusal
        records = [(record, heading) for element, heading in headings.items() for record in self._records[element]]
        fits = [_fit(record.seen.row, bare_name(text)) for record, _ in records]
        best = max(fits, default=0)
        if best and fits.count(best) > 1 and is_fresh:
            raise ActionError(f"{fits.count(best)} rows have {quoted(text)}. Give a text that only one has")
        return records[fits.index(best)] if best and fits.count(best) == 1 else (None, next(iter(headings.values())))


def _fit(row: GridRow, wanted: str) -> int:
    """A row with a cell that is the text beats one that only holds it, as "Desk" does "Desk lamp"."""
    cells = [bare_name(text) for text in row.texts.values() if text]
    return 0 if not wanted else 2 if wanted in cells else holds(" | ".join(cells), wanted)
