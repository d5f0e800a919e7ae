"""Refs, and what each one stood for when the model last saw it.

A step is refused unless its control is still that: lists reuse their elements for other records.
"""

import re
from collections.abc import Iterable
from typing import Any

from pagehand.actions import ActionError
from pagehand.page.dom import Dom
from pagehand.page.facts import Control, Element, Identity
from pagehand.page.grid_facts import SeenRow

_REF = re.compile(r"\s*\[?(?:ref=)?e?(\d{1,12})\]?\s*")


def number_in(ref: str) -> int | None:
    """The number of a ref, in any of the ways that models write one."""
    return int(match[1]) if (match := _REF.fullmatch(ref)) else None


class RefBook:
    """The refs of one page."""

    def __init__(self) -> None:
        #: The number of each element's ref, once the model has been given one.
        self.given: dict[Element | None, int] = {}
        self._elements: dict[int, Element] = {}
        self._shown_as: dict[Element | None, Identity] = {}
        #: For `reloads.py`: what the page before a reload has kept of its refs, and those that are now this page's.
        self.left_by_last_page: dict[int, dict[str, Any]] | None = None
        self.brought_back: set[int] = set()
        #: The step for whose card this page has last kept its own.
        self.kept_for: object = None
        #: Each row of a table that has a ref, as it was last shown. This outlasts the row's element.
        self.rows: dict[Element | None, SeenRow] = {}

    def show(self, dom: Dom, elements: list[Element]) -> None:
        """Note that the model is being shown these elements as they are now, and see that each has a ref."""
        if new := [element for element in dict.fromkeys(elements) if element not in self.given]:
            for ref, element in enumerate(new, dom.reserve_refs(len(new))):
                self.given[element], self._elements[ref] = ref, element
        self._note(dom, elements)

    def _note(self, dom: Dom, elements: list[Element]) -> None:
        self._shown_as.update(identities := _identities(dom, elements))
        if rows := [element for element, identity in identities if identity.role == "row"]:
            self.rows |= {row: seen for row, seen in zip(rows, dom.seen_rows(rows), strict=True) if seen}

    def shown(self, dom: Dom) -> dict[int, tuple[Element, Identity]]:
        """The element of each ref that is still what the model was shown, with what that is."""
        still = self.still_as_shown(dom)
        return {ref: (each, self._shown_as[each]) for ref, each in self._elements.items() if each in still}

    def bring_back(self, dom: Dom, ref: int, element: Element) -> None:
        """Let a ref from before a reload name this element. It never becomes the ref that the model is shown."""
        self._elements[ref] = element
        self._note(dom, [element])
        self.brought_back.add(ref)

    def shown_as(self, ref: str) -> Identity | None:
        """What the model was last shown under this ref. The page is not looked at."""
        return self._shown_as.get(self.look_up(ref))

    def element_of(self, dom: Dom, ref: str) -> Element:
        """The element that a ref names. Raises an ActionError if it names none, or one that is gone or out of reach."""
        element = self.look_up(ref)
        if element is None:
            raise ActionError(f"This page has no ref {ref!r}. Take one from read_page", reason="unknown_ref")
        if not dom.inspect(element).is_in_scope:
            advice = "Use `find` with a text that only this row has" if element in self.rows else "Read the page again"
            raise ActionError(f"The element {ref} is gone from the page. {advice}", reason="gone")
        return element

    def check_not_stale(self, ref: str, now: Control) -> None:
        """Raise an ActionError if the control is no longer what the model was shown."""
        shown = self.shown_as(ref)
        if shown != now.identity:
            aspect = "role or name" if shown is None or shown[:2] != now.identity[:2] else "row"
            raise ActionError(f"The {aspect} of {ref} is no longer what you read", reason="stale")

    def still_as_shown(self, dom: Dom) -> set[Element]:
        """The elements that are on the page, and are what the model was shown."""
        now = _identities(dom, filter(None, self._shown_as))
        self._shown_as = {element: self._shown_as[element] for element, _ in now}
        return {element for element, identity in now if identity == self._shown_as[element]}

    def look_up(self, ref: str) -> Element | None:
        return self._elements.get(number_in(ref) or 0)


def _identities(dom: Dom, elements: Iterable[Element]) -> list[tuple[Element, Identity]]:
    listed = list(elements)
    return [(element, identity) for element, identity in zip(listed, dom.identify(listed), strict=True) if identity]
