"""The rule: a tool meets the admin as its user's browser would, so every guard on the way there applies.

Each call passes the site's own middleware, with the user's cookies and at the admin's address. So a tenant that a
middleware keeps for its thread is set, and an address that it guards is guarded.
"""

import copy
import functools
import io
import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar
from urllib.parse import unquote, unquote_to_bytes

from django.contrib.admin import ModelAdmin
from django.contrib.admin.utils import quote
from django.contrib.messages.storage.base import BaseStorage
from django.core.exceptions import PermissionDenied
from django.core.handlers.base import BaseHandler
from django.core.handlers.wsgi import WSGIRequest, get_script_name
from django.http import HttpResponse, QueryDict
from django.urls import get_script_prefix, resolve, reverse, set_script_prefix
from django.utils.datastructures import MultiValueDict

from pagehand.actions import ActionError
from pagehand.django.host_code import turn_request
from pagehand.messages import gettext

T = TypeVar("T")


def in_admin(site: Any, url_name: str, work: Callable[[Any], T]) -> T:
    """Call `work(request)` in the place of the admin's view of this name. A guard may raise PermissionDenied."""
    original = turn_request.get()
    environ = {name: value for name, value in original.META.items() if isinstance(value, str)}
    set_script_prefix(get_script_name(environ))
    path = _without_prefix(reverse(f"{site.name}:{url_name}", getattr(original, "urlconf", None)))
    environ |= {"REQUEST_METHOD": "GET", "QUERY_STRING": "", "CONTENT_LENGTH": "0", "CONTENT_TYPE": ""}
    environ |= {"PATH_INFO": unquote_to_bytes(path).decode("latin-1"), "SCRIPT_NAME": get_script_prefix()[:-1]}
    environ.pop("SCRIPT_URL", None)
    request = WSGIRequest(environ | {"wsgi.input": io.BytesIO(), "wsgi.url_scheme": original.scheme})
    results: list[T] = []
    errors: list[Exception] = []

    def view(request: Any, *_: object, **__: object) -> Any:
        try:
            if request.user.pk == original.user.pk:
                results.append(work(request))
        except Exception as error:  # Django would turn it into a page.
            errors.append(error)
        return HttpResponse()

    request.pagehand_view = site.admin_view(view)
    _handler().get_response(request)
    if errors:
        raise errors[0]
    if not results:
        raise PermissionDenied("The site does not let this user into its admin now.")
    return results[0]


class _Handler(BaseHandler):
    def make_view_atomic(self, view: Any) -> Any:
        """Django asks here for the view to call, once the middleware has seen the real one."""
        return lambda request, *_, **__: request.pagehand_view(request)


@functools.cache
def _handler() -> _Handler:
    handler = _Handler()
    handler.load_middleware()
    return handler


def _without_prefix(url: str) -> str:
    return "/" + url.removeprefix(get_script_prefix())


class _Messages(BaseStorage):
    """Keeps what the admin tells the user for the model, and off the user's next page."""

    def _get(self, *_: object, **__: object) -> tuple[list[Any], bool]:
        return [], True


