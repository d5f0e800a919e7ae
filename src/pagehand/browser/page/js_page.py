"""The page actions and helpers as JavaScript hosts hold them: plain objects, with functions that call back here."""

from collections.abc import Awaitable, Callable
from typing import Any

import js

from pagehand._shared import jsondata
from pagehand._shared.jsondata import JsonText
from pagehand.actions import Action
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.js_tables import hook_to_js
from pagehand.browser._ffi.remote_runtime import RemoteContext
from pagehand.browser._ffi.values import ExposedObject, Fields, data_of, is_js_function, or_none, to_js
from pagehand.browser.page import create_page_actions, create_page_helpers
from pagehand.page.helpers import DEFAULT_WAIT_MS
from pagehand.page.steps import PageStep

_ACTION_OPTIONS = Fields("The options of createPageActions", ("root", "private", "off", "ask", "write"))
_HELPER_OPTIONS = Fields("The options of createPageHelpers", ("root", "private", "off"))


async def _with_context(js_context: Any, work: Callable[[Any], Awaitable[Any]]) -> Any:
    """Any runtime may have made JavaScript's `ctx`, so only its public face is used."""
    if or_none(js_context) is None:
        return await work(None)
    if not is_js_function(getattr(js_context, "onUndo", None)):
        raise TypeError("ctx must be the second argument of an action's run")
    with Owner() as owner:
        return await work(RemoteContext(js_context, owner))


def _read_options(fields: Fields, js_options: Any) -> dict[str, Any]:
    options = fields.read(js_options)
    return options | {name: data_of(options[name]) for name in ("private", "off") if options.get(name) is not None}


async def actions_for_js(js_options: Any = None) -> Any:
    """`createPageActions`."""
    options = _read_options(_ACTION_OPTIONS, js_options)
    if is_js_function(ask := options.get("ask")):
        options["ask"] = lambda step: _ask_js(ask, step)
    write: Any = options.get("write")
    if is_js_function(write):
        options["write"] = lambda request: or_none(write(to_js(request._asdict())))
    return js.Array.of(*map(_present_action, await create_page_actions(**options)))


async def _ask_js(ask: Any, step: PageStep) -> object:
    facts = {"action": step.action, "role": step.role, "name": step.name, "row": step.row, "asks": step.asks}
    answer = ask(to_js(facts | {"detail": step.detail}, element=step.element))
    return or_none(await answer if hasattr(answer, "then") else answer)


def _present_action(action: Action) -> Any:
    def run(args: Any, js_context: Any) -> object:
        return _with_context(js_context, lambda ctx: action.run(data_of(args), ctx))

    hooks = {name: hook_to_js(hook) for name in ("label", "prepare") if (hook := getattr(action, name))} | {"run": run}
    data = {"name": action.name, "description": action.description}
    schema = js.JSON.parse(jsondata.encode(action.input_schema))  # It is our own, so it needs none of `to_js`'s checks.
    deadline = {"timeoutMs": action.timeout_ms} if action.timeout_ms else {}
    # Each function lives until JavaScript lets go of it.
    functions = {name: ExposedObject(hook, {"()": hook}).present() for name, hook in hooks.items()}
    return to_js(data | deadline, inputSchema=schema, **functions)


async def helpers_for_js(js_options: Any = None) -> Any:
    """`createPageHelpers`."""
    page = await create_page_helpers(**_read_options(_HELPER_OPTIONS, js_options))

    def wait_for(target: Any = None, ctx: Any = None, timeout_ms: Any = DEFAULT_WAIT_MS) -> object:
        return _with_context(ctx, lambda ctx: page.wait_for(or_none(target), ctx, timeout_ms))

    methods: dict[str, Callable[..., object]] = {
        "find": lambda name="", role=None: page.find(name, or_none(role)),
        "value": lambda target=None, *_: JsonText(jsondata.encode(page.value(target))),
        "change": lambda target=None, value=None: page.change(target, data_of(value)).to_json(),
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
