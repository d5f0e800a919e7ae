"""Calls the host's tools and hooks. Whatever they raise comes back as a `HostError`, and can end nothing of ours.

That includes `SystemExit`, which argparse raises, and which asyncio lets out of a task to stop the whole event loop.
"""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal, bounded

T = TypeVar("T")

_MAX_DETAIL_CHARS = 2_000


class HostError(Exception):
    """The host's code raised `__cause__`. The message is that error's own, short enough to store."""

    def __init__(self, error: BaseException) -> None:
        text = ""
        with suppress(Exception):
            text = f"It exited with the status {error.code}" if isinstance(error, SystemExit) else str(error)
        super().__init__(jsondata.mend((text or type(error).__name__)[:_MAX_DETAIL_CHARS]))


def call_host(function: Callable[[], T]) -> T:
    try:
        return function()
    except BaseException as error:
        raise HostError(error) from error


async def run_host(function: Callable[[], Any], *, signal: AbortSignal, seconds: float | None = None) -> Any:
    """Call a plain or an async function. Raises `Aborted` or `DeadlinePassed` only for `signal` and `seconds`."""
    result = call_host(function)
    if not inspect.isawaitable(result):
        return result
    return await bounded(_await_host(result), signal=signal, seconds=seconds)


async def ask_host(function: Callable[[], Any]) -> Any:
    """Call a plain or an async function in the present task, so that context variables which it sets stay set."""
    result = call_host(function)
    return await _await_host(result) if inspect.isawaitable(result) else result


async def _await_host(work: Awaitable[T]) -> T:
    try:
        return await work
    except BaseException as error:
        task = asyncio.current_task()
        if isinstance(error, GeneratorExit) or (task and task.cancelling()):
            raise  # We cancelled the work ourselves, and nobody waits for it.
        raise HostError(error) from error
