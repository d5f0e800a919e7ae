"""Draws a table, a page of rows at a time. A press on a heading sorts all of its rows by that column."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from pagehand._shared import jsondata
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.parts import script_of
from pagehand.browser._ffi.values import or_none
from pagehand.browser._ui.dom import button, element, icon, shadow_host, stylesheet_text
from pagehand.browser.panel import formats
from pagehand.browser.panel.controls import icon_button, set_text
from pagehand.messages import gettext, ngettext
from pagehand.tables import Table, TableError
from pagehand.tables.showing import as_shown, is_numeric, order_by
from pagehand.tables.work import finish

_BACK_ICON, _FORWARD_ICON, _SORT_ICON = "m14 6-6 6 6 6", "m10 6 6 6-6 6", "m7 14 5-5 5 5"


class TableView:
    """`node` shows `table`. If that holds only the first of `row_count` rows, `load` gives them all when needed.

    `row_control(index)` may give a node, such as a checkbox, to go before the row that has this index in `table`.
    `tools` go in the line below the rows.
    """

    def __init__(
        self,
        owner: Owner,
        table: Table,
        *,
        label: str,
        page_size: int = 5,
        row_count: int | None = None,
        load: Callable[[], Awaitable[Table]] | None = None,
        row_control: Callable[[int], Any] | None = None,
        tools: Sequence[Any] = (),
    ) -> None:
        self.table, self._page_size, self._load, self._row_control = table, page_size, load, row_control
        self.row_count = len(table.rows) if row_count is None else row_count
        self._order: Sequence[int] = range(len(table.rows))
        self._start, self._is_loaded = 0, False
        #: The column that the rows are sorted by, and whether from the largest down.
        self._sorting: tuple[int, bool] | None = None
        self._numeric = [is_numeric(table, place) for place in range(len(table.columns))]
        self._headings = [
            element("th", "number" * numeric, button("", element("bdi", "", name), icon(_SORT_ICON), value=str(place)))
            for place, (name, numeric) in enumerate(zip(table.columns, self._numeric, strict=True))
        ]
        head = element("thead", "", element("tr", "", element("td") if row_control else None, *self._headings))
        self._body, self._status = element("tbody"), element("span", "count", role="status")
        self._scroller = element(
            "div", "rows", element("table", "", head, self._body), tabindex="0", role="group", aria_label=label
        )
        self._back = icon_button(_BACK_ICON, gettext("Previous rows"))
        self._forward = icon_button(_FORWARD_ICON, gettext("Next rows"))
        footer = element("div", "footer", self._status, self._back, self._forward, *tools)
        self.node = shadow_host("pagehand-table", owner)
        script_of("tables").adoptStyles(self.node.shadowRoot, stylesheet_text("theme"), stylesheet_text("controls"))
        self.node.shadowRoot.append(element("div", "frame", self._scroller, footer))
        self.node.setAttribute("part", "table")
        owner.listen(head, "click", lambda event: self._on_heading(or_none(event.target.closest("button"))))
        owner.listen(self._back, "click", lambda _: self._turn(-page_size))
        owner.listen(self._forward, "click", lambda _: self._turn(page_size))
        self._draw()

    async def load_all(self, *, is_needed: bool = False) -> bool:
        """False, with the cause on show, if the rest of the rows could not be had."""
        if self._load and not self._is_loaded and (is_needed or len(self.table.rows) < self.row_count):
            try:
                table = await self._load()
            except TableError:
                table = None
            if table is None or list(table.columns) != list(self.table.columns):
                set_text(self._status, gettext("The rest of this table could not be loaded."))
                return False
            self.table, self.row_count, self._is_loaded = table, len(table.rows), True
            if len(self._order) != len(table.rows):
                self._order, self._sorting = range(len(table.rows)), None
            self._draw()
        return True

    async def _on_heading(self, pressed: Any) -> None:
        if pressed is not None and await self.load_all():
            place = int(pressed.value)
            self._sorting = sorting = place, self._sorting == (place, False)
            order = await finish(order_by(self.table, *sorting))
            if self._sorting == sorting:
                self._order, self._start = order, 0
                self._draw()

    async def _turn(self, step: int) -> None:
        if self._start + step + self._page_size <= len(self.table.rows) or await self.load_all():
            self._start += step if 0 <= self._start + step < len(self.table.rows) else 0
            self._draw()

    def _draw(self) -> None:
        indexes = self._order[self._start : self._start + self._page_size]
        texts = as_shown([self.table.rows[index] for index in indexes])
        script_of("tables").fillRows(self._body, jsondata.encode(texts), jsondata.encode(self._numeric))
        for index, row in zip(indexes, self._body.children, strict=True) if self._row_control else ():
            row.prepend(element("td", "control", self._row_control and self._row_control(index)))
        for place, heading in enumerate(self._headings):
            ways = {(place, False): "ascending", (place, True): "descending"}
            heading.ariaSort = ways.get(self._sorting or (-1, False), "none")
        reachable, end = self.row_count if self._load else len(self.table.rows), self._start + len(indexes)
        self._back.hidden = self._forward.hidden = len(indexes) >= reachable
        # They stay enabled, so that the one which has the focus keeps it.
        self._back.ariaDisabled, self._forward.ariaDisabled = (
            str(not self._start).lower(),
            str(end >= reachable).lower(),
        )
        self._scroller.scrollTop = 0
        first, last, total = map(formats.number, (self._start + 1, end, self.row_count))
        if len(indexes) == self.row_count:
            set_text(self._status, ngettext("{count} row", "{count} rows", self.row_count))
        else:
            set_text(self._status, gettext("Rows {first}–{last} of {total}", first=first, last=last, total=total))
