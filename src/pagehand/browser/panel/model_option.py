"""The page's `model` option, for an assistant whose turns run in the page."""

from collections.abc import Mapping
from typing import Any

from pagehand._shared.checks import check_keys
from pagehand.assistant import ModelAdapter, TransportModel
from pagehand.browser._adapters.fetch import FetchClient

MODEL_FIELDS = ("base_url", "model", "max_output_tokens", "token_field", "extra_body")


def model_from_option(option: Mapping[str, Any], base_url: str, headers: Any) -> ModelAdapter:
    """The model that the option describes. `base_url` is the option's own, made absolute."""
    from pagehand.model.chat_completions import FlowAiConfig, chat_completions_transport

    check_keys(option, MODEL_FIELDS, "model")
    if not isinstance(option.get("model"), str):
        raise TypeError("model needs the name of a model")
    config = FlowAiConfig(model=option["model"], base_url=base_url)
    wire = {name: option[name] for name in ("token_field", "extra_body") if name in option}
    transport = chat_completions_transport(config, http=FetchClient(), headers=headers, **wire)
    return TransportModel(
        transport, **{name: option[name] for name in ("model", "max_output_tokens") if name in option}
    )
