"""Delivers a tab's outbox: first a page call's result, then a stop, then a note of what was undone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from pagehand.assistant.client.session import Session
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.events import Event
from pagehand.assistant.protocol.turn_request import ActionResult, AfterResult, TurnRequest


async def deliver(session: Session, then: AfterResult, on_accepted: Callable[[], object]) -> Event | None:
    """`then` is what the turn should do after the result. Gives the last event of the result's request, if any.

    What meets a conflict stays in the outbox, and the next read decides whether it is worth sending again.
    """
    outbox, last = session.outbox, None
    if result := outbox.result:
        with ignoring(errors.CONFLICT):
            last = await _post_result(session, result, then if outbox.stop is None else "stop", on_accepted)
    if outbox.stop is not None:
        await stop_stored_turn(session)
        outbox.stop = session.offered = None
        outbox.save()
    if call_ids := list(outbox.undone):
        with ignoring(errors.CONFLICT):
            with ignoring(errors.BAD_REQUEST, errors.NOT_FOUND):  # The record does not have these calls any more.
                await session.backend.note_undo(session.state.conversation_id, call_ids)
            outbox.undone = [call_id for call_id in outbox.undone if call_id not in call_ids]
            outbox.save()
            session.tab.wake_others()
    return last


async def stop_stored_turn(session: Session) -> None:
    with ignoring(errors.NOT_FOUND):
        await session.backend.stop(session.state.conversation_id)
    session.tab.wake_others()


async def _post_result(
    session: Session, result: ActionResult, then: AfterResult, on_accepted: Callable[[], object]
) -> Event | None:
    """A result is always stored. If its request is refused, it goes again alone, and at last without its content."""

    def on_stored() -> None:
        on_accepted()
        session.note_result_stored()

    with ignoring(errors.BAD_REQUEST, errors.TOO_LARGE):
        return await session.post(session.request(action_result=replace(result, then=then)), on_stored)
    # Without the page's actions the model cannot be asked, so the turn pauses.
    result = replace(result, then="stop" if then == "stop" else "pause")
    alone = TurnRequest(conversation_id=session.state.conversation_id, action_result=result)
    with ignoring(errors.BAD_REQUEST, errors.TOO_LARGE):
        return await session.post(alone, on_stored)
    return await session.post(replace(alone, action_result=result.without_content()), on_stored)


@contextmanager
def ignoring(*codes: str) -> Iterator[None]:
    try:
        yield
    except AssistantError as error:
        if error.code not in codes:
            raise
