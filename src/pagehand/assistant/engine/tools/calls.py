"""The gates of one call. A tool is marked started, durably, before it runs, so that nothing can run it again."""

import logging
import time
from dataclasses import asdict, replace
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.abort import DeadlinePassed
from pagehand._shared.ids import new_id
from pagehand.actions import ActionError, Change, ReversalCall
from pagehand.actions.definition import Wording
from pagehand.assistant.engine.tools.definition import Tool, with_context
from pagehand.assistant.engine.tools.toolbox import Toolbox
from pagehand.assistant.engine.turns.responder import Awaited, Turn
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.approvals import Approval
from pagehand.assistant.protocol.errors import AssistantError, stored
from pagehand.assistant.protocol.fields import timestamp
from pagehand.assistant.protocol.history import (
    Outcome,
    arguments_fault,
    invalid_arguments,
    not_run,
    unknown,
    unsupported,
)
from pagehand.assistant.protocol.records import ToolCall
from pagehand.assistant.protocol.reversals import reversal_notes
from pagehand.assistant.protocol.turn_state import Mark
from pagehand.assistant.storage.approvals import ApprovalAdapter
from pagehand.gate.host_code import HostError, call_host

logger = logging.getLogger("pagehand")


class OutcomeUnknown(Exception):
    """For a tool that sent its request and lost the answer. The message completes "it was started, but ..."."""


