"""Runs in Pyodide at build time: finds which modules each part of the bundle needs, by importing the part.

The core is in every snapshot. A part is downloaded when a page first asks for it. It holds the modules under its roots
and all that these import, inside functions too, except that an import inside a function of another part's root is left
to that part. A module under several roots belongs to the longest.
"""

import dis
import marshal
import sys
import zipimport
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from types import CodeType
from typing import NamedTuple


class Part(NamedTuple):
    roots: tuple[str, ...]
    #: A part that is always loaded first, whose modules this one need not repeat.
    builds_on: str | None = None
    #: Packages that are too large for the library. They are fetched with this part, even by a page that has that.
    wheels: tuple[str, ...] = ()
    #: A package of the standard library whose modules are found by name as they are needed, and so must all be there.
    all_of: str | None = None


PARTS = {
    "panel": Part(("pagehand.browser.panel", "pagehand.browser.launcher")),
    "engine": Part(
        (
            "pagehand.assistant.engine",
            "pagehand.assistant.agui",
            "pagehand.model",
            "pagehand.browser._adapters.indexeddb",
        ),
        builds_on="panel",
    ),
    "page": Part(("pagehand.browser.page", "pagehand.page")),
    "rich_text": Part(("pagehand.rich_text",)),
    "jobs": Part(("pagehand.jobs", "pagehand.browser.jobs"), builds_on="page"),
    "inspector": Part(("pagehand.browser._ui.inspector",)),
    "tables": Part(("pagehand.tables", "pagehand.browser.panel.tables"), builds_on="panel"),
    "page_tables": Part(("pagehand.page.tables", "pagehand.tables.reading"), builds_on="page"),
    "page_files": Part(("pagehand.page.fill.files",), builds_on="page"),
    "page_grids": Part(("pagehand.page.grids",), builds_on="page"),
    # These are for a page that runs its own turns, whose worker loads the last four. A server needs none of them.
    "worker": Part(("pagehand.browser._ffi.worker",), builds_on="panel"),
    "queries": Part(("pagehand.tables.query",), builds_on="panel"),
    "exports": Part(("pagehand.tables.export",), builds_on="panel", wheels=("xlsxwriter",)),
    "texts": Part(("pagehand.tables.reading.text",), builds_on="panel", wheels=("chardet",), all_of="encodings"),
    "workbooks": Part(
        ("pagehand.tables.reading.workbook", "pagehand.tables.reading.sheet_xml"),
        builds_on="panel",
        wheels=("python_calamine",),
    ),
}
#: Only a page's own Python needs these, and such a page gets the whole library.
LEFT_TO_THE_LIBRARY = ("micropip",)

STANDARD_LIBRARY, PACKAGES = "/lib/python314.zip", "/lib/pagehand.zip"
WHEELS = "/tmp/wheels.zip"
BYTECODE_HEADER_SIZE = 16


def import_core() -> None:
    """Import what every page needs, and install the finder through which a page imports all the rest."""
    import_module("pagehand.browser.api")
    import_module("pagehand.browser._ffi.thaw")
    import_what_functions_import()
    finder = import_module("pagehand.browser._ffi.parts").PartFinder
    sys.meta_path.append(finder([*modules_in(STANDARD_LIBRARY), *modules_in(PACKAGES)]))


def import_part(name: str) -> None:
    for module in modules_in(PACKAGES):
        if part_of(module) == name:
            import_module(module)
    for module in modules_in(STANDARD_LIBRARY) if (package := PARTS[name].all_of) else ():
        if is_under(module, (package,)):
            with suppress(ImportError):  # It is one that only Windows has.
                import_module(module)
    import_what_functions_import()


def part_of(module: str) -> str | None:
    roots = {root: name for name, part in PARTS.items() for root in part.roots if is_under(module, (root,))}
    return roots[max(roots, key=len)] if roots else None


def loaded_modules() -> list[str]:
    return list(sys.modules)


