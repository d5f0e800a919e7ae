"""What a host adds to the server: its hooks, its own user, blocking code, and deleting data."""

import asyncio
import sqlite3
import sys
import threading
from contextlib import asynccontextmanager, closing
from contextvars import ContextVar
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from fastapi import HTTPException

from pagehand.assistant import AssistantController, ServerBackend, TransportModel, tool
from pagehand.model import TextBlock, TokenUsage, ToolTurn
from pagehand.server import HttpxClient, User, in_thread
from tests.assistant.support import call, forever, results, until
from tests.server.support import HELLO, by_header, client_for, events_of, post_turn, refusal, running


@asynccontextmanager
async def serving(app):
    async with running(app) as url, client_for(url) as client:
        yield client


async def test_on_event_hears_each_outcome_in_order_with_its_user(host):
    heard = []

    async def on_event(event, user):
        await asyncio.sleep(0.01 if event.type == "tool_started" else 0)
        heard.append((user.id, event.conversation_id, event.type, event.data.get("status")))
        if event.type == "message_saved":
            sys.exit("a broken hook")

    host.script([call("list_notes"), call("delete_note", id=1)])
    async with serving(host.app(on_event=on_event)) as client:
        streamed = events_of(await client.post("/turns", json=HELLO))
        await until(lambda: len(heard) == len(streamed))
        await client.post("/conversations/c1/stop", json={})
    assert {each[:2] for each in heard} == {("user-1", "c1")}
    assert [each[2:] for each in heard if each[2] != "message_saved"] == [
        ("turn_started", None),
        ("tool_started", None),
        ("tool_completed", "ok"),
        ("approval_required", None),
        ("tool_failed", "not_run"),
        ("turn_aborted", None),
    ]


async def test_on_event_gets_receipts_and_a_slow_one_does_not_hold_up_the_turn(host):
    async def transport(call):
        return ToolTurn([TextBlock("Hi")], "end_turn", TokenUsage(input_tokens=7, output_tokens=3))

    async def on_event(event, user):
        await host.release.wait()
        heard[event.type] = event.data

    heard = {}
    async with serving(host.app(model=TransportModel(transport, model="m"), on_event=on_event)) as client:
        assert (events_of(await client.post("/turns", json=HELLO))[-1]["type"], heard) == ("turn_completed", {})
        host.release.set()
    assert (heard["receipt"]["receipt"]["inputTokens"], heard["receipt"]["receipt"]["outputTokens"]) == (7, 3)


async def test_a_tool_and_its_reversal_run_only_once_on_event_has_heard_of_them(host):
    order = []

    async def on_event(event, user):
        await asyncio.sleep(0.01)
        order.extend([event.type] if event.type in ("tool_started", "undo_started") else [])

    @tool(approval_required=False)
    def change(ctx):
        order.append("changed")
        ctx.undo_with("restore", {})

    restore = tool(lambda: order.append("restored"), name="restore", reversal_only=True)
    async with serving(host.script(call("change"), "Done").app(tools=[change, restore], on_event=on_event)) as client:
        await client.post("/turns", json=HELLO)
        await client.post("/conversations/c1/reverse", json={"callId": (await host.record()).messages[2].tool_call_id})
    assert order == ["tool_started", "changed", "undo_started", "restored"]


async def test_a_thumb_reaches_on_event(host):
    heard = []
    async with serving(host.script("Hi").app(on_event=lambda event, user: heard.append((user.id, event)))) as client:
        await client.post("/turns", json=HELLO)
        thumb = {"messageId": (await host.record()).messages[-1].id, "rating": "down"}
        assert refusal(await client.post("/conversations/c1/feedback", json=thumb | {"rating": "meh"}))[0] == 400
        await client.post("/conversations/c1/feedback", json=thumb)
    assert [(user, event.data) for user, event in heard if event.type == "feedback"] == [("user-1", thumb)]


async def test_a_quota_refuses_in_the_hosts_words_and_counts_no_resend(host):
    counted = []

    def before_message(request, user):
        counted.append((request.input, user.id))
        return "You have used today's message." if len(counted) > 1 else None

    host.script(call("slow"), "Hi")
    async with serving(host.app(before_message=before_message)) as client:
        first = asyncio.create_task(client.post("/turns", json=HELLO))
        await until(lambda: host.ran)
        assert refusal(await post_turn(client, input="Busy", messageId="m2")) == (409, "CONFLICT")
        host.release.set()
        await first
        assert events_of(await client.post("/turns", json=HELLO))[-1]["type"] == "input_repeated"
        backend = ServerBackend(endpoint=str(client.base_url), http=HttpxClient(), headers={"x-user": "user-1"})
        chat = AssistantController(backend=backend)
        assert await chat.send("More") is False
        assert (chat.state.error.code, chat.state.error.message) == (
            "ASSISTANT_REFUSED",
            "You have used today's message.",
        )
        assert len((await client.get("/conversations")).json()["conversations"]) == 1
    assert counted == [("Hello", "user-1"), ("More", "user-1")]


@pytest.mark.parametrize(("verdict", "status"), [(False, 500), (True, 500), (HTTPException(429, "Slow down"), 429)])
async def test_only_none_lets_a_message_through(host, verdict, status):
    def before_message(request, user):
        if isinstance(verdict, Exception):
            raise verdict
        return verdict

    async with serving(host.app(before_message=before_message)) as client:
        assert (await client.post("/turns", json=HELLO)).status_code == status
    assert await host.record() is None


