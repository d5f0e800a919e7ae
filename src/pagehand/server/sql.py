"""Conversations and approvals in SQLite or PostgreSQL. Each race is settled by one conditional statement."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress

from sqlalchemy import URL, delete, insert, make_url, select, update
from sqlalchemy.exc import IntegrityError, OperationalError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from pagehand.assistant import Approval, AssistantError, ConversationRecord, ConversationSummary, Owner
from pagehand.assistant._protocol.errors import conflict, storage_failure
from pagehand.assistant._protocol.fields import read_stored, write_stored
from pagehand.assistant._storage.message_log import MessageLogs, Position
from pagehand.server import tables
from pagehand.server.tables import approvals, conversations, escaped, key, matching, messages, unescaped

logger = logging.getLogger("pagehand")

_DRIVERS = {"sqlite": "sqlite+aiosqlite", "postgres": "postgresql+asyncpg", "postgresql": "postgresql+asyncpg"}
_READ_ATTEMPTS = 3


class SqlDatabase:
    """`database` is a SQLite file's path, a SQLite or PostgreSQL URL, or an engine. Tables are made on first use."""

    def __init__(self, database: str | os.PathLike[str] | AsyncEngine) -> None:
        self._owns_engine = not isinstance(database, AsyncEngine)
        self._engine = database if isinstance(database, AsyncEngine) else _engine_for(os.fspath(database))
        self._is_sqlite = self._engine.dialect.name == "sqlite"
        if not self._is_sqlite and self._engine.dialect.name != "postgresql":
            raise ValueError(f"The database must be SQLite or PostgreSQL, not {self._engine.dialect.name}")
        # SQLite has one writer and makes the others poll. A queue of our own is quicker, and fair.
        self._queue = asyncio.Lock() if self._is_sqlite else nullcontext()
        self._preparing, self._prepared = asyncio.Lock(), False
        self.conversations = SqlConversations(self)
        self.approvals = SqlApprovals(self)

    async def close(self) -> None:
        if self._owns_engine:
            await self._engine.dispose()

    @asynccontextmanager
    async def _transaction(self) -> AsyncIterator[AsyncConnection]:
        try:
            await self._prepare()
            async with self._queue, self._engine.begin() as connection:
                yield connection
        except AssistantError:
            raise
        except Exception as error:
            cause = getattr(error, "orig", None) or error
            logger.error("The conversation database failed: %r", cause)
            full = getattr(cause, "sqlite_errorname", "") == "SQLITE_FULL" or getattr(cause, "sqlstate", "") == "53100"
            raise storage_failure("is full" if full else "is unavailable") from error

    async def _prepare(self) -> None:
        async with self._preparing:
            if self._prepared:
                return
            if self._is_sqlite and self._owns_engine:
                # The mode is kept in the file. This is refused only while another worker is setting it.
                with suppress(OperationalError):
                    async with self._engine.connect() as connection:
                        await connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            async with self._engine.begin() as connection:
                await tables.prepare(connection)
            self._prepared = True


class SqlConversations:
    def __init__(self, database: SqlDatabase) -> None:
        self._transaction, self._logs = database._transaction, MessageLogs()

    async def list(self, owner: Owner) -> list[ConversationSummary]:
        query = select(*conversations.c["conversation_id", "title", "updated_at"]).where(matching(conversations, owner))
        async with self._transaction() as connection:
            rows = await connection.execute(query.order_by(conversations.c.updated_at.desc()))
        return [ConversationSummary(*map(unescaped, row)) for row in rows]

    async def load(self, owner: Owner, conversation_id: str) -> ConversationRecord | None:
        query = select(conversations.c.revision, conversations.c.head)
        query = query.where(matching(conversations, owner, conversation_id=conversation_id))
        async with self._transaction() as connection:
            # If the log is short, it was replaced or deleted between our two reads.
            for _ in range(_READ_ATTEMPTS):
                if (row := (await connection.execute(query)).first()) is None:
                    return None
                revision, head = row
                log, length = Position.of(revision)
                known = self._logs.known(log)
                texts = await _read_log(connection, log, len(known.messages), length)
                if len(known.messages) + len(texts) >= length:
                    break
        return self._logs.assemble(revision, head, known, texts)

    async def save(self, record: ConversationRecord, *, expected_revision: str | None) -> str:
        write = self._logs.plan(record, expected_revision)
        head = {"revision": write.revision, "head": write.head}
        head |= {"title": escaped(record.title), "updated_at": escaped(record.updated_at)}
        async with self._transaction() as connection:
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
            if write.texts:
                numbered = enumerate(write.texts, write.start)
                rows = [{"log": write.log, "position": position, "message": text} for position, text in numbered]
                await connection.execute(insert(messages), rows)
        return self._logs.wrote(write)

    async def delete(self, owner: Owner, conversation_id: str) -> None:
        removal = delete(conversations).where(matching(conversations, owner, conversation_id=conversation_id))
        async with self._transaction() as connection:
            if revision := await connection.scalar(removal.returning(conversations.c.revision)):
                log = Position.of(revision).log
                await connection.execute(delete(messages).where(messages.c.log == log))
                self._logs.forget(log)


class SqlApprovals:
    def __init__(self, database: SqlDatabase) -> None:
        self._transaction = database._transaction

    async def create(self, owner: Owner, approval: Approval) -> None:
        row = key(owner, conversation_id=approval.conversation_id, approval_id=approval.id)
        async with self._transaction() as connection:
            await connection.execute(insert(approvals), row | {"approval": write_stored(approval.to_json())})

    async def consume(self, owner: Owner, conversation_id: str, approval_id: str) -> Approval | None:
        ours = matching(approvals, owner, conversation_id=conversation_id, approval_id=approval_id)
        async with self._transaction() as connection:
            text = await connection.scalar(delete(approvals).where(ours).returning(approvals.c.approval))
            # Read before the commit, so that one in a newer format is refused and kept.
            return None if text is None else Approval.from_json(read_stored(text))

    async def list_pending(self, owner: Owner, conversation_id: str) -> list[Approval]:
        query = select(approvals.c.approval).where(matching(approvals, owner, conversation_id=conversation_id))
        async with self._transaction() as connection:
            return [Approval.from_json(read_stored(text)) for text in await connection.scalars(query)]


async def _read_log(connection: AsyncConnection, log: str, start: int, end: int) -> list[str]:
    if start >= end:
        return []
    query = select(messages.c.message).where(messages.c.log == log, messages.c.position.between(start, end - 1))
    return list(await connection.scalars(query.order_by(messages.c.position)))


def _engine_for(database: str) -> AsyncEngine:
    url = make_url(database) if "://" in database else URL.create("sqlite", database=database)
    if url.get_backend_name() not in _DRIVERS:
        raise ValueError(f"The database must be SQLite or PostgreSQL, not {url.get_backend_name()}")
    url = url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))
    if "sslmode" in url.query:  # Hosting providers hand out libpq's spelling, and asyncpg has its own.
        url = url.update_query_dict({"ssl": str(url.query["sslmode"])}).difference_update_query(["sslmode"])
    is_sqlite = url.get_backend_name() == "sqlite"
    try:
        # Statements hold what users wrote, so their parameters stay out of errors and logs.
        return create_async_engine(url, pool_pre_ping=not is_sqlite, hide_parameters=True)
    except ModuleNotFoundError as error:
        cure = f"pip install 'pagehand[{'server' if is_sqlite else 'postgres'}]'"
        raise ModuleNotFoundError(f"This database needs the {error.name} package. Install it with: {cure}") from error