def divide(core: list[str], with_panel: list[str]) -> list[dict[str, object]]:
    """Say which files each part holds, given the modules of the core's snapshot and of the panel's."""
    wheel_files = files_in(WHEELS)
    import_module("pagehand.browser._ffi.parts").unpack_wheels(WHEELS)
    already_there = {None: set(core), "panel": set(with_panel)}
    # Python moves a module to the end of `sys.modules` once it has run, so each comes after those that it imports.
    modules = {"panel": [module for module in with_panel if module not in already_there[None]]}
    # Those that build on the panel go first, while it is still imported.
    for name in sorted(PARTS.keys() - {"panel"}, key=lambda name: (PARTS[name].builds_on != "panel", name)):
        base = already_there.get(PARTS[name].builds_on or "", already_there[None])
        forget_modules(sys.modules.keys() - base)
        import_part(name)
        modules[name] = [module for module in sys.modules if module not in base]
    for name, part in PARTS.items():
        if part.builds_on not in already_there:
            modules[name] = [module for module in modules[name] if module not in modules[part.builds_on]]
    return [
        {
            "name": name,
            "buildsOn": part.builds_on,
            "modules": modules[name],
            "files": files_of(set(modules[name])),
            "wheelFiles": [file for file in wheel_files if file.startswith(part.wheels)],
        }
        for name, part in PARTS.items()
    ]


def files_of(modules: set[str]) -> dict[str, list[str]]:
    """By library. A data file goes with the package that holds it."""

    def owner_of(file: str) -> str:
        return module_of(file) if file.endswith(".pyc") else file.rpartition("/")[0].replace("/", ".")

    libraries = (STANDARD_LIBRARY, PACKAGES)
    return {library: [file for file in files_in(library) if owner_of(file) in modules] for library in libraries}


def forget_modules(names: set[str]) -> None:
    for name in names:
        module = sys.modules.pop(name)
        package, _, attribute = name.rpartition(".")
        if package in sys.modules and vars(sys.modules[package]).get(attribute) is module:
            delattr(sys.modules[package], attribute)


def import_what_functions_import() -> None:
    """Make the imports that stand inside the functions of pagehand's loaded modules, and of those that they load."""
    elsewhere = (*LEFT_TO_THE_LIBRARY, *(root for part in PARTS.values() for root in part.roots))
    seen: set[str] = set()
    while unseen := sorted({name for name in sys.modules if is_under(name, ("pagehand",))} - seen):
        seen.update(unseen)
        for name in unseen:
            for module, attribute in imports_inside_functions(code_of(name)):
                if not is_under(f"{module}.{attribute}", elsewhere):
                    with suppress(ModuleNotFoundError):  # It is one that only CPython has.
                        __import__(module, fromlist=[attribute] if attribute else [])


def imports_inside_functions(code: CodeType) -> Iterator[tuple[str, str]]:
    """Each module that is imported, with each name that is taken from it, or with "" for a plain `import`."""
    for function in code.co_consts:
        if not isinstance(function, CodeType):
            continue
        if dis.opmap["IMPORT_NAME"] in function.co_code[::2]:
            names = None
            for instruction in dis.get_instructions(function):
                if instruction.opname == "LOAD_CONST":
                    names = instruction.argval
                elif instruction.opname == "IMPORT_NAME":
                    yield from ((instruction.argval, name) for name in names or [""])
        yield from imports_inside_functions(function)


def code_of(module: str) -> CodeType:
    bytecode = zipimport.zipimporter(PACKAGES).get_data(sys.modules[module].__file__)
    return marshal.loads(bytecode[BYTECODE_HEADER_SIZE:])


def files_in(library: str) -> list[str]:
    return [file for file in zipimport.zipimporter(library)._get_files() if not file.endswith("/")]


def modules_in(library: str) -> list[str]:
    return [module_of(file) for file in files_in(library) if file.endswith(".pyc")]


def module_of(file: str) -> str:
    return file.removesuffix(".pyc").removesuffix("/__init__").replace("/", ".")


def is_under(module: str, roots: tuple[str, ...]) -> bool:
    return any(f"{module}.".startswith(f"{root}.") for root in roots)
