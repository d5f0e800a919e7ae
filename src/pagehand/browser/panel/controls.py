"""Controls that several parts of the panel share."""

from typing import Any

from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.values import or_none
from pagehand.browser._ui.dom import button, element, icon
from pagehand.browser._ui.keys import is_key as is_key, keep_typing_inside as keep_typing_inside

CROSS_ICON = "M6 6l12 12M18 6 6 18"


def icon_button(path: str, label: str, **attributes: str | None) -> Any:
    """A small button that shows only an icon. `label` is its name and its tooltip."""
    return button("tool", icon(path), aria_label=label, title=label, **attributes)


def aside(text: str) -> Any:
    """A remark of the panel's own, among the messages."""
    return element("p", "aside", element("bdi", "", text))


def set_text(node: Any, text: str) -> None:
    """For a live region, which a screen reader would read again if it were given the same text."""
    if node.textContent != text:
        node.textContent = text


def ignore_repeated_presses(owner: Owner, root: Any) -> None:
    """Within a shadow root, drop the second click of a double click on a button, and the repeats of a held Enter.

    A press changes what is under the pointer or has the focus: a bin icon becomes "Delete for good", a card gives way
    to the next, and the focus returns to a text field that holds a draft. The rest of the gesture must not press that.
    """

    def drop(event: Any) -> None:
        if root.contains(event.target):  # The host's own nodes, which show through slots, are left alone.
            event.preventDefault()
            event.stopPropagation()

    def on_click(event: Any) -> None:
        if getattr(event, "detail", 0) > 1 and or_none(event.target.closest("button")) is not None:
            drop(event)

    def on_key(event: Any) -> None:
        is_new_line = getattr(event, "shiftKey", False) and event.target.localName == "textarea"
        if getattr(event, "repeat", False) and event.key == "Enter" and not is_new_line:
            drop(event)

    owner.listen(root, "click", on_click, capture=True)
    owner.listen(root, "keydown", on_key, capture=True)
