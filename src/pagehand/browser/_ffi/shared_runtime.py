"""The page's shared runtime. What is pinned is a plain JavaScript object, so any copy or interpreter can reach it."""

import logging
from collections.abc import Callable
from typing import Any, cast

from pagehand.actions import ActionRuntime
from pagehand.browser._ffi.bridge import host
from pagehand.browser._ffi.js_runtime import ExposedRuntime
from pagehand.browser._ffi.values import exposed_object_of

logger = logging.getLogger("pagehand")


def pinned_or(create: Callable[[], Any], has_options: bool) -> Any:
    """The JavaScript object of the page's shared runtime. If there is none yet, `create` makes it."""
    pinned = host.pinned()
    if pinned is None:
        host.pin(pinned := create())
    elif has_options:
        logger.warning("The shared runtime already exists, so these options are ignored. To watch it, use observe().")
    return pinned


def as_python_runtime(js_runtime: Any) -> ActionRuntime:
    """The Python runtime for a JavaScript one, whichever interpreter holds it. It keeps that one alive."""
    if isinstance(js_runtime, ActionRuntime):
        return js_runtime
    if isinstance(exposed := exposed_object_of(js_runtime), ExposedRuntime):
        return exposed.held_by_python(js_runtime)
    if not callable(getattr(js_runtime, "execute", None)):
        raise TypeError("Expected a runtime, as createActionRuntime() or getSharedActionRuntime() gives")
    from pagehand.browser._ffi.remote_runtime import RemoteRuntime

    return cast(ActionRuntime, RemoteRuntime(js_runtime))


def get_shared_action_runtime(**defaults: Any) -> ActionRuntime:
    """The one runtime of this page. `defaults` are `ActionRuntime`'s options, and count only if this creates it."""
    return as_python_runtime(pinned_or(lambda: ExposedRuntime(ActionRuntime(**defaults)).present(), bool(defaults)))


def reset_shared_action_runtime() -> None:
    """Drop the pin. Runtimes already handed out keep working."""
    host.pin()
