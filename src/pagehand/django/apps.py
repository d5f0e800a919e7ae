"""Tells Django of the app."""

from django.apps import AppConfig
from django.core import checks

from pagehand.django.bundle import check_bundle, serve_bundle


class PagehandConfig(AppConfig):
    """What `"pagehand.django"` in INSTALLED_APPS stands for."""

    name = "pagehand.django"
    label = "pagehand"
    verbose_name = "Assistant"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        serve_bundle()
        checks.register(check_bundle)
