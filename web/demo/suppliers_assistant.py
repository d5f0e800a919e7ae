"""Mounts the panel on the page that registers nothing. Its only actions come from the tag's `data-page-actions`."""

import json
from asyncio import ensure_future
from pathlib import Path
from typing import Any

import js
from pyodide.ffi.wrappers import add_event_listener
from pyodide.http import pyfetch

from pagehand.browser import get_shared_action_runtime, mount_assistant

CONTEXT = {
    "appKey": "relay-suppliers",
    "systemPromptFragment": "You help with a list of suppliers.",
    "currentPage": "suppliers",
    "userPermissions": [],
    "identity": {"userId": "visitor"},
    "toolTransport": {"kind": "in-process"},
}


async def connect_to_stand_in() -> dict[str, Any]:
    source = await (await pyfetch("page_stand_in.py")).bytes()
    Path("page_stand_in.py").write_bytes(source)  # noqa: ASYNC240 - the page's files are in memory
    from page_stand_in import PageStandIn

    return {"model": PageStandIn(), "context": CONTEXT}


async def start() -> None:
    config = json.loads(await (await pyfetch("config.json")).text())
    connection = {"endpoint": config["endpoint"]} if "endpoint" in config else await connect_to_stand_in()
    slots = {node.id: node for node in js.document.getElementById("slots").content.children}
    if "endpoint" in config:
        slots["header"].querySelector("small").textContent = config["model"]
    js.document.getElementById("loading").remove()
    panel = mount_assistant(
        "#assistant",
        runtime=get_shared_action_runtime(),
        header=slots["header"],
        empty_state=slots["welcome"],
        composer=slots["requests"],
        **connection,
    )
    for offer in slots["requests"].children:
        add_event_listener(offer, "click", lambda event: ensure_future(panel.controller.send(event.target.value)))


await start()  # noqa: F704 - a `data-main` program may await at its top level
