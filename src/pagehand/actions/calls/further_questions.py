"""The questions that an action puts while it runs. They wait where its first question did, and cost it no time."""

import asyncio

from pagehand._shared.abort import AbortController, Aborted
from pagehand._shared.log import logger
from pagehand.actions.calls.call import Call
from pagehand.actions.calls.confirmation import Confirmation
from pagehand.actions.views.registry import Entry
from pagehand.gate.deadlines import Deadline
from pagehand.gate.host_code import HostError
from pagehand.gate.plan import Draft, Plan, changes_as_text
from pagehand.gate.refusals import Kind, Refusal


class FurtherQuestions:
    """Those of one run. `period` is the one of grants in which its call arrived."""

    __slots__ = ("_asking", "_call", "_confirmation", "_entry", "_has_ended", "_period", "deadline", "refusal")

    def __init__(self, confirmation: Confirmation, call: Call, entry: Entry, period: int) -> None:
        self._confirmation, self._call, self._entry, self._period = confirmation, call, entry, period
        #: Few runs ask anything, so the first question makes these.
        self._asking: tuple[asyncio.Lock, AbortController] | None = None
        self._has_ended = False
        #: The run's deadline, which stands still while a question is open.
        self.deadline = Deadline()
        #: Why a question last went without a yes, if one has.
        self.refusal: Kind | None = None

    async def ask(self, draft: Draft, topic: str | None) -> bool:
        """Gives whether the user said yes. Raises `Aborted` if the call is stopped."""
        call = self._call
        if not (question := draft.prompt or draft.label):
            raise TypeError("ask needs a draft with a prompt")
        changes = None if draft.changes is None else changes_as_text(draft.changes)
        plan = Plan(call.id, call.name, call.args_json, draft.label, None, "effect", question, draft.button, changes)
        plan = plan._replace(undoable=draft.undoable)
        one_at_a_time, ending = self._asking = self._asking or (asyncio.Lock(), AbortController())
        if self._has_ended:
            ending.abort()
        try:
            with self.deadline.paused():
                async with one_at_a_time:
                    await self._confirmation.ask_further(call, self._entry, plan, self._period, topic, ending.signal)
            return True
        except Refusal as refusal:
            self.refusal = refusal.kind
        except HostError as error:
            logger.warning("Asking the user about %s failed: %s", call.name, error)
            self.refusal = "confirm_failed"
        except Aborted:
            call.signal.raise_if_aborted()
        return False

    def end(self) -> None:
        """The run is over, so a question that it left open is taken down, and no other is put."""
        self._has_ended = True
        if self._asking:
            self._asking[1].abort()
