"""Lets a package offer a name without importing its module until someone asks for it."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any


def import_name(package: str, name: str, modules: Mapping[str, str]) -> Any:
    """For a package's `__getattr__`. `modules` gives, for each such name, its module relative to the package."""
    if name not in modules:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    return getattr(import_module(f"{package}.{modules[name]}"), name)
