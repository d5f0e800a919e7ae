"""One call of a page action: ask, claim, run. It runs only once the claim is ours, and holds the claim meanwhile."""

import asyncio
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any, Literal

from pagehand._shared.abort import AbortController, Aborted, DeadlinePassed, bounded
from pagehand._shared.ids import new_id
from pagehand.actions import ActionError, ActionResponse, ReversalCall, StepEvent, StepProgress
from pagehand.actions.calls.files import with_files
from pagehand.actions.calls.lasting import Shortfall, lasting_call
from pagehand.actions.calls.responses import refused
from pagehand.assistant.client.conversation.conversation import Conversation
from pagehand.assistant.client.items import StepStatus
from pagehand.assistant.client.turn.card import Card
from pagehand.assistant.client.turn.covered import Covered
from pagehand.assistant.client.turn.lasting import Lasting, left_for
from pagehand.assistant.protocol.backend import CLAIM_MS
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.fields import present
from pagehand.assistant.protocol.history import open_calls
from pagehand.assistant.protocol.records import ToolCall
from pagehand.assistant.protocol.turn_request import MAX_LABEL_CHARS, MAX_REASON_CHARS, ActionResult
from pagehand.assistant.protocol.turn_state import Mark, TurnState
from pagehand.assistant.protocol.view import ConversationView
from pagehand.gate.refusals import Refusal

_RENEWAL_SECONDS = CLAIM_MS / 3000

_NOT_WHOLE = {
    "ok": False,
    "ran": True,
    "message": "The job ended before it had done all. `result` says how far it got.",
}
_SHORTFALLS: dict[Shortfall | None, dict[str, Any]] = {
    "failed": _NOT_WHOLE | {"status": "failed", "reason": "unfinished"},
    "stopped": _NOT_WHOLE | {"status": "declined", "reason": "stopped"},
}

#: A call is "open" to every tab until this one starts "claiming" it. It is "lost" if this tab must not answer it.
_Ownership = Literal["open", "claiming", "lost"]


class PageCalls:
    """The page calls of one conversation, which run one at a time."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation, self._covered = conversation, Covered(conversation)
        self.latest: PageCall | None = None

    @property
    def offered(self) -> ToolCall | None:
        """The call that the turn was last known to wait for, unless this tab has its result."""
        transcript = self._conversation.transcript
        call = transcript.announced_call or self.offered_in(transcript.view)
        return None if self._conversation.outbox.result else call

    def offered_in(self, view: ConversationView | None) -> ToolCall | None:
        """The call that this tab may run, according to the view."""
        mark = view and TurnState.read(view.record).mark
        if mark and mark.claim_id and not mark.checkpoint and self.latest and mark.claim_id == self.latest.unused_claim:
            return next(iter(open_calls(self._conversation.transcript.messages)), None)
        return view.pending_action if view else None

    @property
    def unfinished(self) -> ToolCall | None:
        """The call that some page has begun and stored a checkpoint of, unless this tab has its result."""
        transcript = self._conversation.transcript
        mark = transcript.turn.mark if transcript.view and not self._conversation.outbox.result else None
        return next(iter(open_calls(transcript.messages)), None) if mark and mark.checkpoint else None

    async def can_go_on(self) -> bool:
        """Whether the unfinished call has lost its page. This tab's own is taken on before its claim has lapsed."""
        conversation, call = self._conversation, self.unfinished
        view, mark = conversation.transcript.view, conversation.transcript.turn.mark
        if not (call and view and mark and conversation.page.runtime.has(call.name)):
            return False
        is_ours = left_for(conversation, mark) is not None
        is_abandoned = view.status == "abandoned" and conversation.outbox.stop is None
        return (is_ours or is_abandoned) and not await conversation.page.tab.is_held(mark.claim_id or "")

    def is_still_open(self, page_call: "PageCall", view: ConversationView | None) -> bool:
        """Whether this tab can still take the call that it is asking the user about, according to the view."""
        if page_call.begun:
            return bool(view and view.status == "abandoned" and TurnState.read(view.record).mark == page_call.begun)
        # Only the ids are compared, since a stored call has fields that the event's call lacks.
        return (offered := self.offered_in(view)) is not None and offered.id == page_call.call.id

    def begin(self, call: ToolCall) -> "PageCall":
        card = Card(self._conversation, call, self._covered)
        begun = self._conversation.transcript.turn.mark if self.unfinished else None
        unused_claim = self.latest.unused_claim if self.latest and not begun else None
        self.latest = PageCall(self._conversation, call, card, unused_claim, begun)
        return self.latest


