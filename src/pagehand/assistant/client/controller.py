"""A chat with no user interface. Each act of the user's ends the current drive, and starts a new one."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any, cast, get_args

from pagehand._shared import jsondata
from pagehand._shared.checks import check_function
from pagehand._shared.ids import new_id
from pagehand.actions import ActionRuntime
from pagehand.actions.watching.observers import Channel, notify
from pagehand.assistant.client import acts
from pagehand.assistant.client.asking import Asker
from pagehand.assistant.client.drive import Act, Drive
from pagehand.assistant.client.drives import Drives
from pagehand.assistant.client.items import Question
from pagehand.assistant.client.moves import Role
from pagehand.assistant.client.session import Session, Surroundings
from pagehand.assistant.client.state import AssistantState, ChatStatus
from pagehand.assistant.client.tab import Tab
from pagehand.assistant.client.uploads import Content
from pagehand.assistant.protocol.backend import Backend, RatingBackend, RenamingBackend
from pagehand.assistant.protocol.errors import AssistantError, as_assistant_error, bad_request
from pagehand.assistant.protocol.events import Rating
from pagehand.assistant.protocol.records import ConversationSummary
from pagehand.assistant.protocol.turn_request import MAX_REASON_CHARS, Decision, ResumeApproval, check_id

_NOT_OPEN = "This question is no longer open."


class AssistantController:
    """A chat with no user interface: it sends the user's messages, runs the page's actions, and keeps `state` true.

    Methods return once their request is under way, and `wait()` waits for the rest. Expected failures appear in
    `state.error`, and no method raises for them. Give `conversation_id` to choose the id, then call `open()` to load
    what is stored under it. With a `page_size`, a conversation opens with only that many of its latest messages.
    With `ask_user`, the model can put questions to the user. `on_feedback` hears each `rate`.
    """

    def __init__(
        self,
        *,
        backend: Backend,
        runtime: ActionRuntime | None = None,
        conversation_id: str | None = None,
        navigation_wait_ms: float = 1500,
        page_size: int | None = None,
        tab: Tab | None = None,
        ask_user: bool = False,
        on_feedback: Callable[[dict[str, Any]], object] | None = None,
    ) -> None:
        if page_size is not None and (type(page_size) is not int or page_size < 1):
            raise ValueError("The page size must be an integer of at least 1")
        self._backend, self._runtime = backend, runtime
        self._around = Surroundings(
            backend, runtime, tab or Tab(), navigation_wait_ms, page_size, Asker() if ask_user else None
        )
        check_function(on_feedback, "The feedback listener")
        self._on_feedback = on_feedback
        self._listeners = Channel()
        self._drives = Drives()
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
        while self.state.status in ("loading", "running") and not self._drives.is_closed:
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
        elif self._drives.is_working:
            return None
        await asyncio.shield(self._start(Drive.read, "opener", "loading").accepted)
        return None

    async def load_earlier(self) -> None:
        """Put the page of messages that comes before `state.messages` in front of them, if `state.has_earlier`."""
        session = self._session
        try:
            if session.state.has_earlier:
                await session.reader.read_earlier()
                session.changed()
        except Exception as error:
            self._fail(error)

    async def new_conversation(self) -> None:
        """Leave this conversation for an empty one."""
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
        """Remove a conversation for good. False, with `state.error` set, if that failed."""
        if conversation_id == self.state.conversation_id and self._drives.is_working:
            await self.stop()
        try:
            await self._backend.delete(check_id("conversationId", conversation_id))
        except Exception as error:
            self._fail(bad_request(error) if isinstance(error, ValueError) else error)
            return False
        if conversation_id == self.state.conversation_id:
            await self.new_conversation()
        return True

    async def send(self, text: str, *, message_id: str | None = None) -> bool:
        """True once the message is stored. An open question is closed as not run. False while a turn is running.

        After a False, the same text sent again is stored only once. A caller that keeps a draft across page loads
        gets the same by keeping a `message_id` with it.
        """
        session, text = self._session, jsondata.mend(text)
        is_empty = not (text.strip() or self.state.attachments or self.state.uploading)
        if is_empty or self.state.status in ("loading", "running") or self._drives.is_closed:
            return False
        if message_id is None:
            message_id = session.unsent[1] if session.unsent and session.unsent[0] == text else new_id("msg_")
        session.unsent, self.state.last_undo = (text, message_id), None
        accepted = await asyncio.shield(self._start(partial(acts.send, text, message_id)).accepted)
        if accepted:
            session.unsent = None
        return accepted

    def attach(self, name: str, content: Content) -> Awaitable[bool]:
        """Upload a file to go with the next message. False, with the cause in `state.attachment_error`, if refused."""
        return self._session.uploads.add(name, content)

    async def detach(self, attachment_id: str) -> None:
        """Take one of `state.attachments` off the next message, and delete it."""
        await self._session.uploads.remove(attachment_id)

    async def read_attachment(self, attachment_id: str) -> bytes | None:
        """The content of one of this conversation's files, or None with the cause in `state.attachment_error`."""
        return await self._session.uploads.read(attachment_id)

    async def decide(self, question_id: str, decision: Decision, reason: str | None = None) -> None:
        """Answer "approve" or "reject". A question that is no longer open is ignored."""
        if decision not in get_args(Decision):
            raise ValueError(f'The decision must be "approve" or "reject", not {decision!r}')
        if (question := self._open_question(question_id)) is None:
            return
        if question.kind == "input" and decision == "approve":
            raise ValueError('The model\'s own question takes answer(), or the decision "reject" to skip it')
        if reason and len(reason) > MAX_REASON_CHARS:
            self._fail(bad_request(f"a reason may have at most {MAX_REASON_CHARS:,} characters"))
        elif question.kind == "approval":
            resume = ResumeApproval(question.id, decision, reason)
            await asyncio.shield(self._start(partial(acts.decide, resume)).accepted)
        elif self._drives.card:
            self._drives.card.decide(decision == "approve", reason)

    async def answer(self, question_id: str, values: Mapping[str, Any]) -> str | None:
        """Answer the model's own question. If the values do not fit its schema, it stays open and this says why."""
        question = self._open_question(question_id)
        return (
            self._drives.card.answer(values)
            if self._drives.card and question and question.kind == "input"
            else _NOT_OPEN
        )

    async def edit(self, question_id: str, args: Mapping[str, Any]) -> str | None:
        """Replace the arguments of the call that a question is about. It is then asked again, with a new preview.

        If the arguments are refused, the question stays as it was and this says why.
        """
        question = self._open_question(question_id)
        if question is None or not question.editable:
            return _NOT_OPEN if question is None else "The arguments of this call cannot be edited."
        if question.kind == "confirmation":
            return await self._drives.card.edit(args) if self._drives.card else _NOT_OPEN
        try:
            resume = ResumeApproval(question.id, "edit", arguments=jsondata.to_data(args))
        except ValueError as error:
            return bad_request(error).message
        session = self._session
        if await asyncio.shield(self._start(partial(acts.decide, resume)).accepted):
            return None
        trouble, session.trouble, session.state.error = session.trouble, None, None
        session.changed()
        return trouble.error.message if trouble else _NOT_OPEN

    async def rate(self, message_id: str, rating: Rating | None) -> bool:
        """Give a reply "up" or "down", or take that back with None. False, with `state.error` set, if that failed."""
        if rating not in (*get_args(Rating), None):
            raise ValueError(f'The rating must be "up", "down" or None, not {rating!r}')
        state = self.state
        try:
            if hasattr(self._backend, "rate"):
                await cast(RatingBackend, self._backend).rate(state.conversation_id, message_id, rating)
        except Exception as error:
            self._fail(error)
            return False
        others = {key: value for key, value in state.ratings.items() if key != message_id}
        state.ratings = {**others, message_id: rating} if rating else others
        self._around.tab.keep(f"ratings/{state.conversation_id}", jsondata.encode(state.ratings))
        if self._on_feedback:
            notify(
                self._on_feedback, {"conversationId": state.conversation_id, "messageId": message_id, "rating": rating}
            )
        self._listeners.emit()
        return True

    @property
    def can_rename(self) -> bool:
        """Whether the backend lets conversations be renamed."""
        return hasattr(self._backend, "rename")

    async def rename(self, conversation_id: str, title: str) -> bool:
        """Give a conversation a new title. False, with `state.error` set, if that failed."""
        try:
            if not self.can_rename:
                raise ValueError("this backend cannot rename a conversation")
            await cast(RenamingBackend, self._backend).rename(check_id("conversationId", conversation_id), title)
        except Exception as error:
            self._fail(bad_request(error) if isinstance(error, ValueError) else error)
            return False
        return True

    async def retry(self) -> None:
        """After an error: load again, deliver a result again, or ask the model again. It never runs a call again."""
        if not self._drives.is_working and not self._drives.is_closed:
            self._start(acts.retry, "opener")

    async def stop(self) -> None:
        """Returns when the turn has ended. An action that ignores its signal is waited for."""
        if self.state.status in ("running", "waiting") and not self._drives.is_closed:
            await asyncio.shield(self._stop().rested)

    async def undo(self) -> None:
        """Reverse `state.undoable_steps`, and tell the model. `state.last_undo` has the outcome."""
        steps = self.state.undoable_steps
        if steps and not self._drives.is_closed:
            await asyncio.shield(self._start(partial(acts.undo, steps), "watcher").rested)

    def dispose(self) -> None:
        """Let go without stopping the turn: the next controller to open the conversation carries it on."""
        if self._drives.is_closed:
            return
        self._drives.leave(self._session)
        self._drives.is_closed = True
        if self._runtime and self._unobserve:
            self._unobserve()
            self._runtime.end_turn()
        self._listeners.emit()
        self._listeners.clear()

    def _open_question(self, question_id: str) -> Question | None:
        is_waiting = self.state.status == "waiting" and not self._drives.is_closed
        return next((each for each in self.state.questions if each.id == question_id and is_waiting), None)

    def _new_session(self, conversation_id: str) -> Session:
        def changed() -> None:
            if session is self._session:
                self._listeners.emit()

        session = Session(self._around, conversation_id, changed)
        return session

    def _switch(self, conversation_id: str) -> None:
        """A turn that this page is driving stops. A stored approval, or another tab's turn, is left as it is."""
        if self._drives.is_driving:
            self._stop()
        self._drives.leave(self._session)
        if self._runtime:
            self._runtime.end_turn()
        self._session, self._drives.current = self._new_session(conversation_id), None

    def _start(self, act: Act, role: Role = "driver", status: ChatStatus = "running") -> Drive:
        drive = self._drives.begin_next(self._session, act, role)
        self._show_started(status)
        return drive

    def _stop(self) -> Drive:
        session = self._session
        sending = session.unsent if session.answered else None
        session.outbox.stop = sending[1] if sending else self.state._turn_id
        session.outbox.save()
        drive = self._drives.begin(session, partial(acts.stop, self._drives.current), "opener", stop=True)
        self._show_started("running")
        return drive

    def _follow_stop(self) -> None:
        """The banner's Stop ends the turn, even if the action that it reached finishes as if nothing had happened."""
        if self._drives.is_driving:
            self._stop()

    def _show_started(self, status: ChatStatus) -> None:
        self.state.status, self.state.error, self._session.trouble = status, None, None
        self._listeners.emit()

    def _fail(self, cause: Exception) -> None:
        """Show a failure that is not the turn's, and that `retry()` therefore would not cure."""
        error = as_assistant_error(cause)
        self.state.error = AssistantError(error.code, error.message)
        self._session.trouble = None
        self._session.note_trouble(self.state.error)
        self._listeners.emit()
