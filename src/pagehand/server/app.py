"""The ASGI app. `authenticate` alone decides who is asking, on every route; the body never does."""

import inspect
import logging
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, Unpack

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pagehand._shared.ids import new_id
from pagehand.assistant import (
    ApprovalAdapter,
    AssistantContext,
    AssistantError,
    ConversationStorage,
    ModelAdapter,
    Tool,
    ToolSource,
    TurnRequest,
)
from pagehand.assistant._engine.limits import Limits, with_defaults
from pagehand.assistant._engine.model_responder import ModelResponder
from pagehand.assistant._engine.service import AssistantService
from pagehand.assistant._engine.toolbox import HostTools
from pagehand.assistant._engine.tools import ToolExecutor
from pagehand.assistant._protocol import errors
from pagehand.assistant._protocol.errors import bad_request
from pagehand.assistant._protocol.fields import Fields
from pagehand.assistant._protocol.turn_request import check_id
from pagehand.server.guards import check_origin, checked_origins, error_response, json_response, read_json
from pagehand.server.sql import SqlDatabase
from pagehand.server.stream import stream_turn

logger = logging.getLogger("pagehand")


@dataclass(frozen=True)
class User:
    id: str
    permissions: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.id, str):
            raise TypeError(f"A User's id must be text, so write User(str(id)); this is a {type(self.id).__name__}")


class Database(Protocol):
    @property
    def conversations(self) -> ConversationStorage: ...
    @property
    def approvals(self) -> ApprovalAdapter: ...


Authenticate = Callable[[Request], User | Awaitable[User | None] | None]
Handler = Callable[[Request, User], Awaitable[Response]]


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
    """`limits` are `budget`, `max_iterations`, `max_retries`, `approval_ttl_ms` and `lease_ms`."""
    limits = with_defaults(limits)
    origins, host_tools = checked_origins(allowed_origins), HostTools(tools, execute_tool, can_ask=True)
    stores = SqlDatabase(database) if isinstance(database, str | os.PathLike) else database
    responder = ModelResponder(model, host_tools, stores.approvals)
    routes = _Routes(AssistantService(responder, stores.conversations, limits), app_key, system_prompt)
    if not callable(system_prompt):
        routes.context(User("anyone"))  # A blank key or prompt is refused now, and not on each request.

    def route(method: str, path: str, handler: Handler) -> Route:
        return Route(path, partial(_answer, handler, authenticate, origins), methods=[method])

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
    )
    return Starlette(
        routes=[
            route("POST", "/turns", routes.turn),
            route("GET", "/conversations", routes.conversations),
            route("GET", "/conversations/{id}", routes.load),
            route("DELETE", "/conversations/{id}", routes.delete),
            route("POST", "/conversations/{id}/claim", routes.claim),
            route("POST", "/conversations/{id}/stop", routes.stop),
            route("POST", "/conversations/{id}/undo", routes.note_undo),
        ],
        middleware=[cors] if origins else [],
        exception_handlers={HTTPException: _refused},
        lifespan=lifespan,
    )


async def _answer(handler: Handler, authenticate: Authenticate, origins: list[str], request: Request) -> Response:
    try:
        if request.method not in ("GET", "HEAD"):
            check_origin(request, origins)
        given = authenticate(request)
        user = await given if inspect.isawaitable(given) else given
        if user is None:
            raise AssistantError(errors.UNAUTHENTICATED, "You are not signed in.")
        if not isinstance(user, User):
            raise TypeError(f"authenticate must give a User or None, not a {type(user).__name__}")
        return await handler(request, user)
    except AssistantError as error:
        if error.__cause__:
            logger.warning("%s", error.message, exc_info=error.__cause__)
        return error_response(error)
    except HTTPException:
        raise
    except Exception:
        logger.exception("The assistant server failed")
        return error_response(AssistantError(errors.INTERNAL, "The server failed. Its log says why.", retryable=True))


async def _refused(request: Request, refusal: Any) -> Response:
    """An unknown route, or an HTTPException from the host's `authenticate`."""
    code = {401: errors.UNAUTHENTICATED, 403: errors.FORBIDDEN}.get(refusal.status_code, errors.BAD_REQUEST)
    response = error_response(AssistantError(code, str(refusal.detail)), refusal.status_code)
    response.headers.update(refusal.headers or {})
    return response


class _Routes:
    def __init__(self, service: AssistantService, app_key: str, system_prompt: str | Callable[[User], str]) -> None:
        self._service, self._app_key, self._system_prompt = service, app_key, system_prompt

    def context(self, user: User, route: object = None) -> AssistantContext:
        return AssistantContext(
            app_key=self._app_key,
            system_prompt_fragment=self._system_prompt(user) if callable(self._system_prompt) else self._system_prompt,
            current_page=route if isinstance(route, str) and route.strip() else "/",
            user_permissions=user.permissions,
            identity={"userId": user.id},
            tool_transport={"kind": "in-process"},
        )

    async def turn(self, request: Request, user: User) -> Response:
        with _reading():
            turn = TurnRequest.from_json(await read_json(request))
        return await stream_turn(partial(self._service.turn, self.context(user, (turn.page or {}).get("route")), turn))

    async def conversations(self, request: Request, user: User) -> Response:
        summaries = await self._service.conversations(self.context(user).owner)
        return json_response({"conversations": [summary.to_json() for summary in summaries]})

    async def load(self, request: Request, user: User) -> Response:
        view = await self._service.load(self.context(user).owner, _conversation_id(request))
        if view is None:
            raise AssistantError(errors.NOT_FOUND, "There is no such conversation.")
        return json_response(view.to_json())

    async def delete(self, request: Request, user: User) -> Response:
        await self._service.delete(self.context(user).owner, _conversation_id(request))
        return json_response({})

    async def claim(self, request: Request, user: User) -> Response:
        with _reading():
            body = Fields(await read_json(request), "body")
            call_id = body.take("callId", str)
            claim_id = check_id("claimId", body.optional("claimId", str) or new_id("claim_"))
            body.refuse_unknown()
        claimed = await self._service.claim(self.context(user).owner, _conversation_id(request), call_id, claim_id)
        return json_response({"claimed": claimed, "claimId": claim_id})

    async def stop(self, request: Request, user: User) -> Response:
        with _reading():
            Fields(await read_json(request), "body").refuse_unknown()
        await self._service.stop(self.context(user).owner, _conversation_id(request))
        return json_response({})

    async def note_undo(self, request: Request, user: User) -> Response:
        with _reading():
            body = Fields(await read_json(request), "body")
            call_ids = [check_id("each of callIds", call_id) for call_id in body.take("callIds", list)]
            body.refuse_unknown()
        await self._service.note_undo(self.context(user).owner, _conversation_id(request), call_ids)
        return json_response({})


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise bad_request(error) from None


def _conversation_id(request: Request) -> str:
    with _reading():
        return check_id("the conversation's id", request.path_params["id"])
