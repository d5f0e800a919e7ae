"""The table on a card, for a job or for a call that changes many records. Every row can be read before the yes."""

from collections.abc import Callable, Mapping
from typing import Any

from pagehand._shared.unseen import spelled_out
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import button, element
from pagehand.browser._ui.modal import show_in_full
from pagehand.messages import gettext, ngettext

#: A table may have thousands of rows, so they are drawn as the user scrolls to them.
_ROWS_AT_ONCE = 50
#: A larger table may scroll, and so says how many rows it has, and offers to open in full.
_ROWS_IN_VIEW, _COLUMNS_IN_VIEW = 3, 3


class Records:
    """`draw_value` makes a cell's content.

    `choice` gives each row a box by which the user can leave it out: it is the set of the positions that are left out,
    and what to call when that has changed. `names` is a heading and a name for each row, in the place of its number.
    """

    def __init__(
        self,
        owner: Owner,
        table: Mapping[str, Any],
        draw_value: Callable[[Any], Any],
        choice: tuple[set[int], Callable[[], object]] | None = None,
        names: tuple[str, list[str]] | None = None,
    ) -> None:
        self._rows, self._draw_value, self._choice, self._names = table["rows"], draw_value, choice, names
        self._start = table.get("start", 0)
        self._drawn, self._body, self._more = 0, element("tbody"), button("link")
        # Translators: The heading of the column that numbers a table's rows.
        columns = [names[0] if names else gettext("Row"), *table["columns"]]
        headings = (element("th", "", element("bdi", "", spelled_out(text)), scope="col") for text in columns)
        grid = element("table", "", element("thead", "", element("tr", "", *headings)), self._body)
        name = ngettext("{count} row", "{count} rows", len(self._rows))
        self.node = element(
            "div", "records", grid, self._more, role="group", aria_label=name, tabindex="0", part="records"
        )
        if len(self._rows) > _ROWS_IN_VIEW or len(columns) > _COLUMNS_IN_VIEW:
            opener = button("link", gettext("Open in full"))
            self.node.append(element("div", "count", element("span", "", name, aria_hidden="true"), opener))
            owner.listen(opener, "click", lambda _: self._open_in_full(Owner(owner), name, opener))
        owner.listen(self._more, "click", lambda _: self._draw_more())
        owner.listen(self.node, "scroll", self._on_scroll)
        owner.listen(self.node, "change", self._on_change)
        self._draw_more()

    def _open_in_full(self, owner: Owner, title: str, opener: Any) -> None:
        """The table itself moves to the dialog and back, so a row that the user leaves out there stays out."""
        self.node.replaceWith(place := element("div"))
        # The owner does these last, when the dialog has closed.
        owner.on_free(lambda: opener.focus())
        owner.on_free(lambda: place.replaceWith(self.node))
        show_in_full(owner, title, self.node)

    def _draw_more(self) -> None:
        for position in range(self._drawn, min(self._drawn + _ROWS_AT_ONCE, len(self._rows))):
            number: Any = str(self._start + position + 1)
            if self._names:
                number = element("bdi", "record", spelled_out(self._names[1][position]))
            if self._choice:
                name = gettext("Include row {row}", row=position + 1)
                box = element("input", type="checkbox", value=str(position), aria_label=name)
                box.checked = position not in self._choice[0]
                number = element("label", "", box, number)
            cells = (element("td", "", self._draw_value(cell)) for cell in self._rows[position])
            self._body.append(element("tr", "", element("th", "", number, scope="row"), *cells))
            self._drawn = position + 1
        rest = len(self._rows) - self._drawn
        if not rest and self._more.matches(":focus"):
            self.node.focus()
        self._more.hidden, self._more.textContent = not rest, ngettext("{count} more row", "{count} more rows", rest)

    def _on_scroll(self, _event: Any) -> None:
        node = self.node
        if self._drawn < len(self._rows) and node.scrollHeight - node.scrollTop < 2 * node.clientHeight:
            self._draw_more()

    def _on_change(self, event: Any) -> None:
        if self._choice:
            left_out, on_choice = self._choice
            (left_out.discard if event.target.checked else left_out.add)(int(event.target.value))
            on_choice()
