"""Assembles a bundle. Nothing is written to the target until all of it exists, and no file of the user's is touched."""

import gzip
import json
import os
import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from pagehand import __version__
from pagehand.bundle.cache import BundleError, Progress, cached, digest, run
from pagehand.bundle.downloads import PYODIDE_VERSION, check_pyodide, get_pyodide, get_wheels
from pagehand.bundle.sources import WEB, entry_files, python_sources

ASSETS = "pagehand-assets"

_EMPTY_WASM = b"\0asm\1\0\0\0"
_SMALLEST_COMPRESSED = 1000
# Every name that a build may leave behind. A user's file beside them can have a hash in its name too.
_OURS = re.compile(
    rf"({ASSETS}/(pyodide|emscripten|wasm|empty|stdlib|sources|packages|snapshot)-[0-9a-f]{{12}}\.\w+"
    r"|pagehand\.m?js|pagehand-loader\.mjs)(\.br|\.gz)?"
)
_NO_NODE = "Node is not on PATH, so this bundle has no snapshot and no brotli copies. It works, but starts slower."


def build_bundle(
    target: str | Path, *, pyodide: str | Path | None = None, quick: bool = False, progress: Progress = lambda _: None
) -> Path:
    """Write the bundle into `target`, replacing an earlier one there. `quick` compresses less, in far less time."""
    target = Path(target)
    for folder in (target / ASSETS, target, *target.parents):
        if folder.exists() and not folder.is_dir():
            raise BundleError(f"{folder} is a file, where the bundle needs a folder. Move it, or name another folder.")
    interpreter = get_pyodide(progress) if pyodide is None else check_pyodide(Path(pyodide))
    has_node = shutil.which("node") is not None
    if not has_node:
        progress(_NO_NODE)
    files = _contents(interpreter, python_sources(get_wheels(progress)), has_node, progress)

    progress("Compressing" if quick else "Compressing (a minute or two the first time; --quick skips most of it)")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        copies = list(pool.map(partial(compressed_copies, has_node=has_node, quick=quick), files, files.values()))
    files |= {name: content for made in copies for name, content in made.items()}
    try:
        _publish(files, target)
    except OSError as error:
        raise BundleError(f"Could not write to {target}: {error}") from None
    return target


def _contents(interpreter: Path, sources: bytes, has_node: bool, progress: Progress) -> dict[str, bytes]:
    # Modules are named .js, which every host serves with the right type; not all know .mjs.
    assets = {
        "pyodide.js": (interpreter / "pyodide.mjs").read_bytes().partition(b"//# sourceMappingURL")[0],
        "emscripten.js": (interpreter / "pyodide.asm.mjs").read_bytes(),
        "wasm.wasm": (interpreter / "pyodide.asm.wasm").read_bytes(),
        "empty.wasm": _EMPTY_WASM,
        "stdlib.zip": (interpreter / "python_stdlib.zip").read_bytes(),
        "sources.zip": sources,
    }
    lock_info = json.loads((interpreter / "pyodide-lock.json").read_bytes())["info"]
    build: dict[str, object] = {"version": __version__, "lockInfo": lock_info}
    if has_node:
        made = _snapshot(interpreter, sources, assets["wasm.wasm"], progress)
        assets |= {name: (made / name).read_bytes() for name in ("packages.zip", "snapshot.bin")}
        build["snapshot"] = json.loads((made / "snapshot.json").read_bytes())

    files, listing = {}, {}
    for name, content in assets.items():
        role, suffix = name.split(".")
        path = f"{ASSETS}/{role}-{digest(content)}.{suffix}"
        files[path], listing[role] = content, {"path": path, "size": len(content)}
    listing.setdefault("packages", listing["sources"])
    notice = (WEB / "build" / "NOTICE.txt").read_text("utf-8").format(pyodide=PYODIDE_VERSION)
    return files | {f"{ASSETS}/NOTICE.txt": notice.encode()} | entry_files(build | {"files": listing})


def _snapshot(interpreter: Path, sources: bytes, wasm: bytes, progress: Progress) -> Path:
    def make(folder: Path) -> None:
        progress("Compiling Python and taking the start-up snapshot")
        (folder / "sources.zip").write_bytes(sources)
        script = WEB / "build" / "snapshot.mjs"
        run(["node", script, interpreter, folder / "sources.zip", folder], "The snapshot failed. It needs Node 20+.")
        for scratch in ("sources.zip", "boot.zip"):
            (folder / scratch).unlink()

    scripts = sorted(path for path in [*(WEB / "build").iterdir(), WEB / "loader" / "snapshot.js"] if path.is_file())
    return cached(f"snapshot-{digest(wasm, sources, *map(Path.read_bytes, scripts))}", make)


def compressed_copies(name: str, content: bytes, has_node: bool, quick: bool) -> dict[str, bytes]:
    if len(content) < _SMALLEST_COMPRESSED or name.endswith((".zip", ".ts", ".txt")):
        return {}

    def make(folder: Path) -> None:
        (folder / "gz").write_bytes(gzip.compress(content, 4 if quick else 9, mtime=0))
        if has_node:
            (plain := folder / "plain").write_bytes(content)
            run(
                ["node", WEB / "build" / "compress.mjs", plain, folder / "br", "4" if quick else "11"], "Brotli failed."
            )
            plain.unlink()

    made = cached(f"compressed-{digest(content, bytes([has_node, quick]))}", make)
    return {f"{name}.{copy.name}": copy.read_bytes() for copy in made.iterdir()}


def _publish(files: dict[str, bytes], target: Path) -> None:
    for name in files:
        if (target / name).is_dir():
            raise BundleError(f"{target / name} is a folder, where the bundle needs a file. Move it.")
    target = Path(os.path.realpath(target))
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target if target.exists() else target.parent, prefix=".pagehand-") as scratch:
        (Path(scratch) / "new" / ASSETS).mkdir(parents=True)
        draft = Path(scratch) / "new"
        for name, content in files.items():
            (draft / name).write_bytes(content)
        if not target.exists():
            draft.rename(target)
            return
        # Assets go first, so a visitor who arrives meanwhile never gets a loader whose files are missing.
        (target / ASSETS).mkdir(exist_ok=True)
        for name in sorted(files, key=lambda name: not name.startswith(ASSETS)):
            (draft / name).replace(target / name)
    for path in [*(target / ASSETS).iterdir(), *target.iterdir()]:
        name = path.relative_to(target).as_posix()
        if _OURS.fullmatch(name) and name not in files:
            path.unlink()
