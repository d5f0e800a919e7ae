"""The parts that need a page. This is the only package that imports `js`."""

from typing import TYPE_CHECKING

from pagehand._shared.on_demand import offer_on_demand

# The bridge comes first, so that an import on CPython fails with its plain message.
from pagehand.browser._ffi import bridge  # noqa: F401

# isort: split
from pagehand.browser._adapters.webmcp import expose_to_web_mcp as expose_to_web_mcp
from pagehand.browser._ffi.shared_runtime import (
    get_shared_action_runtime as get_shared_action_runtime,
    reset_shared_action_runtime as reset_shared_action_runtime,
)
from pagehand.browser._ui.confirm import create_dom_confirm as create_dom_confirm
from pagehand.browser._ui.feedback import create_dom_feedback as create_dom_feedback

if TYPE_CHECKING:
    from pagehand.browser._adapters.fetch import FetchClient as FetchClient
    from pagehand.browser._adapters.indexeddb import IndexedDbDatabase as IndexedDbDatabase
    from pagehand.browser._ui.inspector import mount_inspector as mount_inspector
    from pagehand.browser.page import (
        create_page_actions as create_page_actions,
        create_page_helpers as create_page_helpers,
    )
    from pagehand.browser.panel.connection.create import create_assistant as create_assistant
    from pagehand.browser.panel.mount import Panel as Panel, mount_assistant as mount_assistant
    from pagehand.page.helpers import PageHelpers as PageHelpers
    from pagehand.page.steps import PageStep as PageStep
    from pagehand.page.writes.traffic import PageRequest as PageRequest

# Imported on first use, so that a page with only actions does not carry them.
_ON_DEMAND = {
    "_adapters.fetch": "FetchClient",
    "_adapters.indexeddb": "IndexedDbDatabase",
    "_ui.inspector": "mount_inspector",
    "page": "PageHelpers PageRequest PageStep create_page_actions create_page_helpers",
    "panel.connection.create": "create_assistant",
    "panel.mount": "Panel mount_assistant",
}
__getattr__ = offer_on_demand(__name__, _ON_DEMAND)
