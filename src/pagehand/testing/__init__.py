"""Help for testing code that uses pagehand. pytest imports this package at every start, so each name loads on use."""

from typing import TYPE_CHECKING, Any

from pagehand._shared.on_demand import import_name

if TYPE_CHECKING:
    from pagehand.testing.attachment_contract import check_attachments
    from pagehand.testing.contracts import check_approvals, check_storage
    from pagehand.testing.driver import PageDriver
    from pagehand.testing.scripted_model import ScriptedModel
    from pagehand.testing.scripted_transport import ScriptedTransport

__all__ = ["PageDriver", "ScriptedModel", "ScriptedTransport", "check_approvals", "check_attachments", "check_storage"]

_MODULES = {
    "PageDriver": "driver",
    "ScriptedModel": "scripted_model",
    "ScriptedTransport": "scripted_transport",
    "check_approvals": "contracts",
    "check_attachments": "attachment_contract",
    "check_storage": "contracts",
}


def __getattr__(name: str) -> Any:
    return import_name(__name__, name, _MODULES)
