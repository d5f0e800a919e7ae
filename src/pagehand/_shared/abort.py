"""Cancellation, shaped like the web's AbortController, and waiting that never outlasts it.

Nothing here waits for cancelled work to unwind, as `asyncio.wait_for` does: work that resists would hold up the answer.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from pagehand._shared.log import logger
from pagehand._shared.platform import StartTimer, platform

T = TypeVar("T")

# The event loop holds tasks only weakly, so work that we cancelled is kept here until it has unwound.
_unwinding: set[asyncio.Future[Any]] = set()


class Aborted(Exception):
    """The signal aborted before the work finished."""

    def __init__(self, reason: str = "stopped") -> None:
        super().__init__(reason)
        self.reason = reason


class DeadlinePassed(Exception):
    """The time for the work ran out. It is not a TimeoutError, which the work itself may raise."""


class AbortSignal:
    """Tells work that its result is no longer wanted."""

    __slots__ = ("_listeners", "aborted", "reason")

    def __init__(self) -> None:
        self.aborted = False
        self.reason: str | None = None
        self._listeners: dict[object, Callable[[], object]] = {}

    def on_abort(self, listener: Callable[[], object]) -> Callable[[], object]:
        """Call `listener` on abort, at once if that has happened. Gives the function that removes it."""
        key = object()
        if self.aborted:
            listener()
        else:
            self._listeners[key] = listener
        return lambda: self._listeners.pop(key, None)

    def raise_if_aborted(self) -> None:
        """Raise `Aborted` if the signal has aborted. Call it between the steps of long work."""
        if self.aborted:
            raise Aborted(self.reason or "stopped")

    async def race(self, work: Awaitable[T]) -> T:
        """Await `work`; on abort, cancel it and raise `Aborted` at once."""
        return await bounded(work, signal=self)

    async def sleep(self, seconds: float) -> None:
        """Sleep; on abort, raise `Aborted` at once."""
        try:
            await bounded(asyncio.get_running_loop().create_future(), signal=self, seconds=seconds)
        except DeadlinePassed:
            return


class AbortController:
    """Owns a signal and aborts it."""

    __slots__ = ("signal",)

    def __init__(self) -> None:
        self.signal = AbortSignal()

    def abort(self, reason: str = "stopped") -> None:
        """Abort the signal and call its listeners. Only the first call counts."""
        signal = self.signal
        if signal.aborted:
            return
        signal.aborted, signal.reason = True, reason
        listeners, signal._listeners = signal._listeners, {}
        for listener in listeners.values():
            try:
                listener()
            except Exception:
                logger.exception("An abort listener raised")


async def sleep(seconds: float) -> None:
    """As `asyncio.sleep`, on the platform's own timer."""
    await AbortSignal().sleep(seconds)


async def bounded(
    work: Awaitable[T],
    *,
    signal: AbortSignal | None = None,
    seconds: float | None = None,
    start_timer: StartTimer | None = None,
) -> T:
    """Await `work`, or cancel it and raise `Aborted` or `DeadlinePassed` as soon as either applies."""
    future = asyncio.ensure_future(work)
    woken: asyncio.Future[None] = future.get_loop().create_future()

    def wake() -> None:
        if not woken.done():
            woken.set_result(None)

    future.add_done_callback(lambda _: None if woken.done() else platform.resolve(woken, None))
    stop_listening = signal.on_abort(wake) if signal else None
    cancel_timer = (start_timer or platform.call_later)(seconds, wake) if seconds is not None else None
    try:
        if not woken.done():
            await woken
        if future.done() and not future.cancelled():
            return future.result()
        if signal:
            signal.raise_if_aborted()
        # The work cancelled itself. Passing that on would look like the cancellation of our own caller.
        raise Aborted("cancelled") if future.cancelled() else DeadlinePassed
    finally:
        if stop_listening:
            stop_listening()
        if cancel_timer:
            cancel_timer()
        if not future.done():
            future.cancel()
            _unwinding.add(future)
            future.add_done_callback(_forget)


def _forget(future: asyncio.Future[Any]) -> None:
    _unwinding.discard(future)
    if not future.cancelled():
        future.exception()  # Nobody is waiting, so it is not worth a log line.
