"""`admin_save`. The rule: all rows are saved, exactly as the card showed them, or none is."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from django.core.exceptions import NON_FIELD_ERRORS, PermissionDenied, ValidationError
from django.db import IntegrityError
from django.utils import formats, timezone
from django.utils.text import capfirst

from pagehand._shared import jsondata
from pagehand.actions import ActionError, Draft
from pagehand.assistant import ToolContext
from pagehand.django import background
from pagehand.django.admin_tools import card, card_fields, records, shown, undo
from pagehand.django.admin_tools.card import Entry
from pagehand.django.admin_tools.edit import Edit, Editor, Part
from pagehand.django.admin_tools.posting import choices_of
from pagehand.django.admin_tools.visit import Visit
from pagehand.gate.fields import Field
from pagehand.messages import gettext, ngettext

_MOST_PROBLEMS = 20
_MOST_LINKS = 10
#: The fields are stored with the card, and each lists its choices.
_MOST_ROWS_TO_EDIT, _MOST_FIELD_CHARACTERS = 50, 300_000
_CHANGED = "Someone has changed these records, or what they refer to, since the user was asked. Nothing was saved"


def prepare(visit: Visit, args: dict[str, Any], ctx: ToolContext) -> Draft:
    """Check every row, and write nothing. Each row that fails is named."""
    rows = _rows_of(args, ctx)
    editor, found = Editor(visit, rows, is_saving=False), _found(visit, rows)
    entries: list[Entry] = []
    problems: list[ActionError] = []
    fields: list[Field] = []
    taken: dict[object, int] = {}
    is_undoable, count, can_delete = True, 0, bool(visit.admin.has_delete_permission(visit.request("changelist")))
    for number, row in enumerate(rows, 1):
        ctx.signal.raise_if_aborted()
        try:
            with _naming(visit, number, row), records.rolled_back(visit.model):
                edit = editor.check(row)
                _check_unique(edit.parts[0].form.instance, number, taken)
        except ActionError as problem:
            problems.append(problem)
            continue
        if own := _entries_of(edit):
            entries += own
            count += 1
            if "rows" in args and len(rows) <= _MOST_ROWS_TO_EDIT:
                fields += card_fields.fields_of(edit, row, ["rows", number - 1], _names_of(edit))
            is_undoable = is_undoable and (can_delete if edit.parts[0].before is None else undo.can_reverse(edit))
    if problems:
        listed = " ".join(map(str, problems[:_MOST_PROBLEMS]))
        raise _refusal(f"{len(problems)} of {len(rows)} rows failed. {listed}", problems[0].for_user)
    if not entries:
        raise ActionError(gettext("The records have these values already"))
    kind = str(visit.opts.verbose_name_plural).capitalize()
    label, prompt = _words_for(
        kind, count, are_all_new=all(entry.is_new for entry in entries) and all("pk" not in row for row in rows)
    )
    draft = Draft(
        label=label,
        prompt=prompt,
        changes=card.lines_of(entries) if len(entries) <= card.FEW else None,
        table=card.table_of(entries) if len(entries) > card.FEW else None,
        fields=fields if len(jsondata.encode(fields)) <= _MOST_FIELD_CHARACTERS else [],
        undoable=is_undoable,
        basis={"found": found, "shown": records.digest(entries), "undoable": is_undoable},
    )
    try:
        jsondata.dumps(draft)
    except jsondata.JsonError:
        raise ActionError("These rows are too much for one card. Save them in several calls") from None
    return draft


def run(visit: Visit, args: dict[str, Any], ctx: ToolContext) -> dict[str, Any]:
    """Check each row again and save it, under one lock. A row's checks see the rows before it, as by hand."""
    rows, reversal = _rows_of(args, ctx), undo.Recorder(visit)
    entries: list[Entry] = []
    saved: list[Any] = []
    added = 0
    with records.one_transaction(visit.model, (row.get("pk") for row in rows)):
        if _found(visit, rows) != ctx.basis["found"]:
            raise ActionError(_CHANGED, reason="stale")
        editor = Editor(visit, rows, is_saving=True)
        for number, row in enumerate(rows, 1):
            with _naming(visit, number, row, "Nothing was saved. "):
                if own := _entries_of(edit := editor.check(row)):
                    entries += own
                    added += edit.parts[0].before is None
                    saved.append(reversal.save(edit))
            ctx.signal.raise_if_aborted()
        if records.digest(entries) != ctx.basis["shown"]:
            raise ActionError(_CHANGED, reason="stale")
        if ctx.basis["undoable"]:
            ctx.undo_with(undo.TOOL_NAME, reversal.to_json())
    links = [
        {"pk": shown.plain(each.pk), "record": shown.name_of(each), "link": visit.url("change", each.pk)}
        for each in saved[:_MOST_LINKS]
    ]
    said = [shown.text_of(each.message) for each in visit.messages if each.level_tag in ("warning", "error")]
    counts = {"added": added, "changed": len(saved) - added, "unchanged": len(rows) - len(saved)}
    return counts | {"first_records": links} | ({"said": said[:_MOST_PROBLEMS]} if said else {})


