"""One gesture does one thing.

A press changes what is under the pointer or has the focus: a bin icon becomes "Delete for good", a card gives way to
the next, and the focus returns to a text field that holds a draft. The rest of the gesture must not press that too.
"""

from typing import Any

from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.values import or_none


def ignore_repeated_presses(owner: Owner, root: Any) -> None:
    """Within a shadow root, drop the second click of a double click on a button, and the repeats of a held Enter."""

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
