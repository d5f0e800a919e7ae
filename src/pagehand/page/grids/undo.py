"""Undo for edited cells. It finds each record again, wherever the grid has since put it."""

from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionError
from pagehand.actions.undo import UndoRefused
from pagehand.page.facts import Element
from pagehand.page.fill.undo import Withdrawable, offer
from pagehand.page.grids.editing import CellEdit
from pagehand.page.outcome import wait_for_saving, watching_undo
from pagehand.page.steps import Page, StepContext
from pagehand.page.writes.report import Write


class _CellsUndo(Withdrawable):
    def __init__(self, page: Page, edits: list[CellEdit], writes: list[Write]) -> None:
        super().__init__(page)
        self._edits, self._writes = edits, writes

    def elements(self) -> list[Element]:
        """A grid that saves each edit by itself saves the undoing too, whatever else is pressed."""
        return [] if self._was_saved else [edit.record.grid.element for edit in self._edits]

    @property
    def _was_saved(self) -> bool:
        return any(not write.has_failed for write in self._writes)

    async def is_current(self) -> bool:
        async with self.page.entered():
            with self.page.step(self._edits[0].record.grid.element, None):
                return all([await _is_as_left(edit) for edit in self._edits])

    async def run(self) -> None:
        async with self.page.entered():
            await wait_for_saving(self.page, AbortSignal())
            async with watching_undo(self.page, self._edits[0].record.grid.element, must_write=self._was_saved):
                for edit in reversed(self._edits):
                    if not await _is_as_left(edit):
                        raise UndoRefused("edited")
                    await (back := CellEdit(edit.record, edit.heading)).reach()
                    await back.set(edit.old_value)
                    if back.after not in (edit.before, None):
                        raise ActionError("The cell does not show what it did before")


async def _is_as_left(edit: CellEdit) -> bool:
    record, place = edit.record, edit.heading.place
    record.grid.signal = AbortSignal()  # That of the call may have aborted.
    if record.grid.look().is_user_editing or not await record.follow(place, lambda text: text == edit.after):
        return False
    return (await record.cell_at(place)).text == edit.after


def offer_undo(page: Page, edits: list[CellEdit], writes: list[Write], ctx: StepContext, label: str | None) -> None:
    """Record one Undo for those of the cells that have changed. `writes` are those of their step."""
    if changed := [edit for edit in edits if edit.has_changed]:
        offer(_CellsUndo(page, changed, writes), ctx, label)
