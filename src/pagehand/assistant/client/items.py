"""The items that a chat surface draws beside its messages: a step, a question, and a request that is being retried."""

from dataclasses import dataclass
from typing import Any, Literal

from pagehand._shared.json_form import full_json_form, json_form
from pagehand.actions import StepProgress
from pagehand.assistant.protocol.approvals import Approval
from pagehand.assistant.protocol.history import OutcomeStatus
from pagehand.gate.fields import Field

#: "waiting" means for the user, or for a page that has the action which the model called.
ChatStatus = Literal["loading", "idle", "running", "waiting"]
#: The first three are those of a call that has no result yet.
StepStatus = Literal["pending", "waiting", "running", "undone", OutcomeStatus]


@dataclass(frozen=True, slots=True)
class Step:
    """One call, as the user sees it. `status` comes from the record, never from the model's words."""

    id: str
    message_id: str
    name: str
    args: Any
    label: str
    status: StepStatus
    reason: str | None = None
    #: What a running action last said of how far it has got.
    progress: StepProgress | None = None
    #: What the model was told of the call, which is JSON text for our own results, and how long it ran.
    result: str | None = None
    duration_ms: int | None = None
    #: Whether `args` are the user's own, and why the user declined the call, if they said.
    edited: bool = False
    user_reason: str | None = None

    to_json = full_json_form


@dataclass(frozen=True, slots=True)
class LaterCall:
    """A later call of the same action, which a question shows too, and which its answer covers."""

    call_id: str
    label: str | None
    args: dict[str, Any]
    fields: list[Field] | None

    to_json = full_json_form


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """What the user is asked.

    `kind` is "approval" for a host's tool, "confirmation" for a page action, and "input" for the model's own question.
    `schema` is that of the answer to an input. For the other two it is that of the arguments, if they can be edited.
    """

    id: str
    kind: Literal["approval", "confirmation", "input"]
    call_id: str
    name: str
    args: Any
    prompt: str
    action_label: str | None = None
    decline_label: str | None = None
    scope: Literal["call", "turn"] = "call"
    preview: list[dict[str, Any]] | None = None
    #: A job's steps in plain words, and the `{columns, rows}` of a job or of a call that changes many records.
    steps: list[str] | None = None
    table: dict[str, Any] | None = None
    #: False if the step cannot be undone.
    undoable: bool | None = None
    expires_at: str | None = None
    schema: dict[str, Any] | None = None
    #: The values that can be edited, if the call's `prepare` has listed them. Otherwise `schema` says which they are.
    fields: list[Field] | None = None
    #: The step's line in the transcript.
    label: str | None = None
    later_calls: tuple[LaterCall, ...] = ()

    @property
    def editable(self) -> bool:
        """Whether the controller's `edit` can change the arguments."""
        return self.kind != "input" and self.schema is not None and self.fields != []

    @property
    def job_rows(self) -> int:
        """How many rows the user can choose among. Only a job has any."""
        return len(self.table["rows"]) if self.kind == "confirmation" and self.steps and self.table else 0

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
            table=approval.table,
            undoable=approval.undoable,
            expires_at=approval.expires_at,
            schema=approval.input_schema,
            fields=approval.fields,
            label=approval.label,
        )

    def to_json(self) -> dict[str, Any]:
        return full_json_form(self) | {"editable": self.editable}


@dataclass(frozen=True, slots=True)
class Retrying:
    """A request to the model has failed with `message`, and is being sent again. `attempt` counts the failures."""

    attempt: int
    message: str

    to_json = json_form
