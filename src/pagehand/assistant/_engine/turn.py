"""The turn: open it, then alternate calls and rounds. However it ends, each call has a result or is waited for."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController, Aborted
from pagehand.assistant._engine import admission as openings
from pagehand.assistant._engine.calls import Calls
from pagehand.assistant._engine.rounds import Rounds
from pagehand.assistant._engine.settings import Settings
from pagehand.assistant._engine.toolbox import Toolbox
from pagehand.assistant._engine.writer import Ledger
from pagehand.assistant._protocol import errors
from pagehand.assistant._protocol.approvals import Approval
from pagehand.assistant._protocol.context import AssistantContext
from pagehand.assistant._protocol.errors import AssistantError, stored
from pagehand.assistant._protocol.events import EventListener
from pagehand.assistant._protocol.fields import has_passed
from pagehand.assistant._protocol.history import open_calls
from pagehand.assistant._protocol.records import ToolCall
from pagehand.assistant._protocol.turn_request import TurnRequest
from pagehand.assistant._protocol.view import ConversationView

logger = logging.getLogger("pagehand")


async def run_turn(
    settings: Settings,
    context: AssistantContext,
    request: TurnRequest,
    scope: AbortController,
    on_event: EventListener | None,
) -> ConversationView:
    """A refusal raises before any event. A later failure is stored and sent as an event, then raised."""
    toolbox = Toolbox(settings.toolset, request, context)
    if not request.action_result:  # A result is saved first: its action has run, whatever fails next.
        await toolbox.list_sources()
    ledger = await Ledger.open(settings.storage, context.owner, request.conversation_id, on_event)
    return await _Turn(settings, context, request, scope, toolbox, ledger).run()


class _Turn:
    def __init__(
        self,
        settings: Settings,
        context: AssistantContext,
        request: TurnRequest,
        scope: AbortController,
        toolbox: Toolbox,
        ledger: Ledger,
    ) -> None:
        self.settings, self.request, self.scope, self.toolbox, self.ledger = settings, request, scope, toolbox, ledger
        self.rounds = Rounds(settings, ledger, toolbox, context, request, scope.signal)
        self.calls = Calls(settings, ledger, toolbox, context, scope.signal)
        self.approved: Approval | None = None
        self.superseded: list[Approval] = []

    async def run(self) -> ConversationView:
        ledger = self.ledger
        ledger.emit_once_saved("turn_started")
        if not await self.open():
            # A resend: the message was stored the first time, and its turn is left as it stands.
            return await ConversationView.of(ledger, self.settings.approvals)
        result = self.request.action_result
        if result and result.then == "pause" and not result.ended_by_stop:
            # In one save, since the page may be gone as soon as it hears that its result is stored.
            return await self.finish("paused", "turn_paused")
        ledger.take_lease(self.settings.lease_ms)
        await ledger.save()
        try:
            with ledger.renewing(on_replaced=self.scope.abort):
                return await self.advance()
        except asyncio.CancelledError:
            await self.fail(Aborted())
            raise
        except Exception as cause:
            error = await self.fail(cause)
            if error is cause:
                raise
            raise error from cause

    async def open(self) -> bool:
        request, ledger, approvals = self.request, self.ledger, self.settings.approvals
        if request.input is not None:
            message_id, text = str(request.message_id), jsondata.mend(request.input)
            if openings.stored_before(ledger, message_id, text):
                ledger.emit("input_repeated", messageId=message_id)
                return False
            self.superseded = await openings.answerable(approvals, ledger.record, ledger.state)
            openings.accept_input(ledger, message_id, text)
        elif resume := request.resume_approval:
            approval = await openings.consume_approval(ledger, approvals, resume)
            if resume.decision == "reject":
                openings.accept_rejection(ledger, approval, resume.reason)
            else:
                self.approved = approval
        elif request.action_result:
            openings.accept_action_result(ledger, request.action_result)
        else:
            await openings.accept_retry(ledger, approvals)
        return True

    async def advance(self) -> ConversationView:
        ledger, result = self.ledger, self.request.action_result
        for approval in self.superseded:
            await stored(self.settings.approvals.consume(ledger.record.owner, ledger.record.id, approval.id))
        if result and (result.then == "stop" or result.ended_by_stop):
            raise Aborted
        await self.toolbox.list_sources()
        if self.approved:
            if has_passed(self.approved.expires_at):
                message = "This approval has expired, so nothing was run."
                raise AssistantError(errors.APPROVAL_EXPIRED, message, retryable=True)
            await self.calls.take(self.approved.call, self.approved)
        last = ledger.record.messages[-1]
        if last.role == "assistant" and not last.tool_calls and not last.incomplete:
            return await self.finish("completed", "turn_completed")  # Only the save of this status had failed.
        while True:
            while calls := open_calls(ledger.record.messages):
                if awaited := await self.calls.take(calls[0]):
                    return await self.wait_for(awaited)
            if not await self.rounds.ask():
                return await self.finish("completed", "turn_completed")

    async def wait_for(self, awaited: Approval | ToolCall) -> ConversationView:
        record = self.ledger.record
        self.scope.signal.raise_if_aborted()
        if isinstance(awaited, ToolCall):
            data = {"callId": awaited.id, "name": awaited.name, "args": awaited.arguments}
            await self.finish("action_required", "action_required", **data)
            return ConversationView(record, "action_required", pending_action=awaited)
        data = {"approvalId": awaited.id, "callId": awaited.call.id, "toolName": awaited.call.name}
        await self.finish("approval_required", "approval_required", **data, expiresAt=awaited.expires_at)
        return ConversationView(record, "approval_required", (awaited,))

    async def finish(self, status: str, event: str, **data: Any) -> ConversationView:
        await self.ledger.release(status)
        self.ledger.emit(event, **data)
        return ConversationView(self.ledger.record, status)

    async def fail(self, cause: Exception) -> AssistantError:
        ledger, error = self.ledger, _as_assistant_error(cause)
        stopped = error.code == errors.ABORTED
        self.rounds.keep_partial_text()
        ledger.close_open_calls(*_CLOSINGS.get(error.code, ("failed", "the turn failed")))
        try:
            await (ledger.release("aborted") if stopped else ledger.release("failed", error))
        except AssistantError as unsaved:
            error = _as_assistant_error(Aborted()) if await self.stopped_elsewhere(unsaved) else unsaved
        if error.code == errors.ABORTED:
            ledger.emit("turn_aborted")
        else:
            ledger.emit("turn_failed", **error.to_json())
        return error

    async def stopped_elsewhere(self, unsaved: AssistantError) -> bool:
        record = self.ledger.record
        with suppress(AssistantError):
            if unsaved.code == errors.CONFLICT:
                return (await Ledger.open(self.settings.storage, record.owner, record.id)).state.status == "aborted"
        return False


_CLOSINGS = {
    errors.ABORTED: openings.STOPPED,
    errors.APPROVAL_EXPIRED: ("expired", "the user's approval came after the question had expired"),
}


def _as_assistant_error(cause: Exception) -> AssistantError:
    if isinstance(cause, AssistantError):
        return cause
    if isinstance(cause, Aborted):
        return AssistantError(errors.ABORTED, "The turn was stopped.")
    logger.error("A turn failed", exc_info=cause)
    return AssistantError(errors.INTERNAL, f"The turn failed ({type(cause).__name__}).", retryable=True)
