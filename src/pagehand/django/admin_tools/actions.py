"""`admin_action`: one of the actions above the admin's list, posted to that list as a browser posts it."""

from typing import Any
from urllib.parse import urlencode, urlsplit

from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db import router, transaction

from pagehand._shared.secrets import mask_secrets
from pagehand.actions import ActionError, Draft
from pagehand.assistant import ToolContext
from pagehand.django.admin_tools import card, records, shown
from pagehand.django.admin_tools.find import changelist
from pagehand.django.admin_tools.visit import Visit
from pagehand.messages import gettext, ngettext

#: A longer list of keys would make an address that some servers refuse.
_MOST_IN_A_LINK = 100


def actions_of(visit: Visit) -> dict[str, str]:
    """The words for each action that this user has. Deleting is left to `admin_delete`, whose card says more."""
    choices = visit.admin.get_action_choices(visit.request("changelist"))
    return {name: str(words) for name, words in choices if name not in ("", "delete_selected")}


def prepare(visit: Visit, args: dict[str, Any], ctx: ToolContext) -> Draft:
    """Nobody can tell what an action will do, so the card names it and its records."""
    action, found = _check(visit, args)
    count, names = len(found), [shown.name_of(record)[:100] for record in found]
    return Draft(
        label=ngettext("“{action}” on {count} record", "“{action}” on {count} records", count, action=action),
        prompt=ngettext(
            "Run “{action}” on {count} record?", "Run “{action}” on {count} records?", count, action=action
        ),
        table=card.table_of_names(names),
        fields=[],
        undoable=False,
        basis=records.digest(records.states(visit.model, args["pks"])),
    )


def run(visit: Visit, args: dict[str, Any], ctx: ToolContext) -> dict[str, Any]:
    """An action that answers with a page or a file has no effect here, and is handed to the user."""
    with records.one_transaction(visit.model, args["pks"]):
        action, found = _check(visit, args)
        if records.digest(before := records.states(visit.model, args["pks"])) != ctx.basis:
            raise ActionError("These records changed after the user was asked", reason="stale")
        keys = [str(record.pk) for record in found]
        posted = {"action": [args["action"]], "index": ["0"], "select_across": ["0"], ACTION_CHECKBOX_NAME: keys}
        request, response = _post(visit, posted)
        if not (target := response.headers.get("location")):
            transaction.set_rollback(True, using=router.db_for_write(visit.model))
            query = f"?{urlencode({'pk__in': ','.join(keys)})}" if len(keys) <= _MOST_IN_A_LINK else ""
            note = f"It needs a page of its own. Give the user the link, to tick the records and choose “{action}”."
            return {"done": False, "note": note, "link": visit.url("changelist") + query}
        messages = list(visit.messages)
        is_back_at_list = urlsplit(target).path in ("", ".", visit.url("changelist"))
        is_done = is_back_at_list and not any(each.level_tag in ("warning", "error") for each in messages)
        # Most actions write nothing into the History themselves.
        after, logged = records.states(visit.model, keys), {str(record.pk) for record in visit.logged}
        unlogged = [(record, key) for record, key in zip(found, keys, strict=True) if key not in logged]
        for record, key in unlogged:
            if is_done or before.get(key) != after.get(key):
                visit.admin.log_change(request, record, gettext("Ran “{action}”.", action=action))
        ctx.signal.raise_if_aborted()
    said = [mask_secrets(f"{each.level_tag}: {shown.text_of(each.message)}") for each in messages[:20]]
    further = {"note": "It leads to a page, where the user may have to finish it.", "link": mask_secrets(target)}
    return {"done": is_done, "said": said} | ({} if is_back_at_list else further)


def _post(visit: Visit, posted: dict[str, list[str]]) -> tuple[Any, Any]:
    """The request that reached the action, and the list's answer to it."""
    reached, respond = [], visit.admin.response_action

    def response_action(request: Any, *arguments: Any, **keywords: Any) -> Any:
        reached.append(request)
        return respond(request, *arguments, **keywords)

    visit.admin.response_action = response_action
    # Some lists send a bare address on to a default filter, and that redirect must not pass for the action's.
    for query in ({}, {"p": ["1"]}):
        response = visit.call_view("changelist", visit.request("changelist", get=query, post=posted))
        if reached:
            return reached[0], response
    raise ActionError("The admin's list did not take the action")


def _check(visit: Visit, args: dict[str, Any]) -> tuple[str, list[Any]]:
    queryset, actions = changelist(visit).queryset, actions_of(visit)
    if args["action"] not in actions:
        raise ActionError(
            f"This user has no such action. Beside admin_delete there are: {', '.join(actions) or 'none'}"
        )
    found = list(queryset.filter(pk__in=records.valid_keys(visit.model, args["pks"])))
    if missing := set(map(str, args["pks"])) - {str(record.pk) for record in found}:
        raise ActionError(f"The admin's list has no record with the pk {min(missing)!r:.80}")
    return actions[args["action"]], found
