"""Puts an assistant into a site's URLconf."""

from collections.abc import Callable, Mapping
from typing import Any, Unpack

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db.transaction import non_atomic_requests
from django.urls import get_resolver, path
from django.views.decorators.csrf import csrf_protect

from pagehand._shared.checks import check_function
from pagehand.django.orm import for_django
from pagehand.django.storage import DjangoDatabase
from pagehand.django.views import MountedAssistant, read_refusal
from pagehand.server.assistant import Assistant, Options
from pagehand.server.routes.handlers import ROUTES, Route

DEFAULT_APP_KEY = "pagehand"

_mounted: dict[str, MountedAssistant] = {}


def is_active_staff(user: Any) -> bool:
    """The default of `allow`: those who may enter Django's admin."""
    return bool(user.is_active and getattr(user, "is_staff", False))


def urls(
    *, allow: Callable[[Any], object] = is_active_staff, app_key: str = DEFAULT_APP_KEY, **options: Unpack[Options[Any]]
) -> tuple[list[Any], str, str]:
    """The assistant's routes, for `path("assistant/", pagehand.django.urls(...))`.

    `allow(user)` guards every route, and hides the template tag. The other options are those of `create_app`, but each
    function gets Django's user, and a plain `def` always runs in a thread, where it may use the ORM.
    """
    check_function(allow, "allow")
    if ":" in app_key:
        raise ValueError("app_key is also the namespace of the assistant's URLs, so it cannot hold a colon")
    assistant = Assistant(app_key, DjangoDatabase(), (), read_refusal, for_django, **options)
    mounted = _mounted[app_key] = MountedAssistant(assistant, allow)
    by_path: dict[str, dict[str, Route]] = {}
    for route in ROUTES:
        by_path.setdefault(route.path, {})[route.method] = route
    patterns = [
        path(where[1:].replace("{id}", "<str:id>"), _view(mounted, routes), name=where[1:].replace("/{id}", "-one"))
        for where, routes in by_path.items()
    ]
    return patterns, "pagehand.django", app_key


def mounted_assistants() -> Mapping[str, MountedAssistant]:
    """The assistants of the site's URLconf, by their app keys."""
    get_resolver().url_patterns  # noqa: B018 (Django imports the URLconf only when it is first asked for)
    return _mounted


def _view(mounted: MountedAssistant, routes: Mapping[str, Route]) -> Any:
    def view(request: Any, id: str | None = None, **_: object) -> Any:
        return mounted.serve(routes, request, id)

    # The page needs a 401 that it can read, and not a redirect to the login form.
    guarded = login_not_required(csrf_protect(view))
    # A request's transaction would hold its locks while the turn, on connections of its own, waits for them.
    for alias in settings.DATABASES:
        guarded = non_atomic_requests(using=alias)(guarded)
    return guarded
