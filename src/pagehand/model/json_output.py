"""A model's reply as one whole, bounded JSON value. Nothing is repaired, and nothing is picked out of prose."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from pagehand._shared import jsondata
from pagehand.model._digest import utf16_length
from pagehand.model.budget import require_count

#: No parser here is given anything deeper, whatever the caller's limits.
MAX_NESTING = 128

_FENCE = re.compile(r"```(?:json)?[ \t]*\r?\n(.*)\n```", re.DOTALL)
_PROTOTYPE_KEYS = ("__proto__", "constructor", "prototype")
# What JavaScript's trim() removes, which is not what str.strip() does.
_WHITESPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))


@dataclass(frozen=True, slots=True, kw_only=True)
class JsonOutputLimits:
    """The most characters, levels of nesting and values that `parse_json_output` accepts."""

    max_chars: int
    max_depth: int
    max_nodes: int

    def __post_init__(self) -> None:
        require_count("max_chars", self.max_chars)
        require_count("max_nodes", self.max_nodes)
        if require_count("max_depth", self.max_depth, minimum=0) > MAX_NESTING:
            raise ValueError(f"max_depth can be at most {MAX_NESTING}")


@dataclass(frozen=True, slots=True)
class JsonAccepted:
    """The reply was one JSON value within the limits."""

    value: Any
    ok: Literal[True] = field(default=True, init=False, repr=False)


@dataclass(frozen=True, slots=True)
class JsonRefused:
    """Why the reply was not accepted. The message is fit to send back to the model."""

    reason: Literal["truncated", "too-large", "not-json", "too-many-values", "too-deep", "forbidden-key"]
    message: str
    ok: Literal[False] = field(default=False, init=False, repr=False)


_DEFAULT_LIMITS = JsonOutputLimits(max_chars=48_000, max_depth=8, max_nodes=20_000)


def parse_json_output(
    text: str, limits: JsonOutputLimits = _DEFAULT_LIMITS, truncated: bool = False
) -> JsonAccepted | JsonRefused:
    """Parse a reply that is one JSON value, bare or in one code fence."""
    if truncated:
        return JsonRefused("truncated", "The reply was cut off at the token limit")
    if longer_than(text, limits.max_chars):
        return JsonRefused("too-large", f"The reply is longer than {limits.max_chars:,} characters")
    text = trim(text)
    fenced = _FENCE.fullmatch(text)
    try:
        value = jsondata.loads(fenced[1] if fenced else text, max_bytes=None, max_depth=MAX_NESTING)
    except jsondata.JsonError as error:
        return _too_deep(limits) if error.fault == "too-deep" else JsonRefused("not-json", f"The reply {error}")
    return _inspect(value, limits) or JsonAccepted(value)


def trim(text: str) -> str:
    """Remove the whitespace that JavaScript's `trim()` removes."""
    return text.strip(_WHITESPACE)


def longer_than(text: str, units: int) -> bool:
    """Lengths are in UTF-16 units, so that a JavaScript host draws the same line."""
    return len(text) > units or utf16_length(text) > units


def _inspect(root: Any, limits: JsonOutputLimits) -> JsonRefused | None:
    pending, nodes = [(root, 1)], 0
    while pending:
        value, depth = pending.pop()
        nodes += 1
        if nodes > limits.max_nodes:
            return JsonRefused("too-many-values", f"The reply holds more than {limits.max_nodes:,} values")
        if not isinstance(value, dict | list):
            continue
        if depth > limits.max_depth:
            return _too_deep(limits)
        if isinstance(value, dict):
            for key in _PROTOTYPE_KEYS:
                if key in value:
                    return JsonRefused("forbidden-key", f'The reply uses the forbidden key "{key}"')
            value = value.values()
        pending += [(child, depth + 1) for child in value]
    return None


def _too_deep(limits: JsonOutputLimits) -> JsonRefused:
    return JsonRefused("too-deep", f"The reply is nested more than {limits.max_depth} levels deep")
