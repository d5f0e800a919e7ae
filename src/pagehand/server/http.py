"""The HTTP seam on CPython."""

import functools
import ssl
from collections.abc import AsyncIterator, Awaitable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TypeVar

import httpx

from pagehand._shared.abort import AbortSignal, bounded
from pagehand._shared.jsondata import mend
from pagehand.model.http import HttpResponse, checked_headers, redirect_error
from pagehand.model.outcomes import TransportError

T = TypeVar("T")


class HttpxClient:
    """Sends requests with httpx.

    Alone it opens a connection for each request, and needs no closing. To reuse connections, or to set a proxy or
    certificates, pass an `httpx.AsyncClient` that you close yourself.
    """

    def __init__(self, client: httpx.AsyncClient | None = None) -> None:
        self._client = client

    @asynccontextmanager
    async def stream(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        body: str | None = None,
        signal: AbortSignal | None = None,
    ) -> AsyncIterator[HttpResponse]:
        """Send one request and give its response, as `HttpClient.stream` describes."""
        async with AsyncExitStack() as stack:
            client = self._client or await stack.enter_async_context(httpx.AsyncClient(verify=_trust_store()))

            async def send() -> httpx.Response:
                content = None if body is None else mend(body).encode()
                # The caller's deadline is the only one: a model may think for minutes between two bytes.
                request = client.build_request(
                    method, url, headers=checked_headers(headers), content=content, timeout=None
                )
                response = await client.send(request, stream=True, follow_redirects=False)
                stack.push_async_callback(response.aclose)
                return response

            response = await _wait(send(), signal, "The request could not be sent")
            if response.has_redirect_location:
                raise redirect_error(response.status_code)
            yield HttpResponse(response.status_code, dict(response.headers), _chunks(response, signal))


async def _chunks(response: httpx.Response, signal: AbortSignal | None) -> AsyncIterator[bytes]:
    chunks = response.aiter_bytes()
    while (chunk := await _wait(anext(chunks, None), signal, "The connection broke during the response")) is not None:
        yield chunk


async def _wait(work: Awaitable[T], signal: AbortSignal | None, failure: str) -> T:
    try:
        return await bounded(work, signal=signal)
    except (httpx.InvalidURL, httpx.UnsupportedProtocol):
        raise TransportError("The URL must be a valid absolute one, starting with http:// or https://") from None
    except httpx.HTTPError as error:
        detail = f"{type(error).__name__}: {error}".removesuffix(": ")
        raise TransportError(f"{failure} ({detail})", retryable=True) from error


@functools.cache
def _trust_store() -> ssl.SSLContext:
    # Loading the certificates blocks for tens of milliseconds, too long to repeat for each request.
    return httpx.create_ssl_context()
