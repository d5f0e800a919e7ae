"""Assembles a bundle in memory: the interpreter, our Python and JavaScript, and a compressed copy of each."""

import gzip
import hashlib
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from pagehand import __version__
from pagehand.bundle.cache import Progress, cached, digest, run
from pagehand.bundle.downloads import PYODIDE_VERSION, check_pyodide, get_pyodide, get_wheels
from pagehand.bundle.publish import ASSETS, check_target, publish
from pagehand.bundle.snapshot import take_snapshots
from pagehand.bundle.sources import (
    WEB,
    dependency_files,
    entry_files,
    importable_zip,
    on_demand_scripts,
    own_files,
    with_build,
)
from pagehand.bundle.tuning import tuned

_EMPTY_WASM = b"\0asm\1\0\0\0"
_SMALLEST_COMPRESSED = 1000
_NO_NODE = "Node is not on PATH, so this bundle has no snapshot and no brotli copies. It works, but starts slower."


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
    """
    target = Path(target)
    check_target(target)
    interpreter = tuned(get_pyodide(progress) if pyodide is None else check_pyodide(Path(pyodide)))
    has_node = shutil.which("node") is not None
    if not has_node:
        progress(_NO_NODE)
    files = _uncompressed_files(interpreter, has_node, cache_storage, progress)

    progress("Compressing" if quick else "Compressing (a minute or two the first time; --quick skips most of it)")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        copies = list(pool.map(partial(compressed_copies, has_node=has_node, quick=quick), files, files.values()))
    publish(files | {name: content for made in copies for name, content in made.items()}, target)
    return target


def _uncompressed_files(interpreter: Path, has_node: bool, cache_storage: bool, progress: Progress) -> dict[str, bytes]:
    dependencies, own = dependency_files(get_wheels(progress)), own_files()
    # Modules are named .js, which every host serves with the right type; not all know .mjs.
    assets = on_demand_scripts() | {
        "pyodide.js": (interpreter / "pyodide.mjs").read_bytes().partition(b"//# sourceMappingURL")[0],
        "emscripten.js": (interpreter / "pyodide.asm.mjs").read_bytes(),
        "wasm.wasm": (interpreter / "pyodide.asm.wasm").read_bytes(),
        "empty.wasm": _EMPTY_WASM,
        "stdlib.zip": (interpreter / "python_stdlib.zip").read_bytes(),
        "sources.zip": importable_zip(dependencies | own),
    }
    lock_info = json.loads((interpreter / "pyodide-lock.json").read_bytes())["info"]
    build: dict[str, object] = {"version": __version__, "lockInfo": lock_info, "snapshots": {}, "buildsOn": {}}
    if has_node:
        made = {
            path.name: path.read_bytes() for path in take_snapshots(interpreter, dependencies, own, progress).iterdir()
        }
        build |= json.loads(made.pop("facts.json"))
        assets |= made

    loader, files, listing = assets.pop("loader_script.js"), {}, {}
    for name, content in sorted(assets.items()):
        role, path = name.split(".")[0], _hashed_path(name, content)
        files[path], listing[role] = content, {"path": path, "size": len(content)}
        # A browser keeps a file only if it has a hash to check its copy against.
        if cache_storage and (role == "wasm" or role.endswith("snapshot")):
            listing[role]["sha256"] = hashlib.sha256(content).hexdigest()
    listing.setdefault("packages", listing["sources"])
    loader = with_build(loader, build | {"files": listing})
    loader_path = _hashed_path("loader_script.js", loader)
    notice = (WEB / "build" / "NOTICE.txt").read_text("utf-8").format(pyodide=PYODIDE_VERSION)
    return files | {loader_path: loader, f"{ASSETS}/NOTICE.txt": notice.encode()} | entry_files(loader_path)


def _hashed_path(name: str, content: bytes) -> str:
    role, suffix = name.split(".")
    return f"{ASSETS}/{role}-{digest(content)}.{suffix}"


def compressed_copies(name: str, content: bytes, has_node: bool, quick: bool) -> dict[str, bytes]:
    """The `.gz` and `.br` copies of a file, by name. A file that would gain nothing has none."""
    if len(content) < _SMALLEST_COMPRESSED or name.endswith((".zip", ".ts", ".txt")):
        return {}
    gzip_level, brotli_quality = (1, 1) if quick else (9, 11)

    def make(folder: Path) -> None:
        (folder / "gz").write_bytes(gzip.compress(content, gzip_level, mtime=0))
        if has_node:
            (plain := folder / "plain").write_bytes(content)
            run(["node", WEB / "build" / "compress.mjs", plain, folder / "br", str(brotli_quality)], "Brotli failed.")
            plain.unlink()

    made = cached(f"compressed-{digest(content, bytes([has_node, quick]))}", make)
    return {f"{name}.{copy.name}": copy.read_bytes() for copy in made.iterdir()}
