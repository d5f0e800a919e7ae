"""What the server costs: `python -m benchmarks.server [growth] [holds] [blocking] [throughput]`.

Exits with 1 past a limit. `throughput` needs PAGEHAND_TEST_POSTGRES_URL, which `.ci/postgres` prints.
"""

import asyncio
import json
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import asyncpg
import uvicorn
from sqlalchemy import event, make_url
from sqlalchemy.ext.asyncio import create_async_engine
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from pagehand._shared.ids import new_id
from pagehand.assistant import AssistantController, ConversationRecord, Message, ServerBackend, tool
from pagehand.assistant.agui import AguiBackend
from pagehand.server import HttpxClient, SqlDatabase, connect_model, create_app
from pagehand.testing import ScriptedModel
from tests.server.support import by_header, client_for, events_of, listening_socket, post_turn, running, url_of

MAX_GROWTH, MAX_HOLD_SECONDS = 1.5, 0.25
USERS, TURNS_EACH = 200, 5
TEXT = "The order of the fourth of May has left the warehouse. " * 4


@tool(approval_required=False)
async def add(a: int, b: int) -> int:
    return a + b


@tool(approval_required=False, timeout_ms=500)
def sleep() -> None:
    time.sleep(3)


def app_for(model, database):
    options = {"app_key": "bench", "system_prompt": "Add.", "tools": [add, sleep]}
    return create_app(authenticate=by_header, model=model, database=database, **options)


def record_of(count, id, text=TEXT):
    messages = [Message(id=new_id("msg_"), role=("user", "assistant")[n % 2], content=text) for n in range(count)]
    return ConversationRecord(id=id, app_key="bench", user_id="user-1", messages=messages)


class Counter:
    """Counts the bytes of the requests and answers of `app`, without headers, and the bytes that `engine` writes."""

    def __init__(self, engine):
        self.app, self.traffic, self.written = None, 0, 0
        event.listen(engine.sync_engine, "before_cursor_execute", self._statement)

    def _statement(self, connection, cursor, statement, values, *_):
        self.written += len(str(values)) if statement.startswith(("INSERT", "UPDATE")) else 0

    async def __call__(self, scope, receive, send):
        def counted(message):
            self.traffic += len(message.get("body", b""))
            return message

        async def counting_receive():
            return counted(await receive())

        await self.app(scope, counting_receive, lambda message: send(counted(message)))

    async def of_one_turn(self, chat):
        self.traffic = self.written = 0
        assert await chat.send("Add 1 and 2.")
        await chat.wait()
        assert (chat.state.error, chat.state.messages[-1].content) == (None, TEXT)
        return self.traffic, self.written


async def agent(request):
    """An AG-UI agent that answers at once, and then repeats the whole thread in a snapshot, as many do."""
    run, reply = await request.json(), {"id": new_id(), "role": "assistant", "content": TEXT}
    ids = {"threadId": run["threadId"], "runId": run["runId"]}
    events = [
        {"type": "RUN_STARTED", **ids},
        {"type": "TEXT_MESSAGE_CHUNK", "messageId": reply["id"], "delta": TEXT},
        {"type": "MESSAGES_SNAPSHOT", "messages": [*run["messages"], reply]},
        {"type": "RUN_FINISHED", **ids},
    ]
    return Response("".join(f"data: {json.dumps(each)}\n\n" for each in events), media_type="text/event-stream")


async def growth(folder):
    engine = create_async_engine(f"sqlite+aiosqlite:///{folder}/growth.db")
    database, counter, sizes = SqlDatabase(engine), Counter(engine), {}
    counter.app = app_for(ScriptedModel(*[ScriptedModel.call("add", a=1, b=2), TEXT] * 2), database)
    async with running(counter) as url, running(Starlette(routes=[Route("/", agent, methods=["POST"])])) as agent_url:
        for count in (20, 2000):
            await database.conversations.save(record_of(count, f"c{count}"), expected_revision=None)
            chat = AssistantController(
                backend=ServerBackend(endpoint=url, http=HttpxClient(), headers={"x-user": "user-1"})
            )
            await chat.open(f"c{count}")
            traffic, written = await counter.of_one_turn(chat)
            chat.dispose()

            backend = AguiBackend(url=agent_url, http=HttpxClient(), storage=database.conversations, user_id="1")
            chat = AssistantController(backend=backend)
            await counter.of_one_turn(chat)
            await lengthen(database.conversations, (await backend.load(chat.state.conversation_id)).record, count)
            await chat.open(chat.state.conversation_id)
            for _ in range(2):  # The agent's thread takes in all the added messages at once, and then files them.
                await counter.of_one_turn(chat)
            sizes[count] = traffic, written, (await counter.of_one_turn(chat))[1]
            chat.dispose()
    await engine.dispose()
    print(f"\n{'Bytes of one turn, through the controller':<44}{'20 messages':>14}{'2,000':>10}")
    names = ("Between page and server", "Written to the database", "Written by the AG-UI backend")
    for name, short, long in zip(names, sizes[20], sizes[2000], strict=True):
        print(f"{name:<44}{short:>14,}{long:>10,}{long / short:>8.2f}x")
    return all(long <= short * MAX_GROWTH for short, long in zip(sizes[20], sizes[2000], strict=True))