async def test_the_host_supplies_the_context_and_its_own_user_is_never_stored(host, tmp_path):
    account, tenant, seen = SimpleNamespace(secret="hunter2"), ContextVar("tenant"), []

    def authenticate(request):
        tenant.set("acme")
        return User("user-1", host_user=account)

    @tool(approval_required=False)
    def whoami(ctx):
        seen.extend([ctx.user, tenant.get()])

    app = host.script(call("whoami"), "Done").app(
        authenticate=authenticate,
        tools=[whoami],
        selected_entity=lambda user, page: {"type": "order", "id": page["route"][-2:]},
        tool_transport=lambda user: {"kind": "mcp", "endpoint": f"https://tools.example/{user.id}"},
    )
    async with serving(app) as client:
        sent = (await client.post("/turns", json=HELLO | {"page": {"route": "/orders/42"}})).text
    context = host.model.requests[0].context
    assert (seen, context.selected_entity) == ([account, "acme"], {"type": "order", "id": "42"})
    assert context.tool_transport["endpoint"] == "https://tools.example/user-1"
    assert "hunter2" not in f"{sent}{context!r}{context.to_json()}{(await host.record()).to_json()}"
    with pytest.raises(ValueError, match="toolTransport"):
        host.app(tool_transport={"kind": "post"})


@pytest.mark.parametrize("threads", [False, True])
async def test_blocking_code_runs_in_threads_while_others_are_served(host, threads):
    gate, mark = threading.Barrier(3, timeout=20), (lambda function: function) if threads else in_thread

    @mark
    def authenticate(request):
        if request.method == "DELETE":
            gate.wait()
        return by_header(request)

    @tool(approval_required=False)
    @mark
    def blocks(number: int, ctx):
        gate.wait()
        return [number, ctx.context.user_id]

    host.script(call("blocks", number=1), "Done")
    options = {} if threads else {"threads": False}
    async with serving(host.app(authenticate=authenticate, tools=[blocks], **options)) as client:
        blocked = asyncio.gather(client.post("/turns", json=HELLO), client.delete("/conversations/other"))
        await until(lambda: gate.n_waiting == 2)
        assert (await client.get("/conversations/c1")).json()["status"] == "running"
        gate.wait()
        await blocked
    assert results((await host.record()).messages) == [[1, "user-1"]]


async def test_a_plain_tool_that_blocks_is_timed_out(host):
    gate = threading.Event()
    blocks = tool(lambda: gate.wait(20), name="blocks", approval_required=False, timeout_ms=20)
    async with serving(host.script(call("blocks"), "Done").app(tools=[blocks])) as client:
        await client.post("/turns", json=HELLO)
    gate.set()
    assert results((await host.record()).messages)[0]["reason"] == "timeout"


async def test_a_plain_tool_stays_on_the_loops_thread_if_asked(host):
    with closing(sqlite3.connect(":memory:")) as connection:
        query = tool(lambda: connection.execute("SELECT 1").fetchone(), name="query", approval_required=False)
        async with serving(host.script(call("query"), "Done").app(tools=[query], threads=False)) as client:
            await client.post("/turns", json=HELLO)
    assert results((await host.record()).messages) == [[1]]


def without_bulk_deletion(host):
    def only(adapter, *names):
        return SimpleNamespace(**{name: getattr(adapter, name) for name in names})

    conversations = only(host.storage, "list", "load", "save", "delete")
    return SimpleNamespace(
        conversations=conversations, approvals=only(host.approvals, "create", "consume", "list_pending")
    )


def row_counts(tmp_path):
    with closing(sqlite3.connect(tmp_path / "chat.db")) as connection:
        tables = ("conversations", "messages", "approvals")
        return [connection.execute(f"SELECT count(*) FROM pagehand_{table}").fetchone()[0] for table in tables]


@pytest.mark.parametrize("released_adapters", [False, True])
async def test_deleting_a_user_ends_their_turns_and_leaves_only_others(host, tmp_path, released_adapters):
    host.script("Theirs", call("delete_note", id=1), forever)
    app = host.app(database=without_bulk_deletion(host)) if released_adapters else host.app()
    async with serving(app) as client:
        await client.post("/turns", json=HELLO, headers={"x-user": "user-2"})
        await client.post("/turns", json=HELLO)
        running_turn = asyncio.create_task(post_turn(client, "c2", input="Hi", messageId="m1"))
        await until(lambda: len(host.model.requests) == 3)
        await app.delete_user("user-1")
        assert events_of(await running_turn)[-1]["type"] == "turn_aborted"
    assert row_counts(tmp_path) == [1, 2, 0]


async def test_deleting_by_age_takes_the_approvals_too(host, tmp_path):
    await host.script(call("delete_note", id=1), "Recent").turn("Old")
    await host.turn("New", conversation_id="c2")
    old = await host.record()
    await host.storage.save(replace(old, updated_at="2020-01-01T00:00:00.000Z"), expected_revision=old.revision)
    assert await host.app().delete_older(datetime.now(UTC) - timedelta(days=1)) == 1
    assert row_counts(tmp_path) == [1, 2, 0]
    with pytest.raises(ValueError, match="time zone"):
        await host.app().delete_older(datetime.now())
    with pytest.raises(TypeError, match="cannot delete by age"):
        await host.app(database=without_bulk_deletion(host)).delete_older(datetime.now(UTC))
