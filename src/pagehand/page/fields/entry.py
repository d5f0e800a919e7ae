"""Inputs and text areas. Text is typed as it is, and a number or a date in the form that the page uses."""

import re
from contextlib import nullcontext, suppress

from pagehand.page.facts import Value
from pagehand.page.fields import calendar, combobox, date_range, date_text
from pagehand.page.fields.dates import Unit, agree, fit, parse_iso, readings_of, require_iso, write_iso
from pagehand.page.fields.field import Captured, Field
from pagehand.page.fields.keyboard import enter, press_clear_button
from pagehand.page.fields.numbers import (
    as_number,
    decimal_mark_in,
    other_mark,
    places_in,
    read_number,
    write_number,
)
from pagehand.page.fields.options import UnknownOption
from pagehand.page.fields.values import NotTaken, Refusal, as_text, plain
from pagehand.page.refusals import quoted

_NATIVE_DATES: dict[str, list[Unit]] = {
    "date": ["year", "month", "day"],
    "month": ["year", "month"],
    "time": ["hour", "minute", "second"],
    "datetime-local": ["year", "month", "day", "hour", "minute", "second"],
}
_SUGGESTING_TYPES = ("text", "search", "email", "url", "tel")
_ONLY_LAYOUT = re.compile(r"[\s()./_-]")


async def set_entry(field: Field, value: Value) -> None:
    """Set an input or a text area."""
    facts = field.facts
    if isinstance(value, bool):
        raise Refusal("This field takes text, and not true or false.")
    if facts.is_unseen and facts.tag == "textarea":
        raise Refusal("This text area only passes keys on to an editor whose text cannot be read back.")
    if facts.type == "text" and await date_range.set_range(field, value):
        return
    text = re.sub(r"\r\n?", "\n", as_text(value))
    moment = parse_iso(text) if facts.type == "text" and facts.role != "spinbutton" else None
    if moment:
        async with calendar.closing_afterwards(field):
            if await date_text.set_date(field, moment, text):
                return
    if facts.is_readonly:
        await _set_readonly(field, text)
    elif text and facts.type in _NATIVE_DATES:
        await _set_native_date(field, text)
    elif (number := _number_meant(field, value)) is not None:
        await _set_number(field, number)
    else:
        await _set_text(field, text)


async def restore_entry(field: Field, captured: Captured) -> None:
    """Type the old text as it stood. A date that cannot be typed is picked from its calendar."""
    text = as_text(captured.value)
    if await date_range.restore_range(field, captured):
        return
    is_date = date_text.shows_date(field, text) or date_text.shows_date(field, as_text(field.value))
    async with calendar.closing_afterwards(field) if is_date else nullcontext():
        if not field.facts.is_readonly and await enter(field, text, text.__eq__, by_tab=is_date):
            return
    if not text:
        await _clear(field)
    elif is_date:
        await date_text.restore_by_calendar(field, captured)
    elif field.facts.is_readonly:
        await combobox.restore_choice(field, captured)
    else:
        raise NotTaken(text, field.value)


async def set_date_button(field: Field, value: Value) -> None:
    """Set a button that shows a date and opens a calendar."""
    if await date_range.set_range(field, value):
        return
    if not as_text(value):
        await _clear(field)
    elif not await date_text.pick_date(field, require_iso(as_text(value))):
        raise Refusal("This button opened no calendar. Read the page to see what it did open.")


async def restore_date_button(field: Field, captured: Captured) -> None:
    """Pick the old date again, or clear the button if it showed none."""
    if await date_range.restore_range(field, captured):
        return
    if date_text.shows_date(field, as_text(captured.value)):
        await date_text.restore_by_calendar(field, captured)
    elif not await press_clear_button(field, lambda: field.value == captured.value):
        await date_text.unpick_date(field, captured)


