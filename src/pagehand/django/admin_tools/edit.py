"""One row of `admin_save`: checked by the admin's own form and inlines, and saved by its own methods."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from django.contrib.admin.utils import flatten_fieldsets
from django.core.exceptions import NON_FIELD_ERRORS, PermissionDenied, ValidationError
from django.utils.text import slugify

from pagehand.django.admin_tools import records, shown
from pagehand.django.admin_tools.find import inlines_of
from pagehand.django.admin_tools.posting import Posted, Poster, Stored
from pagehand.django.admin_tools.related import Related
from pagehand.django.admin_tools.unique import FreeValues
from pagehand.django.admin_tools.visit import Visit


def form_class(visit: Visit, record: Any) -> Any:
    """The form of a record's page, or with None of the page that adds one."""
    request = visit.request("change", record.pk) if record else visit.request("add")
    fields = flatten_fieldsets(visit.admin.get_fieldsets(request, record))
    return visit.admin.get_form(request, record, change=bool(record), fields=fields)


@dataclass
class Part:
    """The record of a row, or one of its lines."""

    #: The fields that the row names.
    named: list[str]
    #: The record as it was, which no form has touched. None for one that is added.
    before: Any
    #: For a line: its inline's name, its place among the forms, and whether it is deleted or could be.
    inline: str | None = None
    place: int = 0
    is_deleted: bool = False
    can_delete: bool = True
    #: The fields to which Undo gives their old values.
    restored: list[str] = field(default_factory=list)
    #: The bound form, once it is made.
    form: Any = field(default=None, repr=False)


class _Page(NamedTuple):
    """The admin's page for one record or for a new one, before anything is typed."""

    request: Any
    form_class: Any
    poster: Poster
    inlines: dict[str, tuple[Any, Any]]


