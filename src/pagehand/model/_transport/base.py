"""What the providers' transports share: one POST, never repeated, and errors that quote no key."""

import inspect
import re
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar

from pagehand._shared import jsondata
from pagehand._shared.abort import DeadlinePassed, bounded
from pagehand.model._transport.prompt import Prompt
from pagehand.model._transport.reply import Reply
from pagehand.model.http import HttpClient, HttpResponse, checked_headers
from pagehand.model.json_output import MAX_NESTING
from pagehand.model.messages import ToolTurn
from pagehand.model.outcomes import TransportError
from pagehand.model.request import ModelCall
from pagehand.model.sse import MAX_LINE_BYTES, read_events
from pagehand.model.tool_turn import ToolTurnCall
from pagehand.model.usage import as_count

Headers = Mapping[str, str] | Callable[[], Mapping[str, str] | Awaitable[Mapping[str, str]]]

_MAX_ERROR_BYTES = 64_000
_MAX_DETAIL = 400
_ERROR_BODY_SECONDS = 1.0
_LINGER_SECONDS = 0.05
# Setting these would change what is asked, or lift the token ceiling.
_OWN_FIELDS = {"model", "messages", "system", "tools", "stream", "n", "max_tokens", "max_completion_tokens"}
_KEY_ERRORS = ("authentication_error", "permission_error", "invalid_api_key")
_LASTING_ERRORS = (
    *_KEY_ERRORS,
    *("invalid_request_error", "not_found_error", "request_too_large", "billing_error", "insufficient_quota"),
)


class ProviderTransport(ABC):
    """Serves `run_model_request` and `run_tool_turn` alike."""

    _CALL_ID: ClassVar[re.Pattern[str]]
    _REPLY: ClassVar[type[Reply]]

    def __init__(
        self,
        *,
        http: HttpClient,
        base_url: str,
        path: str,
        api_key: str,
        structured_output: bool,
        headers: Headers | None,
        extra_body: Mapping[str, Any] | None,
    ) -> None:
        if type(http).__module__.startswith("httpx"):  # It has a `stream` too, which would fail as an outage does.
            raise TypeError("Wrap httpx's client: http=HttpxClient(client)")
        address, separator, query = base_url.strip().partition("?")
        if not address.lower().startswith(("http://", "https://", "/")):
            raise ValueError("base_url must start with https:// or http://, or in a page with /")
        if taken := sorted(_OWN_FIELDS.intersection(extra_body or ())):
            raise ValueError(f"extra_body cannot set {', '.join(taken)}: the transport writes that from the request")
        self._url = address.rstrip("/") + path + separator + query
        self._http, self._api_key, self._headers = http, api_key.strip(), headers
        self._structured_output = structured_output
        self._extra_body = jsondata.to_data(extra_body or {})

    @abstractmethod
    def _request(self, prompt: Prompt) -> tuple[dict[str, str], dict[str, Any]]:
        """The provider's own headers, and the body."""

    async def __call__(self, call: ModelCall | ToolTurnCall) -> ToolTurn:
        try:
            prompt = Prompt(call, self._url, self._CALL_ID)
            own_headers, fields = self._request(prompt)
            body = jsondata.dumps(self._with_extras(fields), max_bytes=None, max_depth=MAX_NESTING)
        except (ValueError, TypeError, AttributeError) as error:
            subject = "it " if isinstance(error, jsondata.JsonError) else ""
            raise TransportError(f"The request was not sent: {subject}{error}") from error
        given = self._headers() if callable(self._headers) else self._headers
        added = checked_headers(await given if inspect.isawaitable(given) else given)
        headers = {"content-type": "application/json", **checked_headers(own_headers), **added}
        secrets = _Secrets(self._api_key, added)
        if isinstance(call, ModelCall):
            call.on_output_format("json-schema" if prompt.output_schema and self._structured_output else "text")

        reply = self._REPLY(call, prompt)
        async with self._http.stream("POST", self._url, headers=headers, body=body, signal=call.signal) as response:
            if not response.ok:
                raise await _status_error(response, secrets)
            await _read_reply(response, reply, secrets)
        turn = reply.finish()

        if isinstance(call, ModelCall):
            call.on_finish_reason("refusal" if turn.refusal and reply.finish_reason == "stop" else reply.finish_reason)
            call.on_complete(turn.text)
        name = reply.served_model
        return replace(turn, served_model=name if name and secrets.hide(name) == name else None)

    def _with_extras(self, fields: dict[str, Any]) -> dict[str, Any]:
        for name, extra in self._extra_body.items():
            own = fields.get(name, extra)
            fields[name] = {**extra, **own} if isinstance(own, dict) and isinstance(extra, dict) else own
        return fields


