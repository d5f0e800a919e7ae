"""Timers that are nearly always cancelled, such as the deadline of each call, share one timer of the browser's.

An asynchronous call takes a seventh more time if it sets and clears a browser timer of its own.
"""

import math
from collections.abc import Callable
from functools import partial
from time import monotonic
from typing import Any

from pagehand._shared.log import logger


class LongTimers:
    """`wake_in(seconds)` must have `fire_due` called after that time, in place of any call that it arranged before."""

    def __init__(self, wake_in: Callable[[float], None]) -> None:
        self._wake_in, self._wake_at = wake_in, math.inf
        self._pending: dict[object, tuple[float, Callable[[], object]]] = {}

    def start(self, seconds: float, callback: Callable[[], object]) -> Callable[[], Any]:
        """Start a timer, and give the function that cancels it."""
        key, due = object(), monotonic() + seconds
        self._pending[key] = due, callback
        if due < self._wake_at:
            self._wake_at = due
            self._wake_in(seconds)
        return partial(self._pending.pop, key, None)

    def fire_due(self) -> None:
        """Call back the timers that are due, earliest first, and arrange to wake for the next."""
        now = monotonic()
        for key, (due, callback) in sorted(self._pending.items(), key=lambda timer: timer[1][0]):
            if due <= now and key in self._pending:  # An earlier callback may have cancelled it.
                del self._pending[key]
                try:
                    callback()
                except Exception:
                    logger.exception("A timer's callback raised")
        self._wake_at = min((due for due, _ in self._pending.values()), default=math.inf)
        if self._pending:
            self._wake_in(max(0, self._wake_at - monotonic()))
