"""A chat with no user interface. It checks what the host asks for, and passes it on to the open conversation."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, cast, get_args

from pagehand._shared import jsondata
from pagehand._shared.checks import check_function
from pagehand._shared.ids import new_id
from pagehand.actions import ActionRuntime
from pagehand.actions.watching.observers import Channel, notify
from pagehand.assistant.client.conversation.conversation import Conversation
from pagehand.assistant.client.conversation.searching import search_in_batches
from pagehand.assistant.client.conversation.unsent_files import UnsentFiles
from pagehand.assistant.client.conversation.uploads import Content
from pagehand.assistant.client.items import Question
from pagehand.assistant.client.page.asking import Asker
from pagehand.assistant.client.page.page import Page
from pagehand.assistant.client.page.tab import Tab
from pagehand.assistant.client.state import AssistantState, has_begun
from pagehand.assistant.client.turn.commands import Commands
from pagehand.assistant.protocol.backend import Backend, RenamingBackend
from pagehand.assistant.protocol.errors import BAD_REQUEST, AssistantError, as_assistant_error, bad_request
from pagehand.assistant.protocol.events import Rating
from pagehand.assistant.protocol.records import ConversationSummary
from pagehand.assistant.protocol.search import SearchResult
from pagehand.assistant.protocol.turn_request import MAX_REASON_CHARS, Decision, ResumeApproval, check_id
from pagehand.messages import N_, gettext

if TYPE_CHECKING:
    from pagehand.tables import Table

_NOT_OPEN = N_("This question is no longer open.")


class AssistantController:
    """A chat with no user interface: it sends the user's messages, runs the page's actions, and keeps `state` true.

    Methods return once their request is under way, and `wait()` waits for the rest. Expected failures appear in
    `state.error`, and no method raises for them. Give `conversation_id` to choose the id, then call `open()` to load
    what is stored under it. With a `page_size`, a conversation opens with only that many of its latest messages.
    With `ask_user`, the model can put questions to the user. `on_feedback` hears each `rate`.
    """

    #: Opening another conversation replaces this object.
    state: AssistantState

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
        check_function(on_feedback, "The feedback listener")
        self._backend, self._page_size, self._on_feedback = backend, page_size, on_feedback
        asker = Asker() if ask_user else None
        self._page = Page(runtime or ActionRuntime(), tab or Tab(), asker, navigation_wait_ms / 1000)
        self._listeners, self._is_disposed = Channel(), False
        self._unsent_files = UnsentFiles(backend, self._page, self._listeners.emit)
        self._enter(check_id("conversation_id", conversation_id or new_id("conv_")))
        # The banner's Stop ends the turn, even if the action that it reached finishes as if nothing had happened.
        self._unobserve = self._page.runtime.observe(on_change=self._listeners.emit, on_stop=self._stop_if_leading)

    def subscribe(self, listener: Callable[[], object]) -> Callable[[], None]:
        """`listener()` is called after each change, a delta included. Gives a disposer."""
        return self._listeners.add(listener)

    async def wait(self) -> None:
        """Until the status is idle or waiting."""
        while self.state.status in ("loading", "running") and not self._is_disposed:
            changed = asyncio.Event()
            unsubscribe = self.subscribe(changed.set)
            try:
                await changed.wait()
            finally:
                unsubscribe()

    async def open(self, conversation_id: str | None = None) -> None:
        """Load a conversation, and carry on with its turn if that is paused or running. Nothing in its past runs."""
        with self._showing_failure():
            if conversation_id not in (None, self.state.conversation_id):
                self._switch(_checked(conversation_id))
            await self.start_opening()

    def start_opening(self) -> Awaitable[object]:
        """As `open()`, for a caller that cannot wait. The status is "loading" by the time that this returns."""
        if self._commands.is_working or self._is_disposed:
            return asyncio.gather()
        return asyncio.shield(self._commands.open().accepted)

    async def load_earlier(self) -> None:
        """Put the page of messages that comes before `state.messages` in front of them, if `state.has_earlier`."""
        if self.state.has_earlier:
            with self._showing_failure():
                await self._conversation.transcript.read_earlier()
                self._listeners.emit()

    async def new_conversation(self) -> None:
        """Leave this conversation for an empty one. It has the files that were left unsent in an empty one."""
        self._switch(None)
        self._listeners.emit()

    async def conversations(self) -> list[ConversationSummary]:
        """The latest first. Empty, with `state.error` set, if they cannot be listed."""
        with self._showing_failure():
            return await self._backend.conversations()
        return []

    async def search(
        self, text: str, on_found: Callable[[list[SearchResult]], object] | None = None
    ) -> list[SearchResult] | None:
        """The conversations that hold every word of `text`. None, with `state.error` set, if the search failed.

        Those whose titles match come first. `on_found` hears of each batch as it is found.
        """
        results: list[SearchResult] = []
        with self._showing_failure():
            async for found in search_in_batches(self._backend, jsondata.mend(text)):
                results += found
                if on_found:
                    on_found(found)
            return results
        return None

    async def delete(self, conversation_id: str) -> bool:
        """Remove a conversation for good. False, with `state.error` set, if that failed."""
        if conversation_id == self.state.conversation_id and self._commands.is_working:
            await self.stop()
        with self._showing_failure():
            await self._backend.delete(_checked(conversation_id))
            if conversation_id == self.state.conversation_id:
                await self.new_conversation()
            return True
        return False

    async def send(self, text: str, *, message_id: str | None = None) -> bool:
        """True once the message is stored. An open question is closed as not run. False while a turn is running.

        After a False, the same text sent again is stored only once. A caller that keeps a draft across page loads
        gets the same by keeping a `message_id` with it.
        """
        has_content = text.strip() or self.state.attachments or self.state.uploading
        if not has_content or self.state.status in ("loading", "running") or self._is_disposed:
            return False
        return await self._commands.send(jsondata.mend(text), message_id)

    def attach(self, name: str, content: Content) -> Awaitable[bool]:
        """Upload a file to go with the next message. False, with the cause in `state.attachment_error`, if refused."""
        return self._conversation.uploads.add(name, content)

    async def detach(self, attachment_id: str) -> None:
        """Take one of `state.attachments` off the next message, and delete it."""
        await self._conversation.uploads.remove(attachment_id)

    async def read_attachment(self, attachment_id: str) -> bytes | None:
        """The content of one of this conversation's files, or None with the cause in `state.attachment_error`."""
        return await self._conversation.uploads.read(attachment_id)

    async def query_tables(self, sql: str) -> "Table":
        """All the rows of one SELECT over this conversation's tables. Raises TableError."""
        return await self._conversation.tables.query(sql)

    async def decide(
        self,
        question_id: str,
        decision: Decision,
        reason: str | None = None,
        *,
        leave_out: Collection[int] = (),
        try_first: bool = False,
    ) -> None:
        """Answer "approve" or "reject". A question that is no longer open is ignored.

        A yes to a job can leave out rows, by their positions in its table, or cover only the first until asked again.
        """
        if decision not in get_args(Decision):
            raise ValueError(f'The decision must be "approve" or "reject", not {decision!r}')
        if (question := self._open_question(question_id)) is None:
            return
        if question.kind == "input" and decision == "approve":
            raise ValueError('The model\'s own question takes answer(), or the decision "reject" to skip it')
        rows = range(question.job_rows)
        if (try_first and not rows) or not all(type(each) is int and each in rows for each in leave_out):
            raise ValueError("Only a job's rows can be left out or tried, each by its position in the question's table")
        if reason and len(reason) > MAX_REASON_CHARS:
            too_long = gettext("The reason may have at most {limit:,} characters.", limit=MAX_REASON_CHARS)
            self._show_failure(AssistantError(BAD_REQUEST, too_long))
        elif card := self._commands.card:
            card.decide(decision == "approve", reason, sorted(set(leave_out)), try_first)
        else:
            await self._commands.decide(ResumeApproval(question.id, decision, reason))

    async def answer(self, question_id: str, values: Mapping[str, Any]) -> str | None:
        """Answer the model's own question. If the values do not fit its schema, it stays open and this says why."""
        question, card = self._open_question(question_id), self._commands.card
        return card.answer(values) if card and question and question.kind == "input" else gettext(_NOT_OPEN)

    async def edit(
        self, question_id: str, args: Mapping[str, Any], later: Mapping[str, Any] | None = None
    ) -> str | None:
        """Replace the arguments of the call that a question is about. It is then asked again, with a new preview.

        `later` has new arguments for any of its `later_calls`, by their ids. If any are refused, the question stays as
        it was and this says why.
        """
        question, notice = self._open_question(question_id), self._conversation.notice
        if question is None or not question.editable:
            return gettext(_NOT_OPEN) if question is None else gettext("The arguments of this call cannot be edited.")
        if (later or {}).keys() - {call.call_id for call in question.later_calls}:
            raise ValueError("Only a question's later calls can be edited with it, each by its id")
        if card := self._commands.card:
            return await card.edit(args, later or {})
        try:
            resume = ResumeApproval(question.id, "edit", arguments=jsondata.to_data(args))
        except ValueError as error:
            return bad_request(error).message
        if await self._commands.decide(resume):
            return None
        refusal = notice.failure.message if notice.failure else gettext(_NOT_OPEN)
        notice.clear()  # The caller shows it, beside the arguments.
        self._listeners.emit()
        return refusal

    async def rate(self, message_id: str, rating: Rating | None) -> bool:
        """Give a reply "up" or "down", or take that back with None. False, with `state.error` set, if that failed."""
        if rating not in (*get_args(Rating), None):
            raise ValueError(f'The rating must be "up", "down" or None, not {rating!r}')
        feedback = {"conversationId": self.state.conversation_id, "messageId": message_id, "rating": rating}
        with self._showing_failure():
            await self._conversation.rate(message_id, rating)
            if self._on_feedback:
                notify(self._on_feedback, feedback)
            return True
        return False

    @property
    def can_rename(self) -> bool:
        """Whether the backend lets conversations be renamed."""
        return hasattr(self._backend, "rename")

    async def rename(self, conversation_id: str, title: str) -> bool:
        """Give a conversation a new title. False, with `state.error` set, if that failed."""
        with self._showing_failure():
            if not self.can_rename:
                raise bad_request("this backend cannot rename a conversation")
            await cast(RenamingBackend, self._backend).rename(_checked(conversation_id), title)
            return True
        return False

    async def retry(self) -> None:
        """After an error: load again, deliver or undo again, or ask the model again. It never runs a call again."""
        if not self._commands.is_working and not self._is_disposed:
            self._commands.retry()

    async def stop(self) -> None:
        """Returns when the turn has ended. An action that ignores its signal is waited for."""
        if self.state.status in ("running", "waiting") and not self._is_disposed:
            await self._commands.stop().rested.wait()

    def pause(self) -> None:
        """Have the running job ask, after its present row, whether to go on. See `state.can_pause`."""
        if job := self._commands.job:
            job.pause()
            self._listeners.emit()

    async def undo(self) -> None:
        """Reverse `state.undoable_steps`, and tell the model. `state.last_undo` has the outcome."""
        if self.state.can_undo and not self._is_disposed:
            await self._commands.undo().rested.wait()

    async def skip_undo(self) -> None:
        """If `state.can_skip_undo`: keep the step at which `undo()` has halted, and reverse the rest."""
        if self.state.can_skip_undo and not self._is_disposed:
            await self._commands.skip_undo().rested.wait()

    def dispose(self) -> None:
        """Let go without stopping the turn: the next controller to open the conversation carries it on."""
        if not self._is_disposed:
            self._is_disposed = True
            self._commands.leave()
            self._unobserve()
            self._page.runtime.end_turn()
            self._listeners.emit()
            self._listeners.clear()

    def _open_question(self, question_id: str) -> Question | None:
        is_waiting = self.state.status == "waiting" and not self._is_disposed
        return next((each for each in self.state.questions if each.id == question_id and is_waiting), None)

    def _enter(self, conversation_id: str) -> None:
        uploads, changed = self._unsent_files.enter(conversation_id), self._listeners.emit
        self._conversation = Conversation(conversation_id, self._backend, self._page, self._page_size, uploads, changed)
        self._commands = Commands(self._conversation)
        self.state = AssistantState(self._conversation, self._commands)

    def _switch(self, conversation_id: str | None) -> None:
        """A turn that this page is leading stops. A stored approval, or another tab's turn, is left as it is."""
        self._unsent_files.leave(self.state.conversation_id, is_empty=not has_begun(self.state))
        self._stop_if_leading()
        self._commands.leave()
        self._page.runtime.end_turn()
        self._enter(conversation_id or self._unsent_files.empty_conversation or new_id("conv_"))

    def _stop_if_leading(self) -> None:
        if self._commands.is_leading:
            self._commands.stop()

    @contextmanager
    def _showing_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._show_failure(as_assistant_error(error))

    def _show_failure(self, error: AssistantError) -> None:
        """This failure is not the turn's, so `retry()` would not cure it."""
        self._conversation.notice.show_alone(AssistantError(error.code, error.message))
        self._listeners.emit()


def _checked(conversation_id: object) -> str:
    try:
        return check_id("conversationId", conversation_id)
    except ValueError as error:
        raise bad_request(error) from None
