"""Attached files in SQLite or PostgreSQL."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, and_, delete, insert, select, update

from pagehand.assistant import AttachedFile, Attachment, Owner, StoredAttachment
from pagehand.assistant.protocol.fields import read_stored, write_stored
from pagehand.server.log_store import escaped, unescaped
from pagehand.server.sql.tables import attachments, key, matching
from pagehand.server.sql.transactions import Transactions


class SqlAttachments:
    """An `AttachmentStorage`, with one row for each file."""

    def __init__(self, transactions: Transactions) -> None:
        self._read, self._write = transactions.read, transactions.write

    async def put(self, owner: Owner, conversation_id: str, file: AttachedFile, expires_at: str) -> None:
        ids = key(owner, conversation_id=conversation_id, attachment_id=file.attachment.id)
        row = {
            **ids,
            "expires_at": expires_at,
            "attachment": write_stored(file.attachment.to_json()),
            "content": file.data,
        }
        await self._write(lambda connection: connection.execute(insert(attachments), row), chars=len(file.data))

    async def get(self, owner: Owner, conversation_id: str, attachment_id: str) -> AttachedFile | None:
        query = select(*attachments.c["attachment", "content"]).where(_these(owner, conversation_id, [attachment_id]))
        row = (await self._read(lambda connection: connection.execute(query))).first()
        return None if row is None else AttachedFile(Attachment.from_json(read_stored(row.attachment)), row.content)

    async def list(self, owner: Owner) -> Sequence[StoredAttachment]:
        query = select(*attachments.c["conversation_id", "attachment", "expires_at"]).where(
            matching(attachments, owner)
        )
        return [
            StoredAttachment(
                unescaped(row.conversation_id), Attachment.from_json(read_stored(row.attachment)), row.expires_at
            )
            for row in await self._read(lambda connection: connection.execute(query))
        ]

    async def keep(self, owner: Owner, conversation_id: str, attachment_ids: Collection[str]) -> None:
        change = update(attachments).where(_these(owner, conversation_id, attachment_ids)).values(expires_at=None)
        await self._write(lambda connection: connection.execute(change))

    async def delete(self, owner: Owner, conversation_id: str, attachment_ids: Collection[str]) -> None:
        removal = delete(attachments).where(_these(owner, conversation_id, attachment_ids))
        await self._write(lambda connection: connection.execute(removal))

    async def delete_expired(self, now: str) -> None:
        removal = delete(attachments).where(attachments.c.expires_at < now)
        await self._write(lambda connection: connection.execute(removal))


def _these(owner: Owner, conversation_id: str, attachment_ids: Collection[str]) -> ColumnElement[bool]:
    named = attachments.c.attachment_id.in_([escaped(each) for each in attachment_ids])
    return and_(matching(attachments, owner, conversation_id=conversation_id), named)
