"""The gates of one call. A tool is marked started, durably, before it runs, so that nothing can run it again."""

import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController, Aborted, DeadlinePassed
from pagehand._shared.ids import new_id
from pagehand.actions import ActionError, Change
from pagehand.actions.definition import Wording
from pagehand.assistant._engine.host_code import HostError, call_host, run_host
from pagehand.assistant._engine.responder import Awaited, Turn
from pagehand.assistant._engine.toolbox import Toolbox
from pagehand.assistant._engine.tools import Tool, ToolContext, asks_for_context
from pagehand.assistant._protocol.approvals import Approval
from pagehand.assistant._protocol.errors import stored
from pagehand.assistant._protocol.fields import timestamp
from pagehand.assistant._protocol.history import (
    Outcome,
    arguments_fault,
    invalid_arguments,
    not_run,
    unknown,
    unsupported,
)
from pagehand.assistant._protocol.records import ToolCall
from pagehand.assistant._protocol.turn_state import Mark
from pagehand.assistant._storage.approvals import ApprovalAdapter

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
        label = None
        try:
            tool = self._valid_tool(call)
            label = await self._word(tool, tool.label, call)
            if approved and await self._preview(tool, call) != approved.preview:
                raise _Refused(not_run("stale", "what it would change is no longer what the user approved"))
            if not approved and self._toolbox.host_tools.needs_approval(tool):
                return await self._ask(tool, call, label)
            outcome = await self._run(tool, call, label)
        except _Refused as refused:
            outcome = refused.outcome
        self._writer.answer_in_order(call, outcome, label)
        return None

    def _valid_tool(self, call: ToolCall) -> Tool:
        if fault := arguments_fault(call):
            raise _Refused(fault)
        if call.name not in self._toolbox.tools:
            raise _Refused(unsupported(call))
        tool, schema = self._toolbox.tools[call.name]
        if problems := schema.problems(call.arguments):
            raise _Refused(invalid_arguments("; ".join(problems)))
        return tool

    async def _ask(self, tool: Tool, call: ToolCall, label: str | None) -> Approval:
        approval = Approval(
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
        )
        await self._writer.flush()
        await stored(self._approvals.create(self._turn.context.owner, approval))
        return approval

    async def _preview(self, tool: Tool, call: ToolCall) -> list[dict[str, Any]] | None:
        if (preview := tool.preview) is None:
            return None
        await self._writer.flush()
        try:
            given = await self._invoke(
                tool, call, lambda args, ctx: preview(args, ctx=ctx) if asks_for_context(preview) else preview(args)
            )
            return call_host(lambda: [asdict(Change(**row)) for row in jsondata.to_data(given)])
        except (HostError, DeadlinePassed) as error:
            self._signal.raise_if_aborted()
            if isinstance(error.__cause__, ActionError):  # The tool is telling the model what to correct.
                raise _Refused(invalid_arguments(str(error).rstrip("."))) from None
            logger.warning("The preview of %s failed", tool.name, exc_info=error.__cause__)
            detail = str(error) or "it took too long"
            raise _Refused(not_run("confirm_failed", f"its preview failed ({detail})")) from None

    async def _run(self, tool: Tool, call: ToolCall, label: str | None) -> Outcome:
        writer = self._writer
        writer.state.mark = Mark(call.id, "started", label)
        try:
            await writer.save()
            self._signal.raise_if_aborted()
        except BaseException:
            writer.state.mark = None  # We know that the tool has not run, so the call can be closed as not run.
            raise
        writer.emit("tool_started", callId=call.id, toolName=call.name, label=label)
        try:
            result = await self._invoke(tool, call, tool.run or (lambda args, ctx: self._execute(call, args, ctx)))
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

    def _execute(self, call: ToolCall, args: dict[str, Any], ctx: ToolContext) -> Any:
        execute_tool = self._toolbox.host_tools.execute_tool
        return execute_tool and execute_tool(replace(call, arguments=args), ctx.context, ctx.signal)

    async def _invoke(self, tool: Tool, call: ToolCall, function: Callable[[Any, ToolContext], Any]) -> Any:
        """Host code gets its own copy of the arguments, and a signal that also aborts at the deadline."""
        scope = AbortController()
        unlink = self._signal.on_abort(scope.abort)
        args, ctx = jsondata.to_data(call.arguments), ToolContext(call.id, self._turn.context, scope.signal)
        try:
            return await run_host(lambda: function(args, ctx), signal=self._signal, seconds=tool.timeout_ms / 1000)
        except (DeadlinePassed, Aborted):
            scope.abort("timeout")
            raise
        finally:
            unlink()

    async def _word(self, tool: Tool, wording: Wording, call: ToolCall) -> str | None:
        """Words that fail are left out. A card without them still shows the call's name and arguments."""
        try:
            text = await self._invoke(tool, call, lambda args, ctx: wording(args)) if callable(wording) else wording
            return None if text is None else call_host(lambda: jsondata.mend(str(text)))
        except (HostError, DeadlinePassed) as error:
            logger.error("A label or prompt of %s failed", call.name, exc_info=error.__cause__)
            return None
