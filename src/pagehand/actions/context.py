"""What `run` receives beside its arguments."""

import math
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand._shared.platform import platform
from pagehand._shared.schema.wording import clip
from pagehand.actions.calls.call import Call
from pagehand.actions.undo import History, RecordedStep, Reversal, UndoableStep
from pagehand.actions.views.waiting import DEFAULT_WAIT_MS, NameWaiter
from pagehand.actions.watching.feedback import Feedback, GuardedFeedback
from pagehand.actions.watching.observers import StepProgress, notify
from pagehand.gate.plan import Draft, Plan
from pagehand.gate.reversal import ReversalCall

if TYPE_CHECKING:
    from pagehand.tables import Tables

MAX_PROGRESS_CHARACTERS = 500


class HookContext(NamedTuple):
    """What `prepare`, `preview` or another of an action's hooks gets, if it has a parameter named `ctx`."""

    call_id: str
    signal: AbortSignal
    tables: "Tables"


class ActionContext:
    """An action's way to its own call: signals to heed, feedback to draw, and what to do about undo and navigation.

    The runtime makes one for each run. `life` aborts when the action's registration is disposed.
    """

    __slots__ = (
        *("_call", "_feedback", "_history", "_life", "_names"),
        *("_ask", "_plan", "_seconds", "_turn", "_undo_step"),
    )

    def __init__(
        self,
        call: Call,
        feedback: Feedback,
        history: History,
        plan: Plan,
        life: AbortSignal,
        seconds: float,
        names: NameWaiter,
        ask: Callable[[Draft, str | None], Awaitable[bool]],
    ) -> None:
        self._call, self._feedback, self._history, self._names = call, feedback, history, names
        self._plan, self._life, self._seconds, self._turn = plan, life, seconds, history.turn
        self._ask = ask
        self._undo_step: RecordedStep | None = None

    @property
    def call_id(self) -> str:
        """The id that the model gave the call, or one made up if it gave none."""
        return self._call.id

    @property
    def basis(self) -> Any:
        """The `basis` that the action's `prepare` gave, as the gate last read it."""
        return self._plan.basis

    @property
    def tables(self) -> "Tables":
        """The tables of the conversation that the call belongs to, to `query` and to `save`."""
        return self._call.tables

    @property
    def confirmed(self) -> bool:
        """Whether the user has said yes to this call, or to its action for the whole turn."""
        return self._plan.why is not None or self._call.is_granted

    @property
    def signal(self) -> AbortSignal:
        """Aborts when the user stops the call, or at its deadline."""
        return self._call.signal

    @property
    def view_signal(self) -> AbortSignal:
        """Aborts when the view that registered this action goes. Check it after a wait, before you change anything.

        It is apart from `signal`, so that an action which leaves its own view on purpose still succeeds.
        """
        return self._life

    @property
    def feedback(self) -> Feedback:
        """Draws what the action is doing. It never raises, and draws nothing once the call has settled."""
        return GuardedFeedback(self._feedback, self._call)

    def progress(self, message: str | None = None, fraction: float | None = None) -> None:
        """Tell the user how far a long action has got: in words, as a fraction from 0 to 1, or both."""
        if not isinstance(message, str | None) or not isinstance(fraction, int | float | None):
            raise TypeError("progress takes text, and then a number from 0 to 1")
        if self._call.on_progress and not self._call.settled:
            text = jsondata.mend(clip(message, MAX_PROGRESS_CHARACTERS)) if message else None
            # In JavaScript, none done of none is NaN. A miscounted bar is no reason to fail the work.
            part = None if fraction is None or math.isnan(fraction) else min(1.0, max(0.0, fraction))
            notify(self._call.on_progress, StepProgress(text, part))

    async def ask(self, draft: Draft | Mapping[str, Any], *, topic: str | None = None) -> bool:
        """Put a further question to the user, and give whether they said yes. The deadline stands still meanwhile.

        To end the call as declined after a no, raise an `ActionError` with the reason "declined". When a `topic` comes
        up again after a yes, the question is for the whole turn. Raises `Aborted` if the call is stopped.
        """
        if not isinstance(topic, str | None):
            raise TypeError("A question's topic must be text")
        return await self._ask(Draft.read(draft), topic)

    def on_undo(
        self,
        undo: Callable[[], object],
        *,
        is_current: Callable[[], object] | None = None,
        signal: AbortSignal | None = None,
        label: str | None = None,
    ) -> None:
        """Record how to reverse this step. If `is_current` gives false, the user has edited since and it is kept.

        When `signal` aborts, this undo is withdrawn. `label` says what a step that failed part way did change.
        """
        if not callable(undo) or not (is_current is None or callable(is_current)):
            raise TypeError("An undo, and its check, must be functions")
        if not isinstance(label, str | None):
            raise TypeError("The label of an undo must be text")
        if self._undo_step is None:
            listing = UndoableStep(self._call.id, self._call.name, label or self._plan.label or self._call.name)
            self._undo_step = RecordedStep(listing, self._call.args_json, self._turn, self._life, self._seconds)
        if not self._life.aborted:
            self._undo_step.reversals.append(Reversal(undo, is_current, signal))
        self._history.record(self._undo_step)
        if signal:
            signal.on_abort(self._history.drop_withdrawn)

    def undo_with(self, name: str, args: Mapping[str, Any], *, expect: object = None, route: str | None = None) -> None:
        """Record this step's reversal as a call of the action `name`. The assistant stores it, so it outlives the page.

        It runs only if that action's `current_state(args)` then gives `expect`, and only on this page's route, unless
        `route` names another. A step has one such reversal.
        """
        reversal, call = (
            ReversalCall.from_json({"name": name, "args": args, "expect": expect, "route": route}),
            self._call,
        )
        if call.on_reversal:
            notify(call.on_reversal, reversal)
        else:
            self.on_undo(partial(self._history.run_reversal, call.id, reversal))

    def after_response(self, later: Callable[[], object]) -> None:
        """Run `later` once a successful response is safely delivered. This is the place to navigate away."""
        if not callable(later):
            raise TypeError("after_response takes a function")
        self._call.after_response.append(later)

    def settle_on_next_page(self) -> None:
        """Call this just before a click or a submit that may load another page, and that page will answer the call.

        If this page stays, the action's own result counts as usual.
        """
        call = self._call
        if call.on_page_may_end and not call.may_end_page and not call.settled:
            call.may_end_page = True
            platform.watch_navigation()
            notify(call.on_page_may_end)

    async def wait_for(self, name: str, *, timeout_ms: float = DEFAULT_WAIT_MS) -> bool:
        """Wait until an action of that name is registered, so that the model is offered it in the next request.

        Gives False if it does not come in time. Raises `Aborted` if the call is stopped.
        """
        return await self._names.wait_for(name, timeout_ms, self._call.signal)
