"""The parts that need a page. This is the only package that imports `js`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pagehand.browser import bridge  # noqa: F401 - first, for its plain message on CPython
from pagehand.browser.confirm import create_dom_confirm
from pagehand.browser.feedback import create_dom_feedback
from pagehand.browser.shared import get_shared_action_runtime, reset_shared_action_runtime
from pagehand.browser.webmcp import expose_to_web_mcp

if TYPE_CHECKING:
    from pagehand.browser.fetch import FetchClient
    from pagehand.browser.indexeddb import IndexedDbDatabase
    from pagehand.browser.inspector import mount_inspector
    from pagehand.browser.panel.connection import create_assistant
    from pagehand.browser.panel.mount import Panel, mount_assistant

# Imported on first use, so that a page with only actions does not carry them.
_ON_DEMAND = {
    "FetchClient": "fetch",
    "IndexedDbDatabase": "indexeddb",
    "Panel": "panel.mount",
    "create_assistant": "panel.connection",
    "mount_assistant": "panel.mount",
    "mount_inspector": "inspector",
}

__all__ = [
    "FetchClient",
    "IndexedDbDatabase",
    "Panel",
    "create_assistant",
    "create_dom_confirm",
    "create_dom_feedback",
    "expose_to_web_mcp",
    "get_shared_action_runtime",
    "mount_assistant",
    "mount_inspector",
    "reset_shared_action_runtime",
]


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_ON_DEMAND[name]}"), name)
