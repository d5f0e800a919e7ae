"""The backend for an AG-UI agent. Only the turn differs from a local one: claims, stops and storage are the same."""

import asyncio

from pagehand._shared.abort import AbortController
from pagehand.assistant._client.server_backend import Headers
from pagehand.assistant._engine.completion import Completion, CompletionRequest
from pagehand.assistant._engine.local_backend import LocalBackend
from pagehand.assistant._engine.service import AssistantService
from pagehand.assistant._engine.settings import Settings
from pagehand.assistant._engine.writer import Ledger
from pagehand.assistant._protocol.context import AssistantContext, Owner
from pagehand.assistant._protocol.events import EventListener
from pagehand.assistant._protocol.turn_request import TurnRequest
from pagehand.assistant._protocol.view import ConversationView
from pagehand.assistant._storage.conversations import ConversationStorage, MemoryConversationStorage
from pagehand.assistant.agui.agent import Agent
from pagehand.assistant.agui.thread import Thread
from pagehand.assistant.agui.turn import AgentTurn
from pagehand.model import HttpClient
from pagehand.model._digest import sha256


class AguiBackend(LocalBackend):
    """`headers` may be a function, sync or async, which is read for each run.

    AG-UI has no way to list or load threads, so they are kept in `storage`, apart for each `url` and `user_id`.
    """

    def __init__(
        self,
        *,
        url: str,
        http: HttpClient,
        headers: Headers = None,
        storage: ConversationStorage | None = None,
        user_id: str = "local",
    ) -> None:
        agent = Agent(url, http, headers)
        # Only its owner is read. The agent has its own prompt, model and permissions.
        context = AssistantContext(
            app_key=f"agui:{sha256(url)[:32]}",
            identity={"userId": user_id},
            system_prompt_fragment="unused",
            current_page="unused",
            user_permissions=(),
            tool_transport={"kind": "in-process"},
        )
        storage = MemoryConversationStorage() if storage is None else storage
        super().__init__(context=context, model=_NoModel(), storage=storage)
        self._service = _AgentService(self._service._settings, agent)


class _NoModel:
    async def complete(self, request: CompletionRequest) -> Completion:
        raise RuntimeError("An AG-UI agent calls its own model")


class _AgentService(AssistantService):
    def __init__(self, settings: Settings, agent: Agent) -> None:
        super().__init__(settings)
        self._agent = agent

    async def turn(self, context: AssistantContext, request: TurnRequest, on_event: EventListener) -> None:
        ended, scope = asyncio.get_running_loop().create_future(), AbortController()
        self._running[ended] = context.owner, request.conversation_id, scope
        try:
            ledger = await Ledger.open(self._settings.storage, context.owner, request.conversation_id, on_event)
            await AgentTurn(self._agent, self._settings, context, request, scope, ledger).run()
        finally:
            del self._running[ended]
            ended.set_result(None)

    async def load(self, owner: Owner, conversation_id: str) -> ConversationView | None:
        ledger = await Ledger.open(self._settings.storage, owner, conversation_id)
        if not ledger.exists:
            return None
        if ledger.state.status == "approval_required" and (question := Thread.of(ledger.record).question()):
            return ConversationView(ledger.record, "approval_required", (question,))
        return await ConversationView.of(ledger, self._settings.approvals)
