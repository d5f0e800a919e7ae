"""What the providers' transports share: one POST, never repeated, and errors that quote no key."""

import asyncio
import inspect
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar

from pagehand._shared import jsondata
from pagehand._shared.abort import DeadlinePassed, bounded
from pagehand.model.http import HttpClient, HttpResponse, checked_headers
from pagehand.model.json_output import MAX_NESTING
from pagehand.model.messages import ToolTurn
from pagehand.model.outcomes import TransportError
from pagehand.model.request import ModelCall
from pagehand.model.sse import MAX_LINE_BYTES, read_events
from pagehand.model.tool_turn import ToolTurnCall
from pagehand.model.transport.endpoint import Api, Endpoint
from pagehand.model.transport.errors import ReportedError, Secrets, error_in
from pagehand.model.transport.prompt import Prompt
from pagehand.model.transport.reply import Reply

Headers = Mapping[str, str] | Callable[[], Mapping[str, str] | Awaitable[Mapping[str, str]]]

_MAX_ERROR_BYTES = 1_000_000  # Some servers quote the message that they refuse.
_ERROR_BODY_SECONDS = 1.0
_LINGER_SECONDS = 0.05
# Setting these would change what is asked, or lift the token ceiling.
_OWN_FIELDS = {
    *("model", "messages", "input", "system", "instructions", "tools", "stream", "n"),
    *("max_tokens", "max_completion_tokens", "max_output_tokens"),
}


class ProviderTransport(ABC):
    """Serves `run_model_request` and `run_tool_turn` alike. A subclass writes the request and reads the reply."""

    takes_files = True
    _API: ClassVar[Api]
    _REPLY: ClassVar[type[Reply]]

    def __init__(
        self,
        *,
        http: HttpClient,
        endpoint: Endpoint,
        api_key: str,
        structured_output: bool,
        headers: Headers | None,
        extra_body: Mapping[str, Any] | None,
    ) -> None:
        if type(http).__module__.startswith("httpx"):  # It has a `stream` too, which would fail as an outage does.
            raise TypeError("Wrap httpx's client: http=HttpxClient(client)")
        if taken := sorted(_OWN_FIELDS.intersection(extra_body or ())):
            raise ValueError(f"extra_body cannot set {', '.join(taken)}: the transport writes that from the request")
        self._endpoint, self._url = endpoint, endpoint.url(self._API)
        self._http, self._api_key, self._headers = http, api_key.strip(), headers
        self._structured_output = structured_output
        self._extra_body = jsondata.to_data(extra_body or {})

    @abstractmethod
    def _call_id_pattern(self) -> str:
        """A regular expression for the call ids that the server accepts."""

    @abstractmethod
    def _write_body(self, prompt: Prompt) -> dict[str, Any]:
        """The request's body. The conversation comes last, so that each request starts as the one before did."""

    def _write_headers(self, prompt: Prompt) -> dict[str, str]:
        """The API's own headers, besides the key."""
        return {}

    def _learn_from(self, refusal: ReportedError, sent: dict[str, Any]) -> bool:
        """Change how later requests are written, if that would cure this refusal. True if it would."""
        return False

    async def __call__(self, call: ModelCall | ToolTurnCall) -> ToolTurn:
        def write() -> tuple[Prompt, dict[str, Any], str]:
            prompt = Prompt(call, self._url, self._call_id_pattern())
            fields = self._with_extras(self._write_body(prompt))
            return prompt, fields, jsondata.dumps(fields, max_bytes=None, max_depth=MAX_NESTING)

        try:
            # Large schemas take most of a second, which a server's other users must not wait for. A page has no
            # threads, and its event loop runs this on the spot.
            prompt, fields, body = await asyncio.get_running_loop().run_in_executor(None, write)
        except (ValueError, TypeError, AttributeError) as error:
            subject = "it " if isinstance(error, jsondata.JsonError) else ""
            raise TransportError(f"The request was not sent: {subject}{error}", cause="unsendable") from error
        given = self._headers() if callable(self._headers) else self._headers
        added = checked_headers(await given if inspect.isawaitable(given) else given)
        own = checked_headers(self._endpoint.key_header(self._api_key) | self._write_headers(prompt))
        headers = {"content-type": "application/json", **own, **added}
        secrets = Secrets(self._api_key, [*added.values(), *self._endpoint.secrets])
        if isinstance(call, ModelCall):
            call.on_output_format("json-schema" if prompt.output_schema and self._structured_output else "text")

        reply, address = self._REPLY(call, prompt), self._endpoint.shown_url(self._API)
        try:
            async with self._http.stream("POST", self._url, headers=headers, body=body, signal=call.signal) as response:
                if not response.ok:
                    raise await _read_refusal(response)
                await _read_reply(response, reply)
            turn = reply.finish()
        except ReportedError as reported:
            failure = reported.explain(address, secrets)
            if reported.http_status in (400, 422) and not failure.cause and self._learn_from(reported, fields):
                failure.cause, failure.retryable = "unsupported-field", True
            raise failure from None
        except TransportError as error:
            error.args = (secrets.hide(f"{error} ({address})"),)
            raise

        if isinstance(call, ModelCall):
            call.on_finish_reason("refusal" if turn.refusal and reply.finish_reason == "stop" else reply.finish_reason)
            call.on_complete(turn.text)
        name = reply.served_model
        return replace(turn, served_model=name if name and secrets.hide(name) == name else None)

    def _with_extras(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Add the host's `extra_body`. Objects are merged, and wherever both have a value, ours wins."""
        merged = dict(self._extra_body)
        for name, own in fields.items():
            extra = merged.get(name)
            merged[name] = {**extra, **own} if isinstance(own, dict) and isinstance(extra, dict) else own
        return merged


async def _read_reply(response: HttpResponse, reply: Reply) -> None:
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type == "text/html":
        raise TransportError(
            "The server answered with a web page, not a model's reply; check the base URL", cause="not-found"
        )
    if media_type == "application/json":  # Some gateways ignore `stream`.
        reply.feed(_parse_event(await response.text(MAX_LINE_BYTES)))
        return
    events = read_events(response.body)
    async for name, data in events:
        if name == "error":
            raise ReportedError(error_in(data))
        if data.strip() == "[DONE]":
            reply.ended = True
        elif data and name != "ping":
            reply.feed(_parse_event(data))
        if reply.ended:
            # Only a response that was read to its end leaves its connection fit for reuse.
            with suppress(DeadlinePassed, TransportError):
                await bounded(anext(events, None), seconds=_LINGER_SECONDS)
            return


def _parse_event(data: str) -> dict[str, Any]:
    try:
        # The halves of a surrogate pair may come in two events, so text is mended only after it is joined.
        event = jsondata.loads(data, max_bytes=None, max_depth=MAX_NESTING // 2, mend_surrogates=False)
    except jsondata.JsonError as error:
        raise TransportError(f"An event from the provider {error}", retryable=error.fault == "not-json") from None
    if not isinstance(event, dict):
        raise TransportError("An event from the provider is not a JSON object")
    if event.get("error") or event.get("type") == "error":
        raise ReportedError(event.get("error") or event)
    return event


async def _read_refusal(response: HttpResponse) -> ReportedError:
    text = ""
    with suppress(DeadlinePassed, TransportError):
        text = await bounded(response.text(_MAX_ERROR_BYTES), seconds=_ERROR_BODY_SECONDS)
    return ReportedError(error_in(text), response.status, response.headers)
