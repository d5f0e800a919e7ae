"""One request, from start to end: accept it, let the responder work, and store how that ended.

However it ends, each call has a result or is waited for, and the listener gets exactly one last event.
"""

import asyncio
from contextlib import suppress
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController, Aborted
from pagehand.assistant.engine.files.attachments import check_sendable
from pagehand.assistant.engine.turns import admission
from pagehand.assistant.engine.turns.responder import Awaited, Responder, Turn
from pagehand.assistant.engine.turns.writer import RecordWriter
from pagehand.assistant.protocol import errors, history
from pagehand.assistant.protocol.approvals import Approval
from pagehand.assistant.protocol.errors import AssistantError, as_assistant_error
from pagehand.assistant.protocol.events import LastEventType
from pagehand.assistant.protocol.history import Cause
from pagehand.assistant.protocol.records import ToolCall
from pagehand.assistant.protocol.statuses import Ending, allows
from pagehand.assistant.protocol.turn_state import Asked
from pagehand.assistant.protocol.view import ConversationView
from pagehand.assistant.storage.conversations import ConversationStorage

#: The reason to abort a turn with when its process is going away. With any other reason, the user has stopped it.
SHUTDOWN = "shutdown"

#: For an error's code: how the turn ends, and what its open calls are told.
_FAILURES: dict[str, tuple[Ending, Cause]] = {
    errors.ABORTED: ("stop", history.STOPPED),
    errors.INTERRUPTED: ("interrupt", history.INTERRUPTED),
    errors.APPROVAL_EXPIRED: ("fail", history.EXPIRED),
}


async def open_questions(responder: Responder, writer: RecordWriter) -> list[Approval]:
    """The approvals that the user can answer. A turn that has moved on has none, whatever is still stored."""
    if not allows(writer.state.status, "decision"):
        return []
    return await responder.open_questions(writer.record, writer.state)


async def view_of(responder: Responder, writer: RecordWriter) -> ConversationView:
    questions = [] if writer.state.busy else await open_questions(responder, writer)
    return ConversationView.from_state(writer.record, writer.state, questions)


