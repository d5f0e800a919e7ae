"""A call of an action, as a step of the gate. Its question waits in the page, and `before_run` claims it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pagehand._shared.abort import Aborted, DeadlinePassed
from pagehand.actions.calls.call import Call
from pagehand.actions.calls.confirmation import Confirmation
from pagehand.actions.calls.further_questions import FurtherQuestions
from pagehand.actions.calls.responses import ActionResponse
from pagehand.actions.calls.runner import Runner
from pagehand.actions.context import HookContext
from pagehand.actions.undo import History
from pagehand.actions.views.registry import Registry
from pagehand.actions.watching.observers import Observers
from pagehand.gate.from_function import asks_for_context
from pagehand.gate.host_code import HostError, run_host
from pagehand.gate.pipeline import prepare, refusal_for
from pagehand.gate.plan import Plan
from pagehand.gate.problems import why_not_taken
from pagehand.gate.refusals import Refusal
from pagehand.gate.step import Step

#: The least time that `before_run` gets. It often waits for a server, however quick the action itself is.
BEFORE_RUN_SECONDS = 30


class Edited(Exception):
    """The user has answered a question with other arguments, so the call must pass the gate again."""


@dataclass(slots=True)
class RuntimeParts:
    """What a step uses of its runtime. `timeout_ms` is the default deadline."""

    registry: Registry
    confirmation: Confirmation
    runner: Runner
    timeout_ms: float


class ActionStep(Step[ActionResponse]):
    """Raises a Refusal if no action of the call's name is registered."""

    _is_reversal = False

    def __init__(self, parts: RuntimeParts, call: Call) -> None:
        entry = parts.registry.find(call.name)
        if entry is None or (entry.action.reversal_only and not self._is_reversal):
            raise Refusal("unsupported")
        self._parts, self._call, self._entry, self._period = parts, call, entry, parts.confirmation.period
        self._seconds = (entry.action.timeout_ms or parts.timeout_ms) / 1000
        self.definition, self.schema, self.policy = entry.action, entry.schema, entry.action.policy
        self.call_id, self.args, self.args_json, self.fault = call.id, call.args, call.args_json, call.fault
        self.is_granted = call.is_granted = call.grants and entry.granted_in == self._period
        self.is_edited, self.needs_claim = call.is_edited, call.before_run is not None

    def check_wanted(self) -> None:
        if self._call.signal.aborted:
            raise Refusal("stopped")
        if self._parts.registry.find(self._call.name) is not self._entry:
            raise Refusal("unsupported")

    def call_hook(self, hook: Callable[..., Any]) -> Awaitable[Any]:
        call = self._call
        given = {"ctx": HookContext(call.id, call.signal, call.tables)} if asks_for_context(hook) else {}
        return run_host(lambda: hook(call.copy_args(), **given), signal=call.signal, seconds=self._seconds)

    async def ask(self, plan: Plan) -> None:
        try:
            await self._parts.confirmation.ask(self._call, self._entry, plan, self._period, self._try_edit)
        except (HostError, Aborted) as error:
            self.check_wanted()
            if self._call.edit is not None:
                raise Edited from None
            raise refusal_for(self, error) from None

    async def _try_edit(self, args: Mapping[str, Any]) -> Call | str:
        trial = Call(self.call_id, self._call.name, args, None)
        trial.signal, trial.tables = self._call.signal, self._call.tables
        step = None
        try:
            await prepare(step := ActionStep(self._parts, trial), "edited")
        except Refusal as refusal:
            return why_not_taken(refusal, step)
        return trial

    async def claim(self) -> None:
        self.check_wanted()
        before_run, failure = self._call.before_run, None
        try:
            seconds = max(self._seconds, BEFORE_RUN_SECONDS)
            if before_run and await run_host(before_run, signal=self._call.signal, seconds=seconds) is True:
                return
        except (HostError, DeadlinePassed, Aborted) as error:
            failure = error.__cause__ or error
        self.check_wanted()
        raise Refusal("not_claimed", failure)

    def run(self, plan: Plan) -> Awaitable[ActionResponse]:
        """The call is stale if the user has edited its own view since the model was last told of that."""
        self.check_wanted()
        edited = self._parts.registry.edited()
        if self._entry.registration in edited:
            raise Refusal("stale")
        self._call.edited_views = edited
        return self._run_by(self._parts.runner, plan)

    def _run_by(self, runner: Runner, plan: Plan) -> Awaitable[ActionResponse]:
        questions = FurtherQuestions(self._parts.confirmation, self._call, self._entry, self._period)
        return runner.run(self._call, self._entry, plan, self._seconds, questions)


class ReversalStep(ActionStep):
    """A reversal goes by the state that it expects, and not by the page's revision."""

    _is_reversal = True

    def run(self, plan: Plan) -> Awaitable[ActionResponse]:
        self.check_wanted()
        # The action may record an undo of its own, as when it is called in the usual way. That goes nowhere here.
        runner = replace(self._parts.runner, history=History(Observers()))
        return self._run_by(runner, plan)
