"""The Python that a page gets: this package and its dependencies, as importable zips."""

import io
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path

import pagehand
from pagehand._shared.webfiles import web_folder

WEB = Path(str(web_folder()))

_NOT_FOR_THE_PAGE = {"server", "django", "bundle", "cli.py", "__main__.py", "_web", "_bundle"}
# jsonschema imports rpds, which has no wasm wheel. The zip goes last on the path, so a real rpds is preferred.
_RPDS = b"from pyrsistent_as_rpds.pure import *\n"


def dependency_files(wheels: list[Path]) -> dict[str, bytes]:
    """The files of the packages that pagehand needs in a page."""
    return {"rpds.py": _RPDS} | wheel_files(wheels)


def wheel_files(wheels: list[Path]) -> dict[str, bytes]:
    """What these wheels hold, without their tests."""
    files: dict[str, bytes] = {}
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
