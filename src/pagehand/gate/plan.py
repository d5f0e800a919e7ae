"""The rule: a card draws a Plan, a yes names that Plan, and a step runs only while its Plan is still true."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from pagehand._shared import jsondata
from pagehand._shared.json_form import json_form
from pagehand.gate.fields import Field, is_field

MAX_DRAFT_BYTES = 5_000_000

#: Why a step needs the user's yes: its policy says so, its `prepare` found that it does, or the user edited it.
#: For a reversal, the press of Undo is that yes.
Why = Literal["policy", "effect", "edited", "undo"]


@dataclass(frozen=True, slots=True)
class Change:
    """One row of a preview: a thing's name, its value now, and its value once the call has run.

    Rows with the same `record` are shown together under that name, each by its `field`, or else by its `label`.
    """

    label: str
    before: Any = None
    after: Any = None
    record: str | None = None
    field: str | None = None

    def to_json(self) -> dict[str, Any]:
        """The row as it is stored, and as JavaScript gets it."""
        return {"label": self.label, "before": None, "after": None} | json_form(self)


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    """What a definition's `prepare` has found out about one call. Its other hooks fill in what this leaves out."""

    #: True asks the user, whatever the policy. False leaves that to the policy.
    asks: bool = False
    label: str | None = None
    prompt: str | None = None
    #: The words on the button that says yes.
    button: str | None = None
    changes: Sequence[Change | Mapping[str, Any]] | None = None
    #: For a step that changes many records: `{columns, rows}`, which the card shows as a table.
    table: Mapping[str, Any] | None = None
    #: For a job: what it does for each of those rows, in plain words.
    steps: Sequence[str] | None = None
    #: False makes the card say that the step cannot be undone.
    undoable: bool | None = None
    #: JSON data that must be the same when the step runs, such as a record's version. The user's page can read it.
    basis: Any = None
    #: The values that the user can edit, which may be none. A card then shows nothing else of the arguments.
    fields: Sequence[Field] | None = None

    @classmethod
    def read(cls, given: object) -> "Draft":
        """A checked copy of what a hook gave: a Draft, or a mapping of its fields."""
        draft = cls(**jsondata.to_data(given, max_bytes=MAX_DRAFT_BYTES))
        if not isinstance(draft.asks, bool) or not isinstance(draft.undoable, bool | None):
            raise TypeError("A draft's asks and undoable must be true or false")
        if not all(isinstance(text, str | None) for text in (draft.label, draft.prompt, draft.button)):
            raise TypeError("A draft's label, prompt and button must be text")
        if draft.changes is not None:
            changes_as_text(draft.changes)
        if draft.table is not None and not _is_table(draft.table):
            raise TypeError("A draft's table must be {columns, rows}, with a cell in each row for each column")
        if draft.steps is not None and not _is_texts(draft.steps):
            raise TypeError("A draft's steps must be a list of texts")
        if draft.fields is not None and not (isinstance(draft.fields, list) and all(map(is_field, draft.fields))):
            raise TypeError("A draft's fields must be a list of {path, label, schema?, record?, value?, required?}")
        return draft


class Plan(NamedTuple):
    """A checked step. Its data is held as JSON text, which no hook can alter."""

    call_id: str
    name: str
    args_json: str
    #: The step's line in the transcript.
    label: str | None = None
    #: What must still be true when it runs.
    basis_json: str | None = None
    #: None if it runs without a question. It then has no card, and so none of the fields below.
    why: Why | None = None
    prompt: str | None = None
    button: str | None = None
    changes_json: str | None = None
    undoable: bool | None = None
    table_json: str | None = None
    steps: tuple[str, ...] | None = None
    fields_json: str | None = None

    @property
    def basis(self) -> Any:
        return None if self.basis_json is None else jsondata.decode(self.basis_json)

    @property
    def changes(self) -> list[Change] | None:
        return None if self.changes_json is None else [Change(**row) for row in jsondata.decode(self.changes_json)]

    @property
    def table(self) -> dict[str, Any] | None:
        return None if self.table_json is None else jsondata.decode(self.table_json)

    @property
    def fields(self) -> list[Field] | None:
        return None if self.fields_json is None else jsondata.decode(self.fields_json)

    def covers(self, now: "Plan") -> bool:
        """Whether a yes to this Plan, or its needing none, also holds for the same call as it is prepared now."""
        return (
            self.why == now.why
            and self.undoable == now.undoable
            and (self.prompt or self.label if self.why else None) in (None, now.prompt or now.label)
            and _same(self.changes_json, now.changes_json)
            and _same(self.table_json, now.table_json)
            and _same(self.basis_json, now.basis_json)
        )


def changes_as_text(given: object) -> str:
    """The rows of a preview, as a Plan holds them. Raises TypeError or JsonError if they are anything else."""
    rows = jsondata.to_data(given)
    if not isinstance(rows, list) or not all(map(_is_change, rows)):
        raise TypeError("A preview must be a list of {label, before, after}")
    return jsondata.dumps([Change(**row).to_json() for row in rows])


def _is_change(row: object) -> bool:
    if not (isinstance(row, dict) and row.keys() <= {"label", "before", "after", "record", "field"}):
        return False
    return isinstance(row.get("label"), str) and all(
        isinstance(row.get(key), str | None) for key in ("record", "field")
    )


def _is_texts(given: object) -> bool:
    return isinstance(given, list) and all(isinstance(text, str) for text in given)


def _is_table(table: Any) -> bool:
    if not (isinstance(table, dict) and _is_texts(table.get("columns")) and isinstance(table.get("rows"), list)):
        return False
    return all(isinstance(row, list) and len(row) == len(table["columns"]) for row in table["rows"])


def _same(left: str | None, right: str | None) -> bool:
    """A stored Plan may have its keys in another order, or 1 for 1.0, so texts that differ are compared as data."""
    return left == right or jsondata.same(jsondata.decode(left or "null"), jsondata.decode(right or "null"))
