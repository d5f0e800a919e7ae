"""The rule of a transcript: every call has exactly one result, directly after its message and in its order."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from pagehand._shared import jsondata
from pagehand._shared.ids import new_id
from pagehand.assistant.protocol.fields import present
from pagehand.assistant.protocol.records import Message, ToolCall
from pagehand.gate.refusals import Refusal

#: How a call ended. "declined" is the user's own no. "answered" is a result that another program stored, which does
#: not say how the call went.
OutcomeStatus = Literal["ok", "declined", "failed", "not_run", "unknown", "answered"]


class Cause(NamedTuple):
    """Why calls are closed with no result of their own. `because` completes a sentence for the model."""

    reason: str
    because: str


EXPIRED = Cause("expired", "its question expired before the user approved it")
FAILED = Cause("failed", "the turn failed")
INTERRUPTED = Cause("interrupted", "the turn was interrupted")
SKIPPED = Cause("skipped", "an earlier call of this reply did not succeed")
STOPPED = Cause("stopped", "the user stopped the turn")
SUPERSEDED = Cause("superseded", "the user wrote a new message instead")
TRUNCATED = Cause("truncated", "the reply that held it was cut off at the token limit")


class Outcome(NamedTuple):
    """How a call ended. `content` is for the model; `status` and `reason` are for the user."""

    status: OutcomeStatus
    content: str
    reason: str | None = None

    @classmethod
    def error(cls, status: OutcomeStatus, reason: str, message: str, **details: Any) -> "Outcome":
        content = {"ok": False, "status": status, "reason": reason, "message": message, **present(**details)}
        return cls(status, jsondata.dumps(content), reason)

    @property
    def halts_reply(self) -> bool:
        """The model planned its later calls for a state that this one did not bring about. A user's no is their own."""
        return self.status in ("failed", "not_run", "unknown")


def not_run(reason: str, because: str) -> Outcome:
    return Outcome.error("not_run", reason, f"This call was not run, because {because}. Nothing was changed by it.")


def unknown(reason: str, because: str, progress: str | None = None) -> Outcome:
    advice = "It may have taken effect, in whole or in part. Check the current state before you repeat it."
    message = f"Outcome unknown: this call was started, but {because}. {advice}"
    return Outcome.error("unknown", reason, message, progress=progress)


def refused(call: ToolCall, refusal: Refusal) -> Outcome:
    """The gate did not let the call through."""
    return Outcome.error("not_run", refusal.kind, refusal.message(call.name[:64]), detail=refusal.detail)


def result_message(
    call: ToolCall, outcome: Outcome, label: str | None = None, notes: Mapping[str, Any] | None = None
) -> Message:
    """`notes` go into the metadata: the step's `durationMs`, its reversal, and the user's `editedArguments`."""
    content, edited = outcome.content, (notes or {}).get("editedArguments")
    if edited is not None and outcome.status in ("ok", "failed", "unknown"):
        content = f"{_edit_notice(edited)}{content}}}"
    return Message(
        id=new_id("msg_"),
        role="tool",
        content=content,
        tool_call_id=call.id,
        tool_name=call.name,
        metadata={"outcome": present(status=outcome.status, reason=outcome.reason, label=label), **(notes or {})},
    )


def plain_result(result: Message) -> str:
    """A result's content without the notice that tells the model of the user's edit."""
    edited = (result.metadata or {}).get("editedArguments")
    is_wrapped = edited is not None and result.content.startswith(notice := _edit_notice(edited))
    return result.content[len(notice) : -1] if is_wrapped else result.content


def _edit_notice(edited: object) -> str:
    """The start of a JSON object, which the result and a brace complete."""
    told = jsondata.encode({"note": "The user edited this call. It ran with these arguments.", "arguments": edited})
    return f'{told[:-1]},"result":'


def recorded_outcome(result: Message) -> dict[str, Any]:
    """`{status, reason?, label?}`. Another program's results say only that the call was answered."""
    outcome = (result.metadata or {}).get("outcome")
    return outcome if isinstance(outcome, dict) and "status" in outcome else {"status": "answered"}


def user_reason(result: Message) -> str | None:
    """Why the user declined the call, if they said."""
    with suppress(jsondata.JsonError):
        if isinstance(told := jsondata.loads(result.content), dict) and isinstance(told.get("userReason"), str):
            return str(told["userReason"])
    return None


def with_results(messages: Sequence[Message], index: int) -> Iterator[tuple[ToolCall, Message | None]]:
    """Each call of the message at `index`, with its result. Older records repeat ids, so a result serves once."""
    results = []
    for position in range(index + 1, len(messages)):
        if messages[position].role == "assistant":
            break
        if messages[position].role == "tool":
            results.append(messages[position])
    for call in messages[index].tool_calls or ():
        found = next((place for place, result in enumerate(results) if result.tool_call_id == call.id), None)
        yield call, None if found is None else results.pop(found)


def last_reply_index(messages: Sequence[Message]) -> int | None:
    """Where the reply is that the transcript ends with, not counting its results."""
    for index in range(len(messages) - 1, -1, -1):
        if messages[index].role != "tool":
            return index if messages[index].role == "assistant" else None
    return None


def open_calls(messages: Sequence[Message]) -> list[ToolCall]:
    """The calls of the last reply that have no result yet."""
    index = last_reply_index(messages)
    return [] if index is None else [call for call, result in with_results(messages, index) if result is None]


def well_formed(messages: Sequence[Message]) -> list[Message]:
    """The history as a model may see it, whatever program wrote the record. The record itself is left alone."""
    history: list[Message] = []
    for index, message in enumerate(messages):
        if message.role == "tool":
            continue
        if message.tool_calls:
            history.append(message)
            for call, result in with_results(messages, index):
                history.append(result or result_message(call, unknown("interrupted", "no result was recorded")))
        elif not message.incomplete or (index + 1 < len(messages) and messages[index + 1].role == "user"):
            # A cut-off reply that is being retried is left out, or the model would take it as its own last word.
            history.append(message)
    return history
