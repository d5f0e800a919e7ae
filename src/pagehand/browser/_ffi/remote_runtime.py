"""A runtime that lives in another interpreter on this page, reached through its plain JavaScript object."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from inspect import isawaitable
from typing import Any

import js
from pyodide.ffi import JsException

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController, AbortSignal
from pagehand._shared.checks import check_function, check_keys
from pagehand._shared.json_form import camel
from pagehand._shared.jsondata import JsonText
from pagehand.actions import (
    Action,
    ActionError,
    ActionResponse,
    AuditEvent,
    Change,
    Draft,
    ReversalCall,
    StepEvent,
    StepProgress,
    UndoableStep,
    UndoResult,
)
from pagehand.actions.calls import responses
from pagehand.actions.calls.call import Later
from pagehand.actions.calls.question import Confirm
from pagehand.actions.runtime import Changes, Declarations, Steps, Suggestions
from pagehand.actions.views.page import Page, Suggestion
from pagehand.actions.views.registry import Registry
from pagehand.actions.views.waiting import DEFAULT_WAIT_MS
from pagehand.actions.watching.observers import notify
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.js_actions import JsFeedback, request_from_js
from pagehand.browser._ffi.js_tables import JsTables, hook_to_js, tables_to_js
from pagehand.browser._ffi.values import ExposedObject, data_of, signal_from_js, signal_to_js, to_js
from pagehand.gate.deadlines import await_hook
from pagehand.gate.from_function import asks_for_context
from pagehand.gate.refusals import Refusal


def _read_json(value: Any) -> Any:
    """Read what the other runtime wrote. It has applied the limits to each part, so the whole may be past them."""
    return jsondata.decode(js.JSON.stringify(value))


def _for_js(function: Callable[..., Any], *readers: Callable[[Any], Any]) -> Callable[..., Any]:
    """Wrap `function` for JavaScript to call, with a reader for each of its arguments.

    Only a coroutine crosses as a promise, so any other awaitable result is made into one.
    """

    async def wait(work: Any) -> Any:
        return await work

    def call(*values: Any) -> Any:
        outcome = function(*(read(value) for read, value in zip(readers, values, strict=False)))
        return wait(outcome) if isawaitable(outcome) else outcome

    return call


def _js_object(fields: Mapping[str, Any], owner: Owner, *readers: Callable[[Any], Any]) -> Any:
    """Make a JavaScript object of Python fields, whose functions live as long as `owner`."""
    given = {camel(name): value for name, value in fields.items() if value is not None}
    functions = {name: owner.callback(_for_js(value, *readers)) for name, value in given.items() if callable(value)}
    return to_js({name: value for name, value in given.items() if name not in functions}, **functions)


def _kept_by_js(function: Callable[[], object]) -> Any:
    """Make a JavaScript function that lives for as long as the other runtime keeps it."""
    if not callable(function):
        raise TypeError("on_undo and after_response take functions")
    return ExposedObject(None, {"()": _for_js(function)}).present()


class RemoteContext:
    """Has the members of `ActionContext`, for a Python action that the other runtime runs."""

    def __init__(self, js_context: Any, owner: Owner) -> None:
        self._js, controller = js_context, AbortController()
        self.call_id, self.signal = js_context.callId, controller.signal
        self.view_signal = signal_from_js(js_context.viewSignal, owner)
        self.feedback = JsFeedback(js_context.feedback, owner)
        self.tables = JsTables(js_context)

        def follow(_: object = None) -> None:
            if js_context.signal.aborted:
                controller.abort("timeout" if js_context.signal.reason.name == "TimeoutError" else "stopped")

        owner.listen(js_context.signal, "abort", follow)
        follow()

    @property
    def basis(self) -> Any:
        return data_of(self._js.basis)

    @property
    def confirmed(self) -> bool:
        return self._js.confirmed is True

    def on_undo(
        self,
        undo: Callable[[], object],
        *,
        is_current: Callable[[], object] | None = None,
        signal: AbortSignal | None = None,
        label: str | None = None,
    ) -> None:
        checks = {"isCurrent": is_current and _kept_by_js(is_current), "signal": signal and signal_to_js(signal)}
        self._js.onUndo(_kept_by_js(undo), to_js({}, label=label, **checks))

    def undo_with(self, name: str, args: Mapping[str, Any], *, expect: object = None, route: str | None = None) -> None:
        self._js.undoWith(name, to_js(args), to_js({"expect": expect, "route": route}))

    def after_response(self, later: Callable[[], object]) -> None:
        self._js.afterResponse(_kept_by_js(later))

    def progress(self, message: str | None = None, fraction: float | None = None) -> None:
        self._js.progress(message, fraction)

    async def ask(self, draft: Draft | Mapping[str, Any], *, topic: str | None = None) -> bool:
        options = to_js({} if topic is None else {"topic": topic})
        return await self.signal.race(self._js.ask(to_js(jsondata.to_data(draft)), options)) is True

    def settle_on_next_page(self) -> None:
        self._js.settleOnNextPage()

    async def wait_for(self, name: str, *, timeout_ms: float = DEFAULT_WAIT_MS) -> bool:
        return await self.signal.race(self._js.waitFor(name, to_js({"timeoutMs": timeout_ms}))) is True


async def _run(action: Action, js_args: Any, js_context: Any) -> Any:
    with Owner() as owner:
        context: Any = RemoteContext(js_context, owner)
        # As in a runtime of this interpreter, the deadline cancels a coroutine, and a stop only tells it.
        deadline = AbortController()
        context.signal.on_abort(lambda: deadline.abort() if context.signal.reason == "timeout" else None)
        result = await await_hook(action.run(_read_json(js_args), context), signal=deadline.signal)
    try:
        return JsonText(jsondata.dumps(result, safe_integers=True))
    except jsondata.JsonError as error:
        raise ActionError(f"the result {error}", reason="bad_result") from None


async def _ask(confirm: Confirm, js_request: Any) -> bool:
    with Owner() as owner:
        request = request_from_js(js_request, owner)
        return await await_hook(confirm(request), signal=request.signal) is True


def _arguments_as_text(args: object) -> tuple[str, jsondata.JsonError | None]:
    """What JSON cannot carry crosses as broken text, so that the other runtime still refuses and audits the call."""
    if isinstance(args, jsondata.JsonError):
        return "?", args
    try:
        return args if isinstance(args, str) else jsondata.dumps(args), None
    except jsondata.JsonError as error:
        return "?", error


def _read_event(js_event: Any) -> StepEvent | AuditEvent:
    event = _read_json(js_event)
    call = event["callId"], event["action"], jsondata.encode(event["args"])
    if "label" in event:
        return StepEvent(*call, event["label"])
    outcome = event["status"], event["ran"], event.get("reason")
    notes = event.get("replayed", False), event.get("argsText"), event.get("editedArgs")
    return AuditEvent(*call, *outcome, event["startedAt"], event["durationMs"], *notes)


class RemoteRuntime:
    """Has the methods of `ActionRuntime`, which documents them, and passes each on to the JavaScript object."""

    def __init__(self, js_runtime: Any) -> None:
        if isinstance(js_runtime, RemoteRuntime):
            js_runtime = js_runtime._js
        self._js: Any = js_runtime
        self.has, self.should_handle = js_runtime.has, js_runtime.shouldHandle
        self.stop, self.end_turn, self.dispose = js_runtime.stop, js_runtime.endTurn, js_runtime.dispose

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RemoteRuntime) and bool(self._js == other._js)

    def __hash__(self) -> int:
        return hash(self._js.js_id)

    def register(self, actions: Iterable[Action | Mapping[str, Any]], page: Page | None = None) -> Callable[[], None]:
        # Checked here first, so that misuse raises the same errors as with a runtime of this interpreter.
        entries = Registry().add(actions, page).entries
        with Owner() as until_accepted:
            owner, js_actions = Owner(until_accepted), to_js([])
            for entry in entries:
                fields = vars(entry.action) | {"input_schema": jsondata.decode(entry.schema.text), "run": None}
                js_actions.push(js_action := _js_object(fields, owner, _read_json))
                for name in ("prepare", "preview"):
                    if (hook := fields[name]) and asks_for_context(hook):
                        setattr(js_action, name, owner.callback(hook_to_js(hook)))
                js_action.run = owner.callback(partial(_run, entry.action))
            try:
                owner.on_free(self._js.register(js_actions, self._page(page, owner)))
            except JsException as error:
                raise RuntimeError(error.message) from None
            owner.move_to(None)
        return owner.free

    def _page(self, page: Page | None, owner: Owner) -> Any:
        if not callable(page):
            return None if page is None else _js_object(page, owner)
        latest = Owner(owner)

        def read() -> Any:
            latest.free()
            latest.move_to(owner)
            return self._page(page(), latest)

        return owner.callback(read)

    async def wait_for(self, name: str, *, timeout_ms: float = DEFAULT_WAIT_MS) -> bool:
        return await self._js.waitFor(name, to_js({"timeoutMs": timeout_ms})) is True

    def list(self) -> Declarations:
        return _read_json(self._js.list())  # type: ignore[no-any-return]

    def manifest(self, *, continuation: bool = False) -> Declarations:
        return _read_json(self._js.manifest(to_js({"continuation": continuation})))  # type: ignore[no-any-return]

    def page_context(self) -> dict[str, str] | None:
        return _read_json(self._js.pageContext())  # type: ignore[no-any-return]

    def suggestions(self) -> Suggestions:
        return [Suggestion(**fields) for fields in _read_json(self._js.suggestions())]

    async def execute(
        self,
        *,
        name: str,
        call_id: str | None = None,
        args: Any = None,
        request_id: str | None = None,
        signal: AbortSignal | None = None,
        confirm: Confirm | None = None,
        grants: bool = True,
        before_run: Callable[[], object] | None = None,
        hold_after_response: Callable[[Later], object] | None = None,
        on_page_may_end: Callable[[], object] | None = None,
        on_progress: Callable[[StepProgress], object] | None = None,
        on_reversal: Callable[[ReversalCall], object] | None = None,
        tables: Any = None,
        edited_args: Mapping[str, Any] | None = None,
    ) -> ActionResponse:
        text, fault = _arguments_as_text(args)
        ids = {"callId": call_id, "requestId": request_id, "name": name}
        # An empty list stands for any value that is not text, and is refused as one.
        call = to_js(
            {"args": text} | {key: each if isinstance(each, str | int | None) else [] for key, each in ids.items()}
        )
        stop = AbortController()
        with Owner() as owner:
            hooks = {
                "confirm": confirm and partial(_ask, confirm),
                "before_run": before_run,
                "on_progress": on_progress and (lambda step: notify(on_progress, StepProgress(**_read_json(step)))),
                "on_page_may_end": on_page_may_end and partial(notify, on_page_may_end),
                "on_reversal": on_reversal
                and (lambda given: notify(on_reversal, ReversalCall.from_json(_read_json(given)))),
                "hold_after_response": hold_after_response and partial(notify, hold_after_response),
            }
            data = {"grants": grants is True, "edited_args": edited_args}
            options = _js_object({**hooks, **data}, owner, lambda handle: handle)
            options.signal = signal_to_js(stop.signal, owner)
            if tables:
                options.tables = tables_to_js(tables)
            if signal:
                owner.on_free(signal.on_abort(stop.abort))
            try:
                reply = _read_json(await self._js.execute(call, options))
            except asyncio.CancelledError:
                stop.abort()
                raise
        if fault and reply["status"] == "invalid_args":
            return responses.refused(reply["action"], Refusal("invalid_args", problems=f"the input {fault}"))
        notes = {key: reply[key] for key in ("message", "reason", "detail", "replayed") if key in reply}
        notes["edited_args"] = reply.get("editedArgs")
        result = jsondata.encode(reply.get("result"))
        return ActionResponse(reply["status"], reply["action"], reply.get("ran", True), result_json=result, **notes)

    async def preview(self, *, name: str, args: Any = None) -> Changes | None:
        rows = _read_json(await self._js.preview(to_js({"name": name, "args": _arguments_as_text(args)[0]})))
        return None if rows is None else [Change(**row) for row in rows]

    async def check(self, *, name: str, args: Any = None) -> Any:
        return _read_json(await self._js.check(to_js({"name": name, "args": _arguments_as_text(args)[0]})))

    def label(self, *, name: str, args: Any = None) -> str | None:
        return _read_json(self._js.label(to_js({"name": name, "args": _arguments_as_text(args)[0]})))  # type: ignore[no-any-return]

    def observe(self, **observers: Callable[..., object] | None) -> Callable[[], None]:
        check_keys(observers, ("on_step", "on_audit", "on_change", "on_stop"), "The argument of observe")
        for observer in observers.values():
            check_function(observer, "An observer")
        owner = Owner()
        quiet = {name: partial(notify, observer) for name, observer in observers.items() if observer}
        owner.on_free(self._js.observe(_js_object(quiet, owner, _read_event)))
        return owner.free

    def undoable(self) -> Steps:
        return [UndoableStep(step["callId"], step["action"], step["label"]) for step in _read_json(self._js.undoable())]

    async def undo(self, call_id: str | None = None) -> UndoResult:
        return UndoResult.from_json(_read_json(await self._js.undo(call_id)))

    async def reverse(
        self, call_id: str, reversal: ReversalCall, *, before_run: Callable[[], object] | None = None
    ) -> UndoResult:
        with Owner() as owner:
            options = _js_object({"before_run": before_run}, owner)
            return UndoResult.from_json(_read_json(await self._js.reverse(call_id, to_js(reversal.to_json()), options)))

    async def undo_turn(self) -> UndoResult:
        return UndoResult.from_json(_read_json(await self._js.undoTurn()))
