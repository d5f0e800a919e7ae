"""Opens a field's calendar, turns it to a month, presses a day, and sets any clock beneath it."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pagehand.page.facts import Element
from pagehand.page.fields.dates import Moment, month_shown
from pagehand.page.fields.facts import Month
from pagehand.page.fields.field import Field
from pagehand.page.fields.options import find_option
from pagehand.page.fields.values import Refusal

#: A century, for a calendar that turns only by the month.
_MOST_TURNS = 1200
_OPENS_CALENDAR = re.compile("calendar|date", re.IGNORECASE)
_BACK = re.compile(r"prev|last|back|earlier", re.IGNORECASE)
_FORWARD = re.compile(r"next|forward|later", re.IGNORECASE)


async def open_calendar(field: Field) -> bool:
    """Click the field, or else its calendar button. Gives whether a calendar or a clock opened."""
    if field.state.has_focus:
        # A calendar that is open already could not be told from the rest of the page.
        await close_calendar(field)
        await field.pause(0.3)
    field.expect_popup()
    openers = [each.element for each in field.box.buttons if each.opens_list or _OPENS_CALENDAR.search(each.name)]
    for opener in [field.element, *openers[:1]]:
        field.press(opener)
        if await field.until(lambda: _is_open(field)):
            return True
    return False


@asynccontextmanager
async def closing_afterwards(field: Field) -> AsyncIterator[None]:
    """Typing a date opens many a calendar too, and one that stays open covers the fields below."""
    field.expect_popup()
    yield
    if not await field.until(lambda: not _is_open(field), 0.2):
        await close_calendar(field)


async def close_calendar(field: Field) -> None:
    """Leave the field as a person does. Escape comes last, since it may also close a dialog or drop the date."""
    if field.facts.is_entry:
        field.send("key", "Tab")
    field.send("blur")
    if await field.until(lambda: not _is_open(field), 0.2):
        return
    field.send("press_beside")
    if not await field.until(lambda: not _is_open(field)) and field.state.is_expanded:
        field.dom.send(field.dom.status().focus or field.element, "key", "Escape")


async def press_day(field: Field, day: Moment) -> None:
    """Turn the open calendar to the day's month, and press the day."""
    target = day["year"] * 12 + day["month"]
    await _choose_year(field, day["year"])
    for _ in range(_MOST_TURNS):
        month, shown = _month(field), _month_number(field)
        if not month or not shown:
            raise Refusal("The calendar's month could not be read. Click the field, and then its day.")
        if shown == target and day["day"] <= len(month.days):
            field.press(month.days[day["day"] - 1])
            return
        if not (arrow := _arrow_for(month, target - shown)):
            break
        field.press(arrow)
        turned = await field.until(lambda shown=shown: (now := _month_number(field)) != shown and now)  # type: ignore[misc]
        if not turned or abs(target - turned) >= abs(target - shown):
            break
    raise Refusal(f"The calendar does not turn to {day['year']}-{day['month']:02}. That date may not be allowed.")


async def set_clock(field: Field, moment: Moment) -> None:
    """Type the time in the boxes of the open popup, if it has such."""
    picker = field.dom.picker(field.element)
    hour = moment["hour"] % 12 or 12 if picker.half else moment["hour"]
    for box, digits in zip(picker.clock, (hour, moment["minute"], moment.get("second", 0)), strict=False):
        await field.do("focus", "replace", "change", "blur", text=f"{digits:02}", on=box)
    half = field.dom.picker(field.element).half
    if half and (half.name == "PM") != (moment["hour"] >= 12):
        field.press(half.element)
    await field.pause()


def _is_open(field: Field) -> bool:
    picker = field.dom.picker(field.element)
    return picker.month is not None or len(picker.clock) >= 2


def _month(field: Field) -> Month | None:
    return field.dom.picker(field.element).month


def _month_number(field: Field) -> int | None:
    month = _month(field)
    shown = month_shown(month.heading, field.facts.language.month_names) if month else None
    return shown[0] * 12 + shown[1] if shown else None


async def _choose_year(field: Field, year: int) -> None:
    dom, month = field.dom, _month(field)
    if not month or not (chooser := month.year_chooser) or dom.inspect(chooser).text == str(year):
        return
    if dom.inspect(chooser).tag == "input":
        dom.send(chooser, "replace", str(year))
        dom.send(chooser, "change")
    elif option := find_option(str(year), dom.options(chooser)):
        dom.choose(chooser, [option.element])
    await field.pause()


def _arrow_for(month: Month, months_away: int) -> Element | None:
    """Arrows are known by their names or, in other languages, by their order: those for years are the outer ones."""
    named = [arrow for arrow in month.arrows if (_FORWARD if months_away > 0 else _BACK).search(arrow.name)]
    half = len(month.arrows) // 2
    if named:
        outward = sorted(named, key=lambda arrow: "year" in arrow.name.lower())
    elif len(month.arrows) in (2, 4):
        outward = month.arrows[half:] if months_away > 0 else month.arrows[half - 1 :: -1]
    else:
        return None
    return outward[-1 if abs(months_away) >= 12 else 0].element
