"""Clicks and keys: what one would do, whether it asks, and doing it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Literal

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionError, Change
from pagehand.browser.page import cards, rules
from pagehand.browser.page.controls import (
    Control,
    check_enabled,
    check_in_reach,
    check_uncovered,
    describe,
    wait_until_uncovered,
)
from pagehand.browser.page.outcome import watching
from pagehand.browser.page.refs import refs
from pagehand.browser.page.scope import Scope
from pagehand.browser.page.script import dom
from pagehand.browser.page.steps import Ask, PageStep, Plans, StepContext, check_same_meaning, site_asks
from pagehand.gate.definition import Arguments


@dataclass(frozen=True, slots=True)
class Gesture:
    """A click or a key on one control, as the page is at this moment."""

    action: Literal["click", "press_key"]
    element: Any
    control: Control
    #: The way of clicking, or the key.
    detail: Any

    @classmethod
    def on(cls, element: Any, action: Literal["click", "press_key"], detail: str) -> "Gesture":
        """Raises an ActionError if the control may not be used."""
        control = describe(element)
        check_in_reach(control)
        if detail != "hover":  # Pointing at a disabled control often shows why it is.
            check_enabled(control)
        return cls(action, element, control, detail)

    @property
    def asks(self) -> bool:
        """Whether the built-in rules ask before it."""
        rule = rules.click_asks if self.action == "click" else rules.key_asks
        return rule(self.control, self.detail)

    @property
    def submits(self) -> bool:
        """Whether it submits a form."""
        if self.action == "press_key":
            return rules.key_submits(self.control, self.detail)
        return self.control.submits and self.detail in ("click", "double")

    @property
    def label(self) -> str:
        """Its line in the transcript."""
        return (cards.click_label if self.action == "click" else cards.key_label)(self.control, self.detail)

    def question(self) -> str:
        """The words on its card."""
        return cards.gesture_question(self.label, self.control, self.submits)

    def changes(self) -> list[Change]:
        """The fields that it may save. Any button of a form or a dialog may, since its handler can send them."""
        may_save = self.submits or (self.control.role in ("button", "generic") and self.detail != "hover")
        return cards.changed_fields(self.element) if may_save and self.asks else []

    def meaning(self) -> Hashable:
        """Everything that the gates and the card went by."""
        form = self.control.form if self.submits else None
        leads_to = self.control.link, form and (form.url, form.method)
        changes = jsondata.encode([[row.label, row.before, row.after] for row in self.changes()])
        return self.control.identity, self.asks, self.question(), leads_to, changes


async def perform(find_gesture: Callable[[], Gesture], ctx: StepContext) -> dict[str, Any]:
    """Show the gesture, send its events, and give what changed. `find_gesture` is called again just before them."""
    gesture = find_gesture()
    await wait_until_uncovered(gesture.element, gesture.control, ctx.signal)
    face = dom.faceOf(gesture.element)
    ctx.feedback.highlight(face)
    is_press = gesture.action == "click" and gesture.detail != "hover"
    await (ctx.feedback.click(face) if is_press else ctx.feedback.move_cursor(face))
    async with watching(ctx.signal, gesture.element) as result:
        # Nothing is awaited from here to the events, so what these checks find still holds when they are sent.
        ctx.signal.raise_if_aborted()
        gesture = find_gesture()
        check_uncovered(gesture.element, gesture.control)
        ctx.settle_on_next_page()
        (dom.clickOn if gesture.action == "click" else dom.pressKey)(gesture.element, gesture.detail)
    return result


class GestureAction:
    """The hooks of the action `click`, or of `press_key`."""

    def __init__(self, action: Literal["click", "press_key"], scope: Scope, ask: Ask | None) -> None:
        self._action, self._scope, self._ask = action, scope, ask
        self._plans = Plans()

    async def policy(self, args: Arguments) -> str:
        """A call that must be refused raises here, and so goes on to `preview`, which gives the model the cause."""
        self._plans.take(args)
        async with self._scope.entered():
            gesture = await self._reachable(args)
            self._plans.record(args, gesture.meaning())
        control = gesture.control
        step = PageStep(self._action, gesture.element, *control.identity, gesture.asks, gesture.detail)
        return "confirm" if await site_asks(self._ask, step, control) else "auto"

    async def preview(self, args: Arguments) -> list[Change]:
        """The fields that the step may save. Raises an ActionError if the step must be refused."""
        async with self._scope.entered():
            gesture = await self._reachable(args)
            self._check_plan(args, gesture)
            return gesture.changes()

    def prompt(self, args: Arguments) -> str:
        """The question on the card."""
        with self._scope.applied():
            return self._gesture(args).question()

    def label(self, args: Arguments) -> str:
        """The step's line in the transcript."""
        try:
            with self._scope.applied():
                return self._gesture(args).label
        except ActionError:
            return "Click" if self._action == "click" else "Press a key"

    async def run(self, args: Arguments, ctx: StepContext) -> dict[str, Any]:
        """Take the step, if it still is what the gates let through."""
        planned = self._plans.take(args)

        def find_gesture() -> Gesture:
            gesture = self._gesture(args)
            check_same_meaning(planned, gesture.meaning())
            return gesture

        async with self._scope.entered():
            return await perform(find_gesture, ctx)

    def _gesture(self, args: Arguments) -> Gesture:
        element = refs.element_of(args["ref"])
        detail = args["key"] if self._action == "press_key" else args.get("how", "click")
        gesture = Gesture.on(element, self._action, detail)
        refs.check_not_stale(args["ref"], element, gesture.control.identity)
        return gesture

    async def _reachable(self, args: Arguments) -> Gesture:
        gesture = self._gesture(args)
        await wait_until_uncovered(gesture.element, gesture.control, AbortSignal())
        return gesture

    def _check_plan(self, args: Arguments, gesture: Gesture) -> None:
        check_same_meaning(self._plans.peek(args), gesture.meaning())
