"""Clicks, keys and scrolling: what one would do, whether it asks, and doing it."""

from collections.abc import Callable
from typing import Any, Literal, cast

from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionContext, Draft
from pagehand.gate.definition import Arguments
from pagehand.page import rules
from pagehand.page.asking import cards
from pagehand.page.asking.field_cards import changes_to_save
from pagehand.page.dom import Direction, Dom, How
from pagehand.page.facts import Element
from pagehand.page.outcome import watching
from pagehand.page.refusals import check_enabled, check_in_reach, check_uncovered, wait_until_uncovered
from pagehand.page.steps import Page, StepContext, as_basis, check_basis
from pagehand.page.writes.asking import judge_for
from pagehand.page.writes.traffic import Judge


class Gesture:
    """A click or a key on one control, as the page is now. Making one raises an ActionError if it must be refused.

    `detail` is the way of clicking, or the key.
    """

    def __init__(self, dom: Dom, element: Element, detail: str) -> None:
        self.control = control = dom.describe(element)
        check_in_reach(control)
        if detail != "hover":  # Pointing at a disabled control often shows why it is.
            check_enabled(control)
        if detail in rules.KEYS:
            self.asks, self.submits = rules.key_asks(control, detail), rules.key_submits(control, detail)
        else:
            self.asks, self.submits = rules.click_asks(control, detail), rules.click_submits(control, detail)
        # Any button of a form or a dialog may save its fields, since its handler can send them.
        may_save = self.submits or (control.role in ("button", "generic") and detail != "hover")
        self.changes = changes_to_save(dom, dom.changed_fields(element)) if may_save and self.asks else []

    @property
    def basis(self) -> str:
        control, form = self.control, self.control.form
        place = control.identity, control.is_in_real_row, control.dialog, form and form.title
        leads_to = control.link, (form.url, form.method) if form and self.submits else None
        return as_basis(place, self.asks, self.submits, leads_to, self.changes)


async def perform(
    page: Page,
    element: Element,
    detail: str,
    ctx: StepContext,
    look_again: Callable[[], Gesture],
    *,
    judge: Judge | None,
) -> dict[str, Any]:
    """Show a click or a key, send its events, and give what changed. `look_again` has the last word on them.

    `judge` decides the writes that they set off, as in `watching`.
    """
    dom, is_key = page.dom, detail in rules.KEYS
    await wait_until_uncovered(dom, element, ctx.signal)
    face = dom.node(dom.inspect(element).face)
    ctx.feedback.highlight(face)
    await (ctx.feedback.move_cursor(face) if is_key or detail == "hover" else ctx.feedback.click(face))
    async with watching(page, ctx.signal, element, judge=judge) as result:
        # Nothing is awaited from here to the events, so what these checks find still holds when they are sent.
        ctx.signal.raise_if_aborted()
        element = look_again().control.element
        check_uncovered(dom, element)
        ctx.settle_on_next_page()
        dom.send(element, "press_key" if is_key else cast(How, detail), detail)
    return result


async def scroll(
    page: Page, element: Element | None, to: Direction, ctx: StepContext, *, judge: Judge | None
) -> dict[str, Any]:
    """Scroll the list in or around an element, or else the page, and give what changed."""
    if element:
        ctx.feedback.highlight(page.dom.node(element))
    async with watching(page, ctx.signal, element, judge=judge) as result:
        has_moved = page.dom.scroll(element, to)
    if not has_moved:
        result.setdefault("notes", []).append("It did not move, since there is nothing further that way.")
    return result


class GestureAction:
    """The hooks of the action `click`, or of `press_key`."""

    def __init__(self, page: Page, name: Literal["click", "press_key"]) -> None:
        self._page, self._name = page, name

    def label(self, args: Arguments) -> str:
        return cards.gesture_label(self._page.refs.shown_as(args["ref"]), _detail_of(args))

    async def prepare(self, args: Arguments) -> Draft:
        async with self._page.entered() as dom:
            gesture, detail = self._gesture(args), _detail_of(args)
            await wait_until_uncovered(dom, gesture.control.element, AbortSignal())
        return Draft(
            asks=await self._page.asks(self._name, gesture.control, detail, gesture.asks),
            label=cards.gesture_label(gesture.control.identity, detail),
            prompt=cards.gesture_question(gesture.control, detail, gesture.submits),
            changes=gesture.changes,
            undoable=False,
            basis=gesture.basis,
        )

    async def run(self, args: Arguments, ctx: ActionContext) -> dict[str, Any]:
        def look_again() -> Gesture:
            gesture = self._gesture(args)
            check_basis(ctx.basis, gesture.basis)
            return gesture

        async with self._page.entered() as dom:
            element = self._page.refs.element_of(dom, args["ref"])
            judge = judge_for(ctx, self.label(args))
            return await perform(self._page, element, _detail_of(args), ctx, look_again, judge=judge)

    def _gesture(self, args: Arguments) -> Gesture:
        dom, refs = self._page.dom, self._page.refs
        gesture = Gesture(dom, refs.element_of(dom, args["ref"]), _detail_of(args))
        refs.check_not_stale(args["ref"], gesture.control)
        return gesture


def _detail_of(args: Arguments) -> str:
    return str(args.get("key") or args.get("how", "click"))
