"""Runs in Pyodide at build time, just before each snapshot: forgets the files, which a snapshot does not hold."""

import gc
import linecache
import sys
import zipimport


def seal() -> None:
    linecache.clearcache()
    sys.path_importer_cache.clear()
    zipimport._zip_directory_cache.clear()  # type: ignore[attr-defined]
    sys.path[:] = filter(None, sys.path)  # Pyodide adds the working folder, "", again at every start.
    gc.collect()
    # These objects live as long as the page, so no later collection need pause to look at them.
    gc.freeze()
