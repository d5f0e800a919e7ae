"""One task, one budget: tokens are charged before a request leaves, and refunded only on evidence.

So requests that run together, or a budget saved in mid-request and restored, cannot spend the same tokens twice.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from pagehand._shared.json_form import json_form
from pagehand.model.usage import as_count


@dataclass(slots=True, kw_only=True)
class RootBudget:
    """The limits of one task, and what it has spent. Requests change it in place."""

    max_requests: int
    max_output_tokens: int
    requests: int = 0
    output_tokens: int = 0

    def __post_init__(self) -> None:
        self.max_requests = require_count("max_requests", self.max_requests)
        self.max_output_tokens = require_count("max_output_tokens", self.max_output_tokens)
        self.requests = require_count("requests", self.requests, minimum=0)
        self.output_tokens = require_count("output_tokens", self.output_tokens, minimum=0)

    to_json = json_form


class RemainingBudget(NamedTuple):
    """What a task may still spend."""

    max_requests: int
    max_output_tokens: int


@dataclass(slots=True, eq=False)
class Grant:
    """The output tokens reserved for one request."""

    max_output_tokens: int
    _budget: RootBudget = field(repr=False)
    _settled: bool = field(default=False, repr=False)


def create_root_budget(*, max_requests: int, max_output_tokens: int) -> RootBudget:
    """A budget with nothing spent. Pass the same one to every request of a task."""
    return RootBudget(max_requests=max_requests, max_output_tokens=max_output_tokens)


def restore_root_budget(value: object) -> RootBudget | None:
    """The budget that `to_json` wrote, with its spending. None if `value` is anything else."""
    if not isinstance(value, dict):
        return None
    try:
        return RootBudget(
            max_requests=value["maxRequests"],
            max_output_tokens=value["maxOutputTokens"],
            requests=value["requests"],
            output_tokens=value["outputTokens"],
        )
    except (KeyError, ValueError):
        return None


def remaining_budget(budget: RootBudget) -> RemainingBudget:
    """The requests and output tokens that are left, never below zero."""
    return RemainingBudget(
        max(0, budget.max_requests - budget.requests), max(0, budget.max_output_tokens - budget.output_tokens)
    )


def reserve_request(budget: RootBudget, max_output_tokens: int) -> Grant | None:
    """Charge one request and up to `max_output_tokens`. None, and no charge, if nothing can be granted."""
    remaining = remaining_budget(budget)
    granted = min(as_count(max_output_tokens) or 0, remaining.max_output_tokens)
    if not granted or not remaining.max_requests:
        return None
    budget.requests += 1
    budget.output_tokens += granted
    return Grant(granted, budget)


def settle_request(budget: RootBudget, grant: Grant, output_tokens: int | None) -> None:
    """Refund what the request did not use. An unknown count refunds nothing, and so does settling again."""
    if grant._budget is not budget:
        raise ValueError("This grant was reserved from another budget; settle it on that one")
    used = as_count(output_tokens)
    if not grant._settled and used is not None:
        budget.output_tokens -= max(0, grant.max_output_tokens - used)
    grant._settled = True


def require_count(name: str, value: object, minimum: int = 1) -> int:
    """The value as a whole number, or a `ValueError` that names the argument."""
    count = as_count(value, minimum)
    if count is None:
        raise ValueError(f"{name} must be a whole number from {minimum} to 2**53 - 1, not {value!r:.40}")
    return count
