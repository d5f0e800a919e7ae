"""The calls of a model's reply. A tool is marked started, durably, before it runs, so that nothing runs it again."""

import time
from dataclasses import replace
from typing import Any, NamedTuple

from pagehand._shared import jsondata
from pagehand._shared.abort import DeadlinePassed
from pagehand._shared.ids import new_id
from pagehand.assistant.engine.tools.failures import OutcomeUnknown, fit_to_tell, is_stale
from pagehand.assistant.engine.tools.step import ToolStep
from pagehand.assistant.engine.tools.toolbox import Toolbox
from pagehand.assistant.engine.turns.responder import Awaited, Turn, check_callable
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.approvals import Approval
from pagehand.assistant.protocol.errors import AssistantError, stored
from pagehand.assistant.protocol.fields import timestamp
from pagehand.assistant.protocol.history import Outcome, refused, unknown
from pagehand.assistant.protocol.records import ToolCall
from pagehand.assistant.protocol.reversals import reversal_notes
from pagehand.assistant.protocol.turn_state import Mark
from pagehand.assistant.storage.approvals import ApprovalAdapter
from pagehand.gate.host_code import HostError, call_host, detail_of, is_denial
from pagehand.gate.pipeline import prepare, take
from pagehand.gate.plan import Plan
from pagehand.gate.problems import why_not_taken
from pagehand.gate.refusals import Refusal


class _Ended(NamedTuple):
    """How a call ended, with the notes for its result."""

    outcome: Outcome
    label: str | None
    notes: dict[str, Any]


class Calls:
    """Takes the calls of a model's reply, one at a time."""

    def __init__(self, turn: Turn, toolbox: Toolbox, approvals: ApprovalAdapter) -> None:
        self._turn, self._toolbox, self._approvals = turn, toolbox, approvals

    async def take(self, call: ToolCall, approved: Approval | None = None) -> Awaited:
        """Answer the call, or give what the turn must wait for: an approval, or the call itself for the page."""
        if call.name in self._toolbox.actions and not approved:
            return self._turn.offer_to_page(call)
        try:
            step, agreed = await self._step(call), approved.plan if approved else None
            result = await (step.run(agreed) if agreed and step.tool.checks_basis else take(step, agreed))
        except Refusal as refusal:
            # A hook that took these arguments for the card, and refuses them now, has found that things changed.
            has_changed = approved and refusal.kind == "invalid_args" and refusal.cause
            outcome = refused(call, Refusal("stale", refusal.cause) if has_changed else refusal)
            result = _Ended(outcome, (approved and approved.label) or refusal.label, {})
        if isinstance(result, Approval):
            return await self.ask(result)
        self._turn.writer.answer_in_order(call, result.outcome, result.label, **result.notes)
        return None

    async def edited(self, question: Approval, arguments: dict[str, Any]) -> Approval:
        """The approval for the user's own arguments, which have a Plan of their own. Raises AssistantError if not."""
        step = None
        try:
            step = await self._step(replace(question.call, arguments=arguments))
            return replace(await step.ask(await prepare(step, "edited")), expires_at=question.expires_at)
        except Refusal as refusal:
            raise AssistantError(errors.BAD_REQUEST, why_not_taken(refusal, step)) from None

    async def ask(self, approval: Approval) -> Approval:
        """Store the approval, once the record holds its call."""
        await self._turn.writer.flush()
        await stored(self._approvals.create(self._turn.context.owner, approval))
        return approval

    async def _step(self, call: ToolCall) -> "_TurnStep":
        self._turn.signal.raise_if_aborted()
        known = self._toolbox.tools.get(call.name)
        check_callable(call, is_offered=known is not None and not known[0].reversal_only)
        step = _TurnStep(self._turn, self._toolbox, call)
        if step.tool.preview or step.tool.prepare:
            await self._turn.writer.flush()  # These may be slow, and the reply should not wait for them to be stored.
        return step


class _TurnStep(ToolStep[Approval | _Ended]):
    """Its question waits in a store, and its record says that it has started."""

    def __init__(self, turn: Turn, toolbox: Toolbox, call: ToolCall) -> None:
        super().__init__(toolbox, call, turn.signal)
        self._turn = turn

    async def ask(self, plan: Plan) -> Approval:
        if not self._toolbox.host_tools.can_ask:
            raise Refusal("no_handler")
        return Approval(
            id=new_id("approval_"),
            conversation_id=self._turn.writer.record.id,
            call=self.call,
            arguments_canonical=jsondata.encode_sorted(self.args),
            created_at=timestamp(),
            expires_at=timestamp(self._turn.limits["approval_ttl_ms"]),
            input_schema=jsondata.to_data(self.tool.input_schema or {"type": "object"}),
        ).showing(plan)

    async def run(self, plan: Plan) -> _Ended:
        writer = self._turn.writer
        writer.state.mark = Mark(self.call_id, "started", plan.label)
        try:
            await writer.save()
            self.check_wanted()
            writer.emit("tool_started", callId=self.call_id, toolName=plan.name, label=plan.label)
            if self._turn.audited:
                await self._turn.signal.race(self._turn.audited())
        except BaseException:
            writer.state.mark = None  # We know that the tool has not run, so the call can be closed as not run.
            raise
        started = time.monotonic()
        outcome = await self._outcome(plan)
        notes = reversal_notes(next(iter(self.reversals), None), "server", self._turn.limits["undo_ttl_ms"])
        return _Ended(outcome, plan.label, {"durationMs": round((time.monotonic() - started) * 1000), **notes})

    async def _outcome(self, plan: Plan) -> Outcome:
        try:
            result = await self.call_tool(plan)
        except DeadlinePassed:
            return unknown("timeout", f"it gave no answer within {self.tool.timeout_ms:,} ms")
        except HostError as error:
            self.check_wanted()
            if isinstance(error.__cause__, OutcomeUnknown):
                return unknown("lost", str(error))
            if is_stale(error.__cause__):
                return refused(self.call, Refusal("stale", error.__cause__))
            if is_denial(error.__cause__):
                message = "The user is not allowed to do this. Tell them, and try no other way."
                return Outcome.error("failed", "forbidden", message, detail=str(error))
            return Outcome.error("failed", "error", "The tool failed.", detail=str(error))
        try:
            return Outcome("ok", call_host(lambda: jsondata.dumps(result)))
        except HostError as error:
            fault = str(error)
            if not isinstance(cause := error.__cause__ or error, jsondata.JsonError):
                fault = f"could not be read ({detail_of(fit_to_tell(cause, plan.name))})"
            return Outcome.error("failed", "bad_result", f"The tool ran, but its result {fault}. Do not repeat it.")
