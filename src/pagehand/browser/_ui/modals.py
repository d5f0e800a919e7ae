"""Keeping our elements usable while the page has a modal open. `floating.js` and `modals.js` in `web/loader` do it.

It is in JavaScript because the launcher needs the same before Python has started. Every element that `shadow_host`
makes is already shielded from a modal's focus trap, and from its closing on Escape or a press outside.
"""

from typing import Any

from pagehand.browser._ffi.bridge import Owner, host


def float_above_modals(owner: Owner, node: Any, layer: Any) -> None:
    """Put `node` on the page, and keep `layer`, in its shadow root, above everything until `owner` is freed."""
    owner.on_free(host.floatAboveModals(node, layer))


def lift_above_modals(owner: Owner, node: Any) -> None:
    """Draw `node`, which is in a container of the site's, above a modal's backdrop wherever that hides no control."""
    owner.on_free(host.liftAboveModals(node))


def is_blocked_by_modal(node: Any) -> bool:
    """Whether a question shown in `node` could not be answered now, and so must be asked in a dialog."""
    return bool(host.isBlockedByModal(node))
