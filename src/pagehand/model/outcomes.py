"""How a request can end. Tell the outcomes apart by `kind`."""

from dataclasses import dataclass, field
from typing import Literal

from pagehand.model.messages import ToolTurn
from pagehand.model.receipts import Receipt


class TransportError(Exception):
    """A transport raises this to say whether a retry could help. The message must not quote a key."""

    def __init__(
        self, message: str, *, retryable: bool = False, status: int | None = None, retry_after_ms: int | None = None
    ) -> None:
        super().__init__(message)
        self.retryable = retryable
        self.status = status
        self.retry_after_ms = retry_after_ms


@dataclass(frozen=True, slots=True)
class Completed:
    """The model finished its text."""

    text: str
    receipt: Receipt
    kind: Literal["completed"] = field(default="completed", init=False, repr=False)


@dataclass(frozen=True, slots=True)
class TurnCompleted:
    """The model finished a turn. One that ran out of tokens has `turn.stop_reason == "max_tokens"`."""

    turn: ToolTurn
    receipt: Receipt
    kind: Literal["completed"] = field(default="completed", init=False, repr=False)


@dataclass(frozen=True, slots=True)
class Truncated:
    """The text stops where the output tokens ran out."""

    text: str
    finish_reason: str
    receipt: Receipt
    kind: Literal["truncated"] = field(default="truncated", init=False, repr=False)


@dataclass(frozen=True, slots=True)
class Cancelled:
    """The caller's signal stopped the request."""

    receipt: Receipt
    kind: Literal["cancelled"] = field(default="cancelled", init=False, repr=False)


@dataclass(frozen=True, slots=True)
class TimedOut:
    """The deadline passed before the reply was whole."""

    receipt: Receipt
    kind: Literal["timeout"] = field(default="timeout", init=False, repr=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Failed:
    """The request gave no answer. `retryable` says whether sending it again could help."""

    code: Literal["request-failed", "empty-output"]
    message: str
    receipt: Receipt
    retryable: bool
    status: int | None = None
    retry_after_ms: int | None = None
    #: What had streamed before the failure. It is not an answer.
    partial_text: str = ""
    kind: Literal["error"] = field(default="error", init=False, repr=False)


@dataclass(frozen=True, slots=True)
class Refused:
    """Nothing was sent and nothing was spent, so there is no receipt."""

    reason: Literal["budget-exhausted", "unsupported-schema"]
    message: str
    kind: Literal["refused"] = field(default="refused", init=False, repr=False)


ModelOutcome = Completed | Truncated | Cancelled | TimedOut | Failed | Refused
ToolTurnOutcome = TurnCompleted | Cancelled | TimedOut | Failed | Refused
