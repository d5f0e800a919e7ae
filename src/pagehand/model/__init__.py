"""Model requests with typed outcomes, root budgets and receipts.

The transports (`chat_completions`, `responses`, `anthropic`), `apis`, which chooses among them, and `artifacts` load
only when imported.
"""

from pagehand._shared.abort import AbortController, AbortSignal
from pagehand.model.budget import (
    RootBudget,
    create_root_budget,
    remaining_budget,
    reserve_request,
    restore_root_budget,
    settle_request,
)
from pagehand.model.http import HttpClient, HttpResponse
from pagehand.model.json_output import JsonAccepted, JsonOutputLimits, JsonRefused, parse_json_output
from pagehand.model.messages import (
    AssistantMessage,
    Block,
    FilePart,
    Message,
    OpaqueBlock,
    Refusal,
    TextBlock,
    ToolCallBlock,
    ToolMessage,
    ToolResult,
    ToolSpec,
    ToolTurn,
    UserMessage,
)
from pagehand.model.outcomes import (
    Cancelled,
    Completed,
    Failed,
    FailureCause,
    ModelOutcome,
    Refused,
    TimedOut,
    ToolTurnOutcome,
    TransportError,
    Truncated,
    TurnCompleted,
)
from pagehand.model.receipts import Receipt
from pagehand.model.request import JsonResponseSchema, ModelCall, RequestStart, Transport, run_model_request
from pagehand.model.tool_turn import ToolTransport, ToolTurnCall, run_tool_turn
from pagehand.model.usage import TokenUsage, anthropic_usage, chat_completions_usage, responses_usage

__all__ = [
    "AbortController",
    "AbortSignal",
    "AssistantMessage",
    "Block",
    "Cancelled",
    "Completed",
    "Failed",
    "FailureCause",
    "FilePart",
    "HttpClient",
    "HttpResponse",
    "JsonAccepted",
    "JsonOutputLimits",
    "JsonRefused",
    "JsonResponseSchema",
    "Message",
    "ModelCall",
    "ModelOutcome",
    "OpaqueBlock",
    "Receipt",
    "Refusal",
    "Refused",
    "RequestStart",
    "RootBudget",
    "TextBlock",
    "TimedOut",
    "TokenUsage",
    "ToolCallBlock",
    "ToolMessage",
    "ToolResult",
    "ToolSpec",
    "ToolTransport",
    "ToolTurn",
    "ToolTurnCall",
    "ToolTurnOutcome",
    "Transport",
    "TransportError",
    "Truncated",
    "TurnCompleted",
    "UserMessage",
    "anthropic_usage",
    "chat_completions_usage",
    "create_root_budget",
    "parse_json_output",
    "remaining_budget",
    "reserve_request",
    "responses_usage",
    "restore_root_budget",
    "run_model_request",
    "run_tool_turn",
    "settle_request",
]
