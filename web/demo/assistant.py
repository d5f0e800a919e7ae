"""Mounts the panel: on the demo's server if that has a model, and otherwise on the stand-in, in this page.

Both of the demo's pages run this.
"""

from asyncio import ensure_future
from pathlib import Path
from typing import Any

import js
from pyodide.ffi.wrappers import add_event_listener
from pyodide.http import pyfetch

from pagehand.assistant import AssistantController
from pagehand.browser import get_shared_action_runtime, mount_assistant

CONTEXT = {
    "appKey": "relay-suppliers" if "suppliers" in js.location.pathname else "relay",
    "systemPromptFragment": "You operate Relay, a console for webhook integrations.",
    "currentPage": "console",
    "identity": {"userId": "visitor"},
}


async def connection(config: dict[str, str]) -> dict[str, Any]:
    if "endpoint" in config:
        return {"endpoint": config["endpoint"]}
    source = await (await pyfetch("stand_in.py")).bytes()
    Path("stand_in.py").write_bytes(source)  # noqa: ASYNC240 - the page's files are in memory
    from stand_in import StandIn

    return {"model": StandIn(), "context": CONTEXT}


def offer_requests(group: Any, controller: AssistantController) -> None:
    def show_if_busy() -> None:
        # A send is refused meanwhile. `disabled` would drop the keyboard's focus.
        group.ariaDisabled = "true" if controller.state.status in ("loading", "running") else "false"

    async def request(offer: Any) -> None:
        if (name := offer.getAttribute("data-file")) and controller.state.status == "idle":
            await controller.attach(name, await (await pyfetch(name)).bytes())
        await controller.send(offer.value)

    controller.subscribe(show_if_busy)
    show_if_busy()
    for offer in group.children:
        add_event_listener(offer, "click", lambda event: ensure_future(request(event.target)))


async def start() -> None:
    config = await (await pyfetch("config.json")).json()
    slots = {node.id: node for node in js.document.getElementById("slots").content.children}
    if "endpoint" in config:
        slots["header"].querySelector("small").textContent = config["model"]
    panel = mount_assistant(
        "#assistant",
        runtime=get_shared_action_runtime(),
        ask_user=True,
        header=slots["header"],
        empty_state=slots["welcome"],
        composer=slots["requests"],
        **await connection(config),
    )
    offer_requests(slots["requests"], panel.controller)
    js.document.getElementById("loading").remove()


await start()  # noqa: F704 - a page's program may await at its top level
