"""Filling a list of fields as one step: one card, one result and one undo. `fields/` knows how to set each kind."""

from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from typing import Any

from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionContext, ActionError, Draft
from pagehand.gate.definition import Arguments
from pagehand.page import rules
from pagehand.page.asking import cards
from pagehand.page.asking.field_cards import card_of_fill
from pagehand.page.asking.namings import names_of
from pagehand.page.dom import Dom
from pagehand.page.facts import Element, Value
from pagehand.page.fields.entry import is_reformatted
from pagehand.page.fields.field import Field
from pagehand.page.fields.recipes import set_field
from pagehand.page.fill.entry import TYPED_ROLES, Entry
from pagehand.page.fill.undo import Changed, offer_undo
from pagehand.page.job_action import JobHooks
from pagehand.page.outcome import wait_for_saving, watching
from pagehand.page.refusals import check_enabled, check_in_reach, quoted, wait_until_uncovered
from pagehand.page.steps import Page, StepContext, as_basis, check_basis
from pagehand.page.waiting import until
from pagehand.page.writes.asking import judge_for
from pagehand.page.writes.traffic import Judge

#: How long a field may take to be enabled by the one before it, as a city is by its country.
_ENABLING_SECONDS = 2
#: The cursor glides to the first few fields. Then the ring alone shows the way, or a long form would take a minute.
_MOST_GLIDES = 2
_AROUND_A_CHANGE = 200
_GONE = "The page has since taken this field away, so whether it kept the value is not known."
_TAKEN_ELSEWHERE = "The page has taken the file out of this field. Check that it did not refuse it."


@dataclass(slots=True)
class _Touched:
    """A field that we began to set, and what it showed when we last looked."""

    entry: Entry
    field: Field
    value: Value = None
    #: Whether it was still on the page, and in reach, once the whole call had settled.
    is_there: bool = False


async def fill(
    page: Page, entries: list[Entry], ctx: StepContext, *, judge: Judge | None, suggests: bool = True
) -> dict[str, Any]:
    """Set each field in turn, read all back once the page has settled, and record one undo.

    Raises an ActionError if any field did not take and keep its value. With `suggests`, a last field that takes text
    is given time to offer suggestions, which are then in the result.
    """
    dom, last = page.dom, entries[-1]
    touched: list[_Touched] = []
    problems: dict[Entry, str] = {}
    is_typing = suggests and last.control.role in TYPED_ROLES and last.control.native_kind != "select"
    is_whole = False
    for entry in entries:
        await ctx.signal.race(entry.find_files(page))
    await wait_for_saving(page, ctx.signal)
    try:
        async with watching(
            page, ctx.signal, entries[0].element, judge=judge, is_filling=True, is_typing=is_typing
        ) as result:
            for position, entry in enumerate(entries):
                try:
                    await _go_to(dom, entry, touched, ctx, glides=position < _MOST_GLIDES)
                    invites = is_typing and entry is last
                    field = Field(dom, entry.place, ctx.signal, wants_suggestions=invites, replacing=entry.replace)
                    touched.append(_Touched(entry, field))
                    await _set(dom, touched[-1], ctx)
                except ActionError as error:
                    problems[entry] = str(error)
        is_whole = True
    finally:  # A call that is stopped halfway can be undone too.
        for done in touched:
            if problem := _read_back(dom, done, touched):
                problems.setdefault(done.entry, problem)
        _record_undo(page, touched, ctx, is_whole and not problems)

    reports = [_report(page, done) for done in touched if done.entry not in problems]
    if problems:
        raise ActionError(_failure(problems, reports, result), reason="not_filled")
    return {"fields": reports} | result


class Filling:
    """Fields that a job sets one at a time, and reads back together before anything saves them."""

    def __init__(self, page: Page, ctx: StepContext, *, is_hurried: bool) -> None:
        self._page, self._ctx, self._is_hurried = page, ctx, is_hurried
        self._touched: list[_Touched] = []

    async def set(self, entry: Entry) -> Value:
        """Gives what the field then shows. Raises an ActionError if it did not take the value."""
        dom = self._page.dom
        check_enabled(entry.control)
        self._ctx.feedback.highlight(dom.node(dom.inspect(entry.element).face))
        self._touched.append(done := _Touched(entry, Field(dom, entry.place, self._ctx.signal)))
        if self._is_hurried:
            done.field.hold_seconds = 0
        await _set(dom, done, self._ctx)
        return done.value

    def read_back(self) -> dict[Entry, str]:
        """The problem with each field whose value did not last."""
        problems = {done.entry: _read_back(self._page.dom, done, self._touched) for done in self._touched}
        return {entry: problem for entry, problem in problems.items() if problem}

    def record_undo(self) -> None:
        _record_undo(self._page, self._touched, self._ctx, True)


