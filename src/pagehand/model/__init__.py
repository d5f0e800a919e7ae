"""Model requests with typed outcomes, root budgets and receipts.

The transports (`chat_completions`, `responses`, `anthropic`), `apis`, which chooses among them, and `artifacts` load
only when imported.
"""

from pagehand._shared.abort import AbortController as AbortController, AbortSignal as AbortSignal
from pagehand.model.budget import (
    RootBudget as RootBudget,
    create_root_budget as create_root_budget,
    remaining_budget as remaining_budget,
    reserve_request as reserve_request,
    restore_root_budget as restore_root_budget,
    settle_request as settle_request,
)
from pagehand.model.http import HttpClient as HttpClient, HttpResponse as HttpResponse
from pagehand.model.json_output import (
    JsonAccepted as JsonAccepted,
    JsonOutputLimits as JsonOutputLimits,
    JsonRefused as JsonRefused,
    parse_json_output as parse_json_output,
)
from pagehand.model.messages import (
    AssistantMessage as AssistantMessage,
    Block as Block,
    FilePart as FilePart,
    Message as Message,
    OpaqueBlock as OpaqueBlock,
    Refusal as Refusal,
    TextBlock as TextBlock,
    ToolCallBlock as ToolCallBlock,
    ToolMessage as ToolMessage,
    ToolResult as ToolResult,
    ToolSpec as ToolSpec,
    ToolTurn as ToolTurn,
    UserMessage as UserMessage,
)
from pagehand.model.outcomes import (
    Cancelled as Cancelled,
    Completed as Completed,
    Failed as Failed,
    FailureCause as FailureCause,
    ModelOutcome as ModelOutcome,
    Refused as Refused,
    TimedOut as TimedOut,
    ToolTurnOutcome as ToolTurnOutcome,
    TransportError as TransportError,
    Truncated as Truncated,
    TurnCompleted as TurnCompleted,
)
from pagehand.model.receipts import Receipt as Receipt
from pagehand.model.request import (
    JsonResponseSchema as JsonResponseSchema,
    ModelCall as ModelCall,
    RequestStart as RequestStart,
    Transport as Transport,
    run_model_request as run_model_request,
)
from pagehand.model.tool_turn import (
    ToolTransport as ToolTransport,
    ToolTurnCall as ToolTurnCall,
    run_tool_turn as run_tool_turn,
)
from pagehand.model.usage import (
    TokenUsage as TokenUsage,
    anthropic_usage as anthropic_usage,
    chat_completions_usage as chat_completions_usage,
    responses_usage as responses_usage,
)