class TurnRunner:
    """Runs one request. `scope` owns `turn.signal`. `on_cancel` is the abort reason that a cancelled task counts as."""

    def __init__(
        self, turn: Turn, responder: Responder, storage: ConversationStorage, scope: AbortController, on_cancel: str
    ) -> None:
        self._turn, self._responder, self._storage = turn, responder, storage
        self._scope, self._on_cancel = scope, on_cancel
        self._writer, self._request, self._exchange = turn.writer, turn.request, responder.begin(turn)

    async def run(self) -> ConversationView:
        """A refusal raises before any event. A later failure is stored and sent as an event, and then raised."""
        writer, request, result = self._writer, self._request, self._request.action_result
        if admission.is_resend(self._turn):
            writer.emit("input_repeated", messageId=request.message_id)
            return await view_of(self._responder, writer)
        writer.emit_once_saved("turn_started")
        if result and admission.accept_late_result(self._turn, result):
            await writer.save()
            raise self._report(self._stored_failure())
        questions = await self._admit()
        writer.begin(request.kind, self._turn.limits["lease_ms"])
        if result and result.then == "pause" and not result.ends_turn:
            # This takes one save and not two, since the page may be gone as soon as it hears that its result is stored.
            await writer.end("pause", insist=False)
            writer.emit("turn_paused")
            return ConversationView(writer.record, "paused")
        # The page can send any other request again, but a decision has used up its approval by now.
        await writer.save(insist=request.kind == "decision")
        try:
            with writer.renewing(on_replaced=self._scope.abort):
                return await self._finish(await self._respond(questions))
        except asyncio.CancelledError:
            self._scope.abort(self._on_cancel)
            await self._fail(Aborted())
            raise
        except Exception as cause:
            error = await self._fail(cause)
            if error is cause:
                raise
            raise error from cause

    async def _admit(self) -> list[Approval]:
        """Accept the request in memory, or refuse it. Gives the questions that were open before it."""
        turn, request = self._turn, self._request
        if request.action_result:
            # The action has run. Its result is stored before anything else gets the chance to fail.
            admission.accept_result(turn, request.action_result)
            return []
        await self._exchange.prepare()
        questions = await open_questions(self._responder, self._writer)
        if request.input is not None:
            files = await turn.attachments.find(turn.context.owner, request.conversation_id, request.attachments)
            check_sendable(files)
            if turn.before_message:
                self._writer.require_free()  # A message that we would refuse anyway must not use up a quota.
                await turn.before_message()
            admission.accept_message(turn, self._exchange, request.input, files)
        elif request.resume_approval:
            await admission.accept_decision(turn, self._exchange, questions, request.resume_approval)
        else:
            admission.accept_retry(turn, questions)
        return questions

    async def _respond(self, earlier_questions: list[Approval]) -> Awaited:
        if result := self._request.action_result:
            if result.ends_turn:
                raise Aborted
            await self._exchange.prepare()
        if self._request.kind in ("message", "retry"):
            await self._turn.attachments.keep(self._writer.record)
        if earlier_questions and self._request.kind != "decision":
            await self._responder.discard_questions(self._writer.record)
        return await self._exchange.respond()

    async def _finish(self, awaited: Awaited) -> ConversationView:
        record = self._writer.record
        if awaited is None:
            self._writer.state.doubted = None
            await self._end("complete", "turn_completed")
            return ConversationView(record, "completed")
        self._turn.signal.raise_if_aborted()
        if isinstance(awaited, ToolCall):
            await self._end(
                "offer_call", "action_required", callId=awaited.id, name=awaited.name, args=awaited.arguments
            )
            return ConversationView(record, "action_required", pending_action=awaited)
        as_called = next(call for call in history.open_calls(record.messages) if call.id == awaited.call.id).arguments
        edited = None if jsondata.same(as_called, awaited.call.arguments) else awaited.call.arguments
        self._writer.state.asked = Asked(awaited.call.id, awaited.label, edited)
        ids = {"approvalId": awaited.id, "callId": awaited.call.id}
        await self._end(
            "ask_user", "approval_required", **ids, toolName=awaited.call.name, expiresAt=awaited.expires_at
        )
        return ConversationView(record, "approval_required", (awaited,))

    async def _end(self, ending: Ending, event: LastEventType, **data: Any) -> None:
        await self._writer.end(ending)
        self._writer.emit(event, **data)

    async def _fail(self, cause: Exception) -> AssistantError:
        if isinstance(cause, Aborted):
            error = errors.interrupted() if self._turn.signal.reason == SHUTDOWN else errors.stopped()
        else:
            error = as_assistant_error(cause)
        ending, told = _FAILURES.get(error.code, ("fail", history.FAILED))
        self._writer.wind_up(told)
        try:
            # After a storage failure the store has already had all the time that we give it.
            await self._writer.end(ending, error if ending == "fail" else None, insist=error.code != errors.STORAGE)
        except AssistantError as unsaved:
            error = errors.stopped() if await self._was_stopped_elsewhere(unsaved) else unsaved
        return self._report(error)

    async def _was_stopped_elsewhere(self, unsaved: AssistantError) -> bool:
        record = self._writer.record
        with suppress(AssistantError):
            if unsaved.code == errors.CONFLICT:
                return (await RecordWriter.open(self._storage, record.owner, record.id)).state.status == "aborted"
        return False

    def _stored_failure(self) -> AssistantError:
        """Why the turn was over when a late result came. That result corrects the record, and starts nothing."""
        state = self._writer.state
        return errors.stopped() if state.status == "aborted" else state.error or errors.interrupted()

    def _report(self, error: AssistantError) -> AssistantError:
        if error.code == errors.ABORTED:
            self._writer.emit("turn_aborted")
        else:
            self._writer.emit("turn_failed", **error.to_json())
        return error
