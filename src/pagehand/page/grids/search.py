"""Finds rows by their text, in grids that draw only some of them."""

from itertools import count

from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionError
from pagehand.page.addresses import without_secrets
from pagehand.page.facts import Element
from pagehand.page.grid_facts import GridRow
from pagehand.page.grids.grid import LONGEST_SEARCH_SECONDS, Grid
from pagehand.page.reading.outline import LONGEST_TEXT, Line
from pagehand.page.steps import Page
from pagehand.page.waiting import settled
from pagehand.page.writes.traffic import Judge

MOST_FOUND_ROWS = 200
#: A row that is not drawn has no element, so it is known by a number that no element has.
_stand_ins = count(-1, -1)


class Search:
    """A search of one grid. It is left showing a match, so that the user sees it and its buttons can be pressed."""

    def __init__(self, page: Page, element: Element, signal: AbortSignal, wanted: str) -> None:
        self._page, self._grid = page, Grid(page, element, signal)
        self._phrase = " ".join(wanted.casefold().split())
        self._found: list[GridRow] = []
        self.notes: list[str] = []

    async def run(self, judge: Judge | None) -> None:
        grid = self._grid
        try:
            grid.check_left_alone()
            start = grid.look()
            with self._page.step(grid.element, judge):
                rows, is_cut = await grid.survey()
                self._found = self._matching(rows)
                is_shown = not self._found or any(row.is_where(each) for row in start.rows for each in self._found)
                await grid.scroll(
                    start.window.x, start.window.y if is_shown else self._found[0].top - start.window.height / 2
                )
                await settled(self._page.dom, grid.signal)
        except ActionError as error:
            self.notes.append(f"The rows that a grid does not draw were not searched. {error}.")
            return
        if is_cut:
            self.notes.append(
                f"Only a grid's first {len(rows)} rows could be searched in {LONGEST_SEARCH_SECONDS} seconds. "
                "Use its own filter, if it has one."
            )
        elif len(rows) < start.row_count:
            self.notes.append(
                f"Only {len(rows)} of a grid's {start.row_count} rows can be scrolled to, and were searched."
            )
        if len(self._found) > MOST_FOUND_ROWS:
            self.notes.append(f"{len(self._found)} rows match, and only the first are listed. Use read_table for all.")

    def added_to(self, lines: list[Line]) -> list[Line]:
        """The outline, with a line for each match that is not drawn after those of the grid."""
        grid, places = self._grid, [at for at, line in enumerate(lines) if line.element == self._grid.element]
        if not self._found or not places:
            return lines
        depth, drawn = lines[places[0]].depth, grid.look()
        end = next((at for at in range(places[0] + 1, len(lines)) if lines[at].depth <= depth), len(lines))
        shown, added = self._matching(drawn.rows), []
        for row in self._found[:MOST_FOUND_ROWS]:
            if not any(row.is_where(each) for each in shown):
                self._page.refs.rows[stand_in := Element(next(_stand_ins))] = grid.seen(row)
                texts = [cell.text.replace("|", "\\|") for cell in row.cells]
                if len(drawn.headings) < len(grid.headings):  # The outline lacks some of the headings.
                    names = (
                        grid.headings[cell.place].text if cell.place in grid.headings else "" for cell in row.cells
                    )
                    texts = [f"{name}: {text}" for name, text in zip(names, texts, strict=True)]
                added.append(
                    Line(
                        depth + 1, "row [not drawn]", without_secrets(" | ".join(texts)[:LONGEST_TEXT]), stand_in, True
                    )
                )
        return lines[:end] + added + lines[end:]

    def _matching(self, rows: list[GridRow]) -> list[GridRow]:
        texts = [(row, " | ".join(row.texts.values()).casefold()) for row in rows]
        hits = [row for row, text in texts if self._phrase in text]
        return hits or [row for row, text in texts if all(word in text for word in self._phrase.split())]
