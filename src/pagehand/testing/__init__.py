"""Help for testing code that uses pagehand. pytest imports this package at every start, so each name loads on use."""

from typing import TYPE_CHECKING

from pagehand._shared.on_demand import offer_on_demand

if TYPE_CHECKING:
    from pagehand.testing.attachment_contract import check_attachments as check_attachments
    from pagehand.testing.contracts import check_approvals as check_approvals, check_storage as check_storage
    from pagehand.testing.driver import PageDriver as PageDriver
    from pagehand.testing.scripted_model import ScriptedModel as ScriptedModel
    from pagehand.testing.scripted_transport import ScriptedTransport as ScriptedTransport


_ON_DEMAND = {
    "attachment_contract": "check_attachments",
    "contracts": "check_approvals check_storage",
    "driver": "PageDriver",
    "scripted_model": "ScriptedModel",
    "scripted_transport": "ScriptedTransport",
}
__getattr__ = offer_on_demand(__name__, _ON_DEMAND)
