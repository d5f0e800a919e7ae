"""Lets a database store a conversation as a small head and a log of messages, so a round's cost ignores its length.

A log only ever grows; a history that was edited gets a new log. So what was read from a log stays true whoever
writes next, and only the messages past it need reading. A revision reads `LOG.LENGTH.NONCE`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from pagehand._shared.ids import new_id
from pagehand.assistant._protocol.errors import damaged
from pagehand.assistant._protocol.fields import read_stored, write_stored
from pagehand.assistant._protocol.records import ConversationRecord, Message

_MAX_CACHED_CHARS = 16_000_000


class Position(NamedTuple):
    log: str
    length: int

    @classmethod
    def of(cls, revision: str) -> "Position":
        log, _, rest = revision.partition(".")
        length = rest.partition(".")[0]
        # A caller may hand us any text as the revision it expects. That one simply matches nothing.
        return cls(log, int(length) if length.isdecimal() else 0)


class Known(NamedTuple):
    """The start of a log, as already read or written."""

    messages: list[Message]
    chars: int


@dataclass(frozen=True, slots=True)
class Write:
    """In one transaction: swap the head, drop `replaced_log` if any, and add `texts` to `log` from `start` on."""

    revision: str
    head: str
    log: str
    start: int
    texts: list[str]
    replaced_log: str | None
    known: Known


class MessageLogs:
    """Remembers the logs used most lately."""

    def __init__(self) -> None:
        self._known: dict[str, Known] = {}
        self._chars = 0

    def known(self, log: str) -> Known:
        return self._known.get(log) or Known([], 0)

    def plan(self, record: ConversationRecord, expected_revision: str | None) -> Write:
        log, start = Position.of(expected_revision or "")
        known, replaced_log = self.known(log), None
        # Lists compare their items by identity first, so this is quick for a record that we loaded.
        if not log or len(known.messages) < start or record.messages[:start] != known.messages[:start]:
            replaced_log, log, start, known = log or None, new_id(), 0, Known([], 0)
        texts = [write_stored(message.to_json()) for message in record.messages[start:]]
        head = write_stored(replace(record, messages=[]).to_json())
        after = Known(list(record.messages), known.chars + sum(map(len, texts)))
        return Write(f"{log}.{len(record.messages)}.{new_id()}", head, log, start, texts, replaced_log, after)

    def wrote(self, write: Write) -> str:
        self.forget(write.replaced_log or "")
        self._remember(write.log, write.known)
        return write.revision

    def assemble(self, revision: str, head: str, known: Known, texts: Sequence[str]) -> ConversationRecord:
        """The record whose log holds `known`, then `texts`."""
        log, length = Position.of(revision)
        try:
            record = ConversationRecord.from_json(read_stored(head))
            messages = known.messages + [Message.from_json(read_stored(text)) for text in texts]
            if len(messages) < length:
                raise ValueError("some of its messages are missing")
        except ValueError as error:
            raise damaged(error) from error
        self._remember(log, Known(messages, known.chars + sum(map(len, texts))))
        record.messages, record.revision = messages[:length], revision
        return record

    def forget(self, log: str) -> None:
        if known := self._known.pop(log, None):
            self._chars -= known.chars

    def _remember(self, log: str, known: Known) -> None:
        # A slow reader must not take back what a quicker writer has added meanwhile.
        known = max(known, self.known(log), key=lambda each: len(each.messages))
        self.forget(log)
        if known.messages:
            self._known[log] = known
            self._chars += known.chars
        while self._chars > _MAX_CACHED_CHARS and len(self._known) > 1:
            self.forget(next(iter(self._known)))
