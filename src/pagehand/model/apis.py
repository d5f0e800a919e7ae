"""Chooses a transport from a base URL, so that one set of options reaches every provider."""

from collections.abc import Mapping
from typing import Any, get_args

from pagehand.model.http import HttpClient
from pagehand.model.transport.base import Headers, ProviderTransport
from pagehand.model.transport.config import FlowAiConfig
from pagehand.model.transport.endpoint import Api, Endpoint

__all__ = ["Api", "create_transport"]

_OPTIONS: dict[Api, tuple[str, ...]] = {
    "chat-completions": ("token_field", "stream_usage", "replay_reasoning", "structured_output"),
    "responses": ("replay_reasoning",),
    "anthropic": ("version", "direct_browser_access", "prompt_cache"),
}


def create_transport(
    base_url: str,
    *,
    http: HttpClient,
    api_key: str = "",
    api: Api | None = None,
    headers: Headers | None = None,
    extra_body: Mapping[str, Any] | None = None,
    **options: Any,
) -> ProviderTransport:
    """The transport for the API at `base_url`. `options` are those of that API's own transport.

    Without `api`, OpenAI's and Azure OpenAI's hosts get Responses, Anthropic's gets Messages, and any other gets Chat
    Completions. A URL that ends in an API's route gets that API, and Azure's `/openai/deployments/NAME` gets Chat
    Completions.

    `headers` may be a function, which is read for each request. `extra_body` adds fields to the request, but cannot set
    its model, messages, tools or token limit. These `options` are for servers that differ:

    - `token_field` names the token limit, and `stream_usage=False` leaves out `stream_options` (Chat Completions).
    - `structured_output=True` sends an output schema as `response_format` (Chat Completions).
    - `replay_reasoning=False` sends no reasoning back (Chat Completions and Responses).
    - `version`, `prompt_cache=False` and `direct_browser_access=True` are Anthropic's.

    Chat Completions also learns from a server that refuses a field: that request fails with the cause
    "unsupported-field", and later ones are written as the server wants.
    """
    if api is None:
        api = Endpoint(base_url).likely_api
        if api == "responses" and options.keys() & {"token_field", "stream_usage"}:
            api = "chat-completions"  # These options mean nothing elsewhere, and such hosts speak both.
    if api not in get_args(Api):
        raise ValueError(f"api must be one of {', '.join(get_args(Api))}, not {api!r:.40}")
    if unknown := sorted(options.keys() - _OPTIONS[api]):
        raise TypeError(f"The {api} API has no option {', '.join(unknown)}. Its own are {', '.join(_OPTIONS[api])}")
    options |= {"http": http, "headers": headers, "extra_body": extra_body}
    # Each transport is imported only when it is used, since a page pays for every module that it loads.
    if api == "anthropic":
        from pagehand.model.anthropic import anthropic_transport

        return anthropic_transport(base_url=base_url, api_key=api_key, **options)
    if api == "responses":
        from pagehand.model.responses import responses_transport

        return responses_transport(base_url=base_url, api_key=api_key, **options)
    from pagehand.model.chat_completions import chat_completions_transport

    structured = options.pop("structured_output", False)
    config = FlowAiConfig(model="", base_url=base_url, api_key=api_key, structured_output=structured)
    return chat_completions_transport(config, **options)
