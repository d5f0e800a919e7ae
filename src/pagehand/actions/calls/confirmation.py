"""Where a page's question waits. Only a literal True approves, and a grant never outlives its turn or registration."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from contextvars import copy_context
from itertools import count
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController, AbortSignal
from pagehand.actions.calls.call import Call
from pagehand.actions.calls.question import Confirm, ConfirmRequest, Edit
from pagehand.actions.views.registry import Entry
from pagehand.actions.watching.presence import Presence
from pagehand.gate.host_code import run_host
from pagehand.gate.plan import Plan
from pagehand.gate.refusals import Refusal
from pagehand.messages import gettext

#: Gives the call as it would be with these arguments, or why they are refused.
TryEdit = Callable[[Mapping[str, Any]], Awaitable[Call | str]]

# No two periods share a number, even where one Confirmation replaces another.
_period_numbers = count()


class Confirmation:
    """Puts a runtime's questions to its handler, and remembers each yes that covers a whole turn (a grant)."""

    def __init__(self, handler: Confirm | None, presence: Presence) -> None:
        self._handler, self._presence = handler, presence
        #: A grant holds the number of the period in which it was made, so a new number ends them all.
        self.period = next(_period_numbers)
        #: How often the user has said yes to each topic of `ctx.ask` in this period.
        self._yeses: Counter[str] = Counter()

    def end_grants(self) -> None:
        """From now on, ask again for everything that the user allowed for the turn."""
        self.period = next(_period_numbers)
        self._yeses.clear()

    async def ask(self, call: Call, entry: Entry, plan: Plan, period: int, try_edit: TryEdit) -> None:
        """Raise a Refusal unless the user says yes. `period` is the one in which the call arrived.

        An edit withdraws the question, and leaves its arguments in `call.edit`.
        """
        for_turn = call.grants and entry.action.confirm_scope == "turn"
        await self._put(call, entry, plan, for_turn, entry.life, try_edit)
        if for_turn and period == self.period:
            entry.granted_in = period

    async def ask_further(
        self, call: Call, entry: Entry, plan: Plan, period: int, topic: str | None, run_ended: AbortSignal
    ) -> None:
        """The same for a running action. A topic that comes up again after a yes is asked for the whole turn."""
        earlier_yeses = self._yeses[topic] if topic and call.grants and period == self.period else 0
        if earlier_yeses < 2:
            await self._put(call, entry, plan, earlier_yeses == 1, run_ended, None)
        if topic and call.grants and period == self.period:
            self._yeses[topic] = max(self._yeses[topic], earlier_yeses + 1)

    async def _put(
        self, call: Call, entry: Entry, plan: Plan, for_turn: bool, moot: AbortSignal, try_edit: TryEdit | None
    ) -> None:
        """There is no `try_edit` for a call that is running already."""
        handler = call.confirm or self._handler
        if handler is None:
            raise Refusal("no_handler")
        question = AbortController()
        request = ConfirmRequest(
            *(plan.call_id, plan.name, plan.args_json),
            prompt=plan.prompt or plan.label or entry.action.description or plan.name,
            action_label=plan.button,
            scope="turn" if for_turn else "call",
            preview=plan.changes,
            signal=question.signal,
            undoable=plan.undoable,
            running=try_edit is None,
            steps=list(plan.steps) if plan.steps else None,
            table=plan.table,
            label=plan.label,
            fields=plan.fields if try_edit else [],
        )
        if try_edit and request.fields != []:
            request.schema, request.edit = jsondata.decode(entry.schema.text), _editing(call, question, try_edit)
        # The question is withdrawn when the call is stopped, when it has become moot, and once it is answered.
        detachers = [call.signal.on_abort(question.abort), moot.on_abort(question.abort)]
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


def _editing(call: Call, question: AbortController, try_edit: TryEdit) -> Edit:
    # The action's hooks must find the same language and job as when they prepared the question.
    context = copy_context()

    async def edit(args: Mapping[str, Any]) -> str | None:
        edited = await context.run(asyncio.ensure_future, try_edit(args))
        if isinstance(edited, str):
            return edited
        if question.signal.aborted:
            return gettext("This question is no longer open.")
        call.edit = edited.args
        question.abort("edited")
        return None

    return edit