async def _go_to(dom: Dom, entry: Entry, earlier: list[_Touched], ctx: StepContext, *, glides: bool) -> None:
    """Show the user the field, and raise an ActionError unless it is still the one that they agreed to."""
    planned = entry.control
    # Filling one field of a row may well change the row's text, such as its total.
    is_row_ours = any(done.entry.control.row_element == planned.row_element for done in earlier)

    def is_ready() -> bool:
        return entry.place.follow(row_may_change=is_row_ours) and not dom.inspect(entry.element).is_disabled

    await until(is_ready, _ENABLING_SECONDS, ctx.signal)
    face = dom.node(dom.inspect(entry.element).face)
    ctx.feedback.highlight(face)
    if glides:
        await ctx.feedback.move_cursor(face)
    if entry.place.follow(row_may_change=is_row_ours):
        if dom.obstacle(entry.element) and (focus := dom.status().focus):
            dom.send(focus, "blur")  # The suggestions of the field before may lie over this one.
        await wait_until_uncovered(dom, entry.element, ctx.signal)

    ctx.signal.raise_if_aborted()
    is_found, now = entry.place.follow(row_may_change=is_row_ours), dom.describe(entry.element)
    if not is_found or now.identity[:2] != planned.identity[:2]:
        raise ActionError("It is no longer the field that you read. Read the page again")
    check_in_reach(now)
    check_enabled(now)
    if rules.fill_asks(now) and not rules.fill_asks(planned):
        raise ActionError("It changed before it could be filled. Read the page again")
    if dom.inspect(entry.element).user_edits > entry.user_edits:
        raise ActionError("The user has just edited it, so it was left alone")


async def _set(dom: Dom, done: _Touched, ctx: StepContext) -> None:
    entry = done.entry
    ctx.settle_on_next_page()
    try:
        await (entry.giving.give(ctx.signal) if entry.giving else set_field(done.field, entry.value))
    finally:
        done.value = done.field.taken or done.field.value
        dom.set_user_edits(entry.element, entry.user_edits)  # Some of our own typing reaches the page as the user's.
    dom.set_user_edits(entry.element, 0)


def _read_back(dom: Dom, done: _Touched, touched: list[_Touched]) -> str | None:
    """Read the field that is there now that the page has settled. Gives the problem if its value did not last."""
    place, taken = done.entry.place, done.value
    if not place.follow(row_may_change=True) or (now := dom.describe(place.element)).is_secret or not now.is_in_scope:
        return done.entry.giving.problem() if done.entry.giving else None
    place.settle()
    done.value, done.is_there = dom.value(place.element), True
    if done.entry.giving:
        return done.entry.giving.problem()
    # Each segment of a date reads as the whole date, which a later segment of this call has changed.
    is_ours = done.field.facts.members == "segments" and done.value in (
        later.value for later in touched[touched.index(done) + 1 :]
    )
    is_taken_back = done.value != taken and done.value == done.field.before.value
    if is_ours or done.value == taken or (is_reformatted(done.field, taken, done.value) and not is_taken_back):
        return None
    return f"It took the value, but the page then changed it to {quoted(done.value)}"


def _record_undo(page: Page, touched: list[_Touched], ctx: StepContext, is_whole: bool) -> None:
    final = [done for done in touched if done.entry.giving and not done.entry.giving.can_be_taken_back]
    has_uploaded = any(done.entry.giving and done.entry.giving.has_left for done in final)
    changed = [
        Changed(
            done.entry.place,
            done.field.before,
            done.value,
            page.dom.document(done.field.element),
            done.entry.user_edits,
            may_be_saved=rules.fill_asks(done.entry.control) and not (done.field.facts.offers_list or has_uploaded),
            giving=done.entry.giving,
        )
        for done in touched
        if done.is_there and done.value != done.field.before.value and done not in final
    ]
    if changed:
        label = None if is_whole and not final else cards.partly_filled([each.place.identity for each in changed])
        offer_undo(page, changed, ctx, label)


def _report(page: Page, done: _Touched) -> dict[str, Any]:
    entry = done.entry
    message = page.dom.field(entry.element).complaint if done.is_there else _GONE
    # A server's complaint about the old value stays on the page until the form is sent again.
    if message and message == done.field.facts.complaint and done.value != entry.before:
        message = f"{message} (The page said this of the old value too, and may not have checked the new one yet.)"
    if entry.giving and not entry.giving.is_held:
        message = _TAKEN_ELSEWHERE
    ref = entry.ref
    if ref and entry.element != entry.control.element:
        page.refs.show(page.dom, [entry.element])
        ref = f"e{page.refs.given[entry.element]}"
    record = names_of(page.dom.namings([entry.element]))[0].record if done.is_there else None
    optional = {"record": record, "ref": ref, "message": message}
    value = _excerpt(str(done.value), str(entry.before)) if entry.replace else done.value
    return {"label": entry.control.name, "value": value} | {key: text for key, text in optional.items() if text}


