"""A request and its answer as plain data, so that the routes need no web framework."""

from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import quote

from pagehand.assistant import AssistantError, AttachedFile, ConversationView, Message
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.fields import write_stored
from pagehand.server.threads import compute

JSON_HEADERS = {"content-type": "application/json", "cache-control": "no-store", "x-content-type-options": "nosniff"}

#: A long conversation is written and sent in pieces of about this many characters.
_PIECE_CHARS = 200_000
#: About what a message's id, time and other fields add to its text.
_MESSAGE_CHARS = 200

_STATUSES = {
    errors.BAD_REQUEST: 400,
    errors.UNAUTHENTICATED: 401,
    errors.FORBIDDEN: 403,
    errors.REFUSED: 403,
    errors.NOT_FOUND: 404,
    errors.APPROVAL_INVALID: 409,
    errors.CONFLICT: 409,
    errors.NEWER_FORMAT: 409,
    errors.TOO_LARGE: 413,
    errors.RATE_LIMITED: 429,
    errors.TOOLS_UNAVAILABLE: 502,
    errors.STORAGE: 503,
    errors.UNAVAILABLE: 503,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Incoming:
    """One HTTP request, as a framework's face hands it to the routes."""

    #: Looked up by lower-case names.
    headers: Mapping[str, str]
    query: Mapping[str, str]
    #: The `{id}` of the route's path, not yet checked.
    conversation_id: str | None
    #: Read only once the user is known. It raises ValueError if the client goes away in the middle.
    body: AsyncIterable[bytes]
    #: Plain or async. Gives the `User` who is asking, or None.
    authenticate: Callable[[], object]


@dataclass(frozen=True, slots=True)
class Answer:
    """What a face must send. It sends each piece of a body that is a generator as soon as that piece comes."""

    status: int
    headers: Mapping[str, str]
    body: bytes | AsyncGenerator[bytes, None]
    #: Returns once the work that the request began has ended. That work goes on if the client leaves.
    afterwards: Callable[[], Awaitable[object]] | None = None


class HttpRefusal(AssistantError):
    """A refusal that names its own HTTP status, and perhaps headers such as `Retry-After`."""

    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__({401: errors.UNAUTHENTICATED, 403: errors.FORBIDDEN}.get(status, errors.BAD_REQUEST), message)
        self.status, self.headers = status, headers or {}


def json_answer(data: object) -> Answer:
    """A successful answer that holds `data`."""
    return Answer(200, JSON_HEADERS, write_stored(data).encode())


def file_answer(file: AttachedFile) -> Answer:
    """A download. Whatever the file holds, no browser shows it as a page of ours, or runs anything in it."""
    media_type = file.attachment.media_type
    headers = {
        **JSON_HEADERS,
        "content-type": f"{media_type}; charset=utf-8" if file.attachment.is_text else media_type,
        "content-disposition": f"attachment; filename*=UTF-8''{quote(file.attachment.name, safe='')}",
        "content-security-policy": "sandbox; default-src 'none'",
    }
    return Answer(200, headers, file.data)


def view_answer(view: ConversationView) -> Answer:
    """A successful answer that holds `view`. A long one is written in a thread, piece by piece as it is sent."""
    messages = view.record.messages
    if _end_of_piece(messages, 0) == len(messages) and sum(message.size for message in messages) < _PIECE_CHARS:
        return json_answer(view.to_json())
    rest = replace(view, record=replace(view.record, messages=[])).to_json()
    head = rest.pop("record")
    del head["messages"]

    async def pieces() -> AsyncGenerator[bytes, None]:
        start, before = 0, b'{"record":{"messages":['
        while start < len(messages):
            end = _end_of_piece(messages, start)
            yield before + await compute(partial(_write_messages, messages[start:end]))
            start, before = end, b","
        yield f"],{write_stored(head)[1:]},{write_stored(rest)[1:]}".encode()

    return Answer(200, JSON_HEADERS, pieces())


def _end_of_piece(messages: list[Message], start: int) -> int:
    end, chars = start, 0
    while end < len(messages) and chars < _PIECE_CHARS:
        chars += messages[end].size + _MESSAGE_CHARS
        end += 1
    return end


def _write_messages(messages: list[Message]) -> bytes:
    return ",".join(write_stored(message.to_json()) for message in messages).encode()


def error_answer(error: AssistantError) -> Answer:
    """The answer that tells a client of `error`, with the HTTP status that fits its code."""
    body = write_stored(error.to_json()).encode()
    if isinstance(error, HttpRefusal):
        return Answer(error.status, {**JSON_HEADERS, **error.headers}, body)
    return Answer(_STATUSES.get(error.code, 500), JSON_HEADERS, body)
