"""The gates of one call. A tool is marked started, durably, before it runs, so that nothing can run it again."""

import inspect
import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController, Aborted, AbortSignal, DeadlinePassed, bounded
from pagehand._shared.ids import new_id
from pagehand.actions import Change
from pagehand.actions.definition import Wording
from pagehand.assistant._engine.settings import Settings
from pagehand.assistant._engine.toolbox import Toolbox
from pagehand.assistant._engine.tools import Tool, ToolContext, asks_for_context
from pagehand.assistant._engine.writer import Ledger
from pagehand.assistant._protocol.approvals import Approval
from pagehand.assistant._protocol.context import AssistantContext
from pagehand.assistant._protocol.errors import stored
from pagehand.assistant._protocol.fields import timestamp
from pagehand.assistant._protocol.history import Outcome, not_run, unknown
from pagehand.assistant._protocol.records import ToolCall
from pagehand.assistant._protocol.turn_state import Mark

logger = logging.getLogger("pagehand")

_MAX_DETAIL_CHARS = 2_000


class _Settled(Exception):
    """A gate has decided the call's outcome."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class Calls:
    def __init__(
        self, settings: Settings, ledger: Ledger, toolbox: Toolbox, context: AssistantContext, signal: AbortSignal
    ) -> None:
        self._settings, self._ledger, self._toolbox = settings, ledger, toolbox
        self._context, self._signal = context, signal

    async def take(self, call: ToolCall, approved: Approval | None = None) -> Approval | ToolCall | None:
        """Answer the call, or give what the turn must wait for: an approval, or the call itself for the page."""
        self._signal.raise_if_aborted()
        label = None
        try:
            _require_object(call.arguments)
            if call.name in self._toolbox.actions and not approved:
                self._ledger.state.mark = Mark(call.id, "offered")
                return call
            tool = self._valid_tool(call)
            label = _word(tool.label, call)
            if approved and await self._preview(tool, call) != approved.preview:
                raise _Settled(not_run("stale", "what it would change is no longer what the user approved"))
            if not approved and self._settings.toolset.needs_approval(tool):
                return await self._ask(tool, call, label)
            outcome = await self._run(tool, call, label)
        except _Settled as settled:
            outcome = settled.outcome
        record_outcome(self._ledger, call, outcome, label)
        return None

    def _valid_tool(self, call: ToolCall) -> Tool:
        if call.name not in self._toolbox.tools:
            message = f"There is no tool named {call.name[:64]!r} now. Nothing ran. Use only the tools you are offered."
            raise _Settled(Outcome.error("not_run", "unsupported", message))
        tool, schema = self._toolbox.tools[call.name]
        if problems := schema.problems(call.arguments):
            raise _invalid_arguments("; ".join(problems))
        return tool

    async def _ask(self, tool: Tool, call: ToolCall, label: str | None) -> Approval:
        approval = Approval(
            id=new_id("approval_"),
            conversation_id=self._ledger.record.id,
            call=call,
            arguments_canonical=jsondata.encode_sorted(call.arguments),
            created_at=timestamp(),
            expires_at=timestamp(self._settings.approval_ttl_ms),
            label=label,
            prompt=_word(tool.confirm_prompt, call),
            action_label=_word(tool.confirm_label, call),
            preview=await self._preview(tool, call),
        )
        await self._ledger.flush()
        await stored(self._settings.approvals.create(self._context.owner, approval))
        return approval

    async def _preview(self, tool: Tool, call: ToolCall) -> list[dict[str, Any]] | None:
        if (preview := tool.preview) is None:
            return None
        await self._ledger.flush()
        try:
            given = await self._invoke(
                tool, call, lambda args, ctx: preview(args, ctx=ctx) if asks_for_context(preview) else preview(args)
            )
            return [asdict(Change(**row)) for row in jsondata.to_data(given)]
        except Exception as error:
            self._signal.raise_if_aborted()
            logger.warning("The preview of %s failed", tool.name, exc_info=error)
            raise _Settled(not_run("confirm_failed", f"its preview failed ({_detail(error)})")) from None

    async def _run(self, tool: Tool, call: ToolCall, label: str | None) -> Outcome:
        ledger = self._ledger
        ledger.state.mark = Mark(call.id, "started", label)
        try:
            await ledger.save()
            self._signal.raise_if_aborted()
        except Exception:
            ledger.state.mark = None
            raise
        ledger.emit("tool_started", callId=call.id, toolName=call.name, label=label)
        try:
            result = await self._invoke(tool, call, tool.run or (lambda args, ctx: self._execute(call, args, ctx)))
        except DeadlinePassed:
            return unknown("timeout", f"it gave no answer within {tool.timeout_ms:,} ms")
        except Exception as error:
            self._signal.raise_if_aborted()
            if isinstance(error, OutcomeUnknown):
                return unknown("lost", str(error))
            logger.warning("The tool %s raised", tool.name, exc_info=error)
            return Outcome.error("failed", "error", "The tool failed.", detail=_detail(error))
        try:
            return Outcome("ok", jsondata.dumps(result))
        except jsondata.JsonError as error:
            return Outcome.error("failed", "bad_result", f"The tool ran, but its result {error}. Do not repeat it.")

    def _execute(self, call: ToolCall, args: dict[str, Any], ctx: ToolContext) -> Any:
        execute_tool = self._settings.toolset.execute_tool
        return execute_tool and execute_tool(replace(call, arguments=args), ctx.context, ctx.signal)

    async def _invoke(self, tool: Tool, call: ToolCall, function: Callable[[Any, ToolContext], Any]) -> Any:
        """Host code gets its own copy of the arguments, and a signal that also aborts at the deadline."""
        scope = AbortController()
        unlink = self._signal.on_abort(scope.abort)
        try:
            result = function(jsondata.to_data(call.arguments), ToolContext(call.id, self._context, scope.signal))
            if inspect.isawaitable(result):
                return await bounded(result, signal=self._signal, seconds=tool.timeout_ms / 1000)
            return result
        except (DeadlinePassed, Aborted):
            scope.abort("timeout")
            raise
        finally:
            unlink()


class OutcomeUnknown(Exception):
    """For a tool that sent its request and lost the answer. The message completes "it was started, but ..."."""


def record_outcome(ledger: Ledger, call: ToolCall, outcome: Outcome, label: str | None) -> None:
    ledger.answer(call, outcome, label)
    if outcome.halts_reply:
        ledger.close_open_calls("skipped", "an earlier call of this reply timed out, or met a changed state")


def _require_object(arguments: object) -> None:
    if isinstance(arguments, dict):
        return
    try:
        if isinstance(arguments, str):
            jsondata.loads(arguments)
    except jsondata.JsonError as error:
        raise _invalid_arguments(f"the text of the arguments {error}") from None
    raise _invalid_arguments("the arguments must be a JSON object")


def _invalid_arguments(problems: str) -> _Settled:
    return _Settled(Outcome.error("not_run", "invalid_args", f"Nothing ran: {problems}. Correct this and call again."))


def _word(wording: Wording, call: ToolCall) -> str | None:
    """A card without its own words still shows the call's name and arguments."""
    try:
        text = wording(jsondata.to_data(call.arguments)) if callable(wording) else wording
    except Exception:
        logger.exception("A label or prompt of %s raised", call.name)
        return None
    return None if text is None else jsondata.mend(str(text))


def _detail(error: Exception) -> str:
    return (str(error) or type(error).__name__)[:_MAX_DETAIL_CHARS]
