"""The page's `model` option, for an assistant whose turns run in the page."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pagehand._shared.checks import check_keys
from pagehand.browser._adapters.fetch import FetchClient

if TYPE_CHECKING:
    from pagehand.assistant import ModelAdapter

_TRANSPORT_FIELDS = (
    *("api", "extra_body", "token_field", "stream_usage", "replay_reasoning"),
    *("version", "direct_browser_access", "prompt_cache"),
)
_ADAPTER_FIELDS = ("model", "route", "max_output_tokens", "timeout_ms", "max_history_chars", "effort", "show_reasoning")
_LIMIT_FIELDS = (
    "max_iterations",
    "max_retries",
    "approval_ttl_ms",
    "undo_ttl_ms",
    "lease_ms",
    "attachment_quota_bytes",
)
_SWITCHES = ("show_reasoning", "stream_usage", "replay_reasoning", "direct_browser_access", "prompt_cache")
MODEL_FIELDS = ("base_url", *_ADAPTER_FIELDS, *_TRANSPORT_FIELDS, *_LIMIT_FIELDS)


def model_from_option(option: Mapping[str, Any], base_url: str, headers: Any) -> "ModelAdapter":
    """The model that the option describes. `base_url` is the option's own, made absolute."""
    from pagehand.assistant.engine import TransportModel
    from pagehand.model.apis import create_transport

    check_keys(option, MODEL_FIELDS, "model")
    if not isinstance(option.get("model"), str):
        raise TypeError("model needs the name of a model")
    for name, value in _given(option, _SWITCHES).items():
        if not isinstance(value, bool):
            raise TypeError(f"The model's {name} must be true or false")
    transport = create_transport(base_url, http=FetchClient(), headers=headers, **_given(option, _TRANSPORT_FIELDS))
    return TransportModel(transport, **_given(option, _ADAPTER_FIELDS))


def limits_from_option(option: object) -> dict[str, Any]:
    """The limits on a turn that the option sets. A ready model adapter sets none."""
    return _given(option, _LIMIT_FIELDS) if isinstance(option, Mapping) else {}


def _given(option: Mapping[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: option[name] for name in names if option.get(name) is not None}
