"""The one error that turns, stores and backends raise, and its codes."""

import logging
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from pagehand.messages import N_, gettext, in_place_of

T = TypeVar("T")
logger = logging.getLogger("pagehand")

ABORTED = "ASSISTANT_ABORTED"  # The turn was stopped.
APPROVAL_EXPIRED = "ASSISTANT_APPROVAL_EXPIRED"
APPROVAL_INVALID = "ASSISTANT_APPROVAL_INVALID"  # It is not pending for this owner and conversation.
BAD_REQUEST = "ASSISTANT_BAD_REQUEST"
BUDGET_EXHAUSTED = "ASSISTANT_BUDGET_EXHAUSTED"  # The budget or the rounds are spent, until the next message.
CONFLICT = "ASSISTANT_CONFLICT"  # Another tab or worker came first, or the turn does not wait for this request.
FORBIDDEN = "ASSISTANT_FORBIDDEN"
INTERNAL = "ASSISTANT_INTERNAL"
INTERRUPTED = "ASSISTANT_INTERRUPTED"  # The turn's worker or page went away.
MODEL_FAILED = "ASSISTANT_MODEL_FAILED"
NETWORK = "ASSISTANT_NETWORK"
NEWER_FORMAT = "ASSISTANT_NEWER_FORMAT"  # A newer pagehand wrote the data, which is left untouched.
NOT_FOUND = "ASSISTANT_NOT_FOUND"
RATE_LIMITED = "ASSISTANT_RATE_LIMITED"  # The user has reached the server's limit on messages or tokens.
REFUSED = "ASSISTANT_REFUSED"  # The host's `before_message` refused, in its own words.
STORAGE = "ASSISTANT_STORAGE"
TOO_LARGE = "ASSISTANT_TOO_LARGE"
TOOLS_UNAVAILABLE = "ASSISTANT_TOOLS_UNAVAILABLE"
UNAUTHENTICATED = "ASSISTANT_UNAUTHENTICATED"
UNAVAILABLE = "ASSISTANT_UNAVAILABLE"  # The server is shutting down.


class AssistantError(Exception):
    """An expected failure. `message` is safe to show to the user, and `retryable` says if trying again could help."""

    def __init__(self, code: str, message: str, *, retryable: bool = False) -> None:
        super().__init__(message)
        self.code, self.message, self.retryable = code, message, retryable

    def to_json(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message, "retryable": self.retryable}


class ModelError(AssistantError):
    """What a model adapter raises for a failure whose message the user may read.

    The turn sends the request again by itself, unless `retryable` or `auto_retry` is false. Turn only `auto_retry` off
    for a failure that a person must mend first, such as a wrong key: the user is then still offered Retry.
    """

    def __init__(
        self, message: str, *, retryable: bool = True, retry_after_ms: float | None = None, auto_retry: bool = True
    ) -> None:
        super().__init__(MODEL_FAILED, message, retryable=retryable)
        self.retry_after_ms, self.auto_retry = retry_after_ms, retryable and auto_retry


def as_assistant_error(error: Exception) -> AssistantError:
    """An unexpected error's own words may hold anything, so they go to the log and not to the user."""
    if isinstance(error, AssistantError):
        return error
    logger.error("The assistant failed", exc_info=error)
    return AssistantError(
        INTERNAL, gettext("The assistant failed ({cause}).", cause=type(error).__name__), retryable=True
    )


def bad_request(cause: ValueError | str) -> AssistantError:
    """For a request that no page of ours would send. The cause is for a developer, and stays in English."""
    return AssistantError(BAD_REQUEST, gettext("The request was refused: {cause}.", cause=cause))


def budget_exhausted(rounds: int | None = None) -> AssistantError:
    message = N_("The assistant used up its budget for this message. Send another message to go on.")
    if rounds:
        message = N_("The assistant used up its {rounds} rounds for this message. Send another message to go on.")
    return AssistantError(BUDGET_EXHAUSTED, gettext(message, rounds=rounds))


def not_signed_in() -> AssistantError:
    return AssistantError(UNAUTHENTICATED, gettext("You are not signed in."), retryable=True)


def not_found() -> AssistantError:
    return AssistantError(NOT_FOUND, gettext("There is no such conversation."))


def stopped() -> AssistantError:
    return AssistantError(ABORTED, gettext("The turn was stopped."))


def interrupted() -> AssistantError:
    return AssistantError(INTERRUPTED, gettext("The turn was interrupted before it finished."), retryable=True)


def expired() -> AssistantError:
    return AssistantError(APPROVAL_EXPIRED, gettext("The question has expired, so nothing was run."), retryable=True)


def damaged(cause: Exception) -> AssistantError:
    return AssistantError(STORAGE, gettext("The stored conversation is damaged: {cause}.", cause=cause))


def conflict(message: str | None = None) -> AssistantError:
    changed = gettext("The conversation was changed or deleted elsewhere, perhaps in another tab.")
    return AssistantError(CONFLICT, message or changed)


_STORE_FAULTS = {
    "unavailable": N_("The conversation store is unavailable."),
    "overloaded": N_("The conversation store is overloaded."),
    "silent": N_("The conversation store is not answering."),
    "full": N_("The conversation store is full."),
    "missing": N_("The conversation store is unavailable, because this page has no IndexedDB."),
    "blocked": N_("The conversation store is unavailable, because another tab is holding it up."),
    "refused": N_("The conversation store is unavailable ({cause})."),
    "failed": N_("The conversation store failed ({cause})."),
}


def storage_failure(fault: str, cause: str = "") -> AssistantError:
    return AssistantError(STORAGE, gettext(_STORE_FAULTS[fault], cause=cause), retryable=True)


def newer_format(cause: str) -> AssistantError:
    general = gettext("A newer version of the assistant has stored this. Reload the page.")
    return AssistantError(NEWER_FORMAT, in_place_of(cause, general))


def refuse_newer(name: str, found: int, known: int) -> None:
    if found > known:
        raise newer_format(f"{name} is {found}, and this pagehand reads up to {known}. Upgrade it.")


@contextmanager
def ignoring(*codes: str) -> Iterator[None]:
    """As `contextlib.suppress`, for the errors that have these codes."""
    try:
        yield
    except AssistantError as error:
        if error.code not in codes:
            raise


async def stored(operation: Awaitable[T]) -> T:
    """Await a host's storage or approval adapter. Its own errors may quote a connection string, so they stay causes."""
    try:
        return await operation
    except AssistantError:
        raise
    except Exception as error:
        raise storage_failure("failed", type(error).__name__) from error
