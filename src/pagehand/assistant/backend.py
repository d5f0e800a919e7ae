"""What a controller talks to. The methods mirror the server's routes, and raise only AssistantError."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, Unpack

from pagehand.assistant.approvals import ApprovalAdapter, MemoryApprovals
from pagehand.assistant.completion import ModelAdapter
from pagehand.assistant.context import AssistantContext, assert_assistant_context
from pagehand.assistant.events import EventListener
from pagehand.assistant.records import ConversationSummary
from pagehand.assistant.service import AssistantService
from pagehand.assistant.settings import Limits, Settings, check_limits
from pagehand.assistant.storage import ConversationStorage
from pagehand.assistant.toolbox import Toolset
from pagehand.assistant.tools import Tool, ToolExecutor, ToolSource
from pagehand.assistant.turn_request import TurnRequest
from pagehand.assistant.view import ConversationView

ContextData = AssistantContext | Mapping[str, Any]


class Backend(Protocol):
    async def turn(self, request: TurnRequest, on_event: EventListener) -> None:
        """Return when the turn is over or must wait. `turn_started` says that the request was accepted and stored."""

    async def claim(self, conversation_id: str, call_id: str, claim_id: str) -> bool:
        """True for one claim id only, however many tabs ask. Asking again with that id renews the claim."""

    async def stop(self, conversation_id: str) -> None: ...

    async def note_undo(self, conversation_id: str, call_ids: Sequence[str]) -> None: ...

    async def conversations(self) -> list[ConversationSummary]: ...

    async def load(self, conversation_id: str) -> ConversationView | None: ...

    async def delete(self, conversation_id: str) -> None: ...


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
