"""One drag: what it would move and where to, carrying it out, and seeing whether the thing arrived."""

from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionError
from pagehand.page.drag.aiming import Spot, position_of, spot_for
from pagehand.page.drag.facts import Item, Where
from pagehand.page.facts import Element
from pagehand.page.outcome import wait_for_rest
from pagehand.page.refusals import check_enabled, check_in_reach, check_uncovered, quoted
from pagehand.page.steps import Page, as_basis
from pagehand.page.waiting import until
from pagehand.page.writes.report import failures_among

#: Some lists take a press for a drag only once it has been held for a moment.
_HOLDING_SECONDS = 0.35
#: How long a list is given to answer one move of the pointer.
_MOVE_SECONDS = 0.07
#: Others take it for one only once it has gone a few pixels.
_FIRST_PIXELS = 4
_MOST_AIMS, _MOST_DROPS = 3, 3
_LONGEST_SLIDE_SECONDS = 1


class Move:
    """A drag, as the page is now. Making one raises an ActionError if it must be refused."""

    def __init__(self, page: Page, element: Element, to: Element, where: Where | None) -> None:
        self._page = page
        self._dom = dom = page.dom
        self.thing = thing = dom.movable(element)
        goal = dom.movable(to)
        zone = dom.drop_zone(to)
        # Unless it is told where, a thing goes before another of its kind, and into anything else.
        self.where = where = where or ("before" if goal.is_marked and not zone.is_list else "into")
        self.place = zone.element if where == "into" else goal.item
        self._list = self.place if where == "into" else goal.list
        self.control, self.target = dom.describe(element), dom.describe(to)
        controls = [self.control, self.target, *map(dom.describe, (thing.item, thing.grip, self.place))]
        for control in controls:
            check_in_reach(control)
        check_enabled(controls[3])
        if where == "into" or self.target.is_inert:
            check_enabled(self.target)
        if dom.contents(thing.item, self.place).holds_item:
            raise ActionError("A thing cannot be dragged to itself, or to a part of itself. Give two different refs")
        self.is_marked_ask = any(control.is_marked_ask for control in controls)
        self.place_name = (zone.name or self.target.name) if where == "into" else goal.name
        self._moved, self._goal = Item(thing.item, thing.text), Item(goal.item, goal.text)
        self._like = thing.item if where == "into" else goal.item
        self._addresses = {each: dom.address_of_table(each) for each in (self._list, thing.list)}
        self._before, self._copies_before = self._items(), self._copies()
        #: A copy of the thing may be in the other list already, and must not be taken for it.
        self._is_foreign = thing.list != self._list
        is_inside = dom.contents(self.place, thing.item).holds_item
        self.is_needless = is_inside if where == "into" else not self._is_foreign and self._is_in_gap(self._before)

    @property
    def basis(self) -> str:
        return as_basis(self.thing.text, self.place_name, self.where, self.is_marked_ask, self.is_needless)

    @property
    def has_disturbed(self) -> bool:
        """Whether the list that the thing was to go to is no longer as it was."""
        return [each.text for each in self._items()] != [each.text for each in self._before]

    def check_uncovered(self) -> None:
        """The thing's grip is looked at last, and so is left in view."""
        check_uncovered(self._dom, self.place)
        check_uncovered(self._dom, self.thing.grip)

    async def make(self, signal: AbortSignal) -> str | None:
        """Call this inside an open step. Gives the problem, unless the thing has arrived.

        A list may read a drop in its own way, and leave the thing one place off. It is then dragged on from there.
        """
        grip, item, by_other_side = self.thing.grip, self.thing.item, False
        for _ in range(_MOST_DROPS):
            was_at = self._position(self._items())
            if not await self._drag(grip, item, by_other_side):
                return "The place is covered, or cannot be scrolled to, so nothing was dropped."
            await wait_for_rest(self._page, signal)
            items, writes = self._items(), self._page.traffic.latest.writes
            if not self._keeps_the_rest(items):
                return "Other items changed their places too."
            if self._has_arrived(items):
                return None
            now_at = self._position(items)
            # What the page has sent and then taken back, it has refused.
            is_refused = failures_among(writes) or (writes and now_at == was_at)
            if self.where == "into" or now_at is None or is_refused or (by_other_side and now_at == was_at):
                break
            by_other_side = was_at is not None and not by_other_side
            grip, item = self._dom.movable(items[now_at].element).grip, items[now_at].element
            if self._dom.obstacle(grip):
                break
        # A list may hide the thing until the frame after its slide has ended, and a busy browser draws that late.
        has_come_late = await until(lambda: self._has_arrived(self._items()), _LONGEST_SLIDE_SECONDS, signal)
        return None if has_come_late and self._keeps_the_rest(self._items()) else self._problem()

    async def _drag(self, grip: Element, item: Element, by_other_side: bool) -> bool:
        """No Stop is heeded while the button is down, since letting go halfway would drop the thing anywhere."""
        dom, signal, items = self._dom, AbortSignal(), self._items()
        offset, drops = dom.grab(grip, item), False
        try:
            await signal.sleep(_HOLDING_SECONDS)
            await self._nudge(_FIRST_PIXELS, signal)
            await self._nudge(_FIRST_PIXELS, signal)
            for _ in range(_MOST_AIMS):
                was_at = self._position(self._items())
                if not dom.carry(*self._spot(items, offset, by_other_side)):
                    return False
                await signal.sleep(_MOVE_SECONDS)
                if self._shows_arrival():
                    break
                await self._nudge(1, signal)
                await until(lambda: not dom.status().is_animating, _LONGEST_SLIDE_SECONDS, signal)
                items = self._items()
                # Only a list that moves the thing itself while it is held shows where it would land.
                if self._position(items) == was_at or self._shows_arrival():
                    break
            drops = True
        finally:
            dom.let_go(drops)
        return True

    async def _nudge(self, pixels: int, signal: AbortSignal) -> None:
        self._dom.nudge(pixels, 0)
        await signal.sleep(_MOVE_SECONDS)

    def _spot(self, items: list[Item], offset: tuple[float, float], by_other_side: bool) -> Spot:
        if self.where == "into":
            last = items and spot_for(items, None, len(items) - 1, "after", offset)
            return last or Spot(self._follow(self._list), 0.5, 0.5)
        if (goal := position_of(self._goal, items)) is None:
            raise ActionError("The place left the page while the thing was dragged, so nothing was dropped")
        spot = spot_for(items, self._position(items), goal, self.where, offset, by_other_side=by_other_side)
        return spot or Spot(self._follow(self._list), 0.5, 0.99 if self.where == "after" else 0.01)

    def _position(self, items: list[Item]) -> int | None:
        """Where the thing is in the list that it is to go to, if it is in that."""
        is_there = not self._is_foreign or self._copies() > self._copies_before
        return position_of(self._moved, items) if is_there else None

    def _shows_arrival(self) -> bool:
        has_come = self._copies() > self._copies_before
        return (
            has_come if self.where == "into" else (has_come or not self._is_foreign) and self._is_in_gap(self._items())
        )

    def _follow(self, element: Element) -> Element:
        """The list as it is drawn now."""
        is_there = self._dom.inspect(element).is_in_scope
        return element if is_there else self._dom.table_at(*self._addresses[element], False) or element

    def _items(self) -> list[Item]:
        return self._dom.items_in(self._follow(self._list), self._like)

    def _copies(self) -> int:
        """How often the thing shows in the list or the place that it is to go to."""
        if self.where != "into":
            items = self._items()
            is_itself = any(each.element == self.thing.item for each in items)
            return max(sum(each.text == self.thing.text for each in items), is_itself)
        contents = self._dom.contents(self._follow(self._list), self.thing.item)
        return max(contents.text.count(self.thing.name) if self.thing.name else 0, contents.holds_item)

    def _is_in_gap(self, items: list[Item]) -> bool:
        if (goal := position_of(self._goal, items)) is None:
            return False
        beside = goal + (1 if self.where == "after" else -1)
        is_copy = self._is_foreign and 0 <= beside < len(items) and items[beside].text == self.thing.text
        return is_copy or position_of(self._moved, items) == beside

    def _keeps_the_rest(self, items: list[Item]) -> bool:
        """Some lists swap two items, where others make room."""
        now = [position_of(each, items) for each in self._before if each.element != self.thing.item]
        kept = [position for position in now if position is not None]
        return self.where == "into" or kept == sorted(kept)

    def _has_arrived(self, items: list[Item]) -> bool:
        if (is_shown := self._shows_arrival()) or self.where != "into":
            return is_shown
        # A bin or a closed folder does not show what is dropped in it. A list of such things does.
        home = self._dom.items_in(self._follow(self.thing.list), self.thing.item)
        has_left = not any(each.text == self.thing.text for each in home) and not items
        return has_left and not self._dom.inspect(self.thing.item).is_rendered

    def _problem(self) -> str:
        items = self._items()
        at = None if self.where == "into" else self._position(items)
        if at is not None and (self._is_foreign or at != position_of(self._moved, self._before)):
            beside = f"after {quoted(items[at - 1].text, 60)}" if at else "first"
            return f"It moved, but the page put it {beside}."
        if self.thing.is_marked:
            return "The page did not move it there."
        return "The page did not move it there, and gives no sign that it can be dragged."
