"""Waiting for an action to be registered, as after a click that opens a view whose code has yet to load."""

import asyncio
from collections.abc import Callable

from pagehand._shared.abort import AbortSignal, DeadlinePassed, bounded
from pagehand._shared.checks import check_milliseconds

DEFAULT_WAIT_MS = 10_000


class NameWaiter:
    """Keeps those who wait for a name. The runtime calls `wake` after each registration."""

    def __init__(self, is_registered: Callable[[str], bool]) -> None:
        self._is_registered = is_registered
        self._waiting: dict[asyncio.Future[bool], str] = {}
        self._closed = False

    async def wait_for(self, name: str, timeout_ms: float, signal: AbortSignal | None = None) -> bool:
        """Give True once `name` is registered, or False if the time runs out. Raises `Aborted` if `signal` aborts."""
        if not isinstance(name, str):
            raise TypeError("Give the name of the action to wait for")
        check_milliseconds(timeout_ms, "The time to wait", least=0)
        if self._closed or self._is_registered(name):
            return not self._closed
        arrival: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiting[arrival] = name
        try:
            return await bounded(arrival, signal=signal, seconds=timeout_ms / 1000)
        except DeadlinePassed:
            return False
        finally:
            del self._waiting[arrival]

    def wake(self) -> None:
        """Answer everyone whose name is now registered."""
        for arrival, name in self._waiting.items():
            if not arrival.done() and (self._closed or self._is_registered(name)):
                arrival.set_result(not self._closed)

    def close(self) -> None:
        """Answer everyone with False, now and from now on, since nothing more can be registered."""
        self._closed = True
        self.wake()