async def lengthen(storage, record, count):
    record.messages += record_of(count - len(record.messages) - 4, record.id).messages
    await storage.save(record, expected_revision=record.revision)


async def provider(request):
    """Speaks Chat Completions. It calls the first tool that the user names, and otherwise answers in words."""
    last = json.loads(await request.body())["messages"][-1]
    name = next((name for name in ("add", "act_0") if f"Call {name}" in str(last.get("content"))), None)
    call = {"index": 0, "id": "t1", "type": "function", "function": {"name": name, "arguments": '{"a":1,"b":2}'}}
    choice = {
        "delta": {"tool_calls": [call]} if name else {"content": TEXT},
        "finish_reason": "tool_calls" if name else "stop",
    }
    return Response(f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n", media_type="text/event-stream")


class AddingModel:
    async def complete(self, request):
        if request.messages[-1].content == "Sleep.":
            return await ScriptedModel(ScriptedModel.call("sleep")).complete(request)
        is_new = request.messages[-1].role == "user"
        return await ScriptedModel(ScriptedModel.call("add", a=1, b=2) if is_new else "It is 3.").complete(request)


def serve(listener, database, provider_url):
    """A worker. GET /hold gives the longest gap between the ticks of a 5 ms timer since it was last asked."""
    app, gaps = app_for(connect_model(provider_url, "m") if provider_url else AddingModel(), database), [0]

    def tick(last):
        gaps[0] = max(gaps[0], (now := time.perf_counter()) - last)
        asyncio.get_running_loop().call_later(0.005, tick, now)

    async def hold(request):
        longest, gaps[0] = gaps[0], 1e-9
        if not longest:
            tick(time.perf_counter())
        return JSONResponse(longest)

    app.add_route("/hold", hold)
    uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_keep_alive=120)).run([listener])


@contextmanager
def worker(database, provider_url=None):
    with listening_socket() as listener:
        process = multiprocessing.get_context("spawn").Process(target=serve, args=(listener, database, provider_url))
        process.start()
        url = url_of(listener)
    try:
        yield url
    finally:
        process.kill()
        process.join()


async def holds(folder):
    database = SqlDatabase(path := Path(folder, "holds.db"))
    await database.conversations.save(record_of(700, "long", "x" * 99_000), expected_revision=None)
    await database.conversations.save(record_of(20_000, "many"), expected_revision=None)
    await database.close()
    fields = {f"field_{n}": {"type": "string", "maxLength": 80} for n in range(165)}
    manifest = [{"name": f"act_{n}", "inputSchema": {"type": "object", "properties": fields}} for n in range(128)]
    dense = [{"name": "act_0", "inputSchema": {"type": "object", "examples": [[]] * 330_000}}]

    async def post(body):
        content = body if isinstance(body, bytes) else json.dumps(body, separators=(",", ":"))
        return await client.post("/turns", content=content, headers={"content-type": "application/json"})

    async def refused(body):
        assert (await post(body)).status_code in (400, 413)

    async def turn(conversation, text, actions=()):
        body = {"conversationId": conversation, "input": text, "messageId": new_id("m"), "actions": actions}
        last = events_of(await post(body))[-1]
        assert last["type"] in ("turn_completed", "action_required"), last
        return last

    async def page_call(actions, result):
        call_id = (await turn(conversation := new_id("c"), "Call act_0", actions))["callId"]
        await client.post(f"/conversations/{conversation}/claim", json={"callId": call_id})
        answer = {"callId": call_id, "response": {"status": "ok", "result": result}}
        assert events_of(await post({"conversationId": conversation, "actionResult": answer, "actions": actions}))

    async def read(conversation):
        assert (await client.get(f"/conversations/{conversation}")).status_code == 200
        await turn(conversation, "Call add")

    cases = {
        "A message of 100,000 characters": lambda: turn("c1", "x" * 100_000),
        "3.9 MB of [],[],... (refused)": lambda: refused(b"[" + b"[]," * 1_300_000 + b"0]"),
        "1 MB of them, just within the limit": lambda: refused(b"[" + b"[]," * 349_000 + b"0]"),
        '3.9 MB of "","",... (refused)': lambda: refused(b"[" + b'"",' * 1_300_000 + b"0]"),
        "A 0.9 MB manifest of 128 actions": lambda: page_call(manifest, None),
        "A 1 MB manifest of [],[],...": lambda: page_call(dense, None),
        "A 1 MB result of [],[],...": lambda: page_call(manifest[:1], [[]] * 330_000),
        "All of a 69 MB conversation, and a turn": lambda: read("long"),
        "All of 20,000 messages, and a turn": lambda: read("many"),
    }
    print("\nThe longest hold of a worker's event loop, with a Chat Completions model")
    longest = 0
    async with running(Starlette(routes=[Route("/chat/completions", provider, methods=["POST"])])) as provider_url:
        with worker(path, provider_url) as url:
            async with client_for(url) as client:
                client.timeout = 120
                await turn("warm", "Call add")
                for name, case in cases.items():
                    await client.get("/hold")
                    await case()
                    longest = max(longest, seconds := (await client.get("/hold")).json())
                    print(f"{name:<44}{seconds * 1000:>8.0f} ms")
    return longest < MAX_HOLD_SECONDS


