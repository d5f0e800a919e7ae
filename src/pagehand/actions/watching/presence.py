"""The frame, banner and title stay up from the first running call until the last one settles."""

from collections.abc import Callable, Mapping

from pagehand._shared.checks import check_keys, check_milliseconds
from pagehand._shared.platform import platform
from pagehand.actions.calls.responses import ActionResponse
from pagehand.actions.watching.feedback import METHODS, NO_FEEDBACK, Feedback, GuardedFeedback, Outcome, Target

# When both apply, the later one is shown.
_TITLE_STATES = ("acting", "awaiting_user")


class Presence:
    """Counts a runtime's running calls and open questions, and shows them in the feedback and the tab's title."""

    def __init__(
        self,
        feedback: Feedback,
        region: Target,
        title_status: Mapping[str, str] | None,
        hold_ms: float,
        stop: Callable[[], None],
    ) -> None:
        check_milliseconds(hold_ms, "The feedback hold", least=0)
        if missing := [name for name in METHODS if not callable(getattr(feedback, name, None))]:
            raise TypeError(f"The feedback has no {missing[0]} method; pass what create_dom_feedback() returns")
        labels = {} if title_status is None else title_status
        if not isinstance(labels, Mapping) or not all(isinstance(label, str) for label in labels.values()):
            raise TypeError("The title status must map each state to text")
        check_keys(labels, _TITLE_STATES, "The title status")
        self._feedback = None if feedback is NO_FEEDBACK else GuardedFeedback(feedback)
        self._region, self._labels, self._hold_ms, self._stop = region, dict(labels), hold_ms, stop
        self._running = self._asking = 0
        self._outcome: Outcome = "done"
        # After the last call the drawings are held for a moment, so that the user can see how it ended.
        self._cancel_hold: Callable[[], None] | None = None

    def begin_run(self) -> None:
        """Note that an action has started."""
        self._running += 1
        self._mark_title()
        if self._feedback and self._running == 1:
            self._end_hold()
            self._outcome = "done"
            if self._region is not None:
                self._feedback.set_controlled_region(self._region, "acting", self._stop)

    def end_run(self, response: ActionResponse | None) -> None:
        """Note how an action ended. It has no response if its caller was cancelled."""
        self._running -= 1
        # Of calls that overlap, one that went wrong is what the user needs to hear of.
        if response is None or not response.ok:
            self._outcome = "stopped" if response is None or response.status == "declined" else "failed"
        self._mark_title()
        if self._feedback and self._running == 0:
            if self._region is not None:
                self._feedback.set_controlled_region(self._region, "done")
                self._feedback.show_outcome(self._outcome)
            self._cancel_hold = platform.call_later(self._hold_ms / 1000, self._clear)

    def count_question(self, change: int) -> None:
        """Note that a question has opened (+1) or closed (-1)."""
        self._asking += change
        if change > 0 and self._cancel_hold:
            self._clear()  # "Done" would be untrue beside an open question.
        self._mark_title()

    def dispose(self) -> None:
        """Take everything down, and show nothing from now on."""
        self._clear()
        self._feedback, self._labels = None, {}
        platform.mark_title(self, None)

    def _end_hold(self) -> None:
        if self._cancel_hold:
            self._cancel_hold()
            self._cancel_hold = None

    def _clear(self) -> None:
        self._end_hold()
        if self._feedback:
            self._feedback.clear()

    def _mark_title(self) -> None:
        if self._labels:
            active = zip(_TITLE_STATES, (self._running, self._asking), strict=True)
            marks = [(rank, self._labels[s]) for rank, (s, count) in enumerate(active) if count and self._labels.get(s)]
            platform.mark_title(self, max(marks, default=None))
