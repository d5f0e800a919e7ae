"""The one event loop of this process on which turns run, in a thread of its own.

A turn must outlive its request. Under WSGI that has no loop, and under ASGI Django cancels it when the client goes.
"""

import asyncio
import atexit
import functools
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextvars import Context
from typing import Any, TypeVar

T = TypeVar("T")

_starting = threading.Lock()
_drains: list[Callable[[], Coroutine[Any, Any, None]]] = []


def start(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Run `work` on the loop. Any thread may call this."""
    with _starting:
        loop = _loop_of(os.getpid())
    # The request's context variables stay behind. asgiref's would send async queries to the request's own thread.
    return Context().run(asyncio.run_coroutine_threadsafe, work, loop)


def drain_at_exit(drain: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """Have the process wait for `drain` before it exits, if it has run anything on the loop."""
    _drains.append(drain)


@functools.cache
def _loop_of(process_id: int) -> asyncio.AbstractEventLoop:
    """A worker that was forked has its parent's variables but not its threads, so it starts a loop of its own."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="pagehand-turns", daemon=True).start()
    # A turn needs thread pools to save itself. Those stop before `atexit` functions run, but after these.
    getattr(threading, "_register_atexit", atexit.register)(_drain, process_id)
    return loop


def _drain(process_id: int) -> None:
    if process_id == os.getpid():
        for draining in [start(drain()) for drain in _drains]:
            draining.result()
