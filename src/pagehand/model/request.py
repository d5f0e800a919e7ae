"""One request for text. It gives an outcome whatever the transport does; only the caller's own mistakes raise."""

import json
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, TypedDict

from pagehand._shared.abort import AbortSignal
from pagehand._shared.jsondata import mend, nests_deeper_than
from pagehand.model._attempt import (
    BUDGET_EXHAUSTED,
    NO_CEILING,
    TIMEOUT_MS,
    Attempt,
    describe_error,
    require_synchronous,
)
from pagehand.model._digest import input_digest, output_digest
from pagehand.model.budget import RootBudget
from pagehand.model.json_output import MAX_NESTING, trim
from pagehand.model.outcomes import Cancelled, Completed, Failed, ModelOutcome, Refused, TransportError, Truncated
from pagehand.model.receipts import Digest, DigestUnavailable, OutputFormat, Provenance, Receipt, ReceiptOutcome
from pagehand.model.usage import TokenUsage

_PROMPT_VERSION = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,199}")
_OUT_OF_TOKENS = ("length", "max_tokens")
# A provider could put anything in its finish reason, so only these reach a receipt.
_FINISH_REASONS = (
    *_OUT_OF_TOKENS,
    *("stop", "end_turn", "stop_sequence", "tool_calls", "function_call", "content_filter", "refusal", "pause_turn"),
)
_SNAPSHOT_FIELDS = {"messages": list, "system": str, "outputSchema": dict}


