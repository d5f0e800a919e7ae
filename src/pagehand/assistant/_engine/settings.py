"""The parts and limits that a host chooses once, for all its turns."""

from dataclasses import dataclass
from typing import TypedDict

from pagehand.assistant._engine.completion import ModelAdapter
from pagehand.assistant._engine.toolbox import Toolset
from pagehand.assistant._storage.approvals import ApprovalAdapter
from pagehand.assistant._storage.conversations import ConversationStorage
from pagehand.model import RootBudget, create_root_budget

DEFAULT_MAX_REQUESTS = 24
DEFAULT_MAX_OUTPUT_TOKENS = 48_000


class Limits(TypedDict, total=False):
    budget: RootBudget | None
    max_iterations: int
    max_retries: int
    approval_ttl_ms: int
    lease_ms: int


def check_limits(limits: Limits) -> None:
    """Every misspelt argument of an entry point lands among its limits."""
    if unknown := sorted(limits.keys() - Limits.__optional_keys__):
        known = ", ".join(sorted(Limits.__optional_keys__))
        raise TypeError(f"Unknown option {', '.join(map(repr, unknown))}. Beside the named arguments there are {known}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    model: ModelAdapter
    toolset: Toolset
    storage: ConversationStorage
    approvals: ApprovalAdapter
    #: Only its limits are read: each user message gets a new budget like it.
    budget: RootBudget | None = None
    max_iterations: int = 12
    max_retries: int = 2
    approval_ttl_ms: int = 900_000
    lease_ms: int = 15_000

    def __post_init__(self) -> None:
        if not callable(getattr(self.model, "complete", None)):
            raise TypeError("model must have a complete(request) method; wrap a transport in TransportModel")
        if not isinstance(self.budget, RootBudget | None):
            raise TypeError("budget must be made with create_root_budget")
        for name, least in (("max_iterations", 1), ("max_retries", 0), ("approval_ttl_ms", 1), ("lease_ms", 1)):
            if type(getattr(self, name)) is not int or getattr(self, name) < least:
                raise ValueError(f"{name} must be an integer of at least {least}")

    def new_budget(self) -> RootBudget:
        return create_root_budget(
            max_requests=self.budget.max_requests if self.budget else DEFAULT_MAX_REQUESTS,
            max_output_tokens=self.budget.max_output_tokens if self.budget else DEFAULT_MAX_OUTPUT_TOKENS,
        )
