"""Runs Django's ORM, which blocks, for code on the event loop. No request's transaction is ever around it."""

import asyncio
import functools
import hashlib
import inspect
import json
import logging
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

from django.contrib.auth import get_user_model
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import close_old_connections, connections
from django.utils import timezone, translation

from pagehand._shared.abort import DeadlinePassed, bounded
from pagehand.assistant import AssistantError, Owner
from pagehand.assistant.protocol.errors import storage_failure
from pagehand.messages import gettext
from pagehand.server.threads import in_thread
from pagehand.server.user import User

P = ParamSpec("P")
T = TypeVar("T")
logger = logging.getLogger("pagehand")

#: A database that has not answered after this long counts as away.
STORAGE_SECONDS = 10

#: The language and the time zone of the request that began the present turn. Django's own are bound to a thread.
request_locale: ContextVar[tuple[str | None, Any]] = ContextVar("request_locale")

_STORAGE_THREADS = ThreadPoolExecutor(4, thread_name_prefix="pagehand-storage")


def in_storage_thread(method: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Make a storage method of blocking queries async. Whatever goes wrong in it is raised as a storage error."""

    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        # Connections are treated as a request treats them, so CONN_MAX_AGE, health checks and pools all apply.
        close_old_connections()
        try:
            return method(*arguments, **keywords)
        finally:
            close_old_connections()

    async def run(*arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            work = asyncio.wrap_future(_STORAGE_THREADS.submit(call, *arguments, **keywords))
            return await bounded(work, seconds=STORAGE_SECONDS)
        except AssistantError:
            raise
        except DeadlinePassed:
            logger.error("The conversation database gave no answer within %d seconds", STORAGE_SECONDS)
            raise storage_failure("silent") from None
        except Exception as error:
            logger.error("The conversation database failed. Has `manage.py migrate` been run? %r", error)
            raise storage_failure("unavailable") from error

    return run


def for_django(function: Callable[..., Any]) -> Callable[..., Any]:
    """Run a tool or a hook as a view would run: with Django's user, the request's locale and, if plain, the ORM."""

    def enter(arguments: tuple[Any, ...]) -> list[Any]:
        language, zone = request_locale.get()
        if language:
            translation.activate(language)
        timezone.activate(zone)
        return [each.host_user if isinstance(each, User) else each for each in arguments]

    @functools.wraps(function)
    async def call_async(*arguments: Any, **keywords: Any) -> Any:
        with _translating_denial():
            return await function(*enter(arguments), **keywords)

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            with _translating_denial():
                return function(*enter(arguments), **keywords)
        finally:
            connections.close_all()  # They belong to this thread, which ends here.

    return call_async if inspect.iscoroutinefunction(function) else in_thread(call)


class _Denied(PermissionDenied, PermissionError):
    """Django's way to refuse a user, in a form that the engine knows too."""


@contextmanager
def _translating_denial() -> Iterator[None]:
    try:
        yield
    except PermissionDenied as denial:
        raise _Denied(str(denial) or gettext("You are not allowed to do this.")) from denial


def digest(*ids: str) -> str:
    """The key of the row that these ids name."""
    return hashlib.sha256(json.dumps(ids).encode()).hexdigest()


def owned_by(owner: Owner) -> dict[str, Any]:
    """The fields of an `OwnedRow` that say whose it is."""
    try:
        user_id = get_user_model()._meta.pk.to_python(owner.user_id)
    except ValidationError:
        user_id = None
    return {"owner_key": digest(*owner), "user_id": user_id}