class JsonResponseSchema(TypedDict):
    """A JSON Schema that the reply must fit, and the name under which the provider gets it."""

    name: str
    schema: Mapping[str, Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelCall:
    """What `run_model_request` hands its transport. The first error counts; of the other reports, the last.

    A transport is an async function that reports through these hooks. It must keep to `max_output_tokens`, and must not
    retry. It raises `TransportError` to say whether a retry could help, and any other exception counts as retryable.
    """

    model: str
    messages: Sequence[Any]
    system: str | None
    output_schema: JsonResponseSchema | None
    max_output_tokens: int
    signal: AbortSignal
    on_chunk: Callable[[str], None]
    on_finish_reason: Callable[[str | None], None]
    on_complete: Callable[[str], None]
    on_error: Callable[[Exception | str], None]
    on_token_usage: Callable[[TokenUsage], None]
    on_output_format: Callable[[OutputFormat], None]


@dataclass(frozen=True, slots=True)
class RequestStart:
    """What `on_start` receives. `id` is that of the receipt to come."""

    id: str
    model: str
    route: str
    started_at: int
    cancel: Callable[[], None]


Transport = Callable[[ModelCall], Awaitable[object]]


async def run_model_request(
    *,
    model: str,
    transport: Transport,
    messages: Sequence[Any],
    max_output_tokens: int,
    budget: RootBudget,
    route: str = "default",
    route_ceiling: int = NO_CEILING,
    timeout_ms: float = TIMEOUT_MS,
    system: str | None = None,
    output_schema: JsonResponseSchema | None = None,
    prompt_version: str | None = None,
    prepare_input: Callable[[], str] | None = None,
    signal: AbortSignal | None = None,
    on_chunk: Callable[[str], object] | None = None,
    on_start: Callable[[RequestStart], object] | None = None,
    on_receipt: Callable[[Receipt], object] | None = None,
) -> ModelOutcome:
    """Ask the model for text, once. A retry is a new request on the same budget.

    A message is text from the user, one of the message classes, or a provider's own `{"role", "content"}`. `route` and
    `prompt_version` are labels for the receipt. `output_schema` is for providers that enforce one; validate the reply
    all the same. `prepare_input` gives `{messages, system?, outputSchema?}` as JSON text, which takes the place of
    those three, and is both sent and digested.

    The request is granted the least of `max_output_tokens`, `route_ceiling` and what the budget has left. It is charged
    the provider's own count, or the whole grant if output came without one, or nothing if no output came.

    Hooks are plain functions. If `on_start` raises nothing is sent, and what the others raise is logged. Aborting
    `signal` or cancelling the task settles the budget at once, even if the transport takes no notice.
    """
    require_synchronous(prepare_input=prepare_input, on_chunk=on_chunk, on_start=on_start, on_receipt=on_receipt)
    if isinstance(messages, str):
        raise TypeError("messages must be a list; put a single prompt in one")
    attempt = Attempt("req", model, route, budget, max_output_tokens, route_ceiling, timeout_ms, on_receipt)
    if signal and signal.aborted:
        return Cancelled(attempt.receipt("cancelled"))
    schema_problem = getattr(transport, "schema_problem", None)
    if output_schema is not None and schema_problem and (problem := schema_problem(output_schema)):
        return Refused("unsupported-schema", problem)
    if not attempt.reserve():
        return BUDGET_EXHAUSTED
    exchange = _Exchange(attempt, prompt_version, on_chunk)

    async def dispatch() -> None:
        if on_start:
            _run_hook(on_start, RequestStart(attempt.id, model, route, attempt.started_at, attempt.cancel))
            attempt.raise_if_stopped()
        if prepare_input is None:
            await transport(exchange.open(messages, system, output_schema, "opaque-input"))
            return
        snapshot = _parse_snapshot(_run_hook(prepare_input))
        digest = input_digest(snapshot)
        attempt.raise_if_stopped()
        await transport(
            exchange.open(snapshot["messages"], snapshot.get("system"), snapshot.get("outputSchema"), digest)
        )

    return await attempt.run(dispatch, signal) or exchange.finish()


class _Exchange:
    """Collects what the transport reports, and turns it into provenance and an outcome."""

    def __init__(self, attempt: Attempt, prompt_version: object, on_chunk: Callable[[str], object] | None) -> None:
        self.attempt, self.on_chunk = attempt, on_chunk
        self.prompt_version = (
            prompt_version if isinstance(prompt_version, str) and _PROMPT_VERSION.fullmatch(prompt_version) else None
        )
        self.text = ""
        self.finish_reason = "unknown"
        self.output_format: OutputFormat | None = None

    def open(
        self,
        messages: Sequence[Any],
        system: str | None,
        output_schema: JsonResponseSchema | None,
        digest: Digest | DigestUnavailable,
    ) -> ModelCall:
        attempt = self.attempt
        attempt.describe = lambda outcome: {
            "provenance": self.provenance(outcome, digest),
            "output_format": None if output_schema is None else self.output_format,
        }
        return ModelCall(
            model=attempt.model,
            messages=messages,
            system=system,
            output_schema=output_schema,
            max_output_tokens=attempt.grant.max_output_tokens,
            signal=attempt.signal,
            on_chunk=lambda delta: attempt.report_text(delta, self.on_chunk),
            on_finish_reason=self.report_finish_reason,
            on_complete=self.report_complete,
            on_error=attempt.report_error,
            on_token_usage=attempt.report_usage,
            on_output_format=self.report_output_format,
        )

    def report_finish_reason(self, reason: str | None) -> None:
        self.finish_reason = reason if reason in _FINISH_REASONS else "unknown"

    def report_complete(self, text: str) -> None:
        if text:
            self.attempt.report_output()
        self.text = mend(text) if isinstance(text, str) else ""

    def report_output_format(self, output_format: OutputFormat) -> None:
        if output_format in ("text", "json-schema"):
            self.output_format = output_format

    def provenance(self, outcome: ReceiptOutcome, digest: Digest | DigestUnavailable) -> Provenance:
        return Provenance(
            granted_output_tokens=self.attempt.grant.max_output_tokens,
            timeout_ms=int(self.attempt.timeout_ms),
            finish_reason=self.finish_reason,
            prompt_version=self.prompt_version,
            input_digest=digest if isinstance(digest, Digest) else None,
            input_digest_unavailable=None if isinstance(digest, Digest) else digest,
            output_text_digest=output_digest(self.text) if outcome in ("completed", "truncated") else None,
        )

    def finish(self) -> ModelOutcome:
        settle, out_of_tokens = self.attempt.settle, self.finish_reason in _OUT_OF_TOKENS
        if not trim(self.text):
            # A model that spent the grant on reasoning would do the same again.
            retryable = not out_of_tokens and self.finish_reason not in ("content_filter", "refusal")
            return Failed(code="empty-output", message="empty-output", retryable=retryable, receipt=settle("error"))
        if out_of_tokens:
            return Truncated(self.text, self.finish_reason, settle("truncated"))
        return Completed(self.text, settle("completed"))


def _run_hook(hook: Callable[..., object], *arguments: object) -> object:
    try:
        return hook(*arguments)
    except Exception as error:
        raise TransportError(describe_error(error)) from error


def _parse_snapshot(text: object) -> dict[str, Any]:
    if not isinstance(text, str):
        _refuse_snapshot()
    if nests_deeper_than(text, MAX_NESTING):
        raise TransportError(f"The prepared input is nested more than {MAX_NESTING} levels deep")
    try:
        # As in JavaScript, 1e999 parses; the digest then reports it.
        parsed = json.loads(text, parse_constant=_refuse_snapshot)
    except ValueError as error:
        raise TransportError(f"The prepared input is not valid JSON ({error})") from None
    if not isinstance(parsed, dict) or "messages" not in parsed:
        _refuse_snapshot()
    snapshot = {name: parsed[name] for name in _SNAPSHOT_FIELDS if name in parsed}
    if not all(isinstance(value, _SNAPSHOT_FIELDS[name]) for name, value in snapshot.items()):
        _refuse_snapshot()
    return snapshot


def _refuse_snapshot(_: object = None) -> NoReturn:
    raise TransportError("invalid-request-input-snapshot")
