"""Assistant turns with durable, single-use approvals, and a controller for a chat surface. Runs anywhere."""

from pagehand.assistant._client.controller import AssistantController
from pagehand.assistant._client.items import Question, Step
from pagehand.assistant._client.server_backend import ServerBackend
from pagehand.assistant._client.state import AssistantState
from pagehand.assistant._engine.completion import Completion, CompletionRequest, ModelAdapter
from pagehand.assistant._engine.local_backend import LocalBackend
from pagehand.assistant._engine.run import run_agent_loop, run_assistant_turn
from pagehand.assistant._engine.tools import Tool, ToolContext, ToolSource, TurnToolSource, tool
from pagehand.assistant._engine.transport_model import TransportModel
from pagehand.assistant._protocol.approvals import Approval
from pagehand.assistant._protocol.attachments import AttachedFile, Attachment
from pagehand.assistant._protocol.backend import (
    AttachmentBackend,
    Backend,
    RatingBackend,
    RenamingBackend,
    ReversingBackend,
    WindowedBackend,
)
from pagehand.assistant._protocol.context import AssistantContext, Owner, assert_assistant_context
from pagehand.assistant._protocol.errors import AssistantError, ModelError
from pagehand.assistant._protocol.events import Event
from pagehand.assistant._protocol.records import ConversationRecord, ConversationSummary, Message, ToolCall
from pagehand.assistant._protocol.turn_request import ActionResult, ResumeApproval, TurnRequest
from pagehand.assistant._protocol.view import ConversationView, MessageWindow
from pagehand.assistant._storage.approvals import ApprovalAdapter, MemoryApprovals, PurgeableApprovals
from pagehand.assistant._storage.attachments import AttachmentStorage, MemoryAttachments, StoredAttachment
from pagehand.assistant._storage.conversations import ConversationStorage, MemoryConversationStorage, PurgeableStorage

__all__ = [
    "ActionResult",
    "Approval",
    "ApprovalAdapter",
    "AssistantContext",
    "AssistantController",
    "AssistantError",
    "AssistantState",
    "AttachedFile",
    "Attachment",
    "AttachmentBackend",
    "AttachmentStorage",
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
    "MemoryAttachments",
    "MemoryConversationStorage",
    "Message",
    "MessageWindow",
    "ModelAdapter",
    "ModelError",
    "Owner",
    "PurgeableApprovals",
    "PurgeableStorage",
    "Question",
    "RatingBackend",
    "RenamingBackend",
    "ResumeApproval",
    "ReversingBackend",
    "ServerBackend",
    "Step",
    "StoredAttachment",
    "Tool",
    "ToolCall",
    "ToolContext",
    "ToolSource",
    "TransportModel",
    "TurnRequest",
    "TurnToolSource",
    "WindowedBackend",
    "assert_assistant_context",
    "run_agent_loop",
    "run_assistant_turn",
    "tool",
]
