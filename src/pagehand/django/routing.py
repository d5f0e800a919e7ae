"""Puts an assistant into a site's URLconf."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Unpack

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ImproperlyConfigured
from django.db.transaction import non_atomic_requests
from django.urls import URLResolver, get_resolver, path, reverse
from django.views.decorators.csrf import csrf_exempt

from pagehand._shared.checks import check_function
from pagehand.assistant import Tool
from pagehand.django.host_code import for_django
from pagehand.django.reversals import with_atomic_undo
from pagehand.django.storage import DjangoDatabase
from pagehand.django.views import MountedAssistant, read_refusal
from pagehand.server.assistant import Assistant, Options
from pagehand.server.routes.handlers import ROUTES, Route

DEFAULT_APP_KEY = "pagehand"
_APP_NAME = "pagehand.django"

_mounted: dict[str, MountedAssistant] = {}


def is_active_staff(user: Any) -> bool:
    """The default of `allow`: those who may enter Django's admin."""
    return bool(user.is_active and getattr(user, "is_staff", False))


def urls(
    *,
    allow: Callable[[Any], object] = is_active_staff,
    app_key: str = DEFAULT_APP_KEY,
    admin: Any = None,
    **options: Unpack[Options[Any]],
) -> tuple[list[Any], str, str]:
    """The assistant's routes, for `path("assistant/", pagehand.django.urls(...))`.

    `allow(user)` guards every route, and hides the template tag. `admin` is an `AdminSite`, or `AdminTools` for a part
    of one, whose models the assistant can then find and change as its user could. The other options are those of
    `create_app`, but each function gets Django's user, and a plain `def` runs in a thread, where it may use the ORM.
    """
    check_function(allow, "allow")
    if ":" in app_key:
        raise ValueError("app_key is also the namespace of the assistant's URLs, so it cannot hold a colon")
    if admin is not None:
        from pagehand.django.admin_tools import AdminTools  # A site need not have the admin installed.

        offered = admin if isinstance(admin, AdminTools) else AdminTools(admin)
        options["tools"] = [*options.get("tools", ()), *offered.tools()]
    permissions = {name for tool in options.get("tools", ()) if isinstance(tool, Tool) for name in _needed_for(tool)}
    assistant = Assistant(app_key, DjangoDatabase(), (), read_refusal, for_django, with_atomic_undo, **options)
    mounted = _mounted[app_key] = MountedAssistant(assistant, allow, permissions)
    by_path: dict[str, dict[str, Route]] = {}
    for route in ROUTES:
        by_path.setdefault(route.path, {})[route.method] = route
    patterns = [
        path(where[1:].replace("{id}", "<str:id>"), _view(mounted, routes), name=where[1:].replace("/{id}", "-one"))
        for where, routes in by_path.items()
    ]
    return patterns, _APP_NAME, app_key


def mounted_assistants() -> Mapping[str, MountedAssistant]:
    """The assistants of the site's URLconf, by their app keys."""
    get_resolver().url_patterns  # noqa: B018 (Django imports the URLconf only when it is first asked for)
    return _mounted


def endpoint_of(app_key: str, request: Any) -> str:
    """The path of an assistant, under whatever namespaces and path parameters the site has included it."""
    urlconf, match = getattr(request, "urlconf", None), getattr(request, "resolver_match", None)
    if (way := next(_ways_to(app_key, get_resolver(urlconf)), None)) is None:
        raise ImproperlyConfigured(f"The assistant {app_key!r} is not in this request's URLconf")
    names = {name for resolver in way for name in resolver.pattern.regex.groupindex}
    known = {name: value for name, value in (match.kwargs if match else {}).items() if name in names}
    view_name = ":".join([*(resolver.namespace for resolver in way if resolver.namespace), "user"])
    return str(reverse(view_name, urlconf, kwargs=known)).removesuffix("/user")


def _ways_to(app_key: str, parent: Any) -> Iterator[list[Any]]:
    """Each chain of includes that leads from `parent` to the assistant."""
    for child in parent.url_patterns:
        if isinstance(child, URLResolver):
            is_ours = (child.app_name, child.namespace) == (_APP_NAME, app_key)
            yield from [[child]] if is_ours else ([child, *rest] for rest in _ways_to(app_key, child))


def _needed_for(tool: Tool) -> list[str]:
    """Staff with no permission at all pass `allow`. So a tool that changes things has to say who may use it."""
    if tool.permissions is None and (tool.approval_required is not False or tool.reversal_only):
        raise ImproperlyConfigured(
            f'{tool.subject} must say who may use it, as in permissions=["shop.change_product"]. '
            "Give permissions=[] if it checks for itself, or is for everyone whom `allow` admits"
        )
    return list(tool.permissions or ())


def _view(mounted: MountedAssistant, routes: Mapping[str, Route]) -> Any:
    def view(request: Any, id: str | None = None, **_: object) -> Any:
        return mounted.serve(routes, request, id)

    # The page needs a 401 that it can read, and not a redirect to the login form.
    # For the same reason `serve` makes the CSRF check itself, where the middleware would answer with a page.
    guarded = login_not_required(csrf_exempt(view))
    # A request's transaction would hold its locks while the turn, on connections of its own, waits for them.
    for alias in settings.DATABASES:
        guarded = non_atomic_requests(using=alias)(guarded)
    return guarded
