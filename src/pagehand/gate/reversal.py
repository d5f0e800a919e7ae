"""A step's reversal as data. Unlike an undo function it can be stored, and so it outlives its page or its process."""

from dataclasses import dataclass
from typing import Any

from pagehand._shared import jsondata
from pagehand.gate.definition import check_name

MAX_REVERSAL_BYTES = 100_000
MAX_REVERSAL_DEPTH = 32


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
    def from_json(cls, data: object) -> "ReversalCall":
        """A checked copy, which later changes to `data` do not reach. Raises ValueError, naming the cause."""
        try:
            copy = jsondata.decode(jsondata.dumps(data, max_bytes=MAX_REVERSAL_BYTES, max_depth=MAX_REVERSAL_DEPTH))
        except jsondata.JsonError as error:
            raise ValueError(f"A reversal {error}") from None
        if not isinstance(copy, dict) or not isinstance(copy.get("args"), dict):
            raise ValueError("A reversal's arguments must be an object")
        check_name(copy.get("name"), "A reversal")
        if not isinstance(copy.get("route"), str | None):
            raise ValueError("A reversal's route must be text")
        return cls(copy["name"], copy["args"], copy.get("expect"), copy.get("route"))

    def finds(self, state: object) -> bool:
        """Whether `state`, which a `current_state` function gave, is what this reversal expects."""
        return jsondata.same(jsondata.to_data(state), self.expect)
