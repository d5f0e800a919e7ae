"""Deadlines for the host's code, which may be synchronous or not, and may never finish."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from inspect import CORO_CREATED, getcoroutinestate, isawaitable, iscoroutine
from typing import Any

from pagehand._shared.abort import Aborted, AbortSignal, DeadlinePassed, bounded
from pagehand._shared.platform import platform

#: A timer that fires this late was held up by code that blocked the thread.
BLOCKED_SECONDS = 0.25
#: The most time that is given back for that.
MAX_GRACE_SECONDS = 5


class Deadline:
    """A timer that stands still while the user is asked. It times one wait after another."""

    __slots__ = ("_cancel_timer", "_expire", "_pauses", "_seconds_left", "_since")

    def __init__(self) -> None:
        self._cancel_timer: Callable[[], None] | None = None
        self._expire: Callable[[], object] | None = None
        self._pauses, self._seconds_left, self._since = 0, 0.0, 0.0

    def start(self, seconds: float, expire: Callable[[], object]) -> Callable[[], None]:
        """Call `expire` once that much time has run. Gives the function that cancels this."""
        self._seconds_left, self._expire = seconds, expire
        self._run()
        return self._cancel

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._pauses += 1
        self._halt()
        try:
            yield
        finally:
            self._pauses -= 1
            self._run()

    def _run(self) -> None:
        if self._expire and not self._pauses:
            self._since = time.monotonic()
            self._cancel_timer = _start_deadline(self._seconds_left, self._expire)

    def _halt(self) -> None:
        if self._cancel_timer:
            self._cancel_timer()
            self._cancel_timer = None
            self._seconds_left = max(0, self._seconds_left - (time.monotonic() - self._since))

    def _cancel(self) -> None:
        self._halt()
        self._expire = None


async def await_hook(
    value: Any, *, signal: AbortSignal | None = None, seconds: float | None = None, deadline: Deadline | None = None
) -> Any:
    """Give the result of a hook that returned `value`. Raises `Aborted` or `DeadlinePassed` in place of waiting on."""
    if not isawaitable(value):
        return value
    work = _without_exit(value) if iscoroutine(value) else value
    try:
        start_timer = deadline.start if deadline else _start_deadline
        return await bounded(work, signal=signal, seconds=seconds, start_timer=start_timer)
    finally:
        if iscoroutine(value) and getcoroutinestate(value) == CORO_CREATED:
            value.close()  # It was stopped before it began, and Python would warn that nobody awaited it.


async def await_future(future: asyncio.Future[Any], seconds: float, deadline: Deadline) -> Any:
    """Do what `await_hook` does, at less cost, for a plain future. Unlike a task, that cannot resist cancelling."""
    overdue = False

    def expire() -> None:
        nonlocal overdue
        overdue = future.cancel()

    cancel_timer = deadline.start(seconds, expire)
    try:
        return await future
    except asyncio.CancelledError:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        raise (DeadlinePassed() if overdue else Aborted("cancelled")) from None
    finally:
        cancel_timer()


def _start_deadline(seconds: float, expire: Callable[[], object]) -> Callable[[], None]:
    """Start a timer that gives the work more time, once, if the deadline passed while the thread was blocked.

    `window.confirm()` blocks for as long as the user thinks. An action that is about to act on the answer must not
    be timed out in that instant, since its true result would be lost.
    """
    due = time.monotonic() + seconds
    timers: list[Callable[[], None]] = []

    def on_due() -> None:
        if time.monotonic() - due > BLOCKED_SECONDS:
            timers.append(platform.call_later(min(seconds, MAX_GRACE_SECONDS), expire))
        else:
            expire()

    timers.append(platform.call_later(seconds, on_due))
    return lambda: timers.pop()()


async def _without_exit(work: Awaitable[Any]) -> Any:
    try:
        return await work
    except SystemExit as exit_request:  # If this left the task, it would end the event loop.
        raise RuntimeError(f"it called sys.exit({exit_request.code!r})") from None
