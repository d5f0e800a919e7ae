"""Gives `pagehand.jobs` the real browser. This part is fetched only by a page that runs a job."""

from collections.abc import Callable
from functools import cache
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
        return Arrival(entry.type, getattr(entry, "responseStatus", 0), self._bar.wasAskedFor())

    def resolve(self, address: str) -> str | None:
        if not js.URL.canParse(address, js.document.baseURI):
            return None
        url = js.URL.new(address, js.document.baseURI)
        return url.href if (url.origin, url.protocol) == (js.location.origin, js.location.protocol) else None

    def open(self, address: str) -> None:
        # Hundreds of rows would otherwise fill the history, and push the user's own pages out of it.
        js.location.replace(address)

    def noticing_loads(self, listener: Callable[[bool], object]) -> Owner:
        owner = Owner()

        def on_navigate(event: Any) -> None:
            # The bar's script began to listen before we did, so it has judged this event already.
            if not event.destination.sameDocument:
                listener(self._bar.hasAskedForNext())

        def on_page_show(event: Any) -> None:
            self.returns += event.persisted

        owner.listen(js.window, "pageshow", on_page_show)
        if navigation := getattr(js, "navigation", None):
            owner.listen(navigation, "navigate", on_navigate)
        return owner

    def show_bar(self, words: str, fraction: float, errand: Errand | None) -> None:
        bar = {"words": words, "fraction": fraction, "pause": gettext("Pause"), "stop": gettext("Stop")}
        self._bar.show(jsondata.encode(bar | {"marks": language_marks(), "errand": errand and errand._asdict()}))
