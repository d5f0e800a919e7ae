"""What the release stored opens whole, with its question still open, and the conversation carries on."""

import asyncio
import json
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from pagehand.server import SqlDatabase
from tests.release import program
from tests.release.history import PROGRAM, RECORDED
from tests.release.page import DRAFT, HTML, ReleasedPage
from tests.server.support import running_in_thread
from tests.support.provider_server import ProviderServer, chat_reply

BROWSER = json.loads((RECORDED / "browser.json").read_text("utf-8"))
RESTORE = """
for (const [key, value] of Object.entries(arg.sessionStorage)) {
    sessionStorage.setItem(key.replace(arg.origin, location.origin), value);
}
const opening = indexedDB.open("pagehand", arg.indexedDB.version);
opening.onupgradeneeded = () => {
    for (const [name, entries] of Object.entries(arg.indexedDB.stores)) {
        const store = opening.result.createObjectStore(name);
        for (const [key, value] of Object.entries(entries)) store.put(value, key);
    }
};
await new Promise((resolve) => opening.onsuccess = resolve);
opening.result.close();
"""


async def carry_on(url, written):
    database, deleted = SqlDatabase(url), []
    backend = program.local_backend(database, deleted)
    for kind, tool in (("approval", "delete_note"), ("confirmation", "rename")):
        page = program.Page(backend, kind)
        state = await page.do(page.chat.open())
        assert [message.to_json() for message in state.messages] == written[kind]
        assert [(question.kind, question.name) for question in state.questions] == [(kind, tool)]
        await page.answer("approve")
        state = await page.do(page.chat.send("Hello"))
        assert ([step.status for step in state.steps], state.error) == (["undone", "ok"], None)
    assert (deleted, page.ran) == ([("zoë", 3)], ["Plans"])
    await database.close()

    reopened = SqlDatabase(url)
    stored = (await program.local_backend(reopened, []).load("confirmation")).record.messages
    await reopened.close()
    assert [message.to_json() for message in stored[:-4]] == written["confirmation"]
    assert [message.content for message in stored[-3:]] == ["Finished rename.", "Hello", program.GREETING]


async def test_a_sqlite_file(tmp_path):
    written = json.loads((RECORDED / "sqlite-messages.json").read_text("utf-8"))
    await carry_on(shutil.copy(RECORDED / "chat.sqlite", tmp_path / "chat.db"), written)


async def test_a_postgres_database(release, postgres_url):
    written = await asyncio.to_thread(release.run, PROGRAM, "write_conversations", postgres_url)
    await carry_on(postgres_url, json.loads(written))


@pytest.fixture
def returning_visitor(new_tab, tmp_path):
    """Opens a bundle's page in a tab that holds what the release stored, with the present server behind it."""

    @contextmanager
    def visit(bundle):
        (tmp_path / "index.html").write_text(HTML)
        deleted, database = [], shutil.copy(RECORDED / "chat.sqlite", tmp_path / "chat.db")
        routes = [
            Mount("/assistant", program.server(database, deleted)),
            Mount("/pagehand", StaticFiles(directory=bundle)),
            Mount("/", StaticFiles(directory=tmp_path)),
        ]
        with running_in_thread(Starlette(routes=routes)) as url, ProviderServer() as provider:
            tab = new_tab().open(f"{url}/index.html")
            tab.js(RESTORE, BROWSER)
            yield ReleasedPage(tab, provider), provider, deleted
            tab.page.close()

    return visit


def approve(chat, connection, prompt, reply):
    chat.mount(connection)
    expect(chat.card).to_contain_text(prompt)
    expect(chat.input).to_have_value(DRAFT)
    assert chat.messages() == BROWSER["messages"][connection]
    chat.button("Allow").click()
    chat.answered(reply)
    expect(chat.error).to_be_empty()


def test_session_storage_and_indexeddb(returning_visitor, bundle):
    with returning_visitor(bundle) as (chat, provider, deleted):
        approve(chat, "endpoint", "Delete note 3?", "Finished delete_note.")
        assert deleted == [("zoë", 3)]

        provider.queue(chat_reply("Renamed"))
        approve(chat, "model", "Rename it?", "Renamed")
        assert chat.tab.js("return ran") == ["Plans"]
        assert "Héllo" in [message["content"] for message in provider.requests[0].json["messages"]]

        chat.queue_agent_run(
            {"type": "TOOL_CALL_RESULT", "messageId": "m2", "toolCallId": "c1", "content": "deleted"},
            {"type": "TEXT_MESSAGE_CHUNK", "messageId": "m3", "delta": "It is gone"},
        )
        approve(chat, "agui", "Delete note 3?", "It is gone")
        [resumed] = chat.agent_inputs
        assert resumed["resume"] == [{"interruptId": "i1", "status": "resolved", "payload": {"approved": True}}]
        assert resumed["state"] == {"notes": [3]}
        assert [message["role"] for message in resumed["messages"]] == ["user", "assistant", "user", "assistant"]

        chat.start_python_chat()
        assert chat.tab.py("(await page.do(page.chat.open())).to_json()['messages']") == BROWSER["messages"]["python"]
        answered = chat.tab.py("[(await page.answer('approve')).messages[-1].content, deleted]")
        assert answered == ["Finished delete_note.", [["zoë", 3]]]


@pytest.mark.peers
def test_a_browser_that_still_has_the_released_bundle(returning_visitor, release, tmp_path):
    with returning_visitor(release.bundle(tmp_path / "released")) as (chat, _, deleted):
        approve(chat, "endpoint", "Delete note 3?", "Finished delete_note.")
        chat.ask("Rename it")
        chat.button("Allow").click()
        chat.answered("Finished rename.")
        assert (deleted, chat.tab.js("return ran")) == ([("zoë", 3)], ["Plans"])
