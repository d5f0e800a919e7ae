"""Token counts as a provider reported them. They are checked, and never estimated."""

from dataclasses import dataclass
from typing import Any

from pagehand._shared.jsondata import MAX_SAFE_INTEGER


@dataclass(frozen=True, slots=True)
class TokenUsage:
    """The tokens that one request read and wrote."""

    input_tokens: int
    output_tokens: int


def as_count(value: object, minimum: int = 0) -> int | None:
    """The value as a whole number that JavaScript holds exactly. JSON does not tell 3 from 3.0."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return int(value) if minimum <= value <= MAX_SAFE_INTEGER and value == int(value) else None


def checked_usage(usage: object) -> TokenUsage | None:
    """The usage that a transport reported, or None unless its counts are whole numbers."""
    return _usage(usage.input_tokens, usage.output_tokens) if isinstance(usage, TokenUsage) else None


def chat_completions_usage(reply: object) -> TokenUsage | None:
    """Read the usage of a Chat Completions reply or chunk."""
    usage = _field(reply, "usage")
    return _usage(_field(usage, "prompt_tokens"), _field(usage, "completion_tokens"))


def responses_usage(event: object) -> TokenUsage | None:
    """Read the usage of a Responses stream event."""
    usage = _field(_field(event, "response"), "usage")
    return _usage(_field(usage, "input_tokens"), _field(usage, "output_tokens"))


def anthropic_usage(usage: object) -> TokenUsage | None:
    """Read an Anthropic `usage` object, which counts cached input apart from the rest."""
    fresh = as_count(_field(usage, "input_tokens"))
    if fresh is None:
        return None
    cached = sum(as_count(_field(usage, f"cache_{kind}_input_tokens")) or 0 for kind in ("creation", "read"))
    return _usage(fresh + cached, _field(usage, "output_tokens"))


def _usage(input_tokens: object, output_tokens: object) -> TokenUsage | None:
    read, written = as_count(input_tokens), as_count(output_tokens)
    return None if read is None or written is None else TokenUsage(read, written)


def _field(value: object, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else None
