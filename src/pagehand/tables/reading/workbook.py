"""Reads the sheets of an xlsx, xls or ods file. A formula counts as the value that was stored with it."""

import datetime
import encodings.cp437  # noqa: F401 (zipfile finds this by itself, and a page has only what is imported by name)
import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import python_calamine as calamine

from pagehand.messages import gettext
from pagehand.tables.packing import pack
from pagehand.tables.reading.grid import read_grid
from pagehand.tables.reading.sheet_xml import Findings, inspect_archive
from pagehand.tables.table import MAX_COLUMNS, MAX_ROWS, TableError
from pagehand.tables.work import Work

MAX_SHEETS = 50


def read_workbook(data: bytes) -> Work[list[bytes]]:
    """A packed table for each visible sheet that holds anything, under the sheet's name."""
    tables, hidden = [], []
    try:
        findings = (yield from inspect_archive(data)) if data.startswith(b"PK") else Findings()
        with calamine.load_workbook(io.BytesIO(data)) as book:
            yield
            sheets = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
            if len(sheets) > MAX_SHEETS:
                raise TableError(gettext("It has more than the limit of {limit} sheets.", limit=MAX_SHEETS))
            for each in sheets:
                if each.visible != calamine.SheetVisibleEnum.Visible:
                    hidden.append(gettext("The hidden sheet “{name}” is left out.", name=each.name))
                    continue
                merges = findings.has_merges(each.name)
                sheet = book.get_sheet_by_name(each.name, load_merged_cells=merges)
                yield
                rows = _rows(sheet, sheet.merged_cell_ranges if merges else [], findings.padding(each.name))
                if table := (yield from read_grid(rows)):
                    tables.append(replace(table, name=each.name, notes=[*table.notes, *findings.notes(each.name)]))
    except calamine.PasswordError:
        raise TableError(gettext("It is protected by a password. Save a copy without one.")) from None
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError, EOFError, OSError):
        raise TableError(_unreadable()) from None
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # That is how the library's Rust code gives up on a file.
            raise
        raise TableError(_unreadable()) from None
    if not tables:
        raise TableError(gettext("It is empty."))
    packed = []
    for table in (replace(tables[0], notes=[*tables[0].notes, *hidden]), *tables[1:]):
        packed.append((yield from pack(table)))
    return packed


def _unreadable() -> str:
    return gettext("It is a document, an archive or a damaged spreadsheet. Save it as xlsx, CSV or PDF first.")


def _rows(sheet: Any, merges: list[Any], padding: dict[tuple[int, int], int]) -> Iterator[list[Any]]:
    """A cell that is merged downwards counts in each of its rows. One that is merged across counts only once."""
    if sheet.start is None:
        return
    if sheet.height * sheet.width > 2 * MAX_ROWS * MAX_COLUMNS:
        raise TableError(gettext("A sheet has cells far outside its table. Remove them, or save the table as CSV."))
    first_column = sheet.start[1]
    beginning: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in merges:
        beginning.setdefault(top, []).append((left - first_column, bottom))
    carried: dict[int, tuple[Any, int]] = {}
    for number, cells in enumerate(sheet.iter_rows(preserve_errors=True)):
        row = [cell if type(cell) in (str, float) else _plain(cell) for cell in cells]
        for place, cell in enumerate(row) if padding else ():
            if (digits := padding.get((number, place + first_column))) and type(cell) in (int, float) and cell % 1 == 0:
                row[place] = f"{int(cell):0{digits}}"
        carried = {place: held for place, held in carried.items() if held[1] >= number}
        carried |= {place: (row[place], last) for place, last in beginning.get(number, ()) if 0 <= place < len(row)}
        for place, (value, _) in carried.items() if any(cell != "" for cell in row) else ():
            row[place] = value
        yield row


def _plain(cell: Any) -> Any:
    """The cell as it would stand in a CSV file of the same sheet."""
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return cell.value if isinstance(cell, calamine.CellError) else cell
