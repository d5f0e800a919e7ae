"""A request and its answer as plain data, so that the routes need no web framework."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Mapping
from dataclasses import dataclass

from pagehand.assistant import AssistantError
from pagehand.assistant._protocol import errors
from pagehand.assistant._protocol.fields import write_stored

#: Every answer to a signed-in user carries that user's key in this header.
USER_HEADER = "pagehand-user"

JSON_HEADERS = {"content-type": "application/json", "cache-control": "no-store", "x-content-type-options": "nosniff"}

_STATUSES = {
    errors.BAD_REQUEST: 400,
    errors.UNAUTHENTICATED: 401,
    errors.FORBIDDEN: 403,
    errors.NOT_FOUND: 404,
    errors.APPROVAL_INVALID: 409,
    errors.CONFLICT: 409,
    errors.NEWER_FORMAT: 409,
    errors.TOO_LARGE: 413,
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
    #: Gives the `User` who is asking, or None.
    authenticate: Callable[[], Awaitable[object]]


@dataclass(frozen=True, slots=True)
class Answer:
    """What a face must send. It sends each piece of a body that is a generator as soon as that piece comes."""

    status: int
    headers: Mapping[str, str]
    body: bytes | AsyncGenerator[bytes, None]
    #: The turn that the body reports. It goes on if the client leaves.
    turn: asyncio.Task[object] | None = None


class HttpRefusal(AssistantError):
    """A refusal that names its own HTTP status, and perhaps headers such as `Retry-After`."""

    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__({401: errors.UNAUTHENTICATED, 403: errors.FORBIDDEN}.get(status, errors.BAD_REQUEST), message)
        self.status, self.headers = status, headers or {}


def json_answer(data: object) -> Answer:
    """A successful answer that holds `data`."""
    return Answer(200, JSON_HEADERS, write_stored(data).encode())


def error_answer(error: AssistantError) -> Answer:
    """The answer that tells a client of `error`, with the HTTP status that fits its code."""
    body = write_stored(error.to_json()).encode()
    if isinstance(error, HttpRefusal):
        return Answer(error.status, {**JSON_HEADERS, **error.headers}, body)
    return Answer(_STATUSES.get(error.code, 500), JSON_HEADERS, body)
