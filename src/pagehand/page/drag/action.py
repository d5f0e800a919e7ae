"""The hooks of the action `drag`, and the words of its card."""

from typing import Any

from pagehand.actions import ActionContext, ActionError, Draft
from pagehand.gate.definition import Arguments
from pagehand.messages import N_, gettext
from pagehand.page.drag.move import Move
from pagehand.page.outcome import failure_words, watching
from pagehand.page.refusals import quoted, wait_until_uncovered
from pagehand.page.steps import Page, check_basis
from pagehand.page.writes.asking import judge_for

_LONGEST_NAME = 80
#: The step's line in the transcript, and its question.
_WORDS = {
    "before": (N_("Move {name} to just before {place}"), N_("Move {name} to just before {place}?")),
    "after": (N_("Move {name} to just after {place}"), N_("Move {name} to just after {place}?")),
    "into": (N_("Move {name} into {place}"), N_("Move {name} into {place}?")),
}


class DragAction:
    def __init__(self, page: Page) -> None:
        self._page = page

    def label(self, args: Arguments) -> str:
        return gettext("Move an item")

    async def prepare(self, args: Arguments) -> Draft:
        async with self._page.entered():
            move = self._move(args)
            move.check_uncovered()
        label, question = _words(move)
        control = move.control._replace(is_marked_ask=move.is_marked_ask)
        asks = not move.is_needless and await self._page.asks("drag", control, move.where, True)
        return Draft(asks=asks, label=label, prompt=question, undoable=False, basis=move.basis)

    async def run(self, args: Arguments, ctx: ActionContext) -> dict[str, Any]:
        page = self._page
        async with page.entered() as dom:
            move = self._move(args)
            check_basis(ctx.basis, move.basis)
            if move.is_needless:
                return {"notes": ["It is there already, so nothing was done."]}
            await wait_until_uncovered(dom, move.thing.grip, ctx.signal)
            ctx.feedback.highlight(dom.node(move.thing.item))
            await ctx.feedback.move_cursor(dom.node(move.thing.grip))
            judge = judge_for(ctx, _words(move)[0])
            async with watching(page, ctx.signal, move.thing.grip, judge=judge) as result:
                # Nothing is awaited from here to the press, so what these checks find still holds when it is sent.
                ctx.signal.raise_if_aborted()
                move = self._move(args)
                check_basis(ctx.basis, move.basis)
                move.check_uncovered()
                ctx.settle_on_next_page()
                problem = await move.make(ctx.signal)
        if problem:
            opening = f"{quoted(move.thing.name, _LONGEST_NAME)} is not where you wanted it. {problem}"
            raise ActionError(f"{opening} {failure_words(result)}".strip(), reason="not_moved")
        return result

    def _move(self, args: Arguments) -> Move:
        dom, refs = self._page.dom, self._page.refs
        element, to = refs.element_of(dom, args["ref"]), refs.element_of(dom, args["to"])
        move = Move(self._page, element, to, args.get("where"))
        refs.check_not_stale(args["ref"], move.control)
        refs.check_not_stale(args["to"], move.target)
        return move


def _words(move: Move) -> list[str]:
    name, place = (quoted(each, _LONGEST_NAME) if each else "…" for each in (move.thing.name, move.place_name))
    return [gettext(message, name=name, place=place) for message in _WORDS[move.where]]
