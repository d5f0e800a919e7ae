"""A turn as an answer of one JSON event a line. The turn is a task of its own, so a dropped stream does not stop it."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable, Coroutine
from contextlib import suppress
from typing import Any

from pagehand.assistant import Event
from pagehand.assistant.protocol.events import EventListener
from pagehand.assistant.protocol.fields import write_stored
from pagehand.server.audit import AuditTrail
from pagehand.server.routes.answers import JSON_HEADERS, Answer

logger = logging.getLogger("pagehand")

#: Proxies close a connection that stays quiet, and a tool may take a while.
KEEP_ALIVE_SECONDS = 15

# A compressor or a proxy that collects the body would deliver the whole turn at its end. Gzip middleware leaves a body
# alone that names its encoding, CDNs honour `no-transform`, and nginx honours `x-accel-buffering`.
_HEADERS = {
    **JSON_HEADERS,
    "content-type": "application/x-ndjson",
    "content-encoding": "identity",
    "cache-control": "no-store, no-transform",
    "x-accel-buffering": "no",
}

# The event loop holds tasks only weakly, so each turn is kept here until it ends.
_turns: set[asyncio.Task[object]] = set()


async def stream_turn(run: Callable[[EventListener], Coroutine[Any, Any, object]], trail: AuditTrail) -> Answer:
    """Start the turn. One that is refused before its first event raises here, and so gets an HTTP status of its own."""
    lines: list[str] = []
    woken = asyncio.Event()

    def on_event(event: Event) -> None:
        lines.append(write_stored(event.to_json()) + "\n")
        woken.set()
        trail(event)

    def on_done(task: asyncio.Task[object]) -> None:
        _turns.discard(task)
        woken.set()
        if not task.cancelled() and (error := task.exception()):
            logger.info("A turn ended with: %s", error)

    async def body() -> AsyncGenerator[bytes, None]:
        while lines or not turn.done():
            with suppress(TimeoutError):
                async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                    await woken.wait()
            woken.clear()
            chunk = "".join(lines) or "\n"
            lines.clear()
            yield chunk.encode()

    async def afterwards() -> None:
        await asyncio.wait([turn])
        await trail.told()

    turn = asyncio.create_task(run(on_event))
    _turns.add(turn)
    turn.add_done_callback(on_done)
    await woken.wait()
    if not lines:
        turn.result()
    return Answer(200, _HEADERS, body(), afterwards)
