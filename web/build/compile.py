"""Runs in Pyodide at build time, since only the page's own version of Python can compile for it."""

import importlib.util
import marshal
import zipfile


def compile_archive(source: str, target: str, served_as: str, *, compressed: bool) -> None:
    """Add the files of the zip `source` to the zip `target`, with each module as bytecode.

    `served_as` is where the zip will be in a page, which tracebacks name.
    """
    with zipfile.ZipFile(source) as sources, zipfile.ZipFile(target, "a") as compiled:
        for name in sources.namelist():
            content = sources.read(name)
            if name.endswith(".py"):
                # Level 2 drops docstrings, which are a fifth of the download.
                code = compile(content, f"{served_as}/{name}", "exec", dont_inherit=True, optimize=2)
                name, content = name + "c", importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code)
            compiled.writestr(
                zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED
            )


def write_part(wanted: dict[str, list[str]], import_order: str, target: str) -> None:
    """Make a part's zip from files of the libraries. It is not compressed, since compressing it whole gains more."""
    with zipfile.ZipFile(target, "w") as part:
        part.writestr(zipfile.ZipInfo("import-order.txt"), import_order)
        for library, files in wanted.items():
            with zipfile.ZipFile(library) as archive:
                for file in files:
                    part.writestr(zipfile.ZipInfo(file), archive.read(file))
