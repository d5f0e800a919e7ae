"""Reading what a host passes from JavaScript, and presenting Python objects to it."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import js
from pyodide.ffi import JsProxy, jsnull

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController, AbortSignal
from pagehand._shared.checks import check_keys
from pagehand.browser._ffi import bridge
from pagehand.browser._ffi.bridge import Owner, host


def or_none(value: Any) -> Any:
    """The one test for null. Truthiness will not do: an empty <form> or <select> is falsy."""
    return None if value is jsnull else value


def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.capitalize, rest))


class Fields:
    """The declared fields of a JavaScript object, by their Python names. Any other field is refused."""

    def __init__(self, subject: str, names: Iterable[str]) -> None:
        self._subject = subject
        self._names = {camel(name): name for name in names}
        self._listed = " ".join(self._names)

    def read(self, value: Any) -> dict[str, Any]:
        if or_none(value) is None:
            return {}
        listed = host.keysOf(value, self._listed)
        if listed is None:
            raise TypeError(f"{self._subject} must be an object")
        keys = jsondata.decode(listed)
        check_keys(keys, self._names, self._subject)
        return {self._names[key]: or_none(getattr(value, key)) for key in keys}


def data_of(value: Any) -> Any:
    return bridge.read_data(host.encode(value))


def to_js(data: object, **handles: Any) -> Any:
    """JSON data as a plain JavaScript value. Keywords add functions, elements or signals to an object."""
    text = jsondata.dumps(data, max_bytes=None, max_depth=2 * jsondata.MAX_DEPTH)
    return host.build(text, *(part for pair in handles.items() for part in pair))


def is_js_function(value: Any) -> bool:
    return isinstance(value, JsProxy) and callable(value)


def wrap_data_function(function: Any) -> Any:
    """A JavaScript function as one that takes and gives JSON data. Anything else is left for its reader to judge."""
    if not is_js_function(function):
        return function
    return lambda *data: bridge.receive(host.exchange(function, *map(jsondata.encode, data)), bridge.read_data)


def data_or_function(value: Any) -> Any:
    """An option that is JSON data, or a function that gives some when it is needed."""
    return wrap_data_function(value) if is_js_function(value) else data_of(value)


def wrap_callback(function: Any) -> Any:
    """A JavaScript function as one that takes handles, and gives whether its result was exactly true."""
    if not is_js_function(function):
        return function
    return lambda *values: bridge.receive(host.perform(function, *values), bridge.read_data)


def signal_from_js(js_signal: Any, owner: Owner) -> AbortSignal:
    if not isinstance(getattr(js_signal, "aborted", None), bool):
        raise TypeError("signal must be an AbortSignal")
    controller = AbortController()
    if js_signal.aborted:
        controller.abort()
    owner.listen(js_signal, "abort", lambda _: controller.abort())
    return controller.signal


def signal_to_js(signal: AbortSignal, owner: Owner | None = None) -> Any:
    controller = js.AbortController.new()
    detach = signal.on_abort(controller.abort)
    if owner:
        owner.on_free(detach)
    return controller.signal


class ExposedObject:
    """A Python object as JavaScript sees it. `methods` maps each name, with * if it gives a promise, to a function."""

    def __init__(self, native: object, methods: Mapping[str, Callable[..., object]]) -> None:
        self.native, self.owner = native, Owner()
        self._listed = " ".join(methods)
        self._methods = {name.lstrip("*"): method for name, method in methods.items()} | {"release": self.owner.free}
        self.handle = handle = bridge.hold(self)
        self.owner.on_free(lambda: bridge.release(handle))

    def __call__(self, method: str, *values: Any) -> object:
        return self._methods[method](*values)

    def present(self) -> Any:
        """The port is freed when the host lets go of the result, if not sooner."""
        return host.present(self.handle, self._listed)


def python_object_of(value: Any) -> Any:
    """The Python object behind a JavaScript one that this interpreter presented, or None."""
    port = bridge.held(host.handleOf(value)) if isinstance(value, JsProxy) else None
    return port.native if isinstance(port, ExposedObject) else None
