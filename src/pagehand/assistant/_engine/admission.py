"""The four ways into a turn. Each refuses before it changes anything, and leaves the saving to the loop."""

from pagehand._shared import jsondata
from pagehand.assistant._engine.calls import record_outcome
from pagehand.assistant._engine.writer import Ledger
from pagehand.assistant._protocol import errors
from pagehand.assistant._protocol.approvals import Approval
from pagehand.assistant._protocol.errors import AssistantError, conflict, stored
from pagehand.assistant._protocol.history import Outcome, last_reply_index, open_calls
from pagehand.assistant._protocol.records import ConversationRecord, Message
from pagehand.assistant._protocol.turn_request import ActionResult, ResumeApproval
from pagehand.assistant._protocol.turn_state import TurnState
from pagehand.assistant._storage.approvals import ApprovalAdapter

INTERRUPTED = ("interrupted", "the turn was interrupted")
STOPPED = ("stopped", "the user stopped the turn")

_MAX_TITLE_CHARS = 60
_STEP_STATUSES = {"unsupported": "not_run", "invalid_args": "not_run", "timeout": "unknown"}


def stored_before(ledger: Ledger, message_id: str, text: str) -> bool:
    message = next((message for message in ledger.record.messages if message.id == message_id), None)
    if message and (message.role, message.content) != ("user", text):
        raise conflict("This messageId belongs to another message.")
    return message is not None


def accept_input(ledger: Ledger, message_id: str, text: str) -> None:
    ledger.require_free()
    if ledger.state.status in ("approval_required", "action_required"):
        ledger.close_open_calls("superseded", "the user wrote a new message instead")
    else:
        ledger.close_open_calls(*INTERRUPTED)
    if not ledger.exists:
        words = " ".join(text[: _MAX_TITLE_CHARS * 10].split())
        ledger.record.title = words if len(words) <= _MAX_TITLE_CHARS else words[: _MAX_TITLE_CHARS - 1] + "…"
    ledger.add(Message(id=message_id, role="user", content=text))
    ledger.state.rounds, ledger.state.budget = 0, None


async def answerable(approvals: ApprovalAdapter, record: ConversationRecord, state: TurnState) -> list[Approval]:
    """An approval counts only while its call is the next to run. A crash can leave others behind."""
    calls = open_calls(record.messages)
    if not calls or state.mark:
        return []
    pending = await stored(approvals.list_pending(record.owner, record.id))
    return [approval for approval in pending if approval.call.id == calls[0].id]


async def consume_approval(ledger: Ledger, approvals: ApprovalAdapter, resume: ResumeApproval) -> Approval:
    record = ledger.record
    approval = None
    if any(each.id == resume.approval_id for each in await answerable(approvals, record, ledger.state)):
        ledger.require_free()
        approval = await stored(approvals.consume(record.owner, record.id, resume.approval_id))
    if not approval or jsondata.loads(approval.arguments_canonical) != approval.call.arguments:
        raise AssistantError(
            errors.APPROVAL_INVALID, "This approval is not pending. It may have been answered already."
        )
    # Whoever paused here had run none of these calls, so they are ours to track from now on.
    ledger.state.reply_id = record.messages[last_reply_index(record.messages) or 0].id
    return approval


def accept_rejection(ledger: Ledger, approval: Approval, reason: str | None) -> None:
    call = approval.call
    message = "The user rejected this call, so it was not run and nothing was changed. Do not try it again unasked."
    ledger.emit_once_saved("approval_rejected", approvalId=approval.id, callId=call.id, toolName=call.name)
    ledger.answer(call, Outcome.error("declined", "user", message, userReason=reason or None), approval.label)


def accept_action_result(ledger: Ledger, result: ActionResult) -> None:
    ledger.require_existing()
    mark = ledger.state.mark
    if not mark or mark.stage == "started" or mark.call_id != result.call_id:
        raise conflict("The turn is not waiting for this call.")
    if mark.stage == "offered" and result.ran:
        raise conflict("A call must be claimed before it runs.")
    # A second tab may decline its own copy of the question while the first is running the call.
    if mark.stage == "claimed" and result.claim_id != mark.claim_id and (result.claim_id or not result.ran):
        raise conflict("Another tab has claimed this call.")
    status = result.response["status"]
    reason = status if status in _STEP_STATUSES else result.response.get("reason")
    content = jsondata.dumps(result.response, max_bytes=None, max_depth=jsondata.MAX_DEPTH + 1)
    outcome = Outcome(_STEP_STATUSES.get(status, status), content, reason)
    if status == "declined" and (result.ran or reason != "user"):
        outcome = outcome._replace(status="unknown" if result.ran else "not_run")
    record_outcome(ledger, open_calls(ledger.record.messages)[0], outcome, result.label)


async def accept_retry(ledger: Ledger, approvals: ApprovalAdapter) -> None:
    """Sends the request again, never a call."""
    ledger.require_existing()
    ledger.require_free()
    state = ledger.state
    if state.status == "completed" or not ledger.record.messages:
        raise conflict("The turn is complete, so there is nothing to retry.")
    if (state.mark and state.mark.stage == "offered") or await answerable(approvals, ledger.record, state):
        raise conflict("The turn is waiting for an answer. Give it, or stop the turn.")
    if state.status != "paused":
        ledger.close_open_calls(*INTERRUPTED)
