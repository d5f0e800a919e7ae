"""What a chat surface draws. Only the controller changes it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pagehand.actions import ActionRuntime, UndoResult
from pagehand.assistant._protocol.approvals import Approval
from pagehand.assistant._protocol.errors import AssistantError
from pagehand.assistant._protocol.history import INTERRUPTED, recorded_outcome, with_results
from pagehand.assistant._protocol.records import Message
from pagehand.assistant._protocol.turn_state import TurnState, Usage
from pagehand.assistant._protocol.view import ConversationView


@dataclass(frozen=True, slots=True)
class Step:
    """One call. `status` comes from the record, never from the model's words.

    Open: pending, waiting, running. Closed: ok, declined, failed, not_run, unknown, undone, or answered
    (another program stored a result, and did not say how the call went).
    """

    id: str
    message_id: str
    name: str
    args: Any
    label: str
    status: str
    reason: str | None = None

    def to_json(self) -> dict[str, Any]:
        call = {"id": self.id, "messageId": self.message_id, "name": self.name, "args": self.args}
        return {**call, "label": self.label, "status": self.status, "reason": self.reason}


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """`kind` is "approval" for one of the host's tools, and "confirmation" for a page action."""

    id: str
    kind: str
    call_id: str
    name: str
    args: Any
    prompt: str
    action_label: str | None = None
    scope: str = "call"
    preview: list[dict[str, Any]] | None = None
    expires_at: str | None = None

    @classmethod
    def about(cls, approval: Approval) -> "Question":
        return cls(
            id=approval.id,
            kind="approval",
            call_id=approval.call.id,
            name=approval.call.name,
            args=approval.call.arguments,
            prompt=approval.prompt or approval.label or approval.call.name,
            action_label=approval.action_label,
            preview=approval.preview,
            expires_at=approval.expires_at,
        )

    def to_json(self) -> dict[str, Any]:
        call = {"id": self.id, "kind": self.kind, "callId": self.call_id, "name": self.name, "args": self.args}
        card = {"prompt": self.prompt, "actionLabel": self.action_label, "scope": self.scope, "preview": self.preview}
        return {**call, **card, "expiresAt": self.expires_at}


class AssistantState:
    """`status` is loading, idle, running or waiting."""

    def __init__(self, conversation_id: str, runtime: ActionRuntime | None) -> None:
        self.conversation_id = conversation_id
        self.status = "idle"
        self.messages: list[Message] = []
        #: Only ever added to. The next draft gets a new list, so a reader can keep its place in this one.
        self.draft_pieces: list[str] = []
        self.questions: list[Question] = []
        self.error: AssistantError | None = None
        self.usage = Usage()
        self.last_undo: UndoResult | None = None
        self._runtime = runtime
        self._open: dict[str, dict[str, Any]] = {}
        self._undone: set[str] = set()
        self._steps: list[Step] | None = None

    @property
    def draft(self) -> str:
        return "".join(self.draft_pieces)

    @property
    def steps(self) -> list[Step]:
        """In the order of the transcript. A delta does not make a new list."""
        if self._steps is None:
            self._steps = list(self._read_steps())
        return self._steps

    @property
    def can_undo(self) -> bool:
        undoable = self._runtime.undoable() if self._runtime and self.status == "idle" else ()
        # The runtime outlives conversations, so its latest step may belong to another one.
        return any(step.id == undoable[-1].call_id for step in reversed(self.steps)) if undoable else False

    @property
    def undoable_steps(self) -> list[Step]:
        """What `undo()` would reverse, oldest first."""
        if not self._runtime or not self.can_undo:
            return []
        ids = {step.call_id for step in self._runtime.undoable()}
        steps = [step for step in self.steps if step.id in ids]
        turn, turn_of = 0, {}
        for message in self.messages:
            turn_of[message.id] = turn = turn + (message.role == "user")
        return [step for step in steps if turn_of[step.message_id] == turn_of[steps[-1].message_id]]

    def to_json(self) -> dict[str, Any]:
        return {
            "conversationId": self.conversation_id,
            "status": self.status,
            "messages": [message.to_json() for message in self.messages],
            "draft": self.draft,
            "steps": [step.to_json() for step in self.steps],
            "questions": [question.to_json() for question in self.questions],
            "error": self.error and self.error.to_json(),
            "usage": self.usage.to_json(),
            "canUndo": self.can_undo,
            "undoableSteps": [step.to_json() for step in self.undoable_steps],
            "lastUndo": self.last_undo and self.last_undo.to_json(),
        }

    def _add(self, message: Message) -> None:
        self.messages.append(message)
        self._steps = None
        if message.role == "assistant":
            self.draft_pieces = []

    def _mark(self, call_id: str, status: str, label: str | None = None) -> None:
        self._open[call_id], self._steps = {"status": status, "label": label}, None

    def _mark_undone(self, call_ids: list[str]) -> None:
        self._undone.update(call_ids)
        self._steps = None

    def _show(self, view: ConversationView | None) -> None:
        shown = {message.id: message for message in self.messages}
        stored = view.record.messages if view else []
        self.messages = [shown[each.id] if shown.get(each.id) == each else each for each in stored]
        self.questions = list(map(Question.about, view.pending_approvals if view else ()))
        self.draft_pieces, self._open, self._steps = [], {}, None
        if view is None:
            return
        turn = TurnState.read(view.record)
        self.usage = turn.usage
        for approval in view.pending_approvals:
            self._mark(approval.call.id, "waiting", approval.label)
        if view.pending_action:
            self._mark(view.pending_action.id, "waiting")
        elif view.status == "running" and turn.mark:
            self._mark(turn.mark.call_id, "running", turn.mark.label)
        elif view.status not in ("running", "approval_required", "paused"):
            for call, outcome in turn.unanswered(view.record, INTERRUPTED):
                self._mark(call.id, outcome.status, turn.label_of(call))

    def _read_steps(self) -> Iterator[Step]:
        notes = (message.metadata or {} for message in self.messages if message.role == "system")
        undone = self._undone.union(*(note.get("undone", ()) for note in notes))
        for index, message in enumerate(self.messages):
            for call, result in with_results(self.messages, index) if message.tool_calls else ():
                outcome = recorded_outcome(result) if result else self._open.get(call.id, {"status": "pending"})
                status = "undone" if call.id in undone else outcome["status"]
                label = outcome.get("label") or call.name
                yield Step(call.id, message.id, call.name, call.arguments, label, status, outcome.get("reason"))
