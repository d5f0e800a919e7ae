"""What a turn must remember across a pause or a crash. It lives in the record's metadata, so one save covers both."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pagehand._shared.json_form import json_form
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.checkpoints import Checkpoint
from pagehand.assistant.protocol.errors import AssistantError, damaged, refuse_newer
from pagehand.assistant.protocol.fields import Fields, has_passed, present, timestamp
from pagehand.assistant.protocol.history import Cause, Outcome, last_reply_index, not_run, open_calls, unknown
from pagehand.assistant.protocol.records import ConversationRecord, ToolCall
from pagehand.assistant.protocol.statuses import TurnStatus, read_status
from pagehand.assistant.protocol.turn_request import ActionResult
from pagehand.messages import gettext
from pagehand.model import RootBudget, restore_root_budget

STATE_VERSION = 1

#: A host's tool is "started". A page call is "offered" to the tabs, and then "claimed" by one of them.
Stage = Literal["started", "offered", "claimed"]


@dataclass(frozen=True, slots=True)
class Usage:
    """The tokens that providers reported for a whole conversation."""

    input_tokens: int = 0
    output_tokens: int = 0

    def plus(self, input_tokens: int | None, output_tokens: int | None) -> "Usage":
        return Usage(self.input_tokens + (input_tokens or 0), self.output_tokens + (output_tokens or 0))

    to_json = json_form

    @classmethod
    def from_json(cls, data: object) -> "Usage":
        return Fields(data, "usage").read(cls)


class Mark(NamedTuple):
    """How far a call has got. It is stored before the call runs, so that nobody runs that call a second time."""

    call_id: str
    stage: Stage
    label: str | None = None
    claim_id: str | None = None
    checkpoint: Checkpoint | None = None

    def claimed(self, claim_id: str, checkpoint: Checkpoint | None) -> "Mark | None":
        """The mark once this claim is granted or renewed, or None if it must be refused."""
        if checkpoint is None:
            is_free = self.stage == "offered" or self.claim_id == claim_id
            return self._replace(stage="claimed", claim_id=claim_id) if is_free else None
        latest = self.checkpoint.number if self.checkpoint else 0
        if self.claim_id == claim_id:
            is_next = checkpoint.number in (latest, latest + 1)  # One whose answer was lost is sent again.
        else:
            is_next = self.checkpoint is not None and checkpoint.number == latest + 1
        return self._replace(claim_id=claim_id, label=checkpoint.label, checkpoint=checkpoint) if is_next else None

    def is_answered_by(self, result: ActionResult) -> bool:
        """Whether the page may give this result for the call."""
        if self.call_id != result.call_id or self.stage == "started":
            return False
        if self.stage == "offered":
            return not result.ran  # A call must be claimed before it runs.
        # A second tab may decline its own copy of the question while the first is running the call.
        return result.claim_id == self.claim_id or (result.claim_id is None and result.ran)

    def to_json(self) -> dict[str, Any]:
        checkpoint = self.checkpoint and self.checkpoint.to_json()
        return present(
            id=self.call_id, stage=self.stage, label=self.label, claimId=self.claim_id, checkpoint=checkpoint
        )

    @classmethod
    def from_json(cls, data: dict[str, Any] | None) -> "Mark | None":
        if not data:
            return None
        checkpoint = Checkpoint.from_json(data["checkpoint"]) if "checkpoint" in data else None
        return cls(data["id"], data["stage"], data.get("label"), data.get("claimId"), checkpoint)


class Asked(NamedTuple):
    """What a call's card showed, so that its step says the same however the question is closed."""

    call_id: str
    label: str | None
    edited_arguments: dict[str, Any] | None


