"""`admin_find`: the admin's own list of records, searched, filtered and sorted only by what this user is shown."""

import json
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from django.contrib.admin.exceptions import DisallowedModelAdminLookup
from django.core.exceptions import PermissionDenied

from pagehand.actions import ActionError
from pagehand.assistant import ToolContext
from pagehand.django import background
from pagehand.django.admin_tools import shown
from pagehand.django.admin_tools.visit import Visit
from pagehand.tables.table import MAX_ROWS, MAX_SHOWN_CHARS, Table

#: Without `as`, a model is given no more rows than this.
SHOWN_ROWS = 50
NAME_COLUMN = "record"
#: The pages of this many records tell which fields a model has, since not every record need show the same.
_SAMPLES = 10
#: Unless the site has changed one of these, every record's page shows the same fields.
_PER_RECORD = (
    *("has_view_permission", "has_change_permission", "has_view_or_change_permission", "get_object"),
    *("get_fieldsets", "get_fields", "get_exclude", "get_readonly_fields", "get_form"),
)


def find(visit: Visit, args: dict[str, Any], ctx: ToolContext) -> dict[str, Any]:
    """Give the first rows, and with `as` store them all as a table."""
    whole = changelist(visit)
    listed, filters, order = (
        shown.by_name(visit.opts, whole.list_display),
        args.get("filters", {}),
        args.get("order", []),
    )
    on_pages = on_some_page(visit, whole.root_queryset)
    open_to_all = {"pk", *listed, *filters_of(whole)}
    used = {_path_of(visit, key.removeprefix("-"), whole) for key in [*filters, *order]} - open_to_all
    if refused := sorted(used - on_pages.keys()):
        allowed = ", ".join(sorted(open_to_all | on_pages.keys()))
        raise ActionError(f"The admin does not let this user filter or sort by {refused[0]}. There are: {allowed}")
    if "search" in args and not whole.search_fields:
        raise ActionError("This model has no search. Use filters, such as name__icontains")
    queryset = (
        changelist(visit, filters, args.get("search")).queryset if filters or "search" in args else whole.queryset
    )
    if order:
        if unsortable := [key for key in order if not _is_column(visit, key.removeprefix("-"))]:
            raise ActionError(f"{unsortable[0]} is no column of the database, so sort by it in a query of the table")
        queryset = queryset.order_by(*order, "pk")

    names = [name for name in dict.fromkeys(args.get("fields") or listed) if name not in ("pk", NAME_COLUMN)]
    if not set(names) <= listed.keys() | on_pages.keys():
        on_pages |= on_some_page(visit, queryset)
    reader = _Reader(visit, listed, on_pages, names, used)
    wanted = MAX_ROWS if "as" in args else SHOWN_ROWS
    if (count := queryset.count()) > MAX_ROWS and ("as" in args or reader.may_drop_rows):
        raise ActionError(f"{count:,} records match, and the limit is {MAX_ROWS:,}. Add a filter")
    matches = reader.matches(queryset, ctx)
    rows = [reader.row(*match) for match in islice(matches, wanted)]
    count = len(rows) + sum(1 for _ in matches) if reader.may_drop_rows else count
    notes = ["A cell is empty where the admin does not show this user that record's field."] * reader.has_hidden
    table = Table(["pk", NAME_COLUMN, *names], rows, notes=notes)
    if "as" in args:
        result = background.start(ctx.tables.save(args["as"], table)).result()
    else:
        result = table.summary(SHOWN_ROWS, MAX_SHOWN_CHARS) | {"row_count": count}
    return result | {"link": visit.url("change", "PK").replace("/PK/", "/{pk}/")}


def changelist(visit: Visit, filters: Mapping[str, Any] | None = None, search: str | None = None) -> Any:
    """The `ChangeList` that the admin's own view makes."""
    search_fields = type(visit.admin).get_search_fields(visit.admin, visit.request("changelist"))
    # Searching a secret would give it away, letter by letter.
    searched = [name for name in search_fields if not shown.names_a_secret(visit.opts, name.lstrip("^=@"))]
    visit.admin.get_search_fields = lambda request: searched
    query = {"p": ["1"], **dict(map(_parameter, (filters or {}).items())), **({"q": [search]} if search else {})}
    try:
        response = visit.call_view("changelist", visit.request("changelist", get=query))
    except DisallowedModelAdminLookup as refusal:
        raise ActionError(f"{refusal}. Find the related record first, and filter by its pk") from None
    if found := (getattr(response, "context_data", None) or {}).get("cl"):
        return found
    if filters:
        raise ActionError("The admin did not take these filters. Check their look-ups and their values")
    raise PermissionDenied("The admin shows this user no list of these records.")


def filters_of(changelist: Any) -> dict[str, Any]:
    """The filters beside the list, by the field or the parameter that each is given as."""
    filters = {name: None for name in [changelist.date_hierarchy] if name}
    for spec in changelist.filter_specs:
        filters[getattr(spec, "parameter_name", None) or getattr(spec, "field_path", "")] = spec
    return {name: spec for name, spec in filters.items() if name and not shown.names_a_secret(changelist.opts, name)}


