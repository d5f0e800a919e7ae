"""The rule: work on a large table never holds up a server's event loop, or a page.

Such work is written as a generator, which yields wherever it could pause, and returns its result. It keeps its rows
as tuples, which Python's garbage collector soon stops watching. So many lists would set off one full collection after
another, and each of those stops every thread.
"""

import asyncio
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor
from contextvars import copy_context
from functools import cache
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar, cast

from pagehand._shared.platform import platform

T = TypeVar("T")
Work = Generator[None, None, T]

#: About as many cells as can be handled between two pauses.
CELLS_AT_ONCE = 2000
_SLICE_SECONDS = 0.03


async def finish(work: Work[T]) -> T:
    """Do the work in a thread or, where there are none, in slices. If the task is cancelled, the work ends too."""
    given_up = threading.Event()

    def advance(seconds: float) -> list[T]:
        pause_at = time.monotonic() + seconds
        try:
            while time.monotonic() < pause_at and not given_up.is_set():
                next(work)
        except StopIteration as end:
            return [cast(T, end.value)]
        return []

    try:
        if platform.has_threads:
            run = asyncio.get_running_loop().run_in_executor
            return (await run(_threads(), copy_context().run, advance, float("inf")))[0]
        while True:
            await asyncio.sleep(0)  # This comes first, since only code that the event loop has started can `pause`.
            if result := advance(_SLICE_SECONDS):
                return result[0]
    finally:
        given_up.set()


async def finish_apart(part: str, function: str, *values: object) -> Any:
    """As `finish`, for work that calls a library, which cannot yield. A page gives it to a worker, if it may have one.

    `function` is a dotted name within this package, and `part` the part of the bundle that holds it. Only the
    interpreter that does the work loads that.
    """
    result = await platform.run_in_worker(part, function, *values)
    return await finish_here(part, function, *values) if result is None else result


async def finish_here(part: str, function: str, *values: object) -> Any:
    """As `finish_apart`, in this interpreter."""
    await platform.load_part(part)

    def work() -> Work[Any]:
        module, _, name = function.rpartition(".")
        return (yield from getattr(import_module(f"pagehand.tables.{module}"), name)(*values))

    return await finish(work())


@cache
def _threads() -> Executor:
    """They are our own, so that slow queries never hold up what else needs the loop's threads, such as DNS."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(4, thread_name_prefix="pagehand-tables")


def pauser() -> Callable[[], None]:
    """A function for a library to call often during one long call, which lets the page have a turn now and then."""
    due = time.monotonic() + _SLICE_SECONDS

    def pause_if_due() -> None:
        nonlocal due
        if time.monotonic() > due:
            platform.pause()
            due = time.monotonic() + _SLICE_SECONDS

    return pause_if_due


def batches(items: Iterable[T], cells_in_each: int = 1) -> Iterator[list[T]]:
    """The items in lists that are each small enough to handle between two pauses."""
    remaining, size = iter(items), max(1, CELLS_AT_ONCE // max(1, cells_in_each))
    while batch := list(islice(remaining, size)):
        yield batch