class _Refused(Exception):
    """A gate has decided the call's outcome, and the call does not run."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class Calls:
    """Takes the calls of a model's reply, one at a time."""

    def __init__(self, turn: Turn, toolbox: Toolbox, approvals: ApprovalAdapter) -> None:
        self._turn, self._toolbox, self._approvals = turn, toolbox, approvals
        self._writer, self._signal = turn.writer, turn.signal

    async def take(self, call: ToolCall, approved: Approval | None = None) -> Awaited:
        """Answer the call, or give what the turn must wait for: an approval, or the call itself for the page."""
        if call.name in self._toolbox.actions and not approved:
            return self._turn.offer_to_page(call)
        self._signal.raise_if_aborted()
        label, notes = None, dict[str, Any]()
        try:
            tool = self._valid_tool(call)
            label = await self._word(tool, tool.label, call)
            if approved and await self._preview(tool, call) != approved.preview:
                raise _Refused(not_run("stale", "what it would change is no longer what the user approved"))
            if not approved and self._toolbox.host_tools.needs_approval(tool):
                return await self.ask(await self._approval_for(tool, call, label))
            outcome, notes = await self._run(tool, call, label)
        except _Refused as refused:
            outcome = refused.outcome
        self._writer.answer_in_order(call, outcome, label, **notes)
        return None

    async def edited(self, question: Approval, arguments: dict[str, Any]) -> Approval:
        """The approval for the user's own arguments, validated and previewed. Raises AssistantError if they fail."""
        call = replace(question.call, arguments=arguments)
        try:
            tool = self._valid_tool(call)
            approval = await self._approval_for(tool, call, await self._word(tool, tool.label, call))
        except _Refused as refused:
            raise AssistantError(errors.BAD_REQUEST, jsondata.decode(refused.outcome.content)["message"]) from None
        return replace(approval, expires_at=question.expires_at)

    async def ask(self, approval: Approval) -> Approval:
        """Store the approval, once the record holds its call."""
        await self._writer.flush()
        await stored(self._approvals.create(self._turn.context.owner, approval))
        return approval

    def _valid_tool(self, call: ToolCall) -> Tool:
        if fault := arguments_fault(call):
            raise _Refused(fault)
        if call.name not in self._toolbox.tools or self._toolbox.tools[call.name][0].reversal_only:
            raise _Refused(unsupported(call))
        tool, schema = self._toolbox.tools[call.name]
        if problems := schema.problems(call.arguments):
            raise _Refused(invalid_arguments("; ".join(problems)))
        return tool

    async def _approval_for(self, tool: Tool, call: ToolCall, label: str | None) -> Approval:
        return Approval(
            id=new_id("approval_"),
            conversation_id=self._writer.record.id,
            call=call,
            arguments_canonical=jsondata.encode_sorted(call.arguments),
            created_at=timestamp(),
            expires_at=timestamp(self._turn.limits["approval_ttl_ms"]),
            label=label,
            prompt=await self._word(tool, tool.confirm_prompt, call),
            action_label=await self._word(tool, tool.confirm_label, call),
            preview=await self._preview(tool, call),
            input_schema=jsondata.to_data(tool.input_schema or {"type": "object"}),
        )

    async def _preview(self, tool: Tool, call: ToolCall) -> list[dict[str, Any]] | None:
        if (preview := tool.preview) is None:
            return None
        await self._writer.flush()
        try:
            given = await self._toolbox.invoke(tool, call, with_context(preview), self._signal)
            return call_host(lambda: [asdict(Change(**row)) for row in jsondata.to_data(given)])
        except (HostError, DeadlinePassed) as error:
            self._signal.raise_if_aborted()
            if isinstance(error.__cause__, ActionError):  # The tool is telling the model what to correct.
                raise _Refused(invalid_arguments(str(error).rstrip("."))) from None
            logger.warning("The preview of %s failed", tool.name, exc_info=error.__cause__)
            detail = str(error) or "it took too long"
            raise _Refused(not_run("confirm_failed", f"its preview failed ({detail})")) from None

    async def _run(self, tool: Tool, call: ToolCall, label: str | None) -> tuple[Outcome, dict[str, Any]]:
        """Gives the outcome, and the notes for its result."""
        writer = self._writer
        writer.state.mark = Mark(call.id, "started", label)
        try:
            await writer.save()
            self._signal.raise_if_aborted()
        except BaseException:
            writer.state.mark = None  # We know that the tool has not run, so the call can be closed as not run.
            raise
        writer.emit("tool_started", callId=call.id, toolName=call.name, label=label)
        started, reversals = time.monotonic(), list[ReversalCall]()
        outcome = await self._outcome_of(tool, call, reversals)
        notes = reversal_notes(next(iter(reversals), None), "server", self._turn.limits["undo_ttl_ms"])
        return outcome, {"durationMs": round((time.monotonic() - started) * 1000), **notes}

    async def _outcome_of(self, tool: Tool, call: ToolCall, reversals: list[ReversalCall]) -> Outcome:
        try:
            result = await self._toolbox.invoke(
                tool, call, self._toolbox.function_of(tool, call), self._signal, reversals
            )
        except DeadlinePassed:
            return unknown("timeout", f"it gave no answer within {tool.timeout_ms:,} ms")
        except HostError as error:
            self._signal.raise_if_aborted()
            if isinstance(error.__cause__, OutcomeUnknown):
                return unknown("lost", str(error))
            logger.warning("The tool %s raised", tool.name, exc_info=error.__cause__)
            return Outcome.error("failed", "error", "The tool failed.", detail=str(error))
        try:
            return Outcome("ok", call_host(lambda: jsondata.dumps(result)))
        except HostError as error:
            fault = error if isinstance(error.__cause__, jsondata.JsonError) else f"could not be read ({error})"
            return Outcome.error("failed", "bad_result", f"The tool ran, but its result {fault}. Do not repeat it.")

    async def _word(self, tool: Tool, wording: Wording, call: ToolCall) -> str | None:
        """Words that fail are left out. A card without them still shows the call's name and arguments."""
        try:
            text = (
                await self._toolbox.invoke(tool, call, lambda args, ctx: wording(args), self._signal)
                if callable(wording)
                else wording
            )
            return None if text is None else call_host(lambda: jsondata.mend(str(text)))
        except (HostError, DeadlinePassed) as error:
            logger.error("A label or prompt of %s failed", call.name, exc_info=error.__cause__)
            return None
