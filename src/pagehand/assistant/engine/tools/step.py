"""A call of one of the host's tools, as a step of the gate, and the reversal that such a call recorded."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController, Aborted, AbortSignal, DeadlinePassed
from pagehand.assistant.engine.tools.definition import ToolContext
from pagehand.assistant.engine.tools.failures import fit_to_tell, is_stale
from pagehand.assistant.engine.tools.toolbox import Toolbox
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.records import ToolCall
from pagehand.gate.from_function import asks_for_context
from pagehand.gate.host_code import HostError, ask_host, is_denial, run_host
from pagehand.gate.plan import Plan
from pagehand.gate.refusals import Refusal
from pagehand.gate.reversal import ReversalCall, UndoRefusal, reverse, why_not_undone
from pagehand.gate.step import Result, Step
from pagehand.gate.tables import is_table
from pagehand.messages import gettext

logger = logging.getLogger("pagehand")


class ToolStep(Step[Result]):
    """Calls a tool's functions. Each gets its own copy of the arguments, and a signal that aborts at its deadline."""

    _is_undo = False

    def __init__(self, toolbox: Toolbox, call: ToolCall, signal: AbortSignal) -> None:
        self.tool, self.schema = toolbox.tools[call.name]
        self.definition, self.policy = self.tool, "confirm" if toolbox.host_tools.needs_approval(self.tool) else "auto"
        self.call, self.call_id, self.args = call, call.id, call.arguments
        self.args_json = jsondata.encode(call.arguments)
        #: What the tool has given to `ctx.undo_with`.
        self.reversals: list[ReversalCall] = []
        self._toolbox, self._signal = toolbox, signal

    def check_wanted(self) -> None:
        self._signal.raise_if_aborted()

    def call_hook(self, hook: Callable[..., Any]) -> Awaitable[Any]:
        return self._invoke(lambda args, ctx: hook(args, ctx=ctx) if asks_for_context(hook) else hook(args), None, [])

    async def ask(self, plan: Plan) -> Result | None:
        raise Refusal("no_handler")

    async def call_tool(self, plan: Plan) -> Any:
        """Run the tool's own `run`, or else the host's `execute_tool`. A result that is a table is stored."""
        tables = self._toolbox.tables
        try:
            result = await self._invoke(self.tool.run or self._execute, plan.basis, self.reversals)
            return await ask_host(lambda: result.saved_as_result(tables, plan.name)) if is_table(result) else result
        finally:
            if tables.has_saved:
                self._toolbox.offer_queries()

    def _execute(self, args: dict[str, Any], ctx: ToolContext) -> Any:
        execute = self._toolbox.host_tools.execute_tool
        return execute and execute(replace(self.call, arguments=args), ctx.context, ctx.signal)

    async def _invoke(self, function: Callable[..., Any], basis: Any, reversals: list[ReversalCall]) -> Any:
        scope = AbortController()
        unlink = self._signal.on_abort(scope.abort)
        args = jsondata.decode(self.args_json)
        context, tables = self._toolbox.context, self._toolbox.tables
        ctx = ToolContext(self.call_id, context, scope.signal, basis, reversals, tables, is_undo=self._is_undo)
        try:
            return await run_host(lambda: function(args, ctx), signal=self._signal, seconds=self.tool.timeout_ms / 1000)
        except (DeadlinePassed, Aborted):
            scope.abort("timeout")
            raise
        except HostError as error:
            told = fit_to_tell(error.__cause__ or error, self.tool.name)
            raise HostError(told) from told
        finally:
            unlink()


class _ReversalStep(ToolStep[UndoRefusal | None]):
    _is_undo = True

    async def run(self, plan: Plan) -> UndoRefusal | None:
        try:
            await self.call_tool(plan)
        except (HostError, DeadlinePassed, Aborted) as error:
            _check_allowed(error.__cause__)
            if is_stale(error.__cause__):
                return "edited"
            logger.error("The reversal %s failed: %r", plan.name, error)
            return "failed"
        return None


async def reverse_with_tool(
    toolbox: Toolbox, call_id: str, reversal: ReversalCall, signal: AbortSignal
) -> UndoRefusal | None:
    """None if it ran and succeeded. It raises AssistantError only if nothing was changed, so it can be tried again.

    `toolbox` holds the tools that the user has now, and gives them the user's present permissions.
    """
    await toolbox.list_sources()
    if reversal.name not in toolbox.tools:
        raise AssistantError(
            errors.FORBIDDEN, gettext("This step cannot be undone, since you no longer have the tool for it.")
        )
    try:
        return await reverse(_ReversalStep(toolbox, ToolCall(call_id, reversal.name, reversal.args), signal), reversal)
    except Refusal as refusal:
        if refusal.cause is None or refusal.kind == "stale":
            return why_not_undone(reversal, refusal)
        failure = refusal.cause
    except Aborted as error:
        failure = error
    _check_allowed(failure)
    message = gettext("The present state could not be checked, so nothing was undone.")
    raise AssistantError(errors.TOOLS_UNAVAILABLE, message) from failure


def _check_allowed(error: BaseException | None) -> None:
    if is_denial(error):
        raise AssistantError(errors.FORBIDDEN, gettext("You are not allowed to undo this step.")) from None
