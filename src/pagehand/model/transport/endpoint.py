"""What a base URL says about the server behind it."""

import re
from typing import Literal
from urllib.parse import parse_qsl, urlsplit

Api = Literal["chat-completions", "responses", "anthropic"]
Host = Literal["openai", "azure", "anthropic", "gemini", "mistral", "other"]

_HOST_NAMES: dict[Host, str] = {
    "openai": r"([\w-]+\.)?api\.openai\.com",
    "azure": r".+\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)",
    "anthropic": r"api\.anthropic\.com",
    "gemini": r"generativelanguage\.googleapis\.com",
    "mistral": r"(api|codestral)\.mistral\.ai",
}
_ROUTES: dict[Api, str] = {"chat-completions": "/chat/completions", "responses": "/responses", "anthropic": "/messages"}
_AZURE_DEPLOYMENT = re.compile(r"(?<=/openai)/deployments/[^/]+$")


class Endpoint:
    """A base URL, taken apart. It may be a route's whole URL, which is what Azure's portal gives to copy."""

    def __init__(self, base_url: str) -> None:
        address, _, self._query = base_url.strip().partition("?")
        if not address.lower().startswith(("http://", "https://", "/")):
            raise ValueError("base_url must start with https:// or http://, or in a page with /")
        address = address.rstrip("/")
        self._named_api = next((api for api, route in _ROUTES.items() if address.endswith(route)), None)
        self._base = address.removesuffix(_ROUTES[self._named_api]) if self._named_api else address
        parts = urlsplit(self._base)
        self._hostname, self._path = parts.hostname or "", parts.path
        self._is_deployment = bool(_AZURE_DEPLOYMENT.search(self._base))
        known = (host for host, pattern in _HOST_NAMES.items() if re.fullmatch(pattern, self._hostname))
        self.host: Host = "azure" if self._is_deployment else next(known, "other")
        #: A password, and query values that are long enough to be keys.
        self.secrets = [parts.password or "", *(value for _, value in parse_qsl(self._query) if len(value) >= 20)]

    @property
    def likely_api(self) -> Api:
        """The API that the URL settles. Where it settles none, Chat Completions, which most servers speak."""
        if self._named_api:
            return self._named_api
        if self.host == "anthropic" or (self.host == "azure" and self._path.startswith("/anthropic")):
            return "anthropic"
        # Azure's other hosts also serve models of other makers, and those have no Responses API.
        if self.host == "openai" or (".openai.azure." in self._hostname and not self._is_deployment):
            return "responses"
        return "chat-completions"

    def url(self, api: Api) -> str:
        """Where that API's requests go."""
        base = self._base
        if api == "anthropic":
            base += "" if self._named_api or base.endswith("/v1") else "/v1"
        elif not self._path and self.host in ("openai", "azure"):
            base += "/v1" if self.host == "openai" else "/openai/v1"
        elif api == "responses":
            base = _AZURE_DEPLOYMENT.sub("", base)  # This API takes the deployment's name as its model.
        return base + _ROUTES[api] + (f"?{self._query}" if self._query else "")

    def shown_url(self, api: Api) -> str:
        """The URL for an error message: without its query and its user, where a key may be."""
        return re.sub(r"(?<=://)[^/]*@", "", self.url(api).partition("?")[0])

    def key_header(self, api_key: str) -> dict[str, str]:
        """The header that carries the key. On all but its `/v1` routes, Azure reads a bearer as an Entra token."""
        if not api_key:
            return {}
        is_entra_token = api_key.startswith("eyJ") and api_key.count(".") == 2
        if self.host == "azure" and self._path.startswith("/anthropic") and not is_entra_token:
            return {"x-api-key": api_key}
        if self.host == "azure" and self._path and not self._path.endswith("/v1") and not is_entra_token:
            return {"api-key": api_key}
        return {"authorization": f"Bearer {api_key}"}
