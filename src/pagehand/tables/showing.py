"""How a table's cells are sorted and written for the user."""

from collections.abc import Sequence
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.schema.wording import clip
from pagehand.messages import current_language
from pagehand.tables.table import Table
from pagehand.tables.work import Work, batches

_MOST_CHARS_SHOWN = 2000
_MOST_PADDED_PLACES = 4


def is_numeric(table: Table, place: int) -> bool:
    """Whether the column's first rows hold a number."""
    return any(type(row[place]) in (int, float) for row in table.rows[:20])


def order_by(table: Table, place: int, descending: bool) -> Work[list[int]]:
    """The rows' indexes, sorted by one column: numbers, then text in any case, and empty cells always last."""
    numbers: dict[int, float] = {}
    texts: dict[int, str] = {}
    empty = []
    for batch in batches(enumerate(table.rows)):
        for index, row in batch:
            if (cell := row[place]) is None:
                empty.append(index)
            elif isinstance(cell, int | float):
                numbers[index] = cell
            else:
                texts[index] = str(cell).casefold()
        yield
    by_number = sorted(numbers, key=numbers.__getitem__, reverse=descending)
    return by_number + sorted(texts, key=texts.__getitem__, reverse=descending) + empty


def as_shown(rows: Sequence[Sequence[Any]]) -> list[list[str]]:
    """The cells as text. The numbers of a column get the same number of decimals, so 4.5 under 19.99 is 4.50."""
    places = [max(map(_decimals, column)) for column in zip(*rows, strict=True)]
    return [[_text(cell, decimals) for cell, decimals in zip(row, places, strict=True)] for row in rows]


def _decimals(cell: object) -> int:
    if type(cell) is not float:
        return 0
    return _MOST_PADDED_PLACES + 1 if "e" in repr(cell) else len(repr(cell).partition(".")[2])


def _text(cell: Any, decimals: int) -> str:
    if type(cell) in (int, float) and 0 < decimals <= _MOST_PADDED_PLACES:
        return current_language().with_decimal_mark(f"{cell:.{decimals}f}")
    if type(cell) is float:
        return current_language().with_decimal_mark(jsondata.encode(cell))
    return "" if cell is None else clip(cell if isinstance(cell, str) else jsondata.encode(cell), _MOST_CHARS_SHOWN)
