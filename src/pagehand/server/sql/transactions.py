"""The rule: work on the database ends in bounded time, with its result or with a storage error.

A connection can go silent without closing, as after a failover or when a firewall forgets it. Nothing would ever answer
on it, so each transaction has a deadline, after which its connection is cut and the other open ones are given up too.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar
from weakref import WeakSet

from sqlalchemy import event
from sqlalchemy.exc import OperationalError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from pagehand._shared.abort import DeadlinePassed, bounded
from pagehand.assistant import AssistantError
from pagehand.assistant.protocol.errors import storage_failure
from pagehand.server.sql import tables
from pagehand.server.sql.url import POOL_SIZE

T = TypeVar("T")
Work = Callable[[AsyncConnection], Awaitable[T]]
logger = logging.getLogger("pagehand")

#: A transaction may wait for its place for this many times its own deadline. A busy worker is not a broken database.
_QUEUE_PATIENCE = 4
#: A large write gets one more second for each this many characters.
_CHARS_A_SECOND = 500_000


class Transactions:
    """Runs transactions on `engine`, after making the tables. We tune and close only an engine that is `ours`."""

    def __init__(self, engine: AsyncEngine, *, ours: bool, seconds: float) -> None:
        self._engine, self._ours, self._seconds = engine, ours, seconds
        self._is_sqlite = engine.dialect.name == "sqlite"
        # SQLite has one writer and makes the others poll. A queue of our own is quicker, and fair.
        self._places = asyncio.Semaphore(1 if self._is_sqlite else POOL_SIZE)
        self._preparing, self._prepared = asyncio.Lock(), False
        self._connections: WeakSet[Any] = WeakSet()
        if ours and engine.dialect.driver == "asyncpg":
            event.listen(engine.sync_engine, "connect", lambda made, _: self._connections.add(made.driver_connection))

    async def read(self, work: Work[T]) -> T:
        """Run statements that lock nothing."""
        return await self._run(work, self._seconds)

    async def write(self, work: Work[T], *, chars: int = 0) -> T:
        """Run statements that change rows. `chars` says about how much they send."""
        seconds = self._seconds + chars / _CHARS_A_SECOND

        async def with_time_limit(connection: AsyncConnection) -> T:
            if not self._is_sqlite:
                # If we fall silent in the middle, PostgreSQL must free the rows for our next try, and for others.
                limit = f"SET LOCAL idle_in_transaction_session_timeout = {round(seconds) * 1000 or 1000}"
                await connection.exec_driver_sql(limit)
            return await work(connection)

        return await self._run(with_time_limit, seconds)

    async def close(self) -> None:
        """Close the open connections. The next transaction opens a new one."""
        if self._ours:
            try:
                await bounded(self._engine.dispose(), seconds=self._seconds)
            except DeadlinePassed:
                self._cut_connections()

    async def _run(self, work: Work[T], seconds: float) -> T:
        try:
            async with asyncio.timeout(self._seconds * _QUEUE_PATIENCE):
                await self._places.acquire()
        except TimeoutError:
            logger.error("The conversation database is not keeping up")
            raise storage_failure("overloaded") from None
        try:
            # A file cannot go silent, and SQLite has its own limit on waiting for a lock.
            transaction = self._transact(work)
            return await (transaction if self._is_sqlite else bounded(transaction, seconds=seconds))
        except AssistantError:
            raise
        except DeadlinePassed:
            logger.error("The conversation database gave no answer within %g seconds", seconds)
            self._cut_connections()
            raise storage_failure("silent") from None
        except Exception as error:
            cause = getattr(error, "orig", None) or error
            logger.error("The conversation database failed: %r", cause)
            if getattr(cause, "sqlstate", "") in (
                "26000",
                "42P05",
            ):  # A prepared statement is missing, or is another's.
                logger.error("If the database is behind a transaction pooler, add pgbouncer=true to its URL")
            full = getattr(cause, "sqlite_errorname", "") == "SQLITE_FULL" or getattr(cause, "sqlstate", "") == "53100"
            raise storage_failure("full" if full else "unavailable") from error
        finally:
            self._places.release()

    async def _transact(self, work: Work[T]) -> T:
        if not self._prepared:
            await self._prepare()
        async with self._engine.begin() as connection:
            return await work(connection)

    def _cut_connections(self) -> None:
        """Whatever silenced one connection has most likely silenced all. The pool replaces those that are cut."""
        for connection in list(self._connections):
            connection.terminate()

    async def _prepare(self) -> None:
        async with self._preparing:
            if self._prepared:
                return
            if self._is_sqlite and self._ours:
                # The mode is kept in the file. This is refused only while another worker is setting it.
                with suppress(OperationalError):
                    async with self._engine.connect() as connection:
                        await connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            async with self._engine.begin() as connection:
                await tables.prepare(connection)
            self._prepared = True
