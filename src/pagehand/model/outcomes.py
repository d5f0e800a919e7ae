"""How a request can end. Tell the outcomes apart by `kind`."""

from dataclasses import dataclass, field
from typing import Literal

from pagehand.model.messages import ToolTurn
from pagehand.model.receipts import Receipt

#: Why a request failed, where that is known.
FailureCause = Literal[
    "credentials",  # The key is missing, wrong or expired.
    "forbidden",  # The key is good, but may not do this.
    "moderation",  # The provider's content filter stopped the request.
    "not-found",  # The provider does not know the model or the address.
    "quota",  # The account has no credit left, so waiting does not help.
    "rate-limit",
    "context-overflow",  # The request does not fit in the model's context window.
    "output-limit",  # The model cannot write as many tokens as the request allows it.
    "stale-reasoning",  # The provider no longer accepts reasoning that was sent back to it.
    "malformed-call",  # The provider threw away a reply in which the model wrote a bad tool call.
    "unsupported-field",  # The server refused a field, and the transport will do without it from now on.
    "unsendable",  # The request could not be written, so nothing was sent.
]
#: What a status means where the provider says no more.
CAUSE_BY_STATUS: dict[int | None, FailureCause] = {
    401: "credentials",
    402: "quota",
    403: "forbidden",
    404: "not-found",
    413: "context-overflow",
    429: "rate-limit",
}


class TransportError(Exception):
    """A transport raises this to say whether a retry could help. The message must not quote a key."""

    def __init__(
        self,
        message: str,
        *,
        retryable: bool = False,
        status: int | None = None,
        retry_after_ms: int | None = None,
        cause: FailureCause | None = None,
    ) -> None:
        super().__init__(message)
        self.retryable = retryable
        self.status = status
        self.retry_after_ms = retry_after_ms
        self.cause = cause or CAUSE_BY_STATUS.get(status)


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
    cause: FailureCause | None = None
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
