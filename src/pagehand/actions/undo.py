"""Undo. A step is reversed at most once, newest first, and never over the user's own later edit."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from pagehand._shared.abort import AbortSignal
from pagehand._shared.json_form import json_form
from pagehand.actions.calls.call import Call
from pagehand.actions.watching.observers import AuditEvent, Observers
from pagehand.gate.deadlines import await_hook
from pagehand.gate.reversal import ReversalCall, UndoRefusal, UndoResult

logger = logging.getLogger("pagehand")

MAX_STEPS = 100
MAX_ARGUMENT_CHARACTERS = 2_000_000

RunReversal = Callable[[Call, ReversalCall], Awaitable[UndoRefusal | None]]


@dataclass(frozen=True, slots=True)
class UndoableStep:
    """A call that can be undone, as a host would list it."""

    call_id: str
    action: str
    label: str

    to_json = json_form


class UndoRefused(Exception):
    """An undo function of our own raises this to give the reason why it did not undo its step."""

    def __init__(self, reason: UndoRefusal) -> None:
        self.reason: UndoRefusal = reason


class Reversal(NamedTuple):
    """One call of `ctx.on_undo`."""

    undo: Callable[[], object]
    is_current: Callable[[], object] | None
    signal: AbortSignal | None = None


@dataclass(slots=True, eq=False)
class RecordedStep:
    """A call with all that is needed to undo it. `life` aborts when its registration is disposed."""

    listing: UndoableStep
    args_json: str
    turn: int
    life: AbortSignal
    seconds: float
    reversals: list[Reversal] = field(default_factory=list)


def audit_of_undo(
    call_id: str, action: str, args_json: str, refusal: UndoRefusal | None, ran: bool, started_at: float, started: float
) -> AuditEvent:
    """`started_at` is a reading of `time.time`, and `started` one of `time.monotonic` at the same moment."""
    duration_ms = round((time.monotonic() - started) * 1000, 3)
    status = "undo_failed" if refusal else "undone"
    return AuditEvent(call_id, action, args_json, status, ran, refusal, int(started_at * 1000), duration_ms)


class History:
    """The steps that can be undone, oldest first. `turn` numbers the turn that new steps belong to."""

    def __init__(self, observers: Observers, run_reversal: RunReversal | None = None) -> None:
        self.turn = 0
        self._run_reversal = run_reversal
        self._observers = observers
        self._steps: list[RecordedStep] = []
        self._undoing = asyncio.Lock()

    def record(self, step: RecordedStep) -> None:
        """Add a step if it is new, and drop the oldest ones that no longer fit."""
        if step not in self._steps:
            self._steps.append(step)
            size = sum(len(kept.args_json) for kept in self._steps)
            while len(self._steps) > MAX_STEPS or size > MAX_ARGUMENT_CHARACTERS:
                size -= len(self._steps.pop(0).args_json)
            self._observers.change.emit()

    def drop_withdrawn(self) -> None:
        """Forget each undo whose signal has aborted, and any step that is then left with none."""
        for step in [step for step in self._steps if step.reversals]:
            step.reversals[:] = [each for each in step.reversals if not (each.signal and each.signal.aborted)]
            if not step.reversals:
                self._steps.remove(step)
                self._observers.change.emit()

    async def run_reversal(self, call_id: str, reversal: ReversalCall) -> None:
        """The undo function of a step whose reversal is data that no host has taken to store."""
        call = Call(call_id, reversal.name, reversal.args, None)
        if refusal := await self._run_reversal(call, reversal) if self._run_reversal else "gone":
            raise UndoRefused(refusal)

    def undoable(self) -> list[UndoableStep]:
        """The steps whose view is still there."""
        return [step.listing for step in self._steps if not step.life.aborted]

    def release(self, life: AbortSignal) -> None:
        """Let go of a disposed view's undo functions. Its steps stay, to be reported as `gone`."""
        for step in self._steps:
            if step.life is life:
                step.reversals.clear()

    def take(self, call_id: str) -> list[Reversal]:
        """Give up a step's undo functions, for a call that made it and will undo it as part of itself."""

        def holds(reversal: Reversal, life: AbortSignal) -> object:
            return not life.aborted and (reversal.is_current is None or reversal.is_current())

        taken = [step for step in self._steps if step.listing.call_id == call_id]
        self._steps = [step for step in self._steps if step not in taken]
        return [Reversal(each.undo, partial(holds, each, step.life)) for step in taken for each in step.reversals]

    def clear(self) -> None:
        """Forget every step."""
        self._steps.clear()

    async def undo(self, call_id: str | None) -> UndoResult:
        """Reverse that call, or the latest."""
        async with self._undoing:
            return await self._reverse_all([s for s in self._steps if call_id in (None, s.listing.call_id)][-1:])

    async def undo_turn(self) -> UndoResult:
        """Reverse the latest turn that has steps, halting at the first refusal."""
        async with self._undoing:
            return await self._reverse_all([step for step in self._steps if step.turn == self._steps[-1].turn])

    async def _reverse_all(self, steps: list[RecordedStep]) -> UndoResult:
        undone: list[str] = []
        for step in reversed(steps):
            if refusal := await self._reverse(step):
                return UndoResult(undone, refusal)
            undone.append(step.listing.call_id)
        return UndoResult(undone, None if undone else "nothing")

    async def _reverse(self, step: RecordedStep) -> UndoRefusal | None:
        started_at, started = time.time(), time.monotonic()
        refusal: UndoRefusal | None
        try:
            refusal = await self._apply(step)
        except Exception:
            logger.exception("Undoing %s failed", step.listing.action)
            refusal = "failed"
        # An edited step can be tried again. One that is gone or half undone cannot, and must not block older ones.
        if refusal != "edited" and step in self._steps:
            self._steps.remove(step)
            step.reversals.clear()
            self._observers.change.emit()
        call = step.listing.call_id, step.listing.action, step.args_json
        self._observers.audit.emit(audit_of_undo(*call, refusal, refusal in (None, "failed"), started_at, started))
        return refusal

    async def _apply(self, step: RecordedStep) -> UndoRefusal | None:
        # Each check runs just before its own undo, since a later reversal may restore what an earlier one expects.
        while step.reversals:
            undo, is_current, _ = reversal = step.reversals[-1]
            if is_current and not await await_hook(is_current(), seconds=step.seconds):
                return "gone" if step.life.aborted else "edited"
            if step.life.aborted or reversal not in step.reversals:
                break
            step.reversals.remove(reversal)
            try:
                await await_hook(undo(), seconds=step.seconds)
            except UndoRefused as refused:
                step.reversals.append(reversal)
                return refused.reason
            if not step.reversals:
                return None
        return "gone"
