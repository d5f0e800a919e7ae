"""The backend for `pagehand.server`, over the HTTP seam. No request is ever sent twice from here."""

import asyncio
from binascii import b2a_base64
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController, Aborted
from pagehand._shared.platform import platform
from pagehand.actions import UndoResult
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.attachments import Attachment
from pagehand.assistant.protocol.checkpoints import Checkpoint
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.events import LAST_EVENTS, Event, EventListener, Rating
from pagehand.assistant.protocol.fields import Fields, read_stored, write_stored
from pagehand.assistant.protocol.headers import LANGUAGE_HEADER, USER_HEADER, Headers, read_headers
from pagehand.assistant.protocol.records import ConversationSummary
from pagehand.assistant.protocol.turn_request import TurnRequest, check_id
from pagehand.assistant.protocol.view import ConversationView, MessageWindow
from pagehand.messages import N_, current_language, gettext
from pagehand.model import HttpClient, HttpResponse, TransportError
from pagehand.model.sse import read_lines

T = TypeVar("T")

MAX_RESPONSE_BYTES = 64_000_000
#: The server writes a blank line every 15 seconds, so this much silence means that the connection is dead.
SILENCE_SECONDS = 45

_NO_SERVER = N_("There is no assistant server at the endpoint that this page names (HTTP {status}).")
_BY_STATUS = {
    401: (errors.UNAUTHENTICATED, N_("You are not signed in.")),
    403: (errors.FORBIDDEN, N_("The server refused the request (HTTP 403).")),
    **dict.fromkeys((404, 405, 501), (errors.BAD_REQUEST, _NO_SERVER)),
    413: (
        errors.TOO_LARGE,
        N_("A proxy refused the request as too large. In nginx, client_max_body_size sets that limit."),
    ),
}


