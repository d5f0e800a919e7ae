"""The cursor, ring, press, frame and banner. CSS animates them; nothing here waits for what the user cannot see."""

import asyncio
import re
from collections.abc import Callable, Mapping

import js

from pagehand.actions import Feedback
from pagehand.actions.watching.feedback import Outcome, RegionState, Target
from pagehand.browser._ffi.bridge import Owner, call_later
from pagehand.browser._ui.attention import Attention
from pagehand.browser._ui.dom import Live, current_value, element
from pagehand.browser._ui.geometry import Box, Tracked, find_element, viewport_of
from pagehand.browser._ui.labels import merge_labels
from pagehand.browser._ui.overlay import Overlay
from pagehand.messages import N_

# These match the durations in overlay.css.
GLIDE_SECONDS = 0.42
PRESS_SECONDS = 0.22

_BANNER_WORDS = {"acting": "", "done": "", "failed": N_("Did not finish"), "stopped": N_("Stopped"), "cancel": ""}
_TRIPLE = re.compile(r"[\d.\s,]+")


def create_dom_feedback(*, accent: Live[str | None] = None, banner: Live[Mapping[str, str] | None] = None) -> Feedback:
    """Make feedback that draws on the page.

    `accent` is "r,g,b" or a CSS colour. `banner` has the words `acting`, `done`, `failed`, `stopped` and `cancel`;
    without it there is no banner. Either may be a function, which is read each time.
    """
    if not callable(banner):
        merge_labels(_BANNER_WORDS, banner)
    if not callable(accent) and not isinstance(accent, str | None):
        raise TypeError('The accent must be text such as "108,77,245", or a function that gives it')
    return _DomFeedback(accent, banner)


def _is_still() -> bool:
    return bool(js.document.hidden or js.matchMedia("(prefers-reduced-motion: reduce)").matches)


class _DomFeedback:
    def __init__(self, accent: Live[str | None], banner: Live[Mapping[str, str] | None]) -> None:
        self._accent, self._banner = accent, banner
        self._overlay: Overlay | None = None
        self._ringed: Tracked | None = None
        self._pointed: Tracked | None = None
        self._region: Tracked | None = None
        self._stop: Callable[[], None] | None = None
        self._unannounced = False
        self._attention = Attention()

    async def reveal(self, target: Target) -> None:
        if tracked := _track(target):
            tracked.scroll_into_view()
            self._attention.give_to(tracked)

    async def move_cursor(self, target: Target) -> None:
        tracked = _track(target)
        if tracked is None or (self._pointed and self._pointed.node == tracked.node and tracked.visible_box()):
            return
        tracked.scroll_into_view()
        self._attention.give_to(tracked)
        overlay = self._open()
        if self._pointed is None and (box := tracked.visible_box()):
            # It enters from nearby, since a first glide from the corner reads as a glitch.
            overlay.place("cursor", Box(box.left + 90, box.top + 70, box.right + 90, box.bottom + 70))
            overlay.cursor.getBoundingClientRect()
        self._pointed = tracked
        await self._animate(overlay, "gliding", GLIDE_SECONDS)

    async def click(self, target: Target = None) -> None:
        """Draws a press on the target, or where the cursor is. The page receives no event."""
        if target is not None:
            if find_element(target) is None:
                return
            await self.move_cursor(target)
        if self._overlay and self._pointed:
            self._overlay.cursor.replaceChildren(element("span", "ripple"), self._overlay.cursor.lastChild)
            await self._animate(self._overlay, "pressing", PRESS_SECONDS)

    def highlight(self, target: Target) -> None:
        self._ringed = _track(target)
        if self._ringed:
            self._attention.give_to(self._ringed)
            self._open()
        self._draw()

    def set_controlled_region(
        self, target: Target, state: RegionState = "acting", stop: Callable[[], None] | None = None
    ) -> None:
        # An action may have unmounted the region, and the frame must still stop showing control.
        self._region = _track(target) or (self._region if state == "done" else None)
        self._stop = stop
        if state == "done":
            self._attention.give_to()
        if self._region:
            overlay = self._open()
            overlay.frame.dataset.state = state
            self._word_banner(overlay, state)
        self._draw()

    def show_outcome(self, outcome: Outcome) -> None:
        if self._overlay:
            self._overlay.frame.dataset.outcome = outcome
            self._overlay.message.textContent = self._words()[outcome]

    def clear(self) -> None:
        self._attention.give_to()
        if self._overlay:
            self._overlay.close()
        self._overlay = self._ringed = self._pointed = self._region = self._stop = None

    def _words(self) -> dict[str, str]:
        return merge_labels(_BANNER_WORDS, current_value(self._banner))

    def _word_banner(self, overlay: Overlay, state: RegionState) -> None:
        words = self._words()
        overlay.banner.hidden = not words[state]
        overlay.message.textContent = words[state]
        if state == "acting" and self._stop and words["acting"] and words["cancel"]:
            overlay.stop.show(words["cancel"])
        else:
            overlay.stop.hide()

    def _open(self) -> Overlay:
        if self._overlay is None:
            self._overlay = Overlay(self._on_frame, lambda: self._stop() if self._stop else None)
            self._unannounced = True
        accent = current_value(self._accent) or ""
        self._overlay.layer.style.setProperty("--accent", f"rgb({accent})" if _TRIPLE.fullmatch(accent) else accent)
        return self._overlay

    def _on_frame(self) -> None:
        if self._overlay and self._unannounced:
            # A live region announces changes, not the text that it arrived with.
            self._overlay.message.replaceChildren(self._overlay.message.textContent)
            self._unannounced = False
        self._draw()

    def _draw(self) -> None:
        if self._overlay:
            self._overlay.place("frame", self._region_box())
            self._overlay.place("ring", self._ringed.visible_box() if self._ringed else None)
            self._overlay.place("cursor", self._pointed.visible_box() if self._pointed else None)

    def _region_box(self) -> Box | None:
        if self._region is None:
            return None
        is_page = self._region.node in (js.document.body, js.document.documentElement)
        # A region that is out of sight frames the window instead, so that Stop stays in reach.
        return (None if is_page else self._region.visible_box(under_headers=True)) or viewport_of(js.document)

    async def _animate(self, overlay: Overlay, name: str, seconds: float) -> None:
        if _is_still():
            self._draw()
            return
        ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        overlay.cursor.classList.add(name)
        self._draw()
        with Owner(overlay.owner) as animation:
            animation.on_free(lambda: None if ended.done() else ended.set_result(None))
            animation.on_free(lambda: overlay.cursor.classList.remove(name))
            animation.on_free(call_later(seconds, animation.free))
            animation.listen(js.document, "visibilitychange", lambda _: animation.free())
            await ended


def _track(target: Target) -> Tracked | None:
    node = find_element(target)
    return None if node is None else Tracked(node)
