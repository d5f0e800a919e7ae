"""Gives `pagehand.jobs` the real browser. This part is fetched only by a page that runs a job."""

import math
from collections.abc import Callable
from functools import cache
from time import monotonic
from typing import Any

import js

from pagehand._shared import jsondata
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.parts import script_of
from pagehand.browser._ui.language import language_marks
from pagehand.jobs.action import JobAction
from pagehand.jobs.stage import Arrival, Errand
from pagehand.messages import gettext
from pagehand.page.steps import Page

#: A page that is asked for this soon after the user pressed something on this one is theirs.
_USERS_SECONDS = 1


@cache
def job_action(page: Page) -> JobAction:
    """The hooks of `run_steps`. Await `load_part("jobs")` first."""
    return JobAction(page, _BrowserStage())


class _BrowserStage:
    def __init__(self) -> None:
        self._bar, self.returns = script_of("jobs"), 0
        self.hide_bar, self.take_press = self._bar.hide, self._bar.takePress
        self.take_errand = self._bar.takeErrand

    @property
    def arrival(self) -> Arrival:
        entry = js.performance.getEntriesByType("navigation")[0]
        return Arrival(entry.type, getattr(entry, "responseStatus", 0))

    def resolve(self, address: str) -> str | None:
        if not js.URL.canParse(address, js.document.baseURI):
            return None
        url = js.URL.new(address, js.document.baseURI)
        return url.href if (url.origin, url.protocol) == (js.location.origin, js.location.protocol) else None

    def open(self, address: str) -> None:
        # Hundreds of rows would otherwise fill the history, and push the user's own pages out of it.
        js.location.replace(address)

    def noticing_loads(self, listener: Callable[[bool], object]) -> Owner:
        owner, pressed_at = Owner(), -math.inf

        def on_navigate(event: Any) -> None:
            if not event.destination.sameDocument:
                # Browsers call a form's submission the user's, even where a script has pressed its button.
                is_users = event.userInitiated and monotonic() - pressed_at < _USERS_SECONDS
                listener(not is_users and event.navigationType != "traverse")

        def on_press(event: Any) -> None:
            nonlocal pressed_at
            if event.isTrusted and not getattr(event.target, "localName", "").startswith("pagehand-"):
                pressed_at = monotonic()

        def on_page_show(event: Any) -> None:
            self.returns += event.persisted

        for kind in ("pointerup", "keydown"):
            owner.listen(js.window, kind, on_press, capture=True)
        owner.listen(js.window, "pageshow", on_page_show)
        # A reload from the browser's own button raises no such event, and so never passes for a step's doing.
        if navigation := getattr(js, "navigation", None):
            owner.listen(navigation, "navigate", on_navigate)
        return owner

    def show_bar(self, words: str, fraction: float, errand: Errand | None) -> None:
        bar = {"words": words, "fraction": fraction, "pause": gettext("Pause"), "stop": gettext("Stop")}
        self._bar.show(jsondata.encode(bar | {"marks": language_marks(), "errand": errand and errand._asdict()}))
