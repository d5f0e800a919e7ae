"""Keeps one row for each message, and one for the reply that is streaming. The work can stop and go on at any row."""

import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pagehand.assistant import AssistantState, Message, Step
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import element
from pagehand.browser.panel.options import DrawingOptions
from pagehand.browser.panel.transcript.reply_tools import ReplyTools
from pagehand.browser.panel.transcript.rows import Row


class _Stream:
    """Our place in one of the state's lists of streamed pieces. Each reply, and each attempt at one, has a new list."""

    def __init__(self, pieces: list[str]) -> None:
        self.pieces, self._taken = pieces, 0

    def take(self) -> str:
        arrived, self._taken = self.pieces[self._taken :], len(self.pieces)
        return "".join(arrived)


def _is_shown(message: Message) -> bool:
    is_for_user = (message.is_notice and message.content) or message.undone or message.not_undone
    return message.role in ("user", "assistant") or bool(is_for_user)


class MessageList:
    """The rows of a conversation, drawn from the newest to the oldest."""

    def __init__(self, owner: Owner, options: DrawingOptions, tools: ReplyTools) -> None:
        self._owner, self._options, self._tools = owner, options, tools
        self.node = element("div", "log", role="log", aria_label=options.labels["conversation"])
        #: The node of the topmost row that is whole. Whatever is still to be drawn of the past goes above it.
        self.oldest_drawn: Any = None
        self._rows: dict[str, Row] = {}
        self._drawn_steps: list[Step] | None = None
        self._work_left: Iterator[None] = iter(())
        self._streaming_row: Row | None = None
        self._text, self._reasoning = _Stream([]), _Stream([])

    def clear(self) -> None:
        """Remove every row, for another conversation."""
        self._drawn_steps = self.oldest_drawn = None
        self._remove_streaming_row()
        self._remove_rows_except(set())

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

    def _stream_has_ended(self, state: AssistantState) -> bool:
        return state.draft_pieces is not self._text.pieces or state.reasoning_pieces is not self._reasoning.pieces

    def _take_streamed_text(self, state: AssistantState) -> None:
        if self._stream_has_ended(state):
            self._remove_streaming_row()
            self._text, self._reasoning = _Stream(state.draft_pieces), _Stream(state.reasoning_pieces)
        if reasoning := self._reasoning.take():
            self._start_streaming_row().add_reasoning(reasoning)
        if text := self._text.take():
            self._start_streaming_row().start_prose().append(text)

    def _start_streaming_row(self) -> Row:
        if self._streaming_row is None:
            self._streaming_row = Row(self._owner, "assistant", self._options)
            self.node.append(self._streaming_row.node)
        return self._streaming_row

    def _remove_streaming_row(self) -> None:
        if self._streaming_row:
            self._streaming_row.owner.free()
        self._streaming_row = None

    def _hand_streaming_row_to_its_message(self, state: AssistantState) -> None:
        """Once a streamed reply is stored, it keeps its nodes, and so the reader keeps their selection."""
        if self._streaming_row and self._stream_has_ended(state):
            beginning = "".join(self._text.pieces or self._reasoning.pieces).strip()[:40]
            for message in state.messages[-20:]:
                stored = message.content if self._text.pieces else message.reasoning or ""
                if message.role == "assistant" and message.id not in self._rows and beginning in stored:
                    self._rows[message.id], self._streaming_row = self._streaming_row, None
                    return

    def _update_rows(self, state: AssistantState) -> Iterator[None]:
        """Yields after each small piece of work, so that `draw` can stop there."""
        messages = list(filter(_is_shown, state.messages))
        self._remove_rows_except({message.id for message in messages})
        steps: defaultdict[str, list[Step]] = defaultdict(list)
        for step in state.steps:
            steps[step.message_id].append(step)
        below: Row | None = None
        for message in reversed(messages):
            row = self._rows.get(message.id) or self._add_row(message.id, message.role, below)
            is_new = row.message is None
            if is_new and (tried := message.undone or message.not_undone):
                row.show_undo(message, [step for step in state.steps if step.id in tried])
            elif is_new:
                row.show(message)
            row.show_steps(steps[message.id])
            is_drawing = is_new or row.prose is not None
            while row.prose and row.prose.step():
                yield
            if is_drawing:
                row.finish(self._tools)
                if row.node == self.node.firstChild:
                    self.oldest_drawn = row.node
                yield
            below = row

    def _add_row(self, message_id: str, role: str, below: Row | None) -> Row:
        row = self._rows[message_id] = Row(self._owner, role, self._options)
        if below and below.node == self.oldest_drawn:
            row.node.ariaLive = "off"  # A screen reader should not announce the past as news.
        following = below or self._streaming_row
        self.node.insertBefore(row.node, following.node if following else None)
        return row

    def _remove_rows_except(self, kept: set[str]) -> None:
        for message_id in self._rows.keys() - kept:
            self._rows.pop(message_id).owner.free()
