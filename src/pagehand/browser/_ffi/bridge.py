"""The one boundary with JavaScript; `web/loader/bridge/boundary.js` is its other side.

Data crosses as JSON text. A Python function crosses as a number, which JavaScript wraps in a plain function, so the
page has exactly one proxy. Each such handle belongs to an `Owner` that frees it, after which calling it does nothing.
"""

import asyncio
import traceback
from collections.abc import Callable, Coroutine
from functools import partial
from itertools import count
from types import CoroutineType
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.jsondata import JsonText
from pagehand._shared.platform import platform
from pagehand.actions.definition import ScriptError
from pagehand.browser._ffi.long_timers import LongTimers
from pagehand.gate.definition import ActionError
from pagehand.gate.host_code import detail_of

try:
    from pyodide.ffi import JsProxy, create_proxy
except ImportError:
    raise ImportError("pagehand.browser needs a page. On CPython, use pagehand.actions.") from None

_handles: dict[int, Callable[..., object]] = {}
_numbers = count(1)
# The coroutines that JavaScript is waiting for, by ticket. The event loop holds them only weakly.
_unfinished: dict[int, asyncio.Task[Any]] = {}


class _Host:
    """The functions of `web/loader/bridge/host.js`, each looked up once."""

    connected: Any = None

    def __getattr__(self, name: str) -> Any:
        if self.connected is None:
            raise RuntimeError("This interpreter has not joined the page. Await pagehand.load({pyodide}) first.")
        self.__dict__[name] = function = getattr(self.connected, name)
        return function


host = _Host()


def connect(js_host: Any, boundary: Any) -> None:
    """Join this interpreter to the page. The loader calls this once, with its two objects."""
    if host.connected is not None:
        raise RuntimeError("This interpreter already runs another, incompatible version of pagehand")
    host.connected = js_host
    platform.call_later, platform.resolve = call_later, resolve_now
    boundary.invoke = create_proxy(_invoke)


def hold(function: Callable[..., object]) -> int:
    """Give a handle by which JavaScript can call `function`. The caller must `release` it."""
    handle = next(_numbers)
    _handles[handle] = function
    return handle


def release(handle: int) -> None:
    """Free a handle. It is safe to do so twice."""
    _handles.pop(handle, None)


def held(handle: int | None) -> Callable[..., object] | None:
    """The function of a handle, unless that was released."""
    return _handles.get(handle or 0)


def live_handles() -> int:
    """How many handles are held. The tests use it to find leaks."""
    return len(_handles)


class Owner:
    """Owns callbacks, listeners and other owners, and frees them together. Usable as a context manager."""

    def __init__(self, parent: "Owner | None" = None) -> None:
        self._cleanups: dict[object, Callable[[], object]] = {}
        self._parent: Owner | None = None
        self.move_to(parent)

    def move_to(self, parent: "Owner | None") -> None:
        """Be freed with `parent` from now on. With None, only a call of `free` does it."""
        if self._parent:
            self._parent._cleanups.pop(self, None)
        self._parent = parent
        if parent:
            parent._cleanups[self] = self.free

    def on_free(self, cleanup: Callable[[], object]) -> None:
        """Have `cleanup` called when this is freed. The last one added is called first."""
        self._cleanups[object()] = cleanup

    def callback(self, function: Callable[..., object]) -> Any:
        """Make a plain JavaScript function. It gives JSON data, a JavaScript object, or a promise for a coroutine."""
        handle = hold(function)
        self.on_free(partial(release, handle))
        return host.wrap(handle)

    def listen(self, target: Any, event: str, listener: Callable[[Any], object], *, capture: bool = False) -> None:
        """Listen for a DOM event until this is freed. The listener may give a coroutine, which is run."""

        def without_result(js_event: Any) -> object:
            outcome = listener(js_event)
            return outcome if isinstance(outcome, CoroutineType) else None

        callback = self.callback(without_result)
        target.addEventListener(event, callback, capture)
        self.on_free(lambda: target.removeEventListener(event, callback, capture))

    def disposer(self) -> Any:
        """A JavaScript function that frees this owner, and is safe to call twice."""
        return self.callback(lambda *_: self.free())

    def free(self) -> None:
        """Call every cleanup. The owner can then be used again."""
        self.move_to(None)
        while self._cleanups:
            self._cleanups.popitem()[1]()

    def __enter__(self) -> "Owner":
        return self

    def __exit__(self, *_: object) -> None:
        self.free()


