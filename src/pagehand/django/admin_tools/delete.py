"""`admin_delete`: the card lists all that the admin's own page would, and only that is deleted."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from django.core.exceptions import PermissionDenied

from pagehand._shared.secrets import mask_secrets
from pagehand.actions import ActionError, Draft
from pagehand.assistant import ToolContext
from pagehand.django.admin_tools import card, records, shown
from pagehand.django.admin_tools.visit import Visit
from pagehand.messages import gettext, ngettext

#: The card names this many records. It counts them all.
_MOST_NAMED = 2000


class Deletion(NamedTuple):
    """The records that were asked for, the name of each that would go, and how many there are of each model."""

    records: list[Any]
    names: list[str]
    counts: dict[str, int]


def prepare(visit: Visit, args: dict[str, Any], ctx: ToolContext) -> Draft:
    """Check the permissions, and list what would go."""
    deletion, kind = check(visit, args["pks"]), str(visit.opts.verbose_name_plural).capitalize()
    count = len(deletion.records)
    question = ngettext(
        "{kind}: delete {count} record, with all that is listed here?",
        "{kind}: delete {count} records, with all that is listed here?",
        count,
        kind=kind,
    )
    totals = [
        ngettext("{kind}: {count} record.", "{kind}: {count} records.", total, kind=name.capitalize())
        for name, total in deletion.counts.items()
        if len(deletion.names) > max(count, card.FEW)
    ]
    return Draft(
        label=ngettext("{kind}: delete {count} record", "{kind}: delete {count} records", count, kind=kind),
        prompt=" ".join([question, *totals]),
        button=gettext("Delete"),
        table=card.table_of_names([name[:200] for name in deletion.names[:_MOST_NAMED]]),
        fields=[],
        undoable=False,
        basis=_basis(visit, deletion),
    )


def run(visit: Visit, args: dict[str, Any], ctx: ToolContext) -> dict[str, Any]:
    """Check again and delete, under one lock."""
    with records.one_transaction(visit.model, args["pks"]):
        if _basis(visit, deletion := check(visit, args["pks"])) != ctx.basis:
            raise ActionError("These records, or what goes with them, changed after the user was asked", reason="stale")
        remove(visit, deletion.records)
        ctx.signal.raise_if_aborted()
    return {"deleted": deletion.counts}


def check(visit: Visit, pks: Iterable[object]) -> Deletion:
    """Raises unless the admin would let this user delete them all."""
    found = list({(record := visit.record(pk, "delete")).pk: record for pk in pks}.values())
    for record in found:
        is_allowed = visit.admin.has_delete_permission(visit.request("delete", record.pk), record)
        if not is_allowed or not visit.opens("delete", record.pk):
            raise PermissionDenied(f"The admin does not let this user delete the record with the pk {record.pk}.")
    names, counts, lacking, protected = visit.admin.get_deleted_objects(found, visit.request("changelist"))
    if lacking:
        raise PermissionDenied(f"This user may not delete what would go too: {', '.join(sorted(map(str, lacking)))}.")
    if protected:
        raise ActionError(f"These protected records depend on them: {'; '.join(list(_flat(protected))[:10])}")
    return Deletion(found, list(_flat(names)), {str(name): count for name, count in dict(counts).items()})


def remove(visit: Visit, found: list[Any]) -> None:
    """Delete each as its own page in the admin does."""
    if not visit.has_own_view("delete"):
        visit.admin.log_deletions(visit.request("changelist"), found)
    for pk in [record.pk for record in found]:
        request, entries = visit.request("delete", pk, post={"post": ["yes"]}), len(visit.logged)
        # It may have gone with an earlier one, or have moved up in a tree.
        if (record := visit.admin.get_object(request, str(pk))) is None:
            continue
        if not visit.has_own_view("delete"):
            visit.admin.delete_model(request, record)
        elif visit.call_view("delete", request, pk) and len(visit.logged) == entries:
            raise ActionError(f"The admin's page did not delete the record with the pk {pk}, so none was deleted")


def _basis(visit: Visit, deletion: Deletion) -> str:
    return records.digest([sorted(deletion.names), records.states(visit.model, (each.pk for each in deletion.records))])


def _flat(names: Iterable[Any]) -> Iterator[str]:
    for each in names:
        yield from _flat(each) if isinstance(each, list) else [mask_secrets(shown.text_of(each))]
