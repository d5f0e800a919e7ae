"""Assistant turns with durable, single-use approvals, and a controller for a chat surface. Runs anywhere."""

from pagehand.assistant.approvals import Approval, ApprovalAdapter, MemoryApprovals
from pagehand.assistant.backend import Backend, LocalBackend
from pagehand.assistant.completion import Completion, CompletionRequest, ModelAdapter, ModelError
from pagehand.assistant.context import AssistantContext, Owner, assert_assistant_context
from pagehand.assistant.controller import AssistantController
from pagehand.assistant.errors import AssistantError
from pagehand.assistant.events import Event
from pagehand.assistant.records import ConversationRecord, ConversationSummary, Message, ToolCall
from pagehand.assistant.run import run_agent_loop, run_assistant_turn
from pagehand.assistant.server_backend import ServerBackend
from pagehand.assistant.state import AssistantState, Question, Step
from pagehand.assistant.storage import ConversationStorage, MemoryConversationStorage
from pagehand.assistant.tools import Tool, ToolContext, ToolSource, tool
from pagehand.assistant.transport_model import TransportModel
from pagehand.assistant.turn_request import ActionResult, ResumeApproval, TurnRequest
from pagehand.assistant.view import ConversationView

__all__ = [
    "ActionResult",
    "Approval",
    "ApprovalAdapter",
    "AssistantContext",
    "AssistantController",
    "AssistantError",
    "AssistantState",
    "Backend",
    "Completion",
    "CompletionRequest",
    "ConversationRecord",
    "ConversationStorage",
    "ConversationSummary",
    "ConversationView",
    "Event",
    "LocalBackend",
    "MemoryApprovals",
    "MemoryConversationStorage",
    "Message",
    "ModelAdapter",
    "ModelError",
    "Owner",
    "Question",
    "ResumeApproval",
    "ServerBackend",
    "Step",
    "Tool",
    "ToolCall",
    "ToolContext",
    "ToolSource",
    "TransportModel",
    "TurnRequest",
    "assert_assistant_context",
    "run_agent_loop",
    "run_assistant_turn",
    "tool",
]
