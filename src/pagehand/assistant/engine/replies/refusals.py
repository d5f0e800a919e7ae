"""Keeps refused turns from a model, which goes on refusing for as long as one stays in its history."""

from collections.abc import Sequence

from pagehand.assistant.protocol.history import recorded_outcome
from pagehand.assistant.protocol.records import Message

#: The finish reasons with which a model adapter says that the model declined.
REFUSAL_REASONS = ("refusal", "content_filter")


def without_refused_turns(messages: Sequence[Message]) -> list[Message]:
    """Leave out each refused reply, with all that led to it since the user's message, and that message too."""
    kept: list[Message] = []
    turn_start = 0
    for message in messages:
        if message.role == "user":
            turn_start = len(kept)
        if not message.refused:
            kept.append(message)
        elif message is not messages[-1]:  # Otherwise the user is asking for this very turn again.
            kept[turn_start:] = _note_on_calls(kept[turn_start:], message)
    return kept


def _note_on_calls(turn: Sequence[Message], refusal: Message) -> list[Message]:
    """The turn's calls may have changed something, so the model still hears of them."""
    calls = [f"{each.tool_name} ({recorded_outcome(each)['status']})" for each in turn if each.role == "tool"]
    note = f"An earlier request was declined, and is left out. These calls had been made for it: {', '.join(calls)}."
    return [Message(id=refusal.id, role="system", content=note, created_at=refusal.created_at)] if calls else []
