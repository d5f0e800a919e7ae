"""What a snapshot holds in place of the modules that `web/build/unload.py` took out.

Each imports the real module when it is used.
"""

from collections.abc import Callable, Mapping
from importlib import import_module
from types import ModuleType
from typing import Any


class ModuleStandIn:
    """For a name that `import module` gave."""

    def __init__(self, module: str) -> None:
        self.__module = module

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self.__module), name)


def function_stand_in(module: str, name: str) -> Callable[..., Any]:
    """For a name that `from module import name` gave, if it is only called."""
    return lambda *arguments, **keywords: getattr(import_module(module), name)(*arguments, **keywords)


def reexport_on_demand(package: ModuleType, origins: Mapping[str, str]) -> None:
    """Have a package fetch each of these names from its submodule when it is asked for, as the real object."""
    packages_own = vars(package).get("__getattr__")

    def look_up(name: str) -> Any:
        if name in origins:
            return getattr(import_module(origins[name]), name)
        if packages_own:
            return packages_own(name)
        raise AttributeError(f"module {package.__name__!r} has no attribute {name!r}")

    vars(package)["__getattr__"] = look_up
