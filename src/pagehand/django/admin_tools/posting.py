"""Writes what a browser would post for one form: the values that it shows, and a row's own in the place of some."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

from django import forms
from django.contrib.admin.widgets import RelatedFieldWidgetWrapper
from django.core.exceptions import ValidationError
from django.utils.dateparse import parse_datetime

from pagehand._shared.secrets import MASK
from pagehand.django.admin_tools import shown
from pagehand.django.admin_tools.related import Related

#: The values of a request, by their names in its HTML.
Posted = dict[str, list[str]]

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Stored(NamedTuple):
    """A value as the model's field holds it, which Undo gives in the place of a row's."""

    value: Any


def widget_of(field: Any) -> Any:
    """The field's widget, without the admin's buttons round it."""
    return field.widget.widget if isinstance(field.widget, RelatedFieldWidgetWrapper) else field.widget


def writable(form: Any) -> dict[str, Any]:
    """The fields that a row may name: those that a person can fill in, but for files and secrets."""
    return {
        name: field
        for name, field in form.fields.items()
        if not (field.disabled or field.widget.is_hidden or name == "DELETE" or isinstance(field, forms.FileField))
        and not (field.widget.attrs.get("readonly") or field.widget.attrs.get("disabled"))
        and not shown.names_a_secret(form._meta.model._meta, name, field)
    }


def choices_of(field: Any) -> Iterator[tuple[str, str]]:
    """Each choice's key and label, out of its group."""
    for key, label in getattr(field, "choices", ()):
        for each, words in label if isinstance(label, list | tuple) else [(key, label)]:
            if each not in ("", None):
                yield str(each), shown.name_of(each.instance) if hasattr(each, "instance") else str(words)


class Poster:
    """Fills in one unbound form, as often as there are rows for it."""

    def __init__(self, form: Any, related: Related) -> None:
        self.form, self._related, self.fields = form, related, writable(form)
        # A spreadsheet's columns are named as people name things, so a label will do, in any case of letters.
        self._names = {str(field.label).casefold(): name for name, field in self.fields.items()}
        self._names |= {name.casefold(): name for name in self.fields}

    def post(self, posted: Posted, prefix: str, row: Mapping[str, Any]) -> list[str]:
        """Add the form's values to `posted`, and give the fields that the row names. Raises ValidationError."""
        given, problems = {}, {}
        for key, value in row.items():
            try:
                name, by_key_only = self._field_for(key)
                if name in given:
                    raise ValidationError("this field is given twice")
                # An empty cell leaves a new record with the default.
                if value is not None or not self.form.instance._state.adding:
                    given[name] = self._value(self.fields[name], value, by_key_only)
            except ValidationError as problem:
                problems[key[:80]] = problem
        if problems:
            raise ValidationError(problems)
        for name, field in self.form.fields.items():
            if field.disabled or isinstance(field, forms.FileField):
                continue
            initial = field.prepare_value(self.form.get_initial_for_field(field, name))
            _put(posted, f"{prefix}{name}", widget_of(field), given.get(name, initial))
            if field.show_hidden_initial:
                _put(posted, f"initial-{prefix}{name}", field.hidden_widget(), initial)
        return list(given)

    def _field_for(self, key: str) -> tuple[str, bool]:
        if name := key if key in self.fields else self._names.get(key.casefold()):
            return name, False
        if isinstance(self.fields.get(name := key.removesuffix("_id")), forms.ModelChoiceField):
            return name, True
        raise ValidationError(f"this user cannot set such a field here. There are: {', '.join(self.fields) or 'none'}")

    def _value(self, field: Any, value: Any, by_key_only: bool) -> Any:
        """A row's value, as the field's widget takes it."""
        if isinstance(value, Stored):
            return field.prepare_value(value.value)
        if value is None or value == "":
            return None
        if MASK in str(value):
            raise ValidationError(f"{MASK} stands for something secret, which this would overwrite")
        if isinstance(field, forms.JSONField):
            return value if isinstance(value, str) else json.dumps(value)
        if isinstance(field, forms.ModelMultipleChoiceField | forms.MultipleChoiceField):
            return [self._choice(field, each, by_key_only) for each in _as_list(value)]
        if isinstance(value, dict):
            raise ValidationError("this field takes no object")
        if isinstance(field, forms.ChoiceField):
            return self._choice(field, value, by_key_only)
        if isinstance(field, forms.BooleanField):  # A checkbox would take "no" for a tick.
            if (truth := _TRUTH.get(str(value).strip().lower())) is None:
                raise ValidationError("give true or false")
            return truth
        if isinstance(field, forms.SplitDateTimeField):
            with suppress(ValueError):
                if moment := parse_datetime(str(value)):
                    return moment
            raise ValidationError("give an ISO date and time, such as 2031-05-17 14:30")
        if isinstance(field, forms.IntegerField) and field.localize:
            with suppress(InvalidOperation):  # In some languages the form would read 1.500 as fifteen hundred.
                return Decimal(str(value))
        if isinstance(value, list) and not isinstance(widget_of(field), forms.MultiWidget):
            return ", ".join(map(str, value))
        return value if isinstance(value, list) else str(value)

    def _choice(self, field: Any, value: Any, by_key_only: bool) -> Any:
        if isinstance(field, forms.ModelChoiceField):
            record = self._related.record(field, value, by_key_only=by_key_only)
            return record.serializable_value(field.to_field_name or "pk")
        choices, text = dict(choices_of(field)), str(value)
        meant = [key for key, label in choices.items() if text.casefold() in (key.casefold(), label.casefold())]
        return meant[0] if text not in choices and len(meant) == 1 else text


def _as_list(value: Any) -> list[Any]:
    """A table's cell holds several values as a JSON list, which is how `admin_find` writes them."""
    if isinstance(value, str) and value.startswith("[") and not value.startswith("[["):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return value if isinstance(value, list) else [value]


def _put(posted: Posted, name: str, widget: Any, value: Any) -> None:
    if isinstance(widget, forms.MultiWidget):
        try:
            parts = value if isinstance(value, list | tuple) else widget.decompress(value)
        except (AttributeError, TypeError):
            raise ValidationError({name: f"give a list of this field's {len(widget.widgets)} parts"}) from None
        for suffix, each, part in zip(widget.widgets_names, widget.widgets, parts, strict=False):
            _put(posted, name + suffix, each, part)
    elif isinstance(widget, forms.CheckboxInput):
        posted |= {name: ["on"]} if widget.check_test(value) else {}
    elif isinstance(widget, forms.SelectDateWidget):
        posted[name] = [str(value or "")]
    else:
        written = widget.format_value(value)
        posted[name] = (
            list(map(str, written)) if isinstance(written, list) else ["" if written is None else str(written)]
        )
