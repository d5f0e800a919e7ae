"""Conversations and approvals in IndexedDB, shared by the tabs of an origin. Each race is settled in one transaction.

Keys and values are text. Owners are kept apart by key, which guards against accidents and not against the page itself.
"""

import json
from binascii import a2b_base64, b2a_base64
from collections.abc import Collection, Sequence
from typing import Any

import js

from pagehand.assistant import (
    Approval,
    AttachedFile,
    Attachment,
    ConversationRecord,
    ConversationSummary,
    Owner,
    StoredAttachment,
)
from pagehand.assistant.protocol.errors import conflict
from pagehand.assistant.protocol.fields import read_stored, write_stored
from pagehand.assistant.storage.message_log import MessageLogs, Position
from pagehand.browser._adapters.indexeddb_connection import Connection, Steps

_FILES = ("descriptions", "contents")
_RECORDS = ("conversations", "messages")


class IndexedDbDatabase:
    """Storage in the browser: pass on its `conversations`, `approvals` and `attachments`. It opens on first use."""

    def __init__(self, name: str = "pagehand") -> None:
        self._connection = Connection(name)
        self.conversations = IndexedDbConversations(self._connection)
        self.approvals = IndexedDbApprovals(self._connection)
        # Files have a database of their own. New stores would need a new version, which tabs of an older one refuse.
        self._files = Connection(f"{name}/attachments", _FILES)
        self.attachments = IndexedDbAttachments(self._files)

    def close(self) -> None:
        """Close the connection. The next use opens it again."""
        self._connection.close()
        self._files.close()


class IndexedDbConversations:
    """Implements the storage protocol. A conversation's value is three lines: its revision, summary and head."""

    def __init__(self, connection: Connection) -> None:
        self._run, self._logs = connection.run, MessageLogs()

    async def list(self, owner: Owner) -> list[ConversationSummary]:
        values = await self._run(["conversations"], lambda store: _read_all(store, _under(_key(*owner))))
        summaries = [ConversationSummary.from_json(read_stored(value.split("\n")[1])) for value in values]
        return sorted(summaries, key=lambda summary: summary.updated_at, reverse=True)

    async def load(self, owner: Owner, conversation_id: str) -> ConversationRecord | None:
        def work(conversations: Any, messages: Any) -> Steps[ConversationRecord | None]:
            if (value := (yield conversations.get(_key(*owner, conversation_id)))) is None:
                return None
            revision, _, head = value.split("\n")
            log, length = Position.of(revision)
            known, texts = self._logs.known(log), []
            if len(known.messages) < length:
                unread = js.IDBKeyRange.bound(_place(log, len(known.messages)), _place(log, length - 1))
                texts = yield from _read_all(messages, unread)
            return self._logs.assemble(revision, head, known, texts)

        return await self._run(_RECORDS, work)

    async def save(self, record: ConversationRecord, *, expected_revision: str | None) -> str:
        write, key = self._logs.plan(record, expected_revision), _key(*record.owner, record.id)
        summary = write_stored(ConversationSummary(record.id, record.title, record.updated_at).to_json())

        def work(conversations: Any, messages: Any) -> Steps[None]:
            if _revision_in((yield conversations.get(key))) != expected_revision:
                raise conflict()
            conversations.put(f"{write.revision}\n{summary}\n{write.head}", key)
            if write.replaced_log:
                messages.delete(_under(f"{write.replaced_log}."))
            for position, text in enumerate(write.texts, write.start):
                messages.put(text, _place(write.log, position))

        await self._run(_RECORDS, work, writing=True)
        return self._logs.wrote(write)

    async def delete(self, owner: Owner, conversation_id: str) -> None:
        key = _key(*owner, conversation_id)

        def work(conversations: Any, messages: Any) -> Steps[None]:
            if revision := _revision_in((yield conversations.get(key))):
                log = Position.of(revision).log
                conversations.delete(key)
                messages.delete(_under(f"{log}."))
                self._logs.forget(log)

        await self._run(_RECORDS, work, writing=True)


