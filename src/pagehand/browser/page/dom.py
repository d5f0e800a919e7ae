"""The `Dom` of `pagehand.page`, on the real page. `web/page/index.js` is its other side.

A call of the script crosses as JSON text, and its answer is read by the type that `Script` declares for it.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, cast, get_args, get_origin, get_type_hints

import js
from pyodide.ffi import JsException

from pagehand._shared import jsondata
from pagehand._shared.json_form import camel
from pagehand._shared.secrets import SECRET_SHAPES, SECRET_WORDS
from pagehand.actions.watching.feedback import Target
from pagehand.browser._adapters.navigation import navigation_under_way, navigation_was_given_up, watch_navigation
from pagehand.browser._ffi.bridge import Owner, host
from pagehand.browser._ffi.parts import load_part, script_of
from pagehand.browser._ui.geometry import find_element
from pagehand.browser.page.pointer import point_at
from pagehand.page.dom import Dom, RequestListener, Script
from pagehand.page.facts import Ending, Request

#: A CSS selector, or several.
Selectors = str | Sequence[str] | None
Reader = Callable[[Any], Any]


def open_dom(root: Target, private: Selectors, off: Selectors) -> Dom:
    """The page, within the site's options. It is watched from now on."""
    if isinstance(root, str):
        _one_selector(root, "root")
    elif not (root is None or callable(root) or hasattr(root, "localName")):
        raise TypeError("root must be an element, a selector, or a function that gives one")
    selectors = _one_selector(private, "private"), _one_selector(off, "off")
    script = script_of("page").connect(*selectors, SECRET_WORDS, SECRET_SHAPES, host.withPageFocus)
    watch_navigation()
    return cast(Dom, _PageDom(script, root))


class _PageDom:
    load_part = staticmethod(load_part)

    def __init__(self, script: Any, root: Target) -> None:
        self._script, self._root, self.node = script, root, script.elementOf

    def __getattr__(self, method: str) -> Callable[..., Any]:
        call, name, read = self._script.call, camel(method), answer_reader(method) or (lambda data: data)
        self.__dict__[method] = function = lambda *values: read(jsondata.decode(call(name, jsondata.encode(values))))
        return function

    def find_root(self) -> bool:
        if (root := find_element(self._root)) is not None:
            self._script.setRoot(root)
        return root is not None or self._root is None

    def find(self, target: Target) -> Any:
        return self._script.numberOf(find_element(target))

    def tell_requests_to(self, listener: RequestListener) -> None:
        self._script.setListener(_as_function(cast(Any, listener)))

    def on_press(self, fields: list[Any], listener: Callable[[Any], None]) -> None:
        self._script.onPress(jsondata.encode(fields), _lasting_callback(listener))

    def hold_file(self, name: str, media_type: str, content: bytes) -> None:
        (copy := js.Uint8Array.new(len(content))).assign(content)
        self._script.holdFile(name, media_type, copy)

    def point_at(self, locate: Callable[[], Any], name: str, text: str) -> None:
        point_at(lambda: None if (element := locate()) is None else self.node(element), name, text)

    def borrow_focus(self) -> Any:
        give_back = host.borrowFocus()
        host.withPageFocus()
        return give_back

    def navigation(self, since: float) -> str | None:
        return "under way" if navigation_under_way() else "given up" if navigation_was_given_up(since) else None


@cache
def _as_function(listener: Any) -> Any:
    """It lasts as long as the page, which has one listener."""
    read_request, read_ending = cast(Reader, _reader(Request)), cast(Reader, _reader(Ending))

    def hear(name: str, text: str) -> str | None:
        data = jsondata.decode(text)
        if name == "onRequest":
            return str(listener.on_request(read_request(data)))
        listener.on_ending(read_ending(data))
        return None

    return Owner().callback(hear)


@cache
def _lasting_callback(listener: Callable[[Any], None]) -> Any:
    return Owner().callback(listener)


@cache
def answer_reader(method: str) -> Reader | None:
    return _reader(get_type_hints(getattr(Script, method))["return"])


def _reader(kind: Any) -> Reader | None:
    """What makes a value of this type from JSON data, or None if the data is such a value already."""
    if hasattr(kind, "_fields"):
        hints = get_type_hints(kind).items()
        fields = [(camel(name), kind._field_defaults.get(name), _reader(hint)) for name, hint in hints]
        return lambda data: (
            data
            and kind._make(
                read(data.get(key, default)) if read else data.get(key, default) for key, default, read in fields
            )
        )
    inner = next(filter(None, map(_reader, get_args(kind))), None)
    return (lambda data: list(map(inner, data))) if inner and get_origin(kind) is list else inner


def _one_selector(given: Selectors, option: str) -> str:
    selectors = [] if given is None else [given] if isinstance(given, str) else given
    if not isinstance(selectors, list | tuple) or not all(isinstance(selector, str) for selector in selectors):
        raise TypeError(f"{option} must be a CSS selector, or a list of them")
    for selector in selectors:
        try:
            js.document.documentElement.matches(selector)
        except JsException:
            # A misspelt selector must not leave a private region open.
            raise ValueError(f"{option} has {selector!r}, which is not a valid CSS selector") from None
    # The browser closes a bracket that a selector leaves open, which would swallow the selectors after it.
    if unclosed := next((s for s in selectors if s.count("[") > s.count("]") or s.count("(") > s.count(")")), None):
        raise ValueError(f"{option} has {unclosed!r}, which is not a valid CSS selector")
    return ", ".join(selectors)
