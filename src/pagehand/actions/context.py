"""What `run` receives beside its arguments."""

from collections.abc import Callable

from pagehand._shared.abort import AbortSignal
from pagehand.actions.call import Call
from pagehand.actions.feedback import Feedback, GuardedFeedback
from pagehand.actions.undo import History, Step, UndoableStep


class ActionContext:
    __slots__ = ("_call", "_feedback", "_history", "_label", "_life", "_seconds", "_turn", "_undo_step")

    def __init__(
        self, call: Call, feedback: Feedback, history: History, label: str, life: AbortSignal, seconds: float
    ) -> None:
        self._call, self._feedback, self._history = call, feedback, history
        self._label, self._life, self._seconds, self._turn = label, life, seconds, history.turn
        self._undo_step: Step | None = None

    @property
    def call_id(self) -> str:
        return self._call.id

    @property
    def signal(self) -> AbortSignal:
        """Aborts when the user stops the call, or at its deadline."""
        return self._call.signal

    @property
    def feedback(self) -> Feedback:
        return GuardedFeedback(self._feedback, self._call)

    def on_undo(self, undo: Callable[[], object], *, is_current: Callable[[], object] | None = None) -> None:
        """Record how to reverse this step. If `is_current` gives false, the user has edited since and it is kept."""
        if not callable(undo) or not (is_current is None or callable(is_current)):
            raise TypeError("An undo, and its check, must be functions")
        if self._undo_step is None:
            listing = UndoableStep(self._call.id, self._call.name, self._label)
            self._undo_step = Step(listing, self._call.args_json, self._turn, self._life, self._seconds)
        if not self._life.aborted:
            self._undo_step.reversals.append((undo, is_current))
        self._history.record(self._undo_step)

    def after_response(self, later: Callable[[], object]) -> None:
        """Run `later` once a successful response is safely delivered. This is the place to navigate away."""
        if not callable(later):
            raise TypeError("after_response takes a function")
        self._call.after_response.append(later)
