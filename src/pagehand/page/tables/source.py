"""A table on the page, which can be looked at, scrolled through, and turned to another of its pages.

Where a pager is made of plain links, the other pages are loaded in a frame that the user does not see. Their own page
stays as it is, and so does the call, which a page load would end.
"""

import asyncio
import time
from collections.abc import Callable

from pagehand.actions import ActionContext, Draft
from pagehand.page import rules
from pagehand.page.asking import cards
from pagehand.page.facts import Control, Element
from pagehand.page.refusals import check_enabled, check_in_reach, wait_until_uncovered
from pagehand.page.steps import Page
from pagehand.page.tables.pager import Pager
from pagehand.page.tables.rows import Rows, View, view_of
from pagehand.page.waiting import QUIET_SECONDS, until
from pagehand.page.writes.asking import judge_for
from pagehand.tables.table import MAX_ROWS
from pagehand.tables.work import finish

#: How long rows may take to arrive, while the page is busy getting them.
LONGEST_LOAD_SECONDS = 20
#: How long a page that shows no sign of work is given to draw other rows, after a scroll and after a click.
_SCROLL_PATIENCE_SECONDS, _CLICK_PATIENCE_SECONDS = 0.5, 3
_FRAME_SECONDS = 0.02


class Stopped(Exception):
    """No more rows can be had. The message says why, for the model."""


