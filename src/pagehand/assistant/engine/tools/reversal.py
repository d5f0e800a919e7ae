"""Runs the reversal that a host's tool recorded. The user's Undo stands in for an approval; the other gates hold."""

import logging
from collections.abc import Callable
from typing import Any

from pagehand._shared.abort import Aborted, AbortSignal, DeadlinePassed
from pagehand.actions import ReversalCall
from pagehand.actions.undo import UndoRefusal
from pagehand.assistant.engine.tools.definition import with_context
from pagehand.assistant.engine.tools.toolbox import Toolbox
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.records import ToolCall
from pagehand.gate.host_code import HostError, call_host

logger = logging.getLogger("pagehand")


async def reverse_with_tool(
    toolbox: Toolbox, call_id: str, reversal: ReversalCall, signal: AbortSignal
) -> UndoRefusal | None:
    """None if it ran and succeeded. It raises AssistantError only if nothing was changed, so it can be tried again.

    `toolbox` holds the tools that the user has now, and gives them the user's present permissions.
    """
    await toolbox.list_sources()
    if reversal.name not in toolbox.tools:
        raise AssistantError(errors.FORBIDDEN, "This step cannot be undone, since you no longer have the tool for it.")
    (tool, schema), call = toolbox.tools[reversal.name], ToolCall(call_id, reversal.name, reversal.args)
    problems = schema.problems(reversal.args)
    if reversal.expect is not None and tool.current_state is None:
        problems = ["it expects a state, so the tool needs a current_state function"]
    if problems:
        logger.error("The reversal %s cannot run: %s", tool.name, "; ".join(problems))
        return "failed"

    async def invoke(function: Callable[..., Any]) -> Any:
        try:
            return await toolbox.invoke(tool, call, function, signal)
        except HostError as error:
            if isinstance(error.__cause__, PermissionError):
                raise AssistantError(errors.FORBIDDEN, "You are not allowed to undo this step.") from None
            raise

    try:
        state = await invoke(with_context(tool.current_state)) if tool.current_state else None
        if tool.current_state and not call_host(lambda: reversal.finds(state)):
            return "edited"
    except (HostError, DeadlinePassed, Aborted) as error:
        message = "The present state could not be checked, so nothing was undone."
        raise AssistantError(errors.TOOLS_UNAVAILABLE, message) from error
    try:
        await invoke(toolbox.function_of(tool, call))
    except (HostError, DeadlinePassed, Aborted) as error:
        logger.error("The reversal %s failed", tool.name, exc_info=error.__cause__ or error)
        return "failed"
    return None
