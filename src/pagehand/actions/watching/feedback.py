"""The protocol for showing the user what an action does. Feedback can never fail a call."""

from collections.abc import Awaitable, Callable
from inspect import isawaitable
from typing import Any, Literal, Protocol

from pagehand._shared.log import logger
from pagehand.actions.calls.call import Call

#: An element, a selector, or a function giving either.
Target = Any
RegionState = Literal["acting", "done"]
#: How the calls that the user was shown came to an end.
Outcome = Literal["done", "failed", "stopped"]


class Feedback(Protocol):
    """Shows the user what an action is doing. A target that is not on the page is skipped.

    It may also have `show_outcome(outcome)`, which the runtime calls just after it sets the region to "done".
    """

    def reveal(self, target: Target) -> Awaitable[None]:
        """Scroll the target into view."""

    def move_cursor(self, target: Target) -> Awaitable[None]:
        """Glide a cursor onto the target."""

    def click(self, target: Target = None) -> Awaitable[None]:
        """Draw a press on the target, or where the cursor is. The page receives no event."""

    def highlight(self, target: Target) -> None:
        """Draw a ring that follows the target."""

    def set_controlled_region(
        self, target: Target, state: RegionState = "acting", stop: Callable[[], None] | None = None
    ) -> None:
        """Frame the part of the page that is under control. `stop` is for a Stop button to call."""

    def clear(self) -> None:
        """Take down all that was drawn."""


class RelayedFeedback:
    """The base of feedback that passes every method on in the same way. By itself it draws nothing."""

    __slots__ = ()

    def relay(self, method: str, *arguments: object) -> object:
        """Pass one call on. Subclasses override this."""
        return None

    async def relay_and_wait(self, method: str, *arguments: object) -> None:
        """Pass one call on, and wait for its animation if it has one."""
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

    def show_outcome(self, outcome: Outcome) -> None:
        self.relay("show_outcome", outcome)


class GuardedFeedback(RelayedFeedback):
    """Wraps a host's feedback, and logs what that raises.

    Given a call, it draws nothing once that has settled, since nobody would take the drawing down.
    """

    __slots__ = ("_call", "_feedback")

    def __init__(self, feedback: Feedback, call: Call | None = None) -> None:
        self._feedback, self._call = feedback, call

    def relay(self, method: str, *arguments: object) -> object:
        if (self._call and self._call.settled) or not hasattr(self._feedback, method):
            return None
        try:
            return getattr(self._feedback, method)(*arguments)
        except Exception:
            logger.exception("Feedback raised in %s", method)
            return None


#: What any feedback must have.
METHODS = ("reveal", "move_cursor", "click", "highlight", "set_controlled_region", "clear")
NO_FEEDBACK = RelayedFeedback()


def noop_feedback() -> Feedback:
    """Feedback that draws nothing."""
    return NO_FEEDBACK
