"""Our own modal dialogs, which stand above everything on the page."""

from typing import Any

import js

from pagehand.browser._ffi.bridge import Owner, host
from pagehand.browser._ui.dom import button, element, shadow_host
from pagehand.messages import gettext


def show_modal(owner: Owner, dialog: Any, *stylesheets: str) -> None:
    """Show a `<dialog>` until `owner` is freed."""
    node = shadow_host(
        "pagehand-confirm", owner, "theme", "controls", "values", "question", "forms", *stylesheets, "confirm"
    )
    node.shadowRoot.append(dialog)
    js.document.documentElement.append(node)
    owner.on_free(host.guardPageUnderModal())
    owner.on_free(lambda: dialog.close())  # Closing, unlike removing, gives the focus back.
    dialog.showModal()


def show_in_full(owner: Owner, title: str, content: Any) -> None:
    """Give a table all the room that the screen has. When the user closes it, `owner` is freed."""
    close = button("secondary", gettext("Close"), autofocus="")
    heading = element("header", "", element("h2", "", title, id="title"), close)
    dialog = element("dialog", "whole", heading, content, aria_labelledby="title")
    show_modal(owner, dialog)
    owner.listen(close, "click", lambda _: dialog.close())
    owner.listen(dialog, "close", lambda _: owner.free())
    owner.listen(dialog, "cancel", host.spendGesture)  # A held Escape would go on to close the page's own dialog.
