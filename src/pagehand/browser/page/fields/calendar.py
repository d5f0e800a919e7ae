"""Opens a field's calendar, turns it to a month, presses a day, and sets any clock beneath it."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from pagehand.browser.page.fields.dates import Moment, month_shown
from pagehand.browser.page.fields.field import Field, ask, press
from pagehand.browser.page.fields.options import find_option
from pagehand.browser.page.fields.selects import options_of, select_options
from pagehand.browser.page.fields.values import Refusal
from pagehand.browser.page.script import dom

#: A century, for a calendar that turns only by the month.
_MOST_TURNS = 1200
_OPENS_CALENDAR = re.compile("calendar|date", re.IGNORECASE)
_BACK = re.compile(r"prev|last|back|earlier", re.IGNORECASE)
_FORWARD = re.compile(r"next|forward|later", re.IGNORECASE)


@dataclass(frozen=True)
class _Month:
    """What `calendarFacts` in web/page/fields/calendar.js found."""

    heading: str
    days: list[int]
    year_chooser: int | None
    arrows: list[dict[str, Any]]


async def open_calendar(field: Field) -> bool:
    """Click the field, or else its calendar button. Gives whether a calendar or a clock opened."""
    if dom.hasTheFocus(field.element):
        # A calendar that is open already could not be told from the rest of the page.
        await close_calendar(field)
        await field.pause(0.3)
    dom.noteWhatIsDrawn(field.element)
    buttons = ask("boxFacts", field.element)["buttons"]
    openers = [button["number"] for button in buttons if button["opens_list"] or _OPENS_CALENDAR.search(button["name"])]
    for number in [dom.numberOf(field.element), *openers[:1]]:
        press(number)
        if await field.until(lambda: _is_open(field)):
            return True
    return False


@asynccontextmanager
async def closing_afterwards(field: Field) -> AsyncIterator[None]:
    """Typing a date opens many a calendar too, and one that stays open covers the fields below."""
    dom.noteWhatIsDrawn(field.element)
    yield
    if not await field.until(lambda: not _is_open(field), 0.2):
        await close_calendar(field)


async def close_calendar(field: Field) -> None:
    """Leave the field as a person does. Escape comes last, since it may also close a dialog or drop the date."""
    if field.facts.is_entry:
        dom.sendKey(field.element, "Tab")
    dom.blurFrom(field.element)
    if await field.until(lambda: not _is_open(field), 0.2):
        return
    dom.pressBeside(field.element)
    if not await field.until(lambda: not _is_open(field)) and dom.matches(field.element, "[aria-expanded=true]"):
        dom.sendKey(dom.activeElement() or field.element, "Escape")


async def press_day(field: Field, day: Moment) -> None:
    """Turn the open calendar to the day's month, and press the day."""
    target = day["year"] * 12 + day["month"]
    await _choose_year(field, day["year"])
    for _ in range(_MOST_TURNS):
        month, shown = _month(field), _month_number(field)
        if not month or not shown:
            raise Refusal("The calendar's month could not be read. Click the field, and then its day.")
        if shown == target and day["day"] <= len(month.days):
            press(month.days[day["day"] - 1])
            return
        if not (arrow := _arrow_for(month, target - shown)):
            break
        press(arrow)
        turned = await field.until(lambda shown=shown: (now := _month_number(field)) != shown and now)  # type: ignore[misc]
        if not turned or abs(target - turned) >= abs(target - shown):
            break
    raise Refusal(f"The calendar does not turn to {day['year']}-{day['month']:02}. That date may not be allowed.")


async def set_clock(field: Field, moment: Moment) -> None:
    """Type the time in the boxes of the open popup, if it has such."""
    clock = ask("clockFacts", field.element)
    hour = moment["hour"] % 12 or 12 if clock["half"] else moment["hour"]
    for number, digits in zip(clock["boxes"], (hour, moment["minute"], moment.get("second", 0)), strict=False):
        if box := dom.elementNumbered(number):
            dom.focusOn(box)
            dom.replaceText(box, f"{digits:02}")
            dom.sendChange(box)
            dom.blurFrom(box)
            await field.pause(0)
    half = ask("clockFacts", field.element)["half"]
    if half and (half["text"] == "PM") != (moment["hour"] >= 12):
        press(half["number"])
    await field.pause()


def _is_open(field: Field) -> bool:
    return _month(field) is not None or len(ask("clockFacts", field.element)["boxes"]) >= 2


def _month(field: Field) -> _Month | None:
    facts = ask("calendarFacts", field.element)
    return _Month(**facts) if facts else None


def _month_number(field: Field) -> int | None:
    month = _month(field)
    shown = month_shown(month.heading, field.language.month_names) if month else None
    return shown[0] * 12 + shown[1] if shown else None


async def _choose_year(field: Field, year: int) -> None:
    month = _month(field)
    chooser = dom.elementNumbered(month.year_chooser) if month and month.year_chooser else None
    if not chooser or chooser.value == str(year):
        return
    if chooser.localName == "input":
        dom.replaceText(chooser, str(year))
        dom.sendChange(chooser)
    elif option := find_option(str(year), options_of(chooser)):
        select_options(chooser, [option])
    await field.pause()


def _arrow_for(month: _Month, months_away: int) -> int | None:
    """Arrows are known by their names or, in other languages, by their order: those for years are the outer ones."""
    named = [arrow for arrow in month.arrows if (_FORWARD if months_away > 0 else _BACK).search(arrow["name"])]
    half = len(month.arrows) // 2
    if named:
        outward = sorted(named, key=lambda arrow: "year" in arrow["name"].lower())
    elif len(month.arrows) in (2, 4):
        outward = month.arrows[half:] if months_away > 0 else month.arrows[half - 1 :: -1]
    else:
        return None
    number: int = outward[-1 if abs(months_away) >= 12 else 0]["number"]
    return number
