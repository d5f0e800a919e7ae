"""AG-UI's messages, kept as the JSON they travel as. Agents reuse call ids, so a result is matched by its place."""

from collections.abc import Iterator
from typing import Any

from pagehand._shared import jsondata
from pagehand.assistant.protocol.fields import Fields

Wire = dict[str, Any]


def checked_message(data: object) -> Wire:
    """Checks the fields that we read. The rest is the agent's business, and goes back to it as it came."""
    fields = Fields(data, "message")
    fields.take("id", str)
    if fields.take("role", str) == "tool":
        fields.take("toolCallId", str)
    for call in fields.optional("toolCalls", list) or ():
        call_fields = Fields(call, "toolCall")
        call_fields.take("id", str)
        function = Fields(call_fields.take("function", dict), "toolCall.function")
        function.take("name", str)
        function.take("arguments", str)
    message: Wire = jsondata.to_data(data, max_bytes=None)
    return message


def calls_of(message: Wire) -> list[Wire]:
    return message.get("toolCalls") or []


def name_of(call: Wire) -> str:
    name: str = call["function"]["name"]
    return name


def unanswered(messages: list[Wire]) -> Iterator[Wire]:
    """The calls that have no result, oldest first."""
    waiting: dict[str, Wire] = {}
    for message in messages:
        waiting |= {call["id"]: call for call in calls_of(message)}
        if message["role"] == "tool":
            waiting.pop(message["toolCallId"], None)
    return iter(waiting.values())


def add_result(messages: list[Wire], result: Wire) -> None:
    """Directly after its call's message and that message's other results, which is where providers require it."""
    for place in range(len(messages), 0, -1):
        if any(call["id"] == result["toolCallId"] for call in calls_of(messages[place - 1])):
            while place < len(messages) and messages[place]["role"] == "tool":
                place += 1
            messages.insert(place, result)
            return


def text_of(content: object) -> str:
    """Content is text, or a list of parts."""
    if isinstance(content, str):
        return jsondata.mend(content)
    return "" if content is None else jsondata.dumps(content, max_bytes=None)


def with_reasoning_kept(held: list[Wire], snapshot: list[Wire]) -> list[Wire]:
    """The snapshot, with our reasoning messages if it has none. Most agents leave them out, yet need them back.

    Each goes before the reply that followed it. Agents often give messages new ids in a snapshot, so a message that is
    not found by its id is taken to be the next one with its role.
    """
    if any(message["role"] == "reasoning" for message in snapshot):
        return snapshot
    places = {message["id"]: index for index, message in enumerate(snapshot)}
    before: dict[int, list[Wire]] = {}
    place, waiting = 0, list[Wire]()
    for message in held:
        if message["role"] == "reasoning":
            waiting.append(message)
            continue
        is_next = place < len(snapshot) and snapshot[place]["role"] == message["role"]
        found = places.get(message["id"], place if is_next else None)
        before.setdefault(place if found is None else found, []).extend(waiting)
        place, waiting = place if found is None else found + 1, []
    before.setdefault(place, []).extend(waiting)
    merged = [each for index, message in enumerate(snapshot) for each in (*before.get(index, ()), message)]
    return merged + before.get(len(snapshot), [])
