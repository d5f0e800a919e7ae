"""The ASGI app: Starlette as a thin face on the routes of `routes.py`."""

import inspect
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, Protocol, Unpack

from starlette import routing
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse

from pagehand.assistant import ApprovalAdapter, ConversationStorage, ModelAdapter, Tool, ToolSource
from pagehand.assistant._engine.limits import Limits, with_defaults
from pagehand.assistant._engine.model_responder import ModelResponder
from pagehand.assistant._engine.service import AssistantService
from pagehand.assistant._engine.toolbox import HostTools
from pagehand.assistant._engine.tools import ToolExecutor
from pagehand.server.answers import USER_HEADER, Answer, HttpRefusal, Incoming, error_answer
from pagehand.server.guards import checked_origins
from pagehand.server.host import Host
from pagehand.server.routes import ROUTES, Route, Routes
from pagehand.server.sql import SqlDatabase
from pagehand.server.user import User as User


class Database(Protocol):
    """Any pair of storage adapters, such as a `SqlDatabase`."""

    @property
    def conversations(self) -> ConversationStorage: ...
    @property
    def approvals(self) -> ApprovalAdapter: ...


Authenticate = Callable[[Request], User | Awaitable[User | None] | None]


def create_app(
    *,
    authenticate: Authenticate,
    model: ModelAdapter,
    app_key: str,
    system_prompt: str | Callable[[User], str],
    tools: Sequence[Tool | ToolSource] = (),
    execute_tool: ToolExecutor | None = None,
    database: str | os.PathLike[str] | Database = "pagehand.db",
    allowed_origins: Sequence[str] = (),
    **limits: Unpack[Limits],
) -> Starlette:
    """Make the ASGI app that runs an assistant's turns. Serve it, or mount it in your own.

    `limits` are `budget`, `max_iterations`, `max_retries`, `approval_ttl_ms` and `lease_ms`.
    """
    limits = with_defaults(limits)
    origins, host_tools = checked_origins(allowed_origins), HostTools(tools, execute_tool, can_ask=True)
    stores = SqlDatabase(database) if isinstance(database, str | os.PathLike) else database
    service = AssistantService(ModelResponder(model, host_tools, stores.approvals), stores.conversations, limits)
    routes = Routes(service, Host(app_key=app_key, system_prompt=system_prompt), origins, _read_refusal)

    async def serve(route: Route, request: Request) -> Response:
        async def ask_host() -> object:
            given = authenticate(request)
            return await given if inspect.isawaitable(given) else given

        incoming = Incoming(
            headers=request.headers,
            query=request.query_params,
            conversation_id=request.path_params.get("id"),
            body=_body_of(request),
            authenticate=ask_host,
        )
        return _response(await routes.answer(route, incoming))

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        if stores is not database and isinstance(stores, SqlDatabase):
            await stores.close()

    cors = Middleware(
        CORSMiddleware,
        allow_origins=origins,
        allow_credentials=True,
        allow_methods=["GET", "POST", "DELETE"],
        allow_headers=["*"],
        expose_headers=[USER_HEADER],
    )
    return Starlette(
        routes=[routing.Route(route.path, partial(serve, route), methods=[route.method]) for route in ROUTES],
        middleware=[cors] if origins else [],
        exception_handlers={HTTPException: _no_such_route},
        lifespan=lifespan,
    )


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
