"""One run of an agent, over the HTTP seam. Nothing is ever sent twice from here: a run can have side effects."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController, Aborted, AbortSignal
from pagehand._shared.platform import platform
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.errors import ModelError
from pagehand.assistant.protocol.fields import write_stored
from pagehand.assistant.protocol.headers import Headers, read_headers
from pagehand.messages import gettext
from pagehand.model import HttpClient, HttpResponse, TransportError
from pagehand.model.http import checked_headers
from pagehand.model.sse import read_events

#: The protocol has no heartbeat, so a slow tool and a dead connection look the same.
MAX_RUN_SECONDS = 600

_EVENT_STREAM = "text/event-stream"


class Agent:
    """The agent's endpoint."""

    def __init__(self, url: str, http: HttpClient, headers: Headers) -> None:
        if not isinstance(url, str) or not url.strip():
            raise ValueError("url must be the address of the agent's AG-UI endpoint")
        self._url, self._http, self._headers = url, http, headers

    async def read_headers(self) -> dict[str, str]:
        try:
            hosts = checked_headers(await read_headers(self._headers))
        except Exception as error:
            cause = str(error) if isinstance(error, TransportError) else type(error).__name__
            raise ModelError(gettext("The headers for the agent could not be read: {cause}.", cause=cause)) from error
        return hosts | {"content-type": "application/json", "accept": _EVENT_STREAM}

    async def run(
        self,
        run_input: Mapping[str, Any],
        headers: Mapping[str, str],
        signal: AbortSignal,
        take: Callable[[Any], Awaitable[bool]],
    ) -> None:
        """Hands each event to `take`, until that says the run is over."""
        limit = AbortController()
        detach, cancel_timer = signal.on_abort(limit.abort), platform.call_later(MAX_RUN_SECONDS, limit.abort)
        try:
            body = write_stored(run_input)
            async with self._http.stream("POST", self._url, headers=headers, body=body, signal=limit.signal) as reply:
                _require_stream(reply)
                async for event in read_events(reply.body):
                    limit.signal.raise_if_aborted()
                    # A pair of surrogates may be split over two deltas, so they are mended once joined.
                    if await take(jsondata.loads(event.data, max_bytes=None, mend_surrogates=False)):
                        return
            raise TransportError(gettext("The connection ended before the agent had finished"))
        except Aborted:
            signal.raise_if_aborted()
            raise ModelError(
                gettext("The agent did not finish within {seconds} seconds.", seconds=MAX_RUN_SECONDS)
            ) from None
        except TransportError as error:
            raise ModelError(f"{str(error).rstrip('.')}.") from error
        except ValueError as error:
            cause = f"an event {error}" if isinstance(error, jsondata.JsonError) else error
            raise ModelError(gettext("The agent's answer is not valid AG-UI: {cause}.", cause=cause)) from error
        finally:
            detach()
            cancel_timer()


def _require_stream(reply: HttpResponse) -> None:
    if reply.status == 401:
        raise errors.not_signed_in()
    if not reply.ok:
        raise ModelError(gettext("The agent answered with HTTP {status}.", status=reply.status))
    if not (kind := reply.headers.get("content-type", _EVENT_STREAM)).lower().startswith(_EVENT_STREAM):
        raise ModelError(
            gettext("The agent answered with {kind} and not with an event stream. Check its url.", kind=kind[:60])
        )
