"""A recorded call that waits for its owner's decision."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.json_form import json_form
from pagehand.assistant.protocol.errors import refuse_newer
from pagehand.assistant.protocol.fields import Fields, has_passed
from pagehand.assistant.protocol.records import ToolCall
from pagehand.gate.plan import Plan

APPROVAL_VERSION = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Approval:
    """The question that a turn waits on, with the call that a yes would run and the words for its card."""

    id: str
    conversation_id: str
    call: ToolCall
    arguments_canonical: str
    created_at: str
    expires_at: str
    label: str | None = None
    prompt: str | None = None
    action_label: str | None = None
    preview: list[dict[str, Any]] | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)
    #: Present if the user may edit the arguments.
    input_schema: dict[str, Any] | None = None
    #: False if the step cannot be undone.
    undoable: bool | None = None
    #: What must still be true when the step runs.
    basis: Any = None
    table: dict[str, Any] | None = None
    #: The values that can be edited, if the tool's `prepare` has listed them.
    fields: list[Any] | None = None

    def showing(self, plan: Plan) -> "Approval":
        """This approval, with the card and the basis of a Plan."""
        return replace(
            self,
            label=plan.label,
            prompt=plan.prompt,
            action_label=plan.button,
            preview=jsondata.decode(plan.changes_json or "null"),
            undoable=plan.undoable,
            basis=plan.basis,
            table=plan.table,
            fields=plan.fields,
        )

    @property
    def plan(self) -> Plan:
        """The Plan that a yes names."""
        return Plan(
            *(self.call.id, self.call.name, self.arguments_canonical),
            label=self.label,
            basis_json=jsondata.encode(self.basis),
            why="policy",
            prompt=self.prompt,
            button=self.action_label,
            changes_json=jsondata.encode(self.preview),
            table_json=jsondata.encode(self.table),
            undoable=self.undoable,
        )

    @property
    def has_expired(self) -> bool:
        """An agent's question may have no expiry."""
        return bool(self.expires_at) and has_passed(self.expires_at)

    def to_json(self) -> dict[str, Any]:
        return json_form(self) | {"version": APPROVAL_VERSION}

    @classmethod
    def from_json(cls, data: object) -> "Approval":
        fields = Fields(data, "approval")
        refuse_newer("The approval's version", fields.optional("version", int) or 1, APPROVAL_VERSION)
        return fields.read(cls)
