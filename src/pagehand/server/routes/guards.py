"""What a request must pass before a route acts on it: its origin, its type, its size and its shape."""

import json
import json.scanner
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import urlsplit

from pagehand._shared import jsondata
from pagehand.assistant import AssistantError
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.fields import RECORD_DEPTH, Fields
from pagehand.assistant.protocol.turn_request import check_id
from pagehand.assistant.protocol.view import MessageWindow
from pagehand.messages import gettext
from pagehand.server.routes.answers import HttpRefusal, Incoming
from pagehand.server.threads import compute

T = TypeVar("T")

MAX_BODY_BYTES = 4_000_000
#: A megabyte of `[],[],…` has fewer. Many more would make the garbage collector hold up the event loop.
MAX_CONTAINERS = 350_000
_TEXT_OR_OPENING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|([\[{])', re.DOTALL)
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
        raise AssistantError(
            errors.FORBIDDEN, gettext("The request came from another origin, which is not in allowed_origins.")
        )


async def read_body(request: Incoming, read: Callable[[Any], T], max_bytes: int = MAX_BODY_BYTES) -> T:
    """Give what `read` makes of the request's JSON. A ValueError from it refuses the request."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HttpRefusal(415, "The request was refused: its Content-Type must be application/json.")
    body = bytearray()
    with _refusing():
        async for chunk in request.body:
            body += chunk
            if len(body) > max_bytes:
                message = gettext("The body is larger than the limit of {limit:,} bytes.", limit=max_bytes)
                raise AssistantError(errors.TOO_LARGE, message)
        return await compute(lambda: read(_parse(body)), is_large=len(body) > _LARGE_BODY_BYTES)


async def read_fields(request: Incoming, read: Callable[[Fields], T], max_bytes: int = MAX_BODY_BYTES) -> T:
    """As `read_body`, for an object. A field that `read` does not take refuses the request."""

    def read_all(data: object) -> T:
        value = read(fields := Fields(data, "body"))
        fields.refuse_unknown()
        return value

    return await read_body(request, read_all, max_bytes)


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


def _parse(body: bytearray) -> Any:
    """No body at all is `{}`.

    Every body goes to the standard library's parser in Python, which lets the event loop run in between. The C parser
    keeps Python's global lock until it is done, even in a thread, and that can be a large part of a second.
    """
    decoder: Any = json.JSONDecoder()
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        text = body.decode("utf-8-sig") or "{}"
        openings = (match for match in _TEXT_OR_OPENING.finditer(text) if match.lastindex)
        if text.count("[") + text.count("{") > MAX_CONTAINERS and next(islice(openings, MAX_CONTAINERS, None), None):
            message = gettext(
                "The body holds more than the limit of {limit:,} arrays and objects.", limit=MAX_CONTAINERS
            )
            raise AssistantError(errors.TOO_LARGE, message)
        return jsondata.to_data(decoder.decode(text), max_bytes=None, max_depth=RECORD_DEPTH)
    except UnicodeDecodeError:
        raise ValueError("the body is not UTF-8") from None
    except RecursionError:
        raise ValueError(f"the body is nested more than {RECORD_DEPTH} levels deep") from None
    except jsondata.JsonError as error:
        raise ValueError(f"the body {error}") from None
    except ValueError as error:
        raise ValueError(f"the body is not valid JSON ({error})") from None


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise errors.bad_request(error) from None
