"""One request in which the model may call tools. Nothing here runs or validates them."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import get_args

from pagehand._shared.abort import AbortSignal
from pagehand.model._attempt import BUDGET_EXHAUSTED, NO_CEILING, TIMEOUT_MS, Attempt, require_synchronous
from pagehand.model.budget import RootBudget, require_count
from pagehand.model.messages import Effort, Message, ToolSpec, ToolTurn
from pagehand.model.outcomes import Cancelled, ToolTurnOutcome, TransportError, TurnCompleted
from pagehand.model.receipts import Receipt
from pagehand.model.usage import TokenUsage

# The provider writes this field of the receipt, so it must look like a name and not like prose.
_MODEL_NAME = re.compile(r"[\w.:/@+~-]{1,200}", re.ASCII)


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolTurnCall:
    """What `run_tool_turn` hands its transport."""

    model: str
    system: str
    context: str | None
    messages: Sequence[Message]
    tools: Sequence[ToolSpec]
    effort: Effort | None
    task_budget: int | None
    max_output_tokens: int
    signal: AbortSignal
    on_text: Callable[[str], None]
    on_thinking: Callable[[str], None]
    #: Tool arguments are output too: reporting them keeps a reply that breaks off from being free.
    on_tool_input: Callable[[str], None]
    #: For usage that is known although no turn will be returned.
    on_token_usage: Callable[[TokenUsage], None]


ToolTransport = Callable[[ToolTurnCall], Awaitable[ToolTurn]]


async def run_tool_turn(
    *,
    model: str,
    transport: ToolTransport,
    system: str,
    messages: Sequence[Message],
    tools: Sequence[ToolSpec],
    max_output_tokens: int,
    budget: RootBudget,
    route: str = "default",
    route_ceiling: int = NO_CEILING,
    timeout_ms: float = TIMEOUT_MS,
    context: str | None = None,
    effort: Effort | None = None,
    task_budget: int | None = None,
    signal: AbortSignal | None = None,
    on_text: Callable[[str], object] | None = None,
    on_thinking: Callable[[str], object] | None = None,
    on_receipt: Callable[[Receipt], object] | None = None,
) -> ToolTurnOutcome:
    """Ask the model for its next turn. `context` is the changing part of the prompt, sent after `system`.

    A change there makes the provider read the whole conversation afresh. To avoid that, also set `context` on each
    message at which it changed. The built-in transports then send those in their places, and leave this one out.

    With those transports, a reply that ran out of tokens or was refused offers no calls, not even its whole ones.
    Schemas go out in a form that providers share, so validate each call against your own. `run_model_request` describes
    the budget and the other arguments.
    """
    require_synchronous(on_text=on_text, on_thinking=on_thinking, on_receipt=on_receipt)
    if effort is not None and effort not in get_args(Effort):
        raise ValueError(f"effort must be one of {', '.join(get_args(Effort))}, not {effort!r}")
    if task_budget is not None:
        task_budget = require_count("task_budget", task_budget)
    attempt = Attempt("turn", model, route, budget, max_output_tokens, route_ceiling, timeout_ms, on_receipt)
    if signal and signal.aborted:
        return Cancelled(attempt.receipt("cancelled"))
    if not attempt.reserve():
        return BUDGET_EXHAUSTED
    turn: ToolTurn

    async def dispatch() -> None:
        nonlocal turn
        turn = await transport(
            ToolTurnCall(
                model=model,
                system=system,
                context=context,
                messages=list(messages),
                tools=list(tools),
                effort=effort,
                task_budget=task_budget,
                max_output_tokens=attempt.grant.max_output_tokens,
                signal=attempt.signal,
                on_text=lambda delta: attempt.report_text(delta, on_text),
                on_thinking=lambda delta: attempt.report_output(delta, on_thinking),
                on_tool_input=attempt.report_output,
                on_token_usage=attempt.report_usage,
            )
        )
        if not isinstance(turn, ToolTurn):
            raise TransportError(f"The transport returned a {type(turn).__name__}, not a ToolTurn")
        attempt.report_usage(turn.usage)
        if turn.content:
            attempt.report_output()
        if turn.served_model and _MODEL_NAME.fullmatch(turn.served_model):
            attempt.model = turn.served_model

    if stopped := await attempt.run(dispatch, signal):
        return stopped
    return TurnCompleted(turn, attempt.settle("truncated" if turn.stop_reason == "max_tokens" else "completed"))
