"""Whether this document is being left: the browser has asked for another page, and that has not arrived yet.

Browsers say when a navigation begins, and when it is cancelled. They say nothing when the server answers it with a
download or a 204, which leave the page in place. So one that brings no page in `GIVE_UP_SECONDS` counts as over.
"""

from functools import cache
from time import monotonic
from typing import Any

import js

from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.values import or_none

GIVE_UP_SECONDS = 10


class _Watcher:
    def __init__(self) -> None:
        #: When the latest navigation began, unless it is known to have ended.
        self.began_at: float | None = None
        self._opens_another_program = False
        listeners = Owner()  # They last as long as the page does.
        listeners.listen(js.window, "beforeunload", self._on_before_unload)
        listeners.listen(js.window, "pageshow", self._on_page_show)
        if navigation := getattr(js, "navigation", None):
            listeners.listen(navigation, "navigate", self._on_navigate)
            listeners.listen(navigation, "navigateerror", self._end)
            listeners.listen(navigation, "navigatesuccess", self._end)

    def _on_navigate(self, event: Any) -> None:
        # A `mailto:` link also causes `beforeunload`, though the page stays.
        self._opens_another_program = not event.destination.url.startswith(("http:", "https:", "blob:", "about:"))
        is_download = or_none(event.downloadRequest) is not None
        if not (event.destination.sameDocument or is_download or self._opens_another_program):
            self.began_at = monotonic()

    def _on_before_unload(self, event: Any) -> None:
        if event.isTrusted and not self._opens_another_program:
            self.began_at = monotonic()
        self._opens_another_program = False

    def _on_page_show(self, event: Any) -> None:
        if event.persisted:
            self._end(event)

    def _end(self, _event: Any) -> None:
        self.began_at = None


_watcher = cache(_Watcher)


def watch_navigation() -> None:
    """Start watching, once a page. A navigation that began before this is not noticed."""
    _watcher()


def navigation_under_way() -> bool:
    """Whether another page is expected to replace this one at any moment."""
    began_at = _watcher().began_at
    return began_at is not None and monotonic() - began_at < GIVE_UP_SECONDS


def navigation_was_given_up(since: float) -> bool:
    """Whether a navigation began after `since`, a reading of `time.monotonic`, and neither ended nor brought a page."""
    began_at = _watcher().began_at
    return began_at is not None and began_at >= since and not navigation_under_way()
