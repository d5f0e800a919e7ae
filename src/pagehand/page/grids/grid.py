"""A grid on the page, which can be scrolled to any row or column, and looked through from top to bottom."""

import asyncio
import time
from collections.abc import AsyncIterator
from difflib import get_close_matches
from typing import NamedTuple

from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionError
from pagehand.page.facts import Element
from pagehand.page.fields.values import plain
from pagehand.page.grid_facts import DrawnGrid, GridCell, GridRow, SeenRow
from pagehand.page.refusals import quoted
from pagehand.page.steps import Page
from pagehand.page.table_facts import TableAddress

#: How long a grid is looked through, and how long its rows may take to arrive.
LONGEST_SEARCH_SECONDS, _LONGEST_LOAD_SECONDS = 30, 10
#: How long a grid that shows no sign of work is given to draw other rows.
_PATIENCE_SECONDS = 0.5
_FRAME_SECONDS = 0.02
#: A header or a border may take this much of what scrolls.
_SLACK_PIXELS = 100


class Survey(NamedTuple):
    """The rows that a look through a grid has found. Each has the cells of all its columns."""

    rows: list[GridRow]
    #: Whether the time was up before its end.
    is_cut: bool


class Grid:
    """Scrolling up or down may make the page send requests, and so is done only inside a step."""

    def __init__(self, page: Page, element: Element, signal: AbortSignal, address: TableAddress | None = None) -> None:
        self.page, self.element, self.signal, self._dom = page, element, signal, page.dom
        self.address = address or page.dom.address_of_table(element)
        #: Those that have been drawn so far, by their place.
        self.headings: dict[int, GridCell] = {}

    def look(self) -> DrawnGrid:
        """Raises an ActionError if the grid has left the page."""
        if not self._dom.inspect(self.element).is_in_scope:
            if (successor := self._dom.table_at(*self.address, False)) is None:
                raise ActionError("The grid is gone from the page. Read the page again", reason="gone")
            self.element = successor
        drawn = self._dom.grid(self.element)
        self.headings |= {each.place: each for each in drawn.headings if each.text or each.place not in self.headings}
        return drawn

    def seen(self, row: GridRow, x: float = 0) -> SeenRow:
        return SeenRow(self.element, self.address, x, row)

    def check_left_alone(self) -> None:
        if self.look().is_user_editing:
            raise ActionError("The user is typing in a cell of this grid. Ask them to finish first", reason="busy")

    async def scroll(self, x: float | None = None, y: float | None = None) -> DrawnGrid:
        """What is drawn there, once it is. A grid may draw in several goes, and may first fetch its rows."""
        last = self.look()
        x, y = last.window.x if x is None else x, last.window.y if y is None else max(y, 0)
        if abs(x - last.window.x) + abs(y - last.window.y) < 1:
            return last
        self._dom.scroll_table(self.element, x, y)
        began = idle_since = time.monotonic()
        looks = 0
        while True:
            await self.signal.sleep(_FRAME_SECONDS)
            if await self._is_fetching() or last.is_busy:
                idle_since = time.monotonic()
            drawn, looks, now = self.look(), looks + 1, time.monotonic()
            end = min(drawn.window.y + drawn.window.height, drawn.height)
            is_drawn = looks > 1 and drawn == last and _drawn_down_to(drawn) >= end - _SLACK_PIXELS
            if (is_drawn and now - idle_since > _FRAME_SECONDS) or now - idle_since > _PATIENCE_SECONDS:
                return drawn
            if now - began > _LONGEST_LOAD_SECONDS and idle_since > began:
                raise ActionError(f"The grid was still loading rows after {_LONGEST_LOAD_SECONDS} seconds")
            last = drawn

    async def _is_fetching(self) -> bool:
        if (traffic := self.page.traffic.open_step) is None:
            return False
        if traffic.judging:
            await self.signal.race(asyncio.shield(traffic.judging))
        if traffic.was_refused:
            raise ActionError(
                "The page sends a request that may change data, and that was not allowed", reason="declined"
            )
        return self.page.traffic.has_open(traffic, or_presumed=True)

    async def strips(self) -> AsyncIterator[DrawnGrid]:
        """Scroll from side to side, if that is needed to have each column drawn once."""
        drawn = self.look()
        if max((len(row.cells) for row in drawn.rows), default=0) >= drawn.column_count or not drawn.window.width:
            yield drawn
            return
        x = 0.0
        while True:
            yield (drawn := await self.scroll(x))
            if drawn.window.x < x - 1 or x + drawn.window.width >= drawn.width:
                return
            x += 0.7 * drawn.window.width

    async def screens(self) -> AsyncIterator[DrawnGrid]:
        """Scroll from the top to the bottom, so that each row is drawn once."""
        drawn, last_y = await self.scroll(y=0), -1.0
        while (window := drawn.window).y > last_y:
            yield drawn
            if window.y + window.height >= drawn.height - 1:
                return
            last_y = window.y
            drawn = await self.scroll(y=max(_drawn_down_to(drawn) - _SLACK_PIXELS, window.y + window.height / 2))

    async def survey(self) -> Survey:
        """Look through the whole grid. It is left scrolled to its end."""
        found, deadline = _Collected(), time.monotonic() + LONGEST_SEARCH_SECONDS
        async for _ in self.strips():
            async for drawn in self.screens():
                found.add(drawn.rows)
                if time.monotonic() > deadline:
                    return Survey(found.rows, True)
        return Survey(found.rows, False)

    async def column_called(self, name: str) -> GridCell:
        """The column's heading. Raises an ActionError, which names the columns, unless one has this name."""
        drawn = self.look()
        if len(self.headings) < drawn.column_count and not self._called(name):
            async for _ in self.strips():
                if self._called(name):
                    break
            await self.scroll(drawn.window.x)
        if len(found := self._called(name)) == 1:
            return found[0]
        if found:
            advice = f"Give {quoted(f'{name} #2')} for the second"
            raise ActionError(f"{len(found)} columns are called {quoted(name)}. {advice}", reason="unknown_column")
        names = [_bare(self.headings[place].text) for place in sorted(self.headings) if self.headings[place].text]
        listed = quoted(names if len(names) <= 30 else get_close_matches(name, names, 10, 0), 1000)
        raise ActionError(f"The grid has no column {quoted(name)}. It has {listed}", reason="unknown_column")

    def _called(self, name: str) -> list[GridCell]:
        def named(wanted: str) -> list[GridCell]:
            return [each for _, each in sorted(self.headings.items()) if plain(_bare(each.text)) == plain(wanted) != ""]

        stem, _, count = _bare(name).rpartition(" #")
        return named(_bare(name)) or (named(stem)[int(count) - 1 : int(count)] if count.isdecimal() else [])


