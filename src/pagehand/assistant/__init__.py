"""Assistant turns with durable, single-use approvals, and a controller for a chat surface. Runs anywhere."""

from typing import TYPE_CHECKING, Any

from pagehand._shared.on_demand import import_name
from pagehand.assistant._client.controller import AssistantController
from pagehand.assistant._client.items import Question, Step
from pagehand.assistant._client.server_backend import ServerBackend
from pagehand.assistant._client.state import AssistantState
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

if TYPE_CHECKING:
    from pagehand.assistant._engine.completion import Completion, CompletionRequest, ModelAdapter
    from pagehand.assistant._engine.local_backend import LocalBackend
    from pagehand.assistant._engine.run import run_agent_loop, run_assistant_turn
    from pagehand.assistant._engine.tools import Tool, ToolContext, ToolSource, TurnToolSource, tool
    from pagehand.assistant._engine.transport_model import TransportModel
    from pagehand.assistant._storage.approvals import ApprovalAdapter, MemoryApprovals, PurgeableApprovals
    from pagehand.assistant._storage.attachments import AttachmentStorage, MemoryAttachments, StoredAttachment
    from pagehand.assistant._storage.conversations import (
        ConversationStorage,
        MemoryConversationStorage,
        PurgeableStorage,
    )

# Imported on first use, so that a page whose turns run on a server does not carry them.
_ON_DEMAND = {
    "ApprovalAdapter": "_storage.approvals",
    "AttachmentStorage": "_storage.attachments",
    "Completion": "_engine.completion",
    "CompletionRequest": "_engine.completion",
    "ConversationStorage": "_storage.conversations",
    "LocalBackend": "_engine.local_backend",
    "MemoryApprovals": "_storage.approvals",
    "MemoryAttachments": "_storage.attachments",
    "MemoryConversationStorage": "_storage.conversations",
    "ModelAdapter": "_engine.completion",
    "PurgeableApprovals": "_storage.approvals",
    "PurgeableStorage": "_storage.conversations",
    "StoredAttachment": "_storage.attachments",
    "Tool": "_engine.tools",
    "ToolContext": "_engine.tools",
    "ToolSource": "_engine.tools",
    "TransportModel": "_engine.transport_model",
    "TurnToolSource": "_engine.tools",
    "run_agent_loop": "_engine.run",
    "run_assistant_turn": "_engine.run",
    "tool": "_engine.tools",
}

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


def __getattr__(name: str) -> Any:
    return import_name(__name__, name, _ON_DEMAND)


def __dir__() -> list[str]:
    return sorted({*globals(), *_ON_DEMAND})