class Editor:
    """Makes the edits of one call. With `is_saving`, it is in a transaction, and locks the lines that it reads."""

    def __init__(self, visit: Visit, rows: Sequence[Mapping[str, Any]], *, is_saving: bool) -> None:
        self._visit, self._is_saving, self._related = visit, is_saving, Related(is_saving=is_saving)
        self._free = FreeValues(visit.model, rows)
        self._page_to_add: _Page | None = None

    def check(self, row: Mapping[str, Any]) -> "Edit":
        """Raises ValidationError, PermissionDenied or ActionError unless the admin would take this row."""
        visit, values = self._visit, {key: value for key, value in row.items() if key != "pk"}
        record = None if row.get("pk") in (None, "") else visit.record(row["pk"])
        page = self._page_of(record)
        given_lines = {name: values.pop(name) for name in page.inlines if name in values}
        posted: Posted = {}
        parts = [Part(page.poster.post(posted, "", values), record)]
        if record is None:
            for name, sources in visit.admin.get_prepopulated_fields(page.request).items():
                if not any(posted.get(name, ())):  # The admin's script fills this in as a person types.
                    posted[name] = [slugify(" ".join(text for each in sources for text in posted.get(each, ())))]
        for name, (formset, inline) in page.inlines.items():
            parts += self._post_lines(posted, record, formset, inline, given_lines.get(name) or [])
        parts[0].restored = [name for name, value in values.items() if isinstance(value, Stored)]
        return Edit(visit, page.form_class, posted, parts, self._validate)

    def _validate(self, form: Any) -> None:
        with self._free.sparing(form.instance):
            self._related.validate(form)

    def _page_of(self, record: Any) -> _Page:
        visit = self._visit
        if record is None:
            self._page_to_add = self._page_to_add or self._open(None, "add", visit.admin.has_add_permission)
            return self._page_to_add
        return self._open(record, "change", lambda request: visit.admin.has_change_permission(request, record))

    def _open(self, record: Any, view: str, is_allowed: Any) -> _Page:
        visit, pk = self._visit, record and record.pk
        if not is_allowed(request := visit.request(view, pk)) or not visit.opens(view, pk):
            raise PermissionDenied(f"The admin does not let this user {view} this {visit.opts.label_lower}.")
        kind, inlines = form_class(visit, record), inlines_of(visit, record)
        if self._is_saving and record:
            for formset, inline in inlines.values():
                records.lock(inline.model, formset.queryset.values("pk"))
        blank = kind(instance=record) if record else kind(initial=visit.admin.get_changeform_initial_data(request))
        return _Page(request, kind, Poster(blank, self._related), inlines)

    def _post_lines(self, posted: Posted, record: Any, formset: Any, inline: Any, given: Any) -> list[Part]:
        name, request = formset.prefix, self._visit.request(*(("change", record.pk) if record else ("add",)))
        if not isinstance(given, list) or not all(isinstance(line, dict) for line in given):
            raise ValidationError({name: "give a list of objects"})
        by_pk = {str(line["pk"]): line for line in given if line.get("pk") is not None}
        new = [line for line in given if line.get("pk") is None]
        forms = [(form, by_pk.get(str(form.instance.pk))) for form in formset.initial_forms]
        if sum(line is not None for _, line in forms) + len(new) < len(given):
            raise ValidationError({name: "each pk must be that of one of this record's lines, and be given once"})
        # The page shows at least `min_num` forms, and offers no more than `max_num`.
        required = max(formset.min_num - len(forms) - len(new), 0)
        forms += [(formset.empty_form, line) for line in [*new, *[None] * required]]
        posted |= {
            f"{name}-TOTAL_FORMS": [str(len(forms))],
            f"{name}-INITIAL_FORMS": [str(formset.initial_form_count())],
        }
        parts = []
        for place, (form, line) in enumerate(forms):
            before = form.instance if place < formset.initial_form_count() else None
            is_deleted = bool(line and line.get("delete") is True)
            verb = "delete" if is_deleted else "change" if before else "add"
            may = getattr(inline, f"has_{verb}_permission")
            if line is not None and (not may(request, record) or (is_deleted and not (before and formset.can_delete))):
                raise PermissionDenied(f"The admin does not let this user {verb} such a line of {name}.")
            values = {key: value for key, value in (line or {}).items() if key not in ("pk", "delete")}
            try:
                named = Poster(form, self._related).post(posted, f"{name}-{place}-", values)
            except ValidationError as problems:
                raise ValidationError({f"{name}.{key}": said for key, said in problems.message_dict.items()}) from None
            posted.pop(f"{name}-{place}-DELETE", None)
            posted |= {f"{name}-{place}-DELETE": ["on"]} if is_deleted else {}
            if line is not None:
                parts.append(Part(named, before, name, place, is_deleted, formset.can_delete))
        if new and len(forms) - sum(part.is_deleted for part in parts) > formset.max_num:
            raise ValidationError({name: f"there can be at most {formset.max_num} lines"})
        return parts


