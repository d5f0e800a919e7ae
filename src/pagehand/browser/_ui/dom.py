"""Building nodes. Text is only ever set as text, and styles are adopted sheets, which a strict CSP allows."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeAlias, TypeVar

import js

from pagehand._shared.checks import check_keys
from pagehand._shared.webfiles import web_folder
from pagehand.browser._ffi.bridge import Owner, host
from pagehand.browser._ffi.values import camel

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
    press it at all, since the user has not seen this button yet.
    """

    def press(event: Any) -> object:
        if event.detail > 1:
            return None
        host.spendGesture(event)
        return act()

    owner.listen(node, "click", press)
    owner.listen(node, "keydown", lambda event: event.repeat and event.key != "Tab" and event.preventDefault())


def merge_labels(defaults: Mapping[str, str], given: Mapping[str, str] | None) -> dict[str, str]:
    """The default words with the host's own in their place. Keys may be spelt as in Python or as in JavaScript."""
    labels = {} if given is None else given
    if not isinstance(labels, Mapping) or not all(isinstance(text, str) for text in labels.values()):
        raise TypeError("Labels must map names to text")
    names = {camel(name): name for name in defaults}
    check_keys([camel(key) for key in labels], names, "The labels")
    return {**defaults, **{names[camel(key)]: text for key, text in labels.items()}}
