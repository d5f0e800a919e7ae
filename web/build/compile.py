"""Runs in Pyodide at build time, after warm_up.py: compiles our packages, and the standard modules they loaded."""

import importlib.util
import marshal
import sys
import zipfile
from collections.abc import Callable

STANDARD_LIBRARY = "/lib/python314.zip"


def compile_archive(source: str, target: str, wanted: Callable[[str], bool], compression: int) -> None:
    with zipfile.ZipFile(source) as sources, zipfile.ZipFile(target, "w") as compiled:
        for name in sources.namelist():
            content = sources.read(name)
            if name.endswith(".py") and wanted(name):
                # Level 2 drops docstrings, which are a fifth of the download.
                code = compile(content, f"{source}/{name}", "exec", dont_inherit=True, optimize=2)
                name, content = name + "c", importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code)
            compiled.writestr(zipfile.ZipInfo(name), content, compression)


loaded = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
compile_archive(
    STANDARD_LIBRARY, "/tmp/boot.zip", lambda name: f"{STANDARD_LIBRARY}/{name}" in loaded, zipfile.ZIP_STORED
)
compile_archive("/lib/pagehand.zip", "/tmp/packages.zip", lambda name: True, zipfile.ZIP_DEFLATED)
