"""The one error that turns, stores and backends raise, and its codes."""

from collections.abc import Awaitable
from typing import Any, TypeVar

T = TypeVar("T")

ABORTED = "ASSISTANT_ABORTED"
APPROVAL_EXPIRED = "ASSISTANT_APPROVAL_EXPIRED"
APPROVAL_INVALID = "ASSISTANT_APPROVAL_INVALID"
BAD_REQUEST = "ASSISTANT_BAD_REQUEST"
BUDGET_EXHAUSTED = "ASSISTANT_BUDGET_EXHAUSTED"
CONFLICT = "ASSISTANT_CONFLICT"
FORBIDDEN = "ASSISTANT_FORBIDDEN"
INTERNAL = "ASSISTANT_INTERNAL"
INTERRUPTED = "ASSISTANT_INTERRUPTED"
MODEL_FAILED = "ASSISTANT_MODEL_FAILED"
NETWORK = "ASSISTANT_NETWORK"
NEWER_FORMAT = "ASSISTANT_NEWER_FORMAT"
NOT_FOUND = "ASSISTANT_NOT_FOUND"
STORAGE = "ASSISTANT_STORAGE"
TOO_LARGE = "ASSISTANT_TOO_LARGE"
TOOLS_UNAVAILABLE = "ASSISTANT_TOOLS_UNAVAILABLE"
UNAUTHENTICATED = "ASSISTANT_UNAUTHENTICATED"


class AssistantError(Exception):
    """`message` is safe to show to the user. `retryable` says whether trying again could help."""

    def __init__(self, code: str, message: str, *, retryable: bool = False) -> None:
        super().__init__(message)
        self.code, self.message, self.retryable = code, message, retryable

    def to_json(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message, "retryable": self.retryable}


def conflict(
    message: str = "The conversation was changed or deleted elsewhere, perhaps in another tab.",
) -> AssistantError:
    return AssistantError(CONFLICT, message)


def storage_failure(cause: str) -> AssistantError:
    return AssistantError(STORAGE, f"The conversation store {cause}.", retryable=True)


def refuse_newer(name: str, found: int, known: int) -> None:
    if found > known:
        raise AssistantError(NEWER_FORMAT, f"{name} is {found}, and this pagehand reads up to {known}. Upgrade it.")


async def stored(operation: Awaitable[T]) -> T:
    """Await a host's storage or approval adapter. Its own errors may quote a connection string, so they stay causes."""
    try:
        return await operation
    except AssistantError:
        raise
    except Exception as error:
        raise storage_failure(f"failed ({type(error).__name__})") from error
