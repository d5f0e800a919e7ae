"""The console's Python actions, and the shared runtime that actions.js adds its own to."""

import json
from collections.abc import Callable
from typing import Annotated, Any

import js
from pyodide.ffi.wrappers import add_event_listener

from pagehand.actions import ActionContext, ActionError, Change, Draft, action
from pagehand.browser import create_dom_confirm, create_dom_feedback, get_shared_action_runtime

runtime = get_shared_action_runtime(
    feedback=create_dom_feedback(banner={"acting": "The assistant is working", "done": "Done", "cancel": "Stop"}),
    confirm=create_dom_confirm(),
    controlled_region="main",
    title_status={"acting": "[Working]", "awaiting_user": "[Needs you]"},
)


def integrations() -> list[dict[str, Any]]:
    return json.loads(js.JSON.stringify(js.relay.integrations()))


def find(integration_id: int) -> dict[str, Any]:
    for integration in integrations():
        if integration["id"] == integration_id:
            return integration
    raise ActionError(f"There is no integration with id {integration_id}", reason="not_found")


def prepare_delete(args: dict[str, Any]) -> Draft:
    doomed = find(args["id"])
    # An edit of the card chooses among the names, and not among ids.
    choices = [{"const": each["id"], "title": each["name"]} for each in integrations()]
    return Draft(
        changes=[Change(doomed["name"], before=doomed["url"], after="deleted")],
        fields=[{"path": ["id"], "label": "Integration", "schema": {"oneOf": choices}, "required": True}],
    )


@action(label="Read the integrations")
def list_integrations(ctx: ActionContext) -> list[dict[str, Any]]:
    """List the connected integrations, with their ids."""
    ctx.feedback.highlight("#rows")
    return integrations()


@action(
    policy="confirm",
    label=lambda args: f"Delete {find(args['id'])['name']}",
    confirm_prompt=lambda args: f"Delete {find(args['id'])['name']}? It will stop receiving events.",
    confirm_label="Delete",
    prepare=prepare_delete,
)
async def delete_integration(id: Annotated[int, "From list_integrations"], ctx: ActionContext) -> dict[str, Any]:
    """Delete one integration."""
    doomed = find(id)
    ctx.feedback.highlight(f"#row-{id}")
    await ctx.feedback.click(f"#row-{id} button")
    ctx.signal.raise_if_aborted()
    ctx.view_signal.raise_if_aborted()
    js.relay.remove(id)
    ctx.undo_with("restore_integration", {"integration": doomed}, expect=False)
    return {"deleted": doomed["name"], "remaining": len(integrations())}


def is_listed(args: dict[str, Any]) -> bool:
    return any(each["id"] == args["integration"]["id"] for each in integrations())


@action(reversal_only=True, current_state=is_listed)
def restore_integration(integration: dict[str, Any]) -> None:
    js.relay.restore(js.JSON.parse(json.dumps(integration)))


disposers: list[Callable[[], None]] = []


def follow_view(_event: object = None) -> None:
    while disposers:
        disposers.pop()()
    if js.document.getElementById("rows"):
        disposers.append(runtime.register([list_integrations, delete_integration, restore_integration]))


add_event_listener(js.window, "viewchange", follow_view)
follow_view()
