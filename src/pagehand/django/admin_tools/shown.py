"""What the admin shows a user of a record, and as what. A secret is never among it, even where the admin shows it."""

import functools
import html
import json
from datetime import datetime
from decimal import Decimal
from typing import Any

from django import forms
from django.contrib.admin.utils import flatten_fieldsets, lookup_field
from django.core.exceptions import FieldDoesNotExist, ObjectDoesNotExist
from django.db import models
from django.utils import timezone
from django.utils.html import strip_tags
from django.utils.safestring import SafeData

from pagehand._shared.secrets import MASK, mask_secrets, sounds_secret
from pagehand.django.admin_tools.visit import Visit

_TEXT_FIELDS = (models.CharField, models.TextField, models.BinaryField, models.UUIDField, models.JSONField)
#: In a model such as Token or Session, a field of such a name is the secret itself.
_VAGUE_NAMES = {"key", "value", "code", "hash", "hashed", "digest", "checksum", "data"}
_LEAST_SECRET_CHARS = 8


def model_field(opts: Any, name: object) -> Any:
    """The model's own field of this name, or None."""
    try:
        field = opts.get_field(name) if isinstance(name, str) else None
    except FieldDoesNotExist:
        return None
    return field if isinstance(field, models.Field) else None


def fields_along(opts: Any, lookup: str) -> list[Any]:
    """The fields that a look-up such as `owner__email__endswith` leads through."""
    fields = []
    for part in lookup.split("__"):
        try:
            fields.append(opts.pk if part == "pk" else opts.get_field(part))
        except FieldDoesNotExist:
            break
        if not fields[-1].related_model:
            break
        opts = fields[-1].related_model._meta
    return fields


@functools.cache
def is_secret(field: Any) -> bool:
    """Whether a model's field holds a secret. A date or a choice that only speaks of one does not."""
    if not isinstance(field, _TEXT_FIELDS) or field.choices:
        return False
    model = field.model.__name__
    is_vague = not _VAGUE_NAMES.isdisjoint(field.name.split("_")) and (
        sounds_secret(model) or model.endswith("Session")
    )
    return is_vague or sounds_secret(field.name) or sounds_secret(str(field.verbose_name))


def names_a_secret(opts: Any, name: str, form_field: Any = None) -> bool:
    """As `is_secret`, for a look-up, a column that the admin computes, or a form's field."""
    if form_field and isinstance(form_field.widget, forms.PasswordInput):
        return True
    if fields := fields_along(opts, name):
        return any(map(is_secret, fields))
    return sounds_secret(name) and not isinstance(form_field, forms.ChoiceField | forms.BooleanField)


def by_name(opts: Any, entries: Any) -> dict[str, Any]:
    """The entries of a `list_display` or of fieldsets, which may be functions, by name and without the secrets."""
    named = {each if isinstance(each, str) else each.__name__: each for each in entries}
    hidden = ("action_checkbox", "__str__")
    return {name: each for name, each in named.items() if name not in hidden and not names_a_secret(opts, name)}


def on_its_page(visit: Visit, record: Any) -> dict[str, Any]:
    """What the record's own page shows this user. That is nothing if they may not open it."""
    request = visit.request("change", record.pk)
    if not visit.admin.has_view_or_change_permission(request, record) or not visit.opens("change", record.pk):
        return {}
    return in_fieldsets(visit.admin, request, record)


def in_fieldsets(admin: Any, request: Any, record: Any) -> dict[str, Any]:
    """The fields that a ModelAdmin or an inline lays out, and that have a value outside its form."""
    entries = by_name(admin.opts, flatten_fieldsets(admin.get_fieldsets(request, record)))
    declared = admin.form.declared_fields
    return {
        name: each
        for name, each in entries.items()
        if not names_a_secret(admin.opts, name, declared.get(name))
        and (callable(each) or hasattr(admin, name) or hasattr(admin.model, name) or name not in declared)
    }


def name_of(record: Any) -> str:
    """What the admin calls the record."""
    return _without_secrets(str(record), record)


def value_of(record: Any, entry: Any, admin: Any = None) -> Any:
    """One field or computed column as JSON data, in the form that `admin_save` takes back."""
    field = model_field(record._meta, entry)
    if field and field.many_to_many:
        return list(map(name_of, getattr(record, field.name).all()))
    try:
        value = getattr(record, entry) if field else lookup_field(entry, record, admin)[2]
    except (ObjectDoesNotExist, AttributeError):  # The admin shows a dash for these.
        return None
    if isinstance(field, models.JSONField) and value is not None:
        value = json.dumps(value, cls=field.encoder, ensure_ascii=False)
    value = plain(value)
    return _without_secrets(value, record) if isinstance(value, str) else value


def plain(value: Any) -> Any:
    """Any value as JSON data. A time is in the user's zone, and a number that JSON would round is text."""
    if isinstance(value, models.Model):
        return name_of(value)
    if isinstance(value, list | tuple | models.QuerySet):
        return [plain(each) for each in value]
    if isinstance(value, datetime):
        return (timezone.localtime(value) if timezone.is_aware(value) else value).isoformat(" ", "seconds")
    if isinstance(value, Decimal | int | float) and not isinstance(value, bool):
        number = Decimal(str(value))
        is_exact = number.is_finite() and abs(number) < 10**15 and len(number.normalize().as_tuple().digits) <= 15
        return (float(value) if isinstance(value, Decimal) else value) if is_exact else str(value)
    if isinstance(value, SafeData):
        return text_of(value)
    return value if value is None or isinstance(value, bool) else str(value)


def text_of(markup: object) -> str:
    """The text of a piece of HTML that the admin has written."""
    return html.unescape(strip_tags(str(markup))) if isinstance(markup, SafeData) else str(markup)


def _without_secrets(text: str, record: Any) -> str:
    """A record's name or a computed column may quote one of its secret fields."""
    for field in _secret_fields(record._meta.model):
        if len(secret := str(vars(record).get(field.attname) or "")) >= _LEAST_SECRET_CHARS:
            text = text.replace(secret, MASK)
    return mask_secrets(text)


@functools.cache
def _secret_fields(model: Any) -> list[Any]:
    return list(filter(is_secret, model._meta.concrete_fields))
