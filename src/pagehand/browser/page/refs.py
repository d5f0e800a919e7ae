"""Refs, and what each one stood for when the model last saw it.

A step is refused unless its control is still that: lists reuse their elements for other records.
"""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from pagehand._shared import jsondata
from pagehand.actions import ActionError
from pagehand.browser.page.script import dom

_REF = re.compile(r"\s*\[?(?:ref=)?e?(\d{1,12})\]?\s*")


class Identity(NamedTuple):
    """What makes a control the one that was meant."""

    role: str
    name: str
    row: str


class RefBook:
    """The refs of this page. It knows elements by the numbers that the page's script gives them."""

    def __init__(self) -> None:
        self._refs_by_number: dict[int, int] = {}
        self._numbers_by_ref: dict[int, int] = {}
        self._shown_as: dict[int, Identity] = {}

    def has_ref(self, number: int) -> bool:
        """Whether the model has been given a ref for this element."""
        return number in self._refs_by_number

    def show(self, numbers: list[int]) -> dict[int, int]:
        """Note that the model is being shown these elements as they are now. Gives the ref's number for each."""
        if new := [number for number in dict.fromkeys(numbers) if number not in self._refs_by_number]:
            for ref, number in enumerate(new, dom.reserveRefs(len(new))):
                self._refs_by_number[number], self._numbers_by_ref[ref] = ref, number
        self._shown_as |= identities_of(numbers)
        return self._refs_by_number

    def element_of(self, ref: str) -> Any:
        """The element that a ref names. Raises an ActionError if it names none, or one that is gone or out of reach."""
        match = _REF.fullmatch(ref)
        number = match and self._numbers_by_ref.get(int(match[1]))
        if not number:
            raise ActionError(f"This page has no ref {ref!r}. Take one from read_page", reason="unknown_ref")
        element = dom.elementNumbered(number)
        if element is None or not dom.isInScope(element):
            raise ActionError(f"The element {ref} is gone from the page. Read the page again", reason="gone")
        return element

    def check_not_stale(self, ref: str, element: Any, now: Identity) -> None:
        """Raise an ActionError if the element is no longer what the model was shown."""
        shown = self._shown_as.get(dom.numberOf(element))
        if shown != now:
            aspect = "role or name" if shown is None or shown[:2] != now[:2] else "row"
            raise ActionError(f"The {aspect} of {ref} is no longer what you read", reason="stale")

    def still_as_shown(self) -> set[int]:
        """The elements that are on the page, and are what the model was shown."""
        now = identities_of(self._shown_as)
        self._shown_as = {number: self._shown_as[number] for number in now}
        return {number for number, identity in now.items() if identity == self._shown_as[number]}


def identities_of(numbers: Iterable[int]) -> dict[int, Identity]:
    """What each of these elements is now. Those that have left the page are not in the result."""
    listed = list(numbers)
    found = jsondata.decode(dom.identify(jsondata.encode(listed)))
    return {number: Identity(*identity) for number, identity in zip(listed, found, strict=True) if identity}


#: One for the page, so that a ref outlives the registration that gave it out.
refs = RefBook()
