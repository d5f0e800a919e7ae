"""The parts of the bundle that a page downloads only when it asks for them.

`web/build/parts.py` decides what each part holds, and `web/loader/parts.js` fetches it.
"""

import asyncio
import os
import sys
import time
from collections.abc import Iterable
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any
from zipimport import zipimporter

from pyodide.ffi import JsException, can_run_sync, run_sync

from pagehand.browser._ffi.bridge import host

_PARTS_FOLDER = "/lib/pagehand-parts"
_WHEELS_FOLDER = "/lib/pagehand-wheels"
_LIBRARIES = ("/lib/python314.zip", "/lib/pagehand.zip")
_SLICE_SECONDS = 0.01


async def load_part(name: str) -> None:
    """Fetch a part's Python and JavaScript, unless the page has them, and import its modules."""
    try:
        await host.loadPart(name)
    except JsException as error:
        raise RuntimeError(error.message) from None
    if os.path.exists(archive := f"{_WHEELS_FOLDER}-{name}.zip"):  # noqa: ASYNC240 (the files are in memory)
        unpack_wheels(archive)
    if base := host.baseOfPart(name):
        await import_if_fetched(base)
    await import_if_fetched(name)


def unpack_wheels(archive: str) -> None:
    """Make a part's own packages importable. A compiled extension cannot be imported from a zip."""
    reader: Any = zipimporter(archive)
    for name in (name for name in reader._get_files() if not name.endswith("/")):
        os.makedirs(os.path.dirname(path := f"{_WHEELS_FOLDER}/{name}"), exist_ok=True)
        with open(path, "wb") as file:
            file.write(reader.get_data(name))
    os.remove(archive)
    sys.path_importer_cache.pop(_WHEELS_FOLDER, None)
    if _WHEELS_FOLDER not in sys.path:
        sys.path.append(_WHEELS_FOLDER)


async def import_if_fetched(name: str) -> None:
    """Import a part's modules, unless the page has not fetched that part or has the whole library instead."""
    if os.path.exists(archive := f"{_PARTS_FOLDER}/{name}.zip"):  # noqa: ASYNC240 (the files are in memory)
        await _import_in_slices(zipimporter(archive).get_data("import-order.txt").decode().split())


async def _import_in_slices(modules: list[str]) -> None:
    """Import modules that are listed after those they need, letting the page answer its user in between."""
    pause_at = time.monotonic() + _SLICE_SECONDS
    for name in modules:
        if name.partition(".")[0] in sys.stdlib_module_names:
            import_module(name)  # Some of these need their package, as `html.entities` and `zipfile._path` do.
        elif name not in sys.modules:
            _import_alone(name)
        if time.monotonic() > pause_at:
            await asyncio.sleep(0)
            pause_at = time.monotonic() + _SLICE_SECONDS
    for name in modules:
        package, _, attribute = name.rpartition(".")
        if package:
            vars(sys.modules[package]).setdefault(attribute, sys.modules[name])


def _import_alone(name: str) -> None:
    """Import a module without running its package, which would import all of its other modules at once.

    An empty package stands in meanwhile. It is gone again before any other code can run, and perhaps import it.
    """
    steps, stand_ins = name.split("."), []
    try:
        for package in (".".join(steps[:depth]) for depth in range(1, len(steps))):
            if package not in sys.modules and (spec := find_spec(package)):
                sys.modules[package] = module_from_spec(spec)
                stand_ins.append(package)
        import_module(name)
    finally:
        for package in stand_ins:
            del sys.modules[package]


def pause() -> None:
    """What `await asyncio.sleep(0)` does, for code that cannot await. Only some browsers can do it."""
    # Waiting on Python's own loop would leave spare messages in the browser's queue. Each of those would resume us
    # ahead of the page's timers, which would then wait longer after every pause.
    if can_run_sync():
        run_sync(host.nextTask())


def script_of(name: str) -> Any:
    """What `web/NAME/index.js` exports. Await `load_part(name)` first."""
    script = host.partScript(name)
    if script is None:
        raise RuntimeError(f'The part "{name}" is not loaded. Await load_part("{name}") first.')
    return script


class PartFinder:
    """Finds the modules that a snapshot lacks. Python's import system asks it last.

    It looks in the parts that have been downloaded. Failing that, it makes the page wait for the whole library, since
    an import cannot be asynchronous. So every module stays importable, even from a path that the build did not foresee.
    """

    def __init__(self, library_modules: Iterable[str]) -> None:
        # One string takes far less room in a snapshot than a set of them.
        self._library_modules = f" {' '.join(library_modules)} "

    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        if f" {name} " not in self._library_modules:
            return None
        if spec := self._find_in_parts(name):
            return spec
        try:
            host.loadLibraryNow(name)
        except JsException as error:
            raise ImportError(f"{name} could not be downloaded. {error.message}", name=name) from None
        # A package that came with a part may know only that part's folder, so we name the library's ourselves.
        folders = name.split(".")[:-1]
        return PathFinder.find_spec(name, [os.path.join(library, *folders) for library in _LIBRARIES])

    def _find_in_parts(self, name: str) -> ModuleSpec | None:
        folder = name.replace(".", "/")
        for part in os.listdir(_PARTS_FOLDER):
            if spec := zipimporter(f"{_PARTS_FOLDER}/{part}/{os.path.dirname(folder)}").find_spec(name):
                if spec.submodule_search_locations is not None:
                    # The part may hold only some of this package's modules. The rest come with the library.
                    spec.submodule_search_locations += [f"{library}/{folder}" for library in _LIBRARIES]
                return spec
        return None