async def set_characters(field: Field, value: Value) -> None:
    """Spread a text over a group of one-character boxes."""
    text, boxes = as_text(value), field.options
    if len(text) > len(boxes):
        raise Refusal(f"These {len(boxes)} boxes take at most {len(boxes)} characters, and {len(text)} were given.")
    # Boxes may close the gap when one is emptied, so that is done from the end.
    steps = [(box, "") for box in reversed(boxes[len(text) :])] + list(zip(boxes, text, strict=False))
    for box, character in steps:
        if field.dom.inspect(box.element).text != character:
            await field.do("focus", "replace", "change", text=character, on=box.element)
    if not await field.holds(lambda: plain(as_text(field.value)) == plain(text)):
        raise NotTaken(text, field.value)


def is_same_text(typed: str, shown: str) -> bool:
    """Whether a field shows what was typed, allowing for the capitals, spaces and separators that a mask puts in."""
    if plain(typed) == plain(shown):
        return True
    # In a number, a point or a sign that came or went is another value.
    if re.fullmatch(r"-?\d+([.,]\d+)?", typed) and (number := read_number(shown, ".")) is not None:
        if re.match(r"0\d", typed):
            return re.sub(r"[\s,]", "", shown) == typed
        return read_number(typed, ".") in (number, read_number(shown, ","))
    if re.fullmatch(r"-\d+|-?\d+[.,]\d+", typed):
        return False
    bare_typed, bare_shown = (_ONLY_LAYOUT.sub("", plain(text)) for text in (typed, shown))
    if not re.search(r"\d", typed):
        return False
    # A telephone mask may add its country's code.
    return re.fullmatch(rf"(\+\d{{0,3}})?{re.escape(bare_typed)}", bare_shown) is not None


def is_reformatted(field: Field, taken: Value, shown: Value) -> bool:
    """Whether the page has only written a value in another way, since the field took it."""
    if field.facts.is_rich or field.facts.is_code:
        return as_text(taken).split() == as_text(shown).split()
    if isinstance(taken, list) and isinstance(shown, list):
        return sorted(map(plain, taken)) == sorted(map(plain, shown))
    if isinstance(taken, list | bool) or isinstance(shown, list | bool):
        return taken == shown
    texts, names = (as_text(taken), as_text(shown)), field.facts.language.month_names
    if dates := [moment for _, moment in readings_of(texts[0], names)]:
        return any(agree(moment, date) for _, moment in readings_of(texts[1], names) for date in dates)
    mark = decimal_mark_in(texts[0]) or field.facts.language.decimal_mark
    number = None if re.match(r"0\d", texts[0]) else as_number(texts[0].replace(mark, "."))
    return is_same_text(*texts) or (number is not None and number == read_number(texts[1], mark))


async def _set_text(field: Field, text: str) -> None:
    _check_fits(field, text)
    if not await enter(field, text, lambda shown: is_same_text(text, shown)):
        if not text:
            await _clear(field)
            return
        refusal = NotTaken(text, field.value)
        if field.facts.tag != "input" or field.value not in ("", field.before.value):
            raise refusal
        # A field that drops the text when it is left may accept only one of its own suggestions.
        try:
            await combobox.set_choice(field, text)
        except UnknownOption as unknown:
            raise (unknown if unknown.has_alternatives else refusal) from None
    elif text and field.wants_suggestions and field.facts.type in _SUGGESTING_TYPES and not field.facts.character_boxes:
        await _invite_suggestions(field)


async def _invite_suggestions(field: Field) -> None:
    """Leaving the field closed or cancelled any suggestions. Coming back to it lets the model see and click them."""
    if not field.state.has_focus:
        field.taken = field.value
        await field.pause(0.15)
        field.send("focus")
        field.send("replace", field.state.text)


