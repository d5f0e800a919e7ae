"""What all steps share: the context that they run in, the site's `ask`, and the memory of what the user was shown."""

import logging
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionError, Feedback
from pagehand.browser.page.controls import Control
from pagehand.gate.deadlines import await_hook
from pagehand.gate.definition import Arguments

logger = logging.getLogger("pagehand")

_MOST_PLANS = 20


class StepContext(Protocol):
    """The part of an action's `ctx` that a step uses. JavaScript's `ctx` is adapted to it."""

    @property
    def signal(self) -> AbortSignal: ...
    @property
    def feedback(self) -> Feedback: ...
    def on_undo(self, undo: Callable[[], object], *, is_current: Callable[[], object] | None = None) -> None: ...
    def settle_on_next_page(self) -> None: ...


@dataclass(frozen=True, slots=True)
class PageStep:
    """A step that is about to be taken, as the site's `ask` sees it. `fill_fields` makes one for each field."""

    action: Literal["click", "press_key", "fill_fields"]
    element: Any
    role: str
    name: str
    #: The text of the row around the element, or "".
    row: str
    #: Whether the built-in rules would ask.
    asks: bool
    #: The way of clicking, the key, or the value to fill in.
    detail: Any


#: Gives True to ask the user, False not to, or None for what the built-in rules say. It may be async.
Ask = Callable[[PageStep], object]


async def site_asks(ask: Ask | None, step: PageStep, control: Control) -> bool:
    """Whether the user is asked, once the site has had its say. Anything unexpected from `ask` means that they are."""
    if ask is None or control.is_marked_ask:
        return step.asks
    try:
        answer = await await_hook(ask(step))
    except Exception as error:
        logger.warning("The page's ask() failed, so the user is asked: %s", error)
        return True
    return step.asks if answer is None else answer is not False


class Plans:
    """What each call was found to mean when its policy was decided, which is also what its card shows.

    A call runs only if it still means that when its events are about to be sent.
    """

    def __init__(self) -> None:
        self._meanings: dict[str, Hashable] = {}

    def record(self, args: Arguments, meaning: Hashable) -> None:
        """Remember what a call means now. A call that is declined never runs, so only the latest few are kept."""
        self.take(args)
        self._meanings[jsondata.encode_sorted(args)] = meaning
        if len(self._meanings) > _MOST_PLANS:
            del self._meanings[next(iter(self._meanings))]

    def take(self, args: Arguments) -> Hashable:
        """What the call meant, which is then forgotten. None if a site has put its own policy in place of ours."""
        return self._meanings.pop(jsondata.encode_sorted(args), None)

    def peek(self, args: Arguments) -> Hashable:
        """The same, without forgetting it."""
        return self._meanings.get(jsondata.encode_sorted(args))


def check_same_meaning(planned: Hashable, now: Hashable) -> None:
    """Raise an ActionError if the page has changed what a step would do."""
    if planned is not None and planned != now:
        raise ActionError("The control, or its form, changed before the step began. Nothing was done", reason="stale")