def _excerpt(text: str, before: str) -> str:
    """A long text, cut to what has changed in it and a little on either side."""
    head = sum(takewhile(bool, map(eq, text, before)))
    tail = sum(takewhile(bool, map(eq, text[head:][::-1], before[head:][::-1])))
    start, end = max(head - _AROUND_A_CHANGE, 0), len(text) - tail + _AROUND_A_CHANGE
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def _failure(problems: dict[Entry, str], reports: list[dict[str, Any]], result: dict[str, Any]) -> str:
    sentences = [f"{quoted(entry.control.name)} was not set. {cause.rstrip('.')}." for entry, cause in problems.items()]
    if reports:
        listed = ", ".join(f"{quoted(row['label'])} = {quoted(row['value'], 80)}" for row in reports)
        sentences.append(f"These were set, and need no repeating: {listed}.")
    sentences += [f"The page said {quoted(text)}." for text in result.get("said", ())]
    return " ".join(sentences + result.get("notes", []))


class FillAction:
    """The hooks of the action `fill_fields`."""

    def __init__(self, page: Page) -> None:
        self._page = page

    def label(self, args: Arguments) -> str:
        return cards.fill_label([self._page.refs.shown_as(field["ref"]) for field in args["fields"]])

    async def prepare(self, args: Arguments) -> Draft:
        if cells := await self._for_cells(args):
            return await cells.prepare(args)
        async with self._page.entered() as dom:
            entries = self._entries(args)
            # The first field may enable or uncover the others, so those are checked when their turn comes.
            check_enabled(entries[0].control)
            if (obstacle := dom.obstacle(entries[0].element)) and not obstacle.may_be_suggestions:
                await wait_until_uncovered(dom, entries[0].element, AbortSignal())
        asks = False
        for entry in entries:
            await entry.find_files(self._page, fetches=False)
            asks = (
                asks or bool(entry.way) or await self._page.asks("fill_fields", entry.control, entry.value, entry.asks)
            )
        changes, fields = card_of_fill(self._page.look(), [entry.planned for entry in entries])
        files = [
            cards.files_note(entry.giving.names, entry.control.name if entry.way == "chooser" else None)
            for entry in entries
            if entry.giving
        ]
        return Draft(
            asks=asks or any(entry.overwrites_typing for entry in entries),
            label=cards.fill_label([entry.control.identity for entry in entries]),
            prompt=" ".join([cards.fill_question([entry.control for entry in entries]), *filter(None, files)]),
            undoable=False if all(entry.way == "drop" for entry in entries) else None,
            changes=changes,
            fields=fields,
            basis=_basis_of(entries),
        )

    async def run(self, args: Arguments, ctx: ActionContext) -> dict[str, Any]:
        if cells := await self._for_cells(args):
            return await cells.run(args, ctx)
        async with self._page.entered():
            entries = self._entries(args)
            check_basis(ctx.basis, _basis_of(entries))
            return await fill(self._page, entries, ctx, judge=judge_for(ctx, self.label(args)))

    async def _for_cells(self, args: Arguments) -> JobHooks | None:
        """What takes the call in our place, if it is for the cells of a grid."""
        refs = self._page.refs
        if not any("column" in field or refs.look_up(field["ref"]) in refs.rows for field in args["fields"]):
            return None
        await self._page.dom.load_part("page_grids")
        from pagehand.page.grids.action import CellsAction

        return CellsAction(self._page)

    def _entries(self, args: Arguments) -> list[Entry]:
        dom, refs = self._page.dom, self._page.refs
        entries: dict[Element, Entry] = {}
        for field in args["fields"]:
            entry = Entry(dom, refs.element_of(dom, field["ref"]), field["value"], field["ref"], field.get("replace"))
            refs.check_not_stale(field["ref"], entry.control)
            if entries.setdefault(entry.element, entry) is not entry:
                advice = "Make one call for each `replace`" if entry.replace else "For several choices, give one list"
                raise ActionError(f"{field['ref']} is listed twice. {advice}")
        return list(entries.values())


def _basis_of(entries: list[Entry]) -> str:
    return as_basis(*((entry.control.identity, entry.asks, entry.before, entry.way) for entry in entries))
