"""Tells the host's `on_event` what happens in turns. A broken hook fails no turn, and only a tool waits for one."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from pagehand._shared.abort import AbortSignal, DeadlinePassed
from pagehand.assistant import Event
from pagehand.gate.host_code import HostError, run_host
from pagehand.server.user import User

logger = logging.getLogger("pagehand")

#: After this long, one call of the hook is given up, so that the events behind it are still told.
HOOK_SECONDS = 30


class Audit:
    """The calls of the hook that are under way or waiting, for all requests."""

    def __init__(self, hook: Callable[[Event, User], Any] | None) -> None:
        self.hook = hook
        self._calls: set[asyncio.Task[None]] = set()

    def tell(self, event: Event, user: User, after: asyncio.Task[None] | None) -> asyncio.Task[None] | None:
        """Call the hook once `after` has ended. Gives what the next event of the same request must wait for."""
        # The pieces of a reply are many, and `message_saved` holds the same text.
        if self.hook is None or event.type in ("text_delta", "reasoning_delta"):
            return after
        call = asyncio.create_task(_call(self.hook, event, user, after))
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)
        return call

    async def finish(self, seconds: float) -> None:
        """Wait for the hook to catch up. What it has not heard after `seconds` is dropped, with a warning."""
        if self._calls and (late := (await asyncio.wait(self._calls, timeout=seconds))[1]):
            logger.warning("on_event had not taken %d events when the server stopped", len(late))
            for call in late:
                call.cancel()


class AuditTrail:
    """The listener for the events of one request. The hook hears them one at a time, in order."""

    def __init__(self, audit: Audit, user: User) -> None:
        self._audit, self._user = audit, user
        self._last: asyncio.Task[None] | None = None

    def __call__(self, event: Event) -> None:
        self._last = self._audit.tell(event, self._user, self._last)

    @property
    def barrier(self) -> Callable[[], Awaitable[None]] | None:
        """What a tool must wait for before it runs, if there is a hook."""
        return self.told if self._audit.hook else None

    async def told(self) -> None:
        """Return once the hook has heard every event so far."""
        if self._last:
            await asyncio.wait([self._last])


async def _call(hook: Callable[[Event, User], Any], event: Event, user: User, after: asyncio.Task[None] | None) -> None:
    if after:
        await asyncio.wait([after])
    try:
        await run_host(lambda: hook(event, user), signal=AbortSignal(), seconds=HOOK_SECONDS)
    except HostError as error:
        logger.error("on_event raised, for %s", event.type, exc_info=error.__cause__)
    except DeadlinePassed:
        logger.error("on_event took more than %d seconds, for %s", HOOK_SECONDS, event.type)
