"""A ready model for the assistant from one call."""

from typing import Any

from pagehand.assistant import TransportModel
from pagehand.model import HttpClient
from pagehand.model.apis import create_transport
from pagehand.server.http import HttpxClient

_MODEL_OPTIONS = ("route", "max_output_tokens", "timeout_ms", "max_history_chars", "effort", "show_reasoning")


def connect_model(
    base_url: str, model: str, api_key: str = "", *, http: HttpClient | None = None, **options: Any
) -> TransportModel:
    """The model of this name at `base_url`, over the API that is spoken there. Nothing is sent until a turn needs it.

    `options` are those of `TransportModel` and of `create_transport`, whose `api` overrules the choice of API.
    """
    if not isinstance(model, str) or not model.strip():
        raise ValueError("model must be the name of a model")
    if not isinstance(api_key, str):
        raise TypeError("api_key must be text; leave it out for a server that needs none")
    own = {name: options.pop(name) for name in _MODEL_OPTIONS if name in options}
    transport = create_transport(base_url, http=http or HttpxClient(), api_key=api_key, **options)
    return TransportModel(transport, model=model.strip(), **own)
