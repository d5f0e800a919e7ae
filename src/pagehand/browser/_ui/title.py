"""The marker in the tab's title. The page's own title is restored exactly, unless the page has set a new one."""

from dataclasses import dataclass
from typing import Any

import js

from pagehand.browser._ffi.bridge import host
from pagehand.browser._ffi.values import or_none


@dataclass
class _Shown:
    label: str
    marked: str
    original: str | None  # None when the page had no <title>.
    cancel_will: Any


_marks: dict[object, tuple[int, str]] = {}
_shown: list[_Shown] = []


def mark(owner: object, wanted: tuple[int, str] | None) -> None:
    """Set one runtime's rank and label, or take them down with None. Of several, the highest rank shows."""
    if wanted:
        _marks[owner] = wanted
    else:
        _marks.pop(owner, None)
    if _shown:
        _take_down(_shown.pop())
    if _marks:
        _shown.append(_put_up(max(_marks.values())[1]))


def _element() -> Any:
    return or_none(js.document.querySelector("title:not(svg *)"))


def _put_up(label: str) -> _Shown:
    element = _element()
    original = None if element is None else element.textContent
    js.document.title = f"{label} {js.document.title}".strip()
    marked = js.document.title
    return _Shown(label, marked, original, host.retitleOnDeath(marked, original or ""))


def _take_down(shown: _Shown) -> None:
    shown.cancel_will()
    current = js.document.title
    if current != shown.marked:
        # The page's new title stays, less our label if it was built from the marked one.
        if f"{shown.label} " in current:
            js.document.title = current.replace(f"{shown.label} ", "", 1)
    elif shown.original is None:
        _element().remove()
    else:
        js.document.title = shown.original
