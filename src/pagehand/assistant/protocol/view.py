"""A conversation as a reader sees it now. Making a view changes nothing and runs nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pagehand.assistant.protocol.approvals import Approval
from pagehand.assistant.protocol.fields import Fields, present
from pagehand.assistant.protocol.history import open_calls
from pagehand.assistant.protocol.records import ConversationRecord, Message, ToolCall
from pagehand.assistant.protocol.statuses import ViewStatus
from pagehand.assistant.protocol.turn_state import TurnState

#: A window holds fewer messages than its limit once their text passes this size.
MAX_WINDOW_CHARS = 1_000_000


@dataclass(frozen=True, slots=True, kw_only=True)
class MessageWindow:
    """Asks for a part of a conversation: the last `limit` messages of those from position `start` up to `end`."""

    start: int = 0
    end: int | None = None
    limit: int = 100

    def __post_init__(self) -> None:
        for name, least in (("start", 0), ("end", 0), ("limit", 1)):
            value = getattr(self, name)
            if (name, value) != ("end", None) and (type(value) is not int or value < least):
                raise ValueError(f"{name} must be an integer of at least {least}")

    def bounds_in(self, messages: Sequence[Message]) -> tuple[int, int]:
        """Where the window begins and ends. It never parts a result from its call, unless `start` asks for that."""
        first = end = len(messages) if self.end is None else min(self.end, len(messages))
        chars = 0
        while first > self.start:
            is_full = end - first >= self.limit or chars > MAX_WINDOW_CHARS
            if is_full and messages[first].role != "tool":
                break
            first -= 1
            chars += messages[first].size
        return first, end


@dataclass(frozen=True, slots=True)
class ConversationView:
    """A stored conversation, with what its turn is doing or waiting for.

    `status` is "running" only while a worker or a tab holds the lease. `pending_action` is a page call that no tab
    has claimed. `draft` is the text of the reply that is being streamed. In the answer to a `MessageWindow`, `record`
    holds only that window's messages, and `offset` says how many come before them. `expired` says that the
    pending approval can no longer be given, by the backend's clock.
    """

    record: ConversationRecord
    status: ViewStatus
    pending_approvals: tuple[Approval, ...] = ()
    pending_action: ToolCall | None = None
    draft: str = ""
    offset: int = 0
    expired: bool = False

    @classmethod
    def from_state(
        cls, record: ConversationRecord, state: TurnState, questions: Sequence[Approval]
    ) -> "ConversationView":
        """Corrects the stored status by the lease. `questions` are the approvals that can still be answered."""
        if state.busy:
            return cls(record, "running", draft="".join(state.draft))
        if questions:
            return cls(record, "approval_required", tuple(questions), expired=questions[0].has_expired)
        if state.mark and state.mark.stage == "offered" and (calls := open_calls(record.messages)):
            return cls(record, "action_required", pending_action=calls[0])
        if state.mark and state.mark.stage == "claimed":
            return cls(record, "abandoned")
        if state.status in ("running", "approval_required", "action_required"):
            return cls(record, "interrupted", draft="".join(state.draft))
        return cls(record, state.status or "completed")

    def within(self, window: MessageWindow) -> "ConversationView":
        """This view of a whole conversation, cut down to the messages of `window`."""
        first, end = window.bounds_in(self.record.messages)
        return replace(self, record=replace(self.record, messages=self.record.messages[first:end]), offset=first)

    def to_json(self) -> dict[str, Any]:
        call = self.pending_action
        return {
            "record": self.record.to_json(),
            "status": self.status,
            "pendingApprovals": [approval.to_json() for approval in self.pending_approvals],
            "pendingAction": call and {"callId": call.id, "name": call.name, "args": call.arguments},
            **present(draft=self.draft or None, offset=self.offset or None, expired=self.expired or None),
        }

    @classmethod
    def from_json(cls, data: object) -> "ConversationView":
        fields = Fields(data, "view")
        action = fields.optional("pendingAction", dict)
        call = Fields(action or {}, "pendingAction")
        pending = (
            ToolCall(call.take("callId", str), call.take("name", str), call.take("args", dict)) if action else None
        )
        return fields.read(cls, pending_action=pending)
