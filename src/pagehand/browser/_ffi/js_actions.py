"""Actions, pages, feedback and confirm handlers written in JavaScript, as the Python runtime needs them."""

import asyncio
import weakref
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import js
from pyodide.ffi import JsProxy

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand._shared.json_form import camel
from pagehand._shared.jsondata import JsonText
from pagehand._shared.schema import Schema, SchemaError, compile_schema_text
from pagehand.actions import ActionContext, Change, ConfirmRequest, Feedback
from pagehand.actions.definition import FIELDS
from pagehand.actions.views.page import PAGE_FIELDS, Page
from pagehand.actions.watching.feedback import METHODS, GuardedFeedback, RelayedFeedback
from pagehand.actions.watching.observers import report_failure
from pagehand.browser._ffi import bridge
from pagehand.browser._ffi.bridge import Owner, host
from pagehand.browser._ffi.js_tables import hook_from_js, tables_to_js
from pagehand.browser._ffi.values import (
    ExposedObject,
    Fields,
    data_of,
    is_js_function,
    or_none,
    python_object_of,
    signal_from_js,
    signal_to_js,
    to_js,
    wrap_callback,
    wrap_data_function,
)

_ACTION = Fields("An action", FIELDS)
_PAGE = Fields("The page", PAGE_FIELDS)
_UNDO_OPTIONS = Fields("The second argument of onUndo", ("is_current", "signal", "label"))
_REVERSAL_OPTIONS = Fields("The third argument of undoWith", ("expect", "route"))
_ASK_OPTIONS = Fields("The second argument of ask", ("topic",))
WAIT_OPTIONS = Fields("The second argument of waitFor", ("timeout_ms",))
_DATA_FUNCTIONS = {"policy", "label", "confirm_prompt", "confirm_label", "preview", "prepare", "current_state"}


def actions_from_js(actions: Any, registration: Owner) -> list[dict[str, Any]]:
    """Read the first argument of `register`. Freeing `registration` tells running actions that their view has gone."""
    if not js.Array.isArray(actions):
        raise TypeError("register takes an array of actions, even for one")
    view = js.AbortController.new()
    registration.on_free(view.abort)
    view_signal = view.signal
    return [_action(action, view_signal) for action in actions]


def _action(action: Any, view_signal: Any) -> dict[str, Any]:
    fields = _ACTION.read(action)
    for name in fields.keys() & _DATA_FUNCTIONS:
        takes_context = name in ("prepare", "preview") and is_js_function(fields[name])
        fields[name] = hook_from_js(fields[name]) if takes_context else wrap_data_function(fields[name])
    if fields.get("input_schema") is not None:
        fields["input_schema"] = _schema(fields["input_schema"], fields.get("name"))
    if is_js_function(fields.get("run")):
        fields["run"] = partial(_run, host.runnerOf(action, fields["run"], view_signal))
    return fields


def _schema(given: Any, name: object) -> Schema:
    text = bridge.read_text(host.encode(given, True))
    try:
        if isinstance(text, jsondata.JsonError):
            raise SchemaError(f"the schema {text}")
        return compile_schema_text(str(text))  # The cache, which the build has filled, tells a subclass from text.
    except SchemaError as error:
        raise ValueError(f"Action {name!r} has a bad input schema: {error}") from None


def _run(js_runner: Any, _args: object, context: ActionContext) -> Any:
    """The `run` of a JavaScript action. It gives the result as JSON text, or a future if the action gave a promise."""
    call, running = context._call, _Running(context)
    reply = js_runner(running.handle, call.id, call.args_json, call.signal.aborted)
    if reply is None:
        return running.future
    running.end()
    return bridge.read_text(reply)


def _record_undo(
    context: ActionContext, undo: Any, is_current: Any = None, signal: Any = None, label: Any = None
) -> None:
    if signal is not None and callable(undo):
        signal = signal_from_js(signal, owner := Owner())
        weakref.finalize(undo, owner.free)  # We listen for as long as the runtime keeps this undo.
    context.on_undo(undo, is_current=wrap_data_function(is_current), signal=signal, label=label)


