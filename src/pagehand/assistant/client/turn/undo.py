"""Undoes a turn's steps, newest first: by an action's own function, by a page's stored reversal, or by the server's."""

from dataclasses import replace
from itertools import takewhile
from typing import cast

from pagehand.actions import ReversalCall, UndoResult
from pagehand.assistant.client.conversation.conversation import Conversation
from pagehand.assistant.client.items import Step
from pagehand.assistant.protocol.backend import SkippingBackend
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.reversals import StoredReversal, unspent_reversals
from pagehand.assistant.protocol.statuses import OVER
from pagehand.gate.reversal import UndoRefusal


class Undo:
    """Knows what can be undone in one conversation, and owns the `outcome` of the last try."""

    def __init__(self, conversation: Conversation) -> None:
        self.outcome: UndoResult | None = None
        self._conversation, self._transcript, self._page = conversation, conversation.transcript, conversation.page
        self._backend = cast(SkippingBackend, conversation.backend)
        #: The calls that the last try was asked to undo and did not, oldest first. It halted at the last of them.
        self._left: list[str] = []
        self._skipped: set[str] = set()
        #: Whether the last try ended in an error, and so with no answer.
        self.was_cut_short = False
        self._is_unannounced = False

    @property
    def steps(self) -> list[Step]:
        """The steps that can be undone, of the latest turn that has any, oldest first."""
        in_page = [step.call_id for step in self._page.runtime.undoable() if step.call_id not in self._skipped]
        ids = {*in_page, *self._reversals()}
        steps = [step for step in self._transcript.steps if step.id in ids] if ids else []
        # The runtime outlives conversations. If its latest step is another caller's, that must be undone before ours.
        ours = {step.id for step in steps}
        if not steps or (ours.intersection(in_page) and in_page[-1] not in ours):
            return []
        last = next(place for place, each in enumerate(self._transcript.messages) if each.id == steps[-1].message_id)
        turn = {each.id for each in takewhile(lambda each: each.role != "user", self._transcript.messages[last::-1])}
        return [self._as_offered(step) for step in steps if step.message_id in turn]

    def _as_offered(self, step: Step) -> Step:
        """A step that failed did less than its label says, and its action may have said what."""
        said = (each.label for each in self._page.runtime.undoable() if each.call_id == step.id)
        label = next(said, step.name) if step.status != "ok" else step.name
        return step if label == step.name else replace(step, label=label)

    def route_for(self, step: Step) -> str | None:
        """The page that the user must go to, if this step can only be undone there."""
        stored = self._reversals().get(step.id)
        route = stored.call.route if stored and stored.call else None
        return None if route in self._page.routes else route

    @property
    def left(self) -> list[Step]:
        """The steps that the last try left, and that can still be undone."""
        return [step for step in self.steps if step.id in self._left] if self._left else []

    @property
    def can_skip(self) -> bool:
        """Whether the next step to undo is one at which the last try halted."""
        if not (left := self.left) or left[-1].id != self._left[-1]:
            return False
        return hasattr(self._backend, "skip_reversal") or left[-1].id not in self._reversals()

    def forget_outcome(self) -> None:
        self.outcome, self._left, self.was_cut_short = None, [], False

    async def skip(self) -> None:
        """Leave the step at which the last try halted as it is, and undo the rest."""
        *others, step = self.left
        if step.id in self._reversals():
            await self._backend.skip_reversal(self._conversation.id, step.id)
            self._page.tab.wake_others()
        self._skipped.add(step.id)
        await self.run(others)

    async def run(self, steps: list[Step]) -> None:
        """Halts at the first refusal, and leaves in the outbox what the record must still hear.

        `runtime.undo_turn` will not do: the runtime's turn ends at a failure, and holds other callers' steps too.
        """
        transcript, outbox, undone = self._transcript, self._conversation.outbox, list[str]()
        was_cut_off = transcript.view is None or transcript.view.status not in OVER
        self.outcome, self._left, self.was_cut_short = None, [step.id for step in steps], False
        for step in reversed(steps):
            self.was_cut_short = True
            refusal = await self._undo(step)
            self.was_cut_short = False
            if refusal:
                self.outcome = UndoResult(undone, refusal)
                return
            self._left.pop()
            self.outcome = UndoResult(undone := [*undone, step.id])
            transcript.note_undone([step.id])
            outbox.put_undone(step.id)
            if was_cut_off:
                outbox.put_stop(transcript.turn_id)  # The turn must not go on from steps that are undone.

    def announce(self) -> None:
        """Tell the page if the server has undone something. Call this last, since the page may reload."""
        if self._is_unannounced:
            self._is_unannounced = False
            self._page.tab.announce_change()

    def _reversals(self) -> dict[str, StoredReversal]:
        """The stored reversals that can still run, by the id of their call."""
        spent = {*self._transcript.undone, *self._skipped, self._transcript.turn.undoing}
        unspent = unspent_reversals(self._transcript.messages, spent) if self._conversation.stores_reversals else ()
        return {each.call_id: each for each in unspent if not each.has_expired}

    async def _undo(self, step: Step) -> UndoRefusal | None:
        if stored := self._reversals().get(step.id):
            # The backend lets a reversal run only once it has heard of the later ones.
            await self._conversation.deliver("stop")
            if stored.call is None:
                refusal = (await self._backend.reverse(self._conversation.id, step.id)).reason
                self._is_unannounced |= refusal in (None, "failed")
            else:
                is_here = stored.call.route in (None, *self._page.routes)
                refusal = await self._reverse_in_page(step.id, stored.call) if is_here else "elsewhere"
            if refusal or not any(each.call_id == step.id for each in self._page.runtime.undoable()):
                return refusal
        return (await self._page.runtime.undo(step.id)).reason

    async def _reverse_in_page(self, call_id: str, reversal: ReversalCall) -> UndoRefusal | None:
        refusal: UndoRefusal | AssistantError | None = None

        async def claim() -> bool:
            nonlocal refusal
            try:
                refusal = (await self._backend.claim_reversal(self._conversation.id, call_id)).reason
            except AssistantError as error:
                refusal = error
            return refusal is None

        outcome = await self._page.runtime.reverse(call_id, reversal, before_run=claim)
        if isinstance(refusal, AssistantError):
            raise refusal
        return refusal or outcome.reason
