"""`admin_describe`: what this user can see and do with one model."""

from itertools import islice
from typing import Any

from django import forms

from pagehand.assistant.protocol.fields import present
from pagehand.django.admin_tools import shown
from pagehand.django.admin_tools.actions import actions_of
from pagehand.django.admin_tools.edit import form_class
from pagehand.django.admin_tools.find import changelist, filters_of, inlines_of, on_some_page
from pagehand.django.admin_tools.posting import choices_of, widget_of, writable
from pagehand.django.admin_tools.visit import Visit

_MOST_CHOICES = 30


def describe(visit: Visit, *, read_only: bool) -> dict[str, Any]:
    """The fields are those of the first records that the user can open. Others may have more, or fewer."""
    admin, request = visit.admin, visit.request("changelist")
    can = [verb for verb in ("view", "add", "change", "delete") if getattr(admin, f"has_{verb}_permission")(request)]
    can = ["view"] if read_only else can
    described: dict[str, Any] = {"model": visit.opts.label_lower, "can": can, "link": visit.url("changelist")}
    add_form = form_class(visit, None)() if "add" in can and visit.opens("add") else None
    to_add = None if add_form is None else _fields_of(add_form)
    if admin.has_view_or_change_permission(request):
        listing = changelist(visit)
        samples = () if read_only else listing.root_queryset[:_MOST_CHOICES]
        sample = next((each for each in samples if admin.has_change_permission(request, each)), None)
        editable = _fields_of(form_class(visit, sample)(instance=sample)) if sample else {}
        if not samples:  # With no record to open, only the form that adds one can say what is writable.
            editable = to_add or {}
        readable = shown.by_name(visit.opts, listing.list_display) | on_some_page(visit, listing.root_queryset)
        opened = sample or next((each for each in listing.root_queryset[:1] if shown.on_its_page(visit, each)), None)
        described |= present(
            fields={name: _read_only(visit.opts, name) for name in readable} | editable,
            inlines=_inlines(visit, opened) if opened else None,
            search=list(listing.search_fields) or None,
            filters={name: _filter_choices(spec) for name, spec in filters_of(listing).items()} or None,
            actions=None if read_only else actions_of(visit) or None,
        )
    if to_add is not None:
        is_same = all(described.get("fields", {}).get(name) == each for name, each in to_add.items())
        described["fields_to_add"] = list(to_add) if is_same else to_add
        described |= present(defaults=_defaults(add_form), inlines=described.get("inlines") or _inlines(visit, None))
    return described


def _inlines(visit: Visit, record: Any) -> dict[str, Any] | None:
    request = visit.request("change", record.pk) if record else visit.request("add")
    return {
        name: {each: _read_only(inline.opts, each) for each in shown.in_fieldsets(inline, request, record)}
        | _fields_of(formset.empty_form)
        for name, (formset, inline) in inlines_of(visit, record).items()
    } or None


def _defaults(form: Any) -> dict[str, Any] | None:
    """What a new record gets for a field that its row leaves out. One that is worked out each time is not told."""
    initial = {name: field.initial for name, field in writable(form).items() if not callable(field.initial)}
    return {name: shown.plain(value) for name, value in initial.items() if value is not None} or None


def _fields_of(form: Any) -> dict[str, dict[str, Any]]:
    return {name: _field(name, field) for name, field in writable(form).items()}


def _field(name: str, field: Any) -> dict[str, Any]:
    is_related = isinstance(field, forms.ModelChoiceField)
    # A field that searches for its record, or takes a raw key, does not show the user all that there are.
    is_listed = isinstance(widget := widget_of(field), forms.widgets.ChoiceWidget) and not hasattr(widget, "get_url")
    choices = dict(islice(choices_of(field), _MOST_CHOICES + 1)) if is_listed else {}
    label = str(field.label or name.replace("_", " "))
    return present(
        type=type(field).__name__.removesuffix("Field"),
        # A spreadsheet's header is more often the label than the name.
        label=label if label.casefold() != name.replace("_", " ") else None,
        model=field.queryset.model._meta.label_lower if is_related else None,
        required=field.required or None,
        decimals=getattr(field, "decimal_places", None),
        choices=choices if 0 < len(choices) <= _MOST_CHOICES else None,
        help=shown.text_of(field.help_text)[:200] or None,
    )


def _read_only(opts: Any, name: str) -> dict[str, Any]:
    field = shown.model_field(opts, name)
    choices = (
        {str(key): str(label) for key, label in field.flatchoices[:_MOST_CHOICES]} if field and field.choices else None
    )
    return present(type=field and type(field).__name__.removesuffix("Field"), choices=choices, read_only=True)


def _filter_choices(spec: Any) -> dict[str, str] | str:
    if hasattr(spec, "parameter_name") and (choices := getattr(spec, "lookup_choices", None)):
        return {str(key): str(label) for key, label in islice(choices, _MOST_CHOICES)}
    return "any look-up"
