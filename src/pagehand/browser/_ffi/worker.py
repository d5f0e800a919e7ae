"""Does work on tables in a second interpreter, since a library's one long call would make the page stand still.

`run` is the page's side and `serve` the worker's, and `web/worker/index.js` carries their messages. Only our own two
interpreters write those, so they are pickles.
"""

import asyncio
import logging
import pickle
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

import js
from pyodide.ffi import JsException, to_js

from pagehand._shared.platform import platform
from pagehand.browser._ffi.bridge import host
from pagehand.browser._ffi.parts import load_part, script_of
from pagehand.messages import current_language, gettext, set_page_language
from pagehand.messages.language import Language
from pagehand.tables.table import TableError
from pagehand.tables.work import finish_here

#: An interpreter never gives memory back, so the worker is ended once it has had nothing to do for this long.
_IDLE_SECONDS = 60
_log = logging.getLogger("pagehand")


class _PageWorker:
    """The page's one worker, which is started when there is work, and takes one piece of it at a time."""

    def __init__(self) -> None:
        self._worker: Any = None
        self._is_refused = False
        self._turn = asyncio.Lock()
        self._cancel_idle_timer: Callable[[], None] = lambda: None

    async def run(self, *work: Any) -> Any:
        """What `finish_here(*work)` gives or raises in the worker, or None if this page cannot have one."""
        request = to_js(pickle.dumps((replace(current_language(), write_number=None), work)))
        async with self._turn:
            self._cancel_idle_timer()
            try:
                if not await self._start():
                    return None
                outcome = pickle.loads((await self._worker.ask(request)).to_bytes())
            except JsException as error:
                self._stop()  # Its interpreter has crashed. The same work would crash the page's.
                _log.warning("The worker for tables failed. %s", error.message)
                raise TableError(gettext("The browser could not finish it. It may need too much memory.")) from error
            except asyncio.CancelledError:
                self._stop()
                raise
            self._cancel_idle_timer = platform.call_later(_IDLE_SECONDS, self._stop)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def _start(self) -> bool:
        if not self._worker and not self._is_refused:
            self._worker = script_of("worker").PythonWorker.new()
            try:
                await self._worker.start(host.originOfParts())
            except JsException as error:
                self._stop()
                self._is_refused = True
                message = "Large tables will make the page stand still, since no worker could be started. %s"
                _log.warning(message, error.message)
        return not self._is_refused

    def _stop(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None


run = _PageWorker().run


def serve(js_host: Any) -> Callable[[Any], Awaitable[Any]]:
    """Set up the worker's interpreter, and give the function that answers each of the page's requests."""
    host.connected = js_host
    platform.load_part, platform.has_threads = load_part, False
    return _answer


async def _answer(request: Any) -> Any:
    language, work = pickle.loads(request.to_bytes())
    set_page_language(replace(language, write_number=_number_writer(language)))
    try:
        outcome = await finish_here(*work)
    except Exception as error:
        outcome = error
    return to_js(pickle.dumps(outcome))


def _number_writer(language: Language) -> Any:
    try:
        return js.Intl.NumberFormat.new(language.tag).format
    except JsException:
        return js.Intl.NumberFormat.new(language.written_in).format  # The page's tag is missing or malformed.
