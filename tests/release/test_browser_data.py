"""A visitor comes back with what a release left in their browser. It all opens, and carries on."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.release.conversations import TABLE
from tests.release.page import DRAFT, OUTBOXES, ReleasedPage, site_app
from tests.release.recordings import RELEASES, recorded, sqlite_file
from tests.server.support import running_in_thread
from tests.support.provider_server import ProviderServer, chat_reply
from tests.support.site import PLAYWRIGHT, Tab

RESTORE = """
for (const area of ["sessionStorage", "localStorage"]) {
    for (const [key, value] of Object.entries(arg[area])) window[area].setItem(key.replace(arg.origin, location.origin), value);
}
for (const [name, {version, stores}] of Object.entries(arg.indexedDB)) {
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => {
        for (const [storeName, entries] of Object.entries(stores)) {
            const store = opening.result.createObjectStore(storeName);
            for (const [key, value] of Object.entries(entries)) store.put(value, key);
        }
    };
    await new Promise((resolve) => opening.onsuccess = resolve);
    opening.result.close();
}
"""


@pytest.fixture(scope="module", params=RELEASES)
def visit(request, browser, bundle, tmp_path_factory):
    """One tab that holds what the release stored, with the present page and the present server."""
    folder, ran = tmp_path_factory.mktemp("site"), []
    app = site_app(bundle, sqlite_file(request.param, "sqlite", folder), ran)
    with (
        running_in_thread(app) as url,
        ProviderServer() as provider,
        browser.new_context(**PLAYWRIGHT["CONTEXT"]) as context,
    ):
        tab, stored = Tab(context.new_page()).open(url), recorded(request.param, "browser.json")
        tab.js(RESTORE, stored)
        visit = ReleasedPage(tab, provider)
        visit.release, visit.stored, visit.provider, visit.ran, visit.url = request.param, stored, provider, ran, url
        yield visit
        assert tab.problems == []


#: The first release had no files, ratings, outbox, launcher or page actions.
since_the_second_release = pytest.mark.parametrize("visit", RELEASES[1:], indirect=True)


def approve(visit, connection, prompt, reply):
    visit.mount(connection)
    expect(visit.card).to_contain_text(prompt)
    expect(visit.input).to_have_value(DRAFT)
    state = visit.state()
    assert state["messages"] == visit.stored["messages"][connection]
    if visit.release != RELEASES[0]:
        assert state["ratings"] == {state["messages"][1]["id"]: "up"}
        [sent] = state["messages"][0]["attachments"]
        assert visit.tab.js("return (await panel.readAttachment(arg)).text()", sent["id"]) == TABLE.decode()
    visit.button("Allow").click()
    visit.answered(reply)
    expect(visit.error).to_be_empty()


def test_a_panel_with_a_server(visit):
    approve(visit, "endpoint", "Delete note 3?", "Finished delete_note.")
    assert visit.ran == [("zoë", 3)]
    if visit.release != RELEASES[0]:
        visit.ask("And this")
        assert [each["name"] for each in visit.state()["messages"][-2]["attachments"]] == ["unsent.csv"]


def test_a_panel_with_the_model_in_the_page(visit):
    visit.provider.queue(chat_reply("Renamed"))
    approve(visit, "model", "Rename it?", "Renamed")
    assert visit.tab.js("return ran.splice(0)") == ["Plans"]
    assert "Héllo" in [message["content"] for message in visit.provider.requests[0].json["messages"]]


def test_a_panel_with_an_agent(visit):
    heads = visit.stored["indexedDB"]["pagehand"]["stores"]["conversations"]
    [head] = [json.loads(text.splitlines()[-1]) for key, text in heads.items() if "agui:" in key]
    assert head["metadata"]["agui"]["version"] == {"61662ad": 1, "8b52fbf": 2}[visit.release]
    visit.queue_agent_run(
        {"type": "TOOL_CALL_RESULT", "messageId": "m2", "toolCallId": "c1", "content": "deleted"},
        {"type": "TEXT_MESSAGE_CHUNK", "messageId": "m3", "delta": "It is gone"},
    )
    approve(visit, "agui", "Delete note 3?", "It is gone")
    [resumed] = visit.agent_inputs
    assert resumed["resume"] == [{"interruptId": "i1", "status": "resolved", "payload": {"approved": True}}]
    assert resumed["state"] == {"notes": [3]}
    assert [message["role"] for message in resumed["messages"]] == ["user", "assistant", "user", "assistant"]


def test_indexeddb_from_python(visit):
    visit.import_program()
    written = visit.stored["messages"]["python"]
    if visit.release == RELEASES[0]:
        visit.tab.py("ran = []; page = program.Page(program.local_backend(IndexedDbDatabase(), ran), 'python')")
        assert visit.tab.py("(await page.do(page.chat.open())).to_json()['messages']") == written
        answered = visit.tab.py("[(await page.answer('approve')).messages[-1].content, ran]")
        assert answered == ["Finished delete_note.", [["zoë", 3]]]
    else:
        visit.tab.py(f"await conversations.carry_on(IndexedDbDatabase(), {written!r})")


@since_the_second_release
@pytest.mark.parametrize(
    ("name", "steps"), [("result", ["ok"]), ("forNextPage", ["ok"]), ("stop", ["not_run"]), ("undone", ["undone"])]
)
def test_an_outbox_is_delivered(visit, name, steps):
    [kept] = [
        json.loads(text) for key, text in visit.stored["sessionStorage"].items() if key.endswith(f"outbox/{name}")
    ]
    assert (name in OUTBOXES, bool(kept[name])) == (True, True)
    visit.start_headless(name)
    state = visit.tab.js("await chat.wait(); const state = chat.getState(); chat.dispose(); return state")
    assert ([step["status"] for step in state["steps"]], state["status"], state["error"]) == (steps, "idle", None)
    assert visit.tab.js(
        "return [ran, Object.keys(sessionStorage).filter((key) => key.endsWith(arg))]", f"outbox/{name}"
    ) == [[], []]


@since_the_second_release
def test_no_ref_of_the_page_is_given_out_again(visit):
    [before], [now] = (re.findall(r"ref=e(\d+)", outline) for outline in (visit.stored["outline"], visit.read_page()))
    assert int(now) > int(before)


@since_the_second_release
def test_the_launcher_reopens_with_its_draft(visit):
    visit.page.goto(f"{visit.url}/launcher")
    expect(visit.page.locator("pagehand-launcher pagehand-assistant").get_by_role("textbox")).to_have_value(DRAFT)
    visit.tab.open(visit.url)
    visit.set_up()
