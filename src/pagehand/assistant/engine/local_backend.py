"""The backends that run turns in the same process as their controller."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Unpack

from pagehand.actions import UndoResult
from pagehand.assistant.engine.limits import Limits, with_defaults
from pagehand.assistant.engine.replies.completion import ModelAdapter
from pagehand.assistant.engine.replies.model_responder import ModelResponder
from pagehand.assistant.engine.service import AssistantService
from pagehand.assistant.engine.tools.definition import Tool, ToolExecutor, ToolSource
from pagehand.assistant.engine.tools.toolbox import HostTools
from pagehand.assistant.engine.turns.responder import Responder
from pagehand.assistant.protocol.attachments import Attachment
from pagehand.assistant.protocol.checkpoints import Checkpoint
from pagehand.assistant.protocol.context import AssistantContext, assert_assistant_context
from pagehand.assistant.protocol.events import EventListener
from pagehand.assistant.protocol.records import ConversationSummary
from pagehand.assistant.protocol.turn_request import TurnRequest
from pagehand.assistant.protocol.view import ConversationView
from pagehand.assistant.storage.approvals import ApprovalAdapter, MemoryApprovals
from pagehand.assistant.storage.attachments import AttachmentStorage, MemoryAttachments
from pagehand.assistant.storage.conversations import ConversationStorage, MemoryConversationStorage

ContextData = AssistantContext | Mapping[str, Any]

#: A reload ends a turn that runs in the page, and the next page must wait for the lease to be sure of that.
_LEASE_MS = 3_000


class ResponderBackend:
    """The `Backend` for any `Responder`. `context` may be a function, which is read for each request."""

    def __init__(
        self,
        responder: Responder,
        context: ContextData | Callable[[], ContextData],
        storage: ConversationStorage,
        limits: Limits,
        attachments: AttachmentStorage | None = None,
    ) -> None:
        limits = with_defaults(Limits(lease_ms=_LEASE_MS) | limits)
        self._service = AssistantService(responder, storage, limits, attachments)
        self._read_context = context if callable(context) else lambda: context
        self._context()  # A context that is not valid is refused now, and not at the first message.

    def _context(self) -> AssistantContext:
        return assert_assistant_context(self._read_context())

    async def turn(self, request: TurnRequest, on_event: EventListener) -> None:
        await self._service.turn(self._context(), request, on_event)

    async def claim(self, conversation_id: str, call_id: str, claim_id: str) -> bool:
        return await self._service.claim(self._context().owner, conversation_id, call_id, claim_id)

    async def checkpoint(self, conversation_id: str, call_id: str, claim_id: str, checkpoint: Checkpoint) -> bool:
        return await self._service.claim(self._context().owner, conversation_id, call_id, claim_id, checkpoint)

    async def stop(self, conversation_id: str) -> None:
        await self._service.stop(self._context().owner, conversation_id)

    async def note_undo(self, conversation_id: str, call_ids: Sequence[str]) -> None:
        await self._service.note_undo(self._context().owner, conversation_id, call_ids)

    async def reverse(self, conversation_id: str, call_id: str) -> UndoResult:
        return await self._service.reverse(self._context(), conversation_id, call_id)

    async def claim_reversal(self, conversation_id: str, call_id: str) -> UndoResult:
        return await self._service.claim_reversal(self._context().owner, conversation_id, call_id)

    async def skip_reversal(self, conversation_id: str, call_id: str) -> None:
        await self._service.skip_reversal(self._context().owner, conversation_id, call_id)

    async def rename(self, conversation_id: str, title: str) -> None:
        await self._service.rename(self._context().owner, conversation_id, title)

    async def conversations(self) -> list[ConversationSummary]:
        return await self._service.conversations(self._context().owner)

    async def search(self, text: str, conversation_ids: Sequence[str]) -> dict[str, str]:
        return await self._service.search(self._context().owner, text, conversation_ids)

    async def load(self, conversation_id: str) -> ConversationView | None:
        return await self._service.load(self._context().owner, conversation_id)

    async def delete(self, conversation_id: str) -> None:
        await self._service.delete(self._context().owner, conversation_id)

    async def upload(self, conversation_id: str, name: str, data: bytes) -> Attachment:
        return await self._service.attachments.upload(self._context().owner, conversation_id, name, data)

    async def upload_any(self, conversation_id: str, name: str, data: bytes) -> Attachment:
        return await self._service.attachments.upload(self._context().owner, conversation_id, name, data, any_kind=True)

    async def download(self, conversation_id: str, attachment_id: str) -> bytes:
        return (await self._service.attachments.download(self._context().owner, conversation_id, attachment_id)).data

    async def discard_upload(self, conversation_id: str, attachment_id: str) -> None:
        await self._service.attachments.discard(self._context().owner, conversation_id, attachment_id)

    async def query_tables(self, conversation_id: str, sql: str) -> bytes:
        return await self._service.query_tables(self._context().owner, conversation_id, sql)

    async def save_table(self, conversation_id: str, name: str | None, table: bytes) -> dict[str, Any]:
        return await self._service.save_table(self._context().owner, conversation_id, name, table)


class LocalBackend(ResponderBackend):
    """Runs turns with a model and tools in this process, such as in the page itself.

    `context` may be a function, which is read for each request. `limits` are `budget`, `max_iterations`,
    `max_retries`, `approval_ttl_ms`, `undo_ttl_ms`, `lease_ms` and `attachment_quota_bytes`.

    Without a `storage`, conversations, approvals and files are all kept in memory, and end with the backend. With one,
    a tool that asks needs `approvals` too, and files need `attachments`, since they must last as long as it does.
    """

    def __init__(
        self,
        *,
        context: ContextData | Callable[[], ContextData],
        model: ModelAdapter,
        storage: ConversationStorage | None = None,
        approvals: ApprovalAdapter | None = None,
        tools: Sequence[Tool | ToolSource] = (),
        execute_tool: ToolExecutor | None = None,
        attachments: AttachmentStorage | None = None,
        **limits: Unpack[Limits],
    ) -> None:
        with_defaults(limits)  # A misspelt option is named before it can cause a stranger error.
        if storage is None:
            storage = MemoryConversationStorage()
            approvals = MemoryApprovals() if approvals is None else approvals
            attachments = MemoryAttachments() if attachments is None else attachments
        host_tools = HostTools(tools, execute_tool, can_ask=approvals is not None)
        responder = ModelResponder(model, host_tools, MemoryApprovals() if approvals is None else approvals)
        super().__init__(responder, context, storage, limits, attachments)
