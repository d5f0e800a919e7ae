"""Where conversations are kept. A save succeeds only for the writer that saw the latest revision."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol, runtime_checkable

from pagehand._shared.ids import new_id
from pagehand.assistant.protocol.context import Owner
from pagehand.assistant.protocol.errors import conflict
from pagehand.assistant.protocol.fields import read_stored, write_stored
from pagehand.assistant.protocol.records import ConversationRecord, ConversationSummary


class ConversationStorage(Protocol):
    """Keeps conversations, apart for each owner."""

    async def list(self, owner: Owner) -> list[ConversationSummary]:
        """The latest `updated_at` comes first."""

    async def load(self, owner: Owner, conversation_id: str) -> ConversationRecord | None:
        """The record, with its `revision` set."""

    async def save(self, record: ConversationRecord, *, expected_revision: str | None) -> str:
        """Store the record under its owner, and give a revision that has never been used.

        Atomically: unless the stored revision is `expected_revision` (None for no record), store nothing and raise
        AssistantError with the code ASSISTANT_CONFLICT.
        """

    async def delete(self, owner: Owner, conversation_id: str) -> None:
        """Deleting what is not there does nothing."""


@runtime_checkable
class PurgeableStorage(Protocol):
    """A `ConversationStorage` that can also delete in bulk. A store need not offer this."""

    async def delete_owner(self, owner: Owner) -> None:
        """Delete every conversation of this owner."""

    async def delete_older(self, app_key: str, moment: str) -> Sequence[tuple[Owner, str]]:
        """Delete this app's conversations whose `updated_at` is before `moment`, and give their owners and ids.

        `moment` is written as `updated_at` is. A conversation that is saved meanwhile must stay.
        """


class MemoryConversationStorage:
    """Keeps conversations in this process, for tests and for a single worker that may lose them."""

    def __init__(self) -> None:
        self._records: dict[Owner, dict[str, ConversationRecord]] = {}

    async def list(self, owner: Owner) -> list[ConversationSummary]:
        records = sorted(self._records.get(owner, {}).values(), key=lambda record: record.updated_at, reverse=True)
        return [ConversationSummary(record.id, record.title, record.updated_at) for record in records]

    async def load(self, owner: Owner, conversation_id: str) -> ConversationRecord | None:
        record = self._records.get(owner, {}).get(conversation_id)
        return record and _copy(record, record.revision)

    async def save(self, record: ConversationRecord, *, expected_revision: str | None) -> str:
        current = self._records.get(record.owner, {}).get(record.id)
        if (current and current.revision) != expected_revision:
            raise conflict()
        revision = new_id()
        self._records.setdefault(record.owner, {})[record.id] = _copy(record, revision)
        return revision

    async def delete(self, owner: Owner, conversation_id: str) -> None:
        self._records.get(owner, {}).pop(conversation_id, None)

    async def delete_owner(self, owner: Owner) -> None:
        self._records.pop(owner, None)

    async def delete_older(self, app_key: str, moment: str) -> Sequence[tuple[Owner, str]]:
        records = (record for records in self._records.values() for record in records.values())
        old = [
            (record.owner, record.id) for record in records if record.app_key == app_key and record.updated_at < moment
        ]
        for owner, conversation_id in old:
            del self._records[owner][conversation_id]
        return old


def _copy(record: ConversationRecord, revision: str | None) -> ConversationRecord:
    metadata = read_stored(write_stored(record.metadata))
    return replace(record, messages=list(record.messages), metadata=metadata, revision=revision)
