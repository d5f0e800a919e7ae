"""The host's own headers for a backend's requests, such as a CSRF or login token."""

import inspect
from collections.abc import Awaitable, Callable, Mapping

#: The headers themselves, or a function, sync or async, that gives them anew for each request.
Headers = Mapping[str, str] | Callable[[], Mapping[str, str] | Awaitable[Mapping[str, str]]] | None


async def read_headers(headers: Headers) -> dict[str, str]:
    given = headers() if callable(headers) else headers
    return dict((await given if inspect.isawaitable(given) else given) or {})
