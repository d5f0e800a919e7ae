"""A real PostgreSQL behind a relay that can fail, and URLs as hosting providers write them."""

import asyncio
from contextlib import suppress

import pytest
from sqlalchemy import make_url, text

from pagehand.assistant import AssistantError, tool
from pagehand.server import SqlDatabase
from pagehand.server.sql.url import _for_asyncpg, open_engine
from tests.assistant.support import Host, call, context_for, forever
from tests.server.support import listening_socket

OWNER = context_for().owner


class Relay:
    """While `away`, it hangs up on new connections. A `silent` connection stays open, and passes nothing on."""

    def __init__(self, url):
        self.target, self.away, self.silent, self.refused = make_url(url), False, False, 0
        self.writers, self.silenced, self.silence_at = [], set(), None

    async def connect(self, reader, writer):
        if self.away:
            self.refused += 1
            return writer.close()
        far_reader, far_writer = await asyncio.open_connection(self.target.host, self.target.port)
        self.writers += [writer, far_writer]
        return await asyncio.gather(self.pass_on(reader, far_writer), self.pass_on(far_reader, writer))

    async def pass_on(self, reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                if self.silence_at and self.silence_at in data:
                    self.silenced, self.silence_at = set(self.writers), None
                if not self.silent and writer not in self.silenced:
                    writer.write(data)
        if not self.silent and writer not in self.silenced:
            writer.close()

    def hang_up(self):
        for writer in self.writers:
            writer.close()


@pytest.fixture
async def relay(postgres_url):
    relay, listener = Relay(postgres_url), listening_socket()
    url = relay.target.set(port=listener.getsockname()[1]).render_as_string(hide_password=False)
    database, server = SqlDatabase(url, timeout_ms=2_000), await asyncio.start_server(relay.connect, sock=listener)
    relay.host = Host(database.conversations, database.approvals)
    yield relay
    await database.close()
    relay.hang_up()
    server.close()


def acting(effect):
    return [tool(lambda: effect() or "done", name="act", approval_required=False)]


async def test_a_result_is_saved_once_the_database_is_back(relay):
    def go_away():
        relay.away = True
        relay.hang_up()

    turn = asyncio.create_task(relay.host.script(call("act"), "Done").turn("Go", tools=acting(go_away)))
    while relay.refused < 3 and not turn.done():  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    relay.away = False
    assert ((await turn).status, await relay.host.statuses()) == ("completed", ["ok"])


@pytest.mark.parametrize("last_words", [b"BEGIN", b"COMMIT"])
async def test_a_turn_goes_on_when_the_open_connections_fall_silent(relay, last_words):
    # Silence at COMMIT leaves PostgreSQL with a transaction that holds the conversation's row.
    await asyncio.gather(*(relay.host.storage.list(OWNER) for _ in range(5)))

    def fall_silent():
        relay.silence_at = last_words

    view = await relay.host.script(call("act"), "Done").turn("Go", tools=acting(fall_silent))
    assert (view.status, await relay.host.statuses(), relay.silence_at) == ("completed", ["ok"], None)


async def test_a_database_that_stays_silent_gives_a_storage_error_to_a_turn_and_to_stop(relay):
    def fall_silent(request):
        relay.silent = True
        silenced.set()
        return forever()

    silenced, backend = asyncio.Event(), relay.host.script("Hi", fall_silent).backend()
    await relay.host.turn("Hello")
    running = asyncio.create_task(relay.host.turn("Again"))
    await silenced.wait()
    async with asyncio.timeout(60):
        for work in (relay.host.turn("Go", conversation_id="c2"), backend.stop("c1")):
            with pytest.raises(AssistantError, match="store is not answering"):
                await work
    relay.silent = False
    running.cancel()
    await asyncio.wait([running])
    assert len(await relay.host.storage.list(OWNER)) == 1


@pytest.mark.parametrize(
    "query",
    [
        "sslmode=prefer&channel_binding=prefer",
        "connect_timeout=10&keepalives=1&gssencmode=disable&target_session_attrs=read-write",
        "sslmode=disable&sslrootcert=ca.pem",
        "pgbouncer=true&connection_limit=1&supa=base-pooler.x&schema=public",
        "ssl=disable&prepared_statement_cache_size=0",
    ],
)
async def test_a_providers_url_works_as_given(postgres_url, query):
    database = SqlDatabase(f"{postgres_url}?{query}")
    assert (await Host(database.conversations, database.approvals).script("Hi").turn("Hello")).status == "completed"
    await database.close()


async def test_a_urls_settings_reach_the_server(postgres_url):
    engine, _ = open_engine(f"{postgres_url}?application_name=my%20shop&options=-c%20work_mem%3D7MB")
    async with engine.connect() as connection:
        shown = [await connection.scalar(text(f"SHOW {name}")) for name in ("application_name", "work_mem")]
    await engine.dispose()
    assert shown == ["my shop", "7MB"]


@pytest.mark.parametrize("query", ["sslmode=verify-full&sslrootcert=missing.pem", "sslrootcert=system"])
async def test_a_url_that_asks_for_a_verified_server_gets_no_other(postgres_url, query):
    with pytest.raises(AssistantError, match="unavailable"):
        await SqlDatabase(f"{postgres_url}?{query}").conversations.list(OWNER)


def test_an_unknown_setting_is_named_at_once():
    with pytest.raises(ValueError, match="'sslmod'"):
        SqlDatabase("postgresql://localhost/chat?sslmod=require")
    with pytest.raises(ValueError, match=r"channel_binding=require.*sslrootcert=system"):
        SqlDatabase("postgresql://localhost/chat?sslmode=require&channel_binding=require")


def test_supabases_transaction_pooler_gets_no_statement_that_outlives_its_transaction():
    assert _for_asyncpg(make_url("postgresql://pooler.example:6543/chat"))[1]["statement_cache_size"] == 0
    assert _for_asyncpg(make_url("postgresql://pooler.example:5432/chat"))[1] == {}
