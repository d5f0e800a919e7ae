"""The protocol for showing the user what an action does. Feedback can never fail a call."""

import logging
from collections.abc import Awaitable, Callable
from inspect import isawaitable
from typing import Any, Literal, Protocol

from pagehand.actions.call import Call

logger = logging.getLogger("pagehand")

#: An element, a selector, or a function giving either.
Target = Any
RegionState = Literal["acting", "done"]


class Feedback(Protocol):
    def reveal(self, target: Target) -> Awaitable[None]: ...
    def move_cursor(self, target: Target) -> Awaitable[None]: ...
    def click(self, target: Target = None) -> Awaitable[None]: ...
    def highlight(self, target: Target) -> None: ...
    def set_controlled_region(
        self, target: Target, state: RegionState = "acting", stop: Callable[[], None] | None = None
    ) -> None: ...
    def clear(self) -> None: ...


class RelayedFeedback:
    """Feedback whose every method goes through `relay`, which here does nothing."""

    __slots__ = ()

    def relay(self, method: str, *arguments: object) -> object:
        return None

    async def relay_and_wait(self, method: str, *arguments: object) -> None:
        try:
            outcome = self.relay(method, *arguments)
            if isawaitable(outcome):
                await outcome
        except Exception:
            logger.exception("Feedback raised in %s", method)

    def reveal(self, target: Target) -> Awaitable[None]:
        return self.relay_and_wait("reveal", target)

    def move_cursor(self, target: Target) -> Awaitable[None]:
        return self.relay_and_wait("move_cursor", target)

    def click(self, target: Target = None) -> Awaitable[None]:
        return self.relay_and_wait("click", target)

    def highlight(self, target: Target) -> None:
        self.relay("highlight", target)

    def set_controlled_region(
        self, target: Target, state: RegionState = "acting", stop: Callable[[], None] | None = None
    ) -> None:
        self.relay("set_controlled_region", target, state, stop)

    def clear(self) -> None:
        self.relay("clear")


class GuardedFeedback(RelayedFeedback):
    """Logs what the real feedback raises. Given a call, it goes quiet once that settles: nothing would clear up."""

    __slots__ = ("_call", "_feedback")

    def __init__(self, feedback: Feedback, call: Call | None = None) -> None:
        self._feedback, self._call = feedback, call

    def relay(self, method: str, *arguments: object) -> object:
        if self._call and self._call.settled:
            return None
        try:
            return getattr(self._feedback, method)(*arguments)
        except Exception:
            logger.exception("Feedback raised in %s", method)
            return None


METHODS = ("reveal", "move_cursor", "click", "highlight", "set_controlled_region", "clear")
NO_FEEDBACK = RelayedFeedback()


def noop_feedback() -> Feedback:
    """Feedback that draws nothing."""
    return NO_FEEDBACK