class Visit:
    """One user's work on one model, for one call. `admin` is a copy of its ModelAdmin, which marks its History."""

    def __init__(self, model_admin: Any, request: Any) -> None:
        self.admin, self.model, self.opts = copy.copy(model_admin), model_admin.model, model_admin.opts
        self.user, self.messages, self._request = request.user, _Messages(request), request
        #: The records that have got an entry in the History, in that order.
        self.logged: list[Any] = []
        self._original = model_admin
        self._places: dict[tuple[str, object], tuple[str, Any]] = {}
        self.admin.log_addition = self._marking(self.admin.log_addition)
        self.admin.log_change = self._marking(self.admin.log_change)
        self.admin.log_deletions = self._marking_deletions(self.admin.log_deletions)

    def url(self, view: str, pk: object = None) -> str:
        """The address of "changelist" or "add", or of a record's "change" or "delete"."""
        name = f"{self.admin.admin_site.name}:{self.opts.app_label}_{self.opts.model_name}_{view}"
        return str(reverse(name, args=() if pk is None else [quote(pk)]))

    def request(self, view: str, pk: object = None, *, get: Any = None, post: Mapping[str, Any] | None = None) -> Any:
        """The request that a browser would send to that view. `post` has a list of values for each name."""
        request = copy.copy(self._request)
        if (view, pk) not in self._places:
            path = unquote(self.url(view, pk))
            self._places[view, pk] = path, resolve(_without_prefix(path))
        request.path, request.resolver_match = self._places[view, pk]
        request.path_info = _without_prefix(request.path)
        request.method = "GET" if post is None else "POST"
        request.GET, request.POST, request._files = _query(get or {}), _query(post or {}), MultiValueDict()
        request.META = request.META | {"REQUEST_METHOD": request.method, "QUERY_STRING": request.GET.urlencode()}
        # The assistant's own request has passed the CSRF check.
        request._messages, request._dont_enforce_csrf_checks = self.messages, True
        return request

    def overrides(self, *methods: str) -> bool:
        """Whether the site has put code of its own in the place of any of these methods of Django's."""
        original = self._original
        return any(
            name in vars(original) or getattr(type(original), name) is not getattr(ModelAdmin, name) for name in methods
        )

    def call_view(self, view: str, request: Any, pk: object = None) -> Any:
        """The admin's own response. A page is not rendered."""
        return getattr(self.admin, f"{view}_view")(request, *(() if pk is None else [str(quote(pk))]))

    def has_own_view(self, view: str) -> bool:
        """Whether the site has changed this view. It may have rules there, as the admin of Django's users has."""
        shared = () if view == "delete" else ("changeform_view", "_changeform_view")
        return self.overrides(f"{view}_view", f"response_{view}", *shared)

    def opens(self, view: str, pk: object = None) -> bool:
        """Whether a view that the site has changed shows its page to this user."""
        try:
            return not self.has_own_view(view) or self.call_view(view, self.request(view, pk), pk).status_code == 200
        except PermissionDenied:
            return False

    def record(self, pk: object, view: str = "change") -> Any:
        """The record with this key. One that the admin hides from this user does not exist for them."""
        is_key = pk != "" and not isinstance(pk, bool | float | list | dict | None)
        record = self.admin.get_object(self.request(view, pk), str(pk)) if is_key else None
        if record is None:
            raise ActionError(f"There is no {self.opts.label_lower} with the pk {pk!r:.80}")
        return record

    def _marking(self, log: Callable[..., Any]) -> Callable[..., Any]:
        worded: dict[str, str] = {}  # Most rows of a call have the same message.

        def log_marked(request: Any, obj: Any, message: Any) -> Any:
            self.logged.append(obj)
            if (key := repr(message)) not in worded:
                worded[key] = _marked(message)
            return log(request, obj, worded[key])

        return log_marked

    def _marking_deletions(self, log: Callable[..., Any]) -> Callable[..., Any]:
        def log_marked(request: Any, queryset: Any) -> Any:
            self.logged += queryset
            entries = log(request, queryset)
            for entry in entries or ():  # Django takes no message for a deletion.
                if entry.pk:
                    type(entry).objects.filter(pk=entry.pk).update(change_message=_marked(""))
            return entries

        return log_marked


def _marked(message: Any) -> str:
    """The History shows only what it knows of a structured message, so that is worded now."""
    from django.contrib.admin.models import LogEntry

    if isinstance(message, list):
        message = LogEntry(change_message=json.dumps(message)).get_change_message()
    return (f"{message} " + gettext("Made through the assistant.")).strip()


def _query(values: Mapping[str, Any]) -> Any:
    query = QueryDict(mutable=True)
    for name, each in values.items():
        query.setlist(name, each)
    return query
