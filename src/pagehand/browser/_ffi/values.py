"""Reading what a host passes from JavaScript, and presenting Python objects to it."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import js
from pyodide.ffi import JsProxy, jsnull

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController, AbortSignal
from pagehand._shared.checks import check_keys
from pagehand._shared.json_form import camel
from pagehand.browser._ffi import bridge
from pagehand.browser._ffi.bridge import Owner, host


def or_none(value: Any) -> Any:
    """Turn JavaScript's null into None. Truthiness is no test for it, since an empty <form> or <select> is falsy."""
    return None if value is jsnull else value


class Fields:
    """The declared fields of a JavaScript object, by their Python names. Any other field is refused."""

    def __init__(self, subject: str, names: Iterable[str]) -> None:
        self._subject = subject
        self._names = {camel(name): name for name in names}
        self._listed = " ".join(self._names)

    def read(self, value: Any) -> dict[str, Any]:
        """The fields that the object has. Null or undefined counts as an object with none."""
        if or_none(value) is None:
            return {}
        listed = host.keysOf(value, self._listed)
        if listed is None:
            raise TypeError(f"{self._subject} must be an object")
        keys = jsondata.decode(listed)
        check_keys(keys, self._names, self._subject)
        return {self._names[key]: or_none(getattr(value, key)) for key in keys}


def data_of(value: Any) -> Any:
    """A JavaScript value as JSON data. Raises TypeError for one that JSON cannot carry."""
    return bridge.read_data(host.encode(value))


def to_js(data: object, **handles: Any) -> Any:
    """JSON data as a plain JavaScript value. Keywords add functions, elements or signals to an object."""
    text = jsondata.dumps(data, max_bytes=None, max_depth=2 * jsondata.MAX_DEPTH)
    return host.build(text, *(part for pair in handles.items() for part in pair))


def is_js_function(value: Any) -> bool:
    """Whether the value is a function of JavaScript's, as opposed to data or a Python function."""
    return isinstance(value, JsProxy) and callable(value)


def wrap_data_function(function: Any) -> Any:
    """Wrap a JavaScript function so that it takes and gives JSON data. Any other value is given back as it is."""
    if not is_js_function(function):
        return function
    return lambda *data: bridge.receive(host.exchange(function, *map(jsondata.encode, data)), bridge.read_data)


def data_or_function(value: Any) -> Any:
    """Read an option that is either JSON data, or a function that gives some each time it is needed."""
    return wrap_data_function(value) if is_js_function(value) else data_of(value)


def wrap_callback(function: Any) -> Any:
    """Wrap a JavaScript function that takes JavaScript values, so that it gives whether its result was exactly true.

    Any other value is given back as it is.
    """
    if not is_js_function(function):
        return function
    return lambda *values: bridge.receive(host.perform(function, *values), bridge.read_data)


def signal_from_js(js_signal: Any, owner: Owner) -> AbortSignal:
    """A Python signal that aborts when the JavaScript one does, until `owner` is freed."""
    if not isinstance(getattr(js_signal, "aborted", None), bool):
        raise TypeError("signal must be an AbortSignal")
    controller = AbortController()
    if js_signal.aborted:
        controller.abort()
    owner.listen(js_signal, "abort", lambda _: controller.abort())
    return controller.signal


def signal_to_js(signal: AbortSignal, owner: Owner | None = None) -> Any:
    """A JavaScript signal that aborts when the Python one does, until `owner` is freed."""
    controller = js.AbortController.new()
    detach = signal.on_abort(controller.abort)
    if owner:
        owner.on_free(detach)
    return controller.signal


class ExposedObject:
    """Lets JavaScript call a Python object, with no proxy.

    `methods` maps each JavaScript name to a function. A name that starts with * always gives a promise.
    """

    def __init__(self, python_object: object, methods: Mapping[str, Callable[..., object]]) -> None:
        self.python_object, self.owner = python_object, Owner()
        self._listed = " ".join(methods)
        self._methods = {name.lstrip("*"): method for name, method in methods.items()} | {"release": self.owner.free}
        self.handle = handle = bridge.hold(self)
        self.owner.on_free(lambda: bridge.release(handle))

    def __call__(self, method: str, *values: Any) -> object:
        return self._methods[method](*values)

    def present(self) -> Any:
        """Make the plain JavaScript object. `owner` is freed when that is collected, if not sooner."""
        return host.present(self.handle, self._listed)


def exposed_object_of(value: Any) -> ExposedObject | None:
    """The ExposedObject that presented this JavaScript value, if one in this interpreter did."""
    exposed = bridge.held(host.handleOf(value)) if isinstance(value, JsProxy) else None
    return exposed if isinstance(exposed, ExposedObject) else None


def python_object_of(value: Any) -> Any:
    """The Python object behind a JavaScript one that this interpreter presented, or None."""
    exposed = exposed_object_of(value)
    return exposed and exposed.python_object