class Source:
    """Its methods raise `Stopped` where rows would otherwise go missing unnoticed."""

    def __init__(self, page: Page, table: Element, ctx: ActionContext, label: str) -> None:
        self._page, self._dom, self._table, self._ctx, self._label = page, page.dom, table, ctx, label
        self._address = page.dom.address_of_table(table)
        self._is_aside = self._may_click = False
        self._holds_withheld: bool | None = None
        #: Whether the user's own page now shows other rows than it did.
        self.has_turned = False

    def pager(self, number: int = 1) -> Pager:
        return Pager(self._dom.controls_around(self._table), number)

    def close(self) -> None:
        self._dom.open_aside(None)

    async def look(self) -> View | None:
        """None while the table is not on the page, as when it is being drawn anew."""
        dom = self._dom
        if not dom.inspect(self._table).is_in_scope:
            if (successor := dom.table_at(*self._address, self._is_aside)) is None:
                return None
            self._table = successor
        drawn = dom.read_table(self._table, False)
        while drawn is None:
            await asyncio.sleep(0)
            self._ctx.signal.raise_if_aborted()
            drawn = dom.read_table(self._table, True)
        if self._holds_withheld is None:
            self._holds_withheld = drawn.holds_withheld
        elif self._is_aside and self._holds_withheld and not drawn.holds_withheld:
            raise Stopped("The site's scripts keep parts of this table private, so its other pages were not read.")
        return await finish(view_of(drawn))

    async def scroll_through(self, view: View, rows: Rows, on_progress: Callable[[], None]) -> bool:
        """Add the rows of this page to `rows`, and scroll back. Gives whether scrolling drew any."""
        start, count = view.drawn.window, len(view.rows)
        has_all = view.drawn.row_count > 0 and count + view.header_rows >= view.drawn.row_count
        if self._is_aside or ((has_all or not start.height) and len(view.headings) >= view.drawn.column_count):
            rows.add(view)
            return False
        with self._page.step(self._table, judge_for(self._ctx, self._label)) as self._traffic:
            x = 0.0
            while True:
                if (x, 0) != view.drawn.window[:2]:
                    view = await self._scroll(x, 0, view)
                view = await self._scroll_down(view, rows, on_progress)
                # Only a grid that numbers its cells can be read in strips.
                if len(rows.headings) >= view.drawn.column_count or view.drawn.window.x < x - 1 or not start.width:
                    break
                x += 0.7 * start.width
            self._dom.scroll_table(self._table, start.x, start.y)
        return len(rows.all) > count or x > 0

    async def _scroll_down(self, view: View, rows: Rows, on_progress: Callable[[], None]) -> View:
        while True:
            if not rows.add(view):
                raise Stopped("The rows changed while the list was scrolled, so the rest were not read.")
            on_progress()
            window = view.drawn.window
            if not view.rows or not window.height or rows.count > MAX_ROWS:
                return view
            if view.drawn.row_count > 0 and view.rows[-1].place == view.drawn.row_count:
                return view
            # The last row stays in view, so that the next rows are known to follow on from it.
            following = await self._scroll(window.x, max(view.rows[-1].top - window.height / 4, window.y + 1), view)
            if following.rows[-1:] == view.rows[-1:]:
                rows.add(following)
                if following.drawn.extent > view.rows[-1].top + 2 * window.height:
                    raise Stopped("The list is longer than its rows, and scrolling it drew no more.")
                return following
            view = following

    async def _scroll(self, x: float, y: float, before: View) -> View:
        self._dom.scroll_table(self._table, x, y)

        def is_drawn(view: View) -> bool:
            """A grid may draw in several goes, and may show empty rows until their data has come."""
            window, tops = view.drawn.window, [row.top for row in view.rows]
            is_filled = bool(tops) and tops[0] <= window.y + window.height / 2 and tops[-1] >= window.y
            is_new = view.rows[-1:] != before.rows[-1:] or view.headings != before.headings
            return is_filled and is_new and all(row.cells or row.place is None for row in view.rows)

        if (view := await self._wait_for(is_drawn, _SCROLL_PATIENCE_SECONDS, 0)) is None:
            raise Stopped("The table left the page while it was read.")
        return view

    async def turn(self, control_element: Element, before: View, *, may_stay: bool = False) -> View:
        """Follow one of the pager's controls. With `may_stay`, it may lead to the page that is shown already."""
        control = self._dom.describe(control_element)
        if (link := control.link) and not link.written.startswith(("#", "javascript:")) and link.written:
            if rules.click_asks(control._replace(is_marked_ask=False, attributes=[])):
                raise Stopped("The pager's link is not a plain one of this site, so it was not followed.")
            await self._get_leave(control)
            was_aside, live = self._is_aside, self._table
            if (
                (view := await self._open_aside(link.url))
                and view.rows
                and (may_stay or view.content != before.content)
            ):
                return view
            if was_aside:
                raise Stopped("The next page could not be loaded, or had no other rows.")
            # The page's own script draws the rows, and so most likely it also handles the link.
            self.close()
            self._is_aside, self._table = False, live
        elif self._is_aside or control.submits:
            raise Stopped("The pager submits a form or needs a script. Click it yourself, and read each page.")
        await self._get_leave(control)
        view = await self._click(control, before)
        if view is None or not (may_stay or (view.rows and view.content != before.content)):
            raise Stopped("The pager was clicked, and no other rows appeared.")
        return view

    async def _get_leave(self, control: Control) -> None:
        """The site's `ask`, and its mark, hold for a pager too. One yes covers all the pages."""
        if not self._may_click and await self._page.asks("click", control, "click", control.is_marked_ask):
            if not await self._ctx.ask(Draft(prompt=cards.gesture_question(control, "click", False))):
                raise Stopped("The user did not allow the pager to be used.")
            self._may_click = True

    async def _open_aside(self, url: str) -> View | None:
        dom = self._dom
        dom.open_aside(url)
        await until(lambda: dom.aside_state() != "loading", LONGEST_LOAD_SECONDS, self._ctx.signal)
        if dom.aside_state() != "loaded" or (table := dom.table_at(*self._address, True)) is None:
            return None
        self._is_aside, self._table = True, table
        return await self.look()

    async def _click(self, control: Control, before: View) -> View | None:
        check_in_reach(control)
        check_enabled(control)
        await wait_until_uncovered(self._dom, control.element, self._ctx.signal)
        with self._page.step(self._table, judge_for(self._ctx, self._label)) as self._traffic:
            if control.link:
                self._ctx.settle_on_next_page()
            self._dom.send(control.element, "click")
            self.has_turned = True
            return await self._wait_for(
                lambda view: bool(view.rows) and view.content != before.content, _CLICK_PATIENCE_SECONDS, QUIET_SECONDS
            )

    async def _wait_for(self, is_ready: Callable[[View], bool], patience: float, quiet: float) -> View | None:
        """The first view that is ready, of a page that has been still for `quiet` seconds, or else the last one."""
        dom, signal = self._dom, self._ctx.signal
        began = idle_since = time.monotonic()
        while True:
            await signal.sleep(_FRAME_SECONDS)
            if judging := self._traffic.judging:
                await signal.race(asyncio.shield(judging))
                began = time.monotonic()
            if self._traffic.was_refused:
                raise Stopped(
                    "To get more rows the page sends a request that may change data, and that was not allowed."
                )
            now, status = time.monotonic(), dom.status()
            is_overdue = now - began > LONGEST_LOAD_SECONDS
            if status.is_busy and not is_overdue:
                idle_since = now
                continue
            if status.seconds_since_change < quiet and now - idle_since < patience / 3:
                continue
            view = await self.look()
            if self._traffic.failed_reads:
                raise Stopped("A request of the page failed while it got more rows.")
            if view and view.drawn.is_busy:
                idle_since = now
            elif (view and is_ready(view)) or now - idle_since > patience:
                return view
            if is_overdue:
                raise Stopped(f"The page was still loading rows after {LONGEST_LOAD_SECONDS} seconds.")
