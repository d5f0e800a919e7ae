"""What each act of the user's does. An act is the first move of a new drive, which the table then carries on."""

import asyncio
from contextlib import suppress

from pagehand._shared.abort import DeadlinePassed, bounded
from pagehand.assistant.client import delivery
from pagehand.assistant.client.drive import Drive
from pagehand.assistant.client.items import Step
from pagehand.assistant.client.moves import Situation
from pagehand.assistant.client.undo import undo_steps
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.turn_request import ResumeApproval

_STOP_WAIT_SECONDS = 10


async def send(text: str, message_id: str, drive: Drive) -> Situation:
    session = drive.session
    try:
        if not session.outbox.is_empty:
            await session.read(drive.ended)
            await delivery.deliver(session, "pause", lambda: None)
        return await drive.post(input=text, message_id=message_id, attachments=await session.uploads.ids_to_send())
    except AssistantError as error:
        # The composer still holds the text, so the cure is to send that again. Retry stays if it had work of its own.
        failure = session.stored_failure
        has_work = not session.outbox.is_empty or bool(failure and failure.retryable)
        refusal = AssistantError(error.code, error.message, retryable=error.retryable and has_work)
        if error.code != errors.NETWORK:
            raise refusal from None
    with suppress(AssistantError):
        situation = await drive.read()
        if any(message.id == message_id for message in session.state.messages):
            drive.accepted.set_result(True)  # The message arrived, and only the answer was lost.
            return situation
    raise refusal


async def decide(resume: ResumeApproval, drive: Drive) -> Situation:
    return await drive.post(resume_approval=resume)


async def retry(drive: Drive) -> Situation:
    session = drive.session
    # If what failed was only a read or a delivery, the user has not seen the turn's own failure, nor asked to go on.
    asks_to_go_on = session.stored_failure is not None and not session.outbox.undone and session.outbox.stop is None
    situation = await drive.read()
    if asks_to_go_on and situation == "owing":
        await delivery.deliver(session, "pause", lambda: None)
        situation = await drive.read()
    return await drive.post(retry=True) if asks_to_go_on and session.stored_failure else situation


async def undo(steps: list[Step], drive: Drive) -> Situation:
    await undo_steps(drive.session, steps)
    return await drive.deliver()


async def stop(previous: Drive | None, drive: Drive) -> Situation:
    """The outbox holds the stop. A request that `previous` is still streaming ends only once the backend has it."""
    session = drive.session
    if previous and session.answered:
        with suppress(DeadlinePassed):
            # A stop that overtook its request would find nothing to stop.
            await bounded(asyncio.shield(session.answered), seconds=_STOP_WAIT_SECONDS)
        await delivery.stop_stored_turn(session)
        with suppress(DeadlinePassed):
            await bounded(asyncio.shield(previous.finished), seconds=_STOP_WAIT_SECONDS)
    elif previous:
        await asyncio.shield(previous.finished)
    # The stop is sent again, since the turn may have come to wait for the page just before the first one arrived.
    return await drive.deliver()
