"""A date or a time that is shown as a row of spin buttons, one for each unit; and a spin button that is no input."""

import re
from typing import Literal, TypeAlias

from pagehand.page.facts import Element, State, Value
from pagehand.page.fields.dates import Moment, Unit, fit, require_iso
from pagehand.page.fields.field import Captured, Field
from pagehand.page.fields.numbers import as_number
from pagehand.page.fields.slider import step_to
from pagehand.page.fields.values import NotTaken, Refusal, as_text

#: "half" is the segment that says AM or PM.
Part: TypeAlias = Unit | Literal["half"]
#: The day comes after the year and month that limit it, and the half after the hour that may reset it.
_TYPING_ORDER: tuple[Part, ...] = ("year", "month", "day", "hour", "minute", "second", "half")
_MORNING, _EVENING = re.compile(r"a\.?\s?m|午前|上午|오전", re.I), re.compile(r"p\.?\s?m|午後|下午|오후", re.I)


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
    for unit, number in fit(require_iso(as_text(value)), units, _moment_in(_numbers_in(field, segments))).items():
        wanted[unit] = number
        if unit == "hour" and "half" in segments:
            wanted |= {"hour": number % 12 or 12, "half": number // 12}
    await _enter(field, segments, wanted, value)


def capture_segments(field: Field) -> list[int | None]:
    """Each segment's own number, since a half-filled date has no ISO form."""
    try:
        return list(_numbers_in(field, _segments_of(field)).values())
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
    await field.do("focus", on=element)
    if text[:1].isalnum():
        await _type(field, element, text[:1] if number is None else text)
    else:
        await _erase(field, element)

    def is_set() -> bool:
        state = field.dom.inspect(element)
        if number is not None:
            return number == (as_number(state.text) if state.text.isdigit() else state.now)
        return state.text.casefold() == text.casefold() or (not text and state.now is None)

    if not is_set() and number is not None:
        await step_to(field, element, number)
    field.dom.send(element, "blur")
    if not await field.holds(is_set):
        raise NotTaken(value, field.value)


def _segments_of(field: Field) -> dict[Part, Element]:
    """Labels are in the page's language, so each segment is known by its range and its neighbour."""
    elements = [member.element for member in field.options]
    states = [field.dom.inspect(element) for element in elements]
    segments: dict[Part, Element] = {}
    for element, state, following in zip(elements, states, [*states[1:], None], strict=True):
        part = _part_of(state, following, has_minute="minute" in segments)
        if part is None or part in segments:
            raise Refusal("These spin buttons are not one date or time. Fill each by itself.")
        segments[part] = element
    return segments


def _part_of(state: State, following: State | None, *, has_minute: bool) -> Part | None:
    most = state.most or 0
    if most == 1 or _MORNING.fullmatch(state.text.rstrip(".")) or _EVENING.fullmatch(state.text.rstrip(".")):
        return "half"
    if most == 59:
        return "second" if has_minute else "minute"
    if following and following.most == 59:
        return "hour"
    return "year" if most > 99 else "day" if 28 <= most <= 31 else "month" if most == 12 else None


def _numbers_in(field: Field, segments: dict[Part, Element]) -> dict[Part, int | None]:
    return {part: _number_in(field.dom.inspect(element), part) for part, element in segments.items()}


def _number_in(state: State, part: Part) -> int | None:
    """What a segment shows: 0 for AM and 1 for PM, and None while it is empty."""
    if part == "half":
        return 1 if _EVENING.search(state.text) else 0 if _MORNING.search(state.text) else None
    if digits := re.fullmatch(r"\D{0,2}?(\d+)\D{0,2}", state.text):
        is_shortened = part == "year" and state.now is not None and state.now % 100 == int(digits[1])
        return int(state.now or 0) if is_shortened else int(digits[1])
    # A month may be shown by its name. A placeholder has no number behind it.
    return int(state.now) if state.now and part == "month" and state.text.isalpha() else None


def _moment_in(numbers: dict[Part, int | None]) -> Moment:
    moment: Moment = {part: number for part, number in numbers.items() if part != "half" and number is not None}
    if "hour" in moment and (half := numbers.get("half")) is not None:
        moment["hour"] = moment["hour"] % 12 + 12 * half
    return moment


async def _enter(field: Field, segments: dict[Part, Element], wanted: dict[Part, int | None], value: Value) -> None:
    def wrong() -> list[Part]:
        shown = _numbers_in(field, segments)
        # An emptied AM or PM may go on showing one of the two, as its placeholder.
        parts = [part for part in _TYPING_ORDER if part in wanted and shown[part] != wanted[part]]
        return [] if parts == ["half"] and wanted["half"] is None else parts

    # Setting one segment can shift another, as a short month does the day, so a second pass mends those.
    for _ in range(2):
        for part in _TYPING_ORDER:
            if part in wrong():
                await _set_segment(field, segments[part], part, wanted[part])
    for segment in segments.values():
        field.dom.send(segment, "blur")
    if not await field.holds(lambda: not wrong()):
        raise NotTaken(value, field.value)


async def _set_segment(field: Field, element: Element, part: Part, number: int | None) -> None:
    def is_set() -> bool:
        return _number_in(field.dom.inspect(element), part) == number

    await field.do("focus", on=element)
    if number is None:
        await _erase(field, element)
    elif part == "half":
        await _type(field, element, "AP"[number])
        if not is_set():
            field.dom.send(element, "key", "ArrowUp")
    else:
        await _type(field, element, f"{number:0{4 if part == 'year' else 2}}")
        if not await field.until(is_set, 0.2):
            await step_to(field, element, number)
    await field.pause(0)


async def _type(field: Field, element: Element, text: str) -> None:
    if field.dom.inspect(element).tag == "input":
        field.dom.send(element, "replace", text)
        return
    for key in text:
        await field.do("select_all", "type_key", text=key, on=element)


async def _erase(field: Field, element: Element) -> None:
    """Some segments lose one digit to each Backspace, and a year has four."""
    for _ in range(4):
        before = field.dom.inspect(element).text
        await field.do("select_all", "type_key", text="Backspace", on=element)
        if not re.search(r"\d", after := field.dom.inspect(element).text) or after == before:
            return
