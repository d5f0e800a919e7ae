"""The console's Python actions, and the shared runtime that actions.js adds its own to."""

import json
from collections.abc import Callable
from typing import Annotated, Any

import js
from pyodide.ffi.wrappers import add_event_listener

from pagehand.actions import ActionContext, ActionError, Change, action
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


def preview_delete(args: dict[str, Any]) -> list[Change]:
    doomed = find(args["id"])
    return [Change(doomed["name"], before=doomed["url"], after="deleted")]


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
    preview=preview_delete,
)
async def delete_integration(id: Annotated[int, "From list_integrations"], ctx: ActionContext) -> dict[str, Any]:
    """Delete one integration."""
    doomed = find(id)
    ctx.feedback.highlight(f"#row-{id}")
    await ctx.feedback.click(f"#row-{id} button")
    ctx.signal.raise_if_aborted()
    ctx.view_signal.raise_if_aborted()
    js.relay.remove(id)
    ctx.on_undo(
        lambda: js.relay.restore(js.JSON.parse(json.dumps(doomed))),
        is_current=lambda: all(integration["id"] != id for integration in integrations()),
    )
    return {"deleted": doomed["name"], "remaining": len(integrations())}


disposers: list[Callable[[], None]] = []


def follow_view(_event: object = None) -> None:
    while disposers:
        disposers.pop()()
    if js.document.getElementById("rows"):
        disposers.append(runtime.register([list_integrations, delete_integration]))


add_event_listener(js.window, "viewchange", follow_view)
follow_view()
