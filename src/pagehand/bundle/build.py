"""Assembles a bundle in memory: the interpreter, our Python and JavaScript, and a compressed copy of each."""

import gzip
import hashlib
import json
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from pagehand import __version__
from pagehand._shared.webfiles import ready_bundle
from pagehand.bundle.cache import Progress, cached, digest, run
from pagehand.bundle.downloads import (
    TABLE_WHEELS,
    check_pyodide,
    get_node_modules,
    get_wheels,
    require_program,
)
from pagehand.bundle.languages import language_assets
from pagehand.bundle.licences import notice
from pagehand.bundle.publish import ASSETS, check_target, publish
from pagehand.bundle.scripts import entry_files, loader_script, part_scripts
from pagehand.bundle.snapshot import take_snapshots
from pagehand.bundle.sources import WEB, dependency_files, importable_zip, own_files, wheel_files
from pagehand.bundle.tuning import tuned

_EMPTY_WASM = b"\0asm\1\0\0\0"
_SMALLEST_COMPRESSED = 250


def build_bundle(
    target: str | Path,
    *,
    pyodide: str | Path | None = None,
    quick: bool = False,
    cache_storage: bool = True,
    progress: Progress = lambda _: None,
) -> Path:
    """Write the bundle into `target`, replacing an earlier one there.

    `quick` compresses less, in far less time. Without `cache_storage`, visitors' browsers keep no uncompressed copies.
    Where the installed wheel holds the bundle that is asked for, that is copied, which needs no Node and no network.
    """
    target = Path(target)
    check_target(target)
    if (ready := ready_bundle()) and pyodide is None and cache_storage:
        paths = filter(Path.is_file, ready.rglob("*"))
        publish({path.relative_to(ready).as_posix(): path.read_bytes() for path in paths}, target)
        return target
    require_program("node")
    ready_copy = None if pyodide is None else check_pyodide(Path(pyodide))
    node_modules = get_node_modules(progress)
    files = _uncompressed_files(tuned(ready_copy or node_modules / "pyodide"), node_modules, cache_storage, progress)

    progress("Compressing" if quick else "Compressing (a minute or two the first time; --quick skips most of it)")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        copies = list(pool.map(partial(compressed_copies, quick=quick), files, files.values()))
    publish(files | {name: content for made in copies for name, content in made.items()}, target)
    return target


def _uncompressed_files(
    interpreter: Path, node_modules: Path, cache_storage: bool, progress: Progress
) -> dict[str, bytes]:
    wheels, table_wheels = get_wheels(progress), get_wheels(progress, TABLE_WHEELS)
    dependencies, own = dependency_files(wheels), own_files()
    # Modules are named .js, which every host serves with the right type; not all know .mjs.
    assets = part_scripts(node_modules) | language_assets()
    assets |= {
        "pyodide.js": (interpreter / "pyodide.mjs").read_bytes().partition(b"//# sourceMappingURL")[0],
        "emscripten.js": (interpreter / "pyodide.asm.mjs").read_bytes(),
        "wasm.wasm": (interpreter / "pyodide.asm.wasm").read_bytes(),
        "empty.wasm": _EMPTY_WASM,
        "stdlib.zip": (interpreter / "python_stdlib.zip").read_bytes(),
        "sources.zip": importable_zip(dependencies | own),
    }
    lock_info = json.loads((interpreter / "pyodide-lock.json").read_bytes())["info"]
    snapshots = take_snapshots(interpreter, dependencies, wheel_files(table_wheels), own, progress)
    assets |= {path.name: path.read_bytes() for path in snapshots.iterdir()}
    build = {"version": __version__, "lockInfo": lock_info} | json.loads(assets.pop("facts.json"))

    files, listing = {}, {}
    for name, content in sorted(assets.items()):
        role, path = name.split(".")[0], _hashed_path(name, content)
        files[path], listing[role] = content, {"path": path, "size": len(content)}
        # A browser keeps a file only if it has a hash to check its copy against.
        if cache_storage and (role == "wasm" or role.endswith("snapshot")):
            listing[role]["sha256"] = hashlib.sha256(content).hexdigest()
    loader = loader_script(node_modules, build | {"files": listing})
    loader_path = _hashed_path("loader_script.js", loader)
    files |= {loader_path: loader, f"{ASSETS}/NOTICE.txt": notice(node_modules, wheels + table_wheels)}
    words = {role.removesuffix("_words"): each["path"] for role, each in listing.items() if role.endswith("_words")}
    return files | entry_files(node_modules, loader_path, listing["window_script"]["path"], words)


def _hashed_path(name: str, content: bytes) -> str:
    role, suffix = name.split(".")
    return f"{ASSETS}/{role}-{digest(content)}.{suffix}"


def compressed_copies(name: str, content: bytes, quick: bool) -> dict[str, bytes]:
    """The `.gz` copy of a file and, unless `quick`, its `.br` copy, by name. Some files would gain nothing."""
    if len(content) < _SMALLEST_COMPRESSED or name.endswith((".zip", ".ts", ".txt")):
        return {}

    def make(folder: Path) -> None:
        (folder / "gz").write_bytes(gzip.compress(content, 1 if quick else 9, mtime=0))
        if not quick:
            (plain := folder / "plain").write_bytes(content)
            run(["node", WEB / "build" / "compress.mjs", plain, folder / "br"], "Brotli failed.")
            plain.unlink()

    made = cached(f"{'gzipped' if quick else 'compressed'}-{digest(content)}", make)
    return {f"{name}.{copy.name}": copy.read_bytes() for copy in made.iterdir()}
