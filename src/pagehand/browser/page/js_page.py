"""The page actions and helpers as JavaScript hosts hold them: plain objects, with functions that call back here."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict
from typing import Any

import js

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand._shared.jsondata import JsonText
from pagehand.actions import Action, Feedback
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.js_actions import JsFeedback
from pagehand.browser._ffi.values import (
    ExposedObject,
    Fields,
    camel,
    data_of,
    is_js_function,
    or_none,
    signal_from_js,
    to_js,
)
from pagehand.browser.page.actions import create_page_actions
from pagehand.browser.page.helpers import DEFAULT_WAIT_MS, create_page_helpers
from pagehand.browser.page.steps import PageStep

_ACTION_OPTIONS = Fields("The options of createPageActions", ("root", "private", "off", "ask"))
_HELPER_OPTIONS = Fields("The options of createPageHelpers", ("root", "private", "off"))


class _JsContext:
    """JavaScript's `ctx`, as a step needs it. Only its public face is used, since any runtime may have made it."""

    def __init__(self, js_context: Any, owner: Owner) -> None:
        if not is_js_function(getattr(js_context, "onUndo", None)):
            raise TypeError("ctx must be the second argument of an action's run")
        self._context = js_context
        self.signal: AbortSignal = signal_from_js(js_context.signal, owner)
        self.feedback: Feedback = JsFeedback(js_context.feedback, owner)

    def on_undo(self, undo: Callable[[], object], *, is_current: Callable[[], object] | None = None) -> None:
        check = None if is_current is None else _as_js_function(is_current)
        self._context.onUndo(_as_js_function(undo), to_js({}, isCurrent=check))

    def settle_on_next_page(self) -> None:
        if settle := getattr(self._context, "settleOnNextPage", None):
            settle()


def _as_js_function(function: Callable[..., object]) -> Any:
    """It lives until JavaScript lets go of it."""
    return ExposedObject(function, {"()": function}).present()


async def _with_context(js_context: Any, work: Callable[[Any], Awaitable[Any]]) -> Any:
    with Owner() as owner:
        return await work(None if or_none(js_context) is None else _JsContext(js_context, owner))


def _read_options(fields: Fields, js_options: Any) -> dict[str, Any]:
    options = fields.read(js_options)
    return options | {name: data_of(options[name]) for name in ("private", "off") if options.get(name) is not None}


async def actions_for_js(js_options: Any = None) -> Any:
    """`createPageActions`."""
    options = _read_options(_ACTION_OPTIONS, js_options)
    if is_js_function(ask := options.get("ask")):
        options["ask"] = lambda step: _ask_js(ask, step)
    return js.Array.of(*map(_present_action, await create_page_actions(**options)))


async def _ask_js(ask: Any, step: PageStep) -> object:
    facts = {"action": step.action, "role": step.role, "name": step.name, "row": step.row, "asks": step.asks}
    answer = ask(to_js(facts | {"detail": step.detail}, element=step.element))
    return or_none(await answer if hasattr(answer, "then") else answer)


def _present_action(action: Action) -> Any:
    def run(args: Any, js_context: Any) -> object:
        return _with_context(js_context, lambda ctx: action.run(data_of(args), ctx))

    def taking_data(hook: Callable[..., object]) -> Any:
        return _as_js_function(lambda args=None: hook(data_of(args)))

    names = ("name", "description", "input_schema", "timeout_ms", "policy", "label", "confirm_prompt", "preview")
    given = {camel(name): value for name in names if (value := getattr(action, name)) is not None}
    hooks = {name: taking_data(value) for name, value in given.items() if callable(value)}
    return to_js({name: value for name, value in given.items() if name not in hooks}, run=_as_js_function(run), **hooks)


async def helpers_for_js(js_options: Any = None) -> Any:
    """`createPageHelpers`."""
    page = await create_page_helpers(**_read_options(_HELPER_OPTIONS, js_options))

    def wait_for(target: Any = None, ctx: Any = None, timeout_ms: Any = DEFAULT_WAIT_MS) -> object:
        return _with_context(ctx, lambda ctx: page.wait_for(or_none(target), ctx, timeout_ms))

    methods: dict[str, Callable[..., object]] = {
        "find": lambda name="", role=None: page.find(name, or_none(role)),
        "value": lambda target=None, *_: JsonText(jsondata.encode(page.value(target))),
        "change": lambda target=None, value=None: asdict(page.change(target, data_of(value))),
        "*read": lambda target=None, ctx=None: _with_context(ctx, lambda ctx: page.read(or_none(target), ctx)),
        "*fill": lambda target=None, value=None, ctx=None: _with_context(
            ctx, lambda ctx: page.fill(target, data_of(value), ctx)
        ),
        "*click": lambda target=None, ctx=None, how="click": _with_context(
            ctx, lambda ctx: page.click(target, ctx, how)
        ),
        "*pressKey": lambda target=None, key=None, ctx=None: _with_context(
            ctx, lambda ctx: page.press_key(target, key, ctx)
        ),
        "*waitFor": wait_for,
        "*settled": lambda ctx=None: _with_context(ctx, page.settled),
    }
    return ExposedObject(page, methods).present()
