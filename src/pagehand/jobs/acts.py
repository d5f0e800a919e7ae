"""The steps of a job that check their own outcome: a drag, and the fill of a grid's cell.

A row calls `plan`, asks the user if it must, writes down that it is writing, and then calls `look_again` and `do`.
"""

from collections.abc import Callable
from contextlib import suppress

from pagehand.actions import ActionError
from pagehand.jobs.dragging import ends_of
from pagehand.jobs.steps import Step
from pagehand.jobs.watch import TARGET_SECONDS, Watch
from pagehand.jobs.work import Work
from pagehand.page.drag.move import Move
from pagehand.page.facts import Control, Element
from pagehand.page.refusals import quoted
from pagehand.page.steps import ActionName, StepContext, check_basis
from pagehand.page.waiting import QUIET_SECONDS

_SETTLING_SECONDS = 1


class Drag:
    action: ActionName = "drag"

    def __init__(self, work: Work, watch: Watch, step: Step) -> None:
        self._page, self._watch, self._step = work.page, watch, step
        self.detail = step.value["where"]
        #: Whether a step that failed has left the page other than it was.
        self.has_changed = False

    async def plan(self) -> Control | None:
        """Gives None if the thing is in its place already."""
        await self._watch.until(lambda: _works(self._look), TARGET_SECONDS)
        self._move = move = self._look()
        return None if move.is_needless else move.control._replace(is_marked_ask=move.is_marked_ask)

    async def look_again(self) -> Element:
        await self._watch.begin(self._move.thing.grip)
        planned, self._move = self._move, self._look()
        check_basis(planned.basis, self._move.basis)
        return self._move.thing.item

    async def do(self, undo_to: StepContext | None) -> None:
        self.has_changed = True
        if problem := await self._move.make(self._watch.signal):
            self.has_changed = self._move.has_disturbed
            raise ActionError(f"{quoted(self._move.thing.name)} was not moved. {problem}")

    def _look(self) -> Move:
        move = Move(self._page, *ends_of(self._page, self._step), self.detail)
        move.check_uncovered()
        return move


class SetCell:
    action: ActionName = "fill_fields"

    def __init__(self, work: Work, watch: Watch, step: Step) -> None:
        self._work, self._watch, self._step = work, watch, step
        self.detail, self.has_changed = step.value, False

    async def plan(self) -> Control:
        work, watch, dom = self._work, self._watch, self._work.page.look()
        await watch.until(dom.grids, TARGET_SECONDS)
        if not (grids := dom.grids()):
            raise ActionError("The page shows no grid")
        # A search that an earlier step began may still be changing the grid's rows.
        await watch.wait_for_timers()
        await watch.begin(grids[0])
        await watch.until(lambda: dom.status().seconds_since_change >= QUIET_SECONDS, _SETTLING_SECONDS)
        self._edit = await work.records.find(self._step, work.ledger.row, watch.signal)
        return await self._edit.reach()

    async def look_again(self) -> Element:
        return (await self._edit.reach()).element

    async def do(self, undo_to: StepContext | None) -> None:
        from pagehand.page.grids.undo import offer_undo

        edit, page = self._edit, self._work.page
        try:
            await edit.set(self.detail)
        except ActionError as error:
            raise ActionError(f"{quoted(edit.heading.text)} was not set. {error}") from None
        finally:
            self.has_changed = edit.has_changed
            if undo_to:
                offer_undo(page, [edit], page.traffic.latest.writes, undo_to, None)
        if edit.after is None and not page.traffic.latest.writes:
            self.has_changed = True
            raise ActionError("The row left the grid, so whether it kept the value is not known")


def _works(attempt: Callable[[], object]) -> bool:
    with suppress(ActionError):
        attempt()
        return True
    return False