_LONG_SECONDS = 5
_long_timers = LongTimers(lambda seconds: host.setSharedTimer(_long_timers_handle, seconds * 1000))
_long_timers_handle: int = hold(_long_timers.fire_due)


def call_later(seconds: float, callback: Callable[[], object]) -> Callable[[], None]:
    """Start a timer, and give the function that cancels it. Pyodide's own keep a proxy until due, even if cancelled."""
    if seconds >= _LONG_SECONDS:
        return _long_timers.start(seconds, callback)

    def fire() -> None:
        release(handle)
        callback()

    def cancel() -> None:
        release(handle)
        host.clearTimer(timer)

    handle = hold(fire)
    timer = host.setTimer(handle, seconds * 1000)
    return cancel


def receive(reply: Any, read: Callable[[str], Any]) -> Any:
    """Read what a call of the host's code gave: at once, or as a future if that was a promise."""
    if type(reply) is str:
        return read(reply)
    future: asyncio.Future[Any] = asyncio.get_event_loop().create_future()
    handle = hold(partial(settle, future, read))
    future.add_done_callback(lambda _: release(handle))
    reply.replyTo(handle)
    return future


def settle(future: asyncio.Future[Any], read: Callable[[str], Any], reply: str) -> None:
    """Complete a future with what `read` makes of a reply, or with the error that it raises."""
    if future.done():
        return
    try:
        result = read(reply)
    except Exception as error:
        future.set_exception(error)
    else:
        resolve_now(future, result)


def resolve_now(future: asyncio.Future[Any], result: object) -> None:
    """Set a future's result and resume its waiters at once, since Pyodide's event loop costs more than a whole call.

    Inside another task that is not allowed, and they are resumed by the loop as usual.
    """
    waiters = () if asyncio.current_task() else future._callbacks or ()
    for waiter, _ in waiters:
        future.remove_done_callback(waiter)
    future.set_result(result)
    for waiter, context in waiters:
        context.run(waiter, future)


def read_text(reply: str) -> JsonText | jsondata.JsonError:
    """Read a reply as JSON text, or raise what JavaScript threw. For a value that is not JSON, give the error."""
    if reply[0] == "=":
        return JsonText(reply[1:])
    if reply[0] == "?":
        return jsondata.JsonError("not-json", reply[1:])
    thrown = jsondata.loads(reply[1:])
    if thrown.get("isActionError"):
        raise ActionError(thrown["message"], reason=thrown.get("reason"))
    raise ScriptError(thrown["message"])


def read_data(reply: str) -> Any:
    """Read a reply as JSON data, or raise what JavaScript threw. Raises TypeError for a value that is not JSON."""
    text = read_text(reply)
    if isinstance(text, jsondata.JsonError):
        raise TypeError(f"The value {text}")
    return jsondata.decode(text)


def _invoke(handle: int, *values: Any) -> Any:
    function = _handles.get(handle)
    try:
        return function and _reply(function(*values))
    except (Exception, SystemExit) as error:
        return _thrown(error)


def _reply(value: Any) -> Any:
    if type(value) is JsonText:
        return "=" + value
    if type(value) is CoroutineType:
        return _start(value)
    if value is None or isinstance(value, JsProxy):
        return value
    return "=" + jsondata.dumps(value, max_bytes=None, max_depth=2 * jsondata.MAX_DEPTH, safe_integers=False)


def _start(work: Coroutine[Any, Any, Any]) -> Any:
    """Run a coroutine at once, as far as it can go. Give its reply, or a ticket under which the reply will follow."""
    ticket = next(_numbers)
    task: asyncio.Task[Any] = asyncio.Task(_finish(work, ticket), loop=asyncio.get_event_loop(), eager_start=True)  # type: ignore[call-arg]
    if task.done():
        return task.result()
    _unfinished[ticket] = task
    return ticket


async def _finish(work: Coroutine[Any, Any, Any], ticket: int) -> Any:
    try:
        reply = _reply(await work)
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        reply = _thrown(error)
    if _unfinished.pop(ticket, None):
        host.finish(ticket, reply)
    return reply


def _thrown(error: BaseException) -> str:
    described = {
        "message": detail_of(error),
        "misuse": isinstance(error, TypeError | ValueError),
        "isActionError": isinstance(error, ActionError),
        "reason": error.reason if isinstance(error, ActionError) and isinstance(error.reason, str) else None,
        "traceback": "".join(traceback.format_exception(error)),
    }
    return "!" + jsondata.encode(described)
