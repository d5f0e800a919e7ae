"""Django as a thin face on the routes of `pagehand.server.routes`. The same views serve WSGI and ASGI."""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Collection, Coroutine, Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeVar, cast

from django.conf import settings
from django.conf.urls.i18n import is_language_prefix_patterns_used
from django.core.exceptions import PermissionDenied
from django.core.handlers.asgi import ASGIRequest
from django.db import InterfaceError, OperationalError
from django.http import HttpResponse, StreamingHttpResponse, UnreadablePostError
from django.middleware.csrf import CsrfViewMiddleware
from django.utils import timezone, translation

from pagehand.assistant import AssistantError
from pagehand.assistant.protocol.errors import storage_failure
from pagehand.assistant.protocol.headers import LANGUAGE_HEADER
from pagehand.django import background
from pagehand.django.host_code import request_locale, turn_request
from pagehand.messages import current_language, gettext, speaking
from pagehand.messages.catalogues import language_for
from pagehand.server.assistant import Assistant
from pagehand.server.routes.answers import Answer, HttpRefusal, Incoming, error_answer
from pagehand.server.routes.handlers import Route
from pagehand.server.shutdown import Shutdown
from pagehand.server.threads import in_thread
from pagehand.server.user import User

T = TypeVar("T")
logger = logging.getLogger("pagehand")

_READ_BYTES = 1_000_000
#: Django's CSRF check has judged the origin already, and it knows the site's proxies and CSRF_TRUSTED_ORIGINS.
_ORIGIN_HEADERS = ("origin", "sec-fetch-site")
_DATABASE_AWAY = (InterfaceError, OperationalError)


class MountedAssistant:
    """An assistant in the site's URLconf, and who may use it. `permissions` are those that its tools name."""

    def __init__(self, assistant: Assistant, allow: Callable[[Any], object], permissions: Collection[str]) -> None:
        self._permissions = permissions
        self.assistant, self._allow, drain_seconds = assistant, allow, assistant.drain_seconds
        background.drain_at_exit(lambda: assistant.drain(drain_seconds))
        # An ASGI server ends its process with a signal, after which no exit function runs.
        self._shutdown = Shutdown(lambda seconds: _from_afar(assistant.drain(seconds)), _nothing, drain_seconds)

    def admits(self, user: Any) -> bool:
        """Whether this user may use the assistant. Conversations need an owner, so an anonymous user never may."""
        try:
            return bool(user.is_authenticated and self._allow(user))
        except PermissionDenied:
            return False

    def serve(self, routes: Mapping[str, Route], request: Any, id: str | None = None) -> Any:
        """The view of one path. `routes` holds that path's route for each method."""
        with speaking(language_for(request.headers.get(LANGUAGE_HEADER, ""))):
            return self._serve(routes, request, id)

    def _serve(self, routes: Mapping[str, Route], request: Any, id: str | None) -> Any:
        try:
            if (route := routes.get("GET" if request.method == "HEAD" else request.method)) is None:
                raise HttpRefusal(405, "Method Not Allowed", {"allow": ", ".join(routes)})
            incoming = self._admit(request, id)
        except HttpRefusal as refusal:
            answer = error_answer(refusal)
        except _DATABASE_AWAY as error:  # The session and the user are in the database too.
            answer = error_answer(_database_away(error))
        else:
            locale = _language_of_site(request), timezone.get_current_timezone()
            answer = background.start(self._answer(route, incoming, request, *locale)).result()
        if isinstance(answer.body, bytes):
            return HttpResponse(answer.body, status=answer.status, headers=answer.headers)
        # Django collects the whole of a body that is not of its server's kind, sync or async, before it sends any.
        is_asgi = isinstance(request, ASGIRequest)
        pieces = self._async_pieces(answer.body, answer) if is_asgi else _pieces(answer.body)
        return StreamingHttpResponse(pieces, status=answer.status, headers=answer.headers)

    def _admit(self, request: Any, conversation_id: str | None) -> Incoming:
        """Raises unless the request may go on to the routes."""
        user = None
        if request.user.is_authenticated:
            if not self.admits(request.user):
                raise HttpRefusal(403, gettext("You are not allowed to use the assistant."))
            _check_csrf(request)
            held = self._held_by(request.user) if request.method == "POST" else []
            user = User(str(request.user.pk), held, host_user=request.user)
        return Incoming(
            headers={
                name.lower(): text for name, text in request.headers.items() if name.lower() not in _ORIGIN_HEADERS
            },
            query=request.GET,
            conversation_id=conversation_id,
            body=_body_of(request),
            authenticate=lambda: user,
        )

    def _held_by(self, user: Any) -> list[str]:
        """Some backends cannot list a user's permissions, and only answer for one."""
        listed: set[str] = getattr(user, "get_all_permissions", set)()
        return sorted(listed - set(self._permissions) | {name for name in self._permissions if user.has_perm(name)})

    async def _answer(self, route: Route, incoming: Incoming, request: Any, language: str | None, zone: Any) -> Answer:
        turn_request.set(request)
        request_locale.set((language, zone))
        return await self.assistant.routes.answer(route, incoming)

    async def _async_pieces(self, body: AsyncGenerator[bytes, None], answer: Answer) -> AsyncIterator[bytes]:
        await self._shutdown.watch()
        try:
            while (piece := await _from_afar(_next(body))) is not None:
                yield piece
        except asyncio.CancelledError:
            # The client has gone. A server that is stopping waits only for its requests, so this one lasts.
            await _from_afar(_settled(answer))
            await self._shutdown.wait()
            raise


