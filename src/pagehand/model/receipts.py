"""What a request leaves behind. A receipt is safe to log: no field holds a prompt, a reply or a key."""

from dataclasses import dataclass
from typing import Any, Literal

from pagehand._shared.json_form import json_form

ReceiptOutcome = Literal["completed", "truncated", "cancelled", "timeout", "error"]
OutputFormat = Literal["text", "json-schema"]
DigestUnavailable = Literal["opaque-input", "digest-limit", "non-json-input"]


@dataclass(frozen=True, slots=True)
class Digest:
    """A hash that identifies a request's input or output without showing it."""

    referent: Literal["logical-input.v1", "output-text.utf8.v1"]
    value: str
    algorithm: Literal["sha256"] = "sha256"

    to_json = json_form


@dataclass(frozen=True, slots=True, kw_only=True)
class Provenance:
    """The terms on which a request reached its transport."""

    granted_output_tokens: int
    timeout_ms: int
    finish_reason: str
    prompt_version: str | None = None
    input_digest: Digest | None = None
    input_digest_unavailable: DigestUnavailable | None = None
    output_text_digest: Digest | None = None
    contract_version: str = "ifc-lite.ai.request.v1"

    to_json = json_form


@dataclass(frozen=True, slots=True, kw_only=True)
class Receipt:
    """One request's record. Times are epoch milliseconds, and the counts are the provider's own."""

    id: str
    model: str
    route: str
    started_at: int
    finished_at: int
    outcome: ReceiptOutcome
    input_tokens: int | None = None
    output_tokens: int | None = None
    #: The parts of `input_tokens` that the provider read from its cache, and wrote to it.
    cached_input_tokens: int | None = None
    cache_write_tokens: int | None = None
    output_format: OutputFormat | None = None
    provenance: Provenance | None = None

    @property
    def usage_reported(self) -> bool:
        """Whether the provider gave token counts."""
        return self.output_tokens is not None

    def to_json(self) -> dict[str, Any]:
        return json_form(self) | {"usageReported": self.usage_reported}
