"""A step's reversal as data. Unlike an undo function it can be stored, and so it outlives its page or its process."""

import logging
from dataclasses import dataclass
from typing import Any, Literal

from pagehand._shared import jsondata
from pagehand.gate.definition import check_name
from pagehand.gate.pipeline import take
from pagehand.gate.plan import Plan
from pagehand.gate.refusals import Kind, Refusal
from pagehand.gate.step import Result, Step

logger = logging.getLogger("pagehand")

MAX_REVERSAL_BYTES = 100_000
MAX_REVERSAL_DEPTH = 32

#: Only a reversal that was stored can be "expired", or belong to a page that is "elsewhere".
UndoRefusal = Literal["edited", "gone", "nothing", "failed", "expired", "elsewhere"]

_UNDO_REFUSALS: dict[Kind, UndoRefusal] = {"stale": "edited", "unsupported": "gone", "not_claimed": "nothing"}


@dataclass(frozen=True, slots=True)
class ReversalCall:
    """The call that reverses a step, and what that action's `current_state` must give for it to run.

    `route` names the page on which an action's reversal can run. None means the page that recorded it.
    """

    name: str
    args: dict[str, Any]
    expect: Any = None
    route: str | None = None

    def to_json(self) -> dict[str, Any]:
        """The reversal as it is stored, and as JavaScript gets it."""
        route = {} if self.route is None else {"route": self.route}
        return {"name": self.name, "args": self.args, "expect": self.expect, **route}

    @classmethod
    def from_json(cls, data: object, *, max_bytes: int = MAX_REVERSAL_BYTES) -> "ReversalCall":
        """A checked copy, which later changes to `data` do not reach. Raises ValueError, naming the cause."""
        try:
            copy = jsondata.decode(jsondata.dumps(data, max_bytes=max_bytes, max_depth=MAX_REVERSAL_DEPTH))
        except jsondata.JsonError as error:
            raise ValueError(f"A reversal {error}") from None
        if not isinstance(copy, dict) or not isinstance(copy.get("args"), dict):
            raise ValueError("A reversal's arguments must be an object")
        check_name(copy.get("name"), "A reversal")
        if not isinstance(copy.get("route"), str | None):
            raise ValueError("A reversal's route must be text")
        return cls(copy["name"], copy["args"], copy.get("expect"), copy.get("route"))


@dataclass(frozen=True, slots=True)
class UndoResult:
    """The ids of the calls that were undone and, if the undo stopped short, the reason."""

    undone: list[str]
    reason: UndoRefusal | None = None

    @property
    def ok(self) -> bool:
        """Whether all that was asked for was undone."""
        return self.reason is None

    def to_json(self) -> dict[str, Any]:
        """The result as JavaScript gets it."""
        return {"ok": self.ok, "undone": self.undone} | ({"reason": self.reason} if self.reason else {})

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "UndoResult":
        """Read what `to_json` gave."""
        return cls(data["undone"], data.get("reason"))


async def reverse(step: Step[Result], reversal: ReversalCall) -> Result:
    """Pass a reversal through the gate. The user's Undo is a yes to a Plan whose basis is the state that it expects."""
    if reversal.expect is not None and step.definition.current_state is None:
        raise Refusal("invalid_args", problems="it expects a state, so it needs a current state function")
    expected = jsondata.encode(reversal.expect)
    return await take(step, Plan(step.call_id, reversal.name, step.args_json, basis_json=expected, why="undo"))


def why_not_undone(reversal: ReversalCall, refusal: Refusal) -> UndoRefusal:
    """What the gate's refusal of a reversal means for the user's Undo."""
    if refusal.kind in _UNDO_REFUSALS and (refusal.cause is None or refusal.kind == "stale"):
        return _UNDO_REFUSALS[refusal.kind]
    logger.error("The reversal %s cannot run: %s", reversal.name, refusal.problems, exc_info=refusal.cause)
    return "failed"
