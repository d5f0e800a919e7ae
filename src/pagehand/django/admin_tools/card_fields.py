"""The fields with which a user edits the rows of `admin_save`, each with the label and the kind of the admin's own."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django import forms

from pagehand.django.admin_tools import shown
from pagehand.django.admin_tools.edit import Edit, Part
from pagehand.django.admin_tools.posting import choices_of, widget_of
from pagehand.gate.fields import Field

#: A longer list is edited as text, in which a related record is given by its name.
_MOST_CHOICES = 100
_FORMATS: dict[Any, str] = {
    forms.SplitDateTimeField: "date-time",
    forms.DateTimeField: "date-time",
    forms.DateField: "date",
    forms.TimeField: "time",
    forms.EmailField: "email",
}


def fields_of(edit: Edit, row: Mapping[str, Any], path: list[str | int], names: Sequence[str]) -> Iterator[Field]:
    """Those of one row, which is at `path` in the arguments. `names` has the name of each of the edit's parts."""
    inlines = {part.inline for part in edit.parts[1:]}
    new_lines = {name: (at for at, line in enumerate(row[name]) if line.get("pk") is None) for name in inlines if name}
    for part, name in zip(edit.parts, names, strict=True):
        if not part.inline:
            own, place = {key: value for key, value in row.items() if key != "pk"}, path
        else:
            keys = [str(line.get("pk")) for line in row[part.inline]]
            at = keys.index(str(part.before.pk)) if part.before else next(new_lines[part.inline])
            own, place = row[part.inline][at], [*path, part.inline, at]
        if not part.is_deleted:
            yield from _fields_of_part(part, own, place, name)


def _fields_of_part(part: Part, values: Mapping[str, Any], path: list[str | int], record: str) -> Iterator[Field]:
    for name in part.named:
        field = part.form.fields[name]
        spellings = name.casefold(), f"{name}_id".casefold(), str(field.label).casefold()
        key = next((key for key in values if key.casefold() in spellings), None)
        if key is not None and not isinstance(field, forms.JSONField):
            schema, value = _kind_of(field, part.form.cleaned_data.get(name), values[key], key.endswith("_id"))
            label = str(part.form[name].label)
            yield Field(path=[*path, key], label=label, record=record, schema=schema, value=value, required=True)


def _kind_of(field: Any, cleaned: Any, given: Any, takes_only_keys: bool) -> tuple[dict[str, Any], Any]:
    """The field's schema, and the row's value as the admin has understood it."""
    if isinstance(field, forms.BooleanField):
        return (
            ({"type": "boolean"}, cleaned)
            if type(field) is forms.BooleanField
            else ({"enum": [True, False, None]}, cleaned)
        )
    if isinstance(field, forms.ChoiceField):
        return _choice_of(field, cleaned, given, takes_only_keys)
    if isinstance(field, forms.IntegerField):
        kind = "number" if isinstance(field, forms.FloatField | forms.DecimalField) else "integer"
        return {"type": [kind, "null"]}, shown.plain(cleaned)
    schema: dict[str, Any] = {"type": "string"}
    if found := next((name for kind, name in _FORMATS.items() if isinstance(field, kind)), None):
        text = str(shown.plain(cleaned) or "")
        # The admin takes a time in the user's own zone, as it shows it.
        return schema | {"format": found}, text[:19].replace(" ", "T") if found == "date-time" else text
    if isinstance(widget_of(field), forms.Textarea):
        schema["format"] = "multiline"
    if getattr(field, "max_length", None):
        schema["maxLength"] = field.max_length
    return schema, given


def _choice_of(field: Any, cleaned: Any, given: Any, takes_only_keys: bool) -> tuple[dict[str, Any], Any]:
    is_many = isinstance(field, forms.ModelMultipleChoiceField | forms.MultipleChoiceField)
    chosen = list(cleaned or ()) if is_many else [] if cleaned in (None, "") else [cleaned]
    if isinstance(field, forms.ModelChoiceField) and not _lists_its_records(field):
        words = list(map(shown.name_of, chosen))
        if takes_only_keys:
            return {}, given
        return (
            ({"type": "array", "items": {"type": "string"}}, words) if is_many else ({"type": "string"}, "".join(words))
        )
    options = [{"const": key, "title": label} for key, label in choices_of(field)]
    keys = [str(field.prepare_value(each)) for each in chosen]
    if is_many:
        return {"type": "array", "items": {"oneOf": options}}, keys
    return {"oneOf": options if field.required else [{"const": ""}, *options]}, "".join(keys)


def _lists_its_records(field: Any) -> bool:
    """A field that searches, or takes a key, does not show the user all that it could refer to. Nor may the card."""
    widget = widget_of(field)
    is_plain = isinstance(widget, forms.Select | forms.RadioSelect | forms.CheckboxSelectMultiple)
    return is_plain and not hasattr(widget, "get_url") and len(field.queryset[: _MOST_CHOICES + 1]) <= _MOST_CHOICES
