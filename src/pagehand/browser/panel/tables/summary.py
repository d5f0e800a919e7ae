"""A table in the transcript: its first rows and its notes, and a dialog in which it opens in full."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from pagehand._shared import jsondata
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.modal import show_in_full
from pagehand.browser.panel.controls import aside, icon_button
from pagehand.browser.panel.tables.view import TableView
from pagehand.messages import gettext
from pagehand.tables import Table

_OPEN_ICON = "M14 4h6v6M20 4l-7 7M10 20H4v-6M4 20l7-7"
_CELLS_IN_A_DIALOG, _MOST_ROWS_IN_A_DIALOG = 3000, 100


def draw_summary(
    owner: Owner, summary: Mapping[str, Any], sql: str | None, query: Callable[[str], Awaitable[Table]]
) -> list[Any]:
    """The nodes for what a model was told of a table. `sql` gives all its rows, if it was not stored under a name."""
    columns, rows, count, name = (summary.get(key) for key in ("columns", "rows", "row_count", "table"))
    if not (isinstance(columns, list) and isinstance(rows, list) and isinstance(count, int) and columns):
        return []
    if not all(isinstance(row, list) and len(row) == len(columns) for row in rows):
        return []
    sql = f"SELECT * FROM {jsondata.encode(name)}" if isinstance(name, str) else sql
    label = name if isinstance(name, str) else gettext("Table")
    load = None if sql is None else partial(query, sql)
    opener = icon_button(_OPEN_ICON, gettext("Open in full"))
    view = TableView(owner, Table([*map(str, columns)], rows), label=label, row_count=count, load=load, tools=[opener])

    async def open_in_full() -> None:
        # The model's copy has its long cells cut short, so even a table of few rows is read again.
        if await view.load_all(is_needed=True):
            _show_dialog(Owner(owner), view.table, label, view.row_count)

    owner.listen(opener, "click", lambda _: open_in_full())
    notes = [aside(gettext("This may not be every row."))] if summary.get("complete") is False else []
    return [view.node, *notes]


def _show_dialog(owner: Owner, table: Table, label: str, row_count: int) -> None:
    page_size = min(_MOST_ROWS_IN_A_DIALOG, _CELLS_IN_A_DIALOG // len(table.columns))
    view = TableView(owner, table, label=label, page_size=page_size, row_count=row_count)
    show_in_full(owner, label, view.node)
