"""A conversation as a reader sees it now. Making one changes nothing and runs nothing."""

from dataclasses import dataclass
from typing import Any

from pagehand.assistant._engine.admission import answerable
from pagehand.assistant._engine.writer import Ledger
from pagehand.assistant._protocol.approvals import Approval
from pagehand.assistant._protocol.fields import Fields
from pagehand.assistant._protocol.history import open_calls
from pagehand.assistant._protocol.records import ConversationRecord, ToolCall
from pagehand.assistant._storage.approvals import ApprovalAdapter


@dataclass(frozen=True, slots=True)
class ConversationView:
    """`status` is the stored one, corrected by the store's own clock.

    It is "running" only while a worker or a tab holds the lease. A turn that lost its worker reads "interrupted",
    and a page call that lost its tab reads "abandoned". `pending_action` is a call that no tab has claimed.
    """

    record: ConversationRecord
    status: str
    pending_approvals: tuple[Approval, ...] = ()
    pending_action: ToolCall | None = None

    @classmethod
    async def of(cls, ledger: Ledger, approvals: ApprovalAdapter) -> "ConversationView":
        record, state = ledger.record, ledger.state
        if state.busy:
            return cls(record, "running")
        if pending := await answerable(approvals, record, state):
            return cls(record, "approval_required", tuple(pending))
        if state.mark and state.mark.stage == "offered" and (calls := open_calls(record.messages)):
            return cls(record, "action_required", pending_action=calls[0])
        if state.mark and state.mark.stage == "claimed":
            return cls(record, "abandoned")
        at_rest = state.status in (None, "completed", "failed", "aborted", "paused")
        return cls(record, (state.status or "completed") if at_rest else "interrupted")

    def to_json(self) -> dict[str, Any]:
        call = self.pending_action
        return {
            "record": self.record.to_json(),
            "status": self.status,
            "pendingApprovals": [approval.to_json() for approval in self.pending_approvals],
            "pendingAction": call and {"callId": call.id, "name": call.name, "args": call.arguments},
        }

    @classmethod
    def from_json(cls, data: object) -> "ConversationView":
        fields = Fields(data, "view")
        action = fields.optional("pendingAction", dict)
        call = Fields(action or {}, "pendingAction")
        return cls(
            ConversationRecord.from_json(fields.take("record", dict)),
            fields.take("status", str),
            tuple(map(Approval.from_json, fields.take("pendingApprovals", list))),
            ToolCall(call.take("callId", str), call.take("name", str), call.take("args", dict)) if action else None,
        )
