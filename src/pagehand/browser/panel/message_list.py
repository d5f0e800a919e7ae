"""Keeps one row for each message, and one for the reply that is streaming. The work can stop and go on at any row."""

import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pagehand.assistant import AssistantState, Step
from pagehand.browser._ui.dom import element
from pagehand.browser.panel.rows import Row, RowOptions


class MessageList:
    """The rows of a conversation, drawn from the newest to the oldest."""

    def __init__(self, options: RowOptions) -> None:
        self._options = options
        self.node = element("div", "log", role="log", aria_label=options.labels["conversation"])
        #: The node of the topmost row that is whole. Whatever is still to be drawn of the past goes above it.
        self.oldest_drawn: Any = None
        self._rows: dict[str, Row] = {}
        self._drawn_steps: list[Step] | None = None
        self._work_left: Iterator[None] = iter(())
        self._streaming_row: Row | None = None
        self._streamed_pieces: list[str] = []
        self._pieces_taken = 0

    def clear(self) -> None:
        """Remove every row, for another conversation."""
        self._streaming_row = self._drawn_steps = self.oldest_drawn = None
        self._remove_rows_except(set())
        self.node.replaceChildren()

    def draw(self, state: AssistantState, deadline: float) -> bool:
        """Draw until `deadline`, a time of `time.monotonic`. True if there is more to draw."""
        # The state makes a new list of steps whenever a message or a step changes, and not for streamed text.
        if state.steps is not self._drawn_steps:
            self._drawn_steps = state.steps
            self._hand_streaming_row_to_its_message(state)
            self._work_left = self._update_rows(state)
        self._take_streamed_text(state)
        streaming = self._streaming_row.prose if self._streaming_row else None
        while (streaming and streaming.step()) or next(self._work_left, False) is None:
            if time.monotonic() > deadline:
                return True
        return False

    def _take_streamed_text(self, state: AssistantState) -> None:
        if state.draft_pieces is not self._streamed_pieces:
            if self._streaming_row:
                self._streaming_row.node.remove()
            self._streaming_row, self._streamed_pieces, self._pieces_taken = None, state.draft_pieces, 0
        if arrived := self._streamed_pieces[self._pieces_taken :]:
            self._pieces_taken += len(arrived)
            if self._streaming_row is None:
                self._streaming_row = Row("assistant", self._options)
                self.node.append(self._streaming_row.node)
            self._streaming_row.start_prose().append("".join(arrived))

    def _hand_streaming_row_to_its_message(self, state: AssistantState) -> None:
        """Once a streamed reply is stored, it keeps its nodes, and so the reader keeps their selection."""
        if self._streaming_row and state.draft_pieces is not self._streamed_pieces:
            beginning = "".join(self._streamed_pieces).strip()[:40]
            for message in state.messages[-20:]:
                if message.role == "assistant" and message.id not in self._rows and beginning in message.content:
                    self._rows[message.id], self._streaming_row = self._streaming_row, None
                    return

    def _update_rows(self, state: AssistantState) -> Iterator[None]:
        """Yields after each small piece of work, so that `draw` can stop there."""
        messages = [message for message in state.messages if message.role in ("user", "assistant")]
        self._remove_rows_except({message.id for message in messages})
        steps: defaultdict[str, list[Step]] = defaultdict(list)
        for step in state.steps:
            steps[step.message_id].append(step)
        below: Row | None = None
        for message in reversed(messages):
            row = self._rows.get(message.id)
            if row is None:
                row = self._rows[message.id] = Row(message.role, self._options)
                following = below or self._streaming_row
                if below and below.node == self.oldest_drawn:
                    row.node.ariaLive = "off"  # A screen reader should not announce the past as news.
                self.node.insertBefore(row.node, following.node if following else None)
            is_new = row.message is None
            if is_new:
                row.show(message)
            row.show_steps(steps[message.id])
            while row.prose and row.prose.step():
                yield
            if is_new:
                if row.node == self.node.firstChild:
                    self.oldest_drawn = row.node
                yield
            below = row

    def _remove_rows_except(self, kept: set[str]) -> None:
        for message_id in self._rows.keys() - kept:
            node = self._rows.pop(message_id).node
            for slot in node.querySelectorAll("slot"):
                for hosts_node in slot.assignedNodes():
                    hosts_node.remove()
            node.remove()
