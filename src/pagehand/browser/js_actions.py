"""Actions, pages, feedback and confirm handlers written in JavaScript, as the Python runtime needs them."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

import js
from pyodide.ffi import JsProxy

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand._shared.schema import Schema, SchemaError, compile_schema_text
from pagehand.actions import ActionContext, Change, ConfirmRequest, Feedback
from pagehand.actions.definition import FIELDS
from pagehand.actions.feedback import METHODS, RelayedFeedback
from pagehand.actions.observers import report_failure
from pagehand.actions.registry import Page
from pagehand.browser import bridge
from pagehand.browser.bridge import Owner, host
from pagehand.browser.values import (
    Fields,
    camel,
    data_of,
    exchanging,
    is_js_function,
    native_of,
    or_none,
    performing,
    signal_from_js,
    signal_to_js,
    to_js,
)

_ACTION = Fields("An action", FIELDS)
_PAGE = Fields("The page", ("title", "route", "summary", "revision"))
_UNDO_OPTIONS = Fields("The second argument of onUndo", ("is_current",))
_DATA_FUNCTIONS = frozenset({"label", "confirm_prompt", "confirm_label", "preview"})


def actions_from_js(actions: Any, registration: Owner) -> list[dict[str, Any]]:
    if not js.Array.isArray(actions):
        raise TypeError("register takes an array of actions, even for one")
    return [_action(action, registration) for action in actions]


def _action(action: Any, registration: Owner) -> dict[str, Any]:
    fields = _ACTION.read(action)
    for name in fields.keys() & _DATA_FUNCTIONS:
        fields[name] = exchanging(fields[name])
    if fields.get("input_schema") is not None:
        fields["input_schema"] = _schema(fields["input_schema"], fields.get("name"))
    if is_js_function(fields.get("run")):
        fields["run"] = partial(_run, action, fields["run"], registration)
    return fields


def _schema(given: Any, name: object) -> Schema:
    text = bridge.read_text(host.encode(given, True))
    try:
        if isinstance(text, jsondata.JsonError):
            raise SchemaError(f"the schema {text}")
        return compile_schema_text(text)
    except SchemaError as error:
        raise ValueError(f"Action {name!r} has a bad input schema: {error}") from None


def _run(action: Any, run: Any, registration: Owner, _args: object, context: ActionContext) -> Any:
    call = context._call
    handle = bridge.hold(partial(_serve_context, context))
    detach = None if call.signal.aborted else call.signal.on_abort(lambda: host.endRun(handle, call.signal.reason))
    reply = host.run(action, run, call.args_json, call.id, handle, call.signal.aborted)
    if type(reply) is str:
        bridge.release(handle)
        return bridge.read_text(reply)

    future: asyncio.Future[Any] = asyncio.get_event_loop().create_future()

    def settle(text: str) -> None:
        lingering.free()
        if detach:
            detach()
        host.endRun(handle)
        bridge.settle(future, bridge.read_text, text)

    # The context outlives a timeout, so that an action which finishes late can still record its undo.
    lingering, reply_handle = Owner(registration), bridge.hold(settle)
    lingering.on_free(lambda: _release_when_done(future, handle, reply_handle))
    reply.replyTo(reply_handle)
    return future


def _release_when_done(future: asyncio.Future[Any], *handles: int) -> None:
    if not future.done():
        # An action may dispose its own registration, and its result must still arrive.
        future.add_done_callback(lambda _: _release_when_done(future, *handles))
        return
    for handle in handles:
        bridge.release(handle)


def _serve_context(context: ActionContext, method: str, first: Any = None, second: Any = None, *_: Any) -> object:
    if method == "onUndo":
        is_current = exchanging(_UNDO_OPTIONS.read(second).get("is_current"))
        context.on_undo(performing(first), is_current=is_current)
    elif method == "afterResponse":
        context.after_response(performing(first))
    else:
        return feedback_methods(context.feedback)[method](first, second)
    return None


def page_from_js(page: Any) -> Page | None:
    if is_js_function(page):
        return lambda: _page(page())
    return _page(page)


def _page(page: Any) -> dict[str, Any] | None:
    return None if or_none(page) is None else {key: exchanging(value) for key, value in _PAGE.read(page).items()}


def feedback_methods(feedback: Feedback) -> dict[str, Callable[..., object]]:
    """What JavaScript may call on Python feedback. Extra arguments, as `forEach` passes, are dropped."""
    return {
        "reveal": lambda target=None, *_: feedback.reveal(or_none(target)),
        "moveCursor": lambda target=None, *_: feedback.move_cursor(or_none(target)),
        "click": lambda target=None, *_: feedback.click(or_none(target)),
        "highlight": lambda target=None, *_: feedback.highlight(or_none(target)),
        "setControlledRegion": lambda target=None, state=None, stop=None: feedback.set_controlled_region(
            or_none(target), state or "acting", or_none(stop)
        ),
        "clear": lambda *_: feedback.clear(),
    }


class JsFeedback(RelayedFeedback):
    """A host's own feedback object."""

    __slots__ = ("_feedback", "_js_stop", "_stop")

    def __init__(self, feedback: Any, owner: Owner) -> None:
        for method in map(camel, METHODS):
            if not callable(getattr(feedback, method, None)):
                raise TypeError(f"The feedback has no {method} method; pass what createDomFeedback() returns")
        self._feedback = feedback
        self._stop: Any = None
        self._js_stop = owner.callback(lambda *_: self._stop and self._stop())

    def relay(self, method: str, *arguments: Any) -> object:
        values = list(arguments)
        if values and callable(values[0]) and not isinstance(values[0], JsProxy):
            values[0] = values[0]()
        if method == "set_controlled_region" and values[2] is not None:
            self._stop, values[2] = values[2], self._js_stop
        outcome = bridge.receive(host.performOn(self._feedback, camel(method), *values), bridge.read_data)
        if isinstance(outcome, asyncio.Future) and method not in ("reveal", "move_cursor", "click"):
            outcome.add_done_callback(report_failure)
        return outcome


def feedback_from_js(feedback: Any, owner: Owner) -> Feedback:
    native: Feedback | None = native_of(feedback)
    return native or JsFeedback(feedback, owner)


def confirm_from_js(confirm: Any) -> Any:
    if not is_js_function(confirm):
        return confirm

    def ask(request: ConfirmRequest) -> Any:
        return performing(confirm)(to_js(request.to_json(), signal=signal_to_js(request.signal)))

    return native_of(confirm) or ask


def request_from_js(js_request: Any, owner: Owner) -> ConfirmRequest:
    """For a host that passes a request on to one of our handlers, perhaps reworded."""

    def field(name: str) -> Any:
        return data_of(getattr(js_request, name, None))

    rows, js_signal = field("preview"), or_none(getattr(js_request, "signal", None))
    return ConfirmRequest(
        *(field("callId") or "", field("action") or "", jsondata.encode(field("args") or {})),
        prompt=field("prompt") or "",
        action_label=field("actionLabel"),
        scope=field("scope") or "call",
        preview=rows and [Change(**row) for row in rows],
        signal=AbortSignal() if js_signal is None else signal_from_js(js_signal, owner),
    )
