"""The launcher's panel. The button and the window are JavaScript (`web/launcher`), since they come before Python."""

import asyncio
from typing import Any

from pagehand._shared import jsondata
from pagehand.assistant import AssistantController, AssistantState
from pagehand.browser._adapters.navigation import navigation_under_way, watch_navigation
from pagehand.browser._ffi.bridge import Owner, host
from pagehand.browser._ffi.values import python_object_of
from pagehand.browser.panel import js_panel
from pagehand.browser.panel.window.sharing import ScreenSharing

#: A page has one window, which shows one panel at a time.
_latest_panel = Owner()


async def mount_in_window(container: Any, options: Any, on_activity: Any, window: Any) -> Any:
    """Mount a panel, and give its JavaScript object once its conversation has loaded.

    `on_activity` is told "idle", "running", "waiting" or "failed" at each change. The launcher remembers that for the
    next page, which starts Python by itself if a turn is in progress. `window` is what `web/window` makes.
    """
    _latest_panel.free()
    panel = js_panel.mount(container, options)
    controller = python_object_of(panel)
    assert isinstance(controller, AssistantController)
    loaded, reported = asyncio.Event(), None

    def report() -> None:
        nonlocal reported
        if (status := _activity_of(controller.state)) == "loading":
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
    ScreenSharing(_latest_panel, controller, window)
    return panel


def _activity_of(state: AssistantState) -> str:
    if state.status == "waiting" and not state.questions:
        return "running"  # It waits for another tab or page, and not for an answer here.
    return "failed" if state.status == "idle" and state.error else state.status