class Edit:
    """A row whose forms are valid. `parts` has its record first, and then the lines that it names."""

    def __init__(
        self, visit: Visit, kind: Any, posted: Posted, parts: list[Part], validate: Callable[[Any], None]
    ) -> None:
        self._visit, self.parts, before = visit, parts, parts[0].before
        self._view, self._pk = "change" if before else "add", before.pk if before else None
        self._request = request = visit.request(self._view, self._pk, post=posted)
        form = parts[0].form = kind(request.POST, request.FILES, instance=before and visit.record(before.pk))
        # Undo may empty a field that the form requires, if it was empty before.
        self._emptied = [name for name in parts[0].restored if not any(posted.get(name, posted.get(f"{name}_0", ())))]
        for name in self._emptied:
            form.fields[name].required = False
        self._formsets, _ = visit.admin._create_formsets(request, form.instance, change=bool(before))
        validate(form)  # The lines are checked against the record as the form leaves it.
        by_name = {formset.prefix: formset for formset in self._formsets}
        for line in parts[1:]:
            line.form = by_name[line.inline].forms[line.place]
        if problems := dict(self._problems()):
            raise ValidationError(problems)

    def save(self) -> Any:
        """Save as the admin's view does, and give the record."""
        visit, admin, request, form = self._visit, self._visit.admin, self._request, self.parts[0].form
        if visit.has_own_view(self._view) and not self._emptied:
            return self._save_by_view()
        is_change = self._pk is not None
        self._keep_unnamed(form, self._formsets)
        form.instance = admin.save_form(request, form, change=is_change)
        admin.save_model(request, form.instance, form, is_change)
        admin.save_related(request, form, self._formsets, is_change)
        message = admin.construct_change_message(request, form, self._formsets, not is_change)
        (admin.log_change if is_change else admin.log_addition)(request, form.instance, message)
        return form.instance

    def _save_by_view(self) -> Any:
        """The site has code of its own in the view, such as one that keeps revisions, so the view does the saving."""
        visit, admin = self._visit, self._visit.admin

        def save_model(request: Any, obj: Any, form: Any, change: bool) -> Any:
            self.parts[0].form = form
            self._keep_unnamed(form, [])
            return type(admin).save_model(admin, request, obj, form, change)

        def save_related(request: Any, form: Any, formsets: Any, change: bool) -> Any:
            for line in self.parts[1:]:
                line.form = next(each for each in formsets if each.prefix == line.inline).forms[line.place]
            self._keep_unnamed(None, formsets)
            return type(admin).save_related(admin, request, form, formsets, change)

        admin.save_model, admin.save_related, entries = save_model, save_related, len(visit.logged)
        try:
            visit.call_view(self._view, self._request, self._pk)
        finally:
            del admin.save_model, admin.save_related
        if len(visit.logged) == entries:
            said = [shown.text_of(each.message) for each in visit.messages if each.level_tag in ("warning", "error")]
            raise ValidationError(" ".join(["The admin's page did not save it.", *said]))
        return self.parts[0].form.instance

    def _keep_unnamed(self, form: Any, formsets: list[Any]) -> None:
        """A form drops a time's microseconds and a text's outer spaces, also from fields that the row does not name."""
        named = {id(part.form): part.named for part in self.parts}
        for each in filter(None, [form, *(line for formset in formsets for line in formset.initial_forms)]):
            for name, old in each.initial.items():
                is_unnamed = (
                    name in each.fields and name not in named.get(id(each), ()) and not each.instance._state.adding
                )
                if (
                    is_unnamed
                    and isinstance(old, str | datetime)
                    and _blurred(old) == _blurred(vars(each.instance).get(name, ...))
                ):
                    setattr(each.instance, name, old)

    def _problems(self) -> Iterator[tuple[str, list[str]]]:
        yield from ((name, list(said)) for name, said in self.parts[0].form.errors.items())
        for formset in self._formsets:
            if not formset.is_valid():
                yield formset.prefix, list(formset.non_form_errors())
                for place, form in enumerate(formset.forms):
                    for name, said in form.errors.items():
                        yield f"{formset.prefix}[{place + 1}].{name}".removesuffix(f".{NON_FIELD_ERRORS}"), list(said)
        for part in self.parts:
            if part.inline and not part.before and not part.form.has_changed():
                yield part.inline, ["the admin skips a new line that has nothing but defaults"]
            if part.before and part.form.instance.pk != part.before.pk:
                yield "pk", ["a record's key cannot be changed"]
            yield from (
                (name, ["only a superuser may change this through the assistant"]) for name in self._gains(part)
            )

    def _gains(self, part: Part) -> list[str]:
        """Django lets whoever may change users give themselves any power. A page's text could ask a model for that."""
        user, record = self._visit.user, part.form.instance
        if getattr(user, "is_superuser", False):
            return []
        guarded = ["is_superuser"]
        if record._meta.concrete_model is user._meta.concrete_model and record.pk == user.pk:
            guarded += ["groups", "user_permissions"]
        elif record._meta.label == "auth.Group" and record.pk and record.user_set.filter(pk=user.pk).exists():
            guarded += ["permissions"]
        return [name for name in guarded if name in part.named and name in part.form.changed_data]


def _blurred(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.replace(microsecond=0)
    return value.strip() or None if isinstance(value, str) else value
