"""The headers of a backend's requests, such as a host's CSRF or login token, and the one that names the user."""

import inspect
from collections.abc import Awaitable, Callable, Mapping

#: Every answer of the server to a signed-in user has their key in this header.
USER_HEADER = "pagehand-user"
#: A page names its `lang` in this one, which CORS always allows. `Accept-Language` is the browser's own.
LANGUAGE_HEADER = "content-language"

#: The headers themselves, or a function, sync or async, that gives them anew for each request.
Headers = Mapping[str, str] | Callable[[], Mapping[str, str] | Awaitable[Mapping[str, str]]] | None


async def read_headers(headers: Headers) -> dict[str, str]:
    given = headers() if callable(headers) else headers
    return dict((await given if inspect.isawaitable(given) else given) or {})
