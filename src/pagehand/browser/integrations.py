"""WebMCP and the provider shapes, as JavaScript calls them."""

from collections.abc import Callable
from typing import Any

import js

from pagehand._shared import jsondata
from pagehand._shared.jsondata import JsonText
from pagehand.browser._adapters.webmcp import expose_to_web_mcp
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.values import or_none
from pagehand.providers import MAX_BYTES, to_provider_result, to_provider_tools


def _expose_to_web_mcp(runtime: Any = None) -> Any:
    exposure, owner = expose_to_web_mcp(runtime), Owner()
    owner.on_free(exposure)
    dispose = owner.disposer()
    dispose.supported = exposure.supported
    return dispose


def _wrapped_data(value: Any, subject: str) -> Any:
    """The limits on arguments and results apply to each part of a manifest or a response, and not to the whole."""
    try:
        text = or_none(js.JSON.stringify(value)) or "null"
        return jsondata.loads(text, max_bytes=MAX_BYTES, max_depth=jsondata.MAX_DEPTH + 2)
    except jsondata.JsonError as error:
        raise ValueError(f"{subject} {error}") from None


def _to_provider_tools(provider: Any = None, manifest: Any = None) -> JsonText:
    return JsonText(jsondata.encode(to_provider_tools(provider, _wrapped_data(manifest, "The manifest"))))


def _to_provider_result(provider: Any = None, call_id: Any = None, response: Any = None) -> JsonText:
    return JsonText(jsondata.encode(to_provider_result(provider, call_id, _wrapped_data(response, "The response"))))


METHODS: dict[str, Callable[..., object]] = {
    "exposeToWebMcp": _expose_to_web_mcp,
    "toProviderTools": _to_provider_tools,
    "toProviderResult": _to_provider_result,
}
