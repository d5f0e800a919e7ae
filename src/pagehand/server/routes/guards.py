"""What a request must pass before a route acts on it: its origin, its type, its size and its shape."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

from pagehand.assistant import AssistantError
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.turn_request import check_id
from pagehand.assistant.protocol.view import MessageWindow
from pagehand.server.routes.answers import HttpRefusal, Incoming
from pagehand.server.routes.body import parse_body
from pagehand.server.threads import compute

T = TypeVar("T")

MAX_BODY_BYTES = 4_000_000
_LARGE_BODY_BYTES = 20_000
_MAX_NUMBER_DIGITS = 15


def checked_origins(origins: Sequence[str]) -> list[str]:
    """Give the host's `allowed_origins` back, or raise ValueError for one that no browser would ever send."""
    for origin in [origins] if isinstance(origins, str) else origins:
        parts = urlsplit(origin)
        if isinstance(origins, str) or "*" in origin or origin != f"{parts.scheme}://{parts.netloc}".lower():
            raise ValueError(f"allowed_origins is a list of exact origins like 'https://app.example', not {origin!r}")
    return list(origins)


def check_origin(headers: Mapping[str, str], allowed: Collection[str]) -> None:
    """Refuse a write from another site, whose requests carry the user's cookies too.

    A client that sends neither of the two headers is no browser, so it has no cookies to be tricked out of.
    """
    site, origin = headers.get("sec-fetch-site"), headers.get("origin")
    if site is None:
        ours = origin is None or origin.partition("://")[2] == headers.get("host")
    else:
        ours = site in ("same-origin", "none")
    if not ours and origin not in allowed:
        raise AssistantError(errors.FORBIDDEN, "The request came from another origin, which is not in allowed_origins.")


async def read_body(request: Incoming, read: Callable[[Any], T], max_bytes: int = MAX_BODY_BYTES) -> T:
    """Give what `read` makes of the request's JSON. A ValueError from it refuses the request."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HttpRefusal(415, "The request was refused: its Content-Type must be application/json.")
    body = bytearray()
    with _refusing():
        async for chunk in request.body:
            body += chunk
            if len(body) > max_bytes:
                message = f"The body is larger than the limit of {max_bytes:,} bytes."
                raise AssistantError(errors.TOO_LARGE, message)
        return await compute(lambda: read(parse_body(body)), is_large=len(body) > _LARGE_BODY_BYTES)


def read_conversation_id(request: Incoming) -> str:
    """The id in the request's path."""
    with _refusing():
        return check_id("the conversation's id", request.conversation_id)


def read_attachment_id(request: Incoming) -> str:
    """The id in the request's query."""
    with _refusing():
        return check_id("the file's id", request.query.get("id"))


def read_window(request: Incoming) -> MessageWindow | None:
    """The part of a conversation that the query asks for, or None for all of it. An empty value counts as absent."""
    given = {name: text for name in ("start", "end", "limit") if (text := request.query.get(name))}
    with _refusing():
        for name, text in given.items():
            if not (text.isascii() and text.isdecimal() and len(text) <= _MAX_NUMBER_DIGITS):
                raise ValueError(f"{name} must be a whole number of at most {_MAX_NUMBER_DIGITS} digits")
        return MessageWindow(**{name: int(text) for name, text in given.items()}) if given else None


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise errors.bad_request(error) from None
