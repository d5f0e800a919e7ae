"""A Python runtime as the plain object that JavaScript hosts hold."""

import weakref
from collections.abc import Callable
from functools import cache
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.json_form import camel
from pagehand._shared.jsondata import JsonText
from pagehand.actions import ActionResponse, ActionRuntime, AuditEvent, ReversalCall, StepEvent
from pagehand.actions.watching.observers import notify
from pagehand.browser._ffi.bridge import Owner, host, read_text
from pagehand.browser._ffi.js_actions import (
    WAIT_OPTIONS,
    actions_from_js,
    confirm_from_js,
    feedback_from_js,
    page_from_js,
)
from pagehand.browser._ffi.js_tables import JsTables
from pagehand.browser._ffi.values import (
    ExposedObject,
    Fields,
    data_of,
    is_js_function,
    or_none,
    signal_from_js,
    wrap_callback,
)

_OPTIONS = Fields(
    "The runtime's options",
    (
        *("feedback", "confirm", "on_step", "on_audit"),
        *("controlled_region", "title_status", "timeout_ms", "feedback_hold_ms"),
    ),
)
_TITLE_STATUS = Fields("titleStatus", ("acting", "awaiting_user"))
_EXECUTE_HOOKS = ("confirm", "before_run", "hold_after_response", "on_page_may_end", "on_progress", "on_reversal")
_EXECUTE_OPTIONS = Fields("The options", ("signal", "grants", "tables", "edited_args", *_EXECUTE_HOOKS))
_MANIFEST_OPTIONS = Fields("The options of manifest", ("continuation",))
_REVERSE_OPTIONS = Fields("The options of reverse", ("before_run",))
_PREVIEWED = Fields("The call", ("name", "args", "call_id", "request_id"))
_OBSERVERS = Fields("The argument of observe", ("on_step", "on_audit", "on_change", "on_stop"))


def runtime_from_options(js_options: Any) -> Any:
    """Make a runtime from the options of `createActionRuntime`, and give its JavaScript object."""
    with Owner() as until_accepted:
        owner = Owner(until_accepted)
        exposed = ExposedRuntime(ActionRuntime(**read_runtime_options(js_options, owner)))
        owner.move_to(exposed.owner)
    return exposed.present()


def read_runtime_options(js_options: Any, owner: Owner) -> dict[str, Any]:
    """The options of `createActionRuntime` as the arguments of `ActionRuntime`. `owner` keeps what they hold."""
    options = {name: value for name, value in _OPTIONS.read(js_options).items() if value is not None}
    readers: dict[str, Callable[[Any], object]] = {
        "feedback": lambda feedback: feedback_from_js(feedback, owner),
        "confirm": confirm_from_js,
        "on_step": _listener,
        "on_audit": _listener,
        "title_status": _TITLE_STATUS.read,
    }
    return options | {name: readers[name](options[name]) for name in options.keys() & readers.keys()}


def _listener(listener: Any) -> Any:
    if not is_js_function(listener):
        return listener

    def relay(event: StepEvent | AuditEvent | None = None) -> None:
        host.notify(listener, event and event.to_text())

    return relay


class _HeldRuntime(ActionRuntime):
    """The same runtime, with the same state, that also keeps its JavaScript object alive.

    When that object is collected, the actions that were registered through it are freed. The runtime itself cannot
    refer to it, since neither language's collector can free a cycle that passes through both.
    """

    __slots__ = ("_js_runtime",)

    def __init__(self, runtime: ActionRuntime, js_runtime: Any) -> None:
        self.__dict__, self._js_runtime = runtime.__dict__, js_runtime


