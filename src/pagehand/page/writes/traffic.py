"""The rule: a write that a step sets off leaves only with that step's yes, or with its judge's.

The page's script shows each request here before it leaves, and later says how it ended.
"""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pagehand._shared.abort import Aborted
from pagehand.page.dom import Dom
from pagehand.page.facts import Element, Ending, Request, Verdict
from pagehand.page.waiting import QUIET_SECONDS
from pagehand.page.writes.kinds import kind_of
from pagehand.page.writes.report import Ledger, Write

logger = logging.getLogger("pagehand")

#: Gives True to let a write leave. It is asked about one at a time, in the order in which the page sent them.
Judge = Callable[[Write], Awaitable[bool]]
#: The script names a step for ten seconds after its end, and fewer than this many can be taken in that time.
_MOST_STEPS = 200


class PageRequest(NamedTuple):
    """A request that a step has set off, as the site's `write` sees it."""

    kind: Literal["fetch", "xhr", "beacon", "socket", "form"]
    #: "SEND" for a socket's frame.
    method: str
    url: str
    #: "" unless it is text of at most 100,000 characters.
    body: str
    #: Whether the built-in rules take it for a write.
    writes: bool


#: Gives True for a write, False for a request that needs no yes, or None for what the built-in rules say.
IsWrite = Callable[[PageRequest], object]


@dataclass(eq=False)
class StepTraffic:
    """The requests of one step. Without a judge, the user's yes to the step covers its writes."""

    number: int
    dom: Dom
    target: Element | None
    judge: Judge | None
    is_write: IsWrite | None
    writes: list[Write] = field(default_factory=list)
    failed_reads: list[Write] = field(default_factory=list)
    #: Runs while the judge has writes to decide.
    judging: asyncio.Future[None] | None = None
    began_at: float = field(default_factory=lambda: time.monotonic())
    is_open: bool = True
    #: Says at once whether an earlier yes covers a write, which then need not wait for the judge.
    covers: Callable[[Write], bool] = lambda write: False

    @property
    def was_refused(self) -> bool:
        """After one no, the step sends nothing more: what follows may depend on it, or be the page's retry."""
        return any(write.status == "blocked" for write in self.writes)

    def needs_yes(self, request: Request, by_default: bool) -> bool:
        """Anything unexpected from the site's `write` means that it does."""
        if self.is_write is None:
            return by_default
        try:
            answer = self.is_write(PageRequest(request.kind, request.method, request.url, request.body, by_default))
        except Exception as error:
            logger.warning("The page's write() failed, so the request counts as a write: %s", error)
            return True
        return by_default if answer is None else answer is not False


class Traffic:
    """One for the page. A step's requests may begin and end after the step itself has."""

    def __init__(self) -> None:
        self.ledger = Ledger()
        #: For each element whose step sent a write too late to be asked about: how long after the step began.
        self.late_writes: dict[Element | None, float] = {}
        #: Until this reading of `time.monotonic`, the page may be about to save, or be taking in a save's answer.
        self._saving_until = 0.0
        self._steps: deque[StepTraffic] = deque(maxlen=_MOST_STEPS)
        self._unended: dict[int, tuple[StepTraffic, Write, bool]] = {}

    @property
    def latest(self) -> StepTraffic:
        return self._steps[-1]

    @property
    def open_step(self) -> StepTraffic | None:
        return self._steps[-1] if self._steps and self._steps[-1].is_open else None

    @property
    def may_be_saving(self) -> bool:
        unanswered = (write for _, write, is_read in self._unended.values() if not is_read)
        return time.monotonic() < self._saving_until or any(write.request.kind != "form" for write in unanswered)

    def expect_saving(self, seconds: float) -> None:
        self._saving_until = max(self._saving_until, time.monotonic() + seconds)

    def begin(self, dom: Dom, target: Element | None, judge: Judge | None, is_write: IsWrite | None) -> StepTraffic:
        number = self._steps[-1].number + 1 if self._steps else 1
        self._steps.append(step := StepTraffic(number, dom, target, judge, is_write))
        dom.tell_requests_to(self)
        return step

    def end(self, step: StepTraffic) -> None:
        """Whatever the step still holds is failed."""
        step.is_open = False
        for write in step.writes:
            write.is_of_open_step = False
        if step.judging:
            step.judging.cancel()
        self._block_held(step)

    def has_open(self, step: StepTraffic, *, or_presumed: bool = False) -> bool:
        """Whether a request that the step surely set off has yet to end."""
        return any(own is step and (or_presumed or write.request.is_sure) for own, write, _ in self._unended.values())

    def on_request(self, request: Request) -> Verdict:
        try:
            return self._verdict_on(request)
        except Exception:
            logger.exception("Judging a request failed, so it was not sent")
            return "fail"

    def on_ending(self, ending: Ending) -> None:
        if (unended := self._unended.pop(ending.number, None)) is None:
            return
        step, write, is_read = unended
        if is_read:
            write.status = ending.status
            step.failed_reads += [write] if write.has_failed and write.request.is_sure else []
        else:
            self.ledger.note(step.dom, write, ending.status)
            self.expect_saving(QUIET_SECONDS)

    def _verdict_on(self, request: Request) -> Verdict:
        step = next(step for step in reversed(self._steps) if step.number == request.step)
        kind, write = kind_of(request), Write(request, is_of_open_step=step.is_open)
        needs_yes = step.needs_yes(request, kind == "write")
        if kind == "aside" and not needs_yes:
            return "ignore"
        if kind == "read" and not needs_yes:
            self._unended[request.number] = step, write, True
            return "go"
        is_judged = needs_yes and step.judge is not None and (step.was_refused or not step.covers(write))
        is_blocked = is_judged and (step.was_refused or not request.can_wait)
        step.writes.append(write)
        self.ledger.note(step.dom, write, "blocked" if is_blocked else "held" if is_judged else "open")
        if is_blocked:
            return "fail"
        self._unended[request.number] = step, write, False
        if is_judged and not step.is_open:
            self.late_writes[step.target] = time.monotonic() - step.began_at
        if is_judged and step.judge and step.judging is None:
            step.judging = asyncio.ensure_future(self._judge_in_turn(step, step.judge))
        return "hold" if is_judged else "go"

    async def _judge_in_turn(self, step: StepTraffic, judge: Judge) -> None:
        try:
            while write := next((write for write in step.writes if write.status == "held"), None):
                if await judge(write) is not True:
                    break
                if write.status == "held":  # The page may have given it up meanwhile.
                    self.ledger.note(step.dom, write, "open")
                    step.dom.release(write.request.number, True)
        except Aborted:
            pass
        except Exception:
            logger.exception("Judging a write failed, so it was not sent")
        finally:
            step.judging = None
            self._block_held(step)

    def _block_held(self, step: StepTraffic) -> None:
        for write in step.writes:
            if write.status == "held":
                self._unended.pop(write.request.number, None)
                self.ledger.note(step.dom, write, "blocked")
                step.dom.release(write.request.number, False)
