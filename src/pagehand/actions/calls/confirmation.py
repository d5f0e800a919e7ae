"""Where a page's question waits. Only a literal True approves, and a grant never outlives its turn or registration."""

from itertools import count

from pagehand._shared.abort import AbortController
from pagehand.actions.calls.call import Call
from pagehand.actions.calls.question import Confirm, ConfirmRequest
from pagehand.actions.views.registry import Entry
from pagehand.actions.watching.presence import Presence
from pagehand.gate.host_code import run_host
from pagehand.gate.plan import Plan
from pagehand.gate.refusals import Refusal

# No two periods share a number, even where one Confirmation replaces another.
_period_numbers = count()


class Confirmation:
    """Puts a runtime's questions to its handler, and remembers each yes that covers a whole turn (a grant)."""

    def __init__(self, handler: Confirm | None, presence: Presence) -> None:
        self._handler, self._presence = handler, presence
        #: A grant holds the number of the period in which it was made, so a new number ends them all.
        self.period = next(_period_numbers)

    def end_grants(self) -> None:
        """From now on, ask again for every action that the user allowed for the turn."""
        self.period = next(_period_numbers)

    async def ask(self, call: Call, entry: Entry, plan: Plan, period: int) -> None:
        """Raise a Refusal unless the user says yes. `period` is the one in which the call arrived."""
        handler = call.confirm or self._handler
        if handler is None:
            raise Refusal("no_handler")
        for_turn = call.grants and entry.action.confirm_scope == "turn"
        question = AbortController()
        request = ConfirmRequest(
            *(plan.call_id, plan.name, plan.args_json),
            prompt=plan.prompt or plan.label or entry.action.description or plan.name,
            action_label=plan.button,
            scope="turn" if for_turn else "call",
            preview=plan.changes,
            signal=question.signal,
            undoable=plan.undoable,
        )
        # The question is withdrawn when the call is stopped, when its action is removed, and once it is answered.
        detachers = [call.signal.on_abort(question.abort), entry.life.on_abort(question.abort)]
        self._presence.count_question(+1)
        try:
            question.signal.raise_if_aborted()
            answer = await run_host(lambda: handler(request), signal=question.signal)
            question.signal.raise_if_aborted()
        finally:
            self._presence.count_question(-1)
            for detach in detachers:
                detach()
            question.abort("settled")
        if answer is not True:
            raise Refusal("user")
        if for_turn and period == self.period:
            entry.granted_in = period
