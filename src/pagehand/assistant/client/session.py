"""One conversation, as it is open in one controller: what the tab knows of it, and the requests that it makes."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal, DeadlinePassed, bounded
from pagehand.actions import ActionRuntime
from pagehand.actions.watching.observers import notify
from pagehand.assistant.client.asking import ASK_USER, Asker
from pagehand.assistant.client.moves import Situation
from pagehand.assistant.client.outbox import Outbox
from pagehand.assistant.client.reader import MessageReader
from pagehand.assistant.client.state import AssistantState
from pagehand.assistant.client.tab import Tab
from pagehand.assistant.client.trouble import Trouble
from pagehand.assistant.client.uploads import Uploads
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.backend import Backend
from pagehand.assistant.protocol.errors import AssistantError, bad_request
from pagehand.assistant.protocol.events import Event
from pagehand.assistant.protocol.history import open_calls
from pagehand.assistant.protocol.records import ToolCall
from pagehand.assistant.protocol.statuses import OVER
from pagehand.assistant.protocol.turn_request import MAX_ACTIONS, ActionResult, TurnRequest
from pagehand.assistant.protocol.turn_state import TurnState
from pagehand.assistant.protocol.view import ConversationView


@dataclass(frozen=True, slots=True)
class Surroundings:
    """What all the conversations of one controller share."""

    backend: Backend
    runtime: ActionRuntime | None
    tab: Tab
    navigation_wait_ms: float
    page_size: int | None
    #: Present if the model may ask the user questions.
    asker: Asker | None


class Session:
    """It outlives the drives that work on the conversation. `changed` tells the controller's listeners."""

    def __init__(self, around: Surroundings, conversation_id: str, changed: Callable[[], None]) -> None:
        self.around, self.backend, self.runtime, self.tab = around, around.backend, around.runtime, around.tab
        self.state, self.changed = AssistantState(conversation_id, around.runtime), changed
        self.state._stores_reversals = hasattr(around.backend, "claim_reversal")
        self.state._current_routes = self.current_routes
        with suppress(ValueError):
            self.state.ratings = dict(jsondata.loads(around.tab.recall(f"ratings/{conversation_id}") or "{}"))
        self.outbox = Outbox(around.tab, conversation_id)
        self.uploads = Uploads(around.backend, around.tab, self.state, changed)
        self.reader = MessageReader(around.backend, self.state, around.page_size)
        #: What was last read. It is None for a conversation that is not stored, and after a request of ours changed it.
        self.view: ConversationView | None = None
        self.trouble: Trouble | None = None
        #: The page call that the turn was last known to wait for.
        self.offered: ToolCall | None = None
        #: A claim that we asked for and never heard the answer to. Its call has not run, so we may take it up again.
        self.unused_claim: str | None = None
        #: Later calls of the reply that a declined card showed, with the user's reason. That no covers them.
        self.declined_on_card: dict[str, str | None] = {}
        #: Later calls that an approved card could not show. That yes does not cover them.
        self.left_off_card: set[str] = set()
        #: The text and id of a message that `send` has not reported as stored. Sent again, it must be stored only once.
        self.unsent: tuple[str, str] | None = None
        #: While a request of ours is on its way: resolved once the backend has accepted or refused it.
        self.answered: asyncio.Future[None] | None = None

    async def read(self, signal: AbortSignal) -> None:
        """Show the stored conversation, and forget what that has made pointless."""
        try:
            view = await signal.race(self.reader.read_latest())
        except AssistantError:
            if self.trouble:
                self.trouble.note_failed_read()
            raise
        signal.raise_if_aborted()
        is_news = view is None or view != self.view
        self.view, self.offered = view, self.call_for_us(view)
        self.review_trouble(view)
        if is_news:
            self.state._show(view)
            self.uploads.forget_sent()
        self.reader.note_shown(view)
        self._review_outbox(view)
        if is_news:
            self.changed()

    def review_trouble(self, view: ConversationView | None) -> None:
        if self.trouble and self.trouble.has_ended(view):
            self.trouble = None

    def note_trouble(self, error: AssistantError) -> None:
        """A repeat of the same failure changes nothing, so the user keeps the first one's words and its Retry."""
        if not self.trouble or self.trouble.error.code != error.code:
            self.trouble = Trouble(error)

    def call_for_us(self, view: ConversationView | None) -> ToolCall | None:
        """The page call that this tab may run, according to the view."""
        mark = view and TurnState.read(view.record).mark
        if mark and self.unused_claim and mark.claim_id == self.unused_claim:
            return next(iter(open_calls(self.state.messages)), None)
        return view.pending_action if view else None

    def situation(self) -> Situation:
        """Where things stand, directly after `read`."""
        view, outbox = self.view, self.outbox
        if view is None:
            return "at_rest"
        if outbox.for_next_page:
            return "arrived"
        # While a turn runs, it can take only the result that it waits for.
        has_result = outbox.result and (view.status != "running" or self._is_open(outbox.result))
        if has_result or outbox.stop is not None or (outbox.undone and view.status in OVER):
            return "owing"
        if self.offered:
            return self.situation_of_offer()
        if view.status in ("paused", "abandoned"):
            return "paused"
        return "running" if view.status == "running" else "at_rest"

    def situation_of_offer(self) -> Situation:
        if self.offered is None or (runtime := self.runtime_for(self.offered.name)) is None:
            return "at_rest"
        return "call_offered" if runtime.has(self.offered.name) else "action_missing"

    def runtime_for(self, name: str) -> ActionRuntime | None:
        """The runtime that answers calls of this name. A page's own `ask_user` takes the place of ours."""
        is_ours = self.around.asker and name == ASK_USER and not (self.runtime and self.runtime.has(name))
        return self.around.asker.runtime if self.around.asker and is_ours else self.runtime

    def current_routes(self) -> list[str]:
        """The names of the present page: the route that its actions state, and its address."""
        page = self.runtime.page_context() if self.runtime else None
        return [route for route in ((page or {}).get("route"), self.tab.route) if route]

    @property
    def error(self) -> AssistantError | None:
        """What the user should be shown: our own failed request, or else the way in which the stored turn ended."""
        return self.trouble.error if self.trouble else self.stored_failure

    @property
    def stored_failure(self) -> AssistantError | None:
        view = self.view
        if view and view.expired:
            return errors.expired()
        if view and view.status == "failed":
            return TurnState.read(view.record).error
        return errors.interrupted() if view and view.status == "interrupted" else None

    def request(self, **fields: Any) -> TurnRequest:
        """A request that carries the page's actions and context as they are now."""
        runtime, is_message = self.runtime, "input" in fields
        answers = "action_result" in fields or "resume_approval" in fields
        if runtime is None:
            actions = []
        elif not is_message and len(open_calls(self.state.messages)) > answers:
            actions = runtime.list()  # The model is not asked yet, and a manifest would forget the user's edits.
        else:
            actions = runtime.manifest(continuation=not is_message)
        if (asking := self.runtime_for(ASK_USER)) and asking is not runtime and len(actions) < MAX_ACTIONS:
            actions += asking.list()
        page = runtime.page_context() if runtime else None
        try:
            return TurnRequest(
                conversation_id=self.state.conversation_id, actions=actions, page=page, reasoning=True, **fields
            )
        except ValueError as error:
            raise bad_request(error) from None

    async def post(self, request: TurnRequest, on_accepted: Callable[[], object]) -> Event:
        """Send the request, show its events, and give the last of them. Raises only if it was not seen accepted."""
        answered = self.answered = asyncio.get_running_loop().create_future()
        events: list[Event] = []

        def on_event(event: Event) -> None:
            if not events:
                self.view = self.offered = self.trouble = None
                answered.set_result(None)
                on_accepted()
                self.tab.wake_others()
            events[:] = [event]
            self.state._apply(event)
            if event.type == "message_saved":
                self.uploads.forget_sent()
            self.changed()

        try:
            await self.backend.turn(request, on_event)
        except AssistantError as error:
            if not events:
                raise
            # A dropped stream is not a stop, and the next read tells how the turn is doing.
            if error.code not in (errors.ABORTED, errors.NETWORK):
                self.note_trouble(error)
        finally:
            self.answered = None
            if not answered.done():
                answered.set_result(None)
        self.tab.wake_others()
        last = events[0] if events else Event("turn_completed", request.conversation_id)
        if last.type == "action_required":
            self.offered = ToolCall(last.data["callId"], last.data["name"], last.data["args"])
        return last

    def note_result_stored(self) -> None:
        after_response = self.outbox.after_response
        self.outbox.put_result(None)
        for later in after_response:
            notify(later)

    def _is_open(self, result: ActionResult) -> bool:
        return any(call.id == result.call_id for call in open_calls(self.state.messages))

    def _review_outbox(self, view: ConversationView | None) -> None:
        """Keep only what the record still lacks, and can still take."""
        outbox = self.outbox
        if outbox.is_empty:
            return
        if view is None:
            outbox.stop, outbox.undone = None, []
            outbox.put_result(None)
            return
        user_messages = [message.id for message in self.state.messages if message.role == "user"]
        if outbox.stop in user_messages[:-1]:
            outbox.stop = None  # The user meant an earlier turn, which is over.
        if result := outbox.result or outbox.for_next_page:
            turn = TurnState.read(view.record)
            # A host's own backend may keep no marks. Then any open call can take its result.
            mark = turn.mark if self._is_open(result) else turn.doubted
            if mark.is_answered_by(result) if mark else self._is_open(result):
                self.state._mark_result(outbox.result)
            elif view.status == "paused":
                self.note_result_stored()  # Only the answer to our request was lost.
            else:
                outbox.put_result(None)
        self.state._mark_undone(outbox.undone)
        outbox.save()

    async def sleep(self, seconds: float | None, signal: AbortSignal) -> None:
        """Wait, but no longer than until the tab says that there may be news. With None, wait only for that."""
        woken = asyncio.Event()
        stop_listening = self.tab.on_wake(woken.set)
        try:
            with suppress(DeadlinePassed):
                await bounded(woken.wait(), signal=signal, seconds=seconds)
        finally:
            stop_listening()