def _check_fits(field: Field, text: str) -> None:
    facts = field.facts
    length = len(text.encode("utf-16-le", "surrogatepass")) // 2  # This is how browsers count.
    if facts.character_boxes and length > 1:
        raise Refusal(
            f"This box takes at most 1 character, and {length} were given. "
            f"It is one of {facts.character_boxes}: give each box its own character."
        )
    if facts.max_length is not None and length > facts.max_length:
        unit = "character" if facts.max_length == 1 else "characters"
        raise Refusal(f"The field takes at most {facts.max_length} {unit}, and {length} were given.")
    if facts.tag == "input" and "\n" in text.strip():
        raise Refusal("The field holds one line, and the text has a line break.")


def _number_meant(field: Field, value: Value) -> float | None:
    """Models often quote a number. Such text is a number only in a field that is plainly for one."""
    facts, text = field.facts, as_text(value)
    if facts.type == "number" and text:
        number = as_number(value) if decimal_mark_in(text) != "," else read_number(text, ",")
        if number is None:
            raise Refusal(f"The field takes a number, such as 12.5, and {quoted(value)} is none.")
        return number
    if not isinstance(value, str):
        return as_number(value)
    is_for_numbers = facts.role == "spinbutton" or facts.input_mode == "decimal" or _shown_mark(field) == ","
    if not is_for_numbers or "." not in text or as_number(text) is None:
        return None
    if decimal_mark_in(text) is None and (_shown_mark(field) or field.facts.language.decimal_mark) == ",":
        raise Refusal(f"On this page {quoted(text)} can be read in two ways. Give it as a number, and not as text.")
    return as_number(text)


def _shown_mark(field: Field) -> str | None:
    """The decimal mark of the number that the field or its placeholder shows."""
    for text in (as_text(field.before.value), field.facts.placeholder):
        if (mark := decimal_mark_in(text)) and read_number(text, mark) is not None:
            return mark
    return None


async def _set_number(field: Field, number: float) -> None:
    shown_mark = "." if field.facts.type == "number" else _shown_mark(field)
    usual_mark = shown_mark or field.facts.language.decimal_mark
    # A mask for money fills from the right, so it needs as many places as it shows.
    places = places_in(as_text(field.before.value), usual_mark)
    spellings = {write_number(number, usual_mark): usual_mark, write_number(number, usual_mark, places): usual_mark}
    if not shown_mark:
        spellings.setdefault(write_number(number, other_mark(usual_mark)), other_mark(usual_mark))
    _check_fits(field, next(iter(spellings)))
    for text, mark in spellings.items():
        if await enter(field, text, lambda shown, mark=mark: _shows_number(shown, mark, number)):  # type: ignore[misc]
            return
    limits = field.state
    ends = [
        f"{word} {as_text(end)}" for word, end in (("from", limits.least), ("up to", limits.most)) if end is not None
    ]
    raise NotTaken(number, field.value, f"It takes numbers {' '.join(ends)}." if ends else "")


def _shows_number(shown: str, mark: str, number: float) -> bool:
    read = read_number(shown, mark)
    return read == number if read is not None else is_same_text(as_text(number), shown)


async def _set_native_date(field: Field, text: str) -> None:
    moment = fit(require_iso(text), _NATIVE_DATES[field.facts.type], parse_iso(as_text(field.value)))
    if not await enter(field, write_iso(moment), lambda shown: bool(shown) and agree(parse_iso(shown) or {}, moment)):
        raise NotTaken(text, field.value)


async def _set_readonly(field: Field, text: str) -> None:
    """A read-only input is filled only through a list that it opens, or emptied if it belongs to a picker."""
    if text == field.value:
        return
    if not text and date_text.shows_date(field, as_text(field.value)) and await calendar.open_calendar(field):
        await _clear(field)
        return
    if text and field.facts.looks_clickable:
        with suppress(combobox.NoList):
            await combobox.set_choice(field, text)
            return
    raise Refusal("The field is read-only.")


async def _clear(field: Field) -> None:
    if await press_clear_button(field, lambda: not field.value):
        field.send("blur")
        return
    await field.do("focus", "key", "blur", text="Backspace")
    if not await field.holds(lambda: not field.value):
        raise Refusal("The field has no way to be emptied.")