class IndexedDbApprovals:
    """Implements the approval protocol. An approval is read and deleted in one transaction, so only one tab gets it."""

    def __init__(self, connection: Connection) -> None:
        self._run = connection.run

    async def create(self, owner: Owner, approval: Approval) -> None:
        def work(approvals: Any) -> Steps[None]:
            yield approvals.add(write_stored(approval.to_json()), _key(*owner, approval.conversation_id, approval.id))

        await self._run(["approvals"], work, writing=True)

    async def consume(self, owner: Owner, conversation_id: str, approval_id: str) -> Approval | None:
        key = _key(*owner, conversation_id, approval_id)

        def work(approvals: Any) -> Steps[Approval | None]:
            if (text := (yield approvals.get(key))) is None:
                return None
            approvals.delete(key)
            return Approval.from_json(read_stored(text))

        return await self._run(["approvals"], work, writing=True)

    async def list_pending(self, owner: Owner, conversation_id: str) -> list[Approval]:
        texts = await self._run(["approvals"], lambda store: _read_all(store, _under(_key(*owner, conversation_id))))
        return [Approval.from_json(read_stored(text)) for text in texts]


class IndexedDbAttachments:
    """An `AttachmentStorage`. A file's description and its content, as base64, are under one key in two stores."""

    def __init__(self, connection: Connection) -> None:
        self._run = connection.run

    async def put(self, owner: Owner, conversation_id: str, file: AttachedFile, expires_at: str) -> None:
        key = _key(*owner, conversation_id, file.attachment.id)

        def work(descriptions: Any, contents: Any) -> Steps[None]:
            descriptions.add(_describe(StoredAttachment(conversation_id, file.attachment, expires_at)), key)
            yield contents.add(b2a_base64(file.data, newline=False).decode(), key)

        await self._run(_FILES, work, writing=True)

    async def get(self, owner: Owner, conversation_id: str, attachment_id: str) -> AttachedFile | None:
        key = _key(*owner, conversation_id, attachment_id)

        def work(descriptions: Any, contents: Any) -> Steps[AttachedFile | None]:
            if (text := (yield descriptions.get(key))) is None:
                return None
            return AttachedFile(_described(text).attachment, a2b_base64((yield contents.get(key))))

        return await self._run(_FILES, work)

    async def list(self, owner: Owner) -> Sequence[StoredAttachment]:
        texts = await self._run(["descriptions"], lambda store: _read_all(store, _under(_key(*owner))))
        return [_described(text) for text in texts]

    async def keep(self, owner: Owner, conversation_id: str, attachment_ids: Collection[str]) -> None:
        def work(descriptions: Any) -> Steps[None]:
            for key in (_key(*owner, conversation_id, each) for each in attachment_ids):
                if text := (yield descriptions.get(key)):
                    descriptions.put(_describe(_described(text)._replace(expires_at=None)), key)

        await self._run(["descriptions"], work, writing=True)

    async def delete(self, owner: Owner, conversation_id: str, attachment_ids: Collection[str]) -> None:
        def work(descriptions: Any, contents: Any) -> Steps[None]:
            for key in (_key(*owner, conversation_id, each) for each in attachment_ids):
                descriptions.delete(key)
                yield contents.delete(key)

        await self._run(_FILES, work, writing=True)

    async def delete_expired(self, now: str) -> None:
        def work(descriptions: Any, contents: Any) -> Steps[None]:
            keys, texts = (yield descriptions.getAllKeys()), (yield descriptions.getAll())
            for key, text in zip(keys, texts, strict=True):
                if (expires_at := _described(text).expires_at) and expires_at < now:
                    descriptions.delete(key)
                    contents.delete(key)

        await self._run(_FILES, work, writing=True)


def _describe(file: StoredAttachment) -> str:
    place = {"conversationId": file.conversation_id, "expiresAt": file.expires_at}
    return write_stored({**place, "attachment": file.attachment.to_json()})


def _described(text: str) -> StoredAttachment:
    data = read_stored(text)
    return StoredAttachment(data["conversationId"], Attachment.from_json(data["attachment"]), data["expiresAt"])


def _key(*parts: str) -> str:
    """Each part is quoted, so the key of an owner is a prefix of the keys of that owner alone."""
    return "".join(map(json.dumps, parts))


def _place(log: str, position: int) -> str:
    return f"{log}.{position:010}"


def _under(prefix: str) -> Any:
    return js.IDBKeyRange.bound(prefix, prefix + "\uffff")


def _revision_in(value: str | None) -> str | None:
    return None if value is None else value.partition("\n")[0]


def _read_all(store: Any, keys: Any) -> Steps[list[str]]:
    return list((yield store.getAll(keys)))
