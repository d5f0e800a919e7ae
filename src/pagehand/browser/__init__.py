"""The parts that need a page. This is the only package that imports `js`."""

from pagehand.browser import bridge  # noqa: F401 - first, for its plain message on CPython
from pagehand.browser.confirm import create_dom_confirm
from pagehand.browser.feedback import create_dom_feedback
from pagehand.browser.shared import get_shared_action_runtime, reset_shared_action_runtime

__all__ = ["create_dom_confirm", "create_dom_feedback", "get_shared_action_runtime", "reset_shared_action_runtime"]
