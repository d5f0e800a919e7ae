"""The message list. It shares the host's main thread, so each frame gets a few milliseconds, newest content first."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from pagehand.assistant import AssistantController, AssistantState, Step
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import button, element, icon
from pagehand.browser.panel.notices import Notices
from pagehand.browser.panel.rows import Look, Row
from pagehand.browser.panel.scrolling import Follower

FRAME_BUDGET_SECONDS = 0.004


class Transcript:
    def __init__(
        self,
        owner: Owner,
        controller: AssistantController,
        look: Look,
        *,
        follow_output: str,
        empty_state: Any,
        refocus: Callable[[], object] | None,
    ) -> None:
        labels = look.labels
        self._controller, self._look = controller, look
        self._log = element("div", "log", role="log", aria_label=labels["conversation"])
        self._empty = element("div", "empty", empty_state, hidden="")
        dots = (element("i") for _ in range(3))
        self._working = element("div", "working", *dots, role="img", aria_label=labels["working"], hidden="")
        self._scroller = element("div", "scroller", tabindex="0", role="group", aria_label=labels["conversation"])
        self._notices = Notices(owner, controller, labels, refocus or self._scroller.focus)
        self._scroller.append(self._empty, self._log, self._working, *self._notices.nodes)
        jump = button("jump", icon("M12 5v14m-6-6 6 6 6-6"), labels["jump"], hidden="", part="jump")
        self.node = element("div", "transcript", self._scroller, jump, part="transcript")
        self._follower = Follower(owner, self._scroller, jump, follow_output)

        self._state: AssistantState | None = None
        self._rows: dict[str, Row] = {}
        self._drawn_steps: list[Step] | None = None
        self._backlog: Iterator[None] = iter(())
        self._draft: Row | None = None
        self._pieces: list[str] = []
        self._pieces_read = 0
        self._opening = True
        self._summary: object = None
        self._card: Any = None

    def draw(self) -> bool:
        """True if there is more to draw."""
        state, deadline = self._controller.state, time.monotonic() + FRAME_BUDGET_SECONDS
        self._follower.notice_reader()
        if state is not self._state:
            self._state, self._opening, self._draft, self._drawn_steps = state, True, None, None
            self._remove_rows_except(set())
        last = state.messages[-1] if state.messages else None
        just_sent = bool(last and last.role == "user" and last.id not in self._rows and self._follower.may_follow)
        # The state makes a new list of steps whenever a message or a step changes, and not for a delta.
        if state.steps is not self._drawn_steps:
            self._drawn_steps = state.steps
            self._adopt_draft(state)
            self._backlog = self._reconcile(state)
        self._read_draft(state)
        unfinished = self._work_until(deadline)
        self._draw_surroundings(state)
        self._follower.follow(regardless=self._opening or just_sent)
        if (card := self._notices.card) is not None and card != self._card:
            self._follower.show_start_of(card)
        self._card = card
        self._opening = self._opening and (state.status == "loading" or (not self._rows and unfinished))
        return unfinished

    def _work_until(self, deadline: float) -> bool:
        draft = self._draft.prose if self._draft else None
        while (draft and draft.step()) or next(self._backlog, False) is None:
            if time.monotonic() > deadline:
                return True
        return False

    def _draw_surroundings(self, state: AssistantState) -> None:
        self._notices.draw()
        is_stepping = any(step.status == "running" for step in state.steps[-50:])
        summary = state.status, bool(state.messages or state.error), bool(self._draft) or is_stepping
        if summary != self._summary:
            self._summary, busy = summary, state.status in ("loading", "running")
            self._empty.hidden = busy or summary[1]
            self._working.hidden = not busy or summary[2]
            self._log.ariaBusy = "true" if busy else "false"  # A screen reader then reads a reply once, whole.

    def _read_draft(self, state: AssistantState) -> None:
        if state.draft_pieces is not self._pieces:
            if self._draft:
                self._draft.node.remove()
            self._draft, self._pieces, self._pieces_read = None, state.draft_pieces, 0
        if arrived := self._pieces[self._pieces_read :]:
            self._pieces_read += len(arrived)
            if self._draft is None:
                self._draft = Row("assistant", self._look)
                self._log.append(self._draft.node)
            self._draft.start_prose().append("".join(arrived))

    def _adopt_draft(self, state: AssistantState) -> None:
        """The saved reply takes over the draft's nodes, and with them the reader's selection."""
        if self._draft and state.draft_pieces is not self._pieces:
            streamed = "".join(self._pieces).strip()[:40]
            for message in state.messages[-20:]:
                if message.role == "assistant" and message.id not in self._rows and streamed in message.content:
                    self._rows[message.id], self._draft = self._draft, None
                    return

    def _reconcile(self, state: AssistantState) -> Iterator[None]:
        """Pauses after each bounded piece of work."""
        messages = [message for message in state.messages if message.role in ("user", "assistant")]
        self._remove_rows_except({message.id for message in messages})
        steps: defaultdict[str, list[Step]] = defaultdict(list)
        for step in state.steps:
            steps[step.message_id].append(step)
        below: Row | None = None
        for message in reversed(messages):
            row = self._rows.get(message.id)
            if row is None:
                row = self._rows[message.id] = Row(message.role, self._look)
                following = below or self._draft
                self._log.insertBefore(row.node, following.node if following else None)
            is_new = row.message is None
            if is_new:
                row.show(message)
            row.show_steps(steps[message.id])
            while row.prose and row.prose.step():
                yield
            if is_new:
                yield
            below = row

    def _remove_rows_except(self, kept: set[str]) -> None:
        for message_id in self._rows.keys() - kept:
            node = self._rows.pop(message_id).node
            for slot in node.querySelectorAll("slot"):
                for placed in slot.assignedNodes():
                    placed.remove()
            node.remove()
        if not self._rows and not self._draft:
            self._log.replaceChildren()
