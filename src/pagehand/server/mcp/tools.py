"""An MCP server's tools, through the official client. Each request carries the asking user's own token."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from mcp import Client, MCPError
from mcp.types import INVALID_PARAMS

from pagehand._shared.schema import SchemaError, compile_schema
from pagehand.actions import ActionError
from pagehand.assistant import AssistantContext, Owner, Tool, ToolContext
from pagehand.model.http import checked_headers
from pagehand.model.portable import ToolNames
from pagehand.server.mcp.results import error_for, value_of
from pagehand.server.mcp.session import McpSession
from pagehand.server.threads import in_thread

logger = logging.getLogger("pagehand")

Token = str | Callable[[AssistantContext], str | Awaitable[str | None] | None] | None

MAX_TOOLS = 512
LISTING_SECONDS = 20
#: A waiting turn keeps its session as long as an approval lasts by default, unless too many are waiting.
IDLE_SECONDS = 900
MAX_IDLE_SESSIONS = 256

_TurnKey = tuple[Owner, str]


@dataclass(slots=True)
class _Idle:
    """A turn's session between two uses, and the timer that will close it."""

    session: McpSession
    timer: asyncio.TimerHandle


class McpTools:
    """A tool source. Without `endpoint`, it uses the context's. `approval_required` may be a function of the name.

    What a server says of its own tools, such as `readOnlyHint`, never waives an approval. The calls of one turn
    share one session.
    """

    def __init__(
        self,
        endpoint: str | None = None,
        *,
        token: Token = None,
        approval_required: bool | Callable[[str], bool] = True,
        timeout_ms: int = 60_000,
    ) -> None:
        self._endpoint, self._token = endpoint, token
        self._approval_required, self._timeout_ms = approval_required, timeout_ms
        self._idle: dict[_TurnKey, _Idle] = {}

    async def list_tools(self, context: AssistantContext) -> list[Tool]:
        """Every tool that the server lists for this user. Outside a turn, each call has a session of its own."""
        return await self._list(context, None)

    async def list_turn_tools(self, context: AssistantContext, conversation_id: str) -> list[Tool]:
        """As `list_tools`, in the session that is kept for the conversation until `end_turn`."""
        key = context.owner, conversation_id
        if key in self._idle:
            try:
                return await self._list(context, key)
            except (MCPError, ConnectionError) as error:
                logger.info("The MCP session did not last until the turn went on, so it gets a new one: %r", error)
        return await self._list(context, key)

    async def end_turn(self, context: AssistantContext, conversation_id: str) -> None:
        """End the conversation's session, if it has one."""
        if session := self._take((context.owner, conversation_id)):
            await session.aclose()

    async def _list(self, context: AssistantContext, key: _TurnKey | None) -> list[Tool]:
        async with asyncio.timeout(LISTING_SECONDS), self._connect(context, key) as (session, client):
            try:
                listed = await _read_all_pages(client)
            except BaseException:
                session.close()
                raise
        return [self._tool(each, key) for each in listed if _is_usable(each)]

    def _tool(self, listed: Any, key: _TurnKey | None) -> Tool:
        required = self._approval_required
        return Tool(
            ToolNames.to_wire(listed.name),  # MCP allows dots and longer names than providers do.
            listed.description or "",
            listed.input_schema,
            approval_required=(required(listed.name) if callable(required) else required) is not False,
            run=partial(self._call, listed.name, key),
            label=listed.title or (listed.annotations and listed.annotations.title) or listed.name,
            timeout_ms=self._timeout_ms,
        )

    async def _call(self, name: str, key: _TurnKey | None, args: dict[str, Any], ctx: ToolContext) -> Any:
        session = None
        try:
            async with self._connect(ctx.context, key) as (session, client):
                result = await client.call_tool(name, args)
        except Exception as error:
            # The client's own words may quote the endpoint or a header, so only the log gets them.
            logger.warning("The MCP call of %s failed", name, exc_info=error)
            if session is None:
                raise ActionError("The MCP server could not be reached, so the call was not sent") from None
            if session.status == 404:  # The server has ended the session, so the next call needs a new one.
                session.close()
            raise error_for(error, session.status) from None
        return value_of(result)

    @asynccontextmanager
    async def _connect(
        self, context: AssistantContext, key: _TurnKey | None
    ) -> AsyncIterator[tuple[McpSession, Client]]:
        """Use the turn's session, or open one. While it is in use nobody else can take it, and it cannot expire."""
        endpoint = self._endpoint or (context.tool_transport or {}).get("endpoint") or context.mcp_endpoint
        if not endpoint:
            raise ValueError('McpTools needs an endpoint, or a context whose toolTransport has the kind "mcp"')
        token = await in_thread(self._token)(context) if callable(self._token) else self._token
        headers = checked_headers({"authorization": f"Bearer {token}"} if token else {})
        session = self._take(key) if key else None
        if session and session.endpoint != endpoint:
            session.close()
        if not (session and session.is_open):
            session = McpSession(endpoint, headers)
        try:
            yield session, await session.client(headers)
        except asyncio.CancelledError:
            session.close()  # A stop or a deadline has cut the request off, and the server should drop it too.
            raise
        finally:
            if key and session.is_open:
                self._keep(key, session)
            else:
                await session.aclose()

    def _take(self, key: _TurnKey) -> McpSession | None:
        if idle := self._idle.pop(key, None):
            idle.timer.cancel()
        return idle.session if idle else None

    def _keep(self, key: _TurnKey, session: McpSession) -> None:
        self._discard(key)
        if len(self._idle) >= MAX_IDLE_SESSIONS:
            self._discard(next(iter(self._idle)))  # The one that has waited longest.
        self._idle[key] = _Idle(session, asyncio.get_running_loop().call_later(IDLE_SECONDS, self._discard, key))

    def _discard(self, key: _TurnKey) -> None:
        if session := self._take(key):
            session.close()


async def _read_all_pages(client: Client) -> list[Any]:
    """Any cursor, even an empty one, stands for another page. One that comes again would lead round in a circle."""
    listed: dict[str, Any] = {}
    cursor, followed = None, set[str]()
    while True:
        try:
            page = await client.list_tools(cursor=cursor)
        except MCPError as error:
            if cursor == "" and error.code == INVALID_PARAMS:  # This server meant that there is no next page.
                break
            raise
        listed |= {each.name: each for each in page.tools}
        if len(listed) > MAX_TOOLS:
            raise ValueError(f"The MCP server lists more than the limit of {MAX_TOOLS} tools")
        if (cursor := page.next_cursor) is None or cursor in followed:
            break
        followed.add(cursor)
    return list(listed.values())


def _is_usable(listed: Any) -> bool:
    """A tool whose arguments cannot be validated is not offered, and does not take the others down with it."""
    try:
        compile_schema(listed.input_schema)
    except SchemaError as error:
        logger.warning("The MCP tool %s is left out: %s", listed.name, error)
        return False
    return True
