"""Calls the host's tools and hooks. Whatever they raise comes back as a `HostError`, and can end nothing of ours.

That includes `SystemExit`, which argparse raises, and which asyncio lets out of a task to stop the whole event loop.
"""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand._shared.schema.wording import clip
from pagehand._shared.secrets import mask_secrets
from pagehand.gate.deadlines import await_hook

T = TypeVar("T")

#: The most characters of an error's message that are passed on. A server refuses to save a longer reason.
MAX_DETAIL = 2000


def detail_of(error: BaseException) -> str:
    """An error's message, made safe to send: of bounded length, with no traceback, and with its secrets masked."""
    text = ""
    with suppress(Exception):
        if isinstance(error, SystemExit):
            text = f"It exited with the status {error.code}"
        else:
            text = f"KeyError: {error}" if type(error) is KeyError else str(error)  # Its message is only the key.
    # Masking comes before the last cut, which could leave too little of a secret to know it by.
    return jsondata.mend(clip(mask_secrets(text[: MAX_DETAIL * 4]) or type(error).__name__, MAX_DETAIL))


def is_denial(error: BaseException | None) -> bool:
    """Whether the host has refused its user. A PermissionError with a number is the operating system's."""
    return isinstance(error, PermissionError) and error.errno is None


class HostError(Exception):
    """The host's code raised `__cause__`. The message is that error's own, short enough to store."""

    def __init__(self, error: BaseException) -> None:
        super().__init__(detail_of(error))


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
    return await await_hook(_await_host(result), signal=signal, seconds=seconds)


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
