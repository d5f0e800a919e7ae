"""A table as a value, its limits, and how much of one a model is shown."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Protocol

from pagehand._shared import jsondata
from pagehand._shared.schema.wording import clip
from pagehand.gate.definition import ActionError
from pagehand.messages import gettext, in_english

MAX_ROWS = 100_000
MAX_COLUMNS = 200
#: The most that one table may take up as JSON.
MAX_BYTES = 50_000_000
MAX_NAME_CHARS = 100
MAX_SQL_CHARS = 20_000
#: How many rows a model is shown of a table that it can query, and how much of each cell.
FIRST_ROWS, FIRST_ROWS_CELL_CHARS = 5, 100
#: No answer to a model holds more characters of rows than this.
MAX_SHOWN_CHARS = 16_000

#: What a cell is once it is stored. A date is ISO text, and an empty cell is None.
Cell = str | int | float | None


class TableError(ActionError):
    """A table cannot be read, stored or queried. The message names the cause, and the model may read it."""


class Tables(Protocol):
    """The tables of one conversation, as `ctx.tables`. Both methods raise TableError."""

    async def query(self, sql: str) -> "Table":
        """All the rows of one SELECT."""

    async def save(self, name: str | None, table: "Table") -> dict[str, Any]:
        """Store the table, in place of any of that name, and give its summary, which serves as a call's result.

        With None for a name, it is stored under its own, with a number added if that is taken.
        """


@dataclass(frozen=True, slots=True)
class Table:
    """Rows under named columns. `notes` tell the user and the model what they should know of how it was read."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    _: KW_ONLY
    name: str | None = None
    notes: Sequence[str] = ()

    @classmethod
    def from_records(cls, records: Iterable[Mapping[str, Any]], *, name: str | None = None) -> "Table":
        """A table with a column for each key that any of the records has."""
        records = list(records)
        columns = list(dict.fromkeys(key for record in records for key in record))
        return cls(columns, [[record.get(key) for key in columns] for record in records], name=name)

    def records(self) -> list[dict[str, Any]]:
        """Each row by its columns' names."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def summary(self, max_rows: int = FIRST_ROWS, cell_chars: int = FIRST_ROWS_CELL_CHARS) -> dict[str, Any]:
        """`{columns, rows, row_count}`, with only the first rows, and with `notes` if there are any."""
        rows: list[list[Any]] = []
        room = MAX_SHOWN_CHARS
        cell_chars = min(cell_chars, room // (len(self.columns) or 1))
        for row in jsondata.to_data(list(self.rows[:max_rows]), max_bytes=None):
            shown = [clip(cell, cell_chars) if isinstance(cell, str) else cell for cell in row]
            if (room := room - len(jsondata.encode(shown))) < 0 and rows:
                break
            rows.append(shown)
        summary = {"columns": list(self.columns), "rows": rows, "row_count": len(self.rows)}
        return summary | ({"notes": list(map(in_english, self.notes))} if self.notes else {})

    async def saved_as_result(self, tables: Tables, caller: str) -> dict[str, Any]:
        """What the model gets of a table that the tool or action `caller` gave as its result.

        The call has run by now, so a table that cannot be stored is still no failure of the call.
        """
        named = Table(self.columns, self.rows, name=self.name or caller, notes=self.notes)
        try:
            return await tables.save(None, named)
        except ActionError as error:
            return self.summary(MAX_ROWS, MAX_SHOWN_CHARS) | {"not_stored": str(error)}


def table_name(words: str) -> str:
    """The words in lower case, with `_` for each run of characters that are neither letters nor digits."""
    return re.sub(r"[\W_]+", "_", words.lower()).strip("_")[:MAX_NAME_CHARS] or "table_1"


def names_used(sql: str, names: Sequence[str]) -> list[str]:
    """Those of the tables' names that occur in the query. A query cannot read a table without naming it."""
    if not isinstance(sql, str) or len(sql) > MAX_SQL_CHARS:
        raise TableError(f"A query must be text of at most {MAX_SQL_CHARS:,} characters.")
    words = set(re.findall(r"\w+", sql.lower()))
    return [name for name in names if name in words]


def unique(name: str, taken: Iterable[str]) -> str:
    """The name, with a number added if it is taken. SQL ignores case, and so does this."""
    used, number, candidate = {each.lower() for each in taken}, 1, name
    while candidate.lower() in used:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def check_shape(rows: int, columns: int) -> None:
    """Raise for a table past the limits."""
    if rows > MAX_ROWS:
        raise TableError(gettext("The table has more than the limit of {limit:,} rows.", limit=MAX_ROWS))
    if columns > MAX_COLUMNS:
        raise TableError(gettext("The table has more than the limit of {limit} columns.", limit=MAX_COLUMNS))


def too_large() -> TableError:
    """The error for a table of more than `MAX_BYTES`."""
    return TableError(gettext("The table is larger than the limit of {limit} MB.", limit=MAX_BYTES // 1_000_000))
