"""pagehand as a Django app. It needs neither Starlette nor SQLAlchemy. docs/django.md has the whole set-up.

Django imports this package before its models can be used, so each name loads when it is first asked for.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pagehand.django.routing import urls
    from pagehand.django.storage import DjangoDatabase

__all__ = ["DjangoDatabase", "urls"]

_MODULES = {"DjangoDatabase": "storage", "urls": "routing"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
