"""Showing the user where a control is. It sends the page no event, and so never asks."""

from typing import Any

from pagehand._shared.abort import AbortSignal
from pagehand._shared.unseen import without_unseen
from pagehand.actions import ActionContext
from pagehand.gate.definition import Arguments
from pagehand.messages import gettext
from pagehand.page.facts import Element
from pagehand.page.fields.place import Place
from pagehand.page.refusals import check_in_reach, quoted, wait_until_uncovered
from pagehand.page.steps import Page

LONGEST_WORDS = 300
_SHOWN = "The user now sees a ring and your words on it, until they act or you point elsewhere."


async def point(page: Page, element: Element, text: str) -> None:
    """Raises an ActionError if the user could not see the control. One that is disabled can still be shown."""
    dom = page.dom
    check_in_reach(control := dom.describe(element))
    await wait_until_uncovered(dom, element, AbortSignal())
    place = Place(dom, element, control.identity)

    def locate() -> Element | None:
        # A list may give a row's elements to another record, and then the ring must not stay on them.
        is_same = not control.is_in_real_row and dom.inspect(place.element).is_in_scope
        return dom.inspect(place.element).face if is_same or place.follow() else None

    dom.point_at(locate, control.name, without_unseen(text).strip()[:LONGEST_WORDS])


class PointAction:
    """The hooks of the action `point_at`."""

    def __init__(self, page: Page) -> None:
        self._page = page

    def label(self, args: Arguments) -> str:
        if (control := self._page.refs.shown_as(args["ref"])) and control.name:
            return gettext("Show where {name} is", name=quoted(control.name))
        return gettext("Show a place on the page")

    async def run(self, args: Arguments, ctx: ActionContext) -> dict[str, Any]:
        async with self._page.entered() as dom:
            element = self._page.refs.element_of(dom, args["ref"])
            self._page.refs.check_not_stale(args["ref"], dom.describe(element))
            await point(self._page, element, args["text"])
        return {"notes": [_SHOWN]}
