"""The rule: a stored reversal runs at most once, newest first, and only where it was recorded.

It is kept in the metadata of its step's result. `reversal` is the part that a page may read: where it runs, when it
expires and, for a page's own, the call. A server tool's call is in `serverReversal`, which no page is ever sent.
Whether a reversal is spent is told by the notes that follow it in the transcript.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from pagehand.actions import ReversalCall
from pagehand.assistant.protocol.fields import has_passed, timestamp
from pagehand.assistant.protocol.records import Message

Place = Literal["page", "server"]

_PRIVATE = "serverReversal"


class StoredReversal(NamedTuple):
    """`call` is None for a server's reversal as a page sees it."""

    call_id: str
    place: Place
    expires_at: str
    call: ReversalCall | None

    @property
    def has_expired(self) -> bool:
        return has_passed(self.expires_at)


def reversal_notes(call: ReversalCall | None, place: Place, ttl_ms: int) -> dict[str, Any]:
    """What to add to the metadata of a step's result."""
    if call is None:
        return {}
    shown = {"place": place, "expiresAt": timestamp(ttl_ms)}
    return {"reversal": shown, _PRIVATE: call.to_json()} if place == "server" else {"reversal": shown | call.to_json()}


def for_the_page(message: Message) -> Message:
    """The message without what must stay on the server."""
    if not message.metadata or _PRIVATE not in message.metadata:
        return message
    return replace(message, metadata={key: value for key, value in message.metadata.items() if key != _PRIVATE})


def unspent_reversals(messages: Sequence[Message], spent: Collection[str | None] = ()) -> Iterator[StoredReversal]:
    """The reversals that nobody has run or begun, newest first. Some may have expired."""
    spent = set(spent)
    for message in reversed(messages):
        if message.role == "system":
            spent.update(message.undone, message.not_undone)
        elif message.role == "tool" and message.tool_call_id not in spent and (found := _read(message)):
            yield found


def _read(result: Message) -> StoredReversal | None:
    metadata = result.metadata or {}
    match metadata.get("reversal"):
        case {"place": "page" | "server" as place, "expiresAt": str(expires_at)} as shown:
            call = shown if place == "page" else metadata.get(_PRIVATE)
            known = call and ReversalCall(call["name"], call["args"], call.get("expect"), call.get("route"))
            return StoredReversal(str(result.tool_call_id), place, expires_at, known or None)
    return None