class ServerBackend:
    """Talks to the server at `endpoint`. `headers` may be a function, sync or async, read for each request.

    `on_user` is told whom each answer was for: the server's key for that user, or None if nobody is signed in.
    """

    def __init__(
        self,
        *,
        endpoint: str,
        http: HttpClient,
        headers: Headers = None,
        on_user: Callable[[str | None], object] = lambda key: None,
    ) -> None:
        self._endpoint, self._http, self._headers, self._on_user = endpoint.rstrip("/"), http, headers, on_user

    async def user_key(self) -> str:
        """The server's key for the user who is signed in. It is the same on every visit, and hides their id."""
        key = await self._ask("GET", "/user", None, lambda data: Fields(data, "reply").take("key", str))
        self._on_user(key)  # A proxy, or a CORS policy of the host's, may have hidden the header.
        return key

    async def turn(self, request: TurnRequest, on_event: EventListener) -> None:
        last = None
        async with self._request("POST", "/turns", request.to_json()) as response:
            async for line in read_lines(response.body, max_line_bytes=MAX_RESPONSE_BYTES):
                if line:
                    last = Event.from_json(read_stored(line))
                    on_event(last)
            if last is None or last.type not in LAST_EVENTS:
                raise TransportError(gettext("The connection ended in the middle of the turn"))
            if last.type == "turn_failed":
                raise _error_from(dict(last.data))
        if last.type == "turn_aborted":
            raise errors.stopped()

    async def claim(self, conversation_id: str, call_id: str, claim_id: str) -> bool:
        return await self._claim(conversation_id, {"callId": call_id, "claimId": claim_id})

    async def checkpoint(self, conversation_id: str, call_id: str, claim_id: str, checkpoint: Checkpoint) -> bool:
        body = {"callId": call_id, "claimId": claim_id, "checkpoint": checkpoint.to_json()}
        return await self._claim(conversation_id, body)

    async def stop(self, conversation_id: str) -> None:
        await self._ask("POST", _path(conversation_id, "/stop"), {}, bool)

    async def note_undo(self, conversation_id: str, call_ids: Sequence[str]) -> None:
        await self._ask("POST", _path(conversation_id, "/undo"), {"callIds": call_ids}, bool)

    async def reverse(self, conversation_id: str, call_id: str) -> UndoResult:
        return await self._ask("POST", _path(conversation_id, "/reverse"), {"callId": call_id}, _read_undo)

    async def claim_reversal(self, conversation_id: str, call_id: str) -> UndoResult:
        return await self._ask("POST", _path(conversation_id, "/reverse/claim"), {"callId": call_id}, _read_undo)

    async def skip_reversal(self, conversation_id: str, call_id: str) -> None:
        await self._ask("POST", _path(conversation_id, "/reverse/skip"), {"callId": call_id}, bool)

    async def rename(self, conversation_id: str, title: str) -> None:
        await self._ask("POST", _path(conversation_id, "/title"), {"title": title}, bool)

    async def rate(self, conversation_id: str, message_id: str, rating: Rating | None) -> None:
        await self._ask("POST", _path(conversation_id, "/feedback"), {"messageId": message_id, "rating": rating}, bool)

    async def conversations(self) -> list[ConversationSummary]:
        def read(data: object) -> list[ConversationSummary]:
            return list(map(ConversationSummary.from_json, Fields(data, "reply").take("conversations", list)))

        return await self._ask("GET", "/conversations", None, read)

    async def search(self, text: str, conversation_ids: Sequence[str]) -> dict[str, str]:
        body = {"text": text, "conversationIds": conversation_ids}
        return await self._ask("POST", "/search", body, lambda data: Fields(data, "reply").take("excerpts", dict))

    async def load(self, conversation_id: str) -> ConversationView | None:
        return await self._load(_path(conversation_id))

    async def load_window(self, conversation_id: str, window: MessageWindow) -> ConversationView | None:
        end = "" if window.end is None else f"&end={window.end}"
        return await self._load(_path(conversation_id, f"?start={window.start}{end}&limit={window.limit}"))

    async def delete(self, conversation_id: str) -> None:
        await self._ask("DELETE", _path(conversation_id), None, bool)

    async def upload(self, conversation_id: str, name: str, data: bytes) -> Attachment:
        return await self._upload(conversation_id, {"name": name}, data)

    async def upload_any(self, conversation_id: str, name: str, data: bytes) -> Attachment:
        return await self._upload(conversation_id, {"name": name, "anyKind": True}, data)

    async def download(self, conversation_id: str, attachment_id: str) -> bytes:
        async with self._request("GET", _file_path(conversation_id, attachment_id), None) as response:
            return await response.read(MAX_RESPONSE_BYTES)

    async def discard_upload(self, conversation_id: str, attachment_id: str) -> None:
        await self._ask("DELETE", _file_path(conversation_id, attachment_id), None, bool)

    async def query_tables(self, conversation_id: str, sql: str) -> bytes:
        async with self._request("POST", _path(conversation_id, "/tables/query"), {"sql": sql}) as response:
            return await response.read(MAX_RESPONSE_BYTES)

    async def save_table(self, conversation_id: str, name: str | None, table: bytes) -> dict[str, Any]:
        body = {"name": name, "data": await _as_base64(table)}
        return await self._ask("POST", _path(conversation_id, "/tables"), body, dict)

    async def _upload(self, conversation_id: str, fields: dict[str, Any], data: bytes) -> Attachment:
        body = fields | {"data": await _as_base64(data)}
        return await self._ask("POST", _path(conversation_id, "/attachments"), body, Attachment.from_json)

    async def _claim(self, conversation_id: str, body: dict[str, Any]) -> bool:
        path = _path(conversation_id, "/claim")
        return await self._ask("POST", path, body, lambda data: Fields(data, "reply").take("claimed", bool))

    async def _load(self, path: str) -> ConversationView | None:
        with errors.ignoring(errors.NOT_FOUND):
            return await self._ask("GET", path, None, ConversationView.from_json)
        return None

    async def _ask(self, method: str, path: str, body: object, read: Callable[[Any], T]) -> T:
        async with self._request(method, path, body) as response:
            return read(read_stored(await response.text(MAX_RESPONSE_BYTES)))

    @asynccontextmanager
    async def _request(self, method: str, path: str, body: object) -> AsyncIterator[HttpResponse]:
        text = None if body is None else write_stored(body)
        try:
            headers = await read_headers(self._headers) | ({} if text is None else {"content-type": "application/json"})
        except Exception as error:
            raise _network(
                gettext("The request's headers could not be read ({cause})", cause=type(error).__name__)
            ) from error
        if (tag := current_language().tag) and LANGUAGE_HEADER not in map(str.lower, headers):
            headers[LANGUAGE_HEADER] = tag
        watch = _SilenceWatch()
        try:
            url = self._endpoint + path
            async with self._http.stream(method, url, headers=headers, body=text, signal=watch.signal) as response:
                if response.status == 401 or USER_HEADER in response.headers:
                    self._on_user(response.headers.get(USER_HEADER))
                if not response.ok:
                    raise await _refusal(response)
                yield HttpResponse(response.status, response.headers, watch.over(response.body))
        except Aborted:
            raise _network(gettext("The server was silent for {seconds} seconds", seconds=SILENCE_SECONDS)) from None
        except TransportError as error:
            raise _network(str(error)) from error
        except ValueError as error:
            raise _network(gettext("The answer did not come from an assistant server: {cause}", cause=error)) from error
        finally:
            watch.cancel()


