"""`{% pagehand_assistant %}`: the launcher, for the users who may use it."""

from typing import Any

from django import template
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.forms.utils import flatatt
from django.middleware.csrf import get_token
from django.templatetags.static import static
from django.utils.html import format_html_join
from django.utils.translation import get_language

from pagehand._shared.checks import check_keys
from pagehand.django.bundle import SCRIPT
from pagehand.django.routing import DEFAULT_APP_KEY, endpoint_of, mounted_assistants
from pagehand.messages import gettext, speaking
from pagehand.messages.catalogues import language_for

register = template.Library()


@register.simple_tag(takes_context=True)
def pagehand_assistant(
    context: Any, page_actions: bool = False, app_key: str = DEFAULT_APP_KEY, nonce: object = None, **look: str
) -> Any:
    """Write the script tags. `look` may hold `corner`, `label`, `theme` and `button`, as the launcher's attributes."""
    check_keys(look, ("corner", "label", "theme", "button"), "{% pagehand_assistant %}")
    if (mounted := mounted_assistants().get(app_key)) is None:
        cure = 'Add path("assistant/", pagehand.django.urls(...)) to urlpatterns'
        raise ImproperlyConfigured(f"No assistant has the app key {app_key!r}. {cure}")
    # An error page is rendered with no request, and so for no user.
    request: Any = getattr(context, "request", None) or context.get("request")
    if not hasattr(request, "user") or not mounted.admits(request.user):
        return ""
    if context.get("is_popup") or "_popup" in request.GET:  # The window that opened it has the launcher.
        return ""
    if nonce is None:
        # Django's own context processor gives the first, and django-csp the second. Both are false until they are read.
        nonce = context.get("csp_nonce", getattr(request, "csp_nonce", None))
    shared = {} if nonce is None else {"nonce": str(nonce)}
    launcher = {
        "src": static(SCRIPT),
        "data-assistant": endpoint_of(app_key, request),
        "data-page-actions": bool(page_actions),
        **{f"data-{name}": value for name, value in look.items()},
    }
    setup = {
        "src": static("pagehand-django/setup.js"),
        "data-header": settings.CSRF_HEADER_NAME.removeprefix("HTTP_").replace("_", "-"),
        "data-token": get_token(request),
        "data-cookie": None if settings.CSRF_USE_SESSIONS else settings.CSRF_COOKIE_NAME,
    }
    opts, record = context.get("opts"), context.get("original")
    refresh = {
        "src": static("pagehand-django/refresh.js"),
        "data-model": getattr(opts, "label_lower", None),
        "data-pk": getattr(record, "pk", None),
        "data-is-posted": request.method == "POST",
    }
    with speaking(language_for(get_language() or "")):
        refresh |= {
            "data-outdated": gettext("The assistant has changed records, so this page may be out of date."),
            "data-reload": gettext("Reload it, and lose your edits"),
            "data-overwrite": gettext(
                "Saving would overwrite values that are newer than this page. Save all the same?"
            ),
        }
    return format_html_join(
        "", "<script{}></script>", ([flatatt(each | shared)] for each in (launcher, setup, refresh))
    )
