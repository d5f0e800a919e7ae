"""Runs in Pyodide at build time, since only the page's own version of Python can compile for it."""

import hashlib
import importlib.util
import marshal
import uuid
import zipfile
from collections.abc import Callable
from pathlib import Path


def bytecode_of(source: bytes, path: str) -> bytes:
    """The content of a module's `.pyc` file. Tracebacks will name `path`."""
    # Level 2 drops docstrings, which are a fifth of the download.
    code = compile(source, path, "exec", dont_inherit=True, optimize=2)
    return importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code)


def remembered_bytecode_of(source: bytes, path: str) -> bytes:
    """As `bytecode_of`, but a module is compiled only if no earlier build has left its bytecode in /bytecode."""
    kept = Path("/bytecode", hashlib.sha256(path.encode() + b"\0" + source).hexdigest())
    if not kept.exists():
        (draft := kept.with_name(uuid.uuid4().hex)).write_bytes(bytecode_of(source, path))
        draft.replace(kept)  # Another build may be reading the folder, and must not find half a file.
    return kept.read_bytes()


def compile_archive(
    source: str, target: str, served_as: str, compression: int, compiled: Callable[[bytes, str], bytes] = bytecode_of
) -> None:
    """Add the files of the zip `source` to the zip `target`, with each module as bytecode.

    `served_as` is where the zip will be in a page.
    """
    with zipfile.ZipFile(source) as sources, zipfile.ZipFile(target, "a") as archive:
        for name in sources.namelist():
            content = sources.read(name)
            if name.endswith(".py"):
                name, content = name + "c", compiled(content, f"{served_as}/{name}")
            archive.writestr(zipfile.ZipInfo(name), content, compression)


def write_part(wanted: dict[str, list[str]], import_order: str, target: str) -> None:
    """Make a part's zip from files of the libraries. It is not compressed, since compressing it whole gains more."""
    with zipfile.ZipFile(target, "w") as part:
        part.writestr(zipfile.ZipInfo("import-order.txt"), import_order)
        for library, files in wanted.items():
            with zipfile.ZipFile(library) as archive:
                for file in files:
                    part.writestr(zipfile.ZipInfo(file), archive.read(file))