class _SilenceWatch:
    def __init__(self) -> None:
        self._controller, self._heard = AbortController(), False
        self.signal = self._controller.signal
        self.cancel = platform.call_later(SILENCE_SECONDS, self._check)

    def _check(self) -> None:
        if self._heard:
            self._heard, self.cancel = False, platform.call_later(SILENCE_SECONDS, self._check)
        else:
            self._controller.abort("timeout")

    async def over(self, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        async for chunk in chunks:
            self._heard = True
            yield chunk


async def _as_base64(data: bytes) -> str:
    """Encoding a large file takes about as long as sending it, so the page gets a turn in between."""
    text = b2a_base64(data, newline=False).decode()
    await asyncio.sleep(0)
    return text


def _path(conversation_id: str, suffix: str = "") -> str:
    return f"/conversations/{check_id('conversationId', conversation_id)}{suffix}"


def _read_undo(data: Any) -> UndoResult:
    Fields(data, "reply").take("undone", list)
    return UndoResult.from_json(data)


def _file_path(conversation_id: str, attachment_id: str) -> str:
    return _path(conversation_id, f"/attachments?id={check_id('the id of a file', attachment_id)}")


def _network(cause: str) -> AssistantError:
    return AssistantError(errors.NETWORK, f"{cause.rstrip('.')}.", retryable=True)


def _error_from(data: object) -> AssistantError:
    fields = Fields(data, "error")
    code, message = fields.take("code", str), fields.take("message", str)
    if not code.startswith("ASSISTANT_"):
        raise ValueError("error.code is not one of ours")
    return AssistantError(code, message, retryable=bool(fields.optional("retryable", bool)))


async def _refusal(response: HttpResponse) -> AssistantError:
    try:
        error = _error_from(jsondata.loads(await response.text(jsondata.MAX_BYTES)))
    except ValueError:
        # A proxy or the host's own middleware answered.
        code, message = _BY_STATUS.get(response.status, (errors.NETWORK, N_("The server answered with HTTP {status}.")))
        error = AssistantError(code, gettext(message, status=response.status), retryable=code == errors.NETWORK)
    # The user can sign in again in another tab.
    return AssistantError(error.code, error.message, retryable=error.retryable or error.code == errors.UNAUTHENTICATED)