class ExposedRuntime(ExposedObject):
    """A runtime's methods, with their arguments and results converted for JavaScript."""

    def __init__(self, runtime: ActionRuntime) -> None:
        self.runtime = runtime
        self._held: Callable[[], ActionRuntime | None] = lambda: None
        methods: dict[str, Callable[..., object]] = {
            "register": self._register,
            "has": lambda name=None, *_: runtime.has(name),
            "shouldHandle": lambda name=None, *_: runtime.should_handle(name),
            "*waitFor": lambda name=None, options=None: runtime.wait_for(name, **WAIT_OPTIONS.read(options)),
            "list": lambda *_: JsonText(jsondata.encode(runtime.list())),
            "manifest": lambda options=None: JsonText(
                jsondata.encode(runtime.manifest(**_MANIFEST_OPTIONS.read(options)))
            ),
            "pageContext": lambda *_: JsonText(jsondata.encode(runtime.page_context())),
            "suggestions": lambda *_: [suggestion.to_json() for suggestion in runtime.suggestions()],
            "*execute": self._execute,
            "*preview": self._preview,
            "*check": self._check,
            "label": self._label,
            "observe": self._observe,
            "undoable": lambda *_: [step.to_json() for step in runtime.undoable()],
            "*undo": self._undo,
            "*undoTurn": self._undo_turn,
            "*reverse": self._reverse,
            "stop": lambda *_: runtime.stop(),
            "endTurn": lambda *_: runtime.end_turn(),
            "dispose": lambda *_: runtime.dispose(),
        }
        super().__init__(runtime, methods)

    def present(self) -> Any:
        """Make the JavaScript object. Once the runtime is disposed, that passes its calls to `disposed_stand_in`."""
        facade = super().present()
        # The reference is weak, so that a runtime which the host drops without disposing it can be collected.
        reference = host.weakly(facade)
        self.owner.on_free(self.runtime.observe(on_change=lambda: self._retire_if_disposed(reference)))
        return facade

    def held_by_python(self, js_runtime: Any) -> ActionRuntime:
        """The runtime for Python code to keep, such as a panel. `js_runtime` is what `present` gave."""
        held = self._held()
        if held is None:
            held = _HeldRuntime(self.runtime, js_runtime)
            self._held = weakref.ref(held)
        return held

    def _retire_if_disposed(self, reference: Any) -> None:
        if self.runtime.disposed:
            if (facade := reference.deref()) is not None:
                host.redirect(facade, disposed_stand_in().handle)
                if host.pinned() == facade:
                    host.pin()
            self.owner.free()

    def _register(self, actions: Any = None, page: Any = None) -> Any:
        registration = Owner(self.owner)
        try:
            registration.on_free(self.runtime.register(actions_from_js(actions, registration), page_from_js(page)))
        except Exception:
            registration.free()
            raise
        return registration.disposer()

    def _observe(self, observers: Any = None) -> Any:
        remove = self.runtime.observe(**{name: _listener(given) for name, given in _OBSERVERS.read(observers).items()})
        subscription = Owner(self.owner)
        subscription.on_free(remove)
        return subscription.disposer()

    async def _execute(self, call_id: Any, name: Any, input_reply: str, request_id: Any, js_options: Any) -> JsonText:
        # The arguments are the caller's own text after a quote, and otherwise what the loader made of their value.
        args: Any = input_reply[1:] if input_reply[0] == '"' else read_text(input_reply)
        call_id, request_id = or_none(call_id), or_none(request_id)
        if js_options is None:
            return _as_text(await self.runtime.execute(name=name, call_id=call_id, args=args, request_id=request_id))
        call = {"name": name, "call_id": call_id, "args": args, "request_id": request_id}
        with Owner() as owner:
            try:
                call |= self._read_options(js_options, owner)
            except Exception as error:
                # A misspelt option may be a gate, so the call is refused.
                call["args"] = jsondata.JsonError("not-json", f"came with unusable options ({error})")
            return _as_text(await self.runtime.execute(**call))

    def _read_options(self, js_options: Any, owner: Owner) -> dict[str, Any]:
        options = {name: value for name, value in _EXECUTE_OPTIONS.read(js_options).items() if value is not None}
        for name in options.keys() & _EXECUTE_HOOKS:
            if not is_js_function(options[name]):
                raise TypeError(f"{camel(name)} must be a function")
        readers: dict[str, Callable[[Any], object]] = {
            "signal": lambda signal: signal_from_js(signal, owner),
            "confirm": confirm_from_js,
            "grants": lambda grants: grants is True,
            "tables": lambda _: JsTables(js_options),
            "edited_args": data_of,
            "before_run": wrap_callback,
            "on_page_may_end": wrap_callback,
            "on_progress": lambda listener: lambda step: host.notify(listener, jsondata.encode(step.to_json())),
            "on_reversal": lambda keep: lambda reversal: host.notify(keep, jsondata.encode(reversal.to_json())),
            "hold_after_response": lambda hold: lambda later: wrap_callback(hold)(self._once(later)),
        }
        return {name: readers[name](value) for name, value in options.items()}

    def _once(self, later: Callable[[], object]) -> Any:
        owner = Owner(self.owner)

        def run(*_: object) -> None:
            owner.free()
            notify(later)

        return owner.callback(run)

    def _label(self, js_call: Any = None) -> JsonText:
        call = _PREVIEWED.read(js_call)
        return JsonText(jsondata.encode(self.runtime.label(name=call.get("name", ""), args=data_of(call.get("args")))))

    async def _preview(self, js_call: Any = None) -> JsonText:
        call = _PREVIEWED.read(js_call)
        rows = await self.runtime.preview(name=call.get("name", ""), args=data_of(call.get("args")))
        return JsonText(jsondata.encode(rows and [row.to_json() for row in rows]))

    async def _check(self, js_call: Any = None) -> dict[str, Any]:
        call = _PREVIEWED.read(js_call)
        return await self.runtime.check(name=call.get("name", ""), args=data_of(call.get("args")))

    async def _undo(self, call_id: Any = None) -> dict[str, Any]:
        return (await self.runtime.undo(or_none(call_id))).to_json()

    async def _reverse(self, call_id: Any = None, js_reversal: Any = None, options: Any = None) -> dict[str, Any]:
        reversal, before_run = (
            ReversalCall.from_json(data_of(js_reversal)),
            _REVERSE_OPTIONS.read(options).get("before_run"),
        )
        return (await self.runtime.reverse(call_id, reversal, before_run=wrap_callback(before_run))).to_json()

    async def _undo_turn(self, *_: object) -> dict[str, Any]:
        return (await self.runtime.undo_turn()).to_json()


def _as_text(response: ActionResponse) -> JsonText:
    if response.status == "ok" and not response.replayed and response.edited_args is None:
        # A registered name needs no escaping, and the result is JSON already.
        return JsonText(f'{{"ok":true,"status":"ok","action":"{response.action}","result":{response.result_json}}}')
    return JsonText(jsondata.encode(response.to_json()))


@cache
def disposed_stand_in() -> ExposedRuntime:
    """Answers for every disposed runtime, so that their JavaScript objects still work and yet hold nothing."""
    runtime = ActionRuntime()
    runtime.dispose()
    return ExposedRuntime(runtime)
