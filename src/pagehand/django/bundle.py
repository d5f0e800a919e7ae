"""Makes the bundle the site's static folder `pagehand/`, and says so when browsers would not get it."""

from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.core import checks

from pagehand._shared.webfiles import ready_bundle

SCRIPT = "pagehand/pagehand.js"


def bundle_folder() -> Path:
    """Where `manage.py pagehand_bundle` writes the bundle."""
    default = Path(getattr(settings, "BASE_DIR", "."), "pagehand_bundle")
    return Path(getattr(settings, "PAGEHAND_BUNDLE_DIR", default)).resolve()


def serve_bundle() -> None:
    """Add the bundle to the folders that `runserver` serves and `collectstatic` collects.

    That is the one that the site has built, and failing that the one that came with the wheel.
    """
    folder = bundle_folder() if bundle_folder().is_dir() else ready_bundle()
    if folder and ("pagehand", folder) not in settings.STATICFILES_DIRS:
        settings.STATICFILES_DIRS = [*settings.STATICFILES_DIRS, ("pagehand", folder)]


def check_bundle(**_: Any) -> list[Any]:
    """The system check. These are warnings, so that `migrate` works on a machine that has no bundle."""
    problems = []
    is_collected = settings.STATIC_ROOT and Path(settings.STATIC_ROOT, SCRIPT).is_file()
    if not is_collected and not finders.find(SCRIPT):
        message = f"The static file {SCRIPT} is missing, so the assistant cannot start in a browser."
        cure = f"Run `python manage.py pagehand_bundle`, which builds it in {bundle_folder()}, and restart the server."
        problems.append(checks.Warning(message, hint=cure, id="pagehand.W001"))
    if getattr(settings, "WHITENOISE_KEEP_ONLY_HASHED_FILES", False):
        message = "WHITENOISE_KEEP_ONLY_HASHED_FILES removes the names under which the assistant fetches its files."
        problems.append(checks.Warning(message, hint="Turn that setting off.", id="pagehand.W002"))
    return problems
