"""The limits that a host may set on its turns. Every entry point takes them as keywords."""

from typing import TypedDict

from pagehand._shared.jsondata import MAX_SAFE_INTEGER
from pagehand.model import RootBudget, create_root_budget

#: What one request may write by default. Reasoning counts, and OpenAI advises this much room for it.
DEFAULT_REPLY_TOKENS = 25_000
# However few rounds a host allows, there are requests to spare for retries.
_LEAST_DEFAULT_REQUESTS = 24


class Limits(TypedDict, total=False):
    """After `with_defaults`, every key is there."""

    #: Only its limits are read: each user message gets a new budget like it.
    budget: RootBudget | None
    max_iterations: int
    max_retries: int
    approval_ttl_ms: int
    lease_ms: int
    undo_ttl_ms: int
    #: The most that one user's attached files may take up. Zero turns attachments off.
    attachment_quota_bytes: int


_DEFAULTS = Limits(
    budget=None,
    max_iterations=40,
    max_retries=2,
    approval_ttl_ms=900_000,
    lease_ms=15_000,
    undo_ttl_ms=86_400_000,
    attachment_quota_bytes=100_000_000,
)


def with_defaults(given: Limits) -> Limits:
    """Check the limits, and fill in the rest. Any misspelt argument of an entry point lands here, and is refused."""
    if unknown := sorted(given.keys() - _DEFAULTS.keys()):
        known = ", ".join(sorted(_DEFAULTS))
        raise TypeError(f"Unknown option {', '.join(map(repr, unknown))}. Beside the named arguments there are {known}")
    if not isinstance(given.get("budget"), RootBudget | None):
        raise TypeError("budget must be made with create_root_budget")
    for name, value in given.items():
        least = 0 if name in ("max_retries", "attachment_quota_bytes") else 1
        if name != "budget" and (type(value) is not int or value < least):
            raise ValueError(f"{name} must be an integer of at least {least}")
    return _DEFAULTS | given


def new_budget(limits: Limits, reply_tokens: int = 0) -> RootBudget:
    """The budget for one user message. `reply_tokens` is the most that the model may write in one request.

    The default lets every round be sent twice and write its fill, so it is the limit on rounds that ends a long task.
    That matters with a server that reports no usage, where each request is charged its whole grant.
    """
    if like := limits["budget"]:
        return create_root_budget(max_requests=like.max_requests, max_output_tokens=like.max_output_tokens)
    rounds = limits["max_iterations"]
    return create_root_budget(
        max_requests=min(max(2 * rounds, _LEAST_DEFAULT_REQUESTS), MAX_SAFE_INTEGER),
        max_output_tokens=min(
            (rounds + limits["max_retries"]) * max(reply_tokens, DEFAULT_REPLY_TOKENS), MAX_SAFE_INTEGER
        ),
    )
