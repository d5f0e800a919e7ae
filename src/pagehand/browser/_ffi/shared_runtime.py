"""The page's shared runtime. What is pinned is a plain JavaScript object, so any copy or interpreter can reach it."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, cast

from pagehand._shared.log import logger
from pagehand.actions import ActionRuntime
from pagehand.browser._ffi.bridge import Owner, host
from pagehand.browser._ffi.js_runtime import ExposedRuntime
from pagehand.browser._ffi.values import exposed_object_of


class _SharedRuntime(ExposedRuntime):
    """A shared runtime of this interpreter, which knows what the site has chosen for it."""

    #: The names of the options that the site gave.
    chosen_by_site: Collection[str] = ()
    #: Whether the script tag has asked for it. The site cannot then be sure to come first.
    used_by_tag = False


def pinned_with(read_defaults: Callable[[Owner], Mapping[str, Any]], has_defaults: bool) -> Any:
    """The JavaScript object of the page's shared runtime, with the site's defaults applied if they still count."""
    pinned = host.pinned()
    if pinned is not None and not has_defaults:
        return pinned
    shared = None if pinned is None else exposed_object_of(pinned)
    awaits_defaults = isinstance(shared, _SharedRuntime) and shared.used_by_tag and not shared.chosen_by_site
    if pinned is not None and not awaits_defaults:
        logger.warning("The shared runtime already exists, so these options are ignored. To watch it, use observe().")
        return pinned
    with Owner() as until_accepted:
        defaults = read_defaults(owner := Owner(until_accepted))
        if isinstance(shared, _SharedRuntime):
            shared.runtime._configure(**defaults)
        else:
            shared = _SharedRuntime(ActionRuntime(**defaults))
            host.pin(pinned := shared.present())
        owner.move_to(shared.owner)
    shared.chosen_by_site = set(defaults)
    return pinned


def shared_runtime_with_fallbacks(**fallbacks: Any) -> Any:
    """The shared runtime as the script tag asks for it. `fallbacks` hold unless the site chooses otherwise."""
    pinned = pinned_with(lambda _: {}, has_defaults=False)
    if isinstance(shared := exposed_object_of(pinned), _SharedRuntime):
        shared.used_by_tag = True
        if wanted := {name: value for name, value in fallbacks.items() if name not in shared.chosen_by_site}:
            shared.runtime._configure(**wanted)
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
    """The one runtime of this page. `defaults` are `ActionRuntime`'s options, which count only the first time."""
    return as_python_runtime(pinned_with(lambda _: defaults, bool(defaults)))


def reset_shared_action_runtime() -> None:
    """Drop the pin. Runtimes already handed out keep working."""
    host.pin()
