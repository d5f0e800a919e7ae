"""Building nodes. Text is only ever set as text, and styles are adopted sheets, which a strict CSP allows."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeAlias, TypeVar

import js

from pagehand._shared.webfiles import web_folder
from pagehand.browser._ffi.bridge import Owner, host
from pagehand.browser._ui.language import language_marks

T = TypeVar("T")
#: A value, or a function that is read each time the value is needed.
Live: TypeAlias = T | Callable[[], T]

_SVG = "http://www.w3.org/2000/svg"


def current_value(value: Live[T]) -> T:
    """The value of an option that may have been given as a function."""
    return value() if callable(value) else value


def element(tag: str, classes: str = "", *children: Any, **attributes: str | None) -> Any:
    """Make an element. Text children become text nodes, and None is skipped. `aria_label` sets `aria-label`."""
    node = js.document.createElement(tag)
    if classes:
        node.className = classes
    _set_attributes(node, attributes)
    if children:
        node.append(*(child for child in children if child is not None))
    return node


def button(classes: str, *children: Any, **attributes: str | None) -> Any:
    """Make a button that submits no form."""
    return element("button", classes, *children, type="button", **attributes)


def icon(path: str, classes: str = "icon") -> Any:
    """Make an SVG icon, hidden from screen readers, from path data on a 24 by 24 grid."""
    svg, shape = js.document.createElementNS(_SVG, "svg"), js.document.createElementNS(_SVG, "path")
    _set_attributes(svg, {"class": classes, "viewBox": "0 0 24 24", "aria_hidden": "true"})
    shape.setAttribute("d", path)
    svg.append(shape)
    return svg


def _set_attributes(node: Any, attributes: Mapping[str, str | None]) -> None:
    for name, value in attributes.items():
        if value is not None:
            node.setAttribute(name.replace("_", "-"), value)


@cache
def stylesheet_text(name: str) -> str:
    """The text of `web/styles/NAME.css`. The build fills the cache, since the snapshot holds no files."""
    return (web_folder() / "styles" / f"{name}.css").read_text("utf-8")


def shadow_host(tag: str, owner: Owner, *stylesheets: str) -> Any:
    """An element with an open shadow root. It leaves the page when its owner is freed, or the interpreter dies."""
    node = host.createShadowHost(tag, *map(stylesheet_text, stylesheets))
    _set_attributes(node, language_marks())
    owner.on_free(host.removeOnDeath(node))
    owner.on_free(node.remove)
    return node


def stop_propagation(owner: Owner, node: Any, *events: str) -> None:
    """Stop these events from reaching the host's shortcuts and click-outside handlers."""
    for event in events:
        owner.listen(node, event, lambda js_event: js_event.stopPropagation())


def on_single_press(owner: Owner, node: Any, act: Callable[[], object]) -> None:
    """Call `act` when a button is pressed, for a button that then goes, or whose act cannot be taken back.

    A double click or a held key presses it once and does nothing more. Nor does one that began on something else
    press it at all, since the user has not seen this button yet. A click leaves the focus and the caret where they are.
    """

    def press(event: Any) -> object:
        if event.detail > 1:
            return None
        host.spendGesture(event)
        return act()

    owner.listen(node, "click", press)
    owner.listen(node, "mousedown", lambda event: event.preventDefault())
    owner.listen(node, "keydown", lambda event: event.repeat and event.key != "Tab" and event.preventDefault())


def observe_size(owner: Owner, node: Any, on_resize: Callable[[], object]) -> None:
    """Call `on_resize` when `node` is first laid out, and whenever its size changes."""
    observer = js.ResizeObserver.new(owner.callback(lambda *_: on_resize()))
    observer.observe(node)
    owner.on_free(observer.disconnect)


def once_a_frame(owner: Owner, draw: Callable[[], object]) -> Callable[[], None]:
    """Give a function that asks for `draw` to be called in the next frame. However often it asks, that is one call."""
    pending = 0

    def on_frame(_time: float) -> None:
        nonlocal pending
        pending = 0
        draw()

    def request() -> None:
        nonlocal pending
        pending = pending or js.requestAnimationFrame(callback)

    callback = owner.callback(on_frame)
    owner.on_free(lambda: js.cancelAnimationFrame(pending))
    return request
