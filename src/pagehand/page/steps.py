"""What all steps share: the page that they take turns at, their context, the site's `ask`, and their last check."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionError, Feedback
from pagehand.gate.deadlines import await_hook
from pagehand.page.dom import Dom
from pagehand.page.facts import Control, Element, Value
from pagehand.page.refs import RefBook
from pagehand.page.writes.traffic import IsWrite, Judge, StepTraffic, Traffic

logger = logging.getLogger("pagehand")

ActionName = Literal["click", "press_key", "fill_fields", "drag"]

# A page has one pointer and one focus. Two steps at once would close each other's lists.
_one_step_at_a_time = asyncio.Lock()


class StepContext(Protocol):
    """The part of an action's `ctx` that a step uses. JavaScript's `ctx` is adapted to it."""

    @property
    def signal(self) -> AbortSignal: ...
    @property
    def feedback(self) -> Feedback: ...
    def on_undo(
        self, undo: Callable[[], object], *, is_current: Callable[[], object], signal: AbortSignal, label: str | None
    ) -> None: ...
    def settle_on_next_page(self) -> None: ...


@dataclass(frozen=True, slots=True)
class PageStep:
    """A step that is about to be taken, as the site's `ask` sees it. `fill_fields` makes one for each field."""

    action: ActionName
    element: Any
    role: str
    name: str
    #: The text of the row around the element, or "".
    row: str
    #: Whether the built-in rules would ask.
    asks: bool
    #: The way of clicking, the key, the value to fill in, or where a drag goes: "before", "after" or "into".
    detail: Any


#: Gives True to ask the user, False not to, or None for what the built-in rules say. It may be async.
Ask = Callable[[PageStep], object]


class Page:
    """The page, under one set of the site's options."""

    def __init__(
        self, dom: Dom, refs: RefBook, traffic: Traffic, ask: Ask | None = None, is_write: IsWrite | None = None
    ) -> None:
        self.dom, self.refs, self.traffic, self._ask, self.is_write = dom, refs, traffic, ask, is_write

    def look(self) -> Dom:
        """Begin work that does not wait. Raises an ActionError if the site's `root` is not there."""
        if not self.dom.find_root():
            raise ActionError("The part of the page that you may work in is not shown now", reason="gone")
        return self.dom

    @asynccontextmanager
    async def entered(self) -> AsyncIterator[Dom]:
        """The same for work that waits. It begins once any other step has ended, and has the focus meanwhile."""
        async with _one_step_at_a_time:
            give_back = self.dom.borrow_focus()
            try:
                yield self.look()
            finally:
                give_back()

    @contextmanager
    def step(self, element: Element, judge: Judge | None) -> Iterator[StepTraffic]:
        """Whatever the page sends meanwhile is judged as for any click. The model is shown none of the changes."""
        traffic = self.traffic.begin(self.dom, None, judge, self.is_write)
        self.dom.begin_step(traffic.number, element)
        try:
            yield traffic
        finally:
            self.dom.end_step()
            self.traffic.end(traffic)

    async def asks(self, action: ActionName, control: Control, detail: Value, by_default: bool) -> bool:
        """Whether the user is asked, once the site has had its say. Anything unexpected from `ask` means they are."""
        if self._ask is None or control.is_marked_ask:
            return by_default
        try:
            step = PageStep(action, self.dom.node(control.element), *control.identity, by_default, detail)
            answer = await await_hook(self._ask(step))
        except Exception as error:
            logger.warning("The page's ask() failed, so the user is asked: %s", error)
            return True
        return by_default if answer is None else answer is not False


def as_basis(*facts: object) -> str:
    """All that the rules and the card went by, in a form that comes back from the gate unchanged."""
    return jsondata.dumps(facts, max_bytes=None)


def check_basis(planned: object, now: str) -> None:
    """Raise an ActionError if the page has changed what a step would do, since the gate let it through."""
    if planned != now:
        raise ActionError("The control, or its form, changed before the step began. Nothing was done", reason="stale")
