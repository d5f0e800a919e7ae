"""Keeps slow work off the event loop, where every user of the worker would wait for it."""

import asyncio
import functools
import inspect
import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from typing import Any, ParamSpec, TypeVar

from pagehand.assistant import AssistantContext, Tool

P = ParamSpec("P")
T = TypeVar("T")

#: Changes where one of the host's functions runs, as `in_thread` does.
Wrap = Callable[[Callable[..., Any]], Callable[..., Any]]

# Python runs one thread at a time, so more of these would only take turns away from the event loop.
_COMPUTING = ThreadPoolExecutor(2, thread_name_prefix="pagehand-json")


async def compute(work: Callable[[], T], *, is_large: bool = True) -> T:
    """Run our own work on JSON in a thread. Small work is done on the spot, which is quicker than handing it over."""
    if not is_large:
        return work()
    return await asyncio.get_running_loop().run_in_executor(_COMPUTING, copy_context().run, work)


def in_thread(function: Callable[P, Any]) -> Callable[P, Awaitable[Any]]:
    """Make a tool or a hook that blocks run in a thread, so that other users need not wait for it.

    `create_app` does this by itself. Elsewhere, put it below `@tool`. A thread cannot be cancelled: after a stop or a
    timeout the function runs on, unless it watches `ctx.signal.aborted`, and its result is dropped. An `async def`
    function is given back as it is.
    """
    if inspect.iscoroutinefunction(function):
        return function

    @functools.wraps(function)
    async def run(*arguments: P.args, **keywords: P.kwargs) -> Any:
        outcome: Future[tuple[Any, BaseException | None]] = Future()

        def call() -> None:
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result((function(*arguments, **keywords), None))
                except BaseException as error:  # A future cannot carry every exception, StopIteration for one.
                    outcome.set_result((None, error))

        # Each call has a thread of its own. With a pool, a few hung tools would hold up everyone, and the exit.
        context = copy_context()
        threading.Thread(target=context.run, args=(call,), name="pagehand-host", daemon=True).start()
        result, error = await asyncio.wrap_future(outcome)
        for variable, value in context.items():  # What `authenticate` sets, such as the tenant, holds for the tools.
            variable.set(value)
        if error is not None:
            raise error
        return await result if inspect.isawaitable(result) else result

    return run


def wrap_if_function(value: Any, wrap: Wrap) -> Any:
    """Wrap an option that may be a function, a plain value or None."""
    return wrap(value) if callable(value) else value


def wrap_tool(tool: Any, wrap: Wrap, adapt: Callable[[Tool], Tool] = lambda tool: tool) -> Any:
    """The same tool or tool source, with each tool adapted, and then each of the host's functions wrapped.

    Anything else is left to be refused.
    """
    if isinstance(tool, Tool):
        tool = adapt(tool)
        functions: dict[str, Any] = {name: wrap(value) for name, value in vars(tool).items() if callable(value)}
        return replace(tool, **functions)
    if hasattr(tool, "list_turn_tools"):
        return _WrappedTurnSource(tool, wrap, adapt)
    return _WrappedSource(tool, wrap, adapt) if hasattr(tool, "list_tools") else tool


@dataclass(frozen=True)
class _WrappedSource:
    source: Any
    wrap: Wrap
    adapt: Callable[[Tool], Tool]

    async def list_tools(self, context: AssistantContext) -> Sequence[Tool]:
        return self._wrapped(await self.wrap(self.source.list_tools)(context))

    def _wrapped(self, tools: Sequence[Tool]) -> Sequence[Tool]:
        return [wrap_tool(tool, self.wrap, self.adapt) for tool in tools]


class _WrappedTurnSource(_WrappedSource):
    async def list_turn_tools(self, context: AssistantContext, conversation_id: str) -> Sequence[Tool]:
        return self._wrapped(await self.wrap(self.source.list_turn_tools)(context, conversation_id))

    async def end_turn(self, context: AssistantContext, conversation_id: str) -> None:
        await self.wrap(self.source.end_turn)(context, conversation_id)
