"""What a turn reports as it goes. An event about stored state is sent only once that state is durable."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pagehand.assistant._protocol.errors import refuse_newer
from pagehand.assistant._protocol.fields import Fields, timestamp

PROTOCOL_VERSION = 1

#: A stream that ends without one of these was dropped.
LAST_EVENTS = (
    *("approval_required", "action_required", "turn_paused"),
    *("turn_completed", "turn_failed", "turn_aborted", "input_repeated"),
)


@dataclass(frozen=True, slots=True)
class Event:
    """`data` holds the fields of this type of event, under their JSON names."""

    type: str
    conversation_id: str
    data: Mapping[str, Any] = field(default_factory=dict)
    at: str = field(default_factory=timestamp)

    def to_json(self) -> dict[str, Any]:
        envelope = {"type": self.type, "at": self.at, "conversationId": self.conversation_id}
        return {"protocolVersion": PROTOCOL_VERSION, **envelope, **self.data}

    @classmethod
    def from_json(cls, data: object) -> "Event":
        fields = Fields(data, "event")
        refuse_newer("The event's protocolVersion", fields.take("protocolVersion", int), PROTOCOL_VERSION)
        return cls(fields.take("type", str), fields.take("conversationId", str), fields.rest, fields.take("at", str))


EventListener = Callable[[Event], object]
