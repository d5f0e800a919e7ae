"""A runtime that lives in another interpreter on this page, reached through its plain JavaScript object."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from inspect import isawaitable
from typing import Any

import js

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand.actions import (
    Action,
    ActionError,
    ActionResponse,
    AuditEvent,
    StepEvent,
    UndoableStep,
    UndoResult,
    responses,
)
from pagehand.actions.definition import checked
from pagehand.actions.gates import JsonText
from pagehand.actions.observers import notify
from pagehand.actions.registry import Page
from pagehand.actions.runtime import Declarations, Steps
from pagehand.browser.bridge import Owner
from pagehand.browser.js_actions import JsFeedback, request_from_js
from pagehand.browser.values import Port, camel, data_of, signal_from_js, signal_to_js, to_js


def _exported(function: Callable[..., Any], *readers: Callable[[Any], Any]) -> Callable[..., Any]:
    """`function` for JavaScript to call. Only a coroutine crosses as a promise, so other awaitables become one."""

    async def wait(work: Any) -> Any:
        return await work

    def call(*values: Any) -> Any:
        outcome = function(*(read(value) for read, value in zip(readers, values, strict=False)))
        return wait(outcome) if isawaitable(outcome) else outcome

    return call


def _object(fields: Mapping[str, Any], owner: Owner, *readers: Callable[[Any], Any]) -> Any:
    given = {camel(name): value for name, value in fields.items() if value is not None}
    functions = {name: owner.callback(_exported(value, *readers)) for name, value in given.items() if callable(value)}
    return to_js({name: value for name, value in given.items() if name not in functions}, **functions)


def _kept_by_js(function: Callable[[], object]) -> Any:
    return Port(None, {"()": _exported(function)}).present()


class _Context:
    def __init__(self, js_context: Any, owner: Owner) -> None:
        self._js = js_context
        self.call_id, self.signal = js_context.callId, signal_from_js(js_context.signal, owner)
        self.feedback = JsFeedback(js_context.feedback, owner)

    def on_undo(self, undo: Callable[[], object], *, is_current: Callable[[], object] | None = None) -> None:
        self._js.onUndo(_kept_by_js(undo), to_js({}, isCurrent=is_current and _kept_by_js(is_current)))

    def after_response(self, later: Callable[[], object]) -> None:
        self._js.afterResponse(_kept_by_js(later))


async def _run(action: Action, js_args: Any, js_context: Any) -> Any:
    with Owner() as owner:
        context: Any = _Context(js_context, owner)
        result = action.run(data_of(js_args), context)
        result = await result if isawaitable(result) else result
    try:
        return JsonText(jsondata.dumps(result, safe_integers=True))
    except jsondata.JsonError as error:
        raise ActionError(f"the result {error}", reason="bad_result") from None


def _event(js_event: Any) -> StepEvent | AuditEvent:
    event = data_of(js_event)
    call = event["callId"], event["action"], jsondata.encode(event["args"])
    if "label" in event:
        return StepEvent(*call, event["label"])
    outcome = event["status"], event["ran"], event.get("reason")
    return AuditEvent(*call, *outcome, event["startedAt"], event["durationMs"], event.get("replayed", False))


class ForeignRuntime:
    """Has the methods of `ActionRuntime`."""

    def __init__(self, js_runtime: Any) -> None:
        self._js = js_runtime
        self.has, self.should_handle = js_runtime.has, js_runtime.shouldHandle
        self.stop, self.end_turn, self.dispose = js_runtime.stop, js_runtime.endTurn, js_runtime.dispose

    def register(self, actions: Iterable[Action | Mapping[str, Any]], page: Page | None = None) -> Callable[[], None]:
        with Owner() as until_accepted:
            owner = Owner(until_accepted)
            js_actions = to_js([])
            for action, schema in map(checked, actions):
                fields = vars(action) | {"input_schema": jsondata.decode(schema.text), "run": None}
                js_actions.push(js_action := _object(fields, owner, data_of))
                js_action.run = owner.callback(partial(_run, action))
            owner.on_free(self._js.register(js_actions, self._page(page, owner)))
            owner.move_to(None)
        return owner.free

    def _page(self, page: Page | None, owner: Owner) -> Any:
        if not callable(page):
            return None if page is None else _object(page, owner)
        latest = Owner(owner)

        def read() -> Any:
            latest.free()
            latest.move_to(owner)
            return self._page(page(), latest)

        return owner.callback(read)

    def list(self) -> Declarations:
        return self._data(self._js.list())  # type: ignore[no-any-return]

    def manifest(self, *, continuation: bool = False) -> Declarations:
        return self._data(self._js.manifest(to_js({"continuation": continuation})))  # type: ignore[no-any-return]

    def page_context(self) -> dict[str, str] | None:
        return self._data(self._js.pageContext())  # type: ignore[no-any-return]

    async def execute(self, *, name: str, args: Any = None, signal: AbortSignal | None = None, **rest: Any) -> Any:
        ids = {"callId": rest.pop("call_id", None), "requestId": rest.pop("request_id", None)}
        try:
            call = to_js({"name": name, "args": args if isinstance(args, str) else jsondata.dumps(args), **ids})
        except jsondata.JsonError as error:
            return responses.invalid_args(str(name), [f"the input {error}"])
        with Owner() as owner:
            confirm = rest.pop("confirm", None)
            options = _object(rest, owner, lambda later: later)
            if confirm:
                options.confirm = owner.callback(_exported(confirm, partial(request_from_js, owner=owner)))
            if signal:
                options.signal = signal_to_js(signal, owner)
            reply = self._data(await self._js.execute(call, options))
        notes = {key: reply[key] for key in ("message", "reason", "detail", "replayed") if key in reply}
        result = jsondata.encode(reply.get("result"))
        return ActionResponse(reply["status"], reply["action"], reply.get("ran", True), result_json=result, **notes)

    def observe(self, **observers: Callable[..., object] | None) -> Callable[[], None]:
        owner = Owner()
        quiet = {name: partial(notify, observer) for name, observer in observers.items() if observer}
        owner.on_free(self._js.observe(_object(quiet, owner, _event)))
        return owner.free

    def undoable(self) -> Steps:
        return [UndoableStep(step["callId"], step["action"], step["label"]) for step in data_of(self._js.undoable())]

    async def undo(self, call_id: str | None = None) -> UndoResult:
        result = data_of(await self._js.undo(call_id))
        return UndoResult(result["undone"], result.get("reason"))

    async def undo_turn(self) -> UndoResult:
        result = data_of(await self._js.undoTurn())
        return UndoResult(result["undone"], result.get("reason"))

    @staticmethod
    def _data(value: Any) -> Any:
        """For what the other runtime wrote, which may be a little past the limits that it applied to each part."""
        return jsondata.decode(js.JSON.stringify(value))
