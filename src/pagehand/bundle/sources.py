"""What the page gets of this package: its Python as one importable zip, and the loader as single files."""

import io
import json
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path

import pagehand
from pagehand._shared.webfiles import web_folder

WEB = Path(str(web_folder()))

_NOT_FOR_THE_PAGE = {"server", "bundle", "cli.py", "__main__.py", "_web"}
# jsonschema imports rpds, which has no wasm wheel. The zip goes last on the path, so a real rpds is preferred.
_RPDS = b"from pyrsistent_as_rpds.pure import *\n"
# In the order of their dependencies.
_LOADER = ("encode", "boundary", "host", "assets", "snapshot", "interpreter", "api", "load", "script-tag")
_MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)


def python_sources(wheels: list[Path]) -> bytes:
    """The same bytes for the same input, so that the name, a hash, stays the same too."""
    files = {"rpds.py": _RPDS}
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            kept = (name for name in archive.namelist() if not re.search(r"/(tests|benchmarks)/|\.pyi$|/$", name))
            files |= {name: archive.read(name) for name in kept}
    package = Path(pagehand.__file__).parent
    for path in package.rglob("*"):
        parts = path.relative_to(package).parts
        if path.is_file() and parts[0] not in _NOT_FOR_THE_PAGE and "__pycache__" not in parts:
            files["/".join(("pagehand", *parts))] = path.read_bytes()
    files |= {f"pagehand/_web/styles/{path.name}": path.read_bytes() for path in (WEB / "styles").iterdir()}

    folders = {f"{parent.as_posix()}/" for name in files for parent in Path(name).parents[:-1]}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in sorted({*files, *folders}):
            archive.writestr(zipfile.ZipInfo(name), files.get(name, b""), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def entry_files(build: Mapping[str, object]) -> dict[str, bytes]:
    """Each is one file, so the large downloads start after a single round trip."""
    modules = "\n".join(_MODULE_SYNTAX.sub("", (WEB / "loader" / f"{name}.js").read_text("utf-8")) for name in _LOADER)
    loader = f"const BUILD = {json.dumps(build)};\n{modules}"
    entries = {
        path.name: path.read_text("utf-8").replace("/* LOADER */", loader) for path in (WEB / "entries").iterdir()
    }
    entries["pagehand.d.ts"] = (WEB / "pagehand.d.ts").read_text("utf-8")
    # TypeScript looks for a module's types under the module's own name.
    entries["pagehand.d.mts"] = 'export * from "./pagehand.js";\n'
    entries["pagehand-loader.d.mts"] = 'export { load } from "./pagehand.js";\nexport type * from "./pagehand.js";\n'
    return {name: text.encode() for name, text in entries.items()}
