"""The backend for an AG-UI agent. The agent is only a responder: claims, stops and storage are the engine's."""

from hashlib import sha256

from pagehand._shared.abort import AbortSignal
from pagehand._shared.jsondata import mend
from pagehand.actions import ReversalCall
from pagehand.assistant.agui.agent import Agent
from pagehand.assistant.agui.exchange import AgentExchange
from pagehand.assistant.agui.thread import Thread
from pagehand.assistant.engine import Exchange, ResponderBackend, Turn
from pagehand.assistant.protocol.approvals import Approval
from pagehand.assistant.protocol.context import AssistantContext, Owner
from pagehand.assistant.protocol.headers import Headers
from pagehand.assistant.protocol.records import ConversationRecord
from pagehand.assistant.protocol.turn_state import TurnState
from pagehand.assistant.storage.attachments import AttachmentStorage
from pagehand.assistant.storage.conversations import ConversationStorage, MemoryConversationStorage
from pagehand.gate.reversal import UndoRefusal
from pagehand.model import HttpClient


class AguiBackend(ResponderBackend):
    """Talks to the AG-UI agent at `url`. `headers` may be a function, which is read for each run.

    AG-UI has no way to list or load threads, so they are kept in `storage`, apart for each `url` and `user_id`.
    Without a store for `attachments`, it takes no files.

    Each run has the conversation's id as `threadId`, the page's manifest as `tools`, its context as `context`, the
    whole thread as `messages`, and the `state` that the agent last sent. Activity, step and custom events are
    not shown.

    The page calls of a run are those in `pendingToolCallIds` or, without that list, its calls to page actions that got
    no result. An id that names no open call fails the run. List a call that comes only in a snapshot: unlisted, it
    does not run if it could be an earlier call under another id.

    An interrupt is answered by its `responseSchema`:

    - An object with `approved` gets `{approved}`, with the user's `reason` and `editedArgs` if it has those fields.
    - A boolean gets true or false.
    - With no schema, a yes is `{approved: true}` and a no is the status "cancelled".

    Typing or stopping cancels every open interrupt, and so does its `expiresAt`. A time without a zone is read as UTC,
    and one that is not ISO 8601 has passed.

    After the resume, an approved page call runs once if the agent lists it or streams it again, and a rejected one
    never does. An id that the agent gives to another tool is a new call, to which the decision does not pass. The same
    id and tool with other arguments fails the run.
    """

    def __init__(
        self,
        *,
        url: str,
        http: HttpClient,
        headers: Headers = None,
        storage: ConversationStorage | None = None,
        user_id: str | None = None,
        attachments: AttachmentStorage | None = None,
    ) -> None:
        if storage is not None and user_id is None:
            raise TypeError('A storage needs a user_id, or its users would share their threads. For one, give "local"')
        responder = _AgentResponder(Agent(url, http, headers))
        # The engine reads only the owner from this. The agent has its own prompt, model and permissions.
        context = AssistantContext(
            app_key=f"agui:{sha256(mend(url).encode()).hexdigest()[:32]}",
            identity={"userId": "local" if user_id is None else user_id},
        )
        super().__init__(
            responder, context, MemoryConversationStorage() if storage is None else storage, {}, attachments
        )


class _AgentResponder:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    async def open_questions(self, record: ConversationRecord, state: TurnState) -> list[Approval]:
        question = Thread.of(record).question() if state.status == "approval_required" else None
        return [question] if question else []

    async def discard_questions(self, record: ConversationRecord) -> None:
        """An agent's questions live in the record, and close with their calls."""

    async def delete_questions(self, owner: Owner, conversation_id: str) -> None:
        """They went with the record."""

    async def reverse(
        self, context: AssistantContext, conversation_id: str, call_id: str, reversal: ReversalCall, signal: AbortSignal
    ) -> UndoRefusal | None:
        return "gone"  # An agent's tools record no reversals here.

    def begin(self, turn: Turn) -> Exchange:
        return AgentExchange(self._agent, turn)
