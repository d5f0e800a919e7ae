"""Watches what one row sets off. The rule: none of its writes leaves before the record says that it is writing.

The job's yes covers the kinds of write that its first row sent. Any other kind is held, and the user is asked.
"""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from typing import Any

from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionError
from pagehand.jobs.ledger import kind_of_write
from pagehand.jobs.work import Work
from pagehand.messages import gettext
from pagehand.page.facts import Element, Happening
from pagehand.page.writes.asking import question_about, topic_of
from pagehand.page.writes.report import Write, failures_among, sentence_on
from pagehand.page.writes.traffic import StepTraffic

#: How long a control may take to appear, to be enabled and to be uncovered.
TARGET_SECONDS = 5
#: How long a row waits for the answer to a write, and to anything else that it has set off.
LONGEST_WRITE_SECONDS, LONGEST_BUSY_SECONDS = 60, 5
_SHORTEST_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.004, 0.05


class RowLost(Exception):
    """The row's page was left, and has come back by Back. What happened in between is not known here."""


class Watch:
    """`begin` starts on the next step, and ends the one before."""

    def __init__(self, work: Work, cells: Mapping[str, Any]) -> None:
        self._work, self._ledger, self._cells, self._dom = work, work.ledger, cells, work.page.dom
        #: It never aborts. A stop is heeded between steps, so that no field or write is left half done.
        self.signal = AbortSignal()
        self.happenings: list[Happening] = []
        #: The positions of the steps that have given files since `begin`. A write is taken to upload those.
        self.gave_files: list[int] = []
        self._traffic: list[StepTraffic] = []
        self._step, self._began = AsyncExitStack(), time.monotonic()
        self._returns = work.stage.returns
        self._is_announced = work.ledger.is_writing

    @property
    def writes(self) -> list[Write]:
        return [write for traffic in self._traffic for write in traffic.writes]

    @property
    def refusals(self) -> list[Write]:
        return failures_among(self.writes)

    async def begin(self, element: Element) -> None:
        await self.wait_for_requests()
        await self.end()
        page, self.gave_files = self._work.page, []
        await self._step.enter_async_context(page.entered())
        self._traffic.append(traffic := page.traffic.begin(self._dom, element, self._judge, page.is_write))
        traffic.covers = self._covers
        self._dom.begin_step(traffic.number, element)
        self._step.callback(page.traffic.end, traffic)
        self._step.callback(lambda: self.happenings.extend(self._dom.end_step()))

    async def end(self) -> None:
        await self._step.aclose()

    async def announce_write(self) -> None:
        """From here on the row is never run again."""
        if not self._is_announced:
            self._ledger.is_writing = True
            try:
                await self._work.store()
            except BaseException:
                self._ledger.is_writing = False
                raise
            self._is_announced = True

    async def stay(self) -> None:
        """Give the page its turn. If another page is then on its way, this waits for ever, and that one goes on."""
        await asyncio.sleep(0)
        while self._dom.navigation(self._began) == "under way":
            await self.signal.sleep(_LONGEST_POLL_SECONDS)
        if self._work.stage.returns != self._returns:
            self._work.keep()  # This raises if a later page has taken the job on.
            self._ledger.is_carried = False
            raise RowLost
        self._ledger.is_carried = False

    async def until(self, check: Callable[[], object], seconds: float) -> bool:
        """Whether `check` comes true. The time counts only while no write of the row is open, or waits for the user."""
        began = since = time.monotonic()
        while True:
            await self.stay()
            if check():
                return True
            now = time.monotonic()
            if any(traffic.judging for traffic in self._traffic):
                began = since = now
            elif self._has_open_write() and now - began < LONGEST_WRITE_SECONDS:
                since = now
            elif now - since >= seconds:
                return False
            await self.signal.sleep(min(max((now - began) / 8, _SHORTEST_POLL_SECONDS), _LONGEST_POLL_SECONDS))

    async def wait_for_requests(self) -> None:
        """A form may still be loading its record, which would then take the place of what we fill in."""
        has_open = self._work.page.traffic.has_open
        if any(map(has_open, self._traffic)):
            await self.until(lambda: not any(map(has_open, self._traffic)), LONGEST_BUSY_SECONDS)

    async def wait_for_timers(self) -> None:
        """A field may hand its value to the page only after a pause."""
        await self.until(lambda: not self._dom.status().is_waiting, LONGEST_BUSY_SECONDS)

    async def finish(self) -> None:
        """Wait for the row's writes, and raise an ActionError unless each has worked."""
        await self.until(lambda: not self._has_open_write(), 0)
        if troubled := self.refusals or [write for write in self.writes if write.status in ("open", "cancelled")]:
            raise ActionError(" ".join(sentence_on(write.to_json()) for write in troubled))

    def _has_open_write(self) -> bool:
        return any(write.status in ("held", "open") for write in self.writes)

    def _kind_of(self, write: Write) -> str:
        operations = topic_of(write).removeprefix(f"{write.method} {write.path}")
        return kind_of_write(write.method, write.url, self._cells.values()) + operations

    def _covers(self, write: Write) -> bool:
        """Whether the write can leave at once, as most do."""
        return self._is_announced and self._is_known(write) and self._let_go()

    def _is_known(self, write: Write) -> bool:
        kinds, kind = self._ledger.write_kinds, self._kind_of(write)
        # Until one row is done, none has shown all that a row sends.
        if kind not in kinds and not self._ledger.counts()["done"]:
            kinds.append(kind)
            self._work.keep()
        return kind in kinds

    async def _judge(self, write: Write) -> bool:
        if not self._is_known(write):
            step = gettext("Row {row}", row=self._ledger.row + 1)
            prompt = f"{question_about(write, step).prompt} " + gettext("The first row sent nothing like it.")
            if not await self._work.ask(prompt, gettext("Allow"), gettext("Don't allow"), self._ledger.row):
                return False
            self._ledger.write_kinds.append(self._kind_of(write))
        await self.announce_write()
        return self._let_go()

    def _let_go(self) -> bool:
        self._ledger.uploaded = sorted({*self._ledger.uploaded, *self.gave_files})
        return True
