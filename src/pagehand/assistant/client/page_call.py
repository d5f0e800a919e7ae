"""One call of a page action: ask, claim, run. It runs only once the claim is ours, and holds the claim meanwhile."""

import asyncio
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any, Literal

from pagehand._shared.abort import AbortController, Aborted, DeadlinePassed, bounded
from pagehand._shared.ids import new_id
from pagehand.actions import ActionResponse, ActionRuntime, ReversalCall, StepEvent, StepProgress
from pagehand.assistant.client.card import Card
from pagehand.assistant.client.session import Session
from pagehand.assistant.client.tab import Tab
from pagehand.assistant.protocol.backend import CLAIM_MS
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.fields import present
from pagehand.assistant.protocol.records import ToolCall
from pagehand.assistant.protocol.turn_request import MAX_LABEL_CHARS, MAX_REASON_CHARS, ActionResult

_RENEWAL_SECONDS = CLAIM_MS / 3000
#: The built-in action whose result describes a page that a step has loaded.
_READ_PAGE = "read_page"

#: A call is "open" to every tab until this one starts "claiming" it. It is "lost" if this tab must not answer it.
_Ownership = Literal["open", "claiming", "lost"]


class PageCall:
    """Runs one call that the turn has offered, through the runtime's own gates, and leaves its result in the outbox."""

    def __init__(self, session: Session, runtime: ActionRuntime, call: ToolCall) -> None:
        self.call, self.card = call, Card(session, runtime, call)
        self.after_response: list[Callable[[], object]] = []
        self.may_end_page = False
        self._session, self._state, self._runtime = session, session.state, runtime
        self._scope, self._settled = AbortController(), AbortController()
        #: Tells other tabs that this one is alive, even while the action blocks it and the claim lapses.
        self._holding = ExitStack()
        self._claim_id = session.unused_claim or new_id("claim_")
        self._ownership: _Ownership = "open"
        self._claim_error: AssistantError | None = None
        self._renewing: asyncio.Future[None] | None = None
        self._label: str | None = None
        self._started_at: float | None = None
        self._reversal: ReversalCall | None = None
        #: Where the page was when the action started.
        self._route: str | None = None

    async def perform(self) -> ActionResult | None:
        """None if the call is not ours to answer: another tab has it, or it was withdrawn."""
        with self._holding:
            result = await self._run_for_result()
            if self._renewing:
                with suppress(DeadlinePassed):  # A renewal that is on its way would race the result for the record.
                    await bounded(self._renewing, seconds=_RENEWAL_SECONDS)
        return result

    async def _run_for_result(self) -> ActionResult | None:
        with ExitStack() as cleanup:
            cleanup.callback(self._runtime.observe(on_step=self._on_step))
            cleanup.callback(self._settled.abort)
            edits = -1
            while edits != self.card.edits:
                edits = self.card.edits
                response = await self._execute()
        if self._claim_error:
            raise self._claim_error
        if self._ownership == "lost" or response.replayed:
            return None
        reason = response.reason and response.reason[:MAX_REASON_CHARS]
        result = self._result(response.to_json() | present(reason=reason, userReason=self.card.reason))
        self._session.offered = self._session.unused_claim = None
        self._session.outbox.put_result(result, self.after_response)
        self._state._mark_result(result)
        return result

    def stop(self) -> None:
        self._scope.abort()

    def withdraw(self) -> None:
        """Leave the call on offer, unless it is already claimed: then it finishes, and its result counts."""
        if self._ownership == "open":
            self._ownership = "lost"
            self._scope.abort()

    @property
    def _arguments(self) -> Any:
        return self.call.arguments if self.card.edited is None else self.card.edited

    async def _execute(self) -> ActionResponse:
        return await self._runtime.execute(
            call_id=self.call.id,
            name=self.call.name,
            args=self._arguments,
            request_id=self._state.conversation_id,
            signal=self._scope.signal,
            confirm=self.card.confirm,
            grants=self.card.takes_grant,
            before_run=self._claim,
            hold_after_response=self.after_response.append,
            on_page_may_end=self._leave_for_next_page,
            on_progress=self._on_progress,
            on_reversal=self._keep_reversal if self._state._stores_reversals else None,
        )

    def _result(self, response: dict[str, Any]) -> ActionResult:
        label = self._label or self._runtime.label(name=self.call.name, args=self._arguments)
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
        self._session.outbox.for_next_page = self._result({"ok": True, "status": "ok", "action": self.call.name})
        self._session.outbox.save()

    async def _claim(self) -> bool:
        session, self._ownership, asked_at = self._session, "claiming", time.monotonic()
        session.unused_claim = self._claim_id
        # The browser takes a moment to note this, and the action may block the page as soon as the claim is ours.
        self._holding.callback(session.tab.hold(self._claim_id))
        try:
            claimed = await self._send_claim()
            if claimed and time.monotonic() - asked_at > _RENEWAL_SECONDS:
                claimed = await self._send_claim()  # The answer is old, and the user may have stopped the turn since.
        except AssistantError as error:
            self._claim_error = error
            return False
        session.unused_claim = None
        if claimed:
            self._renewing = asyncio.ensure_future(self._renew(time.monotonic() + _RENEWAL_SECONDS))
            session.tab.wake_others()
        else:
            self._ownership = "lost"
        return claimed

    async def _send_claim(self) -> bool:
        return await self._session.backend.claim(self._state.conversation_id, self.call.id, self._claim_id)

    async def _renew(self, due: float) -> None:
        """A renewal that falls due while the action blocks the page is still sent, so the result has time to arrive."""
        while True:
            with suppress(Aborted):
                await self._settled.signal.sleep(max(0, due - time.monotonic()))
            if self._settled.signal.aborted and time.monotonic() < due:
                return None
            with suppress(AssistantError):
                if not await self._send_claim():
                    return self.stop()  # The turn was stopped from elsewhere.
            due = time.monotonic() + _RENEWAL_SECONDS

    def _on_step(self, step: StepEvent) -> None:
        if step.call_id == self.call.id:
            self._label, self._started_at = step.label, time.monotonic()
            self._route = next(iter(self._session.current_routes()), None)
            self._state._mark(self.call.id, "running", self._label)
            self._session.changed()

    def _on_progress(self, progress: StepProgress) -> None:
        self._state._mark_progress(self.call.id, self._label, progress)
        self._session.changed()


async def result_from_new_page(started: ActionResult, runtime: ActionRuntime | None, tab: Tab) -> ActionResult:
    """Complete the result of a call that loaded this page, with what the page shows."""
    page: dict[str, Any] = {**tab.describe(), **present(page=runtime and runtime.page_context())}
    if runtime and runtime.has(_READ_PAGE):
        read = (await runtime.execute(name=_READ_PAGE, grants=False)).to_json()
        page = read["result"] if isinstance(read.get("result"), dict) else page
    note = "A page was loaded after this step. See from that page whether the step did what you meant."
    return replace(started, response={**started.response, "result": {"note": note, **page}})
