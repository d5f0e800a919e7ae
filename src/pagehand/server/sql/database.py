"""Conversations and approvals in SQLite or PostgreSQL. Each race is settled by one conditional statement."""

import os

from sqlalchemy import ColumnElement, and_, delete, insert, select, tuple_, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from pagehand._shared.checks import check_milliseconds
from pagehand.assistant import Approval, ConversationRecord, ConversationSummary, Owner
from pagehand.assistant.protocol.errors import conflict
from pagehand.assistant.protocol.fields import read_stored, write_stored
from pagehand.assistant.storage.message_log import Position, Write
from pagehand.server.log_store import LogStore, escaped, unescaped
from pagehand.server.sql.attachments import SqlAttachments
from pagehand.server.sql.spending import SqlSpending
from pagehand.server.sql.tables import approvals, conversations, key, matching, messages
from pagehand.server.sql.transactions import Transactions
from pagehand.server.sql.url import open_engine

_ROWS_A_STATEMENT = 500


class SqlDatabase:
    """Storage on a server. Give it to `create_app`, or pass on its `conversations`, `approvals` and `attachments`.

    `database` is a SQLite file's path, a SQLite or PostgreSQL URL, or an engine. Tables are made on first use. A
    transaction on PostgreSQL fails once it has taken `timeout_ms`, and the URL's `connect_timeout` besides.
    """

    def __init__(self, database: str | os.PathLike[str] | AsyncEngine, *, timeout_ms: float = 5_000) -> None:
        check_milliseconds(timeout_ms, "timeout_ms")
        engine, connect_seconds = (
            (database, 0) if isinstance(database, AsyncEngine) else open_engine(os.fspath(database))
        )
        if engine.dialect.name not in ("sqlite", "postgresql"):
            raise ValueError(f"The database must be SQLite or PostgreSQL, not {engine.dialect.name}")
        seconds = timeout_ms / 1000 + connect_seconds
        self._transactions = Transactions(engine, ours=engine is not database, seconds=seconds)
        self.conversations = LogStore(_SqlRows(self._transactions))
        self.approvals = SqlApprovals(self._transactions)
        self.attachments = SqlAttachments(self._transactions)
        self.spending = SqlSpending(self._transactions)

    async def close(self) -> None:
        """Close the connections, unless the engine is yours. The next use opens them again."""
        await self._transactions.close()


class _SqlRows:
    """The `Rows` of a `LogStore`."""

    def __init__(self, transactions: Transactions) -> None:
        self._read, self._write = transactions.read, transactions.write

    async def summaries(self, owner: Owner) -> list[ConversationSummary]:
        query = select(*conversations.c["conversation_id", "title", "updated_at"]).where(matching(conversations, owner))
        rows = await self._read(
            lambda connection: connection.execute(query.order_by(conversations.c.updated_at.desc()))
        )
        return [ConversationSummary(*map(unescaped, row)) for row in rows]

    async def read_head(self, owner: Owner, conversation_id: str) -> tuple[str, str] | None:
        query = select(conversations.c.revision, conversations.c.head)
        query = query.where(matching(conversations, owner, conversation_id=conversation_id))
        row = (await self._read(lambda connection: connection.execute(query))).first()
        return None if row is None else (row.revision, row.head)

    async def read_log(self, log: str, start: int, end: int) -> list[str]:
        query = select(messages.c.message).where(messages.c.log == log, messages.c.position.between(start, end - 1))
        return list(await self._read(lambda connection: connection.scalars(query.order_by(messages.c.position))))

    async def write(self, record: ConversationRecord, expected_revision: str | None, write: Write) -> None:
        head = {"revision": write.revision, "head": write.head}
        head |= {"title": escaped(record.title), "updated_at": escaped(record.updated_at)}

        async def work(connection: AsyncConnection) -> None:
            if expected_revision is None:
                try:
                    await connection.execute(insert(conversations), head | key(record.owner, conversation_id=record.id))
                except IntegrityError:
                    raise conflict() from None
            else:
                ours = matching(conversations, record.owner, conversation_id=record.id, revision=expected_revision)
                if (await connection.execute(update(conversations).where(ours), head)).rowcount != 1:
                    raise conflict()
            if write.replaced_log:
                await connection.execute(delete(messages).where(messages.c.log == write.replaced_log))
            for first in range(0, len(write.texts), _ROWS_A_STATEMENT):
                numbered = enumerate(write.texts[first : first + _ROWS_A_STATEMENT], write.start + first)
                rows = [{"log": write.log, "position": position, "message": text} for position, text in numbered]
                await connection.execute(insert(messages), rows)

        await self._write(work, chars=sum(map(len, write.texts)))

    async def delete(self, owner: Owner, conversation_id: str) -> str | None:
        deleted = await self._delete(matching(conversations, owner, conversation_id=conversation_id))
        return next((revision for _, _, revision in deleted), None)

    async def delete_older(self, app_key: str, moment: str, limit: int) -> list[tuple[Owner, str, str]]:
        is_old = and_(conversations.c.app_key == escaped(app_key), conversations.c.updated_at < moment)
        ids = conversations.c["user_id", "conversation_id"]
        batch = select(*ids).where(is_old).limit(limit).correlate(None)
        # The age is tested on the row itself too, so that a conversation which is being saved right now stays.
        return await self._delete(and_(is_old, tuple_(*ids).in_(batch)))

    async def _delete(self, which: ColumnElement[bool]) -> list[tuple[Owner, str, str]]:
        columns = conversations.c["app_key", "user_id", "conversation_id", "revision"]

        async def work(connection: AsyncConnection) -> list[tuple[Owner, str, str]]:
            rows = await connection.execute(delete(conversations).where(which).returning(*columns))
            deleted = [(Owner(*map(unescaped, row[:2])), unescaped(row.conversation_id), row.revision) for row in rows]
            if logs := [Position.of(revision).log for _, _, revision in deleted]:
                await connection.execute(delete(messages).where(messages.c.log.in_(logs)))
            return deleted

        return await self._write(work)


class SqlApprovals:
    """An `ApprovalAdapter` and a `PurgeableApprovals`. One statement both reads and deletes, so one caller wins."""

    def __init__(self, transactions: Transactions) -> None:
        self._read, self._write = transactions.read, transactions.write

    async def create(self, owner: Owner, approval: Approval) -> None:
        row = key(owner, conversation_id=approval.conversation_id, approval_id=approval.id)
        row["approval"] = write_stored(approval.to_json())
        await self._write(lambda connection: connection.execute(insert(approvals), row), chars=len(row["approval"]))

    async def consume(self, owner: Owner, conversation_id: str, approval_id: str) -> Approval | None:
        ours = matching(approvals, owner, conversation_id=conversation_id, approval_id=approval_id)

        async def work(connection: AsyncConnection) -> Approval | None:
            text = await connection.scalar(delete(approvals).where(ours).returning(approvals.c.approval))
            # It is read before the commit, so that one in a newer format is refused and kept.
            return None if text is None else Approval.from_json(read_stored(text))

        return await self._write(work)

    async def list_pending(self, owner: Owner, conversation_id: str) -> list[Approval]:
        query = select(approvals.c.approval).where(matching(approvals, owner, conversation_id=conversation_id))
        texts = await self._read(lambda connection: connection.scalars(query))
        return [Approval.from_json(read_stored(text)) for text in texts]

    async def delete_owner(self, owner: Owner) -> None:
        await self._write(lambda connection: connection.execute(delete(approvals).where(matching(approvals, owner))))
