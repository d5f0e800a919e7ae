"""Large bodies and long conversations, and streams behind a compressor. benchmarks/server.py times the first two."""

import json
import threading

import pytest
from sqlalchemy import event
from sqlalchemy.ext.asyncio import create_async_engine
from starlette.middleware.gzip import GZipMiddleware

from pagehand.assistant import AssistantController, ConversationRecord, Message, ServerBackend, TurnRequest
from pagehand.server import HttpxClient, SqlDatabase, log_store
from tests.assistant.support import Host, call
from tests.server.support import HELLO, client_for, refusal, running

JSON = {"content-type": "application/json"}


def record_of(count, text, id="c1"):
    messages = [Message(id=f"m{n}", role=("user", "assistant")[n % 2], content=text) for n in range(count)]
    return ConversationRecord(id=id, app_key="operator", user_id="user-1", messages=messages)


@pytest.fixture
def threads_of(monkeypatch):
    """Notes each thread on which a class's `from_json` or `to_json` runs."""

    def watch(owner, name):
        real, seen = getattr(owner, name), set()
        monkeypatch.setattr(owner, name, lambda *given: seen.add(threading.current_thread()) or real(*given))
        return seen

    return watch


async def test_a_body_of_too_many_arrays_is_refused_by_that_limit(client):
    response = await client.post("/turns", content=b"[" + b"[]," * 1_300_000 + b"0]", headers=JSON)
    assert (refusal(response), "350,000 arrays and objects" in response.text) == ((413, "TOO_LARGE"), True)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("NaN", "the number nan"),
        ("1e999", "the number inf"),
        ("[" * 90 + "]" * 90, "nested"),
        ("[" * 300_000, "nested"),
        ("01", "not valid JSON"),
        ("9" * 5000, "not valid JSON"),
        ('"\n"', "not valid JSON"),
    ],
    ids=lambda value: value[:20],
)
async def test_a_body_is_strict_json_however_large(client, value, cause):
    for padding in (0, 61_000):
        response = await client.post("/turns", content=f"[{'0,' * padding}{value}]", headers=JSON)
        assert (refusal(response), cause in response.text) == ((400, "BAD_REQUEST"), True)


async def test_brackets_in_text_do_not_count_as_arrays_and_half_a_character_is_mended(host, client):
    host.script("Hi")
    body = HELLO | {"input": "é😀 \ud83d", "actions": [{"name": "act", "description": "[" * 400_000}]}
    assert (await client.post("/turns", content=json.dumps(body), headers=JSON)).status_code == 200
    assert (await host.record()).messages[0].content == "é😀 \ufffd"


async def test_large_requests_and_records_are_read_and_written_off_the_loop(host, tmp_path, threads_of):
    await host.storage.save(record := record_of(1200, "é" * 300), expected_revision=None)
    expected = record.to_json()
    seen = [threads_of(Message, "from_json"), threads_of(Message, "to_json"), threads_of(TurnRequest, "from_json")]
    async with running(host.app(database=tmp_path / "chat.db")) as url, client_for(url) as client:
        view = (await client.get("/conversations/c1")).json()
        await client.post("/turns", json=HELLO | {"input": " " * 50_000})
    assert (view["record"], view["status"]) == (expected, "completed")
    assert [bool(threads) and threading.main_thread() not in threads for threads in seen] == [True] * 3


async def test_a_log_that_left_the_cache_during_a_turn_is_not_written_again(tmp_path, monkeypatch):
    monkeypatch.setattr(log_store, "CACHE_CHARS", 1)
    engine, inserted = create_async_engine(f"sqlite+aiosqlite:///{tmp_path}/chat.db"), []
    host = Host(SqlDatabase(engine).conversations)
    for id in ("c1", "c2"):
        await host.storage.save(record_of(10, "Old", id), expected_revision=None)

    async def evicting(request):
        await host.record("c2")
        return "New"

    event.listen(engine.sync_engine, "before_cursor_execute", lambda *given: inserted.append(str(given[3])))
    await host.script(evicting).turn("Go")
    await engine.dispose()
    assert ("New" in "".join(inserted), "Old" in "".join(inserted)) == (True, False)


async def test_a_conversation_of_over_64_mb_opens_and_carries_on(host, client):
    await host.storage.save(record_of(700, "x" * 99_000), expected_revision=None)
    backend = ServerBackend(endpoint=str(client.base_url), http=HttpxClient(), headers={"x-user": "user-1"})
    chat = AssistantController(backend=backend, page_size=50)
    host.script("Still here")
    await chat.open("c1")
    assert await chat.send("Hello")
    await chat.wait()
    assert (chat.state.error, chat.state.has_earlier, chat.state.messages[-1].content) == (None, True, "Still here")


async def test_gzip_middleware_leaves_the_stream_alone(host):
    host.script(call("slow"), "Done")
    async with (
        running(GZipMiddleware(host.app(), minimum_size=1)) as url,
        client_for(url) as client,
        client.stream("POST", "/turns", json=HELLO) as response,
    ):
        assert (response.headers["content-encoding"], response.headers["x-accel-buffering"]) == ("identity", "no")
        assert "no-transform" in response.headers["cache-control"]
        async for line in response.aiter_lines():
            if "tool_started" in line:
                host.release.set()
    assert "turn_completed" in line
