"""What an undo does to the record. `protocol/reversals.py` has the rule that this enforces."""

from collections.abc import Awaitable, Callable, Sequence

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController
from pagehand._shared.ids import new_id
from pagehand._shared.schema.wording import clip
from pagehand.actions import ReversalCall, UndoResult
from pagehand.assistant.engine.turns.responder import Responder
from pagehand.assistant.engine.turns.runner import view_of
from pagehand.assistant.engine.turns.writer import RecordWriter
from pagehand.assistant.protocol.context import AssistantContext
from pagehand.assistant.protocol.errors import AssistantError, bad_request, conflict
from pagehand.assistant.protocol.history import FAILED, INTERRUPTED
from pagehand.assistant.protocol.records import Message
from pagehand.assistant.protocol.reversals import Place, StoredReversal, unspent_reversals
from pagehand.assistant.protocol.statuses import OVER
from pagehand.gate.reversal import UndoRefusal
from pagehand.messages import gettext

_LONGEST_ARGUMENTS = 200


async def note_undone(responder: Responder, writer: RecordWriter, call_ids: Sequence[str]) -> None:
    """Store that a page has undone these calls."""
    names = _names_of_calls(writer)
    if not call_ids or not names.keys() >= set(call_ids):
        raise bad_request("callIds must name one or more calls of this conversation")
    # A page sends its note again if the answer was lost.
    noted = {call_id for message in writer.record.messages for call_id in message.undone}
    if not (undone := [call_id for call_id in dict.fromkeys(call_ids) if call_id not in noted]):
        return
    if writer.state.undoing in undone:
        writer.state.undoing = writer.state.lease_until = None
    await _require_over(responder, writer, gettext("An undo cannot be noted in the middle of a turn."))
    writer.wind_up(INTERRUPTED)
    add_undone_note(writer, undone)
    await writer.save()


def add_undone_note(writer: RecordWriter, call_ids: list[str]) -> None:
    """The note is worded here, from the record, so that a page cannot speak as the system."""
    listed = "; ".join(_which_call(writer, call_id) for call_id in call_ids)
    text = f"The user undid these calls, newest first: {listed}. Their results no longer describe the page."
    writer.add(Message(id=new_id("msg_"), role="system", content=text, metadata={"undone": call_ids}))


async def begin_reversal(
    responder: Responder, writer: RecordWriter, call_id: str, place: Place
) -> StoredReversal | UndoRefusal:
    """Mark the call's reversal as begun, or give the reason not to. Only the writer whose save succeeds may run it."""
    if call_id not in _names_of_calls(writer):
        raise bad_request("callId must name a call of this conversation")
    unspent = list(unspent_reversals(writer.record.messages, [writer.state.undoing]))
    reversal = next((each for each in unspent if each.call_id == call_id), None)
    if reversal is None:
        return "nothing"
    if reversal.place != place:
        raise bad_request(f"this step's reversal was recorded by the {reversal.place}, and runs only there")
    if reversal.has_expired:
        return "expired"
    if next(each for each in unspent if not each.has_expired) is not reversal:
        raise conflict(gettext("A later step must be undone first."))
    await _require_over(
        responder, writer, gettext("A step cannot be undone in the middle of a turn, or of another undo.")
    )
    writer.wind_up(INTERRUPTED)
    writer.state.undoing = call_id
    return reversal


async def run_reversal(
    responder: Responder,
    context: AssistantContext,
    writer: RecordWriter,
    reversal: ReversalCall,
    scope: AbortController,
    audited: Callable[[], Awaitable[None]] | None,
) -> UndoResult:
    """Run the reversal that the writer has begun and saved, and store how that went."""
    call_id = str(writer.state.undoing)
    about = {"callId": call_id, "toolName": reversal.name}
    writer.emit("undo_started", **about)
    try:
        with writer.renewing(on_replaced=scope.abort):
            if audited:
                await audited()
            refusal = await responder.reverse(context, writer.record.id, call_id, reversal, scope.signal)
    except AssistantError as error:
        writer.state.undoing = None  # Nothing ran, so it is not spent.
        writer.emit("undo_failed", **about, reason=error.code)
        await writer.save_and_release()
        raise
    if refusal == "failed":
        writer.wind_up(FAILED)
    else:
        writer.state.undoing = None
    if refusal:
        writer.emit("undo_failed", **about, reason=refusal)
    else:
        writer.emit("undo_completed", **about)
        add_undone_note(writer, [call_id])
    await writer.save_and_release()
    return UndoResult([] if refusal else [call_id], refusal)


async def skip(responder: Responder, writer: RecordWriter, call_id: str) -> None:
    """Note that the user keeps a step which could not be undone. That spends its reversal, as a failure would."""
    if any(each.call_id == call_id for each in unspent_reversals(writer.record.messages, [writer.state.undoing])):
        await _require_over(
            responder, writer, gettext("A step cannot be undone in the middle of a turn, or of another undo.")
        )
        writer.wind_up(INTERRUPTED)
        text = f"The user could not undo {_which_call(writer, call_id)}, and has left it as it is."
        writer.add(Message(id=new_id("msg_"), role="system", content=text, metadata={"undoFailed": [call_id]}))
        await writer.save()


async def _require_over(responder: Responder, writer: RecordWriter, refusal: str) -> None:
    if (await view_of(responder, writer)).status not in OVER:
        raise conflict(refusal)


def _which_call(writer: RecordWriter, call_id: str) -> str:
    """A model may never have seen our id of a call, so the call is named by what the model itself wrote."""
    calls = [call for message in writer.record.messages for call in message.tool_calls or ()]
    call = next(each for each in reversed(calls) if each.id == call_id)
    like = [each.id for each in calls if each.name == call.name]
    place = f" (number {like.index(call_id) + 1} of your {len(like)} calls of it so far)" if len(like) > 1 else ""
    return f"{call.name} {clip(jsondata.encode(call.arguments), _LONGEST_ARGUMENTS)}{place}"


def _names_of_calls(writer: RecordWriter) -> dict[str, str]:
    return {call.id: call.name for message in writer.record.messages for call in message.tool_calls or ()}
