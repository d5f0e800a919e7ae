"""A tab's copy of a conversation. Reads of the record replace it, and the events of the tab's requests add to it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionRuntime
from pagehand.assistant.client.conversation.reader import Reader, joined
from pagehand.assistant.client.items import Question, Retrying, Step, StepStatus
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.events import Event
from pagehand.assistant.protocol.history import (
    EXPIRED,
    INTERRUPTED,
    plain_result,
    recorded_outcome,
    user_reason,
    with_results,
)
from pagehand.assistant.protocol.records import Message, ToolCall
from pagehand.assistant.protocol.turn_request import ActionResult
from pagehand.assistant.protocol.turn_state import TurnState, Usage
from pagehand.assistant.protocol.view import ConversationView, MessageWindow


class Transcript:
    """Owns the messages, the steps that they make, and the reply that is streaming."""

    def __init__(self, reader: Reader, runtime: ActionRuntime) -> None:
        self.messages: list[Message] = []
        self.draft_pieces: list[str] = []
        self.reasoning_pieces: list[str] = []
        self.retrying: Retrying | None = None
        self.approvals: list[Question] = []
        self.usage = Usage()
        #: The state of the turn, as it was last read.
        self.turn = TurnState()
        #: The page call with which a request of ours has ended, until the record is read again.
        self.announced_call: ToolCall | None = None
        #: Calls that this tab has undone, whether or not the record knows yet.
        self.undone: set[str] = set()
        self._reader, self._runtime = reader, runtime
        #: What was last read. Any later `messages` came as events, and another tab's may be missing between them.
        self._read: ConversationView | None = None
        self._is_outdated = False
        #: How each call that has no stored result is doing.
        self._open: dict[str, dict[str, Any]] = {}
        #: The page's own words for calls that were closed before the page saw them.
        self._labels: dict[str, str] = {}
        self._steps: list[Step] | None = None

    @property
    def view(self) -> ConversationView | None:
        """What was last read. None for a conversation that is not stored, and after a request of ours changed it."""
        return None if self._is_outdated else self._read

    @property
    def offset(self) -> int:
        """How many stored messages come before `messages`."""
        return self._read.offset if self._read else 0

    @property
    def turn_id(self) -> str:
        """The id of the message that began the latest turn, or nothing if that is not among `messages`."""
        return next((message.id for message in reversed(self.messages) if message.role == "user"), "")

    @property
    def stored_failure(self) -> errors.AssistantError | None:
        """How the stored turn went wrong, if it did."""
        status = self.view and ("expired" if self.view.expired else self.view.status)
        failures = {"expired": errors.expired(), "failed": self.turn.error, "interrupted": errors.interrupted()}
        return failures.get(status or "")

    @property
    def steps(self) -> list[Step]:
        if self._steps is None:
            self._steps = list(self._make_steps())
        return self._steps

    async def read(self, signal: AbortSignal) -> bool:
        """Catch up with the record, and fetch only the messages that are missing here. True if there was news."""
        view = await signal.race(self._reader.latest(lambda: self._read, len(self.messages)))
        signal.raise_if_aborted()
        is_news = view is None or view != self.view
        if is_news:
            self._show(view)
        return is_news

    async def read_earlier(self) -> None:
        """Put one more page of messages before those that are shown."""
        earlier = await self._reader.fetch(end=self.offset, at_least=self._reader.page_size)
        if earlier and self._read and self.offset == earlier.offset + len(earlier.record.messages):
            self._read = joined(earlier, self._read)
            self.messages, self._steps = earlier.record.messages + self.messages, None

    async def peek(self) -> ConversationView | None:
        """The conversation now, with as few of its messages as the backend will give. Nothing changes here."""
        return await self._reader.load(MessageWindow(start=self.offset + len(self.messages), limit=1))

    def note_outdated(self) -> None:
        """A request of ours has changed the record."""
        self._is_outdated, self.announced_call = True, None

    def note_event(self, event: Event) -> None:
        data = event.data
        match event.type:
            case "turn_started" | "input_repeated":
                self.approvals, self.draft_pieces, self.reasoning_pieces = [], [], []
            case "text_delta":
                if self.retrying:  # The failed attempt's text has stayed on show until now.
                    self.retrying, self.draft_pieces = None, []
                self.draft_pieces.append(data["delta"])
            case "reasoning_delta":
                self.reasoning_pieces.append(data["delta"])
            case "retry":
                self.retrying, self.reasoning_pieces = Retrying(data["attempt"], data["message"]), []
            case "message_saved":
                self.messages.append(message := Message.from_json(data["message"]))
                self._steps = None
                if message.role == "assistant":
                    self.retrying, self.draft_pieces, self.reasoning_pieces = None, [], []
            case "tool_started":
                self.note_call(data["callId"], "running", data.get("label"))
            case "action_required":
                self.announced_call = ToolCall(data["callId"], data["name"], data["args"])
            case "receipt":
                self.usage = Usage.from_json(data["usage"])

    def note_call(self, call_id: str, status: StepStatus, label: str | None = None, **details: object) -> None:
        """Show how a call is doing, with its `reason` or its `progress`, until the record has its result."""
        self._open[call_id], self._steps = {"status": status, "label": label, **details}, None

    def note_result(self, result: ActionResult) -> None:
        self.note_call(result.call_id, result.outcome.status, result.label, reason=result.outcome.reason)

    def note_undone(self, call_ids: Iterable[str]) -> None:
        self.undone, self._steps = self.undone.union(call_ids), None

    def _show(self, view: ConversationView | None) -> None:
        self.turn = turn = TurnState.read(view.record) if view else TurnState()
        shown, stored = {message.id: message for message in self.messages}, view.record.messages if view else []
        self.messages = [shown[each.id] if shown.get(each.id) == each else each for each in stored]
        self._read = view and replace(view, record=replace(view.record, messages=list(self.messages)))
        self._is_outdated, self.announced_call, self._open, self._steps = False, None, {}, None
        self.usage, self.retrying, self.reasoning_pieces = turn.usage, None, []
        self._show_draft(view.draft if view else "")
        approvals = view.pending_approvals if view and not view.expired else ()
        self.approvals = list(map(Question.about, approvals))
        if view is None:
            return
        if view.pending_action:
            self.note_call(view.pending_action.id, "waiting")
        elif approvals:
            for approval in approvals:
                self.note_call(approval.call.id, "waiting", approval.label)
        elif view.status in ("running", "abandoned") and turn.mark:
            self.note_call(turn.mark.call_id, "running", turn.mark.label)
        elif view.status not in ("running", "paused"):
            for call, outcome in turn.unanswered(view.record, EXPIRED if view.expired else INTERRUPTED):
                self.note_call(call.id, outcome.status, turn.label_of(call), reason=outcome.reason)

    def _show_draft(self, text: str) -> None:
        shown = "".join(self.draft_pieces)
        if text.startswith(shown):
            self.draft_pieces += filter(None, [text.removeprefix(shown)])
        else:
            self.draft_pieces = [text] if text else []

    def _make_steps(self) -> Iterator[Step]:
        undone = self.undone.union(*(message.undone for message in self.messages))
        for index, message in enumerate(self.messages):
            for call, result in with_results(self.messages, index) if message.tool_calls else ():
                outcome = recorded_outcome(result) if result else self._open.get(call.id, {"status": "pending"})
                status: StepStatus = "undone" if call.id in undone else outcome["status"]
                notes = (result.metadata or {}) if result else {}
                yield Step(
                    *(call.id, message.id, call.name, notes.get("editedArguments", call.arguments)),
                    label=outcome.get("label") or (self._label_from_page(call) if status == "not_run" else call.name),
                    status=status,
                    reason=outcome.get("reason"),
                    progress=outcome.get("progress"),
                    result=plain_result(result) if result else None,
                    duration_ms=notes.get("durationMs"),
                    edited="editedArguments" in notes,
                    user_reason=user_reason(result) if result and status == "declined" else None,
                )

    def _label_from_page(self, call: ToolCall) -> str:
        if call.id not in self._labels and self._runtime.has(call.name):
            self._labels[call.id] = self._runtime.label(name=call.name, args=call.arguments) or call.name
        return self._labels.get(call.id, call.name)
