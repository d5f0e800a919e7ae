"""One field while it is being filled: its facts, its value, and the small steps that all recipes are made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from pagehand._shared.abort import AbortSignal
from pagehand.page.dom import Dom, Input
from pagehand.page.facts import Element, State, Value
from pagehand.page.fields.facts import Box, Option
from pagehand.page.fields.place import Place
from pagehand.page.waiting import until

T = TypeVar("T")

#: How long a widget gets to show the effect of one click or key.
REACTION_SECONDS = 0.6
#: How long a value must stand before we believe it. A controlled field takes back a refused value on its next render.
HOLD_SECONDS = 0.06


@dataclass
class Captured:
    """How a field was, for Undo. `detail` is whatever more its recipe needs to bring `value` back exactly."""

    value: Value
    detail: Any = None


class Field:
    """A field's element, with the signal that ends all waiting on it and the state that it had at the start."""

    hold_seconds = HOLD_SECONDS

    def __init__(
        self,
        dom: Dom,
        place: Place,
        signal: AbortSignal,
        *,
        wants_suggestions: bool = False,
        replacing: str | None = None,
    ) -> None:
        self.dom, self.signal, self.facts = dom, signal, dom.field(place.element)
        self._place, self.wants_suggestions = place, wants_suggestions
        #: The words that the new value is to replace, if it is not for the whole field.
        self.replacing = replacing
        self.element = self.facts.element
        self.before = Captured(self.value)
        #: The value that it was seen to take, where a recipe goes on waiting after that.
        self.taken: Value = None

    @property
    def value(self) -> Value:
        return self.dom.value(self.element)

    @property
    def state(self) -> State:
        return self.dom.inspect(self.element)

    @property
    def options(self) -> list[Option]:
        return self.dom.options(self.element)

    @property
    def box(self) -> Box:
        return self.dom.box(self.element)

    def expect_popup(self) -> None:
        self.dom.expect_popup(self.element)

    def send(self, input: Input, text: str = "") -> None:
        self.dom.send(self.element, input, text)

    async def do(self, *inputs: Input, text: str = "", on: Element | None = None) -> None:
        """Send these to the field, or to one of its parts, and let the page draw before anything else is sent."""
        for each in inputs:
            self.dom.send(on or self.element, each, text)
        await self.pause(0)

    def press(self, part: Element) -> None:
        """Click a part of the widget. One that has gone is passed over, and reading back then shows the failure."""
        self.dom.send(part, "press")

    async def until(self, check: Callable[[], T], seconds: float = REACTION_SECONDS) -> T | None:
        """The first truthy value of `check`, once the page has had its turn, or None if it gives none in time."""

        def check_as_drawn() -> T:
            self._follow()
            return check()

        await self.signal.sleep(0)
        return await until(check_as_drawn, seconds, self.signal)

    async def changes_from(self, shown: Value) -> bool:
        """Whether the field comes to show something else."""
        return bool(await self.until(lambda: self.value != shown))

    async def holds(self, check: Callable[[], object], seconds: float = REACTION_SECONDS) -> bool:
        """Whether `check` becomes true in time, and is still true a moment later."""
        if not await self.until(check, seconds):
            return False
        await self.pause()
        return bool(check())

    async def pause(self, seconds: float | None = None) -> None:
        """Let the page draw. Frameworks do so after the event, and the next event must meet the new state."""
        await self.signal.sleep(self.hold_seconds if seconds is None else seconds)
        self._follow()

    def _follow(self) -> None:
        """The page may answer any event by drawing the field anew."""
        if not self.state.is_in_scope and self._place.follow(row_may_change=True):
            control = self.dom.describe(self._place.element)
            if control.is_in_scope and not control.is_secret:
                self.element = self.dom.field(control.element).element
