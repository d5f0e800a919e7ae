"""Dates and times as pages write them. A layout is learnt from what a field shows, and then used to write in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias

from pagehand.page.fields.values import Refusal, plain
from pagehand.page.refusals import quoted

Unit: TypeAlias = Literal["year", "month", "day", "hour", "minute", "second"]
#: A date, a time or both, by the units that it states. Hours count to 23.
Moment: TypeAlias = dict[Unit, int]

_ISO = re.compile(
    r"(?:(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d))?)?"
    r"(?:(?(year)[T ])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.0+)?)?(?P<zone>Z|[-+]\d\d:?\d\d)?)?"
)
_TIME = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?(?:(\s*)([ap])(\.?\s?m\.?))?", re.IGNORECASE)
#: A format as a placeholder spells it, in the letters of several languages: dd/mm/yyyy, TT.MM.JJJJ, jj/mm/aaaa.
_SPELT_DATE = re.compile(
    r"(?<!\w)([dtjgд]{1,2}|[mм]{1,2}|[yjaгå]{4}|yy)([-./ ])"
    r"([dtjgд]{1,2}|[mм]{1,2})\2([yjaгå]{4}|yy|[dtjgд]{1,2})(?!\w)",
    re.IGNORECASE,
)
_SPELT_TIME = re.compile(r"(?<!\w)hh?:mm(:ss)?( ?(?:aa?|am|pm|am/pm)\b)?", re.IGNORECASE)
_DATE_ORDERS: list[tuple[Unit, ...]] = [
    ("year", "month", "day"),
    ("day", "month", "year"),
    ("month", "day", "year"),
    ("year", "month"),
    ("month", "year"),
]
_LONGEST_DATE = 60


@dataclass(frozen=True)
class Slot:
    """The place of one unit in a layout."""

    unit: Unit
    width: int = 2
    #: The twelve names, for a month that is written as a word.
    names: Sequence[str] = ()


@dataclass(frozen=True)
class Layout:
    """A way to write a moment: slots, with fixed text between them."""

    parts: Sequence[Slot | str]
    #: The words for before and after noon, with the space before them, if hours count to 12.
    halves: tuple[str, str] | None = None

    @property
    def units(self) -> list[Unit]:
        return [part.unit for part in self.parts if isinstance(part, Slot)]

    def write(self, moment: Moment) -> str:
        """A time that the moment does not state is written as midnight."""
        last_of_time = "second" if "second" in self.units else "minute"
        text = ""
        for part in self.parts:
            text += part if isinstance(part, str) else self._write_slot(part, moment.get(part.unit, 0))
            if self.halves and isinstance(part, Slot) and part.unit == last_of_time:
                text += self.halves[moment.get("hour", 0) >= 12]
        return text

    def _write_slot(self, slot: Slot, number: int) -> str:
        if slot.names:
            return slot.names[number - 1]
        if slot.unit == "hour" and self.halves:
            number = number % 12 or 12
        return f"{number % 100 if slot.unit == 'year' and slot.width == 2 else number:0{slot.width}}"


def parse_iso(text: str) -> Moment | None:
    """The moment that an ISO date, month, time or date-time states, or None for any other text."""
    found = _ISO.fullmatch(text.strip())
    if not found or not found[0]:
        return None
    units: tuple[Unit, ...] = ("year", "month", "day", "hour", "minute", "second")
    moment = {unit: int(found[unit]) for unit in units if found[unit]}
    return moment if _exists(moment) and not found["zone"] else None


def require_iso(text: str) -> Moment:
    """As `parse_iso`, for a field that takes nothing else. A time such as "2:30 PM" is understood too."""
    if moment := parse_iso(text):
        return moment
    if _TIME.fullmatch(text.strip()) and (readings := readings_of(text, [])):
        return readings[0][1]
    if (found := _ISO.fullmatch(text.strip())) and found["zone"]:
        raise Refusal("This field has no time zone. Give the local time that it should show, without one.")
    raise Refusal(f"{quoted(text)} is no ISO date or time. Give one such as 2025-03-14, 14:30 or 2025-03-14T14:30.")


def write_iso(moment: Moment) -> str:
    """The moment in ISO form. Seconds are left out when there are none."""
    date = "-".join(
        f"{moment[unit]:0{4 if unit == 'year' else 2}}" for unit in ("year", "month", "day") if unit in moment
    )
    time = f"{moment['hour']:02}:{moment['minute']:02}" if "hour" in moment else ""
    seconds = f":{moment['second']:02}" if moment.get("second") else ""
    return "T".join(filter(None, (date, time + seconds)))


def fit(moment: Moment, units: Sequence[Unit], present: Moment | None = None) -> Moment:
    """The moment as a field with these units holds it. A date alone keeps the time that the field has."""
    lost = [unit for unit, number in moment.items() if unit not in units and number]
    missing = [unit for unit in units if unit in ("year", "month", "day") and unit not in moment]
    if lost or missing:
        raise Refusal(f"This field holds the {', '.join(units)}. Give exactly those, in ISO form.")
    kept = {} if "hour" in moment else present or {}
    return {unit: moment.get(unit, kept.get(unit, 0)) for unit in units}


def agree(shown: Moment, wanted: Moment) -> bool:
    """Whether a moment that was read from a field is the wanted one. A year may be shown without its century."""
    return all(
        shown.get(unit, 0) == number or (unit == "year" and shown.get(unit) == 2000 + number % 100)
        for unit, number in wanted.items()
    )


def readings_of(text: str, month_names: Sequence[Sequence[str]]) -> list[tuple[Layout, Moment]]:
    """Each way in which the text is a date, a time or both. "03/04/2025" has two, and most texts have none."""
    text = text.strip()
    if len(text) > _LONGEST_DATE:
        return []
    time = _TIME.search(text)
    if not time:
        return [(Layout(parts), moment) for parts, moment in _date_readings(text, month_names)]
    slots, halves, clock = _read_time(time)
    before, after = text[: time.start()], text[time.end() :]
    if after.strip() or not _exists(clock):
        return []
    dates = _date_readings(before, month_names) if before else iter([([], {})])
    return [(Layout([*parts, *slots], halves), moment | clock) for parts, moment in dates]


def spelt_layout(hint: str) -> Layout | None:
    """The layout that a placeholder or a label spells out, such as "DD/MM/YYYY"."""
    parts: list[Slot | str] = []
    if date := _SPELT_DATE.search(hint):
        for letters in (date[1], date[3], date[4]):
            is_year = len(letters) == 4 or letters.lower() == "yy"
            parts += [Slot("year" if is_year else "month" if letters[0] in "mMмМ" else "day", len(letters)), date[2]]
        parts.pop()
    if time := _SPELT_TIME.search(hint):
        parts += [" " if parts else "", Slot("hour"), ":", Slot("minute")]
        if time[1]:
            parts += [":", Slot("second")]
    return Layout(parts, (" AM", " PM") if time and time[2] else None) if parts else None


def month_shown(heading: str, month_names: Sequence[Sequence[str]]) -> tuple[int, int] | None:
    """The year and the month in a calendar's heading."""
    year = re.search(r"\d{4}", heading)
    if numbered := re.search(r"(\d\d?) ?[月월]", heading):
        return (int(year[0]), int(numbered[1])) if year else None
    months = (month for word in re.findall(r"[^\W\d]+", heading) for _, month in _months_called(word, month_names))
    month = next(months, None)
    return (int(year[0]), month) if year and month else None