def _words_for(kind: str, count: int, *, are_all_new: bool) -> tuple[str, str]:
    """The step's label, and its question."""
    if are_all_new:
        return (
            ngettext("{kind}: add {count} record", "{kind}: add {count} records", count, kind=kind),
            ngettext("{kind}: add {count} record?", "{kind}: add {count} records?", count, kind=kind),
        )
    return (
        ngettext("{kind}: save {count} record", "{kind}: save {count} records", count, kind=kind),
        ngettext("{kind}: save {count} record?", "{kind}: save {count} records?", count, kind=kind),
    )


def _rows_of(args: dict[str, Any], ctx: ToolContext) -> list[dict[str, Any]]:
    if ("rows" in args) == ("rows_from" in args):
        raise ActionError("Give either rows or rows_from")
    rows = args["rows"] if "rows" in args else background.start(ctx.tables.query(args["rows_from"])).result().records()
    if not 0 < len(rows) <= records.MAX_RECORDS:
        raise ActionError(f"There are {len(rows):,} rows, and one call takes 1 to {records.MAX_RECORDS:,}")
    return list(rows)


def _found(visit: Visit, rows: list[dict[str, Any]]) -> str:
    """A digest of the rows, and of the records that they change as those are now."""
    return records.digest([rows, records.states(visit.model, (row.get("pk") for row in rows))])


@contextmanager
def _naming(visit: Visit, number: int, row: dict[str, Any], outcome: str = "") -> Iterator[None]:
    """Say which row has failed."""
    try:
        yield
    except (ValidationError, IntegrityError, ActionError, PermissionDenied) as error:
        first = next((f" ({key} {value!r:.60})" for key, value in row.items() if value not in (None, "")), "")
        which = f"{outcome}Row {number}{first}"
        if isinstance(error, PermissionDenied):
            raise PermissionDenied(f"{which}: {error}") from None
        said = _complaints(visit, error) if isinstance(error, ValidationError) else ""
        for_user = gettext(
            "{label}: {text}",
            label=gettext("Row {row}", row=number),
            text=said or gettext("These values were not accepted."),
        )
        raise _refusal(f"{which}: {_words_of(error).rstrip('.')}.", for_user) from None


def _refusal(for_model: str, for_user: str) -> ActionError:
    error = ActionError(for_model)
    error.for_user = for_user
    return error


def _complaints(visit: Visit, error: ValidationError) -> str:
    """Django has put them in the site's language. Each comes after the label of its field."""
    sentences = []
    for name, said in (error.message_dict if hasattr(error, "error_dict") else {"": error.messages}).items():
        field, text = shown.model_field(visit.opts, name), " ".join(said)
        sentences.append(gettext("{label}: {text}", label=capfirst(field.verbose_name), text=text) if field else text)
    return " ".join(filter(None, sentences))


