"""A field that shows two dates. Both days are pressed in its calendar, since no one layout says how to type them."""

import re

from pagehand.page.facts import Value
from pagehand.page.fields import calendar
from pagehand.page.fields.dates import Moment, agree, parse_iso, readings_of, write_iso
from pagehand.page.fields.field import Captured, Field
from pagehand.page.fields.values import NotTaken, Refusal, as_text

#: What stands between the two dates: a word such as "to" or a dash between spaces, or a mark that no date holds.
_BETWEEN = re.compile(r"\s+[^\d\s]{1,5}\s+|\s*[–—~→]\s*")
_ISO_RANGE = re.compile(r"\s*(\d{4}-\d\d-\d\d)\D{1,8}(\d{4}-\d\d-\d\d)\s*")

Range = tuple[Moment, Moment]


async def set_range(field: Field, value: Value) -> bool:
    """Gives False, with nothing changed, if the value is no range or the field opens no calendar."""
    text = " ".join(value) if isinstance(value, list) else as_text(value)
    found = _ISO_RANGE.fullmatch(text)
    start, end = map(parse_iso, found.groups()) if found else (None, None)
    if not (start and end):
        if parse_iso(text) and _ranges_in(field, field.value):
            raise Refusal("This field holds a range. Give its first and its last day, as a list of two ISO dates.")
        return False
    if write_iso(end) < write_iso(start):
        raise Refusal("That range ends before it begins.")
    if not await _pick(field, (start, end)):
        return False

    def shows_range() -> bool:
        return any(
            agree(first, start) and agree(last, end) for first, last in _ranges_in(field, field.value, start == end)
        )

    if not await field.holds(shows_range):
        raise NotTaken(value, field.value, "It may hold only one date, or not allow these.")
    return True


async def restore_range(field: Field, captured: Captured) -> bool:
    """Pick each range that the old text may mean, until the widget writes that text again. Gives whether it did."""
    for days in _ranges_in(field, captured.value):
        if not await _pick(field, days):
            break
        if await field.holds(lambda: field.value == captured.value, 0.2):
            return True
    return False


async def _pick(field: Field, days: Range) -> bool:
    if not await calendar.open_calendar(field):
        return False
    try:
        for day in days:
            if field.dom.picker(field.element).month:  # A calendar for one date closes at the first.
                await calendar.press_day(field, day)
                await field.pause()
    finally:
        await calendar.close_calendar(field)
    return True


def _ranges_in(field: Field, shown: Value, may_be_one_day: bool = False) -> list[Range]:
    """Each way in which the text is two dates of one layout."""
    text, names = shown if isinstance(shown, str) else "", field.facts.language.month_names
    halves = [(text[: gap.start()], text[gap.end() :]) for gap in _BETWEEN.finditer(text[:120])]
    return [
        (start, end)
        for left, right in halves + [(text, text)] * may_be_one_day
        for one, start in readings_of(left, names)
        for other, end in readings_of(right, names)
        if one.units == other.units and "day" in start
    ]
