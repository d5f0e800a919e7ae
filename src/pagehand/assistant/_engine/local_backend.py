"""The backend that runs turns in the same process as its controller."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Unpack

from pagehand.assistant._engine.completion import ModelAdapter
from pagehand.assistant._engine.service import AssistantService
from pagehand.assistant._engine.settings import Limits, Settings, check_limits
from pagehand.assistant._engine.toolbox import Toolset
from pagehand.assistant._engine.tools import Tool, ToolExecutor, ToolSource
from pagehand.assistant._protocol.context import AssistantContext, assert_assistant_context
from pagehand.assistant._protocol.events import EventListener
from pagehand.assistant._protocol.records import ConversationSummary
from pagehand.assistant._protocol.turn_request import TurnRequest
from pagehand.assistant._protocol.view import ConversationView
from pagehand.assistant._storage.approvals import ApprovalAdapter, MemoryApprovals
from pagehand.assistant._storage.conversations import ConversationStorage

ContextData = AssistantContext | Mapping[str, Any]


class LocalBackend:
    """Runs the loop in this process. `context` may be a function, which is read for each request.

    `limits` are `budget`, `max_iterations`, `max_retries`, `approval_ttl_ms` and `lease_ms`.
    """

    def __init__(
        self,
        *,
        context: ContextData | Callable[[], ContextData],
        model: ModelAdapter,
        storage: ConversationStorage,
        approvals: ApprovalAdapter | None = None,
        tools: Sequence[Tool | ToolSource] = (),
        execute_tool: ToolExecutor | None = None,
        **limits: Unpack[Limits],
    ) -> None:
        check_limits(limits)
        self._read_context = context if callable(context) else lambda: context
        self._context()
        toolset = Toolset(tools, execute_tool, can_ask=approvals is not None)
        approvals = MemoryApprovals() if approvals is None else approvals
        # A reload ends a turn that runs in the page, and the next page waits this long to be sure of it.
        limits.setdefault("lease_ms", 3_000)
        settings = Settings(model=model, toolset=toolset, storage=storage, approvals=approvals, **limits)
        self._service = AssistantService(settings)

    def _context(self) -> AssistantContext:
        return assert_assistant_context(self._read_context())

    async def turn(self, request: TurnRequest, on_event: EventListener) -> None:
        await self._service.turn(self._context(), request, on_event)

    async def claim(self, conversation_id: str, call_id: str, claim_id: str) -> bool:
        return await self._service.claim(self._context().owner, conversation_id, call_id, claim_id)

    async def stop(self, conversation_id: str) -> None:
        await self._service.stop(self._context().owner, conversation_id)

    async def note_undo(self, conversation_id: str, call_ids: Sequence[str]) -> None:
        await self._service.note_undo(self._context().owner, conversation_id, call_ids)

    async def conversations(self) -> list[ConversationSummary]:
        return await self._service.conversations(self._context().owner)

    async def load(self, conversation_id: str) -> ConversationView | None:
        return await self._service.load(self._context().owner, conversation_id)

    async def delete(self, conversation_id: str) -> None:
        await self._service.delete(self._context().owner, conversation_id)
