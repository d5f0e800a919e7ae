"""The ASGI app: Starlette as a thin face on the routes of `routes/`."""

import os
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from functools import partial
from typing import Any, Unpack

from starlette import routing
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from pagehand.assistant.protocol.headers import USER_HEADER
from pagehand.server.assistant import Assistant, Database, Options
from pagehand.server.routes.answers import Answer, HttpRefusal, Incoming, error_answer
from pagehand.server.routes.handlers import ROUTES, Route
from pagehand.server.shutdown import Shutdown
from pagehand.server.sql.database import SqlDatabase
from pagehand.server.threads import in_thread
from pagehand.server.user import User

Authenticate = Callable[[Request], User | Awaitable[User | None] | None]


def create_app(
    *,
    authenticate: Authenticate,
    app_key: str,
    database: str | os.PathLike[str] | Database = "pagehand.db",
    allowed_origins: Sequence[str] = (),
    threads: bool = True,
    **options: Unpack[Options[User]],
) -> "AssistantApp":
    """Make the ASGI app that runs an assistant's turns. Serve it, or mount it in your own.

    It also needs a `model`. Your plain `def` tools and hooks run in threads, unless `threads` is false.
    docs/reference.md describes every option.
    """
    stores = SqlDatabase(database) if isinstance(database, str | os.PathLike) else database
    assistant = Assistant(app_key, stores, allowed_origins, _read_refusal, in_thread if threads else None, **options)

    async def close() -> None:
        # Closing a database in memory would erase it, and a test's app may live through several event loops.
        if stores is not database and isinstance(stores, SqlDatabase) and ":memory:" not in str(database):
            await stores.close()

    shutdown = Shutdown(assistant.drain, close, assistant.drain_seconds)
    return AssistantApp(assistant, in_thread(authenticate) if threads else authenticate, allowed_origins, shutdown)


class AssistantApp(Starlette):
    """What `create_app` gives: a Starlette app, with methods for whoever operates it."""

    def __init__(
        self, assistant: Assistant, authenticate: Authenticate, origins: Sequence[str], shutdown: Shutdown
    ) -> None:
        self._assistant, self._authenticate, self._shutdown = assistant, authenticate, shutdown
        cors = Middleware(
            CORSMiddleware,
            allow_origins=list(origins),
            allow_credentials=True,
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["*"],
            expose_headers=[USER_HEADER],
        )
        super().__init__(
            routes=[routing.Route(route.path, partial(self._serve, route), methods=[route.method]) for route in ROUTES],
            middleware=[cors] if origins else [],
            exception_handlers={HTTPException: _no_such_route},
            lifespan=self._lifespan,
        )

    async def delete_user(self, user_id: str) -> None:
        """Delete all that is stored for one user. Their running turns end, and cannot save again."""
        await self._shutdown.watch()
        await self._assistant.delete_user(user_id)

    async def delete_older(self, moment: datetime) -> int:
        """Delete every user's conversations that were last changed before `moment`, and say how many there were."""
        await self._shutdown.watch()
        return await self._assistant.delete_older(moment)

    async def drain(self) -> None:
        """Give the running turns `drain_ms` to finish, interrupt the rest, and close a database that the app opened.

        The app does this by itself on SIGTERM and Ctrl+C. Call it where your server is stopped in another way.
        """
        await self._shutdown.run()

    @asynccontextmanager
    async def _lifespan(self, app: Starlette) -> AsyncIterator[None]:
        yield
        await self._shutdown.run(0)  # The server has waited for its requests for as long as it was willing to.

    async def _serve(self, route: Route, request: Request) -> ASGIApp:
        await self._shutdown.watch()
        incoming = Incoming(
            headers=request.headers,
            query=request.query_params,
            conversation_id=request.path_params.get("id"),
            body=_body_of(request),
            authenticate=lambda: self._authenticate(request),
        )
        answer = await self._assistant.routes.answer(route, incoming)

        async def respond(scope: Scope, receive: Receive, send: Send) -> None:
            with suppress(ClientDisconnect):
                await _response(answer)(scope, receive, send)
            # A server that is stopping waits only for its requests. So this one lasts, even with its client gone.
            if answer.afterwards:
                await answer.afterwards()
                await self._shutdown.wait()

        return respond


async def _body_of(request: Request) -> AsyncIterator[bytes]:
    try:
        async for chunk in request.stream():
            yield chunk
    except ClientDisconnect:
        raise ValueError("the body was cut off") from None


def _response(answer: Answer) -> Response:
    if isinstance(answer.body, bytes):
        return Response(answer.body, answer.status, answer.headers)
    return StreamingResponse(answer.body, answer.status, answer.headers)


def _read_refusal(raised: BaseException) -> HttpRefusal | None:
    if isinstance(raised, HTTPException):
        return HttpRefusal(raised.status_code, str(raised.detail), raised.headers)
    return None


async def _no_such_route(request: Request, raised: Any) -> Response:
    return _response(error_answer(HttpRefusal(raised.status_code, str(raised.detail), raised.headers)))