@dataclass(slots=True)
class TurnState:
    """The latest turn of a conversation. Only the engine's `RecordWriter` stores it."""

    status: TurnStatus | None = None
    error: AssistantError | None = None
    rounds: int = 0
    budget: RootBudget | None = None
    usage: Usage = field(default_factory=Usage)
    #: The latest reply whose calls we mark before they run. In any other reply, a call with no mark may have run.
    reply_id: str | None = None
    #: How far the first unanswered call has got.
    mark: Mark | None = None
    #: A call that was closed as "outcome unknown". Its true result may replace that until the model has replied.
    doubted: Mark | None = None
    asked: Asked | None = None
    #: The call whose stored reversal someone has begun to run. It is spent, even if we never hear how that went.
    undoing: str | None = None
    #: How many stored messages were replaced in that way. When it changes, a page reads the messages again.
    corrections: int = 0
    #: The pieces of the reply that is being streamed. They are stored each time the lease is renewed.
    draft: list[str] = field(default_factory=list)
    lease_until: str | None = None
    #: Names the save that stored this state, for a writer that never heard whether its save went through.
    write_id: str | None = None

    @property
    def busy(self) -> bool:
        """Someone is running the turn or its page call, and has lately shown signs of life."""
        return self.lease_until is not None and not has_passed(self.lease_until)

    def unanswered(self, record: ConversationRecord, cause: Cause) -> list[tuple[ToolCall, Outcome]]:
        """The truth about each open call, if `cause` were to end the turn now."""
        index = last_reply_index(record.messages)
        is_marked_reply = index is not None and record.messages[index].id == self.reply_id
        started = self.mark.call_id if self.mark and self.mark.stage != "offered" else None
        # Whichever program paused for an approval had run none of the calls that are still open.
        can_tell = is_marked_reply or self.status == "approval_required"
        progress = self.mark.checkpoint.note if self.mark and self.mark.checkpoint else None
        return [
            (call, not_run(*cause) if can_tell and call.id != started else unknown(*cause, progress))
            for call in open_calls(record.messages)
        ]

    def label_of(self, call: ToolCall) -> str | None:
        return next((each.label for each in (self.mark, self.asked) if each and each.call_id == call.id), None)

    def write(self, metadata: dict[str, Any] | None) -> dict[str, Any]:
        """`metadata` with this state in it. `assistantRuntime` is the part that the TypeScript package reads too."""
        metadata = metadata or {}
        kept = {key: value for key, value in _checkpoint(metadata).items() if key != "message"}
        checkpoint = present(status=self.status, at=timestamp(), message=self.error and self.error.message)
        ours = present(
            version=STATE_VERSION,
            rounds=self.rounds,
            budget=self.budget and self.budget.to_json(),
            usage=self.usage.to_json(),
            replyId=self.reply_id,
            call=self.mark and self.mark.to_json(),
            doubted=self.doubted and self.doubted.to_json(),
            asked=self.asked
            and present(id=self.asked.call_id, label=self.asked.label, args=self.asked.edited_arguments),
            undoing=self.undoing,
            corrections=self.corrections or None,
            draft="".join(self.draft) or None,
            leaseUntil=self.lease_until,
            writeId=self.write_id,
            error=self.error and {"code": self.error.code, "retryable": self.error.retryable},
        )
        return {**metadata, "assistantRuntime": {**kept, **checkpoint}, "pagehand": ours}

    @classmethod
    def read(cls, record: ConversationRecord) -> "TurnState":
        metadata = record.metadata or {}
        checkpoint = _checkpoint(metadata)
        state = cls(read_status(checkpoint.get("status")))
        if state.status == "failed":
            message = str(checkpoint.get("message") or gettext("The turn failed."))
            state.error = AssistantError(errors.MODEL_FAILED, message, retryable=True)
        try:
            if "pagehand" in metadata:
                state._read_ours(Fields(metadata["pagehand"], "metadata.pagehand"))
        except (KeyError, ValueError) as error:
            raise damaged(error) from error
        return state

    def _read_ours(self, fields: Fields) -> None:
        refuse_newer("The conversation's metadata.pagehand.version", fields.take("version", int), STATE_VERSION)
        self.rounds = fields.take("rounds", int)
        self.usage = Usage.from_json(fields.take("usage", dict))
        self.reply_id = fields.optional("replyId", str)
        self.mark = Mark.from_json(fields.optional("call", dict))
        self.doubted = Mark.from_json(fields.optional("doubted", dict))
        if asked := fields.optional("asked", dict):
            self.asked = Asked(asked["id"], asked.get("label"), asked.get("args"))
        self.undoing = fields.optional("undoing", str)
        self.corrections = fields.optional("corrections", int) or 0
        self.draft = [draft] if (draft := fields.optional("draft", str)) else []
        self.lease_until = fields.optional("leaseUntil", str)
        self.write_id = fields.optional("writeId", str)
        if (budget := fields.optional("budget", dict)) is not None:
            self.budget = restore_root_budget(budget)
            if self.budget is None:
                raise ValueError("metadata.pagehand.budget is not a budget")
        if (error := fields.optional("error", dict)) and self.error:
            self.error = AssistantError(error["code"], self.error.message, retryable=error["retryable"])


def _checkpoint(metadata: dict[str, Any]) -> dict[str, Any]:
    checkpoint = metadata.get("assistantRuntime")
    return checkpoint if isinstance(checkpoint, dict) else {}
