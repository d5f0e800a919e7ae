"""What a turn reports as it goes. An event about stored state is sent only once that state is durable."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, cast, get_args

from pagehand.assistant.protocol.errors import refuse_newer
from pagehand.assistant.protocol.fields import Fields, timestamp

PROTOCOL_VERSION = 1

# The comment beside a type names the fields of its `data`.

#: Each request ends with exactly one of these. A stream that ends without one was dropped.
LastEventType = Literal[
    "approval_required",  # approvalId, callId, toolName, expiresAt
    "action_required",  # callId, name, args
    "turn_paused",
    "turn_completed",
    "turn_failed",  # code, message, retryable
    "turn_aborted",
    "input_repeated",  # messageId. That message was stored before, so this is the only event.
]
Rating = Literal["up", "down"]
EventType = Literal[
    "turn_started",  # The request was accepted and stored.
    "message_saved",  # message
    "text_delta",  # delta
    "reasoning_delta",  # delta. It is sent only for a request with `reasoning: true`.
    "retry",  # attempt, message, waitMs. The next `text_delta` starts the text anew.
    "receipt",  # receipt, and the conversation's total usage
    "tool_started",  # callId, toolName, label
    "tool_completed",  # callId, toolName, status
    "tool_failed",  # callId, toolName, status
    "approval_rejected",  # approvalId, callId, toolName
    "approval_edited",  # approvalId, callId, toolName, arguments
    # Only a host's `on_event` hears these four.
    "undo_started",  # callId, toolName
    "undo_completed",  # callId, toolName
    "undo_failed",  # callId, toolName, reason
    "feedback",  # messageId, rating
    LastEventType,
]
LAST_EVENTS: tuple[LastEventType, ...] = get_args(LastEventType)


@dataclass(frozen=True, slots=True)
class Event:
    """One thing that happened in a turn. `data` holds the fields of this type of event, under their JSON names."""

    type: EventType
    conversation_id: str
    data: Mapping[str, Any] = field(default_factory=dict)
    at: str = field(default_factory=timestamp)

    def to_json(self) -> dict[str, Any]:
        envelope = {"type": self.type, "at": self.at, "conversationId": self.conversation_id}
        return {"protocolVersion": PROTOCOL_VERSION, **envelope, **self.data}

    @classmethod
    def from_json(cls, data: object) -> "Event":
        """A type that we do not know is kept, for the listener to ignore."""
        fields = Fields(data, "event")
        refuse_newer("The event's protocolVersion", fields.take("protocolVersion", int), PROTOCOL_VERSION)
        kind = cast(EventType, fields.take("type", str))
        return cls(kind, fields.take("conversationId", str), fields.rest, fields.take("at", str))


EventListener = Callable[[Event], object]
