"""The page actions' reading, filling, clicking and waiting, for actions that a site writes itself.

These ask nothing: the site's own action has its own policy. They still refuse what is secret, disabled or covered.
"""

import re
from collections.abc import Callable
from typing import Any

from pagehand._shared.abort import AbortSignal
from pagehand._shared.checks import check_milliseconds
from pagehand.actions import ActionError, Change, Feedback, noop_feedback
from pagehand.actions.watching.feedback import Target
from pagehand.page.asking.field_cards import card_of_fill
from pagehand.page.dom import Dom, How
from pagehand.page.facts import Element
from pagehand.page.fill.entry import Entry
from pagehand.page.fill.filling import fill
from pagehand.page.gestures import Gesture, perform
from pagehand.page.reading.reader import read_page
from pagehand.page.refusals import check_enabled, quoted
from pagehand.page.rules import KEYS, WAYS_TO_CLICK
from pagehand.page.steps import Page, StepContext
from pagehand.page.waiting import settled, until

DEFAULT_WAIT_MS = 5000


class _NoContext:
    """Stands in for `ctx` when a helper is used outside an action: nothing is drawn, and nothing can be undone."""

    def __init__(self) -> None:
        self.signal = AbortSignal()
        self.feedback: Feedback = noop_feedback()

    def on_undo(self, undo: Callable[[], object], **options: object) -> None:
        pass

    def settle_on_next_page(self) -> None:
        pass


class PageHelpers:
    """Works the page as a user would. A target is an element, a selector, or a function that gives one.

    Pass the action's `ctx` to get the cursor and ring, Stop, Undo for a fill, and an answer from the next page.
    Whatever goes wrong is an `ActionError`, in words meant for the model.
    """

    def __init__(self, page: Page) -> None:
        self._page = page

    def find(self, name: str, role: str | None = None) -> Any:
        """The one control that has this label or name, in any case. An open dialog is searched first."""
        dom, wanted = self._page.look(), bare_name(name)
        found = [each for each in dom.controls() if bare_name(each.name) == wanted and each.role == (role or each.role)]
        found = [each for each in found if each.is_in_dialog] or found
        if len(found) != 1:
            count = f"{len(found)} controls are" if len(found) else "No control is"
            raise ActionError(f"{count} called {quoted(name)} on this page", reason="not_found")
        return dom.node(found[0].element)

    async def read(self, target: Target = None, ctx: StepContext | None = None) -> dict[str, Any]:
        """What `read_page` gives, for the page or for one element."""
        async with self._page.entered() as dom:
            element = None if target is None else _element(dom, target)
            return await read_page(self._page, (ctx or _NoContext()).signal, element)

    def value(self, target: Target) -> Any:
        """A field's value, as a person would say it."""
        return _entry(self._page.look(), target, "").before

    def change(self, target: Target, value: Any) -> Change:
        """The row that an action's `preview` gives for filling this field."""
        dom = self._page.look()
        [change], _ = card_of_fill(dom, [_entry(dom, target, value).planned])
        return change

    async def fill(self, target: Target, value: Any, ctx: StepContext | None = None) -> dict[str, Any]:
        """Set a field of any kind. Gives its `label`, the `value` read back, and any validation `message`."""
        async with self._page.entered() as dom:
            entry = _entry(dom, target, value)
            check_enabled(entry.control)
            if entry.way and not getattr(ctx, "confirmed", False):
                raise ActionError("A page is given a file only by an action that the user has confirmed")
            result = await fill(self._page, [entry], ctx or _NoContext(), judge=None)
        report: dict[str, Any] = result["fields"][0]
        return report | {key: result[key] for key in ("said", "requests", "notes") if key in result}

    async def click(self, target: Target, ctx: StepContext | None = None, how: How = "click") -> dict[str, Any]:
        """Click, wait for the page to settle, and give what changed."""
        _check_choice(how, WAYS_TO_CLICK, "how")
        return await self._perform(target, how, ctx)

    async def press_key(self, target: Target, key: str, ctx: StepContext | None = None) -> dict[str, Any]:
        """Press a key, wait for the page to settle, and give what changed."""
        _check_choice(key, KEYS, "key")
        return await self._perform(target, key, ctx)

    async def wait_for(
        self, target: Target, ctx: StepContext | None = None, timeout_ms: float = DEFAULT_WAIT_MS
    ) -> Any:
        """Wait until the target is shown, and give its element. A function may also give True, for any condition."""
        check_milliseconds(timeout_ms, "The timeout")
        dom = self._page.dom

        def look() -> list[Any]:
            found = target() if callable(target) else target
            if found is True:
                return [None]
            element = dom.find(found)
            return [dom.node(element)] if element and dom.inspect(element).is_rendered else []

        shown = await until(look, timeout_ms / 1000, (ctx or _NoContext()).signal)
        if not shown:
            awaited = quoted(target) if isinstance(target, str) else "What the action waited for"
            raise ActionError(f"{awaited} did not appear within {timeout_ms:.0f} ms", reason="not_found")
        return shown[0]

    async def settled(self, ctx: StepContext | None = None) -> None:
        """Wait until the page has stopped changing, for at most two seconds."""
        await settled(self._page.dom, (ctx or _NoContext()).signal)

    async def _perform(self, target: Target, detail: str, ctx: StepContext | None) -> dict[str, Any]:
        def look() -> Gesture:
            return Gesture(self._page.dom, _element(self._page.dom, target), detail)

        async with self._page.entered():
            return await perform(self._page, look().control.element, detail, ctx or _NoContext(), look, judge=None)


def bare_name(name: str) -> str:
    """Without its case, a closing colon and the mark of a required field."""
    return re.sub(r"^[\s*]+|[\s:*]+$", "", name).casefold()


def _element(dom: Dom, target: Target) -> Element:
    element = dom.find(target)
    if element is None:
        sought = quoted(target) if isinstance(target, str) else "The element"
        raise ActionError(f"{sought} is not on this page", reason="not_found")
    return element


def _entry(dom: Dom, target: Target, value: Any) -> Entry:
    is_labels = isinstance(value, list) and all(isinstance(label, str) for label in value)
    if not (is_labels or isinstance(value, str | int | float)):
        raise TypeError(f"A field's value must be text, a number, true or false, or a list of labels, not {value!r}")
    return Entry(dom, dom.describe(_element(dom, target)).field, value)


def _check_choice(given: object, choices: tuple[str, ...], subject: str) -> None:
    if given not in choices:
        raise ValueError(f"{subject} must be one of {', '.join(choices)}, not {given!r}")
