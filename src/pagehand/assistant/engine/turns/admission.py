"""Accepts or refuses what a page asks of a turn: a message, a decision, a page call's result, or a retry.

Each function refuses before it changes anything. What it changes is only in memory, for `turn.py` to save.
"""

from typing import Any

from pagehand._shared import jsondata
from pagehand.assistant.engine.turns.responder import Exchange, Turn
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.approvals import Approval
from pagehand.assistant.protocol.attachments import Attachment
from pagehand.assistant.protocol.errors import AssistantError, bad_request, conflict
from pagehand.assistant.protocol.fields import present
from pagehand.assistant.protocol.history import EXPIRED, INTERRUPTED, SUPERSEDED, open_calls, result_message
from pagehand.assistant.protocol.records import Message, ToolCall
from pagehand.assistant.protocol.reversals import reversal_notes
from pagehand.assistant.protocol.statuses import next_status
from pagehand.assistant.protocol.turn_request import ActionResult, ResumeApproval
from pagehand.messages import gettext, in_place_of

_MAX_TITLE_CHARS = 60


def is_resend(turn: Turn) -> bool:
    """Whether the request's message was stored before, by a request whose answer the page never got."""
    request = turn.request
    if request.input is None:
        return False
    message = next((each for each in turn.writer.record.messages if each.id == request.message_id), None)
    if message and (message.role, message.content) != ("user", jsondata.mend(request.input)):
        raise conflict(in_place_of("This messageId belongs to another message.", conflict().message))
    return message is not None


def accept_message(turn: Turn, exchange: Exchange, text: str, files: tuple[Attachment, ...]) -> None:
    writer, text = turn.writer, jsondata.mend(text)
    writer.require_free()
    writer.wind_up(INTERRUPTED if writer.state.status in (None, "running", "failed") else SUPERSEDED)
    if not writer.exists:
        words = " ".join(text[: _MAX_TITLE_CHARS * 10].split()) or ", ".join(file.name for file in files)
        writer.record.title = words if len(words) <= _MAX_TITLE_CHARS else words[: _MAX_TITLE_CHARS - 1] + "…"
    writer.add(
        exchange.take_message(Message(id=str(turn.request.message_id), role="user", content=text, attachments=files))
    )
    writer.state.rounds, writer.state.budget = 0, None


async def accept_decision(turn: Turn, exchange: Exchange, questions: list[Approval], resume: ResumeApproval) -> None:
    if question := next((each for each in questions if each.id == resume.approval_id), None):
        turn.writer.require_free()
        if resume.decision == "edit" and (question.input_schema is None or question.has_expired):
            raise bad_request("the arguments of this call cannot be edited")
        if await exchange.take_decision(question, resume):
            if resume.arguments is not None:
                ids = {"approvalId": question.id, "callId": question.call.id, "toolName": question.call.name}
                turn.writer.emit_once_saved("approval_edited", **ids, arguments=resume.arguments)
            return
    raise AssistantError(
        errors.APPROVAL_INVALID, gettext("This approval is not pending. It may have been answered already.")
    )


def accept_result(turn: Turn, result: ActionResult) -> None:
    writer = turn.writer
    writer.require_existing()
    mark = writer.state.mark
    if not mark or mark.stage == "started" or mark.call_id != result.call_id:
        raise conflict(gettext("The turn is not waiting for this call."))
    if not mark.is_answered_by(result):
        claimed = mark.stage == "claimed"
        raise conflict(
            gettext("Another tab has claimed this call.")
            if claimed
            else gettext("A call must be claimed before it runs.")
        )
    writer.answer_in_order(open_calls(writer.record.messages)[0], result.outcome, result.label, **_notes(turn, result))


def accept_late_result(turn: Turn, result: ActionResult) -> bool:
    """Take a result whose call was closed as unknown meanwhile. False if this is not such a result."""
    writer, doubted = turn.writer, turn.writer.state.doubted
    if not doubted or not doubted.is_answered_by(result):
        return False
    writer.require_free()  # A running turn is telling the model "unknown" at this moment.
    writer.correct(result_message(ToolCall(result.call_id, "", {}), result.outcome, result.label, _notes(turn, result)))
    return True


def _notes(turn: Turn, result: ActionResult) -> dict[str, Any]:
    """Whatever a page calls its reversal, it is stored as the page's own, and so never runs here."""
    reversal = reversal_notes(result.reversal, "page", turn.limits["undo_ttl_ms"])
    return present(durationMs=result.duration_ms, editedArguments=result.edited_arguments) | reversal


def accept_retry(turn: Turn, questions: list[Approval]) -> None:
    """A retry asks the model again. It never runs a call again."""
    writer, state = turn.writer, turn.writer.state
    writer.require_existing()
    writer.require_free()
    next_status(state.status, turn.request.kind)
    if not writer.record.messages:
        raise conflict(gettext("The conversation is empty, so there is nothing to retry."))
    if any(not each.has_expired for each in questions) or (state.mark and state.mark.stage == "offered"):
        raise conflict(gettext("The turn is waiting for an answer. Give it, or stop the turn."))
    if state.error and state.error.code == errors.MODEL_FAILED and turn.limits["budget"] is None:
        # The failed requests may have used up the default budget, which is there to end loops. A user who presses
        # Retry is no loop. A budget that the host has stated is never renewed.
        state.budget = None
    if state.status != "paused":
        writer.wind_up(EXPIRED if questions else INTERRUPTED)
