"""The page actions' reading, filling, clicking and waiting, for actions that a site writes itself.

These ask nothing: the site's own action has its own policy. They still refuse what is secret, disabled or covered.
"""

from collections.abc import Callable
from typing import Any

from pagehand._shared.abort import AbortSignal
from pagehand._shared.checks import check_milliseconds
from pagehand.actions import ActionError, Change, Feedback, noop_feedback
from pagehand.actions.watching.feedback import Target
from pagehand.browser._ffi.parts import load_part
from pagehand.browser._ui.geometry import find_element
from pagehand.browser.page.controls import check_enabled, quoted
from pagehand.browser.page.filling import Entry, fill
from pagehand.browser.page.gestures import Gesture, perform
from pagehand.browser.page.reading import read_page
from pagehand.browser.page.rules import KEYS, WAYS_TO_CLICK, How
from pagehand.browser.page.scope import Scope, Selectors
from pagehand.browser.page.script import dom
from pagehand.browser.page.steps import StepContext
from pagehand.browser.page.waiting import settled, until

DEFAULT_WAIT_MS = 5000


class _NoContext:
    """Stands in for `ctx` when a helper is used outside an action: nothing is drawn, and nothing can be undone."""

    def __init__(self) -> None:
        self.signal = AbortSignal()
        self.feedback: Feedback = noop_feedback()

    def on_undo(self, undo: Callable[[], object], *, is_current: Callable[[], object] | None = None) -> None:
        pass

    def settle_on_next_page(self) -> None:
        pass


class PageHelpers:
    """Works the page as a user would. A target is an element, a selector, or a function that gives one.

    Pass the action's `ctx` to get the cursor and ring, Stop, Undo for a fill, and an answer from the next page.
    Whatever goes wrong is an `ActionError`, in words meant for the model.
    """

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def find(self, name: str, role: str | None = None) -> Any:
        """The one control that has this label or name, in any case. An open dialog is searched first."""
        with self._scope.applied():
            found = dom.controlsNamed(name, role)
        if len(found) != 1:
            count = f"{len(found)} controls are" if len(found) else "No control is"
            raise ActionError(f"{count} called {quoted(name)} on this page", reason="not_found")
        return found[0]

    async def read(self, target: Target = None, ctx: StepContext | None = None) -> dict[str, Any]:
        """What `read_page` gives, for the page or for one element."""
        async with self._scope.entered():
            return await read_page((ctx or _NoContext()).signal, None if target is None else _element(target))

    def value(self, target: Target) -> Any:
        """A field's value, as a person would say it."""
        with self._scope.applied():
            return _entry(target, "").before

    def change(self, target: Target, value: Any) -> Change:
        """The row that an action's `preview` gives for filling this field."""
        with self._scope.applied():
            return _entry(target, value).change()

    async def fill(self, target: Target, value: Any, ctx: StepContext | None = None) -> dict[str, Any]:
        """Set a field of any kind. Gives its `label`, the `value` read back, and any validation `message`."""
        async with self._scope.entered():
            entry = _entry(target, value)
            check_enabled(entry.control)
            result = await fill([entry], self._scope, ctx or _NoContext())
        report: dict[str, Any] = result["fields"][0]
        return report | {key: result[key] for key in ("said", "notes") if key in result}

    async def click(self, target: Target, ctx: StepContext | None = None, how: How = "click") -> dict[str, Any]:
        """Click, wait for the page to settle, and give what changed."""
        _check_choice(how, WAYS_TO_CLICK, "how")
        async with self._scope.entered():
            return await perform(lambda: Gesture.on(_element(target), "click", how), ctx or _NoContext())

    async def press_key(self, target: Target, key: str, ctx: StepContext | None = None) -> dict[str, Any]:
        """Press a key, wait for the page to settle, and give what changed."""
        _check_choice(key, KEYS, "key")
        async with self._scope.entered():
            return await perform(lambda: Gesture.on(_element(target), "press_key", key), ctx or _NoContext())

    async def wait_for(
        self, target: Target, ctx: StepContext | None = None, timeout_ms: float = DEFAULT_WAIT_MS
    ) -> Any:
        """Wait until the target is shown, and give its element. A function may also give True, for any condition."""
        check_milliseconds(timeout_ms, "The timeout")

        def look() -> list[Any]:
            found = target() if callable(target) else target
            if found is True:
                return [None]
            element = find_element(found)
            return [element] if element is not None and dom.isRendered(element) else []

        shown = await until(look, timeout_ms / 1000, (ctx or _NoContext()).signal)
        if not shown:
            awaited = quoted(target) if isinstance(target, str) else "What the action waited for"
            raise ActionError(f"{awaited} did not appear within {timeout_ms:.0f} ms", reason="not_found")
        return shown[0]

    async def settled(self, ctx: StepContext | None = None) -> None:
        """Wait until the page has stopped changing, for at most two seconds."""
        await settled((ctx or _NoContext()).signal)


def _element(target: Target) -> Any:
    element = find_element(target)
    if element is None:
        sought = quoted(target) if isinstance(target, str) else "The element"
        raise ActionError(f"{sought} is not on this page", reason="not_found")
    return element


def _entry(target: Target, value: Any) -> Entry:
    is_labels = isinstance(value, list) and all(isinstance(label, str) for label in value)
    if not (is_labels or isinstance(value, str | int | float)):
        raise TypeError(f"A field's value must be text, a number, true or false, or a list of labels, not {value!r}")
    return Entry(dom.fieldMeantBy(_element(target)), value)


def _check_choice(given: object, choices: tuple[str, ...], subject: str) -> None:
    if given not in choices:
        raise ValueError(f"{subject} must be one of {', '.join(choices)}, not {given!r}")


async def create_page_helpers(*, root: Target = None, private: Selectors = None, off: Selectors = None) -> PageHelpers:
    """Reading, filling, clicking and waiting for a site's own actions. The options are those of the page actions."""
    await load_part("page")
    return PageHelpers(Scope(root, private, off))
