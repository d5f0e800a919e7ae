"""Carries one conversation forward from one act of the user's to the next, by the table in `moves.py`.

A drive does not end when the turn does. It goes on watching, so that the tab shows what other tabs and workers do.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, NamedTuple

from pagehand._shared.abort import AbortController, Aborted
from pagehand.assistant.client import delivery
from pagehand.assistant.client.moves import Move, Role, Situation, next_move
from pagehand.assistant.client.page_call import PageCall, result_from_new_page
from pagehand.assistant.client.page_views import ViewBefore, wait_for_action, wait_while_leaving
from pagehand.assistant.client.session import Session
from pagehand.assistant.client.state import ChatStatus
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.errors import AssistantError, as_assistant_error
from pagehand.assistant.protocol.events import Event
from pagehand.assistant.protocol.history import open_calls
from pagehand.assistant.protocol.turn_request import AfterResult
from pagehand.assistant.protocol.turn_state import TurnState

#: The first move of a drive, which does what the user asked for.
Act = Callable[["Drive"], Awaitable[Situation]]


class _Pace(NamedTuple):
    """How often to read the conversation, in seconds. The longer nothing has happened, the less often."""

    shortest: float
    longest: float


_FOLLOWING, _RECOVERING, _ASKING, _IDLE = _Pace(0.1, 1), _Pace(0.5, 15), _Pace(1, 5), _Pace(2, 30)
#: An idle tab stops reading after this, so that it does not keep a sign-in alive. The tab's wake-ups still work.
_IDLE_WATCH_SECONDS = 300
#: A watcher gives the other tab this long to carry a paused turn on, and then offers Retry.
_OTHER_TAB_SECONDS = 15


class Drive:
    """`role` and `move` are all of its state. What it knows of the conversation is in the session."""

    def __init__(self, session: Session, role: Role) -> None:
        self.session, self.state, self.role = session, session.state, role
        self.move: Move | None = None
        self.page_call: PageCall | None = None
        loop = asyncio.get_running_loop()
        #: Whether the user's request was stored.
        self.accepted: asyncio.Future[bool] = loop.create_future()
        #: Resolved when the drive first has nothing to do, and when it has ended.
        self.rested: asyncio.Future[None] = loop.create_future()
        self.finished: asyncio.Future[None] = loop.create_future()
        self._ending = AbortController()
        self.ended = self._ending.signal
        self._quiet_since = time.monotonic()
        self._view_before = ViewBefore(None, session.tab)

    @property
    def is_working(self) -> bool:
        """False while it only waits for news, with the status idle or a stored approval open."""
        is_waiting = self.move in ("rest", "recover", "read", "await_other_tab") and self.state.status != "running"
        return not self.finished.done() and not (is_waiting and self.rested.done())

    async def run(self, act: Act) -> None:
        try:
            situation = await self._act(act)
            _resolve(self.accepted, False)
            while not self.ended.aborted:
                self.move = next_move(situation, self.role)
                situation = await self._attempt(getattr(self, self.move))
        except Aborted:
            pass
        finally:
            _resolve(self.accepted, False)
            _resolve(self.rested, None)
            _resolve(self.finished, None)

    def end(self, *, stop: bool) -> None:
        """Make no further move. A running action is stopped, or else finishes, and its result goes to the outbox."""
        self._ending.abort()
        if self.page_call:
            (self.page_call.stop if stop else self.page_call.withdraw)()

    async def _act(self, act: Act) -> Situation:
        try:
            return await act(self)
        except Aborted:
            raise
        except Exception as error:
            self.session.note_trouble(as_assistant_error(error))
        situation = await self._attempt(self.read)
        # The user's act withdrew the page's open question, and then came to nothing. So the question comes back.
        return self.session.situation_of_offer() if situation == "failed" and self.session.offered else situation

    async def _attempt(self, move: Callable[[], Awaitable[Situation]]) -> Situation:
        try:
            return await move()
        except Aborted:
            raise
        except Exception as cause:
            error = as_assistant_error(cause)
        if error.code == errors.CONFLICT:
            return "running"  # Another tab got there first.
        self.session.note_trouble(error)
        if move == self.read and self.session.trouble:
            self.session.trouble.note_failed_read()
        return "failed"

    async def post(self, **fields: Any) -> Situation:
        """Send a message, a decision or a retry."""
        self.ended.raise_if_aborted()
        return self._after(await self.session.post(self.session.request(**fields), self._on_accepted))

    async def read(self) -> Situation:
        before = self.session.view
        await self.session.read(self.ended)
        if self.session.view != before:
            self._quiet_since = time.monotonic()
        return self.session.situation()

    async def deliver(self) -> Situation:
        session = self.session
        changes_page = session.outbox.after_response or session.tab.is_leaving
        then: AfterResult = "pause" if changes_page or self.ended.aborted else "continue"
        last = await delivery.deliver(session, then, self._on_working)
        if last and last.type == "turn_paused" and changes_page:
            return "page_changing"
        return "running" if last is None and not session.outbox.is_empty else self._after(last)

    async def perform(self) -> Situation:
        session, call = self.session, self.session.offered
        runtime = session.runtime_for(call.name) if call else None
        if await wait_while_leaving(session.tab, self.ended) or call is None or runtime is None:
            return "unread"
        self.role, self._view_before = "driver", ViewBefore(session.runtime, session.tab)
        self.page_call = page_call = PageCall(session, runtime, call)
        self._show("running")
        self._quiet_since = time.monotonic()
        watching = asyncio.ensure_future(self._withdraw_if_answered_elsewhere(page_call))
        try:
            result = await page_call.perform()
        finally:
            self.page_call = None
            watching.cancel()
        if result is None:
            return "running"
        is_last_call = len(open_calls(self.state.messages)) == 1
        if result.ran and is_last_call and not page_call.after_response:
            patience = 0 if page_call.may_end_page else session.around.navigation_wait_ms / 1000
            await self._view_before.wait_until_settled(patience, self.ended)
        return "owing"

    async def answer_from_new_page(self) -> Situation:
        session, started = self.session, self.session.outbox.for_next_page
        # A tab that the action opened starts with a copy of this tab's memory, while the action is still running.
        is_ours = started and not await session.tab.is_held(started.claim_id or "")
        self._show("running")
        result = await result_from_new_page(started, session.runtime, session.tab) if started and is_ours else None
        session.outbox.put_result(result)
        return "owing" if result else "unread"

    async def await_new_page(self) -> Situation:
        """If the action loads another page, that page carries on, with its own actions. If we are still here, we do."""
        await self._view_before.wait_for_new_action(self.session.around.navigation_wait_ms / 1000, self.ended)
        await wait_while_leaving(self.session.tab, self.ended)
        return "unread"

    async def carry_on(self) -> Situation:
        session = self.session
        mark = session.view and TurnState.read(session.view.record).mark
        if mark and await session.tab.is_held(mark.claim_id or ""):
            return "running"  # That tab is blocked, perhaps in `window.confirm`, and will still give its result.
        if await wait_while_leaving(session.tab, self.ended):
            return "unread"
        return await self.post(retry=True, automatic=True)

    async def await_action(self) -> Situation:
        """The call stays on offer: its view may yet mount here, or be open in another tab."""
        self._show("waiting")
        name = self.session.offered and self.session.offered.name
        await wait_for_action(self.session.runtime, lambda each: each == name, self._pause(_ASKING), self.ended)
        return "unread"

    async def follow(self) -> Situation:
        self._show("running")
        await self.session.sleep(self._pause(_FOLLOWING), self.ended)
        return "unread"

    async def await_other_tab(self) -> Situation:
        if time.monotonic() - self._quiet_since < _OTHER_TAB_SECONDS:
            return await self.follow()
        self._show("idle", self.session.error or errors.interrupted())
        await self.session.sleep(self._pause(_IDLE), self.ended)
        return "unread"

    async def recover(self) -> Situation:
        self._show("waiting" if self.state.questions else "idle")
        await self.session.sleep(self._pause(_RECOVERING), self.ended)
        return "unread"

    async def rest(self) -> Situation:
        session = self.session
        self._show("waiting" if self.state.questions or session.offered else "idle")
        self.role = "watcher"
        if session.trouble or self.state.status == "waiting":
            await session.sleep(self._pause(_ASKING), self.ended)
            return "unread"
        if session.view is None:
            self._ending.abort()  # Nothing is stored, so there is nothing to watch.
        is_watching = session.tab.is_visible and time.monotonic() - self._quiet_since < _IDLE_WATCH_SECONDS
        await session.sleep(self._pause(_IDLE) if is_watching else None, self.ended)
        # The user has asked for nothing, so a backend that is away is not worth an error.
        with delivery.ignoring(errors.NETWORK, errors.STORAGE, errors.UNAVAILABLE):
            return await self.read()
        return "at_rest"

    async def _withdraw_if_answered_elsewhere(self, page_call: PageCall) -> None:
        session = self.session
        with suppress(Aborted):
            while True:
                await session.sleep(self._pause(_ASKING), self.ended)
                if not page_call.card.is_open:
                    continue
                try:
                    view = await session.reader.read_status()
                except AssistantError:
                    continue
                session.review_trouble(view)
                # Only the ids are compared, since a stored call has fields that the event which offered it lacks.
                if (offered := session.call_for_us(view)) is None or offered.id != page_call.call.id:
                    page_call.withdraw()
                elif page_call.card.is_open:
                    self._show("waiting")

    def _on_accepted(self) -> None:
        self._on_working()
        _resolve(self.accepted, True)

    def _on_working(self) -> None:
        self.role, self._quiet_since = "driver", time.monotonic()
        self._show("running")

    def _after(self, last: Event | None) -> Situation:
        return self.session.situation_of_offer() if last and self.session.offered else "unread"

    def _pause(self, pace: _Pace) -> float:
        return min(max((time.monotonic() - self._quiet_since) / 4, pace.shortest), pace.longest)

    def _show(self, status: ChatStatus, error: AssistantError | None = None) -> None:
        session, state = self.session, self.state
        if self.ended.aborted:
            return  # The state belongs to the next drive.
        if status != "running" and self.move != "perform":
            _resolve(self.rested, None)
        if status == "idle" and state.status != "idle" and session.runtime and self.role != "watcher":
            session.runtime.end_turn()
        error = error or session.error
        if state.status != status or (state.error and state.error.to_json()) != (error and error.to_json()):
            state.status, state.error = status, error
            session.changed()


def _resolve(future: asyncio.Future[Any], value: object) -> None:
    if not future.done():
        future.set_result(value)
