"""The bundle's `NOTICE.txt`: whose work it holds, and the text of each licence."""

import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from pagehand.bundle.downloads import PYODIDE_VERSION
from pagehand.bundle.sources import WEB

_LICENCE_FILE = re.compile(r"(^|/)(LICEN[CS]E|COPYING)[^/]*$")
#: These two only build the bundle, or have their licence in `web/licences`.
_NOT_LINKED = {"esbuild", "pyodide"}


def notice(node_modules: Path, wheels: list[Path]) -> bytes:
    """The opening from `web/build/NOTICE.txt`, and after it each licence under the name of its work."""
    opening = (WEB / "build" / "NOTICE.txt").read_text("utf-8").format(pyodide=PYODIDE_VERSION).encode()
    sections = (f"\n\n==== {work} ====\n\n".encode() + text for work, text in _licences(node_modules, wheels))
    return opening + b"".join(sections)


def _licences(node_modules: Path, wheels: list[Path]) -> Iterator[tuple[str, bytes]]:
    # Pyodide's package comes with no licences, neither its own nor those of what it is compiled from.
    for path in sorted((WEB / "licences").iterdir()):
        yield path.stem, path.read_bytes()
    for name in sorted(json.loads((WEB / "package.json").read_bytes())["dependencies"].keys() - _NOT_LINKED):
        yield name, (node_modules / name / "LICENSE").read_bytes()
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            yield from ((name, archive.read(name)) for name in archive.namelist() if _LICENCE_FILE.search(name))
