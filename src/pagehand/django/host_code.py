"""Runs a site's tools and hooks as a view would run: with Django's user, the request's locale and the ORM."""

import functools
import inspect
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.core.exceptions import NON_FIELD_ERRORS, ObjectDoesNotExist, PermissionDenied, ValidationError
from django.db import connections
from django.http import Http404
from django.utils import timezone, translation

from pagehand.actions import ActionError
from pagehand.messages import gettext
from pagehand.server.threads import in_thread
from pagehand.server.user import User

#: The language and the time zone of the request that began the present turn. Django's own are bound to a thread.
request_locale: ContextVar[tuple[str | None, Any]] = ContextVar("request_locale")
#: That request itself, whose cookies and headers the admin's tools present again.
turn_request: ContextVar[Any] = ContextVar("turn_request")


def for_django(function: Callable[..., Any]) -> Callable[..., Awaitable[Any]]:
    """Give each call of the function a thread for its queries, and close that thread's connections afterwards."""

    def begin(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        _activate_locale()
        return function(*(each.host_user if isinstance(each, User) else each for each in arguments), **keywords)

    def call_plain(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        try:
            with _translating_errors():
                result = begin(arguments, keywords)
            return _finish(result) if inspect.isawaitable(result) else result
        finally:
            connections.close_all()

    @functools.wraps(function)
    async def call(*arguments: Any, **keywords: Any) -> Any:
        if inspect.iscoroutinefunction(function):
            return await _finish(begin(arguments, keywords))
        return await in_thread(call_plain)(arguments, keywords)

    return call


async def _finish(work: Awaitable[Any]) -> Any:
    # Without a context of their own, all users' async queries share one thread, whose connection is never renewed.
    async with ThreadSensitiveContext():
        try:
            _activate_locale()
            with _translating_errors():
                return await work
        finally:
            await sync_to_async(connections.close_all)()


def _activate_locale() -> None:
    language, zone = request_locale.get()
    if language:
        translation.activate(language)
    timezone.activate(zone)


class _Denied(PermissionDenied, PermissionError):
    """Django's way to refuse a user, in a form that the engine knows too."""


@contextmanager
def _translating_errors() -> Iterator[None]:
    """Django's errors that are written for users become ours, which a model may read."""
    try:
        yield
    except PermissionDenied as denial:
        raise _Denied(str(denial) or gettext("You are not allowed to do this.")) from denial
    except (Http404, ObjectDoesNotExist) as missing:
        raise ActionError(str(missing) or "There is no such record") from missing
    except ValidationError as invalid:
        by_field = invalid.message_dict if hasattr(invalid, "error_dict") else {NON_FIELD_ERRORS: invalid.messages}
        lines = (f"{field}: {' '.join(said)}".removeprefix(f"{NON_FIELD_ERRORS}: ") for field, said in by_field.items())
        raise ActionError(" ".join(lines)) from invalid
