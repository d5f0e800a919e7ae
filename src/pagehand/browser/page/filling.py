"""Filling a list of fields as one step: one card, one result and one undo. `fields/` knows how to set each kind."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionError, Change
from pagehand.browser.page import cards, rules
from pagehand.browser.page.controls import check_enabled, check_in_reach, describe, quoted, wait_until_uncovered
from pagehand.browser.page.fields import (
    Captured,
    capture_field,
    read_field,
    restore_field,
    set_field,
    validation_message,
)
from pagehand.browser.page.outcome import watching
from pagehand.browser.page.refs import refs
from pagehand.browser.page.scope import Scope
from pagehand.browser.page.script import dom
from pagehand.browser.page.steps import Ask, PageStep, Plans, StepContext, check_same_meaning, site_asks
from pagehand.browser.page.waiting import until
from pagehand.gate.definition import Arguments

#: How long a field may take to be enabled by the one before it, as a city is by its country.
_ENABLING_SECONDS = 2
_TYPED_ROLES = ("textbox", "searchbox", "combobox")


class Entry:
    """One field of a call, with its new value. Making one raises an ActionError if the field may not be filled."""

    def __init__(self, element: Any, value: Any, ref: str | None = None) -> None:
        self.element, self.value, self.ref = element, value, ref
        self.control = describe(element)
        check_in_reach(self.control)
        if not (self.control.is_field or self.control.holds_choice):
            raise ActionError(f"{self.control.called} is not a field. Use click for it", reason="not_a_field")
        self.before = read_field(element)
        self.message_before = validation_message(element)
        self.user_edits: int = dom.userEditsOf(element)

    @property
    def asks(self) -> bool:
        """Whether the built-in rules ask before it."""
        return rules.fill_asks(self.control) or self.overwrites_typing

    @property
    def overwrites_typing(self) -> bool:
        """Whether the field holds text that the user typed."""
        return self.user_edits > 0 and self.control.role in _TYPED_ROLES and bool(self.before)

    def change(self) -> Change:
        """Its row on the card."""
        return Change(cards.field_label(self.control), self.before, self.value)


@dataclass(slots=True)
class _Filled:
    """A field that took its value, with what Undo needs."""

    entry: Entry
    captured: Captured
    value_before: Any
    value: Any
    identity: Hashable = None

    def is_as_we_left_it(self) -> bool:
        element = self.entry.element
        if not element.isConnected or read_field(element) != self.value:
            return False
        return describe(element).identity == self.identity


async def fill(entries: list[Entry], scope: Scope, ctx: StepContext) -> dict[str, Any]:
    """Set each field in turn, and record one undo. Raises an ActionError if any field did not take its value."""
    filled: list[_Filled] = []
    problems: dict[Entry, str] = {}
    is_typing = entries[-1].control.role in _TYPED_ROLES and entries[-1].control.native_kind != "select"
    try:
        async with watching(ctx.signal, entries[0].element, is_filling=True, is_typing=is_typing) as result:
            for entry in entries:
                try:
                    filled.append(await _fill_one(entry, filled, ctx))
                except ActionError as error:
                    problems[entry] = str(error)
    finally:  # A call that is stopped halfway can be undone too.
        for field in filled:
            if problem := _read_back(field):
                problems[field.entry] = problem
        _record_undo(filled, scope, ctx)

    reports = [_report(field) for field in filled if field.entry not in problems]
    if problems:
        raise ActionError(_failure(problems, reports, result), reason="not_filled")
    return {"fields": reports} | result


async def _fill_one(entry: Entry, earlier: list[_Filled], ctx: StepContext) -> _Filled:
    element, face = entry.element, dom.faceOf(entry.element)
    ctx.feedback.highlight(face)
    await ctx.feedback.move_cursor(face)
    await until(lambda: not dom.isDisabled(element), _ENABLING_SECONDS, ctx.signal)
    if dom.obstacleTo(element) and (active := dom.activeElement()):
        dom.blurFrom(active)  # The suggestions of the field before may lie over this one.
    await wait_until_uncovered(element, entry.control, ctx.signal)

    ctx.signal.raise_if_aborted()
    now = describe(element)
    check_in_reach(now)
    check_enabled(now)
    # Filling one field of a row may well change the row's text, such as its total.
    is_row_ours = any(field.entry.control.row_number == now.row_number for field in earlier)
    if now.identity[:2] != entry.control.identity[:2] or (now.row != entry.control.row and not is_row_ours):
        raise ActionError("It is no longer the field that you read. Read the page again")
    if rules.fill_asks(now) and not rules.fill_asks(entry.control):
        raise ActionError("It changed before it could be filled. Read the page again")
    if dom.userEditsOf(element) != entry.user_edits:
        raise ActionError("The user has just edited it, so it was left alone")

    dom.noteFieldAround(element)
    captured, value_before = capture_field(element), read_field(element)
    ctx.settle_on_next_page()
    try:
        value = await set_field(element, entry.value, ctx.signal, captured)
    finally:
        dom.restoreUserEdits(element, entry.user_edits)  # Some of our own typing reaches the page as the user's.
    dom.restoreUserEdits(element, 0)
    return _Filled(entry, captured, value_before, value)


def _read_back(field: _Filled) -> str | None:
    """Read the field once more, now that the page has settled. Gives the problem if its value did not last."""
    element, taken = field.entry.element, field.value
    if not element.isConnected or dom.isSecret(element):
        return None
    field.value, field.identity = read_field(element), describe(element).identity
    # Any other difference is the page's own formatting.
    if field.value != taken and field.value in (field.value_before, "", None, []):
        return f"It took the value, but the page then changed it to {jsondata.encode(field.value)}"
    return None


def _record_undo(filled: list[_Filled], scope: Scope, ctx: StepContext) -> None:
    changed = [field for field in filled if field.value != field.value_before]

    def is_current() -> bool:
        with scope.applied():
            return all(field.is_as_we_left_it() for field in changed)

    async def undo() -> None:
        async with scope.entered():
            # Backwards first, since an earlier field may have revealed a later one. Then forwards, since restoring
            # an earlier field may have cleared a later one, or have been needed before it could take its old value.
            for field in reversed(changed):
                with suppress(ActionError):
                    await restore_field(field.entry.element, field.captured, AbortSignal())
            for field in changed:
                element = field.entry.element
                if element.isConnected and read_field(element) != field.entry.before:
                    await restore_field(element, field.captured, AbortSignal())
                dom.restoreUserEdits(element, field.entry.user_edits)

    if changed:
        ctx.on_undo(undo, is_current=is_current)


def _report(field: _Filled) -> dict[str, Any]:
    entry = field.entry
    message = validation_message(entry.element) if entry.element.isConnected else None
    # A server's complaint about the old value stays on the page until the form is sent again.
    if message and message == entry.message_before and field.value != entry.before:
        message = f"{message} (The page said this of the old value too, and may not have checked the new one yet.)"
    optional = {"ref": entry.ref, "message": message}
    return {"label": entry.control.name, "value": field.value} | {key: text for key, text in optional.items() if text}


def _failure(problems: dict[Entry, str], reports: list[dict[str, Any]], result: dict[str, Any]) -> str:
    sentences = [
        f"{quoted(entry.control.name)} was not set. {problem.rstrip('.')}." for entry, problem in problems.items()
    ]
    if reports:
        listed = ", ".join(f"{quoted(row['label'])} = {jsondata.encode(row['value'])[:80]}" for row in reports)
        sentences.append(f"These were set, and need no repeating: {listed}.")
    sentences += [f"The page said {quoted(text)}." for text in result.get("said", ())]
    return " ".join(sentences + result.get("notes", []))


class FillAction:
    """The hooks of the action `fill_fields`."""

    def __init__(self, scope: Scope, ask: Ask | None) -> None:
        self._scope, self._ask = scope, ask
        self._plans = Plans()

    async def policy(self, args: Arguments) -> str:
        """A call that must be refused raises here, and so goes on to `preview`, which gives the model the cause."""
        self._plans.take(args)
        async with self._scope.entered():
            entries = await self._reachable(args)
            self._plans.record(args, _meaning_of(entries))
        for entry in entries:
            step = PageStep("fill_fields", entry.element, *entry.control.identity, entry.asks, entry.value)
            if await site_asks(self._ask, step, entry.control) or entry.overwrites_typing:
                return "confirm"
        return "auto"

    async def preview(self, args: Arguments) -> list[Change]:
        """Each field with its value before and after. Raises an ActionError if the call must be refused."""
        async with self._scope.entered():
            entries = await self._reachable(args)
            check_same_meaning(self._plans.peek(args), _meaning_of(entries))
            return [entry.change() for entry in entries]

    def prompt(self, args: Arguments) -> str:
        """The question on the card."""
        with self._scope.applied():
            return cards.fill_question([entry.control for entry in _entries_of(args)])

    def label(self, args: Arguments) -> str:
        """The step's line in the transcript."""
        try:
            with self._scope.applied():
                return cards.fill_label([entry.control for entry in _entries_of(args)])
        except ActionError:
            return "Fill in fields"

    async def run(self, args: Arguments, ctx: StepContext) -> dict[str, Any]:
        """Fill the fields, if they still are what the gates let through."""
        planned = self._plans.take(args)
        async with self._scope.entered():
            entries = _entries_of(args)
            check_same_meaning(planned, _meaning_of(entries))
            return await fill(entries, self._scope, ctx)

    async def _reachable(self, args: Arguments) -> list[Entry]:
        entries = _entries_of(args)
        # The first field may enable or uncover the others, so those are checked when their turn comes.
        first = entries[0]
        check_enabled(first.control)
        if not dom.isUnderSuggestions(first.element):
            await wait_until_uncovered(first.element, first.control, AbortSignal())
        return entries


def _entries_of(args: Arguments) -> list[Entry]:
    entries: dict[int, Entry] = {}
    for field in args["fields"]:
        element = refs.element_of(field["ref"])
        entry = Entry(element, field["value"], field["ref"])
        refs.check_not_stale(field["ref"], element, entry.control.identity)
        if entries.setdefault(dom.numberOf(element), entry) is not entry:
            raise ActionError(f"{field['ref']} is listed twice. For several choices, give one list as its value")
    return list(entries.values())


def _meaning_of(entries: list[Entry]) -> Hashable:
    return tuple((entry.control.identity, entry.asks, jsondata.encode(entry.before)) for entry in entries)
