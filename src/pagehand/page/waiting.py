"""Waiting for the page: until a condition holds, or until it has finished reacting. Every wait has a limit."""

import time
from collections.abc import Callable
from typing import TypeVar

from pagehand._shared.abort import AbortSignal
from pagehand.page.dom import Dom

T = TypeVar("T")

_POLL_SECONDS = 0.02
#: A page has settled once nothing in it has changed for this long.
QUIET_SECONDS = 0.12
#: A page that never stops changing, such as one with a ticker, is read after this long.
LONGEST_CHANGING_SECONDS = 2


async def until(check: Callable[[], T], seconds: float, signal: AbortSignal) -> T | None:
    """The first truthy value of `check`, or None if it gives none in time. Raises `Aborted` when the signal aborts."""
    deadline = time.monotonic() + seconds
    while not (found := check()):
        if time.monotonic() >= deadline:
            return None
        await signal.sleep(_POLL_SECONDS)
    return found


async def settled(dom: Dom, signal: AbortSignal) -> None:
    """Wait until the page has stopped changing and animating."""

    def is_quiet() -> bool:
        status = dom.status()
        return status.seconds_since_change >= QUIET_SECONDS and not status.is_animating

    await signal.sleep(QUIET_SECONDS)
    await until(is_quiet, LONGEST_CHANGING_SECONDS - QUIET_SECONDS, signal)
