"""A turn as an NDJSON response. The turn is a task of its own, so a dropped connection does not stop it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import suppress
from typing import Any

from starlette.responses import Response, StreamingResponse

from pagehand.assistant import Event
from pagehand.assistant._protocol.events import EventListener
from pagehand.assistant._protocol.fields import write_stored
from pagehand.server.guards import PRIVATE

logger = logging.getLogger("pagehand")

#: Proxies close a connection that stays quiet, and a tool may take a while.
KEEP_ALIVE_SECONDS = 15

_turns: set[asyncio.Task[object]] = set()


async def stream_turn(run: Callable[[EventListener], Coroutine[Any, Any, object]]) -> Response:
    """A request that is refused before its first event raises here, and so gets an HTTP status of its own."""
    lines: list[str] = []
    woken = asyncio.Event()

    def on_event(event: Event) -> None:
        lines.append(write_stored(event.to_json()) + "\n")
        woken.set()

    def on_done(task: asyncio.Task[object]) -> None:
        _turns.discard(task)
        woken.set()
        if not task.cancelled() and (error := task.exception()):
            logger.info("A turn ended with: %s", error)

    async def body() -> AsyncIterator[str]:
        while lines or not turn.done():
            with suppress(TimeoutError):
                async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                    await woken.wait()
            woken.clear()
            chunk = "".join(lines) or "\n"
            lines.clear()
            yield chunk

    turn = asyncio.create_task(run(on_event))
    _turns.add(turn)
    turn.add_done_callback(on_done)
    await woken.wait()
    if not lines:
        turn.result()
    return StreamingResponse(body(), headers={**PRIVATE, "x-accel-buffering": "no"}, media_type="application/x-ndjson")