class PageCall:
    """Runs one call that the turn has offered, through the runtime's own gates, and leaves its result in the outbox."""

    def __init__(
        self, conversation: Conversation, call: ToolCall, card: Card, unused_claim: str | None, begun: Mark | None
    ) -> None:
        self.call, self.card, self.may_end_page = call, card, False
        #: The record's mark, if an earlier page began the call.
        self.begun = begun
        #: A claim that we asked for and never heard the answer to. Its call has not run, so we may take it up again.
        self.unused_claim = unused_claim
        self._conversation, self._page = conversation, conversation.page
        self._runtime = self._page.runtime_for(call.name)
        self._scope, self._settled = AbortController(), AbortController()
        #: Tells other tabs that this one is alive, even while the action blocks it and the claim lapses.
        self._holding = ExitStack()
        self._claim_id = self.unused_claim or new_id("claim_")
        self._ownership: _Ownership = "open"
        self._claim_error: AssistantError | None = None
        self._renewing: asyncio.Future[None] | None = None
        self._after_response: list[Callable[[], object]] = []
        self._reversal: ReversalCall | None = None
        #: The action's own words for the step, and when and on which page it started.
        self._label: str | None = None
        self._started_at: float | None = None
        self._route: str | None = None
        self._progress: StepProgress | None = None
        self.lasting = Lasting(conversation, card, (call.id, self._claim_id), begun, self._scope.signal, self._lose)

    async def perform(self) -> ActionResult | None:
        """None if the call is not ours to answer: another tab has it, or it was withdrawn."""
        with self._holding:
            result = await self._run_for_result()
            if self._renewing:
                with suppress(DeadlinePassed):  # A renewal that is on its way would race the result for the record.
                    await bounded(self._renewing, seconds=_RENEWAL_SECONDS)
        return result

    def stop(self) -> None:
        if not self._settled.signal.aborted:
            self._scope.abort()

    def withdraw(self) -> None:
        """Leave the call on offer, unless it is already claimed: then it finishes, and its result counts."""
        if self._ownership == "open":
            self._ownership = "lost"
            self.stop()
        self.card.withdraw()

    @property
    def awaits_first_answer(self) -> bool:
        """Whether its card is open in a call that any tab could still take."""
        return self.card.question is not None and self._ownership == "open"

    async def _run_for_result(self) -> ActionResult | None:
        if self.begun and not self.lasting.is_from_this_tab:
            await self.lasting.ask_to_go_on()
        with ExitStack() as cleanup:
            cleanup.callback(lasting_call.reset, lasting_call.set(self.lasting))
            cleanup.enter_context(with_files(self._conversation.files))
            cleanup.callback(self._runtime.observe(on_step=self._on_step))
            cleanup.callback(self._settled.abort)
            # The record tells the model of an edit, in the same way for every kind of call.
            response = replace(await self._execute(), edited_args=None)
        if self._claim_error:
            raise self._claim_error
        if self._ownership == "lost" or response.replayed or (self.begun and not response.ran):
            return None
        if response.status == "invalid_args" and self.card.was_shown:
            # The call was sound when a card showed it, so it is the page that has changed.
            response = refused(response.action, Refusal("stale", ActionError(response.detail or "")))
        reason = response.reason and response.reason[:MAX_REASON_CHARS]
        answer = response.to_json() | present(reason=reason, userReason=self.card.reason)
        result = self._result(answer | _SHORTFALLS.get(self.lasting.shortfall, {}))
        self.unused_claim = None
        self._conversation.outbox.put_result(result, self._after_response)
        self._conversation.transcript.note_result(result)
        self.lasting.forget()
        self.card.forget()
        return result

    @property
    def _arguments(self) -> Any:
        return self.call.arguments if self.card.edited is None else self.card.edited

    async def _execute(self) -> ActionResponse:
        return await self._runtime.execute(
            call_id=self.call.id,
            name=self.call.name,
            # A job that goes on has had its yes, so its edit is not put to the user again.
            args=self._arguments if self.begun else self.call.arguments,
            edited_args=None if self.begun else self.card.edited,
            # The runtime may remember an earlier run on this page, if Back has restored it.
            request_id=self._claim_id if self.begun else self._conversation.id,
            signal=self._scope.signal,
            confirm=self.card.confirm,
            grants=self.card.takes_grant,
            before_run=self._claim,
            hold_after_response=self._after_response.append,
            on_page_may_end=self._leave_for_next_page,
            on_progress=self._show_running,
            on_reversal=self._keep_reversal if self._conversation.stores_reversals else None,
            tables=self._conversation.tables,
        )

    def _result(self, response: dict[str, Any]) -> ActionResult:
        label = self.lasting.label or self._label or self.card.shown_label
        label = label or self._runtime.label(name=self.call.name, args=self._arguments)
        return ActionResult(
            self.call.id,
            response,
            self._claim_id,
            label and label[:MAX_LABEL_CHARS],
            duration_ms=None if self._started_at is None else round((time.monotonic() - self._started_at) * 1000),
            edited_arguments=self.card.edited,
            reversal=self._reversal,
        )

    def _keep_reversal(self, reversal: ReversalCall) -> None:
        self._reversal = replace(reversal, route=reversal.route or self._route)
        if self.may_end_page and not self._settled.signal.aborted:
            self._leave_for_next_page()

    def _leave_for_next_page(self) -> None:
        self.may_end_page = True
        started = self._result({"ok": True, "status": "ok", "action": self.call.name})
        self._conversation.outbox.put_for_next_page(started)

    async def _claim(self) -> bool:
        self._ownership, self.unused_claim, asked_at = "claiming", self._claim_id, time.monotonic()
        # The browser takes a moment to note this, and the action may block the page as soon as the claim is ours.
        self._holding.callback(self._page.tab.hold(self._claim_id))
        try:
            claimed = await (self.lasting.take_over() if self.begun else self._send_claim())
            if claimed and time.monotonic() - asked_at > _RENEWAL_SECONDS:
                claimed = await self._send_claim()  # The answer is old, and the user may have stopped the turn since.
        except AssistantError as error:
            self._claim_error = error
            return False
        self.unused_claim = None
        if claimed:
            self._renewing = asyncio.ensure_future(self._renew(time.monotonic() + _RENEWAL_SECONDS))
            self._page.tab.wake_others()
        else:
            self._ownership = "lost"
        return claimed

    def _lose(self) -> None:
        self._ownership = "lost"
        self.stop()

    async def _send_claim(self) -> bool:
        return await self._conversation.backend.claim(self._conversation.id, self.call.id, self._claim_id)

    async def _renew(self, due: float) -> None:
        """A renewal that falls due while the action blocks the page is still sent, so the result has time to arrive."""
        while True:
            with suppress(Aborted):
                await self._settled.signal.sleep(max(0, due - time.monotonic()))
            if self._settled.signal.aborted and time.monotonic() < due:
                return None
            with suppress(AssistantError):
                if not await self._send_claim():
                    return self.stop()  # The turn was stopped from elsewhere, or another page has taken the call on.
            due = time.monotonic() + _RENEWAL_SECONDS

    def _on_step(self, step: StepEvent) -> None:
        if step.call_id == self.call.id:
            self._label, self._started_at = step.label, time.monotonic()
            self._route = next(iter(self._page.routes), None)
            self.card.note_step(step.label, lambda: self._show_running(self._progress))
            self._show_running()

    def _show_running(self, progress: StepProgress | None = None) -> None:
        self._progress = progress
        status: StepStatus = "waiting" if self.card.question else "running"
        self._conversation.transcript.note_call(self.call.id, status, self._label, progress=progress)
        self._conversation.changed()
