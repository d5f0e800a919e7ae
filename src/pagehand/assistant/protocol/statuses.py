"""The rule: a turn's status changes only as the table below allows.

Tabs, workers and retries race each other, and the stored status is all that they share. So nobody assigns a status.
Code says what happened, and `next_status` gives the status that follows, or refuses. That is why a finished turn cannot
be retried, and why nothing but the user's own message or Retry can start a stopped turn again.

The table does not say who may write. The record's revision settles that, in `engine/turns/writer.py`.
"""

from typing import Literal

from pagehand.assistant.protocol.errors import conflict
from pagehand.messages import in_place_of

#: What is stored. A conversation that has had no turn has no status, which is None in the table.
TurnStatus = Literal["running", "approval_required", "action_required", "paused", "completed", "failed", "aborted"]

#: What a reader is told. The two extra statuses are not stored, because whoever should have stored them is gone:
#: "interrupted" is a running turn that lost its worker, and "abandoned" is a claimed page call that lost its tab.
ViewStatus = Literal[TurnStatus, "interrupted", "abandoned"]

#: The four things that a page can ask of a turn, and "carry_on", which is a retry that no user asked for.
Request = Literal["message", "decision", "result", "retry", "carry_on"]
#: The ways in which the engine's work on a request ends.
Ending = Literal["ask_user", "offer_call", "pause", "complete", "fail", "stop", "interrupt"]

TRANSITIONS: dict[TurnStatus | None, dict[Request | Ending, TurnStatus]] = {
    None: {"message": "running", "decision": "running", "retry": "running"},
    "running": {
        "ask_user": "approval_required",
        "offer_call": "action_required",
        "pause": "paused",
        "complete": "completed",
        "fail": "failed",
        "stop": "aborted",
        "interrupt": "running",
        # These take over from a worker that is gone. While it still holds its lease, the writer refuses them.
        "message": "running",
        "decision": "running",
        "retry": "running",
    },
    "approval_required": {"decision": "running", "message": "running", "retry": "running", "stop": "aborted"},
    "action_required": {
        "result": "running",
        "message": "running",
        "retry": "running",
        "carry_on": "running",
        "stop": "aborted",
    },
    "paused": {"carry_on": "running", "message": "running", "retry": "running", "stop": "aborted"},
    "completed": {"message": "running"},
    "failed": {"message": "running", "retry": "running"},
    "aborted": {"message": "running", "retry": "running"},
}

#: In these, the turn is over: nobody is working on it, and it waits for nothing.
OVER: tuple[ViewStatus, ...] = ("completed", "failed", "aborted", "interrupted")


def allows(status: TurnStatus | None, change: Request | Ending) -> bool:
    return change in TRANSITIONS[status]


def next_status(status: TurnStatus | None, change: Request | Ending) -> TurnStatus:
    """Raises AssistantError with the conflict code if the table has no such step."""
    if not allows(status, change):
        cause = f"The turn is {status or 'new'}, so there is nothing to {change.replace('_', ' ')}."
        raise conflict(in_place_of(cause, conflict().message))
    return TRANSITIONS[status][change]


def read_status(stored: object) -> TurnStatus | None:
    """Another program may have stored a status of its own. We take its turn for one that has not finished."""
    return next((status for status in TRANSITIONS if status == stored), "running")
