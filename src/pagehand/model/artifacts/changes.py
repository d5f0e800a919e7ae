"""Changes to an IFC model that a language model proposes, for a person to review."""

from dataclasses import dataclass, field
from typing import Literal

from pagehand._shared.json_form import json_form
from pagehand.model._digest import canonical_string

Scalar = str | int | float | bool | None

EDITABLE_ATTRIBUTES = ("Name", "Description", "ObjectType", "Tag")


@dataclass(frozen=True, slots=True)
class ChangeTarget:
    """The IFC element to change, and its model where several are open."""

    global_id: str
    model_id: str | None = None

    to_json = json_form


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelChange:
    """One change. `expected` is the value that the proposal saw; apply the change only if that is still there."""

    op: Literal["property.set", "property.delete", "quantity.set", "attribute.set"]
    target: ChangeTarget
    name: str
    expected: Scalar
    #: None only for `property.delete`.
    value: Scalar = None
    pset: str | None = None
    qset: str | None = None
    data_type: str | None = None

    to_json = json_form


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelChangeBatch:
    """Changes that a person accepts or rejects together."""

    title: str
    changes: tuple[ModelChange, ...]
    rationale: str | None = None
    version: Literal[1] = field(default=1, init=False)
    kind: Literal["model.changes"] = field(default="model.changes", init=False)

    to_json = json_form


def change_key(change: ModelChange) -> str:
    """Names the value that a change touches. Setting and deleting one property have the same key."""
    address = {"property": ("p", change.pset), "quantity": ("q", change.qset), "attribute": ("a",)}
    parts = (change.target.model_id, change.target.global_id, *address[change.op.partition(".")[0]], change.name)
    return f"[{','.join('null' if part is None else canonical_string(part) for part in parts)}]"
