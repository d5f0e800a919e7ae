"""The HTTP seam in a page. Only text and JavaScript's own objects cross over, so there is no proxy to free."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Mapping
from contextlib import asynccontextmanager
from typing import Any

import js

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand.messages import N_, gettext
from pagehand.model.http import HttpResponse, checked_headers, redirect_error
from pagehand.model.outcomes import TransportError

# Reading a burst whole would freeze the page, so the browser gets a turn after each slice.
_SLICE_BYTES = 8192
# The page stands still while `fetch` copies a text, but not while it reads a blob.
_LONG_BODY_CHARS = 1_000_000
# A browser does not tell scripts which of these it was.
_NOT_SENT = N_(
    "The request could not be sent: the server is unreachable, its CORS headers do not allow this page, "
    "or the page's connect-src policy forbids it"
)


class FetchClient:
    """Sends requests with the page's `fetch`. Cookies go to the page's own origin only."""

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
        """Send a request, and give the response as soon as its headers arrive. Leaving the block closes it."""
        options = js.JSON.parse(
            jsondata.encode({"method": method, "headers": checked_headers(headers), "redirect": "manual"})
        )
        controller = js.AbortController.new()
        options.signal = controller.signal
        options.pagehand = True  # No step on the page waits for our own requests, or holds them.
        if body is not None:
            options.body = body if len(body) < _LONG_BODY_CHARS else js.Blob.new(js.Array.of(body))
        stop_listening = signal.on_abort(lambda: controller.abort()) if signal else None
        try:
            response = await _settled(js.fetch(url, options), signal, gettext(_NOT_SENT))
            if response.type == "opaqueredirect":
                raise redirect_error()
            received = jsondata.decode(js.JSON.stringify(js.Object.fromEntries(response.headers)))
            yield HttpResponse(response.status, received, _chunks(response, signal))
        finally:
            controller.abort()
            if stop_listening:
                stop_listening()


async def _chunks(response: Any, signal: AbortSignal | None) -> AsyncIterator[bytes]:
    if not response.body:
        return
    reader = response.body.getReader()
    while not (step := await _settled(reader.read(), signal, gettext("The connection broke during the response"))).done:
        received = step.value.to_bytes()
        for start in range(0, len(received), _SLICE_BYTES):
            if start:
                await asyncio.sleep(0)
                if signal:
                    signal.raise_if_aborted()
            yield received[start : start + _SLICE_BYTES]


async def _settled(promise: Awaitable[Any], signal: AbortSignal | None, failure: str) -> Any:
    try:
        value = await promise
    except Exception:
        if signal:
            signal.raise_if_aborted()
        # The browser's own message can quote the URL, with any credentials in it.
        raise TransportError(failure, retryable=True) from None
    if signal:
        signal.raise_if_aborted()
    return value
