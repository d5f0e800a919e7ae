import asyncio
import json
import subprocess
import sys

import httpx
import pytest
from fastapi import HTTPException
from starlette.responses import HTMLResponse

import pagehand.server
from pagehand.assistant import AssistantController, AssistantError, ServerBackend, TurnRequest
from pagehand.assistant.client import server_backend
from pagehand.server import HttpxClient
from pagehand.server.routes import stream
from pagehand.server.routes.handlers import ROUTES
from pagehand.server.serve import create_loopback_app, model_from_environment
from tests.assistant.support import call, until
from tests.server.support import HELLO, client_for, events_of, post_turn, refusal, running

ACTIONS = [{"name": "fill", "inputSchema": {"type": "object"}}]


def test_import_star_needs_no_extra_but_the_servers():
    script = (
        "import sys; sys.modules.update(mcp=None, pydantic_ai=None); from pagehand.server import *; create_app, User"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert {"HttpxClient", "McpTools", "SqlDatabase", "User", "create_app"} <= {*pagehand.server.__all__}


def test_the_http_client_needs_no_database_and_a_missing_extra_is_named():
    script = "import sys; sys.modules['sqlalchemy'] = None; from pagehand.server import HttpxClient, SqlDatabase"
    failure = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr.splitlines()[-1]
    assert "SqlDatabase needs the sqlalchemy package. Run: pip install 'path/to/pagehand[server]'" in failure


@pytest.mark.parametrize(
    "route",
    [f"{route.method} {route.path.format(id='c1')}" for route in ROUTES],
)
async def test_every_route_authenticates(client, route):
    response = await client.request(*route.split(), json=HELLO, headers={"x-user": ""})
    assert refusal(response) == (401, "UNAUTHENTICATED")


async def test_another_owner_can_do_nothing_to_a_conversation(host, client):
    host.script(call("delete_note", id=3), "Theirs", "Done")
    asked = events_of(await client.post("/turns", json=HELLO))[-1]
    approve = {"approvalId": asked["approvalId"], "decision": "approve"}
    before = (await client.get("/conversations/c1")).json()
    async with client_for(client.base_url, "user-2") as other:
        assert (await other.get("/conversations")).json() == {"conversations": []}
        assert refusal(await other.get("/conversations/c1")) == (404, "NOT_FOUND")
        assert refusal(await post_turn(other, resumeApproval=approve)) == (409, "APPROVAL_INVALID")
        for verb, body in [("stop", {}), ("claim", {"callId": "x"}), ("undo", {"callIds": [asked["callId"]]})]:
            assert refusal(await other.post(f"/conversations/c1/{verb}", json=body)) == (404, "NOT_FOUND")
        events_of(await other.post("/turns", json=HELLO))
        await other.delete("/conversations/c1")
    assert ((await client.get("/conversations/c1")).json(), host.ran) == (before, [])
    events_of(await post_turn(client, resumeApproval=approve))
    assert host.ran == ["delete 3"]


async def test_a_bad_request_names_its_cause_and_stores_nothing(host, client):
    decision = {"approvalId": "a1", "decision": "approve"}
    bodies = [
        (HELLO | {"conversationId": "a/b"}, "conversationId"),
        (HELLO | {"conversationId": "a\x00"}, "conversationId"),
        (HELLO | {"input": " \n"}, "input is blank"),
        (HELLO | {"input": 7}, "input must be text"),
        (HELLO | {"input": "x" * 100_001}, "100,000 characters"),
        (HELLO | {"messageId": None}, "messageId"),
        (HELLO | {"retry": True}, "exactly one"),
        (HELLO | {"identity": {"userId": "admin"}}, "unknown field, 'identity'"),
        (HELLO | {"actions": [{"name": "a b"}]}, "actions[0].name"),
        (HELLO | {"actions": ["fill"]}, "actions[0] must be an object"),
        (HELLO | {"actions": ACTIONS * 2}, "fill twice"),
        (HELLO | {"actions": ACTIONS * 129}, "limit of 128"),
        (HELLO | {"actions": [{"name": "delete_note"}]}, "name of one of the host's tools"),
        (HELLO | {"page": {"summary": "x" * 100_001}}, "page is larger"),
        ({"conversationId": "c1", "resumeApproval": decision | {"decision": "yes"}}, "decision must be"),
        ({"conversationId": "c1", "resumeApproval": decision | {"arguments": {}}}, 'only with the decision "edit"'),
        ({"conversationId": "c1", "actionResult": {"callId": "a", "response": {"status": []}}}, "response.status"),
        ([], "body must be an object"),
    ]
    cases = [(json.dumps(body).encode(), 400, named) for body, named in bodies]
    cases += [(b"{", 400, "not valid JSON"), (b"[" * 8000, 400, "nested"), (b'"\xff"', 400, "UTF-8")]
    cases += [(b'{"retry": NaN}', 400, "the number nan at retry"), (b" " * 4_000_001, 413, "4,000,000 bytes")]
    for content, status, named in cases:
        response = await client.post("/turns", content=content, headers={"content-type": "application/json"})
        assert (response.status_code, named in response.json()["message"]) == (status, True), response.text
    assert refusal(await client.post("/turns", content=json.dumps(HELLO))) == (415, "BAD_REQUEST")
    assert refusal(await client.get("/turns")) == (405, "BAD_REQUEST")
    assert refusal(await post_turn(client, retry=True)) == (404, "NOT_FOUND")
    assert ((await client.get("/conversations")).json(), host.model.requests) == ({"conversations": []}, [])


async def test_writes_come_only_from_our_own_or_an_allowed_origin(client):
    own = f"http://{client.base_url.netloc.decode()}"
    for headers, status in [
        ({}, 200),
        ({"origin": own}, 200),
        ({"origin": "https://behind-a-proxy.example", "sec-fetch-site": "same-origin"}, 200),
        ({"origin": "https://app.example", "sec-fetch-site": "cross-site"}, 200),
        ({"origin": "https://app.example.other.example"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
        ({"origin": own, "sec-fetch-site": "cross-site"}, 403),
    ]:
        assert (await client.delete("/conversations/c1", headers=headers)).status_code == status, headers
    asking = {"origin": "https://app.example", "access-control-request-method": "POST"}
    assert (await client.options("/turns", headers=asking)).headers["access-control-allow-origin"] == asking["origin"]


@pytest.mark.parametrize("origins", [["*"], ["https://app.example/"], "https://app.example", ["app.example"]])
async def test_an_origin_that_could_never_match_is_refused_at_once(host, origins):
    with pytest.raises(ValueError, match="exact origins"):
        host.app(allowed_origins=origins)


async def test_a_resent_message_is_stored_once(host, client):
    host.script("Hi")
    events_of(await client.post("/turns", json=HELLO))
    assert [event["type"] for event in events_of(await client.post("/turns", json=HELLO))] == ["input_repeated"]
    assert refusal(await client.post("/turns", json=HELLO | {"input": "Other"})) == (409, "CONFLICT")
    assert len((await host.record()).messages) == 2


async def test_the_page_can_answer_only_the_call_that_waits_for_it(host, client):
    async def answer(call_id):
        return await post_turn(client, actionResult={"callId": call_id, "response": {"status": "ok", "result": 1}})

    async def claim(call_id):
        return (await client.post("/conversations/c1/claim", json={"callId": call_id})).json()["claimed"]

    host.script([call("fill"), call("delete_note", id=3)])
    events_of(await client.post("/turns", json=HELLO | {"actions": ACTIONS}))
    page_call, tool_call = (await host.record()).messages[1].tool_calls
    assert (await client.get("/conversations/c1")).json()["pendingAction"]["callId"] == page_call.id
    assert refusal(await answer(page_call.id)) == refusal(await answer(tool_call.id)) == (409, "CONFLICT")
    assert sum(await asyncio.gather(*(claim(page_call.id) for _ in range(10)))) == 1
    assert events_of(await answer(page_call.id))[-1]["type"] == "approval_required"
    assert await claim(tool_call.id) is False
    assert refusal(await answer(page_call.id)) == refusal(await answer(tool_call.id)) == (409, "CONFLICT")


async def test_a_dropped_stream_is_not_a_stop(host, client):
    host.script(call("slow"), "Finished")
    async with client.stream("POST", "/turns", json=HELLO):
        await until(lambda: host.ran)
    assert (await client.get("/conversations/c1")).json()["status"] == "running"
    host.release.set()
    await until(lambda: not stream._turns)
    assert (await host.record()).messages[-1].content == "Finished"


@pytest.mark.parametrize(("keep_alive", "failure"), [(0.02, None), (60, "silent")])
async def test_blank_lines_tell_a_slow_turn_from_a_dead_connection(host, client, monkeypatch, keep_alive, failure):
    monkeypatch.setattr(stream, "KEEP_ALIVE_SECONDS", keep_alive)
    monkeypatch.setattr(server_backend, "SILENCE_SECONDS", 0.4)
    host.script(call("slow"), "Finished")
    backend = ServerBackend(endpoint=str(client.base_url), http=HttpxClient(), headers={"x-user": "user-1"})
    turn = asyncio.create_task(backend.turn(TurnRequest.from_json(HELLO), lambda event: None))
    await asyncio.wait([turn], timeout=10 if failure else 1)
    host.release.set()
    await asyncio.wait([turn])
    assert failure in turn.exception().message if failure else turn.exception() is None
    await until(lambda: not stream._turns)


async def test_a_store_that_is_unavailable_gives_503(host, tmp_path):
    async with running(host.app(database=tmp_path / "missing" / "chat.db")) as url, client_for(url) as client:
        assert refusal(await client.post("/turns", json=HELLO)) == (503, "STORAGE")
    assert host.model.requests == []


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (HTTPException(401), (401, "UNAUTHENTICATED")),
        (KeyError("secret"), (500, "INTERNAL")),
        (True, (500, "INTERNAL")),
    ],
)
async def test_only_a_user_passes_authentication(host, given, expected):
    async def authenticate(request):
        if isinstance(given, Exception):
            raise given
        return given

    async with running(host.app(authenticate=authenticate)) as url, client_for(url) as client:
        response = await client.get("/conversations")
    assert (refusal(response), "secret" in response.text) == (expected, False)


def test_a_users_id_must_be_text():
    with pytest.raises(TypeError, match=r"User\(str\(id\)\)"):
        pagehand.server.User(5)


async def test_the_controller_reads_its_headers_for_each_request(host, client):
    login = {}

    async def headers():
        return login

    host.script("Hi")
    chat = AssistantController(
        backend=ServerBackend(endpoint=str(client.base_url), http=HttpxClient(), headers=headers)
    )
    assert (await chat.send("Hello"), chat.state.error.code) == (False, "ASSISTANT_UNAUTHENTICATED")
    login["x-user"] = "user-1"
    assert await chat.send("Hello")
    await chat.wait()


@pytest.mark.parametrize(
    ("status", "code"), [(200, "NETWORK"), (401, "UNAUTHENTICATED"), (404, "BAD_REQUEST"), (502, "NETWORK")]
)
async def test_a_page_from_a_proxy_is_never_taken_for_an_answer(status, code):
    async def proxy(scope, receive, send):
        if scope["type"] == "http":
            await HTMLResponse("<h1>Sign in</h1>", status)(scope, receive, send)

    async with running(proxy) as url:
        backend = ServerBackend(endpoint=url, http=HttpxClient())
        for work in (backend.load("c1"), backend.turn(TurnRequest.from_json(HELLO), print)):
            with pytest.raises(AssistantError) as failed:
                await work
            assert failed.value.code == f"ASSISTANT_{code}"


async def test_the_loopback_app_answers_only_to_loopback_names(host, tmp_path):
    app = create_loopback_app(model=host.model, database=tmp_path / "local.db")
    async with running(app) as url, httpx.AsyncClient(base_url=url, verify=False) as client:
        names = [
            "localhost",
            "LOCALHOST:80",
            "127.0.0.1:1",
            "[::1]:80",
            "[::1]",
            "site.example",
            "localhost.example:80",
        ]
        answers = [(await client.get("/conversations", headers={"host": name})).status_code for name in names]
    assert answers == [200] * 5 + [403] * 2


async def test_the_key_goes_to_the_provider_and_never_to_the_page(tmp_path):
    keys = []

    async def provider(scope, receive, send):
        if scope["type"] == "http":
            keys.append(dict(scope["headers"])[b"authorization"].decode())
            await HTMLResponse(json.dumps({"error": f"Bad key {keys[0][:-3]}..."}), 401)(scope, receive, send)

    async with running(provider) as provider_url:
        model = model_from_environment(base_url=provider_url, model="m", env={"PAGEHAND_API_KEY": "sk-secret-123"})
        async with (
            running(create_loopback_app(model=model, database=tmp_path / "db")) as url,
            client_for(url) as client,
        ):
            seen = (await client.post("/turns", json=HELLO)).text + (await client.get("/conversations/c1")).text
    assert (keys, "HTTP 401" in seen, "sk-" in seen) == (["Bearer sk-secret-123"], True, False)
    with pytest.raises(ValueError, match="PAGEHAND_MODEL"):
        model_from_environment(env={})