def read_refusal(raised: BaseException) -> AssistantError | None:
    """A hook may refuse a request as a view would, or find the database away."""
    if isinstance(raised, _DATABASE_AWAY):
        return _database_away(raised)
    return (
        HttpRefusal(403, str(raised) or gettext("You are not allowed to do this."))
        if isinstance(raised, PermissionDenied)
        else None
    )


def _language_of_site(request: Any) -> str | None:
    """For Django's own words. Where a page's address sets its language, ours cannot tell that, but its `lang` does."""
    is_prefixed, _ = is_language_prefix_patterns_used(getattr(request, "urlconf", settings.ROOT_URLCONF))
    if is_prefixed and (tag := current_language().tag):
        with suppress(LookupError):
            return str(translation.get_supported_language_variant(tag.lower()))
    return cast(str | None, translation.get_language())


def _database_away(error: BaseException) -> AssistantError:
    logger.error("The site's database failed: %r", error)
    return storage_failure("unavailable")


def _check_csrf(request: Any) -> None:
    """Django's own check, which logs the reason for a refusal."""
    check = CsrfViewMiddleware(HttpResponse)
    check.process_request(request)
    if check.process_view(request, _check_csrf, (), {}) is not None:
        # Signing in changes the token, and a page cannot read the new one from a session or an HttpOnly cookie.
        message = gettext("This page's security token was refused, perhaps after a new sign-in. Reload the page.")
        raise HttpRefusal(403, message)


async def _body_of(request: Any) -> AsyncIterator[bytes]:
    try:
        while chunk := await in_thread(request.read)(_READ_BYTES):
            yield chunk
    except UnreadablePostError:
        raise ValueError("the body was cut off") from None


def _pieces(body: AsyncGenerator[bytes, None]) -> Iterator[bytes]:
    while (piece := background.start(_next(body)).result()) is not None:
        yield piece


async def _next(body: AsyncGenerator[bytes, None]) -> bytes | None:
    return await anext(body, None)


async def _settled(answer: Answer) -> None:
    if answer.afterwards:
        await answer.afterwards()


async def _from_afar(work: Coroutine[Any, Any, T]) -> T:
    """Wait, on the ASGI server's loop, for work on the loop of the turns."""
    return await asyncio.wrap_future(background.start(work))


async def _nothing() -> None:
    """The database is the site's, so there is nothing for us to close."""
