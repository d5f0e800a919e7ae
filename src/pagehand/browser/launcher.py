"""The launcher's panel. The button and the window are JavaScript (`web/launcher`), since they come before Python."""

import asyncio
from typing import Any

from pagehand._shared import jsondata
from pagehand.assistant import AssistantController
from pagehand.browser._adapters.navigation import navigation_under_way, watch_navigation
from pagehand.browser._ffi.bridge import host
from pagehand.browser._ffi.values import python_object_of
from pagehand.browser.panel import js_panel


async def mount_in_window(container: Any, options: Any, on_activity: Any) -> Any:
    """Mount a panel, and give its JavaScript object once its conversation has loaded.

    `on_activity` is told "idle", "running" or "waiting" at each change. The launcher remembers that for the next page,
    which starts Python by itself if a turn is in progress.
    """
    panel = js_panel.mount(container, options)
    controller = python_object_of(panel)
    assert isinstance(controller, AssistantController)
    loaded, reported = asyncio.Event(), None

    def report() -> None:
        nonlocal reported
        status = controller.state.status
        if status == "loading":
            return
        loaded.set()
        # A page that is being left loses its requests, and that is not the end of the turn.
        is_cut_off = controller.state.error is not None and navigation_under_way()
        if status != reported and not is_cut_off:
            reported = status
            host.notify(on_activity, jsondata.encode(status))

    watch_navigation()
    controller.subscribe(report)
    report()
    await loaded.wait()
    return panel
