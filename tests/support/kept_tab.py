"""One tab for many tests, since starting Python and importing the panel cost several times what a test does."""

from contextlib import contextmanager

from tests.support.site import PLAYWRIGHT, Tab

_FORGET = """
for (const name of Object.keys(window)) if (!arg.includes(name) && name !== "axe") delete window[name];
localStorage.clear();
sessionStorage.clear();
getSelection().removeAllRanges();
scrollTo(0, 0);
"""


class KeptTab:
    """Lends a tab to one test after another, in a browser profile of its own that asks for no animation.

    `open_page(tab)` opens the page in a new tab. `tidy(tab)` disposes of what a test has made there. This class puts
    back the rest: storage, cookies, globals, routes, the window's size and other tabs. A test may reload the page.

    After a failure, the next test gets a new tab. So it does after a call of `Tab.py`, unless `for_python`: that
    downloads Python's whole library, and the page could then no longer warn of a module that its parts lack.
    """

    def __init__(self, browser, open_page, tidy, *, for_python=False):
        self._browser, self._open_page, self._tidy, self._for_python = browser, open_page, tidy, for_python
        self._tab, self._globals = None, []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._tab:
            self._tab.page.context.close()
        self._tab = None

    @contextmanager
    def lent(self, request, allowed_problem=None):
        """For a test's fixture. The console may hold problems that contain `allowed_problem`, and no others."""
        failures, is_reusable = request.session.testsfailed, False
        try:
            if self._tab is None:
                self._open()
            yield (tab := self._tab)
            if request.session.testsfailed == failures:
                self._put_back()
                assert [each for each in tab.take_problems() if not (allowed_problem and allowed_problem in each)] == []
                is_reusable = self._for_python or not tab.has_run_python
        finally:
            if not is_reusable:
                self.__exit__()

    def _open(self):
        self._tab = Tab(self._browser.new_context(**PLAYWRIGHT["CONTEXT"], reduced_motion="reduce").new_page())
        self._open_page(self._tab)
        self._globals = self._tab.js("return Object.keys(window)")

    def _put_back(self):
        page = self._tab.page
        for other in page.context.pages[1:]:
            other.close()
        page.unroute_all()
        page.set_viewport_size(PLAYWRIGHT["CONTEXT"]["viewport"])
        page.emulate_media(color_scheme="light", reduced_motion="reduce")
        self._tidy(self._tab)
        self._tab.js(_FORGET, self._globals)
        page.context.clear_cookies()
        page.mouse.move(0, 0)
