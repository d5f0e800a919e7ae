"""Reads a table's pages one after another, and stores their rows. The rule: `complete` is true only if it is."""

import time
from dataclasses import replace
from typing import Any

from pagehand.actions import ActionContext, ActionError
from pagehand.gate.definition import Arguments
from pagehand.messages import ngettext
from pagehand.page.steps import Page
from pagehand.page.tables.rows import Cells, Rows, View, as_grid
from pagehand.page.tables.source import Source, Stopped
from pagehand.tables.reading.grid import read_grid
from pagehand.tables.table import MAX_ROWS, MAX_SHOWN_CHARS, Table
from pagehand.tables.work import finish

#: After this long, the rows so far are stored.
MAX_SECONDS = 900
_MOST_PAGES_BACK = 100


class _Reading:
    def __init__(self, source: Source, ctx: ActionContext) -> None:
        self._source, self._ctx, self._deadline = source, ctx, time.monotonic() + MAX_SECONDS
        self._earlier: list[Cells] = []
        self._page = Rows()
        self._counted = 0
        self.headings: dict[int | str, str | None] = {}
        self.pages = 0

    @property
    def rows(self) -> list[Cells]:
        """A button that loads more leaves the earlier rows in place, and they must not count twice."""
        latest = self._page.all
        return latest if latest[: len(self._earlier)] == self._earlier else self._earlier + latest

    async def read(self, view: View, all_pages: bool) -> None:
        """Raises `Stopped` unless it has got every row."""
        source, is_virtual = self._source, True
        if all_pages:
            view = await self._first_page(view)
        seen = []
        while True:
            self._earlier, self._page, self.pages = self.rows, Rows(), self.pages + 1
            if is_virtual:
                is_virtual = await source.scroll_through(view, self._page, self._report)
            else:
                self._page.add(view)
            self._check_page(view)
            pager = source.pager(self.pages)
            if not all_pages and (pager.next or pager.first or pager.previous):
                raise Stopped("The table has other pages. Pass all_pages to get them.")
            if not pager.next:
                break
            seen.append(view.content)
            view = await source.turn(pager.next.element, await source.look() or view)
            if view.content in seen:
                raise Stopped("The pager led back to a page that was read already.")
        if (stated := view.drawn.row_count - view.header_rows) > self._counted:
            raise Stopped(f"The grid says that it has {stated} rows.")

    async def _first_page(self, view: View) -> View:
        if first := self._source.pager().first:
            return await self._source.turn(first.element, view, may_stay=True)
        for _ in range(_MOST_PAGES_BACK):
            if not (previous := self._source.pager().previous):
                return view
            earlier = await self._source.turn(previous.element, view, may_stay=True)
            if earlier.content == view.content:
                return earlier
            view = earlier
        raise Stopped("The first page is too far back. Go there, and call this again.")

    def _check_page(self, view: View) -> None:
        headings = self._page.headings
        if self.headings and headings.keys() != self.headings.keys():
            self._page = Rows()
            raise Stopped("The next page has other columns.")
        self.headings = self.headings or headings
        self._counted += self._page.count
        self._report()
        if view.drawn.is_cut:
            raise Stopped("The page is too large to be read whole.")
        if self._page.has_gaps:
            raise Stopped("Some rows were never drawn while the grid was scrolled.")

    def _report(self) -> None:
        count = len(self._earlier) + self._page.count
        self._ctx.progress(ngettext("{count} row", "{count} rows", count))
        if count > MAX_ROWS and len(self.rows) > MAX_ROWS:
            raise Stopped(f"The table has more than the limit of {MAX_ROWS:,} rows.")
        if time.monotonic() > self._deadline:
            raise Stopped(f"Reading took longer than the limit of {MAX_SECONDS // 60} minutes.")

    def keep_at_least(self, view: View) -> None:
        """Reading may have stopped before it had any rows but those that the user was looking at."""
        if not self.rows:
            self._page.add(view)
        self.headings = self.headings or self._page.headings


async def read_table(page: Page, args: Arguments, ctx: ActionContext, label: str) -> dict[str, Any]:
    """The result of the action `read_table`."""
    notes = []
    async with page.entered() as dom:
        element = dom.find_table(page.refs.element_of(dom, args["ref"]))
        if not element or not (view := await (source := Source(page, element, ctx, label)).look()):
            raise ActionError(f"{args['ref']} is not in a table, a grid or a list of like items", reason="not_found")
        ctx.feedback.highlight(dom.node(element))
        reading = _Reading(source, ctx)
        try:
            await reading.read(view, args.get("all_pages", False))
        except (Stopped, ActionError) as cause:
            notes.append(f"These may not be all the rows. {cause}")
            reading.keep_at_least(view)
        finally:
            source.close()
    names, grid = as_grid(reading.headings, reading.rows[:MAX_ROWS])
    mark = view.drawn.decimal
    table = await finish(read_grid(grid, header=names, mark="," if mark == "," else "." if mark == "." else None))
    if not table or not table.columns:
        raise ActionError("The table is empty", reason="not_found")
    result = await _saved(ctx, args["as"], replace(table, notes=[*notes, *table.notes]))
    if source.has_turned:
        result["notes"] = [*result.get("notes", ()), "The page now shows other rows. Read it again before you act."]
    return result | {"complete": not notes, "pages": reading.pages}


async def _saved(ctx: ActionContext, name: str, table: Table) -> dict[str, Any]:
    try:
        return await ctx.tables.save(name, table)
    except ActionError as error:
        return table.summary(MAX_ROWS, MAX_SHOWN_CHARS) | {"not_stored": str(error)}
