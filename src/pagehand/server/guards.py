"""What a request must pass before it is read: its origin, its type and its size."""

from collections.abc import Collection, Sequence
from typing import Any
from urllib.parse import urlsplit

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from pagehand._shared import jsondata
from pagehand.assistant import AssistantError
from pagehand.assistant._protocol import errors
from pagehand.assistant._protocol.fields import RECORD_DEPTH, write_stored

MAX_BODY_BYTES = 4_000_000

PRIVATE = {"cache-control": "no-store", "x-content-type-options": "nosniff"}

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


class WrongMediaType(AssistantError):
    def __init__(self) -> None:
        super().__init__(errors.BAD_REQUEST, "The request was refused: its Content-Type must be application/json.")


def json_response(data: object, status: int = 200) -> Response:
    return Response(write_stored(data), status, PRIVATE, "application/json")


def error_response(error: AssistantError, status: int | None = None) -> Response:
    usual = 415 if isinstance(error, WrongMediaType) else _STATUSES.get(error.code, 500)
    return json_response(error.to_json(), status or usual)


def checked_origins(origins: Sequence[str]) -> list[str]:
    for origin in [origins] if isinstance(origins, str) else origins:
        parts = urlsplit(origin)
        if isinstance(origins, str) or "*" in origin or origin != f"{parts.scheme}://{parts.netloc}".lower():
            raise ValueError(f"allowed_origins is a list of exact origins like 'https://app.example', not {origin!r}")
    return list(origins)


def check_origin(request: Request, allowed: Collection[str]) -> None:
    """Cookies travel with another site's requests too. A client that sends neither header is no browser."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site is None:
        ours = origin is None or origin.partition("://")[2] == request.headers.get("host")
    else:
        ours = site in ("same-origin", "none")
    if not ours and origin not in allowed:
        raise AssistantError(errors.FORBIDDEN, "The request came from another origin, which is not in allowed_origins.")


async def read_json(request: Request) -> Any:
    """Raises ValueError for a body that is not JSON."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise WrongMediaType
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise AssistantError(
                    errors.TOO_LARGE, f"The body is larger than the limit of {MAX_BODY_BYTES:,} bytes."
                )
        return jsondata.loads(body.decode("utf-8-sig") or "{}", max_bytes=None, max_depth=RECORD_DEPTH)
    except jsondata.JsonError as error:
        raise ValueError(f"the body {error}") from None
    except UnicodeDecodeError:
        raise ValueError("the body is not UTF-8") from None
    except ClientDisconnect:
        raise ValueError("the body was cut off") from None
