"""Reads dates as people write them, with or without a time of day, and gives them as ISO text."""

import datetime
import re
from typing import NamedTuple

_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_TIME = (
    r"(?:(?:,? |T)(?:(?P<word>noon|midnight)|(?P<hour>\d\d?)(?=:| ?[ap])(?::(?P<minute>\d\d)(?::(?P<second>\d\d))?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?))?"
)
_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE | re.ASCII)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<first>\d\d?)(?P<mark>[-/])(?P<next>\d\d?)(?P=mark)(?P<year>\d{4})",
        r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- ](?P<name>[a-z]{3,9})\.?,?[- ](?P<year>\d{4})",
        r"(?P<name>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
    )
]
_YEAR = re.compile(r"\d{4}")
#: Such a date does not say its century, nor even which of its numbers is the year.
SHORT_YEAR = re.compile(r"\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d|\d\d?-[A-Za-z]{3}-\d\d")


class Date(NamedTuple):
    """What a text means if its day comes first, and if its month does. None where it cannot be read that way."""

    day_first: str | None
    month_first: str | None


def read_date(text: str) -> Date | None:
    """None if the text is no date in any notation."""
    if len(text) > 40 or not _YEAR.search(text):
        return None
    if not (found := next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)):
        return None
    parts = found.groupdict()
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["next"])
        date = Date(_iso(parts, second, first), _iso(parts, first, second))
    else:
        month = _month_named(parts["name"].lower()) if "name" in parts else int(parts["month"])
        date = Date(iso := _iso(parts, month, int(parts["day"])), iso)
    return date if any(date) else None


def _month_named(name: str) -> int:
    return next((number for number, month in enumerate(_MONTHS, 1) if month.startswith(name)), 0)


def _iso(parts: dict[str, str], month: int, day: int) -> str | None:
    hour = 12 if (parts["word"] or "").lower() == "noon" else int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "p" else 0)
    try:
        moment = datetime.datetime(
            int(parts["year"]), month, day, hour, int(parts["minute"] or 0), int(parts["second"] or 0)
        )
    except ValueError:
        return None
    return moment.isoformat() if parts["hour"] or parts["word"] else moment.date().isoformat()
