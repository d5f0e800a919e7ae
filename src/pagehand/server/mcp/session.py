"""One connection to an MCP server, which can outlive the request that opened it."""

import asyncio
import logging
from functools import cache

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

logger = logging.getLogger("pagehand")

_CLOSING_SECONDS = 2

_certificates = cache(httpx2.create_ssl_context)


class McpSession:
    """The official client must be left by the task that entered it, so each session has a task of its own."""

    def __init__(self, endpoint: str, headers: dict[str, str]) -> None:
        self.endpoint = endpoint
        #: The HTTP status of the latest POST, which the client's errors do not give.
        self.status: int | None = None
        self._http = httpx2.AsyncClient(
            headers=headers, timeout=None, verify=_certificates(), event_hooks={"response": [self._note_status]}
        )
        self._client: Client | None = None
        self._failure: Exception | None = None
        self._settled, self._closing = asyncio.Event(), asyncio.Event()
        self._task = asyncio.create_task(self._stay_connected())

    @property
    def is_open(self) -> bool:
        """False once it is closed or broken, and in any event loop but its own."""
        return not (self._closing.is_set() or self._task.done()) and self._task.get_loop() is asyncio.get_running_loop()

    async def client(self, headers: dict[str, str]) -> Client:
        """The connected client. It sends `headers` from now on, since a user's token may be renewed in a turn."""
        self._http.headers.pop("authorization", None)
        self._http.headers.update(headers)
        await self._settled.wait()
        if self._client is None:
            raise ConnectionError("The MCP server could not be reached") from self._failure
        self.status = None
        return self._client

    def close(self) -> None:
        """Begin to end the session. A server that does not answer the goodbye is left after a short wait."""
        if self.is_open:
            self._closing.set()
            self._task.get_loop().call_later(_CLOSING_SECONDS if self._client else 0, self._task.cancel)

    async def aclose(self) -> None:
        """End the session, and wait for that."""
        if self.is_open:
            self.close()
            await asyncio.wait([self._task])

    async def _stay_connected(self) -> None:
        try:
            transport = streamable_http_client(self.endpoint, http_client=self._http)
            async with self._http, Client(transport, cache=None, validate_tool_results=False) as self._client:
                self._settled.set()
                await self._closing.wait()
        except Exception as error:
            self._failure = error
            logger.debug("An MCP session broke", exc_info=error)
        finally:
            self._client = None
            self._settled.set()

    async def _note_status(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self.status = response.status_code
