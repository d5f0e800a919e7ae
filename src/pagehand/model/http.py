"""The HTTP seam: `fetch` in a page, httpx on CPython. Everything above it is written once."""

import re
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol

from pagehand._shared.abort import AbortSignal
from pagehand.model.outcomes import TransportError

__all__ = ["HttpClient", "HttpResponse"]

_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_HEADER_VALUE = re.compile(r"[\t -~]*")


@dataclass(frozen=True, slots=True)
class HttpResponse:
    """A response whose body is still arriving."""

    status: int
    #: Names are lowercase. Across origins a page sees only those that the server exposes.
    headers: Mapping[str, str]
    body: AsyncIterator[bytes]

    @property
    def ok(self) -> bool:
        """Whether the status is 2xx."""
        return 200 <= self.status < 300

    async def text(self, max_bytes: int) -> str:
        """As `read`, decoded as UTF-8."""
        return (await self.read(max_bytes)).decode("utf-8", "replace")

    async def read(self, max_bytes: int) -> bytes:
        """The whole body, or `TransportError` as soon as it passes `max_bytes`."""
        received = bytearray()
        async for chunk in self.body:
            received += chunk
            if len(received) > max_bytes:
                raise TransportError(f"The response is larger than the limit of {max_bytes:,} bytes")
        return bytes(received)


class HttpClient(Protocol):
    """Sends HTTP requests for a transport: `FetchClient` in a page, `HttpxClient` on CPython."""

    def stream(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        body: str | None = None,
        signal: AbortSignal | None = None,
    ) -> AbstractAsyncContextManager[HttpResponse]:
        """Send one request, with no retry, and give the response whatever its status.

        A redirect is not followed, since it could carry a key to another host. That and a network failure raise
        `TransportError`; an abort raises `Aborted`. Leaving the block or aborting closes an unfinished response.
        """
        ...


def checked_headers(headers: Mapping[str, str] | None) -> dict[str, str]:
    """Lowercase the names. HTTP libraries quote a bad value in their error, and it may be a key, so check first."""
    checked = {}
    for name, value in (headers or {}).items():
        if not isinstance(name, str) or not _HEADER_NAME.fullmatch(name):
            raise TransportError("A header name holds a character that HTTP does not allow")
        if not isinstance(value, str) or not _HEADER_VALUE.fullmatch(value):
            raise TransportError(f"The value of the {name} header must be printable ASCII text on one line")
        checked[name.lower()] = value.strip()
    return checked


def redirect_error(status: int | None = None) -> TransportError:
    """The error that every `HttpClient` raises in place of following a redirect."""
    return TransportError(
        "The server answered with a redirect, which is not followed; use the final URL", status=status
    )
