"""The user's commands. The rule: a command ends the current loop, and is the first move of the next."""

import asyncio
from contextlib import suppress
from functools import partial

from pagehand._shared.abort import DeadlinePassed, bounded
from pagehand._shared.ids import new_id
from pagehand.assistant.client.conversation.conversation import Conversation
from pagehand.assistant.client.items import ChatStatus
from pagehand.assistant.client.turn.card import Card
from pagehand.assistant.client.turn.lasting import Lasting
from pagehand.assistant.client.turn.loop import FirstMove, TurnLoop
from pagehand.assistant.client.turn.moves import Role, Situation
from pagehand.assistant.client.turn.page_call import PageCalls
from pagehand.assistant.client.turn.undo import Undo
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.turn_request import ResumeApproval

_STOP_WAIT_SECONDS = 10


class Commands:
    """Owns the current loop of one conversation. Each command has begun by the time that its method returns."""

    def __init__(self, conversation: Conversation) -> None:
        self.undoing, self._conversation, self._calls = Undo(conversation), conversation, PageCalls(conversation)
        self._loop: TurnLoop | None = None
        #: The text and id of a message that was not reported as stored. Sent again, it must be stored only once.
        self._unsent: tuple[str, str] | None = None

    @property
    def card(self) -> Card | None:
        """The card of a page call, while it is open."""
        return self._calls.latest.card if self._calls.latest and self._calls.latest.card.question else None

    @property
    def job(self) -> Lasting | None:
        """The job that this page is running."""
        call = self._calls.latest
        return call.lasting if call and call.lasting.label and self._loop and self._loop.move == "perform" else None

    @property
    def status(self) -> ChatStatus:
        return "waiting" if self.card else self._loop.status if self._loop else "idle"

    @property
    def is_working(self) -> bool:
        return self._loop is not None and self._loop.is_working

    @property
    def is_leading(self) -> bool:
        """Whether that work is a turn of this tab's own, and not one that it only watches."""
        return self._loop is not None and self._loop.is_working and self._loop.role == "leader"

    def open(self) -> TurnLoop:
        return self._start(TurnLoop.read, "opener", "loading")

    async def send(self, text: str, message_id: str | None) -> bool:
        if message_id is None:
            message_id = self._unsent[1] if self._unsent and self._unsent[0] == text else new_id("msg_")
        self._unsent = text, message_id
        self.undoing.forget_outcome()
        if accepted := await asyncio.shield(self._start(partial(self._send, text, message_id), "leader").accepted):
            self._unsent = None
        return accepted

    async def decide(self, resume: ResumeApproval) -> bool:
        return await asyncio.shield(self._start(partial(TurnLoop.post, resume_approval=resume), "leader").accepted)

    def retry(self) -> None:
        """Do again whatever has failed. If that was an undo, it is not the turn that the user wants to go on."""
        failure = self._conversation.notice.failure
        if self.undoing.was_cut_short and failure and failure.retryable:
            self._start(self._retry_undo, "watcher")
        else:
            self._start(self._retry, "opener")

    def undo(self) -> TurnLoop:
        steps = self.undoing.steps

        async def first(loop: TurnLoop) -> Situation:
            try:
                await self.undoing.run(steps)
            finally:
                self.undoing.announce()
            return await loop.deliver()

        return self._start(first, "watcher")

    def skip_undo(self) -> TurnLoop:
        async def first(loop: TurnLoop) -> Situation:
            await self.undoing.skip()
            return await loop.deliver()

        return self._start(first, "watcher")

    def stop(self) -> TurnLoop:
        sending = self._unsent if self._conversation.answered else None
        self._conversation.outbox.put_stop(sending[1] if sending else self._conversation.transcript.turn_id)
        return self._start(TurnLoop.deliver, "opener", is_stop=True)

    def leave(self) -> None:
        """End the work on the conversation. An action that is running finishes, and its result is still delivered."""
        if self._loop and self._loop.move == "perform":
            self._start(TurnLoop.deliver, "watcher", self._loop.status)
        if self._loop:
            self._loop.end()

    def _start(self, first: FirstMove, role: Role, status: ChatStatus = "running", is_stop: bool = False) -> TurnLoop:
        """A running action is stopped if this `is_stop`, or else finishes. Either way its result goes to the outbox."""
        previous = self._loop

        async def in_its_turn(loop: TurnLoop) -> Situation:
            if previous:
                await (self._interrupt(previous) if is_stop else previous.finished())
            return await first(loop)

        if previous:
            previous.end()
        self._loop = loop = TurnLoop(self._conversation, self._calls, in_its_turn, role, status)
        if call := self._calls.latest:
            (call.stop if is_stop else call.withdraw)()
        self._conversation.notice.clear()
        self._conversation.changed()
        return loop

    async def _interrupt(self, previous: TurnLoop) -> None:
        """A request that is still streaming ends only once the backend has the stop.

        The stop stays in the outbox and is sent again, since the turn may come to wait for the page just before it.
        """
        if (answered := self._conversation.answered) is None:
            await previous.finished()
            return
        with suppress(DeadlinePassed):
            # A stop that overtook its request would find nothing to stop.
            await bounded(answered.wait(), seconds=_STOP_WAIT_SECONDS)
        await self._conversation.stop_stored_turn()
        with suppress(DeadlinePassed):
            await bounded(previous.finished(), seconds=_STOP_WAIT_SECONDS)

    async def _send(self, text: str, message_id: str, loop: TurnLoop) -> Situation:
        conversation = self._conversation
        try:
            if not conversation.outbox.is_empty:
                await loop.read()
                await conversation.deliver("pause")
            attachments = await conversation.uploads.ids_to_send()
            return await loop.post(input=text, message_id=message_id, attachments=attachments)
        except AssistantError as error:
            # The composer still holds the text, so the cure is to send it again. Retry stays if it had work of its own.
            failure = conversation.transcript.stored_failure
            has_work = not conversation.outbox.is_empty or bool(failure and failure.retryable)
            refusal = AssistantError(error.code, error.message, retryable=error.retryable and has_work)
        if refusal.code == errors.NETWORK:
            with suppress(AssistantError):
                situation = await loop.read()
                if any(message.id == message_id for message in conversation.transcript.messages):
                    loop.note_accepted()  # The message arrived, and only the answer was lost.
                    return situation
        raise refusal

    async def _retry_undo(self, loop: TurnLoop) -> Situation:
        await loop.read()  # Perhaps only the answer was lost.
        try:
            await self.undoing.run(self.undoing.left)
        finally:
            self.undoing.announce()
        return await loop.deliver()

    async def _retry(self, loop: TurnLoop) -> Situation:
        transcript, outbox = self._conversation.transcript, self._conversation.outbox
        means_to_end = bool(outbox.undone) or outbox.stop is not None
        was_known, situation = transcript.stored_failure is not None, await loop.read()
        # If what failed was only a read or a delivery, the user has not asked an interrupted turn to go on. But a
        # model's failure would only be shown with another Retry.
        failure = transcript.stored_failure
        is_models = failure is not None and failure.code == errors.MODEL_FAILED and failure.retryable
        asks_to_go_on = (was_known or is_models) and not means_to_end
        if asks_to_go_on and situation == "undelivered":
            await self._conversation.deliver("pause")
            situation = await loop.read()
        return await loop.post(retry=True) if asks_to_go_on and transcript.stored_failure else situation
