"""What the script tag asks of Python, in `web/loader/tag/script-tag.js` and `web/launcher`."""

from collections.abc import Callable
from typing import Any

from pagehand.browser._ffi.parts import import_if_fetched
from pagehand.browser._ffi.shared_runtime import shared_runtime_with_fallbacks
from pagehand.browser._ui.feedback import create_dom_feedback
from pagehand.messages import gettext


def _banner() -> dict[str, str]:
    return {
        "acting": gettext("The assistant is working on this page"),
        "done": gettext("Done"),
        "cancel": gettext("Stop"),
    }


def _bring_feedback() -> None:
    """Have the shared runtime show the assistant's steps, unless the site chooses a feedback of its own."""
    shared_runtime_with_fallbacks(feedback=create_dom_feedback(banner=_banner), controlled_region="body")


async def _mount_in_window(*arguments: Any) -> Any:
    from pagehand.browser.launcher import mount_in_window

    await import_if_fetched("engine")
    return await mount_in_window(*arguments)


METHODS: dict[str, Callable[..., object]] = {
    "sharedRuntimeOfTag": shared_runtime_with_fallbacks,
    "bringFeedback": _bring_feedback,
    "mountInWindow": _mount_in_window,
}
