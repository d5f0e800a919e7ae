"""Lets a database store a conversation as a small head and a log of messages, so a round's cost ignores its length.

A log only ever grows; a history that was edited gets a new log. So what was read from a log stays true whoever
writes next, and only the messages past it need reading. A revision reads `LOG.LENGTH.NONCE`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from pagehand._shared.ids import new_id
from pagehand.assistant.protocol.errors import damaged
from pagehand.assistant.protocol.fields import read_stored, write_stored
from pagehand.assistant.protocol.records import ConversationRecord, Message


class Position(NamedTuple):
    """Which log a revision uses, and how many of that log's messages it holds."""

    log: str
    length: int

    @classmethod
    def of(cls, revision: str) -> "Position":
        """A caller may hand us any text as the revision that it expects. Text that is not ours matches no log."""
        log, _, rest = revision.partition(".")
        length = rest.partition(".")[0]
        return cls(log, int(length) if length.isdecimal() else 0)


class LogStart(NamedTuple):
    """The first messages of a log, as this process has read or written them, and the length of their JSON."""

    messages: list[Message]
    chars: int

    def plus(self, texts: Sequence[str]) -> "LogStart":
        """These messages, and then those that `texts` hold."""
        try:
            added = [Message.from_json(read_stored(text)) for text in texts]
        except ValueError as error:
            raise damaged(error) from error
        return LogStart(self.messages + added, self.chars + sum(map(len, texts))) if added else self


class _Revision(str):
    """A revision that brings along the messages it stands for.

    A save must know what the log holds, to tell added messages from an edited history. The cache may have dropped the
    log since the turn loaded it, but the turn still has the revision, and gives that back with its save.
    """

    stored: LogStart

    @classmethod
    def holding(cls, text: str, stored: LogStart) -> "_Revision":
        revision = cls(text)
        revision.stored = stored
        return revision


@dataclass(frozen=True, slots=True)
class Write:
    """In one transaction: swap the head, drop `replaced_log` if any, and add `texts` to `log` from `start` on."""

    revision: str
    head: str
    log: str
    start: int
    texts: list[str]
    replaced_log: str | None
    #: What the log holds afterwards.
    after: LogStart


class MessageLogs:
    """Plans saves and assembles loads. It remembers the logs used most lately, up to `max_chars` of their JSON."""

    def __init__(self, max_chars: int = 16_000_000) -> None:
        self._known: dict[str, LogStart] = {}
        self._chars, self._max_chars = 0, max_chars

    def known(self, log: str) -> LogStart:
        """As much of the log as need not be read again."""
        return self._known.get(log) or LogStart([], 0)

    def already_stored(self, record: ConversationRecord, expected_revision: str | None) -> LogStart | None:
        """The messages at the start of `record` that its log holds. None if the record needs a new log."""
        log, length = Position.of(expected_revision or "")
        known = expected_revision.stored if isinstance(expected_revision, _Revision) else self.known(log)
        stored = known.messages[:length]
        # Lists compare their items by identity first, so this is quick for a record that we loaded.
        is_continued = log and len(stored) == length and record.messages[:length] == stored
        return LogStart(stored, known.chars) if is_continued else None

    def plan(self, record: ConversationRecord, expected_revision: str | None) -> Write:
        """Say what a save must write. This changes nothing, so it may run in another thread."""
        log, replaced_log = Position.of(expected_revision or "").log, None
        if (stored := self.already_stored(record, expected_revision)) is None:
            replaced_log, log, stored = log or None, new_id(), LogStart([], 0)
        start = len(stored.messages)
        texts = [write_stored(message.to_json()) for message in record.messages[start:]]
        head = write_stored(replace(record, messages=[]).to_json())
        after = LogStart(list(record.messages), stored.chars + sum(map(len, texts)))
        return Write(f"{log}.{len(record.messages)}.{new_id()}", head, log, start, texts, replaced_log, after)

    def wrote(self, write: Write) -> str:
        """Note that the database has taken `write`, and give the revision for the caller of `save`."""
        self.forget(write.replaced_log or "")
        self._remember(write.log, write.after)
        return _Revision.holding(write.revision, write.after)

    def assemble(self, revision: str, head: str, known: LogStart, texts: Sequence[str] = ()) -> ConversationRecord:
        """The record whose log holds `known`, then `texts`."""
        log, length = Position.of(revision)
        try:
            record = ConversationRecord.from_json(read_stored(head))
            known = known.plus(texts)
            if len(known.messages) < length:
                raise ValueError("some of its messages are missing")
        except ValueError as error:
            raise damaged(error) from error
        self._remember(log, known)
        record.messages, record.revision = known.messages[:length], _Revision.holding(revision, known)
        return record

    def forget(self, log: str) -> None:
        """Drop what is remembered of a log."""
        if known := self._known.pop(log, None):
            self._chars -= known.chars

    def _remember(self, log: str, known: LogStart) -> None:
        # A slow reader must not take back what a quicker writer has added meanwhile.
        known = max(known, self.known(log), key=lambda each: len(each.messages))
        self.forget(log)
        if known.messages:
            self._known[log] = known
            self._chars += known.chars
        while self._chars > self._max_chars and len(self._known) > 1:
            self.forget(next(iter(self._known)))
