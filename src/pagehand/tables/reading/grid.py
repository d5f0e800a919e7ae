"""Finds the table in a grid of cells: its header below any title, and its rows above any total."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from pagehand._shared.schema.wording import clip
from pagehand.messages import gettext
from pagehand.tables.packing import plain_cell
from pagehand.tables.reading.columns import Column, only
from pagehand.tables.reading.dates import read_date
from pagehand.tables.reading.numbers import Mark, read_number
from pagehand.tables.table import MAX_COLUMNS, Cell, Table, check_shape, unique
from pagehand.tables.work import Work, batches

Row = Sequence[Cell]

#: The header is among this many first rows.
_TOP_ROWS = 40
_MAX_NOTES = 12
_YEAR = re.compile(r"(19|20)\d\d")
_TOTAL = re.compile(
    r"(grand |sub)?totals?|sum|(gesamt)?summe|gesamt|totale|totaal|summa|suma|somme|soma|razem|итого"
    r"|[合总總][计計]|합계|المجموع|الإجمالي",
    re.IGNORECASE,
)
_INVISIBLE = str.maketrans({"\xa0": " ", "\u202f": " ", "\u2009": " ", "\u200b": "", "\ufeff": "", "\0": ""})


def read_grid(
    grid: Iterable[Sequence[Any]], *, header: Sequence[str] | None = None, mark: Mark | None = None
) -> Work[Table | None]:
    """None if every cell is empty. With `header`, all of `grid` is data. `mark` is the source's likely decimal mark."""
    rows: list[Row] = []
    for batch in batches(grid, 20):
        rows += filter(None, map(_tidy, batch))
        check_shape(len(rows) - _TOP_ROWS, 0)
        yield
    notes: list[str] = []
    if header is not None:
        names: Row = list(header)
    elif rows:
        names, rows = _split_at_header(rows, notes)
    else:
        return None
    if header is None and len(rows) > 2 and _holds_units(rows[0], rows[1]):
        notes.append(gettext("The row under the header holds units, and is left out: {row}.", row=_quoted(rows.pop(0))))
    if len(rows) > 1 and _is_total(rows[-1], rows[-2]):
        notes.append(gettext("The last row is a total, and is left out: {row}.", row=_quoted(rows.pop())))
    check_shape(len(rows), 0)
    columns = yield from _columns(names, rows, notes)
    for column in columns:
        yield from column.study()
    marks = {each for column in columns if column.kind == "number" for each in column.marks}
    orders = {each for column in columns if column.kind == "date" for each in column.orders}
    values = []
    for column in columns:
        values.append((yield from column.values(only(marks) if marks else mark, only(orders), notes)))
    table: list[Sequence[Cell]] = []
    for typed in batches(zip(*values, strict=True)):
        table += typed
        yield
    if len(notes) > _MAX_NOTES:
        notes[_MAX_NOTES:] = [gettext("Further columns have notes like these.")]
    return Table([column.name for column in columns], table, notes=notes)


def _tidy(cells: Sequence[Any]) -> Row:
    """The row without stray spaces, and without the empty cells at its end."""
    row: list[Cell] = []
    for cell in cells:
        if type(cell) is not str:
            row.append(plain_cell(cell))
            continue
        if not cell.isascii() or "\0" in cell:
            cell = unicodedata.normalize("NFC", cell.translate(_INVISIBLE))
        row.append(cell.strip() or None)
    while row and row[-1] is None:
        row.pop()
    if len(row) > MAX_COLUMNS:
        check_shape(0, _filled(row))
    return tuple(row)


def _split_at_header(rows: list[Row], notes: list[str]) -> tuple[Row, list[Row]]:
    """The header is the first row that is as full as most, unless that is data under a header with gaps."""
    top = rows[:_TOP_ROWS]
    counts = Counter(map(_filled, top))
    usual = max((width for width in counts if 2 * width > max(counts)), key=lambda width: (counts[width], width))
    place = next(index for index, row in enumerate(top) if _filled(row) >= usual)
    below = top[place + 1] if place + 1 < len(top) else []
    if place and 2 * _filled(top[place - 1]) >= usual and _is_header(top[place - 1], top[place]):
        # In a table of nothing but text, no row stands out. A gap then more likely marks a row of group names.
        is_all_text = not any(map(_is_value, [*top[place], *below]))
        has_one_gap = _filled(top[place - 1]) == usual - 1 > 1
        place -= has_one_gap if is_all_text else not _is_header(top[place], below)
    for row in top[:place][:3]:
        notes.append(gettext("A row above the table is left out: {row}.", row=_quoted(row)))
    if place > 3:
        notes.append(gettext("More rows above the table are left out."))
    if _is_header(top[place], top[place + 1] if place + 1 < len(top) else []):
        return top[place], rows[place + 1 :]
    notes.append(gettext("The first row looks like data and not like a header, so the columns are numbered."))
    return [], rows[place:]


def _is_header(row: Row, below: Row) -> bool:
    """A header holds no values, except for years and dates that stand over something else."""
    for cell, under in zip(row, [*below, *[None] * len(row)], strict=False):
        for is_heading in (_is_year, _is_date):
            if is_heading(cell) and not is_heading(under):
                break
        else:
            if _is_value(cell):
                return False
    return True


def _is_year(cell: Cell) -> bool:
    return bool(_YEAR.fullmatch(str(cell)))


def _is_date(cell: Cell) -> bool:
    return isinstance(cell, str) and read_date(cell) is not None


def _is_value(cell: Cell) -> bool:
    return cell is not None and (not isinstance(cell, str) or read_number(cell) is not None or _is_date(cell))


def _holds_units(row: Row, below: Row) -> bool:
    """It names no record, and has only short texts, each above a value."""
    pairs = [(cell, under) for cell, under in zip(row, below, strict=False) if cell is not None]
    is_unit = (len(str(cell)) <= 12 and not _is_value(cell) and _is_value(under) for cell, under in pairs)
    return row[0] is None and below[0] is not None and len(pairs) == _filled(row) and all(is_unit)


def _is_total(row: Row, above: Row) -> bool:
    """It says so, and holds nothing else but numbers. A firm that is called Total fills its row as the others do."""
    words = [str(cell) for cell in row if cell is not None and not _is_value(cell)]
    is_named = len(words) == 1 and _TOTAL.fullmatch(words[0].rstrip(": ")) is not None
    # Its sums may be formulas with no stored value, and then the word stands alone.
    return is_named and max(_filled(row), 2) < _filled(above)


def _columns(names: Row, rows: list[Row], notes: list[str]) -> Work[list[Column]]:
    used = {place for place, name in enumerate(names) if name}
    for batch in batches(rows, len(names)):
        used.update(place for row in batch for place, cell in enumerate(row) if cell is not None)
        check_shape(0, len(used))
        yield
    columns: list[Column] = []
    for number, place in enumerate(sorted(used), 1):
        name = " ".join(str(names[place]).split()) if place < len(names) and names[place] else ""
        taken = [column.name for column in columns]
        columns.append(Column(unique(name or f"column_{number}", taken), _cells_at(place, rows)))
        if names and place >= len(names):
            message = gettext("Some rows are longer than the header. “{column}” has the rest.", column=columns[-1].name)
            notes.append(message)
        yield
    return columns


def _cells_at(place: int, rows: list[Row]) -> Row:
    return [row[place] if place < len(row) else None for row in rows]


def _filled(row: Row) -> int:
    return len(row) - row.count(None)


def _quoted(row: Row) -> str:
    return f"“{clip(', '.join(str(cell) for cell in row if cell is not None), 80)}”"
