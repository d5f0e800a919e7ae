"""Windows of a conversation, the user's key, and the routes with no framework around them."""

import subprocess
import sys

import pytest

from pagehand.assistant import ConversationRecord, Message
from tests.server.support import HELLO, client_for, events_of, refusal, running


@pytest.fixture
async def numbered(host):
    messages = [Message(id=f"m{n}", role="user", content=str(n)) for n in range(150)]
    record = ConversationRecord(id="c1", app_key="operator", user_id="user-1", messages=messages)
    await host.storage.save(record, expected_revision=None)


async def test_a_query_asks_for_a_window_and_no_query_for_everything(client, numbered):
    for query, first, end in [
        ("", 0, 150),
        ("other=1", 0, 150),
        ("start=0", 50, 150),
        ("limit=3", 147, 150),
        ("start=148&end=&limit=", 148, 150),
        ("end=50&limit=20", 30, 50),
        ("start=900", 150, 150),
    ]:
        view = (await client.get(f"/conversations/c1?{query}")).json()
        contents = [int(message["content"]) for message in view["record"]["messages"]]
        assert (view.get("offset", 0), contents) == (first, list(range(first, end))), query


async def test_a_bad_window_is_refused_by_name(client, numbered):
    for query in ("limit=0", "start=-1", "end=1.5", "start=²", f"limit={'9' * 5000}"):
        response = await client.get(f"/conversations/c1?{query}")
        assert refusal(response) == (400, "BAD_REQUEST")
        assert f"{query.partition('=')[0]} must be" in response.json()["message"]


async def test_every_answer_to_a_user_carries_that_users_key(host, client):
    host.script("Hi")
    key = (await client.get("/user")).json()["key"]
    answers = [await client.post("/turns", json=HELLO), await client.get("/conversations/none")]
    answers.append(await client.get("/conversations", headers={"origin": "https://app.example"}))
    assert [answer.headers["pagehand-user"] for answer in answers] == [key] * 3
    assert answers[-1].headers["access-control-expose-headers"] == "pagehand-user"
    assert "pagehand-user" not in (await client.get("/user", headers={"x-user": ""})).headers


async def test_the_key_differs_between_users_and_apps_and_not_between_servers(host):
    keys = []
    for app_key, user in [("a", "user-1"), ("a", "user-1"), ("a", "user-2"), ("b", "user-1")]:
        async with running(host.app(app_key=app_key)) as url, client_for(url, user) as client:
            keys.append((await client.get("/user")).json()["key"])
    assert (keys[0] == keys[1], len(set(keys)), "user" in "".join(keys)) == (True, 3, False)


async def test_a_page_that_names_no_route_is_not_said_to_be_the_home_page(host, client):
    host.script("One", "Two")
    events_of(await client.post("/turns", json=HELLO))
    events_of(await client.post("/turns", json=HELLO | {"messageId": "m2", "page": {"route": "/orders"}}))
    assert [request.context.current_page for request in host.model.requests] == ["unknown", "/orders"]


def test_the_routes_import_without_starlette_or_sqlalchemy():
    script = "import sys; sys.modules.update(starlette=None, sqlalchemy=None); import pagehand.server.routes.handlers"
    subprocess.run([sys.executable, "-c", f"{script}; from pagehand.server import User, in_thread"], check=True)
