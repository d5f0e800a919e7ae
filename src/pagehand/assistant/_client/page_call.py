"""One call of a page action: ask, claim, run. It runs only once the claim is ours, and holds the claim meanwhile."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict

from pagehand._shared.abort import AbortController, Aborted
from pagehand._shared.ids import new_id
from pagehand.actions import ActionError, ActionRuntime, Change, ConfirmRequest, StepEvent
from pagehand.assistant._client.state import AssistantState, Question
from pagehand.assistant._protocol.backend import CLAIM_MS, Backend
from pagehand.assistant._protocol.errors import AssistantError
from pagehand.assistant._protocol.fields import present
from pagehand.assistant._protocol.history import open_calls
from pagehand.assistant._protocol.records import ToolCall
from pagehand.assistant._protocol.turn_request import MAX_LABEL_CHARS, ActionResult

MAX_PREVIEWED_CALLS = 50


class PageCall:
    def __init__(
        self,
        backend: Backend,
        runtime: ActionRuntime,
        state: AssistantState,
        changed: Callable[[], None],
        call: ToolCall,
    ) -> None:
        self.after_response: list[Callable[[], object]] = []
        self._backend, self._runtime, self._state, self._changed, self._call = backend, runtime, state, changed, call
        self._scope, self._settled = AbortController(), AbortController()
        self._claim_id = new_id("claim_")
        self._claiming = self._not_ours = False
        self._claim_error: AssistantError | None = None
        self._renewing: asyncio.Future[None] | None = None
        self._answer: asyncio.Future[bool] | None = None
        self._label: str | None = None
        self._reason: str | None = None

    async def perform(self) -> ActionResult | None:
        """None if the call is not ours to answer: another tab has it, or it was withdrawn."""
        unobserve = self._runtime.observe(on_step=self._on_step)
        try:
            response = await self._runtime.execute(
                call_id=self._call.id,
                name=self._call.name,
                args=self._call.arguments,
                request_id=self._state.conversation_id,
                signal=self._scope.signal,
                confirm=self._confirm,
                before_run=self._claim,
                hold_after_response=self.after_response.append,
            )
        finally:
            unobserve()
            self._settled.abort()
        if self._renewing:
            await self._renewing  # One still on its way would race the result for the record.
        if self._claim_error:
            raise self._claim_error
        if self._not_ours or response.replayed:
            return None
        data = response.to_json() | present(userReason=self._reason)
        return ActionResult(self._call.id, data, self._claim_id, self._label)

    def decide(self, approved: bool, reason: str | None) -> None:
        if self._answer and not self._answer.done():
            self._reason = None if approved else reason or None
            self._answer.set_result(approved)

    def stop(self) -> None:
        self._scope.abort()

    def withdraw(self) -> None:
        """Leave the call on offer, unless it is already claimed: then it finishes, and its result counts."""
        if not self._claiming:
            self._not_ours = True
            self._scope.abort()

    async def _confirm(self, request: ConfirmRequest) -> bool:
        preview = await self._whole_preview(request)
        request.signal.raise_if_aborted()
        self._answer = asyncio.get_running_loop().create_future()
        question = Question(
            id=self._call.id,
            kind="confirmation",
            call_id=self._call.id,
            name=request.action,
            args=request.args,
            prompt=request.prompt,
            action_label=request.action_label,
            scope=request.scope,
            preview=None if preview is None else list(map(asdict, preview)),
        )
        self._show([question], "waiting", "waiting")
        request.signal.on_abort(lambda: self._show([], "running", "pending"))
        approved = await self._answer
        # The runtime checks this call's own rows again, and knows nothing of the others.
        if approved and preview != request.preview and await self._whole_preview(request) != preview:
            raise ActionError("The page changed while the user was asked", reason="stale")
        return approved

    async def _whole_preview(self, request: ConfirmRequest) -> list[Change] | None:
        """A yes also covers this reply's later calls of the action, so the card shows them: all, or none."""
        later = [call for call in open_calls(self._state.messages)[1:] if call.name == request.action]
        if request.scope != "turn" or request.preview is None or len(later) > MAX_PREVIEWED_CALLS:
            return request.preview
        previews = await asyncio.gather(*(self._runtime.preview(name=call.name, args=call.arguments) for call in later))
        return request.preview + ([] if None in previews else [row for rows in previews for row in rows or ()])

    def _show(self, questions: list[Question], status: str, step_status: str) -> None:
        self._state.questions, self._state.status = questions, status
        self._state._mark(self._call.id, step_status)
        self._changed()

    async def _claim(self) -> bool:
        self._claiming = True
        try:
            claimed = await self._send_claim()
        except AssistantError as error:
            self._claim_error = error
            return False
        self._not_ours = not claimed
        if claimed:
            self._renewing = asyncio.ensure_future(self._renew())
        return claimed

    async def _send_claim(self) -> bool:
        return await self._backend.claim(self._state.conversation_id, self._call.id, self._claim_id)

    async def _renew(self) -> None:
        with suppress(Aborted):
            while True:
                await self._settled.signal.sleep(CLAIM_MS / 3000)
                with suppress(AssistantError):
                    if not await self._send_claim():
                        return self.stop()  # The turn was stopped from elsewhere.

    def _on_step(self, step: StepEvent) -> None:
        if step.call_id == self._call.id:
            self._label = step.label[:MAX_LABEL_CHARS]
            self._state._mark(self._call.id, "running", self._label)
            self._changed()
