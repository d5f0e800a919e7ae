"""Decides when the window gives way to the page. `places.py` decides where it then goes.

On a small screen it shrinks to a bar from a turn's first step on, until the user has something to read or to answer.
"""

from collections.abc import Awaitable, Sequence
from typing import Any

from pagehand.assistant import AssistantController, Step
from pagehand.browser._ffi.bridge import Owner, call_later
from pagehand.browser._ui import attention
from pagehand.browser._ui.geometry import Box, Tracked
from pagehand.browser.panel.transcript.steps import step_label
from pagehand.browser.panel.window.places import Place, Placer, Shape

#: A reply that grows past this many characters is an answer, and not a remark between two steps.
_LONGEST_REMARK = 200
#: How often we look whether a target has come to lie under the window.
_LOOK_SECONDS = 0.15


class ScreenSharing:
    """Follows the turn, and what has the user's attention, until `owner` is freed."""

    def __init__(self, owner: Owner, controller: AssistantController, window: Any) -> None:
        self._controller, self._window, self._placer = controller, window, Placer(window)
        #: Whether this turn has come to its steps. If the window has moved already, it did so on the page before.
        self._has_steps = self._placer.place != Place()
        #: Whether the user has asked for the window during this turn. It then stays.
        self._is_wanted = False
        #: Whether the model has begun a long reply since the last step.
        self._is_answering = False
        self._shown: object = None
        self._step_attention, self._step_id = attention.Attention(), ""
        self._looking = Owner()
        self._first: Tracked | None = None

        owner.on_free(self._looking.free)
        owner.on_free(self._step_attention.give_to)
        owner.on_free(attention.changes.add(self._arrange))
        owner.on_free(controller.subscribe(self._follow_turn))
        self._follow_turn()
        window.listen(owner.callback(self._on_news))

    def _follow_turn(self) -> None:
        state = self._controller.state
        step = next((each for each in state.steps[-50:] if each.status == "running"), None)
        step = step if state.status == "running" else None
        if state.status != "running":
            self._placer.earlier.clear()  # A card is better read at full size than kept clear of them.
        if state.status == "idle":
            self._has_steps = self._is_wanted = False
        elif step or any(question.kind == "confirmation" for question in state.questions):
            self._has_steps, self._is_answering = True, False
        self._is_answering = self._is_answering or len(state.draft) > _LONGEST_REMARK
        shown = state.status, self._has_steps, self._is_answering, _words_for(step), state.can_pause, step and step.id
        if shown == self._shown:
            return
        self._shown = shown
        self._window.showProgress(_words_for(step), state.can_pause)
        # A site's own feedback tells us nothing, so a step's arguments are followed too.
        if (step_id := step.id if step else "") != self._step_id:
            self._step_id = step_id
            self._step_attention.give_to(*(attention.targets_of_call(step.name, step.args) if step else ()))
        self._arrange()

    def _on_news(self, news: str) -> Awaitable[None] | None:
        if news == "stop":
            return self._controller.stop()
        if news == "pause":
            self._controller.pause()
        elif news in ("open", "close"):
            self._is_wanted = news == "open" and self._controller.state.status == "running"
        if news in ("open", "dock"):
            self._first = None  # Its targets are brought into sight afresh.
        self._arrange()
        return None

    def _arrange(self) -> None:
        facts, targets, status = self._window.facts, attention.targets(), self._controller.state.status
        is_working = status == "running" and self._has_steps and not self._is_answering
        shapes: Sequence[Shape] = ("", "half", "low")
        if not facts.isOpen or facts.isDocked:
            shapes = ("",)
        elif facts.isSmall and is_working and not self._is_wanted:
            # The text field stays for a user who is writing in it.
            shapes = ("half", "low") if facts.isWriting else ("bar",)

        first = targets[0] if targets else None
        is_new, self._first = first is not self._first, first
        self._looking.free()
        if first and is_new and facts.isOpen and status == "waiting":
            first.scroll_into_view()
        if facts.isDocked:
            self._placer.go(Place())
            if first and is_new and self._placer.covers(first):
                first.scroll_into_view()  # The page's scroll padding keeps it clear of the dock.
            return
        was_bar = self._placer.place.shape == "bar"
        if not targets and not is_working:
            # Where there is room, the window keeps its new side, so that it does not cover what was just done.
            self._placer.go(Place(side=self._placer.place.side if facts.isOpen and not facts.isSmall else ""))
        self._placer.keep_off(targets, shapes, may_scroll=(is_new or was_bar) and "half" in shapes)
        if targets:
            self._look_later(targets, shapes)

    def _look_later(self, targets: list[Tracked], shapes: Sequence[Shape]) -> None:
        """The window waits until a target has come to rest, so that it does not dart about as the user scrolls."""
        boxes_when_placed = [target.visible_box() for target in targets]

        def look(last: list[Box | None], placed_for: list[Box | None]) -> None:
            boxes = [target.visible_box() for target in targets]
            if boxes == last != placed_for:
                self._placer.keep_off(targets, shapes, may_scroll=False)
                placed_for = boxes
            self._looking.free()
            self._looking.on_free(call_later(_LOOK_SECONDS, lambda: look(boxes, placed_for)))

        look(boxes_when_placed, boxes_when_placed)


def _words_for(step: Step | None) -> str:
    return "" if step is None else (step.progress and step.progress.message) or step_label(step)
