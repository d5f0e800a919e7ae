"""What differs between CPython and a page. The defaults suit CPython; `pagehand.browser` replaces them once."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

#: Says whether a pattern is found in a text.
Matcher = Callable[[str], bool]
#: Starts a timer of so many seconds, and gives the function that cancels it.
StartTimer = Callable[[float, Callable[[], object]], Callable[[], None]]


def _regress_matcher(pattern: str, flags: str) -> Matcher:
    import regress

    try:
        regex = regress.Regex(pattern, flags)
    except regress.RegressError as error:
        raise ValueError(str(error)) from None
    return lambda text: regex.find(text) is not None


def _loop_timer(seconds: float, callback: Callable[[], object]) -> Callable[[], None]:
    return asyncio.get_running_loop().call_later(seconds, callback).cancel


async def _nothing_to_load(part: str) -> None:
    pass


async def _no_worker(*work: Any) -> Any:
    return None


@dataclass(slots=True)
class Platform:
    """The services that the core needs from wherever it runs."""

    #: Compiles an ECMAScript pattern with the given flags, or raises ValueError.
    matcher: Callable[[str, str], Matcher] = _regress_matcher
    call_later: StartTimer = _loop_timer
    #: Sets a future's result from a done callback, where its waiter could safely be resumed at once.
    resolve: Callable[[asyncio.Future[Any], Any], None] = lambda future, result: future.set_result(result)
    #: Marks the tab's title for an owner with a rank and a label, or takes that owner's mark down.
    mark_title: Callable[[object, tuple[int, str] | None], None] = lambda owner, mark: None
    #: Starts noticing when the page is being left.
    watch_navigation: Callable[[], None] = lambda: None
    #: Whether it is being left now.
    navigation_under_way: Callable[[], bool] = lambda: False
    #: Gets a part of the bundle, as `web/build/parts.py` names it. Await this before importing that part's modules.
    load_part: Callable[[str], Awaitable[None]] = _nothing_to_load
    has_threads: bool = True
    #: Calls `tables.work.finish_here` in another interpreter. It gives None where there can be none.
    run_in_worker: Callable[..., Awaitable[Any]] = _no_worker
    #: Lets the page answer its user in the middle of synchronous code, where the browser can suspend that.
    pause: Callable[[], None] = lambda: None
    #: How the platform's own types become JSON data.
    json_adapters: dict[type, Callable[[Any], Any]] = field(default_factory=dict)


platform = Platform()
