"""What the page gets of this package: its Python as importable zips, and its JavaScript as a few linked files."""

import io
import json
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path

import pagehand
from pagehand._shared.webfiles import web_folder
from pagehand.bundle.linker import link_entry, link_module

WEB = Path(str(web_folder()))

_NOT_FOR_THE_PAGE = {"server", "django", "bundle", "cli.py", "__main__.py", "_web"}
# jsonschema imports rpds, which has no wasm wheel. The zip goes last on the path, so a real rpds is preferred.
_RPDS = b"from pyrsistent_as_rpds.pure import *\n"


def dependency_files(wheels: list[Path]) -> dict[str, bytes]:
    """The files of the packages that pagehand needs in a page, without their tests."""
    files = {"rpds.py": _RPDS}
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            kept = (name for name in archive.namelist() if not re.search(r"/(tests|benchmarks)/|\.pyi$|/$", name))
            files |= {name: archive.read(name) for name in kept}
    return files


def own_files() -> dict[str, bytes]:
    """The files of pagehand that a page can import, with the stylesheets that they read."""
    package, files = Path(pagehand.__file__).parent, {}
    for path in package.rglob("*"):
        parts = path.relative_to(package).parts
        if path.is_file() and parts[0] not in _NOT_FOR_THE_PAGE and not {"__pycache__", "locale"} & set(parts):
            files["/".join(("pagehand", *parts))] = path.read_bytes()
    return files | {f"pagehand/_web/styles/{path.name}": path.read_bytes() for path in (WEB / "styles").iterdir()}


def importable_zip(files: Mapping[str, bytes], compression: int = zipfile.ZIP_DEFLATED) -> bytes:
    """A zip that Python can import from. The same files give the same bytes, and so the same hashed name."""
    folders = {f"{parent.as_posix()}/" for name in files for parent in Path(name).parents[:-1]}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in sorted({*files, *folders}):
            archive.writestr(zipfile.ZipInfo(name), files.get(name, b""), compression)
    return buffer.getvalue()


def on_demand_scripts() -> dict[str, bytes]:
    """The JavaScript that is fetched only when it is needed: one file for each folder of `web` with an `index.js`."""
    return {f"{index.parent.name}_script.js": link_module(index).encode() for index in sorted(WEB.glob("*/index.js"))}


def with_build(loader_script: bytes, build: Mapping[str, object]) -> bytes:
    """The loader's script, with the list of all the other assets."""
    return f"export const BUILD = {json.dumps(build)};\n".encode() + loader_script


def entry_files(loader_path: str) -> dict[str, bytes]:
    """The files that a page names, and their types. Each script knows only where the loader's script is."""
    facts = f"const BUILD = {json.dumps({'version': pagehand.__version__, 'loader': loader_path})};\n"
    entries = {}
    for path in sorted((WEB / "entries").iterdir()):
        linked = facts + link_entry(path)
        # A classic script would otherwise put its constants in the page's global scope.
        entries[path.name] = f'(() => {{\n"use strict";\n{linked}}})();\n' if path.suffix == ".js" else linked
    entries["pagehand.d.ts"] = (WEB / "pagehand.d.ts").read_text("utf-8")
    # TypeScript looks for a module's types under the module's own name.
    entries["pagehand.d.mts"] = 'export * from "./pagehand.js";\n'
    entries["pagehand-loader.d.mts"] = 'export { load } from "./pagehand.js";\nexport type * from "./pagehand.js";\n'
    return {name: text.encode() for name, text in entries.items()}
