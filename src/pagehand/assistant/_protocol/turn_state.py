"""What a turn must remember across a pause or a crash. It lives in the record's metadata, so one save covers both."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pagehand.assistant._protocol import errors
from pagehand.assistant._protocol.errors import AssistantError, refuse_newer
from pagehand.assistant._protocol.fields import Fields, has_passed, present, timestamp
from pagehand.assistant._protocol.history import Outcome, last_reply_index, not_run, open_calls, unknown
from pagehand.assistant._protocol.records import ConversationRecord, ToolCall
from pagehand.model import RootBudget, restore_root_budget

STATE_VERSION = 1


@dataclass(frozen=True, slots=True)
class Usage:
    """The tokens that providers reported for a whole conversation."""

    input_tokens: int = 0
    output_tokens: int = 0

    def to_json(self) -> dict[str, int]:
        return {"inputTokens": self.input_tokens, "outputTokens": self.output_tokens}

    @classmethod
    def from_json(cls, data: object) -> "Usage":
        fields = Fields(data, "usage")
        return cls(fields.take("inputTokens", int), fields.take("outputTokens", int))


class Mark(NamedTuple):
    """How far the first unanswered call has got."""

    call_id: str
    stage: Literal["started", "offered", "claimed"]
    label: str | None = None
    claim_id: str | None = None


@dataclass(slots=True)
class TurnState:
    status: str | None = None
    error: AssistantError | None = None
    rounds: int = 0
    budget: RootBudget | None = None
    usage: Usage = field(default_factory=Usage)
    #: The last reply whose calls we took charge of. Of any other reply, a missing mark proves nothing.
    reply_id: str | None = None
    mark: Mark | None = None
    lease_until: str | None = None

    @property
    def busy(self) -> bool:
        """Someone is running the turn or its page call, and has lately shown signs of life."""
        return self.lease_until is not None and not has_passed(self.lease_until)

    def unanswered(self, record: ConversationRecord, reason: str, because: str) -> list[tuple[ToolCall, Outcome]]:
        """The truth about each open call, if the turn were to end now."""
        index = last_reply_index(record.messages)
        tracked = index is not None and record.messages[index].id == self.reply_id
        started = self.mark.call_id if self.mark and self.mark.stage != "offered" else None
        certain = tracked or self.status == "approval_required"
        return [
            (call, not_run(reason, because) if certain and call.id != started else unknown(reason, because))
            for call in open_calls(record.messages)
        ]

    def label_of(self, call: ToolCall) -> str | None:
        return self.mark.label if self.mark and self.mark.call_id == call.id else None

    def write(self, metadata: dict[str, Any] | None) -> dict[str, Any]:
        metadata = metadata or {}
        kept = {key: value for key, value in _checkpoint(metadata).items() if key != "message"}
        checkpoint = present(status=self.status, at=timestamp(), message=self.error and self.error.message)
        mark = self.mark
        ours = present(
            version=STATE_VERSION,
            rounds=self.rounds,
            budget=self.budget and self.budget.to_json(),
            usage=self.usage.to_json(),
            replyId=self.reply_id,
            call=mark and present(id=mark.call_id, stage=mark.stage, label=mark.label, claimId=mark.claim_id),
            leaseUntil=self.lease_until,
            error=self.error and {"code": self.error.code, "retryable": self.error.retryable},
        )
        return {**metadata, "assistantRuntime": {**kept, **checkpoint}, "pagehand": ours}

    @classmethod
    def read(cls, record: ConversationRecord) -> "TurnState":
        metadata = record.metadata or {}
        checkpoint = _checkpoint(metadata)
        state = cls(checkpoint.get("status"))
        if state.status == "failed":
            message = str(checkpoint.get("message") or "The turn failed.")
            state.error = AssistantError(errors.MODEL_FAILED, message, retryable=True)
        try:
            if "pagehand" in metadata:
                state._read_ours(Fields(metadata["pagehand"], "metadata.pagehand"))
        except (KeyError, ValueError) as error:
            raise AssistantError(errors.STORAGE, f"The stored conversation is damaged: {error}.") from error
        return state

    def _read_ours(self, fields: Fields) -> None:
        refuse_newer("The conversation's metadata.pagehand.version", fields.take("version", int), STATE_VERSION)
        self.rounds = fields.take("rounds", int)
        self.usage = Usage.from_json(fields.take("usage", dict))
        self.reply_id = fields.optional("replyId", str)
        self.lease_until = fields.optional("leaseUntil", str)
        if (budget := fields.optional("budget", dict)) is not None:
            self.budget = restore_root_budget(budget)
            if self.budget is None:
                raise ValueError("metadata.pagehand.budget is not a budget")
        if call := fields.optional("call", dict):
            self.mark = Mark(call["id"], call["stage"], call.get("label"), call.get("claimId"))
        if (error := fields.optional("error", dict)) and self.error:
            self.error = AssistantError(error["code"], self.error.message, retryable=error["retryable"])


def _checkpoint(metadata: dict[str, Any]) -> dict[str, Any]:
    checkpoint = metadata.get("assistantRuntime")
    return checkpoint if isinstance(checkpoint, dict) else {}
