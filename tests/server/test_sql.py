import asyncio
import json
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import event
from sqlalchemy.ext.asyncio import create_async_engine

from pagehand.assistant import AssistantError, Completion, ConversationRecord, TurnRequest
from pagehand.server import SqlDatabase
from pagehand.testing import check_approvals, check_attachments, check_storage
from tests.assistant.protocol.test_records import SAMPLES
from tests.assistant.support import Host, call, context_for
from tests.server.support import listening_socket


@pytest.fixture
async def connect():
    opened = []
    yield lambda where: opened.append(SqlDatabase(where)) or opened[-1]
    for database in opened:
        await database.close()


def host_on(database):
    return Host(database.conversations, database.approvals)


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


class Alternating:
    """Sends each operation to the next of several workers, so that none can rely on what it remembers."""

    def __init__(self, *adapters):
        self.adapters = list(adapters)

    def __getattr__(self, name):
        self.adapters.append(self.adapters.pop(0))
        return getattr(self.adapters[0], name)


async def test_a_search_finds_text_that_the_database_holds_escaped(connect, database_url):
    host = host_on(connect(database_url))
    host.script('Im "Café"\nZoë')
    await host.backend().turn(TurnRequest(conversation_id="c1", input="Wo?", message_id="m1"), lambda event: None)
    assert await host.backend().search('"cafe" ZOË', ["c1", "none"]) == {"c1": 'Im "Café" Zoë'}


@pytest.mark.parametrize("workers", [1, 3])
async def test_the_contract(connect, database_url, workers):
    databases = [connect(database_url) for _ in range(workers)]
    await asyncio.gather(*(each.conversations.list(context_for().owner) for each in databases))
    await check_storage(Alternating(*(each.conversations for each in databases)))
    await check_approvals(Alternating(*(each.approvals for each in databases)))
    await check_attachments(Alternating(*(each.attachments for each in databases)))


async def test_what_one_worker_stores_another_reads(connect, database_url):
    writer, reader = connect(database_url), connect(database_url)
    for text in SAMPLES.values():
        record = ConversationRecord.from_json(json.loads(text))
        await writer.conversations.save(record, expected_revision=None)
        assert (await reader.conversations.load(record.owner, record.id)).to_json() == json.loads(text)
    text = "NUL \x00 half \ud83d '); DROP TABLE x; --"
    await host_on(writer).script(Completion(text)).turn(text)
    stored = (await host_on(reader).record()).messages[-2:]
    assert [message.content for message in stored] == [text.replace("\ud83d", "\ufffd")] * 2


async def test_a_turn_writes_only_its_own_messages_and_reads_none(connect, tmp_path):
    engine, statements = create_async_engine(f"sqlite+aiosqlite:///{tmp_path}/chat.db"), []
    host = host_on(connect(engine)).script("One", "Two")
    await host.turn("First")
    event.listen(engine.sync_engine, "before_cursor_execute", lambda *given: statements.append((given[2], given[3])))
    await host.turn("Second")
    touched = [(sql.split()[0], values[1]) for sql, values in statements if "pagehand_messages" in sql]
    assert touched == [("INSERT", 2), ("INSERT", 3)]
    await engine.dispose()


async def test_deleting_leaves_no_row(connect, tmp_path):
    host = host_on(connect(tmp_path / "chat.db")).script(call("delete_note", id=1))
    await host.turn("Go")
    await host.backend().delete("c1")
    for table in ("conversations", "messages", "approvals"):
        assert run_sql(tmp_path / "chat.db", f"SELECT * FROM pagehand_{table}") == []


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("UPDATE pagehand_format SET version = 2", "pagehand_format table is 2"),
        ("UPDATE pagehand_conversations SET head = json_set(head, '$.schemaVersion', 2)", "schemaVersion is 2"),
        ("UPDATE pagehand_approvals SET approval = json_set(approval, '$.version', 2)", "approval's version is 2"),
        ("UPDATE pagehand_messages SET message = '{'", "damaged"),
        ("DELETE FROM pagehand_messages WHERE position = 0", "damaged: some of its messages are missing"),
    ],
)
async def test_newer_or_damaged_data_is_refused_by_name_and_left_alone(connect, tmp_path, change, named):
    path = tmp_path / "chat.db"
    await host_on(connect(path)).script(call("delete_note", id=1)).turn("Go")
    run_sql(path, change)
    before = run_sql(path, "SELECT * FROM pagehand_conversations, pagehand_approvals")
    with pytest.raises(AssistantError, match=named):
        await host_on(connect(path)).turn("Again")
    assert run_sql(path, "SELECT * FROM pagehand_conversations, pagehand_approvals") == before


async def test_a_full_database_stops_the_turn_before_its_tool(connect, tmp_path):
    engine = create_async_engine(f"sqlite+aiosqlite:///{tmp_path}/chat.db")
    event.listen(engine.sync_engine, "connect", lambda raw, _: raw.cursor().execute("PRAGMA max_page_count = 20"))
    host = host_on(connect(engine)).script(Completion("x" * 200_000, [call("list_notes")]))
    with pytest.raises(AssistantError, match="store is full") as failed:
        await host.turn("Go", lease_ms=300)  # The turn tries the store again for the length of a lease.
    assert (failed.value.code, host.ran) == ("ASSISTANT_STORAGE", [])
    assert [message.content for message in (await host.record()).messages] == ["Go"]
    await engine.dispose()


async def test_an_unavailable_database_is_named_and_tried_again(connect, tmp_path):
    host = host_on(connect(tmp_path / "later" / "chat.db")).script("Hello")
    with pytest.raises(AssistantError, match="store is unavailable"):
        await host.turn("Hi")
    (tmp_path / "later").mkdir()
    assert (await host.turn("Hi")).status == "completed"


async def test_a_postgres_that_hangs_up_does_not_leak_its_password(connect):
    listener = listening_socket()
    async with await asyncio.start_server(lambda reader, writer: writer.close(), sock=listener):
        host = host_on(connect(f"postgres://user:secret@127.0.0.1:{listener.getsockname()[1]}/chat"))
        with pytest.raises(AssistantError, match=r"^The conversation store is unavailable\.$"):
            await host.turn("Hi")


async def test_a_url_with_sslmode_works(connect, postgres_url):
    assert await connect(f"{postgres_url}?sslmode=disable").conversations.list(context_for().owner) == []


async def test_sqlite_in_memory_keeps_the_contract(connect):
    await check_storage(connect(":memory:").conversations)


def test_another_kind_of_database_is_refused():
    with pytest.raises(ValueError, match="SQLite or PostgreSQL, not mysql"):
        SqlDatabase("mysql://localhost/chat")
