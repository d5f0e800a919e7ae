"""What a card hands on to the one that takes its place, after an edit or a reload."""

from contextlib import suppress

import js
from pyodide.ffi import JsException

from pagehand._shared import jsondata
from pagehand.browser._ffi.values import or_none

_KEY, _VERSION = "pagehand:left-out", 1


class Editing:
    """One for each panel. The tab keeps only a call's id and positions in its table, which tell nothing of the user."""

    def __init__(self) -> None:
        #: While edited arguments are on their way. The card must stay meanwhile, to show why if they are refused.
        self.is_sending = False
        #: The call that the user has last edited.
        self.call_id: str | None = None
        self._left_out: dict[str, list[int]] = {}
        with suppress(JsException, ValueError, LookupError, TypeError):
            kept = jsondata.loads(or_none(js.sessionStorage.getItem(_KEY)) or "{}")
            if kept["version"] == _VERSION:
                self._left_out = {kept["callId"]: list(map(int, kept["rows"]))}

    def left_out_of(self, call_id: str) -> set[int]:
        """The positions of the job's rows that the user has left out."""
        return set(self._left_out.get(call_id, ()))

    def note_left_out(self, call_id: str, rows: set[int]) -> None:
        self._left_out = {call_id: sorted(rows)}
        with suppress(JsException):
            js.sessionStorage.setItem(_KEY, jsondata.encode({"version": _VERSION, "callId": call_id, "rows": [*rows]}))
