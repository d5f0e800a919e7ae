"""The SQL format. Text is JSON, or an id escaped as JSON would, since PostgreSQL cannot hold a NUL."""

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    and_,
    insert,
    inspect,
    select,
    text,
)
from sqlalchemy.ext.asyncio import AsyncConnection
from sqlalchemy.schema import CreateIndex, CreateTable

from pagehand.assistant import Owner
from pagehand.assistant.protocol.errors import refuse_newer
from pagehand.server.log_store import escaped

TABLES_VERSION = 1
_SETUP_LOCK = int.from_bytes(b"pagehand", "big")

_metadata = MetaData()


def _keys(*names: str) -> list[Column[str]]:
    return [Column(name, Text, primary_key=True) for name in names]


def _texts(*names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False) for name in names]


formats = Table("pagehand_format", _metadata, Column("version", Integer, primary_key=True, autoincrement=False))
conversations = Table(
    "pagehand_conversations",
    _metadata,
    *_keys("app_key", "user_id", "conversation_id"),
    *_texts("revision", "title", "updated_at", "head"),
)
messages = Table(
    "pagehand_messages",
    _metadata,
    *_keys("log"),
    Column("position", Integer, primary_key=True, autoincrement=False),
    *_texts("message"),
)
approvals = Table(
    "pagehand_approvals", _metadata, *_keys("app_key", "user_id", "conversation_id", "approval_id"), *_texts("approval")
)
attachments = Table(
    "pagehand_attachments",
    _metadata,
    *_keys("app_key", "user_id", "conversation_id", "attachment_id"),
    Column("expires_at", Text),
    *_texts("attachment"),
    Column("content", LargeBinary, nullable=False),
)
_attachments_by_expiry = Index("pagehand_attachments_expiry", attachments.c.expires_at)
spending = Table(
    "pagehand_spending",
    _metadata,
    *_keys("app_key", "user_id"),
    *(Column(name, BigInteger, nullable=False) for name in ("hour", "messages", "tokens")),
)


def key(owner: Owner, **ids: str) -> dict[str, str]:
    """The values of a row's key columns: the owner's, and those named in `ids`."""
    return {column: escaped(value) for column, value in {**owner._asdict(), **ids}.items()}


def matching(table: Table, owner: Owner, **ids: str) -> ColumnElement[bool]:
    """The condition that picks this owner's rows with these ids."""
    return and_(*(table.c[column] == value for column, value in key(owner, **ids).items()))


async def prepare(connection: AsyncConnection) -> None:
    """Make the tables, or check their version. Several workers may start at the same moment."""
    if connection.dialect.name == "postgresql":
        await connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _SETUP_LOCK})
    else:
        await connection.exec_driver_sql("BEGIN IMMEDIATE")
    await connection.execute(CreateTable(formats, if_not_exists=True))
    if versions := (await connection.scalars(select(formats.c.version))).all():
        refuse_newer("The version in the pagehand_format table", max(versions), TABLES_VERSION)
    else:
        for table in (conversations, messages, approvals):
            await connection.execute(CreateTable(table))
        await connection.execute(insert(formats).values(version=TABLES_VERSION))
    # These tables are optional in version 1: a database may lack them, and a worker that knows neither is unharmed.
    if not await connection.run_sync(lambda sync: inspect(sync).has_table(attachments.name)):
        await connection.execute(CreateTable(attachments))
        await connection.execute(CreateIndex(_attachments_by_expiry))
    if not await connection.run_sync(lambda sync: inspect(sync).has_table(spending.name)):
        await connection.execute(CreateTable(spending))
