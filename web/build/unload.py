"""Runs in Pyodide at build time: takes out of the snapshot the modules that start-up imports but a page never calls.

Importing one of them later works as for any module of the library. A module that stays, and refers to one that goes,
is given a stand-in that imports it on first use. One that pagehand itself refers to stays.
"""

import gc
import sys
from types import FunctionType, ModuleType

from pagehand.browser._ffi.stand_ins import ModuleStandIn, function_stand_in, reexport_on_demand

#: Each goes with its submodules.
NEVER_CALLED = (
    # A page has no sockets and no processes.
    *("socket", "selectors", "ssl", "_ssl", "subprocess"),
    *("asyncio.streams", "asyncio.sslproto", "asyncio.trsock", "asyncio.selector_events", "asyncio.unix_events"),
    *("asyncio.subprocess", "asyncio.base_subprocess"),
    # Pyodide imports these to install packages, and the standard library to read a package's data files.
    # `shutil` stays, since Pyodide has taught that copy of it to unpack wheels.
    *("tempfile", "zipfile", "bz2", "lzma", "compression", "_zstd", "locale"),
    *("importlib.readers", "importlib.resources.readers"),
    # These come with jsonschema. It needs only the map, the set, the list and the queue of pyrsistent.
    *("platform", "pprint", "uuid"),
    *(f"pyrsistent._{name}" for name in ("checked_types", "field_common", "precord", "pclass", "pbag")),
    *(f"pyrsistent._{name}" for name in ("helpers", "immutable", "toolz")),
)


def unload_unused() -> None:
    modules = {name: module for name, module in sys.modules.items() if type(module) is ModuleType}
    ours = [module for name, module in modules.items() if name.partition(".")[0] == "pagehand"]
    needed = {origin_of(value) for module in ours for value in vars(module).values()}
    leaving: set[str] = set()
    for root in NEVER_CALLED:
        family = {name for name in modules if f"{name}.".startswith(f"{root}.")}
        if not family & needed:
            leaving |= family
    for name, module in modules.items():
        if name in leaving:
            del sys.modules[name]
        elif name not in sys.builtin_module_names:  # Their classes only bear the name of the module that wraps them.
            replace_references(module, leaving)
    update_copied_namespaces(leaving)
    # Pyodide's loop policy inherits from asyncio's, which names the loop for Unix and so holds sockets and processes.
    unix_policy = modules["asyncio.unix_events"]._UnixDefaultEventLoopPolicy
    unix_policy._loop_factory = staticmethod(function_stand_in("asyncio.unix_events", "_UnixSelectorEventLoop"))


def replace_references(module: ModuleType, leaving: set[str]) -> None:
    reexported = {}
    for name, value in list(vars(module).items()):
        if (origin := origin_of(value)) not in leaving:
            continue
        if isinstance(value, ModuleType):
            setattr(module, name, ModuleStandIn(origin))
        elif origin.startswith(f"{module.__name__}."):
            reexported[name] = origin
            delattr(module, name)
        else:
            # With the modules above, such a name is only ever called.
            setattr(module, name, function_stand_in(origin, value.__name__))
    if reexported:
        reexport_on_demand(module, reexported)


def update_copied_namespaces(leaving: set[str]) -> None:
    """attrs gives the methods that it writes a copy of their module's names, which must get the stand-ins too."""
    for function in gc.get_objects():
        if type(function) is FunctionType and (module := sys.modules.get(function.__globals__.get("__name__", ""))):
            copy = function.__globals__
            if copy is not vars(module):
                copy |= {name: getattr(module, name) for name, value in copy.items() if origin_of(value) in leaving}


def origin_of(value: object) -> str:
    """The name of a module, or of the one that defines a class or function."""
    if isinstance(value, ModuleType):
        return value.__name__
    return value.__module__ if isinstance(value, type | FunctionType) else ""
