"""Runs the scripts of `web/build` in Node, to compile the page's Python and to take its start-up snapshots.

There are two steps, each kept in the cache. The slow one compiles the standard library and our dependencies, and
is repeated only when their versions change. The other is repeated when pagehand's own Python or stylesheets change,
and compiles only the modules that did.
"""

import zipfile
from collections.abc import Mapping
from pathlib import Path

from pagehand.bundle.cache import Progress, cached, digest, run
from pagehand.bundle.sources import WEB, importable_zip

_SCRIPTS = WEB / "build"
# The interpreters here live for seconds, which is too short for Node's optimising compiler to repay its cost.
_NODE = ("node", "--no-wasm-tier-up", "--no-wasm-dynamic-tiering", "--wasm-lazy-compilation")
_FAILURE = "Compiling the page's Python failed. It needs Node 20+."


def take_snapshots(
    interpreter: Path,
    dependencies: Mapping[str, bytes],
    wheels: Mapping[str, bytes],
    own: Mapping[str, bytes],
    progress: Progress,
) -> Path:
    """Give a folder that holds `facts.json` and the assets that it describes, as `web/build/snapshot.mjs` wrote it.

    The files of `wheels` go only into the parts that need them, and not into the library.
    """
    own_zip = importable_zip(own, zipfile.ZIP_STORED)
    dependencies_zip, wheels_zip = (importable_zip(each, zipfile.ZIP_STORED) for each in (dependencies, wheels))
    libraries = _compile_libraries(interpreter, dependencies_zip, wheels_zip, progress)

    def make(folder: Path) -> None:
        progress("Taking the start-up snapshots")
        bytecode = cached(f"bytecode-of-{libraries.name}", lambda _: None)
        (sources := folder / "own.zip").write_bytes(own_zip)
        run([*_NODE, _SCRIPTS / "snapshot.mjs", interpreter, libraries, bytecode, sources, folder], _FAILURE)
        sources.unlink()

    scripts = sorted(path for path in [*_SCRIPTS.iterdir(), WEB / "loader" / "snapshot.js"] if path.is_file())
    return cached(f"snapshot-{digest(libraries.name.encode(), own_zip, *map(Path.read_bytes, scripts))}", make)


def _compile_libraries(interpreter: Path, dependencies: bytes, wheels: bytes, progress: Progress) -> Path:
    def make(folder: Path) -> None:
        progress("Compiling Python's standard library")
        (sources := folder / "sources.zip").write_bytes(dependencies)
        (wheel_sources := folder / "wheel-sources.zip").write_bytes(wheels)
        run(["node", _SCRIPTS / "libraries.mjs", interpreter, sources, wheel_sources, folder], _FAILURE)
        sources.unlink()
        wheel_sources.unlink()

    inputs = [interpreter / name for name in ("pyodide.asm.wasm", "pyodide.asm.mjs", "python_stdlib.zip")]
    inputs += [_SCRIPTS / name for name in ("libraries.mjs", "node.mjs", "compile.py")]
    return cached(f"libraries-{digest(dependencies, wheels, *map(Path.read_bytes, inputs))}", make)