def on_some_page(visit: Visit, queryset: Any) -> dict[str, Any]:
    """What the pages of the first few records show."""
    samples = queryset[: _SAMPLES if _differs_by_record(visit) else 1]
    return {name: entry for record in samples for name, entry in shown.on_its_page(visit, record).items()}


def inlines_of(visit: Visit, record: Any) -> dict[str, tuple[Any, Any]]:
    """The formset and the inline of each set of lines on a record's page, or with None on the page that adds one."""
    request = visit.request("change", record.pk) if record else visit.request("add")
    formsets, inlines = visit.admin._create_formsets(request, record or visit.model(), change=bool(record))
    return {formset.prefix: (formset, inline) for formset, inline in zip(formsets, inlines, strict=True)}


def _differs_by_record(visit: Visit) -> bool:
    return visit.overrides(*_PER_RECORD) or visit.has_own_view("change")


def _path_of(visit: Visit, lookup: str, changelist: Any) -> str:
    """The name under which a look-up must be shown: `owner` for `owner__id__in`, and `owner__email` for its email."""
    if any(getattr(spec, "parameter_name", None) == lookup for spec in changelist.filter_specs):
        return lookup
    fields = shown.fields_along(visit.opts, lookup)
    if fields and getattr(fields[-1], "primary_key", False):
        return "__".join(field.name for field in fields[:-1]) or "pk"
    return "__".join(field.name for field in fields) or lookup


def _is_column(visit: Visit, name: str) -> bool:
    fields = shown.fields_along(visit.opts, name)
    return len(fields) == len(name.split("__")) and not any(each.many_to_many or each.one_to_many for each in fields)


def _parameter(lookup_and_value: tuple[str, Any]) -> tuple[str, list[str]]:
    """A filter as it stands in the list's address."""
    lookup, value = lookup_and_value
    if value is None:
        return f"{lookup.removesuffix('__exact')}__isnull", ["True"]
    texts = [
        str(int(each) if isinstance(each, bool) else each) for each in (value if isinstance(value, list) else [value])
    ]
    if not texts:
        raise ActionError(f"The filter {lookup} has an empty list")
    if not lookup.endswith("__in") or not isinstance(value, list):
        return lookup, texts
    # The admin splits the value of `__in` at commas, and takes a repeated parameter as a choice.
    return (lookup.removesuffix("__in"), texts) if "," in "".join(texts) else (lookup, [",".join(texts)])


class _Reader:
    """Reads the columns `names`. A record whose page hides a field in `used` never matches, which would tell it."""

    def __init__(
        self, visit: Visit, listed: dict[str, Any], on_pages: dict[str, Any], names: list[str], used: set[str]
    ) -> None:
        self._visit, self._listed, self._on_pages, self._names, self._used = visit, listed, on_pages, names, used
        self._inlines = [name for name in names if name not in listed and name not in on_pages]
        known = (
            inlines_of(visit, visit.admin.get_queryset(visit.request("changelist")).first()) if self._inlines else {}
        )
        if unknown := [name for name in self._inlines if name not in known]:
            there_are = ", ".join([*(listed | on_pages), *known])
            raise ActionError(f"The admin does not show this user a field {unknown[0]}. There are: {there_are}")
        self._checks_pages = _differs_by_record(visit) and bool(used or set(names) - listed.keys())
        self.may_drop_rows, self.has_hidden = self._checks_pages and bool(used), False

    def matches(self, queryset: Any, ctx: ToolContext) -> Iterator[tuple[Any, dict[str, Any]]]:
        fields = [field for name in self._names if (field := shown.model_field(self._visit.opts, name))]
        for record in queryset.prefetch_related(*(each.name for each in fields if each.is_relation)).iterator(500):
            ctx.signal.raise_if_aborted()
            on_page = shown.on_its_page(self._visit, record) if self._checks_pages else self._on_pages
            if self._used <= on_page.keys():
                yield record, on_page

    def row(self, record: Any, on_page: dict[str, Any]) -> list[Any]:
        entries = on_page | self._listed
        inlines = inlines_of(self._visit, record) if self._inlines and on_page else {}
        cells = [shown.plain(record.pk), shown.name_of(record)]
        for name in self._names:
            self.has_hidden |= name not in entries and name not in inlines
            if name in entries:
                value = shown.value_of(record, entries[name], self._visit.admin)
            else:
                value = self._lines(record, *inlines[name]) if name in inlines else None
            cells.append(json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value)
        return cells

    def _lines(self, record: Any, formset: Any, inline: Any) -> list[dict[str, Any]]:
        entries = shown.in_fieldsets(inline, self._visit.request("change", record.pk), record)
        return [
            {"pk": shown.plain(line.pk)} | {name: shown.value_of(line, each, inline) for name, each in entries.items()}
            for line in formset.get_queryset()
        ]
