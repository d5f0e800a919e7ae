"""The message list. It shares the host's main thread, so each frame gets a few milliseconds, newest content first."""

import time
from collections.abc import Callable
from typing import Any

from pagehand.assistant import AssistantController, AssistantState
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import element
from pagehand.browser.panel.message_list import MessageList
from pagehand.browser.panel.notices import Notices
from pagehand.browser.panel.rows import RowOptions
from pagehand.browser.panel.scrolling import FollowOutput, ScrollKeeper

FRAME_BUDGET_SECONDS = 0.004


class Transcript:
    """The scrolling part of the panel: the messages, and the notices below them."""

    def __init__(
        self,
        owner: Owner,
        controller: AssistantController,
        options: RowOptions,
        *,
        follow_output: FollowOutput,
        empty_state: Any,
        refocus: Callable[[], object] | None,
    ) -> None:
        labels = options.labels
        self._controller, self._follow_output = controller, follow_output
        self._messages = MessageList(options)
        self._empty = element("div", "empty", empty_state, hidden="")
        dots = (element("i") for _ in range(3))
        self._working = element("div", "working", *dots, role="img", aria_label=labels["working"], hidden="")
        self._scroller = element("div", "scroller", tabindex="0", role="group", aria_label=labels["conversation"])
        self._notices = Notices(owner, controller, labels, refocus or self._scroller.focus)
        self._scroller.append(self._empty, self._messages.node, self._working, *self._notices.nodes)
        self._scrolling = ScrollKeeper(owner, self._scroller, follow_output, labels["jump"])
        self.node = element("div", "transcript", self._scroller, self._scrolling.jump, part="transcript")

        self._state: AssistantState | None = None
        #: A conversation opens at its end, whatever the way to follow output is.
        self._is_opening = True
        self._shown_activity: object = None

    def draw(self) -> bool:
        """Draw for one frame. True if there is more to draw."""
        state, deadline = self._controller.state, time.monotonic() + FRAME_BUDGET_SECONDS
        self._scrolling.notice_scrolling()
        if state is not self._state:
            self._state, self._is_opening = state, True
            self._messages.clear()
        last = state.messages[-1] if state.messages else None
        user_has_just_sent = last is not None and last.role == "user" and not self._messages.shows(last.id)

        with self._scrolling.holding_still(self._messages.oldest_drawn):
            unfinished = self._messages.draw(state, deadline)
        self._notices.draw()
        self._draw_activity(state)

        to_end = self._is_opening or (user_has_just_sent and self._follow_output != "never")
        self._scrolling.follow(self._notices.card, to_end=to_end)
        if state.status != "loading" and (self._messages.oldest_drawn is not None or not unfinished):
            self._is_opening = False
        return unfinished

    def _draw_activity(self, state: AssistantState) -> None:
        """Show the dots while nothing else says that work is going on, and the empty state when there is nothing."""
        busy = state.status in ("loading", "running")
        has_content = bool(state.messages or state.error)
        shows_progress = self._messages.is_streaming or any(step.status == "running" for step in state.steps[-50:])
        if (busy, has_content, shows_progress) != self._shown_activity:
            self._shown_activity = busy, has_content, shows_progress
            self._empty.hidden = busy or has_content
            self._working.hidden = not busy or shows_progress
            self._messages.node.ariaBusy = "true" if busy else "false"  # A screen reader then reads a reply once.
