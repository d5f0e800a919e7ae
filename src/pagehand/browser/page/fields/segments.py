"""A date or a time that is shown as a row of spin buttons, one for each unit; and a spin button that is no input."""

import re
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from pagehand.browser.page.fields.dates import Moment, Unit, fit, require_iso
from pagehand.browser.page.fields.field import Captured, Field, Range, range_of
from pagehand.browser.page.fields.numbers import as_number
from pagehand.browser.page.fields.slider import step_to
from pagehand.browser.page.fields.values import NotTaken, Refusal, Value, as_text
from pagehand.browser.page.script import dom

#: "half" is the segment that says AM or PM.
Part: TypeAlias = Unit | Literal["half"]
#: The day comes after the year and month that limit it, and the half after the hour that may reset it.
_TYPING_ORDER: tuple[Part, ...] = ("year", "month", "day", "hour", "minute", "second", "half")
_MORNING, _EVENING = re.compile(r"a\.?\s?m|午前|上午|오전", re.I), re.compile(r"p\.?\s?m|午後|下午|오후", re.I)


@dataclass(frozen=True)
class _Segment:
    element: Any
    part: Part

    @property
    def number(self) -> int | None:
        """What it shows: 0 for AM and 1 for PM, and None while it is empty."""
        state = range_of(self.element)
        if self.part == "half":
            return 1 if _EVENING.search(state.text) else 0 if _MORNING.search(state.text) else None
        if digits := re.fullmatch(r"\D{0,2}?(\d+)\D{0,2}", state.text):
            is_shortened = self.part == "year" and state.now is not None and state.now % 100 == int(digits[1])
            return int(state.now or 0) if is_shortened else int(digits[1])
        # A month may be shown by its name. A placeholder has no number behind it.
        return int(state.now) if state.now and self.part == "month" and state.text.isalpha() else None


async def set_segments(field: Field, value: Value) -> None:
    """Set every segment from an ISO date or time, or empty them all. One segment takes its own number too."""
    if field.facts.role == "spinbutton" and re.fullmatch(r"\w+", as_text(value)):
        await set_spin_button(field, value)
        return
    segments = _segments_of(field)
    if not as_text(value):
        await _enter(field, segments, dict.fromkeys(segments), value)
        return
    units: list[Unit] = [part for part in _TYPING_ORDER if part in segments and part != "half"]
    wanted: dict[Part, int | None] = {}
    for unit, number in fit(require_iso(as_text(value)), units, _moment_in(segments)).items():
        wanted[unit] = number
        if unit == "hour" and "half" in segments:
            wanted |= {"hour": number % 12 or 12, "half": number // 12}
    await _enter(field, segments, wanted, value)


def capture_segments(field: Field) -> list[int | None]:
    """Each segment's own number, since a half-filled date has no ISO form."""
    try:
        return [segment.number for segment in _segments_of(field).values()]
    except Refusal:
        return []


async def restore_segments(field: Field, captured: Captured) -> None:
    """Put each segment back."""
    segments = _segments_of(field)
    wanted = dict(zip(segments, captured.detail, strict=True))
    await _enter(field, segments, wanted if captured.value else dict.fromkeys(segments), captured.value)


async def set_spin_button(field: Field, value: Value) -> None:
    """Set one spin button that is no input, such as a single segment."""
    element, text = field.element, as_text(value)
    number = as_number(value)
    dom.focusOn(element)
    await field.pause(0)
    await (
        _type(field, element, text[:1] if number is None else text) if text[:1].isalnum() else _erase(field, element)
    )

    def is_set() -> bool:
        state = range_of(element)
        if number is not None:
            return number == (as_number(state.text) if state.text.isdigit() else state.now)
        return state.text.casefold() == text.casefold() or (not text and state.now is None)

    if not is_set() and number is not None:
        await step_to(field, element, number)
    dom.blurFrom(element)
    if not await field.holds(is_set):
        raise NotTaken(value, field.value)


def _segments_of(field: Field) -> dict[Part, _Segment]:
    """Labels are in the page's language, so each segment is known by its range and its neighbour."""
    elements = [dom.elementNumbered(member.number) for member in field.members()]
    states = [range_of(element) for element in elements]
    segments: dict[Part, _Segment] = {}
    for element, state, following in zip(elements, states, [*states[1:], None], strict=True):
        part = _part_of(state, following, has_minute="minute" in segments)
        if part is None or part in segments:
            raise Refusal("These spin buttons are not one date or time. Fill each by itself.")
        segments[part] = _Segment(element, part)
    return segments


def _part_of(state: Range, following: Range | None, *, has_minute: bool) -> Part | None:
    most = state.most or 0
    if most == 1 or _MORNING.fullmatch(state.text.rstrip(".")) or _EVENING.fullmatch(state.text.rstrip(".")):
        return "half"
    if most == 59:
        return "second" if has_minute else "minute"
    if following and following.most == 59:
        return "hour"
    return "year" if most > 99 else "day" if 28 <= most <= 31 else "month" if most == 12 else None


def _moment_in(segments: dict[Part, _Segment]) -> Moment:
    numbers = {part: segment.number for part, segment in segments.items()}
    moment: Moment = {part: number for part, number in numbers.items() if part != "half" and number is not None}
    if "hour" in moment and (half := numbers.get("half")) is not None:
        moment["hour"] = moment["hour"] % 12 + 12 * half
    return moment


async def _enter(field: Field, segments: dict[Part, _Segment], wanted: dict[Part, int | None], value: Value) -> None:
    def wrong() -> list[Part]:
        # An emptied AM or PM may go on showing one of the two, as its placeholder.
        parts = [part for part in _TYPING_ORDER if part in wanted and segments[part].number != wanted[part]]
        return [] if parts == ["half"] and wanted["half"] is None else parts

    # Setting one segment can shift another, as a short month does the day, so a second pass mends those.
    for _ in range(2):
        for part in _TYPING_ORDER:
            if part in wrong():
                await _set_segment(field, segments[part], wanted[part])
    for segment in segments.values():
        dom.blurFrom(segment.element)
    if not await field.holds(lambda: not wrong()):
        raise NotTaken(value, field.value)


async def _set_segment(field: Field, segment: _Segment, number: int | None) -> None:
    element = segment.element
    dom.focusOn(element)
    await field.pause(0)
    if number is None:
        await _erase(field, element)
    elif segment.part == "half":
        await _type(field, element, "AP"[number])
        if segment.number != number:
            dom.sendKey(element, "ArrowUp")
    else:
        await _type(field, element, f"{number:0{4 if segment.part == 'year' else 2}}")
        if not await field.until(lambda: segment.number == number, 0.2):
            await step_to(field, element, number)
    await field.pause(0)


async def _type(field: Field, element: Any, text: str) -> None:
    if element.localName == "input":
        dom.replaceText(element, text)
        return
    for key in text:
        dom.selectAllIn(element)
        dom.typeKey(element, key)
        await field.pause(0)


async def _erase(field: Field, element: Any) -> None:
    """Some segments lose one digit to each Backspace, and a year has four."""
    for _ in range(4):
        before = range_of(element).text
        dom.selectAllIn(element)
        dom.typeKey(element, "Backspace")
        await field.pause(0)
        if not re.search(r"\d", after := range_of(element).text) or after == before:
            return
