"""The seam between a turn's rules and whoever answers the user: a model with tools, or someone else's agent.

The engine accepts or refuses each request, holds the lease, settles claims and stops, and closes the calls that are
left open. A responder only produces replies and results, and says what the turn must wait for.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Protocol

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand.actions import ReversalCall
from pagehand.assistant.engine.files.attachments import Attachments
from pagehand.assistant.engine.limits import Limits
from pagehand.assistant.engine.turns.writer import RecordWriter
from pagehand.assistant.protocol.approvals import Approval
from pagehand.assistant.protocol.context import AssistantContext, Owner
from pagehand.assistant.protocol.errors import budget_exhausted
from pagehand.assistant.protocol.history import Outcome, refused
from pagehand.assistant.protocol.records import ConversationRecord, Message, ToolCall
from pagehand.assistant.protocol.turn_request import ResumeApproval, TurnRequest
from pagehand.assistant.protocol.turn_state import Mark, TurnState
from pagehand.gate.refusals import Refusal
from pagehand.gate.reversal import UndoRefusal

#: What a turn waits for: the user's decision on an approval, or the page's result of a call. None if it is complete.
Awaited = Approval | ToolCall | None


@dataclass(frozen=True, slots=True)
class Turn:
    """What a responder works with, for one request. `signal` aborts when the turn is stopped."""

    request: TurnRequest
    context: AssistantContext
    limits: Limits
    signal: AbortSignal
    writer: RecordWriter
    #: The host's say on a new message, which it refuses by raising. A resend of a stored message never gets here.
    before_message: Callable[[], Awaitable[None]] | None = None
    attachments: Attachments = field(default_factory=Attachments)
    #: Returns once the host's audit has heard every event so far. A tool waits for it, so no crash can hide its run.
    audited: Callable[[], Awaitable[None]] | None = None

    def count_round(self) -> None:
        """Call this before each request to a model or an agent. Raises once the user's message has had its rounds."""
        if self.writer.state.rounds >= self.limits["max_iterations"]:
            raise budget_exhausted(self.limits["max_iterations"])
        self.writer.state.rounds += 1

    def stream_reasoning(self, delta: str) -> None:
        """Keep a piece of reasoning for the coming reply, and send it to a client that asked for it."""
        self.writer.stream_reasoning(delta, to_listener=self.request.reasoning)

    def offer_to_page(self, call: ToolCall) -> ToolCall | None:
        """Mark the call as the page's to run, and give it. One that the page could not run is answered here."""
        self.signal.raise_if_aborted()
        try:
            check_callable(call, is_offered=any(action["name"] == call.name for action in self.request.actions))
        except Refusal as refusal:
            self.writer.answer_in_order(call, refused(call, refusal), None)
            return None
        self.writer.state.mark = Mark(call.id, "offered")
        return call

    def record_rejection(self, approval: Approval, reason: str | None) -> None:
        call = approval.call
        message = "The user rejected this call, so it was not run and nothing was changed. Do not try it again unasked."
        self.writer.emit_once_saved("approval_rejected", approvalId=approval.id, callId=call.id, toolName=call.name)
        self.writer.answer(call, Outcome.error("declined", "user", message, userReason=reason or None), approval.label)


def check_callable(call: ToolCall, *, is_offered: bool) -> None:
    """Refuse a call whose arguments are not a JSON object, or that names nothing which the model was offered."""
    if not isinstance(call.arguments, dict):
        try:
            if isinstance(call.arguments, str):
                jsondata.loads(call.arguments)
        except jsondata.JsonError as error:
            raise Refusal("invalid_args", problems=f"the text of the arguments {error}") from None
        raise Refusal("invalid_args", problems="the arguments must be a JSON object")
    if not is_offered:
        raise Refusal("unsupported")


class Exchange(Protocol):
    """A responder's work on one request."""

    async def prepare(self) -> None:
        """Get ready to respond, or raise AssistantError to refuse the request."""

    def take_message(self, message: Message) -> Message:
        """Give the user's new message as it is to be stored. The responder may keep its own notes in `metadata`."""

    async def take_decision(self, question: Approval, resume: ResumeApproval) -> bool:
        """Use up the question, and note the user's answer. False if someone else has used it first."""

    async def respond(self) -> Awaited:
        """Add replies and results to the record, until the turn is complete or must wait."""


class Responder(Protocol):
    """Whoever answers the users of one backend."""

    async def open_questions(self, record: ConversationRecord, state: TurnState) -> list[Approval]:
        """The approvals that the user can answer now."""

    async def discard_questions(self, record: ConversationRecord) -> None:
        """Forget the stored approvals whose calls are no longer open in `record`."""

    async def delete_questions(self, owner: Owner, conversation_id: str) -> None:
        """Forget every stored approval of a conversation that was deleted."""

    async def reverse(
        self, context: AssistantContext, conversation_id: str, call_id: str, reversal: ReversalCall, signal: AbortSignal
    ) -> UndoRefusal | None:
        """Run a reversal that one of its own tools recorded. Raises AssistantError only if nothing was changed."""

    def begin(self, turn: Turn) -> Exchange:
        """Start the work on one request. Nothing has been checked or stored yet."""
