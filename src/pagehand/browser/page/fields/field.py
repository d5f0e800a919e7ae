"""One field while it is being filled: its facts, its value, and the small steps that all recipes are made of."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, TypeVar

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand.browser.page.fields.options import Option
from pagehand.browser.page.fields.values import Value
from pagehand.browser.page.script import dom
from pagehand.browser.page.waiting import until

T = TypeVar("T")

#: How long a widget gets to show the effect of one click or key.
REACTION_SECONDS = 0.6
#: How long a value must stand before we believe it. A controlled field takes back a refused value on its next render.
HOLD_SECONDS = 0.06


@dataclass(frozen=True)
class Facts:
    """What `fieldFacts` in web/page/fields/facts.js found."""

    tag: str
    type: str
    role: str
    #: Whether it is an input or a text area that holds text.
    is_entry: bool
    is_editor: bool
    is_toggle: bool
    is_readonly: bool
    is_unseen: bool
    looks_clickable: bool
    offers_list: bool
    #: Its `aria-haspopup`.
    opens: str
    members: Literal["radios", "toggles", "segments", "characters"] | None
    max_length: int | None
    #: How many one-character boxes it stands in a row of, or 0.
    character_boxes: int
    input_mode: str
    placeholder: str
    #: Its label, description and title, any of which may state a format.
    hints: str
    language: str


@dataclass(frozen=True)
class Range:
    """The state of a slider, a spin button or a segment of a date."""

    least: float | None
    most: float | None
    now: float | None
    text: str
    spoken: str


@dataclass(frozen=True)
class Language:
    """How the language of a field's page writes numbers and dates."""

    decimal_mark: str
    date_order: list[str]
    #: Lists of twelve names: long and short, in this language and in English.
    month_names: list[list[str]]


@dataclass
class Captured:
    """How a field was, for Undo. `detail` is whatever more its recipe needs to bring `value` back exactly."""

    value: Value
    detail: Any = None


class Field:
    """A field's element, with the signal that ends all waiting on it and the state that it had at the start."""

    def __init__(self, element: Any, signal: AbortSignal) -> None:
        self.element, self.signal = element, signal
        self.facts = Facts(**ask("fieldFacts", element))
        self.before = Captured(self.value)

    @property
    def value(self) -> Value:
        """What the field shows now."""
        value: Value = ask("fieldValue", self.element)
        return value

    @property
    def language(self) -> Language:
        return _language(self.facts.language)

    def members(self) -> list[Option]:
        """The radio buttons, checkboxes, segments or boxes that the field is made of."""
        return [Option(**member) for member in ask("memberFacts", self.element)]

    async def until(self, check: Callable[[], T], seconds: float = REACTION_SECONDS) -> T | None:
        """The first truthy value of `check`, once the page has had its turn, or None if it gives none in time."""
        await self.pause(0)
        return await until(check, seconds, self.signal)

    async def holds(self, check: Callable[[], object], seconds: float = REACTION_SECONDS) -> bool:
        """Whether `check` becomes true in time, and is still true a moment later."""
        if not await self.until(check, seconds):
            return False
        await self.pause()
        return bool(check())

    async def pause(self, seconds: float = HOLD_SECONDS) -> None:
        """Let the page draw. Frameworks do so after the event, and the next event must meet the new state."""
        await self.signal.sleep(seconds)


def ask(function: str, *arguments: object) -> Any:
    """Call a function of web/page/fields that answers in JSON."""
    return jsondata.decode(getattr(dom, function)(*arguments))


def range_of(element: Any) -> Range:
    """The present state of a slider, a spin button or a segment."""
    return Range(**ask("rangeFacts", element))


def press(number: int, how: Literal["click", "double"] = "click") -> None:
    """Click a part of a widget. One that has left the page is passed over, and reading back then shows the failure."""
    if part := dom.elementNumbered(number):
        dom.pressPart(part, how)


@cache
def _language(tag: str) -> Language:
    return Language(**ask("languageFacts", tag))