async def blocking(folder):
    """Turns alternate between a worker at rest and one in which another user's plain tool is asleep."""

    async def turn(client, text):
        began = time.perf_counter()
        events = events_of(await post_turn(client, new_id("c"), input=text, messageId="m1"))
        assert events[-1]["type"] == "turn_completed"
        return time.perf_counter() - began

    at_rest, meanwhile, timeouts = [], [], []
    with worker(Path(folder, "blocking.db")) as url:
        async with client_for(url) as client, client_for(url, "sleeper") as sleeper:
            await turn(client, "Add.")
            for _ in range(4):
                at_rest += [await turn(client, "Add.") for _ in range(15)]
                sleeping, awake = asyncio.create_task(turn(sleeper, "Sleep.")), time.perf_counter() + 3
                meanwhile += [await turn(client, "Add.") for _ in range(15)]
                timeouts.append(await sleeping)
                await asyncio.sleep(awake + 0.1 - time.perf_counter())
    ratio = statistics.mean(meanwhile) / statistics.mean(at_rest)
    print(
        f"\nBeside a plain tool that sleeps for 3 s, a turn takes {ratio:.2f} times its {statistics.mean(at_rest) * 1000:.0f} ms."
    )
    print(f"That tool's own turn, with a timeout of 500 ms, took at most {max(timeouts) * 1000:.0f} ms.")
    return ratio <= MAX_GROWTH and max(timeouts) < 1


async def throughput(folder):
    if not (server_url := os.environ.get("PAGEHAND_TEST_POSTGRES_URL")):
        print("\nTurns a second: skipped, since PAGEHAND_TEST_POSTGRES_URL is unset")
        return True
    admin, name, waits = await asyncpg.connect(server_url), new_id("bench_"), []
    await admin.execute(f"CREATE DATABASE {name}")
    database = make_url(server_url).set(database=name).render_as_string(hide_password=False)

    async def user(number, turns):
        async with client_for(urls[0], f"user-{number}") as one, client_for(urls[1], f"user-{number}") as other:
            for count in range(turns):
                began = time.perf_counter()
                response = await post_turn((one, other)[(number + count) % 2], input="Add.", messageId=new_id("m"))
                assert events_of(response)[-1]["type"] == "turn_completed"
                waits.append(time.perf_counter() - began)

    try:
        with ExitStack() as workers:
            urls = [workers.enter_context(worker(database)) for _ in range(2)]
            await user(-1, 2)
            waits.clear()
            began = time.perf_counter()
            await asyncio.gather(*(user(number, TURNS_EACH) for number in range(USERS)))
            seconds = time.perf_counter() - began
    finally:
        await admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
        await admin.close()
    print(f"\n{USERS} users, two workers and PostgreSQL, with two rounds and one tool call in each turn")
    print(
        f"{len(waits) / seconds:.0f} turns a second. Median {statistics.median(waits):.1f} s, longest {max(waits):.1f} s"
    )
    return True


async def main(names):
    with tempfile.TemporaryDirectory() as folder:
        return all(
            [
                await part(folder)
                for part in (growth, holds, blocking, throughput)
                if not names or part.__name__ in names
            ]
        )


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(main(sys.argv[1:])) else 1)
