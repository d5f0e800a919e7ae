"""The rule: Undo reverses a whole `admin_save` or none of it, and never takes away what anyone has done since.

It goes back through the admin's forms, so the permissions and the site's own code apply as they did to the save. What
it needs is stored with the step, as the arguments of a tool that no model is offered:

    {version, model, changed: [{pk, parts: [{inline, pk, named, before, after}]}], added: [pk], digest, lines}

`before` and `after` hold the fields that differ. A line with no `before` was added. `digest` stands for all that was
added, with all that depended on it then, and `lines` names the added lines by their model.
"""

from collections import defaultdict
from typing import Any

from django.apps import apps
from django.core.exceptions import PermissionDenied, ValidationError

from pagehand.actions import ActionError
from pagehand.assistant import ToolContext
from pagehand.assistant.protocol.errors import refuse_newer
from pagehand.django.admin_tools import delete, records, shown
from pagehand.django.admin_tools.edit import Edit, Editor
from pagehand.django.admin_tools.posting import Stored
from pagehand.django.admin_tools.visit import Visit

TOOL_NAME = "admin_undo"
_VERSION = 1


def can_reverse(edit: Edit) -> bool:
    """False for a change that the user could not take back by hand, or that a form's own field makes elsewhere."""
    return all(
        not part.is_deleted and all(shown.model_field(part.before._meta, name) for name in part.named)
        if part.before
        else part.can_delete
        for part in edit.parts
    )


class Recorder:
    """Saves edits, and notes what the database held before and after. So it sees what `save_model` changes too."""

    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._changed: list[dict[str, Any]] = []
        self._added: list[str] = []
        self._lines: defaultdict[str, list[str]] = defaultdict(list)

    def save(self, edit: Edit) -> Any:
        """Save the edit, and give its record."""
        befores = [part.before and records.state_of(part.before, part.named) for part in edit.parts]
        record = edit.save()
        if edit.parts[0].before is None:
            self._added.append(str(record.pk))
            return record
        parts = []
        for part, before in zip(edit.parts, befores, strict=True):
            opts, pk = part.form.instance._meta, str(part.form.instance.pk)
            parts.append(
                {"inline": part.inline, "model": opts.label_lower, "pk": pk, "named": part.named, "before": before}
            )
            if before is None:
                self._lines[opts.label_lower].append(pk)
        self._changed.append({"pk": str(record.pk), "parts": parts})
        return record

    def to_json(self) -> dict[str, Any]:
        """Call this once all are saved, since saving one record may change another."""
        for part in (part for row in self._changed for part in row["parts"] if part["before"] is not None):
            before, after = part["before"], _state_now(part)
            part["before"] = {name: value for name, value in before.items() if after.get(name) != value}
            part["after"] = {name: after.get(name) for name in part["before"]}
        stored = {"version": _VERSION, "model": self._visit.opts.label_lower, "changed": self._changed}
        stored |= {"added": self._added, "lines": self._lines}
        return stored | {"digest": _digest_of_added(self._visit, stored)}


def run(visit: Visit, stored: dict[str, Any], ctx: ToolContext) -> None:
    """Check and reverse under one lock."""
    refuse_newer("The version of this step's reversal", stored["version"], _VERSION)
    parts = [part for row in stored["changed"] for part in row["parts"]]
    changed = [part for part in parts if part["before"] is not None]
    with records.one_transaction(visit.model, [*stored["added"], *(row["pk"] for row in stored["changed"])]):
        for line in (part for part in parts if part["inline"]):
            records.lock(apps.get_model(line["model"]), [line["pk"]])
        is_as_left = all(part["after"].items() <= _state_now(part).items() for part in changed)
        if not is_as_left or _digest_of_added(visit, stored) != stored["digest"]:
            raise ActionError("Someone has changed these records since, or made another depend on one", reason="stale")
        try:
            editor = Editor(visit, [], is_saving=True)
            for row in reversed(stored["changed"]):
                editor.check(_row_back(row)).save()
                ctx.signal.raise_if_aborted()
            if stored["added"]:
                delete.remove(visit, delete.check(visit, stored["added"]).records)
        except (ValidationError, ActionError) as refusal:
            raise PermissionDenied(f"The admin does not let this user go back: {refusal}") from None
        for part in changed:
            _restore_exactly(part)
        ctx.signal.raise_if_aborted()


def _state_now(part: dict[str, Any]) -> records.State:
    return records.states(apps.get_model(part["model"]), [part["pk"]], part["named"]).get(part["pk"], {})


def _digest_of_added(visit: Visit, stored: dict[str, Any]) -> str:
    lines = [(apps.get_model(label), pks) for label, pks in stored["lines"].items()]
    return records.digest_with_dependents([(visit.model, stored["added"]), *lines])


def _row_back(stored: dict[str, Any]) -> dict[str, Any]:
    """The row that a person would enter to go back."""
    row: dict[str, Any] = {}
    for part in stored["parts"]:
        model, before, values = apps.get_model(part["model"]), part["before"], {"pk": part["pk"]}
        if before is None:
            values["delete"] = True
        else:
            values |= {
                name: Stored(records.value_in(model, name, before[name])) for name in part["named"] if name in before
            }
        if part["inline"]:
            row.setdefault(part["inline"], []).append(values)
        else:
            row |= values
    return row


def _restore_exactly(part: dict[str, Any]) -> None:
    """A form rounds some values, and cannot reach those that the site's own code had set during the save."""
    model, now = apps.get_model(part["model"]), _state_now(part)
    columns = {
        field.attname: records.value_in(model, field.name, part["before"][field.name])
        for field in model._meta.concrete_fields
        if part["before"].get(field.name, now.get(field.name)) != now.get(field.name)
    }
    if columns:
        records.stored(model).filter(pk=part["pk"]).update(**columns)
