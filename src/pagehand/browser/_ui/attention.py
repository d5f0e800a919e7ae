"""The elements of the page that the user should be able to see just now. The launcher's window keeps off them.

Whatever works on an element, asks about it or points at it holds an `Attention` meanwhile.
"""

from collections.abc import Callable
from typing import Any

from pagehand.actions.watching.observers import Channel
from pagehand.browser._ui.geometry import Tracked

#: Hears of each change at once, so the window has moved before a step sends its events.
changes = Channel()
#: By an action's name, what finds the elements that its arguments name. The page actions put theirs here.
finders: dict[str, Callable[[Any], list[Any]]] = {}

_held: dict["Attention", list[Tracked]] = {}


class Attention:
    """One reason to keep some elements in sight."""

    def give_to(self, *targets: Tracked) -> None:
        """These take the place of the ones before, and the first matters most. With none, the attention ends."""
        had_any = _held.pop(self, None)
        if targets:
            _held[self] = list(targets)
        if targets or had_any:
            changes.emit()


def targets() -> list[Tracked]:
    """All that has attention, the latest first."""
    return [target for held in reversed(_held.values()) for target in held]


def targets_of_call(name: str, args: Any) -> list[Tracked]:
    """The elements on this page that a call names."""
    return [Tracked(node) for node in finders[name](args)] if name in finders else []
