"""Token counts as a provider reported them. They are checked, and never estimated."""

from dataclasses import dataclass, field
from typing import Any

from pagehand._shared.jsondata import MAX_SAFE_INTEGER


@dataclass(frozen=True, slots=True)
class TokenUsage:
    """The tokens that one request read and wrote. Two usages are equal if these two totals are."""

    input_tokens: int
    #: This includes reasoning.
    output_tokens: int
    #: The parts of `input_tokens` that the provider read from its cache, and wrote to it, if it says.
    cached_input_tokens: int | None = field(default=None, compare=False)
    cache_write_tokens: int | None = field(default=None, compare=False)


def as_count(value: object, minimum: int = 0) -> int | None:
    """The value as a whole number that JavaScript holds exactly. JSON does not tell 3 from 3.0."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return int(value) if minimum <= value <= MAX_SAFE_INTEGER and value == int(value) else None


def checked_usage(usage: object) -> TokenUsage | None:
    """The usage that a transport reported, or None unless its counts are whole numbers."""
    if not isinstance(usage, TokenUsage):
        return None
    return _usage(usage.input_tokens, usage.output_tokens, usage.cached_input_tokens, usage.cache_write_tokens)


def chat_completions_usage(reply: object) -> TokenUsage | None:
    """Read the usage of a Chat Completions reply or chunk."""
    usage = _field(reply, "usage") or _field(_field(reply, "x_groq"), "usage")
    read, written, total = (as_count(_field(usage, f"{kind}_tokens")) for kind in ("prompt", "completion", "total"))
    if read is None or written is None:
        return None
    # Gemini and xAI leave reasoning out of `completion_tokens`, and count it only in the total.
    written = max(written, (total or 0) - read)
    details = _field(usage, "prompt_tokens_details")
    return _usage(read, written, _field(details, "cached_tokens"), _field(details, "cache_write_tokens"))


def responses_usage(event: object) -> TokenUsage | None:
    """Read the usage of a Responses stream event."""
    usage = _field(_field(event, "response"), "usage")
    details = _field(usage, "input_tokens_details")
    cache = _field(details, "cached_tokens"), _field(details, "cache_write_tokens")
    return _usage(_field(usage, "input_tokens"), _field(usage, "output_tokens"), *cache)


def anthropic_usage(usage: object) -> TokenUsage | None:
    """Read an Anthropic `usage` object, which counts cached input apart from the rest."""
    fresh = as_count(_field(usage, "input_tokens"))
    if fresh is None:
        return None
    cached, stored = (as_count(_field(usage, f"cache_{kind}_input_tokens")) for kind in ("read", "creation"))
    return _usage(fresh + (cached or 0) + (stored or 0), _field(usage, "output_tokens"), cached, stored)


def _usage(input_tokens: object, output_tokens: object, cached: object, stored: object) -> TokenUsage | None:
    read, written = as_count(input_tokens), as_count(output_tokens)
    return None if read is None or written is None else TokenUsage(read, written, as_count(cached), as_count(stored))


def _field(value: object, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else None
