"""The ordinary responder: it alternates between asking a model and taking the calls of the model's reply."""

from collections.abc import Callable

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand.actions import ReversalCall
from pagehand.assistant.engine.replies.completion import ModelAdapter
from pagehand.assistant.engine.replies.pictures import show_attachment_tool
from pagehand.assistant.engine.replies.rounds import Rounds
from pagehand.assistant.engine.tools.calls import Calls
from pagehand.assistant.engine.tools.step import reverse_with_tool
from pagehand.assistant.engine.tools.toolbox import HostTools, Toolbox
from pagehand.assistant.engine.turns.responder import Awaited, Exchange, Turn
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.approvals import Approval
from pagehand.assistant.protocol.attachments import GIVES_FILES, refused_file
from pagehand.assistant.protocol.context import AssistantContext, Owner
from pagehand.assistant.protocol.errors import AssistantError, stored
from pagehand.assistant.protocol.fields import has_passed
from pagehand.assistant.protocol.history import last_reply_index, open_calls
from pagehand.assistant.protocol.records import ConversationRecord, Message
from pagehand.assistant.protocol.turn_request import ResumeApproval
from pagehand.assistant.protocol.turn_state import TurnState
from pagehand.assistant.storage.approvals import ApprovalAdapter
from pagehand.gate.reversal import UndoRefusal
from pagehand.messages import gettext


def check_model(model: object) -> None:
    if not callable(getattr(model, "complete", None)):
        raise TypeError("model must have a complete(request) method; wrap a transport in TransportModel")


class ModelResponder:
    """Answers with a model, the host's tools and the page's actions. Its questions wait in `approvals`."""

    def __init__(self, model: ModelAdapter, tools: HostTools, approvals: ApprovalAdapter) -> None:
        check_model(model)
        self.model, self.tools, self.approvals = model, tools, approvals

    async def open_questions(self, record: ConversationRecord, state: TurnState) -> list[Approval]:
        """An approval counts only while its call is the next to run. A crash can leave others behind."""
        calls = open_calls(record.messages)
        if not calls or state.mark:
            return []
        pending = await stored(self.approvals.list_pending(record.owner, record.id))
        return [approval for approval in pending if approval.call.id == calls[0].id]

    async def discard_questions(self, record: ConversationRecord) -> None:
        # Any other approval belongs to a later turn, which another worker has started meanwhile.
        answered = {message.tool_call_id for message in record.messages}
        await self._consume(record.owner, record.id, lambda approval: approval.call.id in answered)

    async def delete_questions(self, owner: Owner, conversation_id: str) -> None:
        await self._consume(owner, conversation_id, lambda approval: True)

    async def _consume(self, owner: Owner, conversation_id: str, is_spent: Callable[[Approval], bool]) -> None:
        for approval in filter(is_spent, await stored(self.approvals.list_pending(owner, conversation_id))):
            await stored(self.approvals.consume(owner, conversation_id, approval.id))

    async def reverse(
        self, context: AssistantContext, conversation_id: str, call_id: str, reversal: ReversalCall, signal: AbortSignal
    ) -> UndoRefusal | None:
        toolbox = Toolbox(self.tools, context, conversation_id)
        try:
            return await reverse_with_tool(toolbox, call_id, reversal, signal)
        finally:
            await toolbox.end_turn()

    def begin(self, turn: Turn) -> Exchange:
        return _ModelExchange(self, turn)


class _ModelExchange:
    def __init__(self, responder: ModelResponder, turn: Turn) -> None:
        self._turn, self._approvals, self._model = turn, responder.approvals, responder.model
        self._toolbox = Toolbox(
            responder.tools, turn.context, turn.request.conversation_id, turn.request.actions, turn.attachments
        )
        self._rounds = Rounds(turn, responder.model, self._toolbox)
        self._calls = Calls(turn, self._toolbox, responder.approvals)
        self._approved: Approval | None = None
        self._edited: Approval | None = None

    async def prepare(self) -> None:
        if self._turn.request.input is not None and not self._turn.writer.state.busy:
            await self._toolbox.end_turn()  # The turn before may have been left waiting.
        await self._toolbox.list_sources()

    def take_message(self, message: Message) -> Message:
        others = [attachment for attachment in message.attachments if attachment.is_picture]
        can_give = any(action["name"] == GIVES_FILES for action in self._turn.request.actions or ())
        if others and not (can_give or getattr(self._model, "takes_files", False)):
            raise refused_file(others[0].name, gettext("This assistant's model reads only text files."))
        return message

    async def take_decision(self, question: Approval, resume: ResumeApproval) -> bool:
        writer = self._turn.writer
        if resume.arguments is not None:  # Arguments that fail leave the question as it was.
            self._edited = await self._calls.edited(question, resume.arguments)
        approval = await stored(self._approvals.consume(writer.record.owner, writer.record.id, question.id))
        if not approval or jsondata.loads(approval.arguments_canonical) != approval.call.arguments:
            return False
        # Another program may have paused here. It had run none of these calls, and from now on we mark each one.
        writer.state.reply_id = writer.record.messages[last_reply_index(writer.record.messages) or 0].id
        if resume.decision == "approve":
            self._approved = approval
        elif resume.decision == "reject":
            self._turn.record_rejection(approval, resume.reason)
        return True

    async def respond(self) -> Awaited:
        may_go_on = False
        try:
            awaited = await self._take_rounds()
            may_go_on = awaited is not None
            return awaited
        except AssistantError as error:
            may_go_on = error.retryable
            raise
        finally:
            if not may_go_on:
                await self._toolbox.end_turn()

    async def _take_rounds(self) -> Awaited:
        messages = self._turn.writer.record.messages
        if (show := show_attachment_tool(messages)) and show.name not in self._toolbox.actions:
            self._toolbox.tools.setdefault(show.name, (show, show.compile_schema()))
        await self._toolbox.look_for_tables(messages)
        if self._edited:
            return await self._calls.ask(self._edited)
        if self._approved:
            if has_passed(self._approved.expires_at):
                message = gettext("This approval has expired, so nothing was run.")
                raise AssistantError(errors.APPROVAL_EXPIRED, message, retryable=True)
            await self._calls.take(self._approved.call, self._approved)
        if messages[-1].role == "assistant" and not messages[-1].tool_calls and not messages[-1].incomplete:
            return None  # The final reply was stored, and only the save of the turn's status had failed.
        while True:
            while calls := open_calls(messages):
                if awaited := await self._calls.take(calls[0]):
                    return awaited
            if not await self._rounds.ask():
                return None
