"""What a tab remembers across page loads: its conversation, and text that was typed but not sent."""

from contextlib import suppress

import js
from pyodide.ffi import JsException

from pagehand.browser._ffi.values import or_none

FORMAT = 1


class TabMemory:
    """Where the browser refuses storage, nothing is remembered and the panel works all the same."""

    def __init__(self, scope: str) -> None:
        self._prefix = f"pagehand/{FORMAT}/{scope}/"

    def recall(self, name: str) -> str | None:
        with suppress(JsException):
            kept: str | None = or_none(js.sessionStorage.getItem(self._prefix + name))
            return kept
        return None

    def keep(self, name: str, text: str) -> None:
        with suppress(JsException):
            js.sessionStorage.setItem(self._prefix + name, text)
