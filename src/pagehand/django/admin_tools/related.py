"""Finds the record that a row means by a key or by an exact name, among those that the form's field offers."""

from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import Any

from django import forms
from django.core.exceptions import EmptyResultSet, ValidationError
from django.db import models

from pagehand.django.admin_tools import shown

#: Up to this many choices are read at once. Among more, a name must be the whole of one of the record's fields.
MOST_READ = 20_000
_MOST_CANDIDATES = 10


class Related:
    """Reads each field's choices once for a whole call, so that its time grows in line with its rows.

    With `is_saving`, earlier rows may have changed a record since it was read, so forms fetch their own.
    """

    def __init__(self, *, is_saving: bool) -> None:
        self._is_saving = is_saving
        self._known: dict[object, dict[str, list[Any]] | None] = {}
        self._spelt: dict[object, dict[str, str]] = {}

    def record(self, field: Any, value: object, *, by_key_only: bool) -> Any:
        """Raises ValidationError unless exactly one of the field's choices has this key or name."""
        text, key = str(value), field.to_field_name or "pk"
        index = self._index(field)
        found = self._search(field, text) if index is None else index.get(text, [])
        if by_key_only:
            found = [each for each in found if str(each.serializable_value(key)) == text]
        if len(found) == 1:
            return found[0]
        if not found:
            problem = f"no {field.queryset.model._meta.label_lower} that can be chosen is exactly {text!r:.80}"
            near = None if by_key_only else self._spellings(field).get(_loosely(text))
            raise ValidationError(f"{problem}, but one is {near!r:.80}" if near else problem)
        listed = ", ".join(
            f"{shown.name_of(each)!r} has the key {each.serializable_value(key)}" for each in found[:_MOST_CANDIDATES]
        )
        raise ValidationError(
            f"{text!r:.80} is ambiguous: {listed}. Give the key, under the field's name with _id added"
        )

    def validate(self, form: Any) -> None:
        """As `form.full_clean()`, without the queries whose answer is known. They take a third of a form's time."""
        record, chosen = form.instance, set()
        for name, field in form.fields.items():
            if type(field) is forms.ModelChoiceField:
                if not self._is_saving and (index := self._known.get(_choices_in(field))):
                    field.to_python = partial(_from_index, field, index)
                # The form has just fetched the record, and the model would only ask whether it exists.
                key = shown.model_field(record._meta, name)
                if type(key) is models.ForeignKey and not key.validators and not key.get_limit_choices_to():
                    chosen.add(name)
        if type(record).clean_fields is models.Model.clean_fields:
            record.clean_fields = lambda exclude=(): models.Model.clean_fields(record, {*(exclude or ()), *chosen})
        try:
            form.full_clean()
        finally:
            vars(record).pop("clean_fields", None)

    def _index(self, field: Any) -> dict[str, list[Any]] | None:
        which = _choices_in(field)
        if which not in self._known:
            self._known[which] = None if field.queryset[MOST_READ:].exists() else _by_words(field, field.queryset.all())
        return self._known[which]

    def _spellings(self, field: Any) -> dict[str, str]:
        """How the names are really written, for a row that has one in another case or with other spaces."""
        which = _choices_in(field)
        if which not in self._spelt:
            self._spelt[which] = {_loosely(name): name for name in self._index(field) or ()}
        return self._spelt[which]

    def _search(self, field: Any, text: str) -> list[Any]:
        opts, condition = field.queryset.model._meta, models.Q(pk__in=[])
        key = opts.get_field(field.to_field_name) if field.to_field_name else opts.pk
        with suppress(ValidationError):
            condition |= models.Q(**{key.name: key.to_python(text)})
        for each in opts.concrete_fields:
            if isinstance(each, models.CharField) and not shown.is_secret(each):
                condition |= models.Q(**{each.name: text})
        return _by_words(field, field.queryset.filter(condition)).get(text, [])


def _loosely(name: str) -> str:
    return "".join(name.casefold().split())


def _choices_in(field: Any) -> object:
    """Equal for two forms' fields that offer the same records."""
    query = field.queryset.query
    try:
        return query.model, field.to_field_name, field.label, repr(query.sql_with_params()) if query.where else None
    except EmptyResultSet:
        return None


def _from_index(field: Any, index: dict[str, list[Any]], value: Any) -> Any:
    key = field.to_field_name or "pk"
    known = (each for each in index.get(str(value), ()) if str(each.serializable_value(key)) == value)
    return next(known, None) or forms.ModelChoiceField.to_python(field, value)


def _by_words(field: Any, records: Any) -> dict[str, list[Any]]:
    index = defaultdict(list)
    for record in {each.pk: each for each in records}.values():
        key = record.serializable_value(field.to_field_name or "pk")
        for words in {str(key), str(record), str(field.label_from_instance(record))}:
            index[words].append(record)
    return index
