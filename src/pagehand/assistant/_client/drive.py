"""Carries one conversation forward until it rests or needs the user: post, perform a page call, look, follow.

Each move gives the next, or None. After a failure it only looks, so that no error can become a loop of requests.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from pagehand._shared.abort import AbortController, Aborted, DeadlinePassed, bounded
from pagehand.actions import ActionRuntime
from pagehand.actions.observers import notify
from pagehand.assistant._client.page_call import PageCall
from pagehand.assistant._client.state import AssistantState
from pagehand.assistant._protocol import errors
from pagehand.assistant._protocol.backend import Backend
from pagehand.assistant._protocol.errors import AssistantError, bad_request
from pagehand.assistant._protocol.events import Event
from pagehand.assistant._protocol.history import open_calls
from pagehand.assistant._protocol.records import Message, ToolCall
from pagehand.assistant._protocol.turn_request import ActionResult, AfterResult, TurnRequest
from pagehand.assistant._protocol.turn_state import TurnState, Usage
from pagehand.assistant._protocol.view import ConversationView

logger = logging.getLogger("pagehand")

Move = Callable[[], Awaitable["Move | None"]]

_FIRST_POLL_SECONDS, _LAST_POLL_SECONDS = 0.1, 1.0
_MAX_LOST_RACES = 5


@dataclass(slots=True)
class Session:
    """One conversation, as open in one controller. It outlives the drives that work on it."""

    backend: Backend
    runtime: ActionRuntime | None
    state: AssistantState
    changed: Callable[[], None]
    navigation_wait_ms: float
    #: The stored status, when last seen.
    status: str | None = None
    #: A page call's result that is not known to be saved, and what its action wants done once it is.
    unsaved: tuple[ActionResult, list[Callable[[], object]]] | None = None
    #: The text and id of a message that was not seen to be accepted. Sending it again must not store it twice.
    unsent: tuple[str, str] | None = None
    #: Calls that were undone, and that the record does not yet say so of.
    unnoted: list[str] = field(default_factory=list)

    async def note_undo(self) -> None:
        call_ids, self.unnoted = self.unnoted, []
        try:
            if call_ids:
                await self.backend.note_undo(self.state.conversation_id, call_ids)
        except AssistantError as error:
            if error.retryable or error.code == errors.CONFLICT:
                self.unnoted = call_ids
            raise


class Drive:
    def __init__(self, session: Session) -> None:
        self.session, self.state = session, session.state
        loop = asyncio.get_running_loop()
        #: Whether the first request was stored, or the first look succeeded.
        self.accepted: asyncio.Future[bool] = loop.create_future()
        self.finished: asyncio.Future[None] = loop.create_future()
        self.page_call: PageCall | None = None
        #: While a request is on its way: resolved once it has been answered in any way.
        self.posting: asyncio.Future[None] | None = None
        #: False while it has only watched a turn that someone else drives.
        self.has_acted = False
        self._ended, self._stopping = AbortController(), False
        self._failure: AssistantError | None = None
        self._lost_races, self._delivering = 0, False
        self._poll_seconds = _FIRST_POLL_SECONDS
        self._declared: set[str] = set()
        self._last_event: Event | None = None

    async def run(self, move: Move | None) -> None:
        try:
            while move:
                move = await move()
        except Aborted:
            pass
        except Exception as error:
            self._failure = self._failure or as_expected(error)
        finally:
            self._rest()

    def end(self, *, stop: bool) -> None:
        """Make no further move, except to save a result. Without `stop`, the turn is left for whoever opens it next."""
        self._stopping = self._stopping or stop
        self._ended.abort()
        if self.page_call:
            (self.page_call.stop if stop else self.page_call.withdraw)()

    async def post(self, *, by_user: bool = False, **fields: Any) -> Move | None:
        self._delivering = "action_result" in fields
        if not self._delivering:
            self._ended.signal.raise_if_aborted()
        self._last_event, self.posting, self.has_acted = None, asyncio.get_running_loop().create_future(), True
        self._set_status("running")
        try:
            await self.session.backend.turn(self._request(fields), self._on_event)
        except AssistantError as error:
            self._note_failure(error, by_user, is_input="input" in fields)
        finally:
            _resolve(self.posting, None)
            self.posting = None
        return self._after_post(self._last_event)

    def _request(self, fields: dict[str, Any]) -> TurnRequest:
        runtime = self.session.runtime
        answers = "action_result" in fields or "resume_approval" in fields
        if runtime is None:
            actions = []
        elif "input" not in fields and len(open_calls(self.state.messages)) > answers:
            actions = runtime.list()  # The model is not asked yet, and a manifest would forget the user's edits.
        else:
            actions = runtime.manifest(continuation="input" not in fields)
        self._declared = {action["name"] for action in actions}
        try:
            return TurnRequest(
                conversation_id=self.state.conversation_id,
                actions=actions,
                page=runtime.page_context() if runtime else None,
                **fields,
            )
        except ValueError as error:
            raise bad_request(error) from None

    def _note_failure(self, error: AssistantError, by_user: bool, is_input: bool) -> None:
        started = self._last_event is not None
        if error.code == errors.ABORTED or (error.code == errors.NETWORK and started):
            return  # A dropped stream is not a stop. Looking will tell how the turn is doing.
        if error.code == errors.CONFLICT and not started and self._delivering:
            self.session.unsaved = None
        if error.code == errors.CONFLICT and not (started or by_user) and self._lost_races < _MAX_LOST_RACES:
            self._lost_races += 1  # Another tab carried on first.
            return
        if is_input and not started:
            # The composer still holds the text, so the cure is to send it again and not to retry the last turn.
            error = AssistantError(error.code, error.message)
        self._failure = error

    def _after_post(self, last: Event | None) -> Move:
        if last and last.type == "action_required" and self.session.runtime:
            return partial(self.perform, ToolCall(last.data["callId"], last.data["name"], last.data["args"]))
        return self.outlast_navigation if last and last.type == "turn_paused" else self.look

    def _on_event(self, event: Event) -> None:
        state, data, self._last_event = self.state, event.data, event
        if event.type == "text_delta":
            state.draft_pieces.append(data["delta"])
        elif event.type == "message_saved":
            state._add(Message.from_json(data["message"]))
        elif event.type == "retry":
            state.draft_pieces = []
        elif event.type == "tool_started":
            state._mark(data["callId"], "running", data.get("label"))
        elif event.type == "receipt":
            state.usage = Usage.from_json(data["usage"])
        elif event.type in ("turn_started", "input_repeated"):
            self._on_accepted()
        self.session.changed()

    def _on_accepted(self) -> None:
        self.state.questions, self.session.status, self._lost_races = [], "running", 0
        _resolve(self.accepted, True)
        _resolve(self.posting, None)
        if self._delivering:
            self._result_saved()
        self.session.unsaved = None

    def _result_saved(self) -> None:
        unsaved, self.session.unsaved = self.session.unsaved, None
        for later in unsaved[1] if unsaved else ():
            notify(later)

    async def perform(self, call: ToolCall) -> Move | None:
        session = self.session
        self._ended.signal.raise_if_aborted()
        if session.runtime is None:
            return None
        self.has_acted = True
        self.page_call = page_call = PageCall(session.backend, session.runtime, self.state, session.changed, call)
        self._set_status("running")
        try:
            result = await page_call.perform()
        finally:
            self.page_call = None
        if result is None:
            return self.follow
        session.unsaved = result, page_call.after_response
        return self.deliver

    async def deliver(self) -> Move | None:
        if not self.session.unsaved:
            return self.look
        result, after_response = self.session.unsaved
        then: AfterResult = (
            "stop" if self._stopping else "pause" if after_response or self._ended.signal.aborted else "continue"
        )
        return await self.post(action_result=replace(result, then=then))

    async def outlast_navigation(self) -> Move | None:
        """If the action loads another page, that page carries on, with its own actions. If we are still here, we do."""
        await self._wait_for_action(lambda name: name not in self._declared, self.session.navigation_wait_ms / 1000)
        return partial(self.post, retry=True)

    async def look(self) -> Move | None:
        self._ended.signal.raise_if_aborted()
        view = await self.refresh()
        unsent = self.session.unsent
        if unsent and any(message.id == unsent[1] for message in self.state.messages):
            # The answer was lost, but the message had arrived.
            self.session.unsent = None
            _resolve(self.accepted, True)
            if self._failure and self._failure.code == errors.NETWORK:
                self._failure = None
        _resolve(self.accepted, not self._failure)
        self.state.error = self._failure
        return self._next_for(view) if view else None

    async def refresh(self) -> ConversationView | None:
        session = self.session
        view = await session.backend.load(self.state.conversation_id)
        self.state._show(view)
        session.status = view.status if view else None
        if session.unsaved:
            mark = view and TurnState.read(view.record).mark
            if session.status == "paused":
                self._result_saved()
            elif not mark or mark.call_id != session.unsaved[0].call_id:
                session.unsaved = None
        return view

    def _next_for(self, view: ConversationView) -> Move | None:
        runtime, call = self.session.runtime, view.pending_action
        if self.session.unsaved:
            return None if self._failure else self.deliver
        if view.status == "running":
            return self.follow
        if view.status == "failed":
            self._failure = self._failure or TurnState.read(view.record).error
        elif view.status == "interrupted":
            message = "The turn was interrupted before it finished."
            self._failure = self._failure or AssistantError(errors.INTERRUPTED, message, retryable=True)
        elif self._failure:
            return None
        elif view.status in ("paused", "abandoned"):
            return partial(self.post, retry=True)
        elif call and runtime:
            return partial(self.perform, call) if runtime.has(call.name) else partial(self.await_action, call.name)
        return None

    async def follow(self) -> Move | None:
        self._ended.signal.raise_if_aborted()
        self._set_status("running")
        await self._ended.signal.sleep(self._poll_seconds)
        self._poll_seconds = min(self._poll_seconds * 1.5, _LAST_POLL_SECONDS)
        return self.look

    async def await_action(self, name: str) -> Move | None:
        """The call stays on offer: its view may yet mount here, or be open in another tab."""
        self._set_status("waiting")
        await self._wait_for_action(name.__eq__, 5 * _LAST_POLL_SECONDS)
        return self.look

    async def retry(self) -> Move | None:
        session = self.session
        # If what failed was a first load or an undo's note, the user has not asked for the turn to go on.
        resumes = session.status is not None and not session.unnoted
        await session.note_undo()
        view = await self.refresh()
        if resumes and view and view.status in ("failed", "interrupted") and not session.unsaved:
            return partial(self.post, by_user=True, retry=True)
        return self._next_for(view) if view else None

    async def _wait_for_action(self, is_awaited: Callable[[str], bool], seconds: float) -> None:
        runtime, arrived = self.session.runtime, asyncio.get_running_loop().create_future()
        if runtime is None:
            return

        def on_change() -> None:
            if any(is_awaited(action["name"]) for action in runtime.list()):
                _resolve(arrived, None)

        unobserve = runtime.observe(on_change=on_change)
        on_change()
        try:
            with suppress(DeadlinePassed):
                await bounded(arrived, signal=self._ended.signal, seconds=seconds)
        finally:
            unobserve()

    def _set_status(self, status: str) -> None:
        if not self._ended.signal.aborted:  # Otherwise the state belongs to the next drive.
            self.state.status = status
            self.session.changed()

    def _rest(self) -> None:
        session, state = self.session, self.state
        if not self._ended.signal.aborted:
            state.error = self._failure
            offered = session.status == "action_required" and not self._failure
            state.status = "waiting" if state.questions or offered else "idle"
            if session.runtime and state.status == "idle":
                session.runtime.end_turn()
        _resolve(self.accepted, False)
        _resolve(self.finished, None)
        session.changed()


def as_expected(error: Exception) -> AssistantError:
    if isinstance(error, AssistantError):
        return error
    logger.error("The assistant failed", exc_info=error)
    return AssistantError(errors.INTERNAL, f"The assistant failed ({type(error).__name__}).", retryable=True)


def _resolve(future: asyncio.Future[Any] | None, value: object) -> None:
    if future and not future.done():
        future.set_result(value)
