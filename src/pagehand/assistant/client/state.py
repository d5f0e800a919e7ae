"""What a chat surface draws. Only the controller changes it."""

from collections.abc import Callable, Iterator
from typing import Any, Literal

from pagehand.actions import ActionRuntime, StepProgress, Suggestion, UndoResult
from pagehand.assistant.client.items import Question, Retrying, Step, StepStatus
from pagehand.assistant.protocol.attachments import Attachment
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.events import Event, Rating
from pagehand.assistant.protocol.history import EXPIRED, INTERRUPTED, plain_result, recorded_outcome, with_results
from pagehand.assistant.protocol.records import Message, ToolCall
from pagehand.assistant.protocol.reversals import StoredReversal, unspent_reversals
from pagehand.assistant.protocol.turn_request import ActionResult
from pagehand.assistant.protocol.turn_state import TurnState, Usage
from pagehand.assistant.protocol.view import ConversationView

#: "waiting" means for the user, or for a page that has the action which the model called.
ChatStatus = Literal["loading", "idle", "running", "waiting"]


class AssistantState:
    """All that a chat surface draws of one conversation."""

    def __init__(self, conversation_id: str, runtime: ActionRuntime | None) -> None:
        self.conversation_id = conversation_id
        self.status: ChatStatus = "idle"
        self.messages: list[Message] = []
        #: Only ever added to. The next draft gets a new list, so a reader can keep its place in this one.
        self.draft_pieces: list[str] = []
        #: The reasoning of the reply that is streaming, in the same way. A stored reply has its own.
        self.reasoning_pieces: list[str] = []
        self.questions: list[Question] = []
        self.error: AssistantError | None = None
        self.usage = Usage()
        self.last_undo: UndoResult | None = None
        self.retrying: Retrying | None = None
        #: The user's thumbs up or down, by the id of the reply.
        self.ratings: dict[str, Rating] = {}
        #: Whether the backend has a way to take files at all.
        self.can_attach = False
        #: The files that will go with the next message, the names of those on their way, and why one was refused.
        self.attachments: list[Attachment] = []
        self.uploading: list[str] = []
        self.attachment_error: str | None = None
        self._runtime = runtime
        self._stores_reversals = False
        self._current_routes: Callable[[], list[str]] = list
        #: The call whose stored reversal someone has begun.
        self._undoing: str | None = None
        #: The page's own words for calls that were closed before the page saw them.
        self._labels: dict[str, str] = {}
        #: How many stored messages come before `messages`.
        self._offset = 0
        #: The status and label of each call that has no stored result.
        self._open: dict[str, dict[str, Any]] = {}
        self._undone: set[str] = set()
        self._steps: list[Step] | None = None

    @property
    def draft(self) -> str:
        return "".join(self.draft_pieces)

    @property
    def reasoning(self) -> str:
        """What the model has thought so far for its coming reply."""
        return "".join(self.reasoning_pieces)

    @property
    def has_earlier(self) -> bool:
        """Whether `load_earlier()` would bring more messages."""
        return self._offset > 0

    @property
    def steps(self) -> list[Step]:
        """In the order of the transcript. A delta does not make a new list."""
        if self._steps is None:
            self._steps = list(self._read_steps())
        return self._steps

    @property
    def suggestions(self) -> list[Suggestion]:
        """What the page's present view offers to ask. There are none once the conversation has begun."""
        is_empty = self.status == "idle" and not self.messages
        return self._runtime.suggestions() if self._runtime and is_empty else []

    @property
    def can_undo(self) -> bool:
        return bool(self.undoable_steps)

    @property
    def undo_route(self) -> str | None:
        """The page that the user must go to, if the next step to undo can only be undone there."""
        steps = self.undoable_steps
        stored = self._reversals().get(steps[-1].id) if steps else None
        route = stored.call.route if stored and stored.call else None
        return None if route in self._current_routes() else route

    @property
    def undoable_steps(self) -> list[Step]:
        """What `undo()` would reverse, oldest first."""
        if self.status != "idle":
            return []
        in_page = [step.call_id for step in self._runtime.undoable()] if self._runtime else []
        ids = {*in_page, *self._reversals()}
        steps = [step for step in self.steps if step.id in ids] if ids else []
        # The runtime outlives conversations. If its latest step is another caller's, that must be undone before ours.
        ours = {step.id for step in steps}
        if not steps or (ours.intersection(in_page) and in_page[-1] not in ours):
            return []
        turn, turn_of = 0, {}
        for message in self.messages:
            turn_of[message.id] = turn = turn + (message.role == "user")
        return [step for step in steps if turn_of[step.message_id] == turn_of[steps[-1].message_id]]

    def to_json(self) -> dict[str, Any]:
        return {
            "conversationId": self.conversation_id,
            "status": self.status,
            "messages": [message.to_json() for message in self.messages],
            "hasEarlier": self.has_earlier,
            "draft": self.draft,
            "reasoning": self.reasoning,
            "retrying": self.retrying and self.retrying.to_json(),
            "steps": [step.to_json() for step in self.steps],
            "questions": [question.to_json() for question in self.questions],
            "error": self.error and self.error.to_json(),
            "canAttach": self.can_attach,
            "attachments": [attachment.to_json() for attachment in self.attachments],
            "uploading": self.uploading,
            "attachmentError": self.attachment_error,
            "usage": self.usage.to_json(),
            "suggestions": [suggestion.to_json() for suggestion in self.suggestions],
            "canUndo": self.can_undo,
            "undoableSteps": [step.to_json() for step in self.undoable_steps],
            "undoRoute": self.undo_route,
            "ratings": self.ratings,
            "lastUndo": self.last_undo and self.last_undo.to_json(),
        }

    @property
    def _turn_id(self) -> str:
        """The id of the message that began the latest turn, or nothing if that is not among `messages`."""
        return next((message.id for message in reversed(self.messages) if message.role == "user"), "")

    def _reversals(self) -> dict[str, StoredReversal]:
        """The stored reversals that can still run, by the id of their call."""
        unspent = unspent_reversals(self.messages, {*self._undone, self._undoing}) if self._stores_reversals else ()
        return {each.call_id: each for each in unspent if not each.has_expired}

    def _apply(self, event: Event) -> None:
        data = event.data
        match event.type:
            case "turn_started" | "input_repeated":
                self.questions, self.draft_pieces, self.reasoning_pieces = [], [], []
            case "text_delta":
                if self.retrying:  # The failed attempt's text has stayed on show until now.
                    self.retrying, self.draft_pieces = None, []
                self.draft_pieces.append(data["delta"])
            case "reasoning_delta":
                self.reasoning_pieces.append(data["delta"])
            case "retry":
                self.reasoning_pieces = []
                self.retrying = Retrying(data["attempt"], data["message"])
            case "message_saved":
                self.messages.append(message := Message.from_json(data["message"]))
                self._steps = None
                if message.role == "assistant":
                    self.retrying, self.draft_pieces, self.reasoning_pieces = None, [], []
            case "tool_started":
                self._mark(data["callId"], "running", data.get("label"))
            case "receipt":
                self.usage = Usage.from_json(data["usage"])

    def _add_earlier(self, messages: list[Message]) -> None:
        self.messages, self._offset, self._steps = messages + self.messages, self._offset - len(messages), None

    def _mark(self, call_id: str, status: StepStatus, label: str | None = None, reason: str | None = None) -> None:
        self._open[call_id], self._steps = {"status": status, "label": label, "reason": reason}, None

    def _mark_progress(self, call_id: str, label: str | None, progress: StepProgress) -> None:
        self._mark(call_id, "running", label)
        self._open[call_id]["progress"] = progress

    def _mark_result(self, result: ActionResult | None) -> None:
        """Show how a page call went, before the record has its result."""
        if result:
            status, _, reason = result.outcome
            self._mark(result.call_id, status, result.label, reason)

    def _mark_undone(self, call_ids: list[str]) -> None:
        self._undone.update(call_ids)
        self._steps = None

    def _show(self, view: ConversationView | None) -> None:
        shown = {message.id: message for message in self.messages}
        stored = view.record.messages if view else []
        self.messages = [shown[each.id] if shown.get(each.id) == each else each for each in stored]
        self._offset, self._open, self._steps, self.retrying = view.offset if view else 0, {}, None, None
        approvals = view.pending_approvals if view and not view.expired else ()
        self.questions = list(map(Question.about, approvals))
        self._show_draft(view.draft if view else "")
        self.reasoning_pieces = []
        if view is None:
            return
        turn = TurnState.read(view.record)
        self.usage, self._undoing = turn.usage, turn.undoing
        if view.pending_action:
            self._mark(view.pending_action.id, "waiting")
        elif approvals:
            for approval in approvals:
                self._mark(approval.call.id, "waiting", approval.label)
        elif view.status in ("running", "abandoned") and turn.mark:
            self._mark(turn.mark.call_id, "running", turn.mark.label)
        elif view.status not in ("running", "paused"):
            for call, outcome in turn.unanswered(view.record, EXPIRED if view.expired else INTERRUPTED):
                self._mark(call.id, outcome.status, turn.label_of(call), outcome.reason)

    def _show_draft(self, text: str) -> None:
        shown = self.draft
        if text.startswith(shown):
            self.draft_pieces += filter(None, [text.removeprefix(shown)])
        else:
            self.draft_pieces = [text] if text else []

    def _read_steps(self) -> Iterator[Step]:
        undone = self._undone.union(*(message.undone for message in self.messages))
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
                )

    def _label_from_page(self, call: ToolCall) -> str:
        if call.id not in self._labels and self._runtime and self._runtime.has(call.name):
            self._labels[call.id] = self._runtime.label(name=call.name, args=call.arguments) or call.name
        return self._labels.get(call.id, call.name)
