"""Filling a list of fields as one step: one card, one result and one undo. `fields/` knows how to set each kind."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionContext, ActionError, Change, Draft
from pagehand.gate.definition import Arguments
from pagehand.page import cards, rules
from pagehand.page.dom import Dom
from pagehand.page.facts import Element, Identity, Value
from pagehand.page.fields.field import Field
from pagehand.page.fields.recipes import restore_field, set_field
from pagehand.page.outcome import watching
from pagehand.page.refusals import check_enabled, check_in_reach, quoted, refusal, wait_until_uncovered
from pagehand.page.steps import Page, StepContext, as_basis, check_basis
from pagehand.page.waiting import until

#: How long a field may take to be enabled by the one before it, as a city is by its country.
_ENABLING_SECONDS = 2
_TYPED_ROLES = ("textbox", "searchbox", "combobox")


class Entry:
    """One field of a call, with its new value. Making one raises an ActionError if the field may not be filled."""

    def __init__(self, dom: Dom, element: Element, value: Value, ref: str | None = None) -> None:
        self.element, self.value, self.ref = element, value, ref
        self.control = control = dom.describe(element)
        check_in_reach(control)
        if not (control.is_field or control.holds_choice):
            raise refusal(control, "is not a field. Use click for it", "not_a_field")
        self.before, self.user_edits = dom.value(element), dom.inspect(element).user_edits
        self.overwrites_typing = self.user_edits > 0 and control.role in _TYPED_ROLES and bool(self.before)
        self.asks = rules.fill_asks(control) or self.overwrites_typing

    def change(self) -> Change:
        """Its row on the card."""
        return Change(cards.field_label(self.control), self.before, self.value)


@dataclass(slots=True)
class _Filled:
    """A field that took its value, with what Undo needs."""

    entry: Entry
    field: Field
    value: Value
    identity: Identity | None = None


async def fill(page: Page, entries: list[Entry], ctx: StepContext) -> dict[str, Any]:
    """Set each field in turn, and record one undo. Raises an ActionError if any field did not take its value."""
    filled: list[_Filled] = []
    problems: dict[Entry, str] = {}
    is_typing = entries[-1].control.role in _TYPED_ROLES and entries[-1].control.native_kind != "select"
    try:
        async with watching(page, ctx.signal, entries[0].element, is_filling=True, is_typing=is_typing) as result:
            for entry in entries:
                try:
                    filled.append(await _fill_one(page.dom, entry, filled, ctx))
                except ActionError as error:
                    problems[entry] = str(error)
    finally:  # A call that is stopped halfway can be undone too.
        for done in filled:
            if problem := _read_back(page.dom, done):
                problems[done.entry] = problem
        _record_undo(page, [done for done in filled if done.value != done.field.before.value], ctx)

    reports = [_report(page.dom, done) for done in filled if done.entry not in problems]
    if problems:
        raise ActionError(_failure(problems, reports, result), reason="not_filled")
    return {"fields": reports} | result


async def _fill_one(dom: Dom, entry: Entry, earlier: list[_Filled], ctx: StepContext) -> _Filled:
    element, planned = entry.element, entry.control
    face = dom.node(dom.inspect(element).face)
    ctx.feedback.highlight(face)
    await ctx.feedback.move_cursor(face)
    await until(lambda: not dom.inspect(element).is_disabled, _ENABLING_SECONDS, ctx.signal)
    if dom.obstacle(element) and (focus := dom.status().focus):
        dom.send(focus, "blur")  # The suggestions of the field before may lie over this one.
    await wait_until_uncovered(dom, element, ctx.signal)

    ctx.signal.raise_if_aborted()
    now = dom.describe(element)
    check_in_reach(now)
    check_enabled(now)
    # Filling one field of a row may well change the row's text, such as its total.
    is_row_ours = any(done.entry.control.row_element == now.row_element for done in earlier)
    if now.identity[:2] != planned.identity[:2] or (now.row != planned.row and not is_row_ours):
        raise ActionError("It is no longer the field that you read. Read the page again")
    if rules.fill_asks(now) and not rules.fill_asks(planned):
        raise ActionError("It changed before it could be filled. Read the page again")
    if dom.inspect(element).user_edits != entry.user_edits:
        raise ActionError("The user has just edited it, so it was left alone")

    field = Field(dom, element, ctx.signal)
    ctx.settle_on_next_page()
    try:
        await set_field(field, entry.value)
    finally:
        dom.set_user_edits(element, entry.user_edits)  # Some of our own typing reaches the page as the user's.
    dom.set_user_edits(element, 0)
    return _Filled(entry, field, field.value)


def _read_back(dom: Dom, done: _Filled) -> str | None:
    """Read the field once more, now that the page has settled. Gives the problem if its value did not last."""
    now, taken = dom.describe(done.entry.element), done.value
    if not now.is_in_scope or now.is_secret:
        return None
    done.value, done.identity = dom.value(now.element), now.identity
    # Any other difference is the page's own formatting.
    if done.value != taken and done.value in (done.field.before.value, "", None, []):
        return f"It took the value, but the page then changed it to {quoted(done.value)}"
    return None


def _record_undo(page: Page, changed: list[_Filled], ctx: StepContext) -> None:
    def is_current() -> bool:
        dom = page.look()
        identities = dom.identify([done.entry.element for done in changed])
        pairs = zip(changed, identities, strict=True)
        return all(now and now == done.identity and dom.value(done.entry.element) == done.value for done, now in pairs)

    async def undo() -> None:
        async with page.entered() as dom:
            # Backwards first, since an earlier field may have revealed a later one. Then forwards, since restoring
            # an earlier field may have cleared a later one, or have been needed before it could take its old value.
            for done in reversed(changed):
                with suppress(ActionError):
                    await restore_field(Field(dom, done.entry.element, AbortSignal()), done.field.before)
            for done in changed:
                element = done.entry.element
                if dom.inspect(element).is_in_scope and dom.value(element) != done.entry.before:
                    await restore_field(Field(dom, element, AbortSignal()), done.field.before)
                dom.set_user_edits(element, done.entry.user_edits)

    if changed:
        ctx.on_undo(undo, is_current=is_current)


def _report(dom: Dom, done: _Filled) -> dict[str, Any]:
    entry = done.entry
    message = done.identity and dom.field(entry.element).complaint
    # A server's complaint about the old value stays on the page until the form is sent again.
    if message and message == done.field.facts.complaint and done.value != entry.before:
        message = f"{message} (The page said this of the old value too, and may not have checked the new one yet.)"
    optional = {"ref": entry.ref, "message": message}
    return {"label": entry.control.name, "value": done.value} | {key: text for key, text in optional.items() if text}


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
        async with self._page.entered() as dom:
            entries = self._entries(args)
            # The first field may enable or uncover the others, so those are checked when their turn comes.
            check_enabled(entries[0].control)
            if (obstacle := dom.obstacle(entries[0].element)) and not obstacle.may_be_suggestions:
                await wait_until_uncovered(dom, entries[0].element, AbortSignal())
        asks = False
        for entry in entries:
            asks = asks or await self._page.asks("fill_fields", entry.control, entry.value, entry.asks)
        return Draft(
            asks=asks or any(entry.overwrites_typing for entry in entries),
            label=cards.fill_label([entry.control.identity for entry in entries]),
            prompt=cards.fill_question([entry.control for entry in entries]),
            changes=[entry.change() for entry in entries],
            basis=_basis_of(entries),
        )

    async def run(self, args: Arguments, ctx: ActionContext) -> dict[str, Any]:
        async with self._page.entered():
            entries = self._entries(args)
            check_basis(ctx.basis, _basis_of(entries))
            return await fill(self._page, entries, ctx)

    def _entries(self, args: Arguments) -> list[Entry]:
        dom, refs = self._page.dom, self._page.refs
        entries: dict[Element, Entry] = {}
        for field in args["fields"]:
            entry = Entry(dom, refs.element_of(dom, field["ref"]), field["value"], field["ref"])
            refs.check_not_stale(field["ref"], entry.control)
            if entries.setdefault(entry.element, entry) is not entry:
                raise ActionError(f"{field['ref']} is listed twice. For several choices, give one list as its value")
        return list(entries.values())


def _basis_of(entries: list[Entry]) -> str:
    return as_basis(*((entry.control.identity, entry.asks, entry.before) for entry in entries))
