"""Notices that an ASGI server is stopping, also for an app that is mounted in another and so gets no lifespan events.

Those events come too late in any case: a server sends them once its requests have ended, and a turn may take minutes.
So we listen for the signals that the server listens for, and pass each one on to it. The server then waits for its
requests, and the request that started a turn stays open until that turn and the drain have ended.
"""

import asyncio
import signal
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable
from types import FrameType
from typing import Any
from weakref import WeakSet


class Shutdown:
    """Calls `drain(seconds)` and then `close()` when the process is told to stop, or when its event loop ends."""

    def __init__(
        self, drain: Callable[[float], Awaitable[None]], close: Callable[[], Awaitable[None]], seconds: float
    ) -> None:
        self._drain, self._close, self._seconds = drain, close, seconds
        self._loop: asyncio.AbstractEventLoop | None = None
        self._loop_watcher: AsyncGenerator[None, None] | None = None
        self._runs: set[asyncio.Task[None]] = set()

    async def watch(self) -> None:
        """Call this for each request. The first one on an event loop starts the watch."""
        if self._loop is not (loop := asyncio.get_running_loop()):
            self._loop, self._loop_watcher = loop, self._until_the_loop_ends()
            await anext(self._loop_watcher)

    async def wait(self) -> None:
        """Return once a shutdown that has begun is complete, and otherwise at once."""
        if self._runs:
            await asyncio.wait(self._runs)

    async def run(self, seconds: float | None = None) -> None:
        """Drain and close now."""
        await self._drain(self._seconds if seconds is None else seconds)
        await self._close()

    def on_signal(self) -> None:
        """Python may call this between any two lines of the loop's own code, so it only leaves a note for the loop."""
        if self._loop and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._begin)

    def _begin(self) -> None:
        # A second Ctrl+C means that the user will not wait.
        run = asyncio.create_task(self.run(0 if self._runs else None))
        self._runs.add(run)
        run.add_done_callback(self._runs.discard)

    async def _until_the_loop_ends(self) -> AsyncGenerator[None, None]:
        """`asyncio.run` closes the generators that are left waiting, which is the one sign it gives of its end."""
        loop, handlers = self._loop, _join_signal_handlers(self)
        try:
            yield
        finally:
            if self._loop is loop:
                for handler in handlers:
                    handler.listeners.discard(self)
                await self._close()


class _SignalHandler:
    """Stands in front of the server's own handler. The server takes it down when it restores the one before that."""

    def __init__(self, servers_own: Callable[[int, FrameType | None], Any]) -> None:
        self._servers_own = servers_own
        self.listeners: WeakSet[Shutdown] = WeakSet()

    def __call__(self, number: int, frame: FrameType | None) -> None:
        for listener in list(self.listeners):
            listener.on_signal()
        self._servers_own(number, frame)


def _join_signal_handlers(listener: Shutdown) -> list[_SignalHandler]:
    # Where nobody handles SIGTERM, it ends the process at once, and no server is there to wait for us.
    if threading.current_thread() is not threading.main_thread() or not callable(signal.getsignal(signal.SIGTERM)):
        return []
    handlers = []
    for number in (signal.SIGTERM, signal.SIGINT):
        if callable(handler := signal.getsignal(number)):
            if not isinstance(handler, _SignalHandler):
                signal.signal(number, handler := _SignalHandler(handler))
            handler.listeners.add(listener)
            handlers.append(handler)
    return handlers
