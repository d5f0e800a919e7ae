"""A server answers each request in the language of the page that sent it."""

import asyncio
import base64

from pagehand.assistant import tool
from pagehand.messages import gettext
from pagehand.testing import ScriptedModel
from tests.server.support import HELLO, client_for, events_of, post_turn, running


async def test_requests_at_the_same_time_are_refused_each_in_its_own_language(client):
    async def refusal(tag):
        headers = {"x-user": "", "accept-language": "fr"} | ({"content-language": tag} if tag else {})
        return (await client.get("/user", headers=headers)).json()["message"]

    assert await asyncio.gather(*map(refusal, ("de-CH", "ja", None, "tlh", "%%"))) == [
        "Sie sind nicht angemeldet.",
        "ログインしていません。",
        *["You are not signed in."] * 3,
    ]


async def test_work_in_a_thread_has_the_requests_language(client):
    client.headers["content-language"] = "de"
    crowded = await client.post("/turns", json=HELLO | {"input": [[]] * 350_001})
    assert crowded.json()["message"] == "Die Anfrage enthält mehr als die erlaubten 350.000 Listen und Objekte."
    wide = base64.b64encode((",".join(f"c{n}" for n in range(201)) + "\n").encode() * 3).decode()
    refused = await client.post("/conversations/c1/attachments", json={"name": "a.csv", "data": wide})
    assert refused.json()["message"].endswith("Die Tabelle hat mehr als die erlaubten 200 Spalten.")


async def test_a_turn_words_its_card_and_refuses_an_edit_in_the_pages_language(host):
    @tool(confirm_prompt=lambda args: gettext("Go on with the next row?"))
    def order(count: int) -> None:
        """Order some."""

    model = ScriptedModel(ScriptedModel.call("order", count=1))
    async with running(host.app(model=model, tools=[order])) as url, client_for(url) as client:
        client.headers["content-language"] = "es"
        events_of(await client.post("/turns", json=HELLO))
        [card] = (await client.get("/conversations/c1")).json()["pendingApprovals"]
        edit = {"approvalId": card["id"], "decision": "edit", "arguments": {}}
        refused = await post_turn(client, resumeApproval=edit)
    assert card["prompt"] == "¿Continuar con la siguiente fila?"
    assert refused.json()["message"] == "«Count» necesita un valor."
