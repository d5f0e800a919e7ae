"""A call that outlasts its page, as a job does. The client gives it a memory, and runs it again on each page.

Only the built-in actions use this. It reaches them beside their `ctx`, which may have passed through JavaScript.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Literal, Protocol

from pagehand.actions.undo import Reversal

if TYPE_CHECKING:
    from pagehand.actions.runtime import ActionRuntime
    from pagehand.tables import Tables


Shortfall = Literal["failed", "stopped"]


class CallLost(Exception):
    """Another page has taken the call on, or its turn has ended. This page must do nothing more for it."""


class LastingCall(Protocol):
    """Its state is kept in two places: in the tab after every move, and in the conversation's record before a write."""

    runtime: "ActionRuntime"
    #: The state that an earlier page left, if the call began on one.
    resumed: dict[str, Any] | None
    is_from_this_tab: bool
    #: The user has asked it to pause, on this page or on an earlier one.
    is_paused: bool
    #: How the call stands, for its line in the transcript.
    label: str | None
    #: Why a call that has a result did not do all that it was asked to, if so.
    shortfall: Shortfall | None

    @property
    def tables(self) -> "Tables": ...

    @property
    def left_out(self) -> Sequence[int]:
        """The positions of the rows that the user took off the card."""

    @property
    def tries_first(self) -> bool:
        """Whether the user allowed only the first row, for now."""

    @property
    def is_stopped(self) -> bool: ...

    def keep(self, state: dict[str, Any]) -> None:
        """Leave the state for this tab's next page. Raises `CallLost`."""

    async def store(self, state: dict[str, Any], note: str) -> None:
        """Keep the state, and put it in the record too, waiting for a backend that is away. Raises `CallLost`.

        If no page ever finishes the call, the model reads `note`.
        """

    def cache(self, text: str | None = None) -> str | None:
        """Give the tab bulky data to hold while the call lasts, or ask for that back. The tab may have dropped it."""

    async def ask(self, prompt: str, yes: str, no: str, table: dict[str, Any] | None) -> bool:
        """Put a question to the user, with words of its own on both buttons."""


lasting_call: ContextVar[LastingCall | None] = ContextVar("pagehand.lasting_call", default=None)


def take_undo(runtime: "ActionRuntime", call_id: str) -> list[Reversal]:
    """Take a call's undo, to offer as part of the call that made it. Another interpreter's runtime keeps its own."""
    return runtime._history.take(call_id) if hasattr(runtime, "_history") else []
