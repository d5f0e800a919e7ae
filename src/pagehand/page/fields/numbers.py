"""Numbers as pages write them: with a comma or a point, with marks between the thousands, and with a unit."""

import re

from pagehand.page.facts import Value
from pagehand.page.fields.values import as_text

_PLAIN_NUMBER = re.compile(r"[-+]?(\d+(\.\d+)?|\.\d+)")
#: A sign and a currency, the digits with their marks, and a unit.
_SHOWN_NUMBER = re.compile(r"(?P<before>[^\d.,]{0,5})(?P<digits>\d(?:[\d.,'’\s]*\d)?)[.,]?(?P<after>\D{0,8})")


def as_number(value: Value) -> float | None:
    """A number that was given as one, or as plain text such as "12.5"."""
    if isinstance(value, str):
        return float(value) if _PLAIN_NUMBER.fullmatch(value.strip()) else None
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def decimal_mark_in(text: str) -> str | None:
    """The mark that this number uses for its fraction, if the text alone settles that. "1.234" does not."""
    shown = _SHOWN_NUMBER.fullmatch(text.strip())
    marks = re.findall("[.,]", shown["digits"]) if shown else []
    if not shown or not marks:
        return None
    last: str = marks[-1]
    if marks.count(last) > 1:
        return other_mark(last)
    whole, _, fraction = shown["digits"].rpartition(last)
    may_be_thousands = len(marks) == 1 and len(fraction) == 3 and len(whole) <= 3 and whole != "0"
    return None if may_be_thousands else last


def other_mark(mark: str) -> str:
    """The comma for the point, and the point for the comma."""
    return "." if mark == "," else ","


def read_number(text: str, usual_mark: str) -> float | None:
    """The number that a field shows. `usual_mark` decides where the text could be read in two ways."""
    shown = _SHOWN_NUMBER.fullmatch(text.strip())
    if not shown:
        return None
    mark = decimal_mark_in(text) or usual_mark
    whole, _, fraction = shown["digits"].partition(mark)
    groups = re.split(r"\D", whole)
    # Digits in other groups than thousands, or India's hundreds, are a telephone number or a version.
    if not (fraction or "0").isdigit() or (len(groups) > 1 and len(groups[-1]) != 3):
        return None
    sign = "-" if re.search("[-−]", shown["before"]) else ""
    return float(f"{sign}{''.join(groups)}.{fraction or 0}")


def places_in(text: str, mark: str) -> int:
    """How many digits the text has after its decimal mark."""
    fraction = re.search(rf"{re.escape(mark)}(\d+)", text)
    return len(fraction[1]) if fraction else 0


def write_number(number: float, mark: str, least_places: int = 0) -> str:
    """The number with this decimal mark, and with nothing between its thousands."""
    whole, _, fraction = as_text(number).partition(".")
    fraction = fraction.ljust(least_places, "0")
    return f"{whole}{mark}{fraction}" if fraction else whole
