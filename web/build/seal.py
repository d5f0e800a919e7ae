"""Runs in Pyodide at build time, just before each snapshot: drops what a page has no use for."""

import gc
import linecache
import sys
import zipimport
from types import FunctionType

#: Nothing reads the type hints of these packages' functions, which Python keeps as one more function for each.
WITHOUT_HINTS = (
    "pagehand",
    "jsonschema",
    "referencing",
    "attr",
    "pyrsistent",
    "pyrsistent_as_rpds",
    "markdown_it",
    "mdurl",
)


def seal() -> int:
    """Gives the address of an object that it has frozen."""
    for each in gc.get_objects():
        if type(each) is FunctionType and str(each.__module__).partition(".")[0] in WITHOUT_HINTS:
            each.__annotate__ = None
    # A snapshot holds no files, so what is known about them must go.
    linecache.clearcache()
    sys.path_importer_cache.clear()
    zipimport._zip_directory_cache.clear()  # type: ignore[attr-defined]
    sys.path[:] = filter(None, sys.path)  # Pyodide adds the working folder, "", again at every start.
    sys._clear_internal_caches()  # They compress badly, and fill again quickly.
    gc.collect()
    # These objects live as long as the page, so no later collection need pause to look at them.
    gc.freeze()
    return id(seal)
