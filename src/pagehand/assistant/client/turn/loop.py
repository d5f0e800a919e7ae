"""Carries one conversation forward from one command of the user's to the next, by the table in `moves.py`.

A loop does not end when the turn does. It goes on watching, so that the tab shows what other tabs and workers do.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, get_args

from pagehand._shared.abort import AbortController, Aborted
from pagehand.assistant.client.conversation.conversation import Conversation
from pagehand.assistant.client.items import ChatStatus
from pagehand.assistant.client.page.page import View
from pagehand.assistant.client.turn.moves import Move, QuietMove, Role, Situation, next_move
from pagehand.assistant.client.turn.next_page import answer_from
from pagehand.assistant.client.turn.page_call import PageCall, PageCalls
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.errors import AssistantError, as_assistant_error, ignoring
from pagehand.assistant.protocol.history import open_calls
from pagehand.assistant.protocol.statuses import OVER

#: What a loop does before it turns to the table, which is what the user asked for.
FirstMove = Callable[["TurnLoop"], Awaitable[Situation]]


class _Pace(NamedTuple):
    """How often to read the conversation, in seconds. The longer nothing has happened, the less often."""

    shortest: float
    longest: float


_FOLLOWING, _RECOVERING, _ASKING, _IDLE = _Pace(0.1, 1), _Pace(0.5, 15), _Pace(1, 5), _Pace(2, 30)
#: An idle tab stops reading after this, so that it does not keep a sign-in alive. The tab's wake-ups still work.
_IDLE_WATCH_SECONDS = 300
#: A watcher gives the other tab this long to carry a paused turn on, and then offers Retry.
_OTHER_TAB_SECONDS = 15

# The event loop holds tasks only weakly, and a loop that was ended may still have a result to deliver.
_running: set[asyncio.Future[None]] = set()


class TurnLoop:
    """Owns the chat's `status`, this tab's `role` in the turn, and the `move` that it is making. It starts at once."""

    def __init__(
        self, conversation: Conversation, calls: PageCalls, first: FirstMove, role: Role, status: ChatStatus
    ) -> None:
        self.role, self.status = role, status
        self.move: Move | None = None
        #: Whether the user's request was stored.
        self.accepted: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        #: Set when the loop first has nothing to do.
        self.rested = asyncio.Event()
        self._conversation, self._calls, self._page = conversation, calls, conversation.page
        self._transcript, self._outbox, self._notice = conversation.transcript, conversation.outbox, conversation.notice
        self._ending = AbortController()
        self._ended = self._ending.signal
        self._quiet_since = time.monotonic()
        #: What the page showed before the latest page call.
        self._before: View | None = None
        self._own_message: str | None = None
        self._task = asyncio.ensure_future(self._run(first))
        _running.add(self._task)
        self._task.add_done_callback(_running.discard)

    @property
    def is_working(self) -> bool:
        """False while it only waits for news, with the status idle or a stored approval open."""
        is_waiting = self.move in get_args(QuietMove) and self.status != "running"
        return not self._task.done() and not (is_waiting and self.rested.is_set())

    def end(self) -> None:
        """Make no further move. A request that is under way is finished."""
        self._ending.abort()

    async def finished(self) -> None:
        if not self._task.done():
            await asyncio.wait([self._task])

    async def post(self, **fields: Any) -> Situation:
        """Send a message, a decision or a retry."""
        self._ended.raise_if_aborted()
        self._own_message = fields.get("message_id")
        await self._conversation.post(self.note_accepted, **fields)
        return self._after_request()

    def note_accepted(self) -> None:
        self._lead()
        if not self.accepted.done():
            self.accepted.set_result(True)

    # The moves, in the order of the table.

    async def read(self) -> Situation:
        before, known = self._transcript.view, self._transcript.turn_id if self._transcript.messages else None
        await self._conversation.read(self._ended)
        if self.move and known is not None and self._transcript.turn_id not in (known, self._own_message, ""):
            self._give_way()
        view, outbox = self._transcript.view, self._outbox
        if view != before:
            self._quiet_since = time.monotonic()
        if view is None:
            return "at_rest"
        if outbox.for_next_page:
            return "arrived"
        if await self._calls.can_go_on():
            return "call_unfinished"
        # While a turn runs, it can take only the result that it waits for.
        has_result = outbox.result and (view.status != "running" or self._conversation.awaits(outbox.result))
        if has_result or outbox.stop is not None or (outbox.undone and view.status in OVER):
            return "undelivered"
        if offer := self._offer():
            return offer
        if view.status in ("paused", "abandoned"):
            return "paused"
        return "running" if view.status == "running" else "at_rest"

    async def recover(self) -> Situation:
        self._show("waiting" if self._transcript.approvals else "idle")
        return await self._sleep(_RECOVERING)

    async def answer_from_new_page(self) -> Situation:
        """Complete the result of the call that loaded this page, with what the page shows."""
        started, result = self._outbox.for_next_page, None
        # A tab that the action opened starts with a copy of this tab's memory, while the action is still running.
        is_ours = started and not await self._page.tab.is_held(started.claim_id or "")
        self._show("running")
        if started and is_ours:
            content = await self._page.describe()
            result = replace(started, response=answer_from(started.response, content))
        self._outbox.put_result(result)
        return "undelivered" if result else "unread"

    async def deliver(self) -> Situation:
        changes_page = self._outbox.after_response or self._page.tab.is_leaving
        must_pause = changes_page or self._ended.aborted
        last = await self._conversation.deliver("pause" if must_pause else "continue", self._lead)
        if last is None:
            return "unread" if self._outbox.is_empty else "running"
        return "page_changing" if last.type == "turn_paused" and changes_page else self._after_request()

    async def await_new_page(self) -> Situation:
        """If the action loads another page, that page carries on, with its own actions. If we are still here, we do."""
        if self._before:
            await self._page.wait_for_next_view(self._before, self._ended)
        await self._page.wait_while_leaving(self._ended)
        return "unread"

    async def follow(self) -> Situation:
        self._show("running")
        return await self._sleep(_FOLLOWING)

    async def perform(self) -> Situation:
        call = self._calls.offered or self._calls.unfinished
        if await self._page.wait_while_leaving(self._ended) or call is None:
            return "unread"
        page_call, self._before = self._calls.begin(call), self._page.view()
        self._lead()
        watching = asyncio.ensure_future(self._withdraw_if_answered_elsewhere(page_call))
        try:
            result = await page_call.perform()
        finally:
            watching.cancel()
        if result is None:
            return "running"
        is_last_call = len(open_calls(self._transcript.messages)) == 1
        if result.ran and is_last_call and not self._outbox.after_response:
            await self._page.wait_until_settled(self._before, self._ended, is_patient=not page_call.may_end_page)
        return "undelivered"

    async def await_action(self) -> Situation:
        """The call stays on offer: its view may yet mount here, or be open in another tab."""
        self._show("waiting")
        name = (call := self._calls.offered) and call.name
        await self._page.wait_for_action(lambda each: each == name, self._pause(_ASKING), self._ended)
        return "unread"

    async def carry_on(self) -> Situation:
        mark = self._transcript.turn.mark
        if mark and await self._page.tab.is_held(mark.claim_id or ""):
            return "running"  # That tab is blocked, perhaps in `window.confirm`, and will still give its result.
        if await self._page.wait_while_leaving(self._ended):
            return "unread"
        return await self.post(retry=True, automatic=True)

    async def await_other_tab(self) -> Situation:
        if time.monotonic() - self._quiet_since < _OTHER_TAB_SECONDS:
            return await self.follow()
        self._show("idle", errors.interrupted())
        return await self._sleep(_IDLE)

    async def rest(self) -> Situation:
        self._show("waiting" if self._transcript.approvals or self._calls.offered else "idle")
        self.role = "watcher"
        if self._notice.failure or self.status == "waiting":
            return await self._sleep(_ASKING)
        if self._transcript.view is None:
            self.end()  # Nothing is stored, so there is nothing to watch.
        is_watching = self._page.tab.is_visible and time.monotonic() - self._quiet_since < _IDLE_WATCH_SECONDS
        await self._page.sleep(self._pause(_IDLE) if is_watching else None, self._ended)
        # The user has asked for nothing, so a backend that is away is not worth an error.
        with ignoring(errors.NETWORK, errors.STORAGE, errors.UNAVAILABLE):
            return await self.read()
        return "at_rest"

    async def _run(self, first: FirstMove) -> None:
        try:
            situation = await self._begin(first)
            while not self._ended.aborted:
                self.move = next_move(situation, self.role)
                situation = await self._attempt(getattr(self, self.move))
        except Aborted:
            pass
        finally:
            self.rested.set()

    async def _begin(self, first: FirstMove) -> Situation:
        try:
            return await first(self)
        except Aborted:
            raise
        except Exception as error:
            self._notice.note(as_assistant_error(error))
            situation = await self._attempt(self.read)
            # The command withdrew the page's open question, and then came to nothing. So the question comes back.
            return (self._offer() or situation) if situation == "failed" else situation
        finally:
            if not self.accepted.done():
                self.accepted.set_result(False)

    async def _attempt(self, move: Callable[[], Awaitable[Situation]]) -> Situation:
        try:
            return await move()
        except Aborted:
            raise
        except Exception as cause:
            error = as_assistant_error(cause)
        if error.code == errors.CONFLICT:
            return "running"  # Another tab got there first.
        self._notice.note(error)
        if move == self.read:
            self._notice.note_failed_read()
        return "failed"

    async def _withdraw_if_answered_elsewhere(self, page_call: PageCall) -> None:
        with suppress(Aborted):
            while await self._sleep(_ASKING):
                with suppress(AssistantError):
                    if page_call.awaits_first_answer:
                        self._notice.review(view := await self._transcript.peek())
                        if not self._calls.is_still_open(page_call, view):
                            page_call.withdraw()
                        self._show("running")

    def _offer(self) -> Situation | None:
        if call := self._calls.offered:
            return "call_offered" if self._page.runtime_for(call.name).has(call.name) else "action_missing"
        return None

    def _after_request(self) -> Situation:
        return (self._transcript.announced_call and self._offer()) or "unread"

    def _lead(self) -> None:
        self.role, self._quiet_since = "leader", time.monotonic()
        self._show("running")

    def _give_way(self) -> None:
        """The user has written a new message in another tab. It is about that tab's page, so its steps run there."""
        if self.role != "watcher":
            self.role = "watcher"
            self._page.runtime.end_turn()

    def _pause(self, pace: _Pace) -> float:
        return min(max((time.monotonic() - self._quiet_since) / 4, pace.shortest), pace.longest)

    async def _sleep(self, pace: _Pace) -> Situation:
        await self._page.sleep(self._pause(pace), self._ended)
        return "unread"

    def _show(self, status: ChatStatus, error: AssistantError | None = None) -> None:
        if self._ended.aborted:
            return  # What the user sees is now for the next loop to say.
        if status != "running":
            self.rested.set()
        if status == "idle" and self.status != "idle" and self.role != "watcher":
            self._page.runtime.end_turn()
        if self._notice.show(self._transcript.stored_failure or error) or self.status != status:
            self.status = status
            self._conversation.changed()
