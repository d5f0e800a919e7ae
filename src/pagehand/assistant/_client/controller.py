"""A chat with no user interface. One drive works at a time, and each starts only when the one before has ended."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pagehand._shared import jsondata
from pagehand._shared.abort import DeadlinePassed, bounded
from pagehand._shared.ids import new_id
from pagehand.actions import ActionRuntime, UndoResult
from pagehand.actions.observers import Channel
from pagehand.assistant._client.drive import Drive, Move, Session, as_expected
from pagehand.assistant._client.state import AssistantState, Step
from pagehand.assistant._protocol import errors
from pagehand.assistant._protocol.backend import Backend
from pagehand.assistant._protocol.errors import AssistantError, bad_request
from pagehand.assistant._protocol.records import ConversationSummary
from pagehand.assistant._protocol.turn_request import MAX_REASON_CHARS, Decision, ResumeApproval, check_id

_STOP_WAIT_SECONDS = 10


class AssistantController:
    """Expected failures appear in `state.error`; no method raises for them.

    Methods return once their request is under way, and `wait()` waits for the rest. Give `conversation_id` to choose
    the id, then call `open()` to load what is stored under it.
    """

    def __init__(
        self,
        *,
        backend: Backend,
        runtime: ActionRuntime | None = None,
        conversation_id: str | None = None,
        navigation_wait_ms: float = 1500,
    ) -> None:
        self._backend, self._runtime, self._navigation_wait_ms = backend, runtime, navigation_wait_ms
        self._listeners = Channel()
        self._drive: Drive | None = None
        self._tasks: set[asyncio.Future[None]] = set()
        self._disposed = False
        self._session = self._new_session(check_id("conversation_id", conversation_id or new_id("conv_")))
        self._unobserve = (
            runtime.observe(on_change=self._listeners.emit, on_stop=self._follow_stop) if runtime else None
        )

    @property
    def state(self) -> AssistantState:
        """Opening another conversation replaces this object."""
        return self._session.state

    def subscribe(self, listener: Callable[[], object]) -> Callable[[], None]:
        """`listener()` is called after each change, a delta included. Gives a disposer."""
        key = object()
        self._listeners[key] = listener

        def unsubscribe() -> None:
            self._listeners.pop(key, None)

        return unsubscribe

    async def wait(self) -> None:
        """Until the status is idle or waiting."""
        while self.state.status in ("loading", "running") and not self._disposed:
            changed = asyncio.Event()
            unsubscribe = self.subscribe(changed.set)
            try:
                await changed.wait()
            finally:
                unsubscribe()

    async def open(self, conversation_id: str | None = None) -> None:
        """Load a conversation, and carry on with its turn if that is paused or running. Nothing in its past runs."""
        conversation_id = self.state.conversation_id if conversation_id is None else conversation_id
        try:
            check_id("conversationId", conversation_id)
        except ValueError as error:
            return self._fail(bad_request(error))
        if conversation_id != self.state.conversation_id:
            self._switch(conversation_id)
        elif self._working:
            return None
        await asyncio.shield(self._start(lambda drive: drive.look, "loading").accepted)
        return None

    async def new_conversation(self) -> None:
        self._switch(new_id("conv_"))
        self._listeners.emit()

    async def conversations(self) -> list[ConversationSummary]:
        """The latest first. Empty, with `state.error` set, if they cannot be listed."""
        try:
            return await self._backend.conversations()
        except Exception as error:
            self._fail(error)
            return []

    async def delete(self, conversation_id: str) -> bool:
        if conversation_id == self.state.conversation_id and self._working:
            await self.stop()
        try:
            await self._backend.delete(check_id("conversationId", conversation_id))
        except Exception as error:
            self._fail(bad_request(error) if isinstance(error, ValueError) else error)
            return False
        if conversation_id == self.state.conversation_id:
            await self.new_conversation()
        return True

    async def send(self, text: str) -> bool:
        """True once the message is stored. An open question is closed as not run. False while a turn is running."""
        session, text = self._session, jsondata.mend(text)
        if not text.strip() or self.state.status in ("loading", "running") or self._disposed:
            return False
        message_id = session.unsent[1] if session.unsent and session.unsent[0] == text else new_id("msg_")
        session.unsent = text, message_id
        self.state.last_undo = None

        async def send(drive: Drive) -> Move | None:
            with suppress(AssistantError):  # The message matters more, and reports the same trouble if it lasts.
                await session.note_undo()
            return await drive.post(by_user=True, input=text, message_id=message_id)

        accepted = await asyncio.shield(self._start(lambda drive: partial(send, drive)).accepted)
        if accepted:
            session.unsent = None
        return accepted

    async def decide(self, question_id: str, decision: Decision, reason: str | None = None) -> None:
        """Answer "approve" or "reject". A question that is no longer open is ignored."""
        if decision not in ("approve", "reject"):
            raise ValueError(f'The decision must be "approve" or "reject", not {decision!r}')
        question = next((each for each in self.state.questions if each.id == question_id), None)
        if question is None or self.state.status != "waiting" or self._disposed:
            return
        if reason and len(reason) > MAX_REASON_CHARS:
            self._fail(bad_request(ValueError(f"a reason may have at most {MAX_REASON_CHARS:,} characters")))
        elif question.kind == "approval":
            resume = ResumeApproval(question.id, decision, reason)
            drive = self._start(lambda drive: partial(drive.post, by_user=True, resume_approval=resume))
            await asyncio.shield(drive.accepted)
        elif self._drive and self._drive.page_call:
            self.state.status, self.state.questions, self.state.error = "running", [], None
            self._drive.page_call.decide(decision == "approve", reason)
            self._listeners.emit()

    async def retry(self) -> None:
        """After an error: load again, deliver a result again, or ask the model again. It never runs a call again."""
        if not self._working and not self._disposed:
            self._start(lambda drive: drive.retry)

    async def stop(self) -> None:
        """Returns when the turn has ended. An action that ignores its signal is waited for."""
        if self.state.status in ("running", "waiting") and not self._disposed:
            await asyncio.shield(self._stop().finished)

    async def undo(self) -> None:
        """Reverse `state.undoable_steps`, and tell the model. `state.last_undo` has the outcome."""
        session, runtime, steps = self._session, self._runtime, self.state.undoable_steps
        if not runtime or not steps or self._disposed:
            return

        async def undo(drive: Drive) -> Move:
            session.state.last_undo = outcome = await _undo_each(runtime, steps)
            session.state._mark_undone(outcome.undone)
            session.unnoted += outcome.undone
            await session.note_undo()
            return drive.look

        await asyncio.shield(self._start(lambda drive: partial(undo, drive)).finished)

    def dispose(self) -> None:
        """Let go without stopping the turn: the next controller to open the conversation carries it on."""
        if self._disposed:
            return
        self._disposed = True
        if self._drive:
            self._drive.end(stop=False)
        if self._runtime and self._unobserve:
            self._unobserve()
            self._runtime.end_turn()
        self._listeners.emit()
        self._listeners.clear()

    @property
    def _working(self) -> bool:
        return self._drive is not None and not self._drive.finished.done()

    def _new_session(self, conversation_id: str) -> Session:
        def changed() -> None:
            if session is self._session:
                self._listeners.emit()

        state = AssistantState(conversation_id, self._runtime)
        session = Session(self._backend, self._runtime, state, changed, self._navigation_wait_ms)
        return session

    def _switch(self, conversation_id: str) -> None:
        """A turn that this page is driving stops. A stored approval, or another tab's turn, is left as it is."""
        if self._drive and self._working and self._drive.has_acted:
            self._stop()
        elif self._drive:
            self._drive.end(stop=False)
        if self._runtime:
            self._runtime.end_turn()
        self._session, self._drive = self._new_session(conversation_id), None

    def _start(self, first: Callable[[Drive], Move], status: str = "running", *, stop: bool = False) -> Drive:
        previous, drive = self._drive, Drive(self._session)
        self._drive = drive
        if self._disposed:
            drive.end(stop=False)

        async def begin() -> Move:
            if previous:
                await (self._stop_drive(previous) if stop else previous.finished)
            return first(drive)

        if previous:
            previous.end(stop=stop)
        task = asyncio.ensure_future(drive.run(begin))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        self.state.status, self.state.error = status, None
        self._listeners.emit()
        return drive

    def _follow_stop(self) -> None:
        """The banner's Stop ends the turn, even if the action that it reached finishes as if nothing had happened."""
        if self._drive and self._working and self._drive.has_acted:
            self._stop()

    def _stop(self) -> Drive:
        conversation_id = self.state.conversation_id

        async def stop(drive: Drive) -> Move:
            # Even if the drive has stopped its own request, the turn may have paused just before that.
            await self._stop_stored(conversation_id)
            return drive.look

        return self._start(lambda drive: partial(stop, drive), stop=True)

    async def _stop_drive(self, drive: Drive) -> None:
        if drive.posting is None:
            return await drive.finished
        with suppress(DeadlinePassed):
            # A stop that overtook its request would find nothing to stop.
            await bounded(asyncio.shield(drive.posting), seconds=_STOP_WAIT_SECONDS)
        await self._stop_stored(drive.state.conversation_id)
        with suppress(DeadlinePassed):
            await bounded(asyncio.shield(drive.finished), seconds=_STOP_WAIT_SECONDS)
        return None

    async def _stop_stored(self, conversation_id: str) -> None:
        try:
            await self._backend.stop(conversation_id)
        except AssistantError as error:
            if error.code != errors.NOT_FOUND:
                raise

    def _fail(self, error: Exception) -> None:
        """`retry()` is about the turn, so it would not cure this."""
        expected = as_expected(error)
        self.state.error = AssistantError(expected.code, expected.message)
        self._listeners.emit()


async def _undo_each(runtime: ActionRuntime, steps: list[Step]) -> UndoResult:
    """Not `undo_turn()`: the runtime's turn ends at a failure, and holds other callers' steps too."""
    undone: list[str] = []
    for step in reversed(steps):
        if refusal := (await runtime.undo(step.id)).reason:
            return UndoResult(undone, refusal)
        undone.append(step.id)
    return UndoResult(undone)
