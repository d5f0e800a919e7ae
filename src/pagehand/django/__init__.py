"""pagehand as a Django app. It needs neither Starlette nor SQLAlchemy. docs/django.md has the whole set-up.

Django imports this package before its models can be used, so each name loads when it is first asked for.
"""

from typing import TYPE_CHECKING

from pagehand._shared.on_demand import offer_on_demand

if TYPE_CHECKING:
    from pagehand.django.admin_tools import AdminTools as AdminTools
    from pagehand.django.routing import urls as urls
    from pagehand.django.storage import DjangoDatabase as DjangoDatabase


__getattr__ = offer_on_demand(__name__, {"admin_tools": "AdminTools", "routing": "urls", "storage": "DjangoDatabase"})
