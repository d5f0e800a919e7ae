"""pagehand as a Django app. It needs neither Starlette nor SQLAlchemy. docs/django.md has the whole set-up.

Django imports this package before its models can be used, so each name loads when it is first asked for.
"""

from typing import TYPE_CHECKING, Any

from pagehand._shared.on_demand import import_name

if TYPE_CHECKING:
    from pagehand.django.routing import urls
    from pagehand.django.storage import DjangoDatabase

__all__ = ["DjangoDatabase", "urls"]

_MODULES = {"DjangoDatabase": "storage", "urls": "routing"}


def __getattr__(name: str) -> Any:
    return import_name(__name__, name, _MODULES)
