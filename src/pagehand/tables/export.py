"""Writes a table as a file for the user. The rule: a spreadsheet program never takes a cell's text for a formula."""

import csv
import datetime
import encodings.cp437  # noqa: F401 (zipfile finds this by itself, and a page has only what is imported by name)
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import xlsxwriter

from pagehand.tables.packing import unpack
from pagehand.tables.table import Cell, Table, TableError
from pagehand.tables.work import Work, batches

_FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_ISO_DATE = re.compile(r"(19|[2-9]\d)\d\d-\d\d-\d\d(T\d\d:\d\d:\d\d)?")
_MAX_XLSX_CELL_CHARS = 32_767
_ROWS_TO_FIT = 200


def write_csv(data: bytes) -> Work[bytes]:
    """The packed table as UTF-8 with a byte-order mark, without which Excel would garble accents."""
    table = yield from unpack(data)
    writer = csv.writer(text := io.StringIO())
    for rows in batches([table.columns, *table.rows], len(table.columns)):
        writer.writerows([map(_inert, row) for row in rows])
        yield
    return b"\xef\xbb\xbf" + text.getvalue().encode()


def _inert(cell: Cell) -> Cell:
    is_formula = isinstance(cell, str) and _FORMULA_START.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def write_xlsx(data: bytes) -> Work[bytes]:
    """The packed table as a workbook, with numbers as numbers, dates as dates, and a header that stays in view."""
    table = yield from unpack(data)
    with xlsxwriter.Workbook(file := io.BytesIO(), {"constant_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        dates = [book.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss")]
        for place, column in enumerate(table.columns):
            sheet.set_column(place, place, _width(table, place))
            sheet.write_string(0, place, column, bold)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table.rows), len(table.columns) - 1)
        for rows in batches(enumerate(table.rows, 1), 4 * len(table.columns)):
            for number, row in rows:
                _write_row(sheet, number, row, dates)
            yield
    return file.getvalue()


def _write_row(sheet: Any, number: int, row: Sequence[Cell], date_formats: Sequence[object]) -> None:
    for place, cell in enumerate(row):
        if not isinstance(cell, str):
            if cell is not None:
                sheet.write_number(number, place, cell)
        elif moment := _as_date(cell):
            sheet.write_datetime(number, place, moment, date_formats["T" in cell])
        elif len(cell) > _MAX_XLSX_CELL_CHARS:
            raise TableError(f"An xlsx cell holds at most {_MAX_XLSX_CELL_CHARS:,} characters. Use a .csv file.")
        elif cell.startswith("<r>") and cell.endswith("</r>"):
            # XlsxWriter takes such a text for its own markup, and would copy it into the file unescaped.
            sheet.write_rich_string(number, place, cell[:1], cell[1:2], cell[2:])
        else:
            sheet.write_string(number, place, cell)


def _as_date(text: str) -> datetime.datetime | None:
    if _ISO_DATE.fullmatch(text):
        with suppress(ValueError):
            return datetime.datetime.fromisoformat(text)
    return None


def _width(table: Table, place: int) -> int:
    longest = max(len(str(row[place])) for row in [table.columns, *table.rows[:_ROWS_TO_FIT]])
    return min(longest + 3, 60)