def _read_time(time: re.Match[str]) -> tuple[list[Slot | str], tuple[str, str] | None, Moment]:
    hour, minute, second, space, half, ending = time.groups()
    slots: list[Slot | str] = [Slot("hour", len(hour)), ":", Slot("minute")]
    clock: Moment = {"hour": int(hour), "minute": int(minute)}
    if second:
        slots += [":", Slot("second")]
        clock["second"] = int(second)
    if not half:
        return slots, None, clock
    clock["hour"] = int(hour) % 12 + (12 if half in "pP" else 0)
    morning, evening = "AP" if half.isupper() else "ap"
    return slots, (f"{space}{morning}{ending}", f"{space}{evening}{ending}"), clock


def _date_readings(text: str, month_names: Sequence[Sequence[str]]) -> Iterator[tuple[list[Slot | str], Moment]]:
    pieces: list[str] = re.findall(r"\d+|[^\W\d]+|[\W]+", text)
    named = {index: found for index, piece in enumerate(pieces) if (found := _months_called(piece, month_names))}
    # A weekday may be spelt as a month is, as "mar" is in Spanish, and it comes first.
    places = sorted([index for index, piece in enumerate(pieces) if piece.isdecimal()] + list(named)[-1:])
    other_words = [piece for index, piece in enumerate(pieces) if piece.isalpha() and index not in places]
    if len(places) not in (2, 3) or len(other_words) > 3:
        return
    for order in (order for order in _DATE_ORDERS if len(order) == len(places)):
        parts: list[Slot | str] = list(pieces)
        moment: Moment = {}
        for index, unit in zip(places, order, strict=True):
            piece = pieces[index]
            if index in named:
                if unit == "month":
                    names, moment[unit] = named[index][0]
                    parts[index] = Slot(unit, names=names)
            elif len(piece) in _widths_of(unit, order):
                moment[unit] = int(piece) + (2000 if unit == "year" and len(piece) == 2 else 0)
                parts[index] = Slot(unit, len(piece))
        if len(moment) == len(places) and _exists(moment):
            yield _with_even_padding(parts, pieces), moment


def _widths_of(unit: Unit, order: tuple[Unit, ...]) -> tuple[int, ...]:
    """A year has only two digits where it ends a whole date."""
    if unit != "year":
        return (1, 2)
    return (2, 4) if order[2:] == ("year",) else (4,)


def _with_even_padding(parts: list[Slot | str], pieces: list[str]) -> list[Slot | str]:
    """A day such as 15 does not show whether days are padded, so it follows the month, and is not beside a name."""
    is_padded = any(len(piece) == 2 and piece[0] == "0" for piece in pieces)
    is_bare = not is_padded and any(isinstance(part, Slot) and (part.width == 1 or part.names) for part in parts)
    return [
        Slot(part.unit, 1, part.names) if is_bare and isinstance(part, Slot) and part.unit != "year" else part
        for part in parts
    ]


def _months_called(word: str, month_names: Sequence[Sequence[str]]) -> list[tuple[Sequence[str], int]]:
    if not word.isalpha():
        return []
    found: list[tuple[Sequence[str], int]] = []
    for names in month_names:
        bare = [name.rstrip(".") for name in names]
        # Browsers and libraries disagree on short names, as in "Sept" and "Sep".
        for spelling in (bare, [name[:3] for name in bare]):
            simple = [plain(name) for name in spelling]
            if simple.count(plain(word)) == 1:
                found.append((spelling, simple.index(plain(word)) + 1))
    return found


def _exists(moment: Moment) -> bool:
    try:
        datetime(**({"year": 2000, "month": 1, "day": 1} | moment))  # type: ignore[arg-type]
    except ValueError:
        return False
    return True