class _Running:
    """One run of a JavaScript action. `web/loader/bridge/runs.js` calls it for `ctx`, and with a late reply."""

    __slots__ = ("_context", "_detachers", "future", "handle")

    def __init__(self, context: ActionContext) -> None:
        self._context, self.handle = context, bridge.hold(self)
        self.future: asyncio.Future[Any] = asyncio.Future()
        self._detachers: list[Callable[[], object]] = []
        self._detachers.append(context.signal.on_abort(self._abort))

    def __call__(self, method: str, first: Any = None, second: Any = None, *_: Any) -> object:
        context = self._context
        if method == "settle":
            self.end()
            bridge.settle(self.future, bridge.read_text, first)
        elif method == "basis":
            return context.basis
        elif method == "tables":
            return tables_to_js(context.tables)
        elif method == "confirmed":
            return context.confirmed
        elif method == "onUndo":
            _record_undo(context, wrap_callback(first), **_UNDO_OPTIONS.read(second))
        elif method == "undoWith":
            options = {name: data_of(value) for name, value in _REVERSAL_OPTIONS.read(second).items()}
            name, args = data_of(first)
            context.undo_with(name, args, **options)
        elif method == "afterResponse":
            context.after_response(wrap_callback(first))
        elif method == "progress":
            context.progress(or_none(first), or_none(second))
        elif method == "settleOnNextPage":
            context.settle_on_next_page()
        elif method == "ask":
            return context.ask(data_of(first), **_ASK_OPTIONS.read(second))
        elif method == "waitFor":
            return context.wait_for(first, **WAIT_OPTIONS.read(second))
        else:
            return feedback_methods(context.feedback)[method](first, second)
        return None

    def end(self) -> None:
        """The action has replied, so its `ctx` does nothing from now on."""
        bridge.release(self.handle)
        while self._detachers:
            self._detachers.pop()()

    def _abort(self) -> None:
        host.abortRun(self.handle, self._context.signal.reason)
        # The action may never reply now. Its `ctx` works for as long as its view lasts, so that one which finishes
        # after its deadline can still record its undo.
        self._detachers.append(self._context.view_signal.on_abort(self._release_once_answered))

    def _release_once_answered(self, _future: object = None) -> None:
        if self.future.done():
            bridge.release(self.handle)
        else:  # An action may dispose its own registration, and its result must still arrive.
            self.future.add_done_callback(self._release_once_answered)


def page_from_js(page: Any) -> Page | None:
    """Read the second argument of `register`."""
    if is_js_function(page):
        return lambda: _page(page())
    return _page(page)


def _page(page: Any) -> dict[str, Any] | None:
    if or_none(page) is None:
        return None
    fields = _PAGE.read(page)
    return {key: data_of(value) if key == "suggestions" else wrap_data_function(value) for key, value in fields.items()}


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
        "showOutcome": lambda outcome, *_: GuardedFeedback(feedback).show_outcome(outcome),
    }


class JsFeedback(RelayedFeedback):
    """Passes Python's calls on to a host's own JavaScript feedback object."""

    __slots__ = ("_feedback", "_js_stop", "_stop")

    def __init__(self, feedback: Any, owner: Owner) -> None:
        for method in map(camel, METHODS):
            if not callable(getattr(feedback, method, None)):
                raise TypeError(f"The feedback has no {method} method; pass what createDomFeedback() returns")
        self._feedback = feedback
        self._stop: Any = None
        self._js_stop = owner.callback(lambda *_: self._stop and self._stop())

    def relay(self, method: str, *arguments: Any) -> object:
        if method == "show_outcome" and not hasattr(self._feedback, "showOutcome"):
            return None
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
    """Read the `feedback` option. Feedback that we made ourselves is used directly, with no trip through JavaScript."""
    native: Feedback | None = python_object_of(feedback)
    return native or JsFeedback(feedback, owner)


def confirm_from_js(confirm: Any) -> Any:
    """Read a `confirm` option. A handler that we made ourselves is used directly, with no trip through JavaScript."""
    if not is_js_function(confirm):
        return confirm

    def ask(request: ConfirmRequest) -> Any:
        js_request = to_js(request.to_json(), signal=signal_to_js(request.signal))
        if edit := request.edit:

            async def edit_from_js(args: Any = None) -> JsonText:
                return JsonText(jsondata.encode(await edit(data_of(args))))

            exposed = ExposedObject(edit, {"*()": edit_from_js})
            # It is not enumerable, so a host can still clone or post all of a request but its signal.
            js.Object.defineProperty(js_request, "edit", to_js({}, value=exposed.present()))
            request.signal.on_abort(exposed.owner.free)
        return wrap_callback(confirm)(js_request)

    return python_object_of(confirm) or ask


def request_from_js(js_request: Any, owner: Owner) -> ConfirmRequest:
    """Read a question that a host passes on to one of our handlers, perhaps reworded."""

    def field(name: str) -> Any:
        return data_of(getattr(js_request, name, None))

    async def edit(args: Mapping[str, Any]) -> str | None:
        problem: str | None = or_none(await js_request.edit(to_js(args)))
        return problem

    rows, js_signal = field("preview"), or_none(getattr(js_request, "signal", None))
    return ConfirmRequest(
        *(field("callId") or "", field("action") or "", jsondata.encode(field("args") or {})),
        prompt=field("prompt") or "",
        action_label=field("actionLabel"),
        scope=field("scope") or "call",
        preview=rows and [Change(**row) for row in rows],
        undoable=field("undoable"),
        steps=field("steps"),
        table=field("table"),
        label=field("label"),
        schema=field("schema"),
        fields=field("fields"),
        edit=edit if is_js_function(getattr(js_request, "edit", None)) else None,
        running=field("running") is True,
        signal=AbortSignal() if js_signal is None else signal_from_js(js_signal, owner),
    )
