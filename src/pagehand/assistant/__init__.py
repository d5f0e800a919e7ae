"""Assistant turns with durable, single-use approvals, and a controller for a chat surface. Runs anywhere."""

from typing import TYPE_CHECKING

from pagehand._shared.on_demand import offer_on_demand
from pagehand.assistant.client import (
    AssistantController as AssistantController,
    AssistantState as AssistantState,
    Question as Question,
    ServerBackend as ServerBackend,
    Step as Step,
)
from pagehand.assistant.protocol.approvals import Approval as Approval
from pagehand.assistant.protocol.attachments import AttachedFile as AttachedFile, Attachment as Attachment
from pagehand.assistant.protocol.backend import (
    AttachmentBackend as AttachmentBackend,
    Backend as Backend,
    CheckpointBackend as CheckpointBackend,
    RatingBackend as RatingBackend,
    RenamingBackend as RenamingBackend,
    ReversingBackend as ReversingBackend,
    SearchingBackend as SearchingBackend,
    TableBackend as TableBackend,
    WindowedBackend as WindowedBackend,
)
from pagehand.assistant.protocol.context import (
    AssistantContext as AssistantContext,
    Owner as Owner,
    assert_assistant_context as assert_assistant_context,
)
from pagehand.assistant.protocol.errors import AssistantError as AssistantError, ModelError as ModelError
from pagehand.assistant.protocol.events import Event as Event
from pagehand.assistant.protocol.records import (
    ConversationRecord as ConversationRecord,
    ConversationSummary as ConversationSummary,
    Message as Message,
    ToolCall as ToolCall,
)
from pagehand.assistant.protocol.search import SearchResult as SearchResult
from pagehand.assistant.protocol.turn_request import (
    ActionResult as ActionResult,
    ResumeApproval as ResumeApproval,
    TurnRequest as TurnRequest,
)
from pagehand.assistant.protocol.view import ConversationView as ConversationView, MessageWindow as MessageWindow

if TYPE_CHECKING:
    from pagehand.assistant.engine import (
        Completion as Completion,
        CompletionRequest as CompletionRequest,
        LocalBackend as LocalBackend,
        ModelAdapter as ModelAdapter,
        Tool as Tool,
        ToolContext as ToolContext,
        ToolSource as ToolSource,
        TransportModel as TransportModel,
        TurnToolSource as TurnToolSource,
        run_agent_loop as run_agent_loop,
        run_assistant_turn as run_assistant_turn,
        tool as tool,
    )
    from pagehand.assistant.storage.approvals import (
        ApprovalAdapter as ApprovalAdapter,
        MemoryApprovals as MemoryApprovals,
        PurgeableApprovals as PurgeableApprovals,
    )
    from pagehand.assistant.storage.attachments import (
        AttachmentStorage as AttachmentStorage,
        MemoryAttachments as MemoryAttachments,
        StoredAttachment as StoredAttachment,
    )
    from pagehand.assistant.storage.conversations import (
        ConversationStorage as ConversationStorage,
        MemoryConversationStorage as MemoryConversationStorage,
        PurgeableStorage as PurgeableStorage,
    )

# Imported on first use, so that a page whose turns run on a server does not carry them.
_ON_DEMAND = {
    "engine": "Completion CompletionRequest LocalBackend ModelAdapter Tool ToolContext ToolSource "
    "TransportModel TurnToolSource run_agent_loop run_assistant_turn tool",
    "storage.approvals": "ApprovalAdapter MemoryApprovals PurgeableApprovals",
    "storage.attachments": "AttachmentStorage MemoryAttachments StoredAttachment",
    "storage.conversations": "ConversationStorage MemoryConversationStorage PurgeableStorage",
}
__getattr__ = offer_on_demand(__name__, _ON_DEMAND)
