"""Runs in Pyodide at build time, since only the page's own version of Python can compile for it."""

import hashlib
import importlib.util
import marshal
import uuid
import zipfile
from collections.abc import Callable
from pathlib import Path
from types import CodeType

_LINE_ONLY, _NO_LOCATION = 0xE8, 0xF8


def bytecode_of(source: bytes, path: str) -> bytes:
    """The content of a module's `.pyc` file. Tracebacks will name `path`."""
    # Level 2 drops docstrings, which are a fifth of the download.
    code = compile(source, path, "exec", dont_inherit=True, optimize=2)
    return importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(with_lines_only(code))


def with_lines_only(code: CodeType) -> CodeType:
    """The code with a location for each line, where the compiler writes one for each expression.

    Columns serve only to underline source in a traceback, and the page has no source. CPython describes the table's
    format in `InternalDocs/code_objects.md`.
    """
    table, last_line = bytearray(), code.co_firstlineno
    for start, end, line in code.co_lines():
        for offset in range(start, end, 16):  # An entry covers up to eight instructions' words, of two bytes each.
            length = min(end - offset, 16) // 2 - 1
            if line is None:
                table.append(_NO_LOCATION | length)
                continue
            table.append(_LINE_ONLY | length)
            step, last_line = abs(line - last_line) << 1 | (line < last_line), line
            while step >= 64:
                table.append(64 | step & 63)
                step >>= 6
            table.append(step)
    constants = tuple(with_lines_only(each) if isinstance(each, CodeType) else each for each in code.co_consts)
    shorter = code.replace(co_linetable=bytes(table), co_consts=constants)
    if list(shorter.co_lines()) != list(code.co_lines()):
        raise ValueError(f"The lines of {code.co_qualname} have changed. This Python writes its locations another way.")
    return shorter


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
