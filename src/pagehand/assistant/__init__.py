"""Assistant turns with durable, single-use approvals, and a controller for a chat surface. Runs anywhere."""

from typing import TYPE_CHECKING, Any

from pagehand._shared.on_demand import import_name
from pagehand.assistant.client import AssistantController, AssistantState, Question, ServerBackend, Step
from pagehand.assistant.protocol.approvals import Approval
from pagehand.assistant.protocol.attachments import AttachedFile, Attachment
from pagehand.assistant.protocol.backend import (
    AttachmentBackend,
    Backend,
    RatingBackend,
    RenamingBackend,
    ReversingBackend,
    TableBackend,
    WindowedBackend,
)
from pagehand.assistant.protocol.context import AssistantContext, Owner, assert_assistant_context
from pagehand.assistant.protocol.errors import AssistantError, ModelError
from pagehand.assistant.protocol.events import Event
from pagehand.assistant.protocol.records import ConversationRecord, ConversationSummary, Message, ToolCall
from pagehand.assistant.protocol.turn_request import ActionResult, ResumeApproval, TurnRequest
from pagehand.assistant.protocol.view import ConversationView, MessageWindow

if TYPE_CHECKING:
    from pagehand.assistant.engine import (
        Completion,
        CompletionRequest,
        LocalBackend,
        ModelAdapter,
        Tool,
        ToolContext,
        ToolSource,
        TransportModel,
        TurnToolSource,
        run_agent_loop,
        run_assistant_turn,
        tool,
    )
    from pagehand.assistant.storage.approvals import ApprovalAdapter, MemoryApprovals, PurgeableApprovals
    from pagehand.assistant.storage.attachments import AttachmentStorage, MemoryAttachments, StoredAttachment
    from pagehand.assistant.storage.conversations import (
        ConversationStorage,
        MemoryConversationStorage,
        PurgeableStorage,
    )

# Imported on first use, so that a page whose turns run on a server does not carry them.
_ON_DEMAND = {
    "ApprovalAdapter": "storage.approvals",
    "AttachmentStorage": "storage.attachments",
    "Completion": "engine",
    "CompletionRequest": "engine",
    "ConversationStorage": "storage.conversations",
    "LocalBackend": "engine",
    "MemoryApprovals": "storage.approvals",
    "MemoryAttachments": "storage.attachments",
    "MemoryConversationStorage": "storage.conversations",
    "ModelAdapter": "engine",
    "PurgeableApprovals": "storage.approvals",
    "PurgeableStorage": "storage.conversations",
    "StoredAttachment": "storage.attachments",
    "Tool": "engine",
    "ToolContext": "engine",
    "ToolSource": "engine",
    "TransportModel": "engine",
    "TurnToolSource": "engine",
    "run_agent_loop": "engine",
    "run_assistant_turn": "engine",
    "tool": "engine",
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
    "TableBackend",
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
