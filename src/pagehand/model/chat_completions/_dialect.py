"""How one server's Chat Completions differs from the others'.

A known host starts with the right dialect. Behind a proxy the host is unknown, so a refusal has to teach it.
"""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from pagehand.model.transport.endpoint import Host
from pagehand.model.transport.errors import ReportedError

TokenField = Literal["max_tokens", "max_completion_tokens"]

_REFUSED = r"unsupported|not supported|extra_forbidden|not permitted|not allowed|unrecognized|unknown|unexpected"
_REASONING_FIELDS = ("reasoning", "reasoning_content", "reasoning_details")


@dataclass(frozen=True, slots=True, kw_only=True)
class Dialect:
    """What to send, wherever servers disagree."""

    token_field: TokenField = "max_tokens"
    stream_usage: bool = True
    replay_reasoning: bool = True
    #: Mistral takes only call ids of nine letters and digits.
    short_call_ids: bool = False
    #: Gemini wants a thought signature on each reply's first call, even one that another model made.
    signed_calls: bool = False
    #: OpenAI's newer models take tools on this API only while they do not reason.
    no_reasoning_with_tools: bool = False


_HOST_DIALECTS: dict[Host, Dialect] = {
    "openai": Dialect(token_field="max_completion_tokens"),
    "azure": Dialect(token_field="max_completion_tokens"),
    "gemini": Dialect(signed_calls=True),
    "mistral": Dialect(stream_usage=False, short_call_ids=True),
}


def dialect_of(host: Host) -> Dialect:
    """The dialect to begin with."""
    return _HOST_DIALECTS.get(host, Dialect())


def corrected(dialect: Dialect, refusal: ReportedError, sent: dict[str, Any]) -> Dialect | None:
    """The dialect that avoids what the server refused in the body `sent`, or None if it refused something else."""
    changes: dict[str, Any] = {}
    messages = sent["messages"]
    calls = [message["tool_calls"] for message in messages if message.get("tool_calls")]
    # All users share a dialect, and some servers quote what they refuse. So a user's own words must teach nothing.
    quotable = " ".join(str(message.get(key)) for message in messages for key in ("content", "tool_calls")).lower()

    def names(pattern: str) -> bool:
        return refusal.says(pattern) and not re.search(pattern, quotable)

    if refusal.says(_REFUSED):
        if "stream_options" in sent and names("stream_options"):
            changes["stream_usage"] = False
        for field, other in (("max_tokens", "max_completion_tokens"), ("max_completion_tokens", "max_tokens")):
            if field in sent and names(rf"\b{field}\b"):
                changes["token_field"] = other
        if "tools" in sent and "reasoning_effort" not in sent and names("tools with reasoning_effort"):
            changes["no_reasoning_with_tools"] = True
        replayed = {field for message in messages for field in _REASONING_FIELDS if field in message}
        if any(names(rf"\b{field}\b") for field in replayed):
            changes["replay_reasoning"] = False
    if names("length of 9") and not dialect.short_call_ids:
        changes["short_call_ids"] = True
    if names("missing a thought.signature") and any("extra_content" not in first for first, *_ in calls):
        changes["signed_calls"] = True
    return replace(dialect, **changes) if changes else None
