"""One field of a fill, as it was found before the user was asked."""

from typing import TYPE_CHECKING

from pagehand._shared.secrets import MASK
from pagehand.page import rules
from pagehand.page.asking.field_cards import Planned
from pagehand.page.dom import Dom
from pagehand.page.facts import Element, Value
from pagehand.page.fields.place import Place
from pagehand.page.fields.replacing import check_replaceable
from pagehand.page.refusals import check_in_reach, refusal
from pagehand.page.steps import Page

if TYPE_CHECKING:
    from pagehand.page.fill.files import Giving

TYPED_ROLES = ("textbox", "searchbox", "combobox")


class Entry:
    """One field of a call, with its new value. Making one raises an ActionError if the field may not be filled.

    With `replace`, the value takes the place of those words only.
    """

    def __init__(
        self, dom: Dom, element: Element, value: Value, ref: str | None = None, replace: str | None = None
    ) -> None:
        self.value, self.ref, self.replace = value, ref, replace
        self.control = control = dom.describe(element)
        check_in_reach(control)
        #: How it takes files, if the value names any. `find_files` then makes the `giving`.
        self.way = None if replace else rules.way_to_give_files(control, value)
        self.giving: Giving | None = None
        if not (control.is_field or control.holds_choice or self.way):
            raise refusal(control, "is not a field. Use click for it", "not_a_field")
        if replace:
            check_replaceable(dom, element, replace)
        self.place = Place(dom, element, control.identity)
        self.before, self.user_edits = dom.value(element), dom.inspect(element).user_edits
        if str(value).count(MASK) > str(replace or self.before).count(MASK):
            advice = "Use `replace` to change the words around it, or leave this to the user"
            raise refusal(control, f"would be given {MASK}, which only stands for a secret. {advice}", "private")
        self.overwrites_typing = self.user_edits > 0 and bool(self.before and (self.way or control.role in TYPED_ROLES))
        self.asks = rules.fill_asks(control) or self.overwrites_typing

    @property
    def element(self) -> Element:
        """Where the field was last found. The page may draw it anew while we work."""
        return self.place.element

    async def find_files(self, page: Page, *, fetches: bool = True) -> None:
        """Raises an ActionError if the value names a file that the conversation lacks, or that the field refuses."""
        if self.way:
            await page.dom.load_part("page_files")
            from pagehand.page.fill.files import Giving

            self.giving = await Giving.plan(page, self.place, self.way, self.value)
            if fetches:
                await self.giving.fetch()

    @property
    def planned(self) -> Planned:
        """What its line on the card is made from."""
        files = self.giving.attached if self.giving else None
        return Planned(self.element, self.replace or self.before, self.value, bool(self.replace), files)