def _words_of(error: Exception) -> str:
    if isinstance(error, IntegrityError):
        return "the database refused it, for one of its constraints"  # Its own words may quote a hidden record.
    if not isinstance(error, ValidationError):
        return str(error)
    by_field = error.message_dict if hasattr(error, "error_dict") else {NON_FIELD_ERRORS: error.messages}
    lines = (f"{name}: {' '.join(said)}" for name, said in by_field.items() if said)
    return "; ".join(line.removeprefix(f"{NON_FIELD_ERRORS}: ").rstrip(".") for line in lines)


def _check_unique(record: Any, number: int, taken: dict[object, int]) -> None:
    """A form checks a row against the database, which does not hold the rows before it yet."""
    opts = record._meta
    alone = ((field.name,) for field in opts.concrete_fields if field.unique)
    for names in (*alone, *opts.unique_together, *(each.fields for each in opts.total_unique_constraints)):
        values = [record.serializable_value(name) for name in names]
        is_given = not any(value in (None, "") for value in values)
        if is_given and (other := taken.setdefault((tuple(names), repr(values)), number)) != number:
            raise ValidationError(f"row {other} has the same {' and '.join(names)}")


def _entries_of(edit: Edit) -> list[Entry]:
    """What the row changes. That is nothing for a row whose values the record has already."""
    (own, *lines), (name, *names) = edit.parts, _names_of(edit)
    entries = [_entry(name, own)]
    for line, of_line in zip(lines, names, strict=True):
        kind = line.form.instance._meta.verbose_name
        deleted = Entry(
            of_line,
            False,
            {str(kind).capitalize(): (line.before and shown.name_of(line.before), gettext("Deleted"))},
            [],
        )
        entries.append(deleted if line.is_deleted else _entry(of_line, line))
    return [entry for entry in entries if entry.fields or entry.is_new]


def _names_of(edit: Edit) -> list[str]:
    """The name of the row's record, and then of each of its lines. A new line is known by its place on the page."""
    own, *lines = edit.parts
    name = shown.name_of(own.before) if own.before else _name_of_new(own)

    def of_line(line: Part) -> str:
        new = gettext("{name}, no. {number}", name=line.form.instance._meta.verbose_name, number=line.place + 1)
        return shown.name_of(line.before) if line.before else new

    return [name, *(f"{name} › {of_line(line)}" for line in lines)]


def _name_of_new(part: Part) -> str:
    """Its own name may need what only a saved record has, or differ by a default such as the time."""
    first = next((_text(part, name, part.form.cleaned_data.get(name)) for name in part.named), None)
    return (first or str(part.form.instance._meta.verbose_name))[:80]


def _entry(name: str, part: Part) -> Entry:
    form, fields, keys = part.form, {}, list[object]([part.before and part.before.pk])
    for each in part.named:
        field, label = shown.model_field(form.instance._meta, each), str(form[each].label)
        is_column = field and not field.many_to_many
        after: Any = getattr(form.instance, each, None) if is_column else form.cleaned_data.get(each)
        before = form[each].initial if part.before and not is_column else getattr(part.before, each, None)
        if not part.before or each in form.changed_data:
            fields[label if label not in fields else each] = _text(part, each, before), _text(part, each, after)
            keys.append([getattr(one, "pk", None) for one in (after if field and field.many_to_many else [after])])
    return Entry(name, part.before is None, fields, keys)


def _text(part: Part, name: str, value: Any) -> str | None:
    """A value as the user reads it on the card."""
    field = part.form.fields[name]
    if value is None or value == "":
        return None
    if isinstance(value, bool):
        return gettext("Yes") if value else gettext("No")
    if isinstance(words := shown.plain(value), list):
        return ", ".join(sorted(map(str, words)))
    if isinstance(value, Decimal) and (places := getattr(field, "decimal_places", None)) is not None:
        return f"{value:.{places}f}".replace(".", formats.get_format("DECIMAL_SEPARATOR"))
    if isinstance(value, float | date) and not hasattr(field, "choices"):
        # This is how the admin's own form shows it.
        is_moment = isinstance(value, datetime) and timezone.is_aware(value)
        return str(formats.localize_input(timezone.localtime(value) if is_moment else value))
    return str(words if hasattr(field, "queryset") else dict(choices_of(field)).get(str(value), words))
