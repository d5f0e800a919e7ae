"""Runs a reversal that was recorded as data. The user's Undo stands in for the question, and the other gates hold."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from pagehand.actions.calls.call import Call, run_soon
from pagehand.actions.calls.runner import Runner
from pagehand.actions.undo import History, UndoRefusal, UndoResult, audit_of_undo
from pagehand.actions.views.registry import Entry, Registry
from pagehand.actions.watching.observers import Observers
from pagehand.gate.hooks import await_hook
from pagehand.gate.reversal import ReversalCall

logger = logging.getLogger("pagehand")


@dataclass(slots=True)
class Reverser:
    """`timeout_ms` is the default deadline."""

    registry: Registry
    runner: Runner
    timeout_ms: float

    async def reverse(
        self, call_id: str, reversal: ReversalCall, before_run: Callable[[], object] | None
    ) -> UndoResult:
        """Reverse the call with this id, and audit that."""
        started_at, started = time.time(), time.monotonic()
        call = Call(call_id, reversal.name, reversal.args, None)
        refusal = await self.attempt(call, reversal, before_run)
        self.runner.observers.audit.emit(
            audit_of_undo(call.id, call.name, call.args_json, refusal, call.ran, started_at, started)
        )
        return UndoResult([] if refusal else [call.id], refusal)

    async def attempt(
        self, call: Call, reversal: ReversalCall, before_run: Callable[[], object] | None = None
    ) -> UndoRefusal | None:
        """Gives None if the reversal ran and succeeded, and otherwise the reason."""
        if (entry := self.registry.find(call.name)) is None:
            return "gone"
        seconds = (entry.action.timeout_ms or self.timeout_ms) / 1000
        try:
            if problems := [call.fault] if call.fault else entry.schema.problems(call.args):
                raise ValueError("; ".join(problems))
            if not await _is_as_expected(call, entry, reversal, seconds):
                return "edited"
            if before_run:
                if await await_hook(before_run()) is not True:
                    return "nothing"
                if not await _is_as_expected(call, entry, reversal, seconds):  # The user may have edited meanwhile.
                    return "edited"
        except Exception:
            logger.exception("The reversal %s could not be checked", call.name)
            return "failed"
        if self.registry.find(call.name) is not entry:
            return "gone"
        # The action may record an undo of its own, as when it is called in the usual way. That goes nowhere here.
        response = await replace(self.runner, history=History(Observers())).run(call, entry, seconds)
        call.settled = True
        for later in call.after_response if response.ok else ():
            run_soon(later)
        return None if response.ok else "failed"


async def _is_as_expected(call: Call, entry: Entry, reversal: ReversalCall, seconds: float) -> bool:
    read = entry.action.current_state
    if read is None and reversal.expect is not None:
        raise TypeError(f"The reversal expects a state, so the action {call.name} needs a current state function")
    return read is None or reversal.finds(await await_hook(read(call.copy_args()), seconds=seconds))
