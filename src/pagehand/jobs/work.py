"""What the parts of one running job share on one page: the ledger and where it is kept, the user, and the progress."""

import time
from contextlib import suppress
from typing import Any, NamedTuple

from pagehand._shared.abort import Aborted
from pagehand.actions import ActionContext
from pagehand.actions.calls.lasting import CallLost, LastingCall
from pagehand.jobs import card
from pagehand.jobs.ledger import Ledger
from pagehand.jobs.records import Records
from pagehand.jobs.stage import Errand, Stage
from pagehand.jobs.steps import Step
from pagehand.page.steps import Page


class Rows(NamedTuple):
    """What `for_each` gave. A job without it has one row of no cells."""

    columns: list[str]
    cells: list[list[Any]]

    def at(self, position: int) -> dict[str, Any]:
        return dict(zip(self.columns, self.cells[position], strict=True))


class Work:
    def __init__(
        self, page: Page, stage: Stage, call: LastingCall, ctx: ActionContext, ledger: Ledger, rows: Rows
    ) -> None:
        self.page, self.stage, self.call, self.ctx, self.ledger, self.rows = page, stage, call, ctx, ledger, rows
        self.steps = [Step(*fields) for fields in ledger.steps]
        self.records = Records(page)
        #: Whether the job itself loaded this page, and has not touched it since.
        self.is_new_page = False
        self._has_bar = False

    def keep(self) -> None:
        """Leave the ledger for the tab's next page."""
        self.call.keep(vars(self.ledger))

    async def store(self) -> None:
        """Put the ledger in the record too, where any tab will find it."""
        self.call.label = card.standing(self.ledger)
        await self.call.store(vars(self.ledger), self.ledger.account())

    def note_load(self, is_by_page: bool) -> None:
        """The page is about to be left."""
        self.ledger.is_carried = is_by_page
        with suppress(CallLost):
            self.keep()
            self.show_bar(self._errand() if is_by_page else None)

    def _errand(self) -> Errand | None:
        """Starting Python is most of a page's time. We spare that where all that is left of a row is to see a text
        which earlier rows have shown, and the next row begins with another page.
        """
        ledger, first, last = self.ledger, self.steps[0], self.steps[-1]
        is_ending = ledger.step == len(self.steps) - 1 and last.do == "expect" and isinstance(last.value, str)
        is_next_due = ledger.row + 1 < ledger.total and ledger.row + 1 not in ledger.left_out
        is_wanted = ledger.counts()["done"] and not (self.call.is_paused or self.call.is_stopped)
        if not (first.do == "open" and is_ending and is_next_due and is_wanted):
            return None
        address = self.stage.resolve(first.for_row(self.rows.at(ledger.row + 1)).value)
        return Errand(last.value, address) if address else None

    def show_bar(self, errand: Errand | None = None) -> None:
        """From now on the bar stands in for the page's banner, which is there only while Python is."""
        self._has_bar = True
        self.ctx.feedback.set_controlled_region(None)
        self.show_progress(errand)

    def show_progress(self, errand: Errand | None = None) -> None:
        words, fraction = card.progress(self.ledger)
        if self.ledger.query:
            self.ctx.progress(words, fraction)
        if self._has_bar:
            self.stage.show_bar(words if self.ledger.query else self.ledger.title, fraction, errand)

    def check_wanted(self) -> None:
        """Raise `Aborted` if the user has stopped the job."""
        pressed = self.stage.take_press() if self._has_bar else ""
        self.call.is_paused |= pressed == "pause"
        if pressed == "stop":
            self.call.runtime.stop()
        if self.call.is_stopped or pressed == "stop":
            raise Aborted("stopped")

    async def ask(self, prompt: str, yes: str, no: str, position: int | None = None) -> bool:
        """Ask the user, about the row at `position` if one is given. Their time does not count as the row's."""
        columns, cells = self.rows
        table = (
            {"columns": columns, "rows": [cells[position]], "start": position}
            if position is not None and columns
            else None
        )
        asked_at = time.time()
        self.keep()
        self.stage.hide_bar()
        answer = await self.call.ask(prompt, yes, no, table)
        self.ledger.began_at += time.time() - asked_at
        self.show_progress()
        return answer
