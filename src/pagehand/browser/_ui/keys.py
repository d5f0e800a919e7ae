"""The keys that are pressed in our own fields."""

from collections.abc import Callable
from typing import Any

from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import stop_propagation

# Safari ends a composition before the Enter that confirmed it, and marks that Enter only with this code.
_COMPOSING_KEY_CODE = 229


def keep_typing_inside(owner: Owner, node: Any) -> None:
    """Keep what is typed within `node` from the host's keyboard shortcuts."""
    stop_propagation(owner, node, "keydown", "keyup", "keypress", "beforeinput", "input", "paste")


def is_key(event: Any, key: str) -> bool:
    """Whether the user pressed this key for its own sake, and not to finish composing a character."""
    return getattr(event, "key", None) == key and not event.isComposing and event.keyCode != _COMPOSING_KEY_CODE


def submit_on_enter(owner: Owner, fields: Any, submit: Callable[[], object]) -> None:
    """Enter in a one-line field among `fields` calls `submit`, and what is typed there does not reach the host."""

    def on_key(event: Any) -> object:
        if is_key(event, "Enter") and event.target.localName == "input":
            event.preventDefault()
            return submit()
        return None

    keep_typing_inside(owner, fields)
    owner.listen(fields, "keydown", on_key)
    owner.listen(fields, "submit", lambda event: event.preventDefault())
