"""Follows a field while the page draws it anew. Servers swap whole forms, and lists move records between elements."""

from pagehand.page.dom import Dom
from pagehand.page.facts import Element, Identity


class Place:
    """A field, known by its role, its name and its record. `element` is where it was last found."""

    def __init__(self, dom: Dom, element: Element, identity: Identity) -> None:
        self._dom, self.element, self.identity = dom, element, identity
        self._marks = dom.marks(element)

    def follow(self, *, row_may_change: bool = False) -> bool:
        """Point `element` at the field as it is drawn now. Gives False if no one element is clearly that field.

        Filling a field may well change its row's text, such as its total. With `row_may_change`, the row is known by
        its first cell or, where no row has that, by its element.
        """
        [now] = self._dom.identify([self.element])
        if now == self.identity or (now and row_may_change and not self._marks.has_own_row):
            return True
        named = [each.element for each in self._dom.controls() if (each.role, each.name) == self.identity[:2]]
        rows = {element: each.row for element, each in zip(named, self._dom.identify(named), strict=True) if each}
        found = [element for element, row in rows.items() if row == self.identity.row]
        if row_may_change and not (found and self._marks.has_own_row):
            found = [element for element, row in rows.items() if _first_cell(row) == _first_cell(self.identity.row)]
        if successor := self._likeliest(found):
            self.element = successor
        return bool(successor or (row_may_change and now))

    def settle(self) -> None:
        """From now on, know the field by what it is at this moment."""
        self.identity = self._dom.identify([self.element])[0] or self.identity
        self._marks = self._dom.marks(self.element)

    def _likeliest(self, found: list[Element]) -> Element | None:
        """Only its markup tells a field from others of the same name, where no row does."""
        if len(found) == 1 and self._marks.has_own_row:
            return found[0]
        shared = {element: len({*self._marks.signs} & {*self._dom.marks(element).signs}) for element in found}
        best = [element for element in found if shared[element] == max(shared.values())]
        return best[0] if len(best) == 1 and shared[best[0]] else None


def _first_cell(row: str) -> str:
    return row.partition(" | ")[0]
