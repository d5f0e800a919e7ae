"""Conversations in a server's database, whichever library talks to it. SQLAlchemy and Django each supply the rows."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Protocol

from pagehand.assistant import ConversationRecord, ConversationSummary, Owner
from pagehand.assistant.storage.message_log import LogStart, MessageLogs, Position, Write
from pagehand.server.threads import compute

#: A worker remembers this much of the messages that it has read or written, so that it need not read them again.
CACHE_CHARS = 64_000_000

_READ_ATTEMPTS = 3
#: No single statement reads more messages, or deletes more conversations, so each ends well within its deadline.
_BATCH = 500
#: Past either of these, turning messages into JSON or back is worth a thread.
_MANY_MESSAGES, _MANY_CHARS = 100, 50_000


class Rows(Protocol):
    """The statements that a `LogStore` needs. Each method is one transaction, and raises only AssistantError."""

    async def summaries(self, owner: Owner) -> list[ConversationSummary]:
        """The latest comes first."""

    async def read_head(self, owner: Owner, conversation_id: str) -> tuple[str, str] | None:
        """The revision and the head."""

    async def read_log(self, log: str, start: int, end: int) -> list[str]:
        """The messages from position `start` up to `end`, in order."""

    async def write(self, record: ConversationRecord, expected_revision: str | None, write: Write) -> None:
        """Carry out `write` if the stored revision is the expected one, and otherwise raise a conflict."""

    async def delete(self, owner: Owner, conversation_id: str) -> str | None:
        """Delete a conversation with its log, and give the revision that it had."""

    async def delete_older(self, app_key: str, moment: str, limit: int) -> list[tuple[Owner, str, str]]:
        """Delete up to `limit` old conversations with their logs, and give the owner, id and revision of each."""


class LogStore:
    """A `ConversationStorage` and a `PurgeableStorage`, which writes and reads only the messages that are new."""

    def __init__(self, rows: Rows) -> None:
        self._rows, self._logs = rows, MessageLogs(CACHE_CHARS)

    async def list(self, owner: Owner) -> list[ConversationSummary]:
        return await self._rows.summaries(owner)

    async def load(self, owner: Owner, conversation_id: str) -> ConversationRecord | None:
        for _ in range(_READ_ATTEMPTS):
            if (row := await self._rows.read_head(owner, conversation_id)) is None:
                return None
            revision, head = row
            position = Position.of(revision)
            known = await self._read_up_to(position)
            # A log that is too short was replaced or deleted after we read the head, so we start again.
            if len(known.messages) >= position.length:
                break
        return self._logs.assemble(revision, head, known)

    async def save(self, record: ConversationRecord, *, expected_revision: str | None) -> str:
        stored = self._logs.already_stored(record, expected_revision)
        added = record.messages[len(stored.messages) if stored else 0 :]
        is_large = len(added) > _MANY_MESSAGES or sum(message.size for message in added) > _MANY_CHARS
        write = await compute(partial(self._logs.plan, record, expected_revision), is_large=is_large)
        await self._rows.write(record, expected_revision and str(expected_revision), write)
        return self._logs.wrote(write)

    async def delete(self, owner: Owner, conversation_id: str) -> None:
        if revision := await self._rows.delete(owner, conversation_id):
            self._logs.forget(Position.of(revision).log)

    async def delete_owner(self, owner: Owner) -> None:
        for summary in await self.list(owner):
            await self.delete(owner, summary.id)

    async def delete_older(self, app_key: str, moment: str) -> Sequence[tuple[Owner, str]]:
        deleted = []
        while batch := await self._rows.delete_older(app_key, moment, _BATCH):
            for owner, conversation_id, revision in batch:
                self._logs.forget(Position.of(revision).log)
                deleted.append((owner, conversation_id))
        return deleted

    async def _read_up_to(self, position: Position) -> LogStart:
        known = self._logs.known(position.log)
        while (start := len(known.messages)) < position.length:
            end = min(start + _BATCH, position.length)
            texts = await self._rows.read_log(position.log, start, end)
            if len(texts) < end - start:
                break
            known = await compute(partial(known.plus, texts), is_large=sum(map(len, texts)) > _MANY_CHARS)
        return known


def escaped(value: str) -> str:
    """An id or a title as a column holds it: escaped as in ASCII JSON, since PostgreSQL cannot hold a NUL."""
    return json.dumps(value)[1:-1]


def unescaped(value: str) -> str:
    """The text that `escaped` was given."""
    return str(json.loads(f'"{value}"'))
