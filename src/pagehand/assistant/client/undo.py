"""Undoes a turn's steps, newest first: by an action's own function, by a page's stored reversal, or by the server's."""

from typing import cast

from pagehand.actions import ReversalCall, UndoResult
from pagehand.assistant.client import delivery
from pagehand.assistant.client.items import Step
from pagehand.assistant.client.session import Session
from pagehand.assistant.protocol.backend import ReversingBackend
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.statuses import OVER
from pagehand.gate.reversal import UndoRefusal


async def undo_steps(session: Session, steps: list[Step]) -> None:
    """Halts at the first refusal. `state.last_undo` has the outcome, and the outbox what the record must still hear.

    `runtime.undo_turn` will not do: the runtime's turn ends at a failure, and holds other callers' steps too.
    """
    state, undone = session.state, list[str]()
    was_cut_off = session.view is None or session.view.status not in OVER
    state.last_undo = None
    for step in reversed(steps):
        if refusal := await _undo(session, step.id):
            state.last_undo = UndoResult(undone, refusal)
            return
        undone = [*undone, step.id]
        state.last_undo = UndoResult(undone)
        state._mark_undone([step.id])
        session.outbox.undone.append(step.id)
        if was_cut_off:
            session.outbox.stop = state._turn_id  # The turn must not go on from steps that are undone.
        session.outbox.save()


async def _undo(session: Session, call_id: str) -> UndoRefusal | None:
    runtime, backend = session.runtime, cast(ReversingBackend, session.backend)
    if stored := session.state._reversals().get(call_id):
        # The backend lets a reversal run only once it has heard of the later ones.
        await delivery.deliver(session, "stop", lambda: None)
        if stored.call is None:
            refusal = (await backend.reverse(session.state.conversation_id, call_id)).reason
        else:
            refusal = await _reverse_in_page(session, call_id, stored.call)
        if refusal:
            return refusal
    if runtime and (not stored or any(step.call_id == call_id for step in runtime.undoable())):
        return (await runtime.undo(call_id)).reason
    return None


async def _reverse_in_page(session: Session, call_id: str, reversal: ReversalCall) -> UndoRefusal | None:
    if reversal.route is not None and reversal.route not in session.current_routes():
        return "elsewhere"
    if session.runtime is None:
        return "gone"
    answers: list[UndoRefusal | AssistantError | None] = []

    async def claim() -> bool:
        backend = cast(ReversingBackend, session.backend)
        try:
            answers.append((await backend.claim_reversal(session.state.conversation_id, call_id)).reason)
        except AssistantError as error:
            answers.append(error)
        return answers == [None]

    outcome = await session.runtime.reverse(call_id, reversal, before_run=claim)
    if isinstance(refusal := next(iter(answers), None), AssistantError):
        raise refusal
    return refusal or outcome.reason