class _Secrets:
    def __init__(self, api_key: str, headers: Mapping[str, str]) -> None:
        # Any added header may be a login token. Its short words ("Bearer", "true") are not worth hiding.
        words = {word for value in headers.values() for word in value.split() if len(word) >= 8}
        self._texts = sorted(filter(None, {api_key, *words}), key=len, reverse=True)

    def hide(self, text: str) -> str:
        for secret in self._texts:
            text = text.replace(secret, "[hidden]")
        return text


async def _read_reply(response: HttpResponse, reply: Reply, secrets: _Secrets) -> None:
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type == "text/html":
        raise TransportError("The server answered with a web page, not a model's reply; check the base URL")
    if media_type == "application/json":  # Some gateways ignore `stream`.
        reply.feed(_parse_event(await response.text(MAX_LINE_BYTES), secrets))
        return
    events = read_events(response.body)
    async for name, data in events:
        if name == "error":
            raise _provider_error(_error_in(data) or data, secrets)
        if data.strip() == "[DONE]":
            reply.ended = True
        elif data and name != "ping":
            reply.feed(_parse_event(data, secrets))
        if reply.ended:
            # Only a response that was read to its end leaves its connection fit for reuse.
            with suppress(DeadlinePassed, TransportError):
                await bounded(anext(events, None), seconds=_LINGER_SECONDS)
            return


def _parse_event(data: str, secrets: _Secrets) -> dict[str, Any]:
    try:
        # Halves of a pair may come in two events, so they are mended once joined.
        event = jsondata.loads(data, max_bytes=None, max_depth=MAX_NESTING // 2, mend_surrogates=False)
    except jsondata.JsonError as error:
        raise TransportError(f"An event from the provider {error}", retryable=error.fault == "not-json") from None
    if not isinstance(event, dict):
        raise TransportError("An event from the provider is not a JSON object")
    if event.get("error"):
        raise _provider_error(event["error"], secrets)
    return event


async def _status_error(response: HttpResponse, secrets: _Secrets) -> TransportError:
    text = ""
    with suppress(DeadlinePassed, TransportError):
        text = await bounded(response.text(_MAX_ERROR_BYTES), seconds=_ERROR_BODY_SECONDS)
    error = _provider_error(_error_in(text), secrets, response.status)
    error.retry_after_ms = response.retry_after_ms
    return error


def _error_in(text: str) -> object:
    try:
        body = jsondata.loads(text)
    except jsondata.JsonError:
        return None
    body = body[0] if isinstance(body, list) and body else body  # Gemini wraps it in a list.
    return body.get("error") or body if isinstance(body, dict) else body


def _provider_error(error: object, secrets: _Secrets, http_status: int | None = None) -> TransportError:
    fields = error if isinstance(error, dict) else {"message": error}
    kinds = (fields.get("type"), fields.get("code"))
    code = as_count(fields.get("code"), minimum=400)
    status = http_status or (code if code and code < 600 else None)
    if status is None:
        retryable = not any(kind in _LASTING_ERRORS for kind in kinds)
    else:
        retryable = (status in (408, 409, 429) or status >= 500) and "insufficient_quota" not in kinds
    message = f"The provider answered HTTP {http_status}" if http_status else "The provider reported an error"
    detail = fields.get("message")
    if status in (401, 403) or any(kind in _KEY_ERRORS for kind in kinds):
        # Providers quote part of the key here, which no search for the whole key would find.
        message += ": the credentials were not accepted"
    elif isinstance(detail, str) and detail.strip():
        message += f": {secrets.hide(detail.strip())[:_MAX_DETAIL]}"
    return TransportError(message, retryable=retryable, status=status)
