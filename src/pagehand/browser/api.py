"""What the loader's `load()` gives, and the one place where the core learns that it is in a page."""

import asyncio
import logging
import sys
import traceback
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import js
from pyodide.ffi import JsException, jsnull

from pagehand._shared import jsondata
from pagehand._shared.jsondata import JsonText
from pagehand._shared.platform import Matcher, platform
from pagehand.actions import Feedback, noop_feedback
from pagehand.browser import integrations, tag
from pagehand.browser._adapters.navigation import navigation_under_way, watch_navigation
from pagehand.browser._ffi import bridge
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.js_actions import feedback_methods, request_from_js
from pagehand.browser._ffi.js_runtime import disposed_stand_in, read_runtime_options, runtime_from_options
from pagehand.browser._ffi.parts import import_if_fetched, load_part, pause
from pagehand.browser._ffi.shared_runtime import pinned_with, reset_shared_action_runtime
from pagehand.browser._ffi.values import ExposedObject, Fields, data_of, data_or_function, or_none
from pagehand.browser._ui import title
from pagehand.browser._ui.confirm import create_dom_confirm
from pagehand.browser._ui.feedback import create_dom_feedback
from pagehand.browser._ui.language import use_language

_FEEDBACK_OPTIONS = Fields("The options of createDomFeedback", ("accent", "banner"))
_LABELS_OPTION = Fields("The options", ("labels",))


class _Console(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        write = js.console.error if record.levelno >= logging.ERROR else js.console.warn
        write(f"pagehand: {self.format(record)}")


def attach(js_host: Any, boundary: Any) -> int:
    bridge.connect(js_host, boundary)
    platform.matcher, platform.call_later, platform.mark_title = _matcher, bridge.call_later, title.mark
    platform.watch_navigation, platform.navigation_under_way = watch_navigation, navigation_under_way
    platform.load_part, platform.has_threads, platform.pause = load_part, False, pause
    platform.run_in_worker = _run_in_worker
    platform.json_adapters[type(jsnull)] = lambda _: None
    logging.getLogger("pagehand").addHandler(_Console(logging.WARNING))
    disposed_stand_in()
    return ExposedObject(None, _METHODS).handle


async def _run_in_worker(*work: Any) -> Any:
    await load_part("worker")
    from pagehand.browser._ffi.worker import run

    return await run(*work)


def _matcher(pattern: str, flags: str) -> Matcher:
    try:
        test: Matcher = js.RegExp.new(pattern, flags).test
    except JsException as error:
        raise ValueError(error.message) from None
    return test


def _present_feedback(feedback: Feedback) -> Any:
    awaited = ("reveal", "moveCursor", "click")
    methods = {f"*{name}" if name in awaited else name: call for name, call in feedback_methods(feedback).items()}
    return ExposedObject(feedback, methods).present()


def _create_dom_feedback(options: Any = None) -> Any:
    fields = _FEEDBACK_OPTIONS.read(options)
    return _present_feedback(create_dom_feedback(**{name: data_or_function(value) for name, value in fields.items()}))


def _create_dom_confirm(options: Any = None) -> Any:
    confirm = create_dom_confirm(labels=data_or_function(_LABELS_OPTION.read(options).get("labels")))

    async def ask(js_request: Any) -> bool:
        with Owner() as owner:
            return await confirm(request_from_js(js_request, owner))

    return ExposedObject(confirm, {"*()": ask}).present()


def _get_shared(defaults: Any = None) -> Any:
    has_options = or_none(defaults) is not None and len(js.Object.keys(defaults)) > 0
    return pinned_with(partial(read_runtime_options, defaults), has_options)


def _mount_inspector(runtime: Any = None, container: Any = None, options: Any = None) -> Any:
    from pagehand.browser._ui.inspector import mount_inspector

    owner, labels = Owner(), data_of(_LABELS_OPTION.read(options).get("labels"))
    owner.on_free(mount_inspector(runtime, or_none(container), labels=labels))
    return owner.disposer()


async def _call_panel(function: str, *values: Any) -> Any:
    await load_part("panel")
    await import_if_fetched("engine")  # The loader has fetched it if the turn is to run in the page.
    return getattr(import_module("pagehand.browser.panel.js_panel"), function)(*values)


async def _call_page_part(function: str, *values: Any) -> Any:
    await load_part("page")
    return await getattr(import_module("pagehand.browser.page.js_page"), function)(*values)


async def _evaluate(source: str, filename: str) -> object:
    from pyodide.code import eval_code_async

    await asyncio.sleep(0)  # `run_sync` can suspend only code that the event loop has started.
    try:
        return await eval_code_async(source, vars(sys.modules["__main__"]), filename=filename)
    except (Exception, SystemExit) as error:
        raise RuntimeError("".join(traceback.format_exception(error)).strip()[-1900:]) from None


async def _run_python(source: str) -> JsonText:
    value = await _evaluate(source, "<runPython>")
    try:
        return JsonText(jsondata.dumps(value, max_bytes=None, safe_integers=True))
    except jsondata.JsonError as error:
        raise TypeError(f"The code ran, but its last expression {error}") from None


async def _run_main(source: str, name: str) -> None:
    await _evaluate(source, name)


async def _install(requirements: str) -> None:
    if wanted := jsondata.loads(requirements):
        import micropip

        # micropip takes only full addresses, and a page names its own files relative to itself.
        addresses = [js.URL.new(p, js.document.baseURI).href if p.endswith(".whl") else p for p in wanted]
        try:
            await micropip.install(addresses)
        except Exception as error:
            raise RuntimeError(f"Could not install {', '.join(addresses)}: {error}") from error


_METHODS: dict[str, Callable[..., object]] = {
    "createActionRuntime": lambda options=None: runtime_from_options(options),
    "getSharedActionRuntime": _get_shared,
    "resetSharedActionRuntime": lambda *_: reset_shared_action_runtime(),
    "createDomFeedback": _create_dom_feedback,
    "noopFeedback": lambda: _present_feedback(noop_feedback()),
    "createDomConfirm": _create_dom_confirm,
    "mountInspector": _mount_inspector,
    "mountAssistant": partial(_call_panel, "mount"),
    "createAssistant": partial(_call_panel, "create"),
    "createPageActions": partial(_call_page_part, "actions_for_js"),
    "createPageHelpers": partial(_call_page_part, "helpers_for_js"),
    "useLanguage": use_language,
    "runPython": _run_python,
    "runMain": _run_main,
    "install": _install,
    **integrations.METHODS,
    **tag.METHODS,
}
