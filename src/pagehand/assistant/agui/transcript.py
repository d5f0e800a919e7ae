"""Writes a run into the transcript. Only the last reply may be open, so a call appears with its result, or last."""

from collections.abc import Collection
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.ids import new_id
from pagehand.assistant.agui.interrupts import Interrupt
from pagehand.assistant.agui.messages import Wire, text_of, unanswered
from pagehand.assistant.engine import RecordWriter
from pagehand.assistant.protocol.fields import Fields
from pagehand.assistant.protocol.history import Outcome, last_reply_index, not_run, open_calls, unknown
from pagehand.assistant.protocol.records import Message, ToolCall, read_arguments


class Transcript:
    """What the user sees of an agent's run: its text, and a step for each call and question."""

    def __init__(self, writer: RecordWriter, actions: Collection[str]) -> None:
        self._writer, self._actions = writer, actions

    def say(self, delta: str) -> None:
        if self._writer.state.draft or delta.strip():
            self._writer.stream_text(delta)

    def count(self, usage: list[Any]) -> None:
        state = self._writer.state
        for fields in (Fields(entry, "usage") for entry in usage):
            state.usage = state.usage.plus(fields.optional("inputTokens", int), fields.optional("outputTokens", int))

    def show_result(self, call: Wire, result: Wire, shown_as: str | None) -> None:
        """AG-UI does not say how a call went. `shown_as` names its step, if it has one; a no there stays a no."""
        if shown_as is None:
            self._add([_as_step(call)])
        for step in open_calls(self._writer.record.messages):
            if shown_as in (None, step.id):
                self._writer.answer(step, Outcome("answered", text_of(result.get("content"))))

    def show_lost(self, calls: list[Wire], outcome: Outcome) -> dict[str, str]:
        steps = list(map(_as_step, calls))
        if steps:
            self._add(steps)
        for step in steps:
            self._writer.answer(step, outcome)
        return _ids(steps)

    def show_open(self, page_calls: list[Wire], interrupts: list[Interrupt], messages: list[Wire]) -> dict[str, str]:
        steps, waiting = list(map(_as_step, page_calls)), {call["id"]: call for call in unanswered(messages)}
        for interrupt in interrupts:
            call = waiting.get(interrupt.tool_call_id or "")
            bare = ToolCall(interrupt.call_id, jsondata.mend(interrupt.reason), {})
            steps.append(_as_step(call, interrupt.call_id) if call else bare)
        self._add(steps)
        return _ids(steps)

    def keep_open(self, step_ids: list[str | None]) -> bool:
        """Approved steps can go on to the page as they stand, if they are all that is open and no text follows."""
        messages = self._writer.record.messages
        if self._writer.state.draft or not step_ids or set(step_ids) != {step.id for step in open_calls(messages)}:
            return False
        self._writer.state.reply_id = messages[last_reply_index(messages) or 0].id
        return True

    def close_resumed(self) -> None:
        for step in open_calls(self._writer.record.messages):
            # Only the page can run one of its actions.
            closing = not_run if step.provider_id and step.name in self._actions else unknown
            self._writer.answer(step, closing("lost", "the agent gave no result"))

    def _add(self, steps: list[ToolCall]) -> None:
        self.close_resumed()
        text = self._writer.take_draft()
        if text or steps:
            calls = tuple(steps) or None
            reply = Message(
                id=new_id("msg_"),
                role="assistant",
                content=text,
                tool_calls=calls,
                reasoning=self._writer.take_reasoning(),
            )
            self._writer.add(reply)
            self._writer.state.reply_id = reply.id


def _as_step(call: Wire, own_id: str | None = None) -> ToolCall:
    function = call["function"]
    return ToolCall(own_id or new_id("call_"), function["name"], read_arguments(function["arguments"]), call["id"])


def _ids(steps: list[ToolCall]) -> dict[str, str]:
    return {step.provider_id: step.id for step in steps if step.provider_id}
