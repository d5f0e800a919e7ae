"""An MCP server's tools, through the official client. Each request carries the asking user's own token."""

import asyncio
import hashlib
import inspect
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import cache, partial
from typing import Any

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from pagehand._shared.schema import SchemaError, compile_schema
from pagehand.assistant import AssistantContext, Tool, ToolContext
from pagehand.assistant._engine.calls import OutcomeUnknown
from pagehand.assistant._engine.tools import TOOL_NAME
from pagehand.model.http import checked_headers

logger = logging.getLogger("pagehand")

Token = str | Callable[[AssistantContext], str | Awaitable[str | None] | None] | None

MAX_TOOLS = 512
LISTING_SECONDS = 20


class McpTools:
    """A tool source. Without `endpoint`, it uses the context's. `approval_required` may be a function of the name.

    What a server says of its own tools, such as `readOnlyHint`, never waives an approval.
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

    async def list_tools(self, context: AssistantContext) -> list[Tool]:
        """Every tool that the server lists for this user, from all pages of its listing."""
        listed: list[Any] = []
        async with asyncio.timeout(LISTING_SECONDS), self._connect(context) as client:
            page = await client.list_tools()
            listed += page.tools
            while page.next_cursor and len(listed) <= MAX_TOOLS:
                page = await client.list_tools(cursor=page.next_cursor)
                listed += page.tools
        if len(listed) > MAX_TOOLS:
            raise ValueError(f"The MCP server lists more than the limit of {MAX_TOOLS} tools")
        return [self._tool(each) for each in listed if _is_usable(each)]

    def _tool(self, listed: Any) -> Tool:
        required = self._approval_required
        return Tool(
            _portable(listed.name),
            listed.description or "",
            listed.input_schema,
            approval_required=(required(listed.name) if callable(required) else required) is not False,
            run=partial(self._call, listed.name),
            label=listed.title or listed.name,
            timeout_ms=self._timeout_ms,
        )

    async def _call(self, name: str, args: dict[str, Any], ctx: ToolContext) -> Any:
        sent, result = False, None
        try:
            async with self._connect(ctx.context) as client:
                sent = True
                result = await client.call_tool(name, args)
        except Exception as error:
            # The client's own words may quote the endpoint or a header, so only the log gets them.
            logger.warning("The MCP call of %s failed", name, exc_info=error)
            if not sent:
                raise ConnectionError("The MCP server could not be reached, so the call was not sent") from None
        if result is None:
            raise OutcomeUnknown("the MCP server gave no result")
        text = "\n".join(block.text if block.type == "text" else f"[{block.type} left out]" for block in result.content)
        if result.is_error:
            raise RuntimeError(text)
        return text if result.structured_content is None else result.structured_content

    @asynccontextmanager
    async def _connect(self, context: AssistantContext) -> AsyncIterator[Client]:
        endpoint = self._endpoint or (context.tool_transport or {}).get("endpoint") or context.mcp_endpoint
        if not endpoint:
            raise ValueError('McpTools needs an endpoint, or a context whose toolTransport has the kind "mcp"')
        given = self._token(context) if callable(self._token) else self._token
        token = await given if inspect.isawaitable(given) else given
        headers = checked_headers({"authorization": f"Bearer {token}"} if token else {})
        async with (
            httpx2.AsyncClient(headers=headers, timeout=None, verify=_certificates()) as http,
            Client(
                streamable_http_client(endpoint, http_client=http), cache=None, validate_tool_results=False
            ) as client,
        ):
            yield client


_certificates = cache(httpx2.create_ssl_context)


def _portable(name: str) -> str:
    """MCP allows dots and longer names. The digest keeps `a.b` apart from `a_b`, whatever else is listed."""
    if TOOL_NAME.fullmatch(name):
        return name
    stem = re.sub(r"^(?=[^A-Za-z_])|[^A-Za-z0-9_-]", "_", name)[:55]
    return f"{stem}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _is_usable(listed: Any) -> bool:
    """A tool whose arguments cannot be validated is not offered, and does not take the others down with it."""
    try:
        compile_schema(listed.input_schema)
    except SchemaError as error:
        logger.warning("The MCP tool %s is left out: %s", listed.name, error)
        return False
    return True
