"""Lets a package offer a name without importing its module until someone asks for it."""

import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any


def offer_on_demand(package: str, names: dict[str, str]) -> Callable[[str], Any]:
    """Give the package's `__getattr__`, and set its `__all__`. `names` lists those that each of its modules gives."""
    namespace = vars(sys.modules[package])
    modules = {name: f"{package}.{module}" for module, listed in names.items() for name in listed.split()}

    def look_up(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(modules[name]), name)

    imported = [name for name, value in namespace.items() if name[0] != "_" and not isinstance(value, ModuleType)]
    public = sorted({*imported, *modules} - {"TYPE_CHECKING", offer_on_demand.__name__})
    namespace.update(__all__=public, __dir__=lambda: [*namespace, *modules])
    return look_up
