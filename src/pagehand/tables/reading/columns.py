"""Decides for each column whether it holds numbers, dates or text, and how they are written.

1,234 and 01/02/2024 each have two readings. Another cell of the column may settle that, or failing this another column.
If nothing does, the column stays text.
"""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from pagehand._shared.schema.wording import clip
from pagehand.messages import gettext, ngettext
from pagehand.tables.reading.dates import SHORT_YEAR, read_date
from pagehand.tables.reading.numbers import Mark, read_number
from pagehand.tables.table import Cell
from pagehand.tables.work import Work, batches

T = TypeVar("T")

#: A column holds numbers, or dates, if this share of its filled cells do. The rest, such as "n/a", stay as they are.
_MOST = 0.6
# A spreadsheet keeps a date as a number of days, which shows once the cell has lost its format.
_DAY_NUMBER = re.compile(r"[2-5]\d{4}([.,]\d+)?")
_NAMED_AS_DATE = re.compile(
    r"\b(date|datum|fecha|data|due|day|born|birth\w*|dob|deadline|when|since|until|start\w*|end|ends|expir\w+"
    r"|created|updated|modified|ordered|shipped|delivered|hired|joined|(valid|effective) (from|to))\b"
    r"|[_ ](at|on)$|_date$",
    re.IGNORECASE,
)


class Column:
    """One column's cells, with every reading of each distinct text among them."""

    def __init__(self, name: str, cells: Sequence[Cell]) -> None:
        self.name, self.cells = name, cells
        #: What each text that is a number means, by the decimal mark. It is None where it cannot be read that way.
        self.numbers: dict[Mark, dict[Cell, Cell]] = {".": {}, ",": {}}
        #: The same for each date, with its day first and with its month first.
        self.dates: tuple[dict[Cell, Cell], ...] = ({}, {})
        self.currencies: set[str] = set()
        self.others: dict[str, None] = {}
        #: The decimal marks, and the orders of day and month, that some cell needs.
        self.marks: set[Mark] = set()
        self.orders: set[int] = set()
        self.kind = "text"
        self._counts = {"number": 0, "date": 0, "text": 0}

    def study(self) -> Work[None]:
        counts, numbers, dates, others = self._counts, self.numbers["."], self.dates[0], self.others
        has_code = False
        for cells in batches(self.cells, 4):
            for cell in cells:
                if cell is None:
                    continue
                if not isinstance(cell, str) or cell in numbers:
                    counts["number"] += 1
                elif cell in dates:
                    counts["date"] += 1
                elif cell not in others and (number := read_number(cell)):
                    numbers[cell], self.numbers[","][cell] = number.with_point, number.with_comma
                    has_code |= number.is_code
                    if number.currency:
                        self.currencies.add(number.currency)
                    counts["number"] += 1
                    if (number.with_point is None) != (number.with_comma is None):
                        self.marks.add("." if number.with_comma is None else ",")
                elif cell not in others and (date := read_date(cell)):
                    dates[cell], self.dates[1][cell] = date
                    counts["date"] += 1
                    if not all(date):
                        self.orders.add(0 if date.day_first else 1)
                else:
                    others[cell] = None
                    counts["text"] += 1
            yield
        most = max(1, _MOST * sum(counts.values()))
        if counts["date"] >= most:
            self.kind = "date"
        elif counts["number"] >= most and not has_code and not self._holds_spaced_codes():
            self.kind = "number"

    def _holds_spaced_codes(self) -> bool:
        """555 123 456 could be a number. A column of nothing else holds phone numbers or the like."""
        return bool(self.numbers["."]) and all(
            len(each) >= 11 and each.replace(" ", "").isdigit() and " " in each for each in map(str, self.numbers["."])
        )

    def values(self, mark: Mark | None, order: int | None, notes: list[str]) -> Work[list[Cell]]:
        """The cells as they are stored. `mark` and `order` hold where the column itself does not settle them."""
        meanings = None
        if self.kind == "number":
            meanings = self._as_numbers(only(self.marks) if self.marks else mark, notes)
        elif self.kind == "date":
            meanings = self._as_dates(only(self.orders) if self.orders else order, notes)
        elif self.others and all(map(SHORT_YEAR.fullmatch, self.others)):
            message = gettext(
                "The column “{column}” stays text, since a date such as {example} does not say its century.",
                column=self.name,
                example=next(iter(self.others)),
            )
            notes.append(message)
        yield
        values: list[Cell] = []
        for cells in batches(self.cells):
            if meanings is None:
                values += [cell if cell is None else str(cell) for cell in cells]
            else:
                values += [meanings.get(cell, cell) for cell in cells]
            yield
        return values

    def _as_numbers(self, mark: Mark | None, notes: list[str]) -> dict[Cell, Cell] | None:
        if mark is None and (example := _read_two_ways(*self.numbers.values())):
            message = gettext(
                "The column “{column}” stays text, since the mark in {example} could be for decimals or for thousands.",
                column=self.name,
                example=example,
            )
            notes.append(message)
            return None
        if len(currencies := self.currencies) > 1:
            notes.append(gettext("The column “{column}” stays text, since it mixes currencies.", column=self.name))
            return None
        if currencies:
            notes.append(gettext("The column “{column}” is in {currency}.", column=self.name, currency=min(currencies)))
        if odd := [*self.others, *self.dates[0]]:
            message = ngettext(
                "In the column “{column}”, {count} cell is not a number, and stays text: {examples}.",
                "In the column “{column}”, {count} cells are not numbers, and stay text: {examples}.",
                self._counts["text"] + self._counts["date"],
                column=self.name,
                examples=_examples(odd),
            )
            notes.append(message)
        first = [str(cell) for cell in self.cells[:50] if cell is not None]
        if _NAMED_AS_DATE.search(self.name) and first and all(map(_DAY_NUMBER.fullmatch, first)):
            message = gettext(
                "The column “{column}” stays numbers, but {example} may be a date, counted in days from 1899-12-30.",
                column=self.name,
                example=first[0],
            )
            notes.append(message)
        return self.numbers[mark or "."]

    def _as_dates(self, order: int | None, notes: list[str]) -> dict[Cell, Cell] | None:
        if order is None and (example := _read_two_ways(*self.dates)):
            message = gettext(
                "The column “{column}” stays text, since {example} could have the day or the month first.",
                column=self.name,
                example=example,
            )
            notes.append(message)
            return None
        if count := self._counts["text"] + self._counts["number"]:
            message = ngettext(
                "In the column “{column}”, {count} cell is not a date, and stays as it is: {examples}.",
                "In the column “{column}”, {count} cells are not dates, and stay as they are: {examples}.",
                count,
                column=self.name,
                examples=_examples(cell for cell in self.cells if cell is not None and cell not in self.dates[0]),
            )
            notes.append(message)
        return self.dates[order or 0]


def only(found: set[T]) -> T | None:
    """The one member of the set, or None if it has none or several."""
    return next(iter(found)) if len(found) == 1 else None


def _read_two_ways(one: dict[Cell, Cell], other: dict[Cell, Cell]) -> Cell:
    return next((text for text, value in one.items() if value != other[text]), None)


def _examples(cells: Iterable[Cell]) -> str:
    return ", ".join(f"“{clip(str(cell), 30)}”" for cell, _ in zip(cells, range(3), strict=False))
