"""A table as bytes, for a store and for the wire.

It is lines of JSON, compressed with zlib. The first line is the head: the format's `version`, the table's `name`, and
its summary. Each further line is a list of some rows, so that nobody has to parse a large table in one go.
"""

import datetime
import math
import zlib
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from pagehand._shared import jsondata
from pagehand.messages import gettext
from pagehand.tables.table import (
    FIRST_ROWS,
    MAX_BYTES,
    MAX_NAME_CHARS,
    Cell,
    Table,
    TableError,
    check_shape,
    too_large,
    unique,
)
from pagehand.tables.work import Work, batches

VERSION = 1
#: A float holds this many decimal digits exactly, and a spreadsheet keeps no more.
EXACT_DIGITS = 15
_PIECE_BYTES = 200_000
_MAX_LINE_BYTES = 5_000_000


def pack(table: Table) -> Work[bytes]:
    """Raises TableError for a table that is misshapen or past the limits."""
    if not isinstance(table, Table):
        raise TypeError(f"Expected a Table, got a {type(table).__name__}")
    check_shape(len(table.rows), width := len(table.columns))
    if not width:
        raise TableError("A table needs at least one column.")
    if not all(isinstance(text, str) for text in (*table.columns, *table.notes)):
        raise TableError("A table's columns and notes must be text.")
    columns: list[str] = []
    for number, column in enumerate(table.columns, 1):
        columns.append(unique(column.replace("\0", "")[: 2 * MAX_NAME_CHARS] or f"column_{number}", columns))
    head = Table(columns, _plain_rows(table.rows[:FIRST_ROWS], width), notes=table.notes).summary()
    compressor = zlib.compressobj(1)
    head |= {"version": VERSION, "name": table.name, "row_count": len(table.rows)}
    if list(table.notes) != head.get("notes", []):
        head["user_notes"] = list(table.notes)
    pieces, room = [compressor.compress(_line(head))], MAX_BYTES
    for rows in batches(table.rows, width):
        line = _line(_plain_rows(rows, width))
        if (room := room - len(line)) < 0:
            raise too_large()
        # A reader refuses a line that would hold it up, so rows of very long cells get a line each.
        for each in [line] if len(line) < _MAX_LINE_BYTES else [_line(_plain_rows([row], width)) for row in rows]:
            if len(each) >= _MAX_LINE_BYTES:
                raise TableError(
                    gettext("A row is larger than the limit of {limit} MB.", limit=_MAX_LINE_BYTES // 10**6)
                )
            pieces.append(compressor.compress(each))
        yield
    return b"".join([*pieces, compressor.flush()])


def unpack(data: bytes, as_row: Callable[[list[Cell]], Sequence[Cell]] = tuple) -> Work[Table]:
    """Raises TableError for anything but what `pack` wrote. A host's code is given rows that are lists."""
    lines = _lines(data)
    head = _checked_head(next(lines, None))
    rows: list[Sequence[Cell]] = []
    for batch in lines:
        if not isinstance(batch, list) or not all(isinstance(row, list) for row in batch):
            raise _damaged()
        rows += map(as_row, batch)
        check_shape(len(rows), len(head["columns"]))
        yield
    if len(rows) != head.get("row_count"):
        raise _damaged()
    return Table(head["columns"], rows, name=head.get("name"), notes=head.get("notes", ()))


def summary_of(data: bytes, *, for_user: bool = False) -> dict[str, Any]:
    """What `Table.summary` gave. Only the start of the data is read.

    Its `notes` are in English, for the model. `for_user` adds `user_notes`, if they were made in another language.
    """
    head = _checked_head(next(_lines(data), None))
    left_out = ("version", "name") if for_user else ("version", "name", "user_notes")
    return {key: value for key, value in head.items() if key not in left_out}


def name_of(data: bytes) -> str | None:
    """The table's own name, if it was packed with one."""
    return _checked_head(next(_lines(data), None)).get("name")


def plain_cell(value: Any) -> Cell:
    """The value as a cell. A number that JavaScript or a spreadsheet would round becomes text."""
    if value is None or type(value) is str:
        return value
    if isinstance(value, int):
        return int(value) if abs(value) < 10**EXACT_DIGITS else str(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            return None
        return int(value) if value.is_integer() and abs(value) < 10**EXACT_DIGITS else float(value)
    if isinstance(value, Decimal):
        is_exact = not value.is_finite() or len(value.normalize().as_tuple().digits) <= EXACT_DIGITS
        return plain_cell(float(value)) if is_exact else f"{value:f}"
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    try:
        data = jsondata.to_data(value)
    except jsondata.JsonError as error:
        raise TableError(f"A cell {error}.") from None
    return jsondata.encode(data) if isinstance(data, list | dict) else plain_cell(data)


def _plain_rows(rows: Sequence[Sequence[Any]], width: int) -> list[list[Cell]]:
    if not all(isinstance(row, list | tuple) and len(row) == width for row in rows):
        raise TableError(f"Each row of a table must be a list with one cell for each of its {width} columns.")
    return [[cell if type(cell) is str else plain_cell(cell) for cell in row] for row in rows]


def _line(data: object) -> bytes:
    return jsondata.mend(jsondata.encode(data)).encode() + b"\n"


def _lines(data: bytes) -> Iterator[Any]:
    decompressor, unread, room = zlib.decompressobj(), b"", MAX_BYTES + _MAX_LINE_BYTES
    try:
        while not decompressor.eof:
            piece = decompressor.decompress(data, _PIECE_BYTES)
            data, room = decompressor.unconsumed_tail, room - len(piece)
            *whole, unread = (unread + piece).split(b"\n")
            if room < 0 or len(unread) > _MAX_LINE_BYTES or not (piece or decompressor.eof):
                raise _damaged()
            for line in whole:
                yield jsondata.loads(line.decode(), max_bytes=None, max_depth=3)
    except (zlib.error, ValueError):
        raise _damaged() from None


def _checked_head(head: Any) -> dict[str, Any]:
    if not isinstance(head, dict) or not isinstance(head.get("version"), int):
        raise _damaged()
    if head["version"] > VERSION:
        raise TableError(f"The table's version is {head['version']}, and this pagehand reads up to {VERSION}.")
    lists, name = (head.get("columns"), head.get("notes", []), head.get("user_notes", [])), head.get("name")
    if not all(isinstance(each, list) for each in lists) or not isinstance(name, str | None):
        raise _damaged()
    return head


def _damaged() -> TableError:
    return TableError("The table's data is damaged.")
