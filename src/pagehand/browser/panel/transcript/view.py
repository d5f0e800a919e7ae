"""The scrolling part of the panel. It shares the host's main thread, so each frame gets only a few milliseconds."""

import time
from collections.abc import Callable
from typing import Any

from pagehand.assistant import AssistantController, AssistantState
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import element, observe_size
from pagehand.browser.panel.options import DrawingOptions
from pagehand.browser.panel.transcript.activity import Activity
from pagehand.browser.panel.transcript.earlier import EarlierMessages
from pagehand.browser.panel.transcript.message_list import MessageList
from pagehand.browser.panel.transcript.notices import Notices
from pagehand.browser.panel.transcript.reply_tools import ReplyTools
from pagehand.browser.panel.transcript.scrolling import FollowOutput, ScrollKeeper
from pagehand.browser.panel.transcript.suggestions import Suggestions

FRAME_BUDGET_SECONDS = 0.004


class Transcript:
    """The messages, and the notices below them. `redraw` asks for `draw` to be called in the next frame."""

    def __init__(
        self,
        owner: Owner,
        controller: AssistantController,
        options: DrawingOptions,
        *,
        follow_output: FollowOutput,
        empty_state: Any,
        redraw: Callable[[], object],
        refocus: Callable[[], object] | None,
    ) -> None:
        labels = options.labels
        self._controller, self._follow_output, self._redraw = controller, follow_output, redraw
        scroller = element("div", "scroller", tabindex="0", role="group", aria_label=labels["conversation"])
        self._suggestions = Suggestions(owner, controller, labels["suggestions"], refocus or scroller.focus)
        self._empty = element("div", "empty", empty_state, self._suggestions.node, hidden="")
        self._earlier = EarlierMessages(owner, controller, scroller, labels["earlier"])
        self._tools = ReplyTools(owner, controller, labels)
        self._messages = MessageList(owner, options, self._tools)
        self._activity = Activity(owner, labels, redraw, controller.pause)
        self._notices = Notices(owner, controller, options, refocus or scroller.focus)
        scroller.append(self._empty, self._earlier.node, self._messages.node)
        scroller.append(*self._activity.nodes, *self._notices.nodes)
        self._scrolling = ScrollKeeper(owner, scroller, follow_output, labels["jump"])
        self.node = element(
            "div", "transcript", scroller, self._scrolling.jump, self._tools.announcer, part="transcript"
        )
        # Either may bring the reader near the top, where `draw` fetches earlier messages.
        owner.listen(scroller, "scroll", lambda _: controller.state.has_earlier and redraw())
        observe_size(owner, scroller, redraw)

        self._state: AssistantState | None = None
        #: A conversation opens at its end, whatever the way to follow output is.
        self._is_opening = True
        self._last_sent_id: str | None = None
        self._shown_status: object = None

    def draw(self) -> None:
        """Draw for one frame, and ask for another if there is more to draw."""
        state, deadline = self._controller.state, time.monotonic() + FRAME_BUDGET_SECONDS
        self._scrolling.notice_scrolling()
        if state is not self._state:
            self._state, self._is_opening = state, True
            self._messages.clear()
        last_sent = next((message.id for message in reversed(state.messages) if message.role == "user"), None)
        user_has_just_sent = self._last_sent_id not in (None, last_sent)
        self._last_sent_id = last_sent

        with self._scrolling.holding_still(self._messages.oldest_drawn):
            self._earlier.draw()
            unfinished = self._messages.draw(state, deadline)
        self._notices.draw()
        self._activity.draw(state)
        self._suggestions.draw()
        self._tools.draw()
        self._draw_status(state)

        to_end = self._is_opening or (user_has_just_sent and self._follow_output != "never")
        self._scrolling.follow(self._notices.card, to_end=to_end)
        if state.status != "loading" and (self._messages.oldest_drawn is not None or not unfinished):
            self._is_opening = False
        if unfinished:
            self._redraw()
        else:
            self._earlier.fetch_if_near()

    def _draw_status(self, state: AssistantState) -> None:
        is_busy, has_content = state.status in ("loading", "running"), bool(state.messages or state.error)
        if (is_busy, has_content) != self._shown_status:
            self._shown_status = is_busy, has_content
            self._empty.hidden = is_busy or has_content
            self._messages.node.ariaBusy = str(is_busy).lower()  # A screen reader then reads a reply once, whole.