def _bare(heading: str) -> str:
    return heading.partition(" (sorted ")[0].strip(" ▲▼▴▾↑↓⇅↕")


def _drawn_down_to(drawn: DrawnGrid) -> float:
    """Where the unbroken run of rows ends that begins at the top of the window. A grid may also keep a far one."""
    end, slack = drawn.window.y, float(_SLACK_PIXELS)
    for row in drawn.rows:
        if row.top <= end + slack and row.top + row.height > end and row.cells:
            end, slack = row.top + row.height, row.height / 2
    return end


class _Collected:
    """Each row once, though it is seen in several looks: by its number, its elements or its place."""

    def __init__(self) -> None:
        self._rows: dict[int, GridRow] = {}
        self._keys: dict[tuple[GridCell, ...], int] = {}

    @property
    def rows(self) -> list[GridRow]:
        return [self._rows[key] for key in sorted(self._rows)]

    def add(self, rows: list[GridRow]) -> None:
        for row in (row for row in rows if row.cells):
            near = (top for top in range(round(row.top) - 2, round(row.top) + 3) if top in self._rows)
            key = self._keys.setdefault(tuple(row.cells), row.number or next(near, round(row.top)))
            key = row.number or key
            cells = {cell.place: cell for cell in [*self._rows.get(key, row).cells, *row.cells]}
            self._rows[key] = row._replace(cells=[cells[place] for place in sorted(cells)])
