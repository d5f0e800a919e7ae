"""The life of one request: reserve, run under a deadline, settle.

However it ends, a reserved request settles once and leaves one receipt. Whatever a transport reports later is ignored.
"""

import asyncio
import inspect
import itertools
import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

from pagehand._shared.abort import AbortController, AbortSignal, bounded
from pagehand._shared.checks import check_milliseconds
from pagehand._shared.jsondata import mend
from pagehand._shared.log import logger
from pagehand._shared.platform import platform
from pagehand.model.budget import RootBudget, require_count, reserve_request, settle_request
from pagehand.model.outcomes import Cancelled, Failed, Refused, TimedOut, TransportError
from pagehand.model.receipts import Receipt, ReceiptOutcome
from pagehand.model.usage import TokenUsage, checked_usage

BUDGET_EXHAUSTED = Refused("budget-exhausted", "The task has used all the requests or output tokens of its budget")

#: The defaults of a request: no ceiling but its own `max_output_tokens`, and five minutes.
NO_CEILING, TIMEOUT_MS = 2**53 - 1, 300_000

_serial_numbers = itertools.count(1)


@dataclass(eq=False)
class Attempt:
    """One request, from reserving its share of the budget to writing its receipt."""

    prefix: str
    model: str
    route: str
    budget: RootBudget
    max_output_tokens: int
    route_ceiling: int
    timeout_ms: float
    on_receipt: Callable[[Receipt], object] | None

    def __post_init__(self) -> None:
        if not isinstance(self.budget, RootBudget):
            raise TypeError("budget must come from create_root_budget() or restore_root_budget()")
        check_milliseconds(self.timeout_ms, "timeout_ms")
        self._ceiling = min(
            require_count("max_output_tokens", self.max_output_tokens),
            require_count("route_ceiling", self.route_ceiling),
        )
        self.started_at = _now()
        self.id = f"{self.prefix}-{self.started_at}-{next(_serial_numbers)}"
        #: Gives the fields that this kind of request adds to its receipt.
        self.describe: Callable[[ReceiptOutcome], dict[str, Any]] = lambda outcome: {}
        self._controller = AbortController()
        self.signal = self._controller.signal
        self._deadline = time.monotonic() + self.timeout_ms / 1000
        self._timed_out = self._settled = self._saw_output = False
        self._usage: TokenUsage | None = None
        self._error: TransportError | None = None
        self._text: list[str] = []

    def reserve(self) -> bool:
        """Charge the budget and set `grant`. False if the budget has nothing left."""
        grant = reserve_request(self.budget, self._ceiling)
        if grant:
            self.grant = grant
        return grant is not None

    async def run(
        self, work: Callable[[], Awaitable[None]], signal: AbortSignal | None
    ) -> Cancelled | TimedOut | Failed | None:
        """Settle and give the outcome if the work did not succeed. After None, the caller must `settle`."""
        stop_listening = signal.on_abort(self.cancel) if signal else None
        cancel_timer = platform.call_later(self.timeout_ms / 1000, self._time_out)
        try:
            await bounded(self._start(work), signal=self.signal)
        except asyncio.CancelledError:
            self.cancel()
            self.settle("cancelled")
            raise
        except Exception as error:
            self.report_error(error)
        finally:
            cancel_timer()
            if stop_listening:
                stop_listening()
        if self._timed_out:
            return TimedOut(self.settle("timeout"))
        if self.signal.aborted:
            return Cancelled(self.settle("cancelled"))
        if self._error is None:
            return None
        return Failed(
            code="request-failed",
            message=mend(str(self._error)),
            retryable=self._error.retryable,
            status=self._error.status,
            retry_after_ms=self._error.retry_after_ms,
            cause=self._error.cause,
            partial_text=mend("".join(self._text)),
            receipt=self.settle("error"),
        )

    async def _start(self, work: Callable[[], Awaitable[None]]) -> None:
        self.raise_if_stopped()
        await work()

    def raise_if_stopped(self) -> None:
        """Raise `Aborted` if the caller has cancelled or the deadline has passed."""
        # No timer fires during synchronous work, so read the clock.
        if time.monotonic() >= self._deadline:
            self._time_out()
        self.signal.raise_if_aborted()

    def cancel(self) -> None:
        """Stop the request, unless it has already settled."""
        if not self._settled:
            self._controller.abort("cancelled")

    def _time_out(self) -> None:
        self._timed_out = True
        self._controller.abort("timeout")

    def report_output(self, delta: str = "", listener: Callable[[str], object] | None = None) -> None:
        """Note that the model has written something, which costs tokens, and pass it to the listener."""
        self._saw_output = True
        if delta and not self._settled and not self.signal.aborted:
            _notify(listener, delta)

    def report_text(self, delta: str, listener: Callable[[str], object] | None) -> None:
        """As `report_output`, for text of the answer, which a failure gives back as `partial_text`."""
        if not isinstance(delta, str):
            raise TransportError(f"The transport reported a {type(delta).__name__} where text belongs")
        if not self._settled:
            self._text.append(delta)
        self.report_output(delta, listener)

    def report_usage(self, usage: TokenUsage | None) -> None:
        """Keep the provider's latest valid token counts."""
        self._usage = checked_usage(usage) or self._usage

    def report_error(self, error: Exception | str) -> None:
        """Keep the first error that is reported."""
        if not isinstance(error, TransportError):
            # Nothing says that this one is permanent, and the budget bounds any retries.
            error = TransportError(describe_error(error), retryable=True)
        self._error = self._error or error

    def settle(self, outcome: ReceiptOutcome) -> Receipt:
        """Refund what the request did not use, and hand its receipt to the listener."""
        self._settled = True
        unreported = None if self._saw_output else 0
        settle_request(self.budget, self.grant, self._usage.output_tokens if self._usage else unreported)
        receipt = replace(self.receipt(outcome), **self.describe(outcome))
        _notify(self.on_receipt, receipt)
        return receipt

    def receipt(self, outcome: ReceiptOutcome) -> Receipt:
        """A receipt of the request as it stands. This charges nothing."""
        return Receipt(
            id=self.id,
            model=self.model,
            route=self.route,
            started_at=self.started_at,
            finished_at=max(self.started_at, _now()),
            outcome=outcome,
            **(asdict(self._usage) if self._usage else {}),
        )


def describe_error(error: object) -> str:
    """The error's message, or its type's name if it has none."""
    return str(error) or type(error).__name__


def require_synchronous(**hooks: object) -> None:
    """Raise `TypeError` for a hook that is not a plain function."""
    for name, hook in hooks.items():
        if hook is not None and (not callable(hook) or inspect.iscoroutinefunction(hook)):
            raise TypeError(f"{name} must be a plain function: it is called, never awaited")


def _notify(listener: Callable[[Any], object] | None, value: object) -> None:
    try:
        if listener:
            listener(value)
    except Exception:
        logger.exception("A model request's listener raised")


def _now() -> int:
    return time.time_ns() // 1_000_000
