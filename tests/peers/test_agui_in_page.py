"""A page, with fetch and IndexedDB, against a real pydantic-ai server on another origin."""

import asyncio
import threading

import pytest
from playwright.sync_api import expect

from tests.peers.agui_agent import Peer, calls
from tests.peers.programs import example
from tests.server.support import running_in_thread
from tests.support.site import LOADER

pytestmark = pytest.mark.peers

CHAT = """
from pagehand.assistant import AssistantController
from pagehand.assistant.agui import AguiBackend
from pagehand.browser import FetchClient, get_shared_action_runtime
from pagehand.browser._adapters.indexeddb import IndexedDbDatabase

backend = AguiBackend(url={url!r}, http=FetchClient(), storage=IndexedDbDatabase().conversations, user_id="ada")
chat = AssistantController(backend=backend, runtime=get_shared_action_runtime(), conversation_id="thread-1")
await chat.open()
await chat.wait()
chat.state.to_json()
"""
ACTIONS = """
api.getSharedActionRuntime().register([{name: "open_note", run: ({id}) => (document.title = `Note ${id}`)}]);
"""


@pytest.fixture
def peer():
    peer = Peer()
    peer.replies = [
        ["Opening it.", calls(("open_note", {"id": 3}))],
        [calls(("delete_note", {"id": 3}))],
        ["Note 3 is **gone**."],
    ]
    with running_in_thread(peer.app()) as peer.url:
        yield peer


def test_an_open_interrupt_survives_a_reload(tab, peer):
    tab.js(ACTIONS)
    tab.py(CHAT.format(url=peer.url))
    tab.py("await chat.send('Delete note 3'); await chat.wait()")
    assert tab.page.title() == "Note 3"

    tab.page.reload()
    tab.load().js(ACTIONS)
    [question] = tab.py(CHAT.format(url=peer.url))["questions"]
    assert (question["name"], question["args"], peer.deleted) == ("delete_note", {"id": 3}, [])
    state = tab.py(f"await chat.decide({question['id']!r}, 'approve'); await chat.wait(); chat.state.to_json()")
    assert (state["messages"][-1]["content"], state["error"]) == ("Note 3 is **gone**.", None)
    assert (peer.deleted, tab.page.title()) == ([3], "Console")


def test_a_reload_in_the_middle_of_a_resume_does_not_send_it_again(tab, peer):
    arrived, respond = threading.Event(), peer.respond

    async def never_answers(request):
        peer.respond = respond
        arrived.set()
        await asyncio.Event().wait()

    tab.js(ACTIONS)
    tab.py(CHAT.format(url=peer.url))
    tab.py("await chat.send('Delete note 3'); await chat.wait()")
    peer.respond = never_answers
    tab.py("await chat.decide(chat.state.questions[0].id, 'approve')")
    assert arrived.wait(30)

    tab.page.reload()
    state = tab.load().py(CHAT.format(url=peer.url))
    assert (state["questions"], state["steps"][-1]["status"]) == ([], "unknown")
    assert state["error"]["code"] == "ASSISTANT_INTERRUPTED"
    tab.py("await chat.retry(); await chat.wait()")
    assert ["resume" in run for run in peer.inputs] == [False, False, True, False]
    assert "Outcome unknown" in str(peer.heard()[-1])


def test_through_the_panel(site, open_tab, peer):
    script = site.file("panel.js", example("ag-ui.md", "panel").replace("/agent", peer.url))
    tab = open_tab('<div id="chat"></div>', f'{LOADER}<script type="module" src="{script}"></script>')
    tab.js(ACTIONS)
    tab.page.get_by_role("textbox").fill("Delete note 3")
    tab.page.get_by_role("button", name="Send").click()
    card = tab.page.get_by_text('Approve delete_note({"id":3})?').first
    expect(card).to_be_visible()
    assert tab.page.title() == "Note 3"

    tab.page.reload()
    expect(card).to_be_visible()
    assert peer.deleted == []
    tab.page.get_by_role("button", name="Allow", exact=True).click()
    expect(tab.page.locator("strong", has_text="gone")).to_be_visible()
    assert peer.deleted == [3]
