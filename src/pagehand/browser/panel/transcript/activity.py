"""Tells the user that the assistant is at work: with dots, and with words when it retries or is slow to answer."""

from collections.abc import Callable, Mapping

from pagehand.assistant import AssistantState
from pagehand.browser._ffi.bridge import Owner, call_later
from pagehand.browser._ui.dom import button, element
from pagehand.browser._ui.labels import fill

#: When a turn has shown nothing new for this long, the user is told that we are still waiting.
SLOW_SECONDS = 10


class Activity:
    """What stands below the messages while a turn runs. `redraw` asks for `draw` to be called."""

    def __init__(
        self, owner: Owner, labels: Mapping[str, str], redraw: Callable[[], object], pause: Callable[[], object]
    ) -> None:
        self._labels, self._redraw = labels, redraw
        dots = (element("i") for _ in range(3))
        self._dots = element("div", "working", *dots, role="img", aria_label=labels["working"], hidden="")
        self._words = element("p", "aside waiting", aria_live="polite", dir="auto", part="waiting")
        self._pause = button("secondary pause", labels["pause"], hidden="", part="pause")
        owner.listen(self._pause, "click", lambda _: pause())
        self.nodes = [self._dots, self._words, self._pause]
        self._shown: object = None
        self._progress: object = None
        self._is_slow = False
        self._cancel_timer: Callable[[], object] = lambda: None
        owner.on_free(lambda: self._cancel_timer())

    def draw(self, state: AssistantState) -> None:
        """Bring it up to date. A running step has a spinner of its own, and streaming text speaks for itself."""
        is_busy = state.status in ("loading", "running")
        is_waiting = is_busy and not any(step.status == "running" for step in state.steps[-50:])
        self._time_the_wait((len(state.messages), len(state.draft_pieces), state.retrying) if is_waiting else None)
        words = ""
        if is_waiting and state.retrying:
            words = fill(self._labels["retrying"], message=state.retrying.message, attempt=state.retrying.attempt + 1)
        elif self._is_slow:
            words = self._labels["slow"]
        elif state.status == "waiting" and not state.questions:
            # A step runs, and asks, on the page that it was meant for.
            words = self._labels["waits_elsewhere"]
        shows_dots = is_waiting and bool(words or not state.draft_pieces)
        if (shows_dots, words, state.can_pause) != self._shown:
            self._shown, self._pause.hidden = (shows_dots, words, state.can_pause), not state.can_pause
            self._dots.hidden, self._words.textContent = not shows_dots, words

    def _time_the_wait(self, progress: object) -> None:
        """Start the clock again whenever `progress` changes. None stops it."""
        if progress != self._progress:
            self._progress, self._is_slow = progress, False
            self._cancel_timer()
            if progress is not None:
                self._cancel_timer = call_later(SLOW_SECONDS, self._turn_slow)

    def _turn_slow(self) -> None:
        self._is_slow = True
        self._redraw()
