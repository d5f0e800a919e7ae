"""The HTTP seam: `fetch` in a page, httpx on CPython. Everything above it is written once."""

import datetime
import re
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol

from pagehand._shared.abort import AbortSignal
from pagehand.model.outcomes import TransportError

__all__ = ["HttpClient", "HttpResponse"]

_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_HEADER_VALUE = re.compile(r"[\t -~]*")
_DELAY = re.compile(r"[0-9]{1,9}(\.[0-9]+)?")
_HTTP_DATE = re.compile(r"\w{3}, (\d\d) (\w{3}) (\d{4}) (\d\d):(\d\d):(\d\d) GMT")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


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

    @property
    def retry_after_ms(self) -> int | None:
        """How long the server asked us to wait, whether it gave milliseconds, seconds or a date."""
        if _DELAY.fullmatch(milliseconds := self.headers.get("retry-after-ms", "").strip()):
            return round(float(milliseconds))
        value = self.headers.get("retry-after", "").strip()
        if _DELAY.fullmatch(value):
            return round(float(value) * 1000)
        if not (date := _HTTP_DATE.fullmatch(value)):
            return None
        day, year, hour, minute, second = map(int, date.group(1, 3, 4, 5, 6))
        try:
            due = datetime.datetime(year, _MONTHS.index(date[2]) + 1, day, hour, minute, second, tzinfo=datetime.UTC)
        except ValueError:
            return None
        return max(0, round((due.timestamp() - time.time()) * 1000))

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
