"""The real browser tab, as a controller sees it: its memory, its wake-ups, and the site's other tabs."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Any, Protocol

import js
from pyodide.ffi import JsException

from pagehand._shared import jsondata
from pagehand._shared.secrets import mask_secrets
from pagehand.actions.watching.observers import Channel
from pagehand.assistant.client import Tab
from pagehand.browser._ffi.bridge import Owner, host
from pagehand.browser._ffi.values import data_of, or_none, to_js

_CHANNEL = "pagehand"
_LARGEST_SELECTION = 20_000
_LONGEST_ADDRESS, _LONGEST_TITLE = 2000, 300
_DIALOGS = 'dialog[open], [role="dialog"], [role="alertdialog"], [aria-busy="true"]'


class Memory(Protocol):
    def recall(self, name: str) -> str | None: ...
    def keep(self, name: str, text: str) -> None: ...


class _WakeUps:
    """Listens once for the whole page."""

    def __init__(self) -> None:
        self.listeners = Channel()
        self._owner = Owner()
        self._on_message = self._owner.callback(self._wake)
        self._channel: Any = None
        for target, event in ((js.window, "online"), (js.window, "focus"), (js.document, "visibilitychange")):
            self._owner.listen(target, event, self._wake)
        # A message would throw this page out of the back-forward cache, so it listens only while it is shown.
        self._owner.listen(js.window, "pagehide", self._close_channel)
        self._owner.listen(js.window, "pageshow", self._open_channel)
        self._open_channel()

    def wake_others(self) -> None:
        if self._channel:
            self._channel.postMessage("changed")

    def _wake(self, _event: Any = None) -> None:
        self.listeners.emit()

    def _open_channel(self, _event: Any = None) -> None:
        if self._channel is None:
            self._channel = js.BroadcastChannel.new(_CHANNEL)
            self._channel.onmessage = self._on_message
        self._wake()

    def _close_channel(self, _event: Any) -> None:
        if self._channel:
            self._channel.close()
        self._channel = None


_wake_ups = cache(_WakeUps)


class BrowserTab(Tab):
    """`memory` outlives the page. Claims are held as Web Locks, which a page that is not secure has to do without."""

    settle_seconds = 0.15

    def __init__(self, memory: Memory) -> None:
        super().__init__()
        self._kept, self._locks = memory, or_none(getattr(js.navigator, "locks", None))

    def recall(self, name: str) -> str | None:
        return self._kept.recall(name)

    def keep(self, name: str, text: str) -> None:
        self._kept.keep(name, text)

    @property
    def is_visible(self) -> bool:
        return not js.document.hidden

    @property
    def route(self) -> str | None:
        return str(js.location.pathname + js.location.search)

    def describe(self) -> dict[str, str]:
        url, title = mask_secrets(js.location.href), mask_secrets(js.document.title)
        return {"url": url[:_LONGEST_ADDRESS], "title": title[:_LONGEST_TITLE]}

    def describe_user(self) -> dict[str, str]:
        now = js.Date.new()
        today = date(now.getFullYear(), now.getMonth() + 1, now.getDate())
        zone = js.Intl.DateTimeFormat().resolvedOptions().timeZone
        return {"today": f"{today:%A %Y-%m-%d}", "timeZone": zone or "UTC", "language": js.navigator.language}

    def selection(self) -> dict[str, Any]:
        event = js.CustomEvent.new("pagehand:selection", to_js({"bubbles": True, "detail": {}}))
        js.document.dispatchEvent(event)
        try:
            return dict(jsondata.to_data(data_of(event.detail), max_bytes=_LARGEST_SELECTION, max_depth=8))
        except (TypeError, ValueError):
            return {"note": "The selection cannot be sent. Ask the user which records they mean."}

    def announce_change(self) -> None:
        js.document.dispatchEvent(js.Event.new("pagehand:changed", to_js({"bubbles": True, "cancelable": True})))

    def current_view(self) -> object:
        shown = sum(1 for dialog in js.document.querySelectorAll(_DIALOGS) if dialog.getClientRects().length)
        return js.location.pathname, js.location.hash, shown

    def on_wake(self, listener: Callable[[], object]) -> Callable[[], object]:
        return _wake_ups().listeners.add(listener)

    def wake_others(self) -> None:
        _wake_ups().wake_others()

    def hold(self, claim_id: str) -> Callable[[], object]:
        owner = Owner()
        if self._locks:
            owner.on_free(host.holdLock(_lock_name(claim_id)))
            owner.listen(js.window, "pagehide", lambda _: owner.free())
        return owner.free

    async def is_held(self, claim_id: str) -> bool:
        with suppress(JsException):
            held = (await self._locks.query()).held if self._locks else ()
            return any(lock.name == _lock_name(claim_id) for lock in held)
        return False


def _lock_name(claim_id: str) -> str:
    return f"pagehand/{claim_id}"
