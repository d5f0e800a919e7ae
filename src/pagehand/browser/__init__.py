"""The parts that need a page. This is the only package that imports `js`."""

from typing import TYPE_CHECKING, Any

from pagehand._shared.on_demand import import_name

# The bridge comes first, so that an import on CPython fails with its plain message.
from pagehand.browser._ffi import bridge  # noqa: F401

# isort: split
from pagehand.browser._adapters.webmcp import expose_to_web_mcp
from pagehand.browser._ffi.shared_runtime import get_shared_action_runtime, reset_shared_action_runtime
from pagehand.browser._ui.confirm import create_dom_confirm
from pagehand.browser._ui.feedback import create_dom_feedback

if TYPE_CHECKING:
    from pagehand.browser._adapters.fetch import FetchClient
    from pagehand.browser._adapters.indexeddb import IndexedDbDatabase
    from pagehand.browser._ui.inspector import mount_inspector
    from pagehand.browser.page import create_page_actions, create_page_helpers
    from pagehand.browser.panel.connection.create import create_assistant
    from pagehand.browser.panel.mount import Panel, mount_assistant
    from pagehand.page.helpers import PageHelpers
    from pagehand.page.steps import PageStep

# Imported on first use, so that a page with only actions does not carry them.
_ON_DEMAND = {
    "FetchClient": "_adapters.fetch",
    "IndexedDbDatabase": "_adapters.indexeddb",
    "PageHelpers": "page",
    "PageStep": "page",
    "Panel": "panel.mount",
    "create_assistant": "panel.connection.create",
    "create_page_actions": "page",
    "create_page_helpers": "page",
    "mount_assistant": "panel.mount",
    "mount_inspector": "_ui.inspector",
}

__all__ = [
    "FetchClient",
    "IndexedDbDatabase",
    "PageHelpers",
    "PageStep",
    "Panel",
    "create_assistant",
    "create_dom_confirm",
    "create_dom_feedback",
    "create_page_actions",
    "create_page_helpers",
    "expose_to_web_mcp",
    "get_shared_action_runtime",
    "mount_assistant",
    "mount_inspector",
    "reset_shared_action_runtime",
]


def __getattr__(name: str) -> Any:
    return import_name(__name__, name, _ON_DEMAND)
