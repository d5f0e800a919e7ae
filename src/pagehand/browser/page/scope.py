"""The site's options, and the rule that only one step at a time works the page."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

import js
from pyodide.ffi import JsException

from pagehand.actions import ActionError
from pagehand.actions.watching.feedback import Target
from pagehand.browser._adapters.navigation import watch_navigation
from pagehand.browser._ffi.values import to_js
from pagehand.browser._ui.geometry import find_element
from pagehand.browser.page.script import dom

#: A CSS selector, or several.
Selectors = str | Sequence[str] | None

# A page has one pointer and one focus. Two steps at once would close each other's lists.
_one_step_at_a_time = asyncio.Lock()


class Scope:
    """The part of the page that is in reach, and what is private or off inside it. Making one starts the watching."""

    def __init__(self, root: Target = None, private: Selectors = None, off: Selectors = None) -> None:
        if isinstance(root, str):
            _one_selector(root, "root")
        elif not (root is None or callable(root) or hasattr(root, "localName")):
            raise TypeError("root must be an element, a selector, or a function that gives one")
        self._root = root
        self._selectors = {"private": _one_selector(private, "private"), "off": _one_selector(off, "off")}
        dom.useScope(dom.useScope(to_js(self._selectors)))  # The watcher honours every selector that was ever used.
        dom.startWatching()
        watch_navigation()

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Make the page's script follow these options, for work that does not wait."""
        root = None if self._root is None else find_element(self._root)
        if root is None and self._root is not None:
            raise ActionError("The part of the page that you may work in is not shown now", reason="gone")
        previous = dom.useScope(to_js(self._selectors, root=root))
        try:
            yield
        finally:
            dom.useScope(previous)

    @asynccontextmanager
    async def entered(self) -> AsyncIterator[None]:
        """The same for work that waits. It begins once any other step has ended."""
        async with _one_step_at_a_time:
            with self.applied():
                yield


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
