"""A controller in the page, over fetch, against the example site with its login cookie."""

import threading

import pytest
import uvicorn
from starlette.responses import Response
from starlette.staticfiles import StaticFiles

from examples.fastapi_site.app import create_site
from tests.assistant.support import CheckedModel, call
from tests.server.support import listening_socket, url_of

CHAT = """
import js
from pagehand.actions import ActionRuntime, action
from pagehand.assistant import AssistantController, ServerBackend
from pagehand.browser.fetch import FetchClient

@action
def open_note(id: int, ctx):
    ctx.after_response(lambda: js.location.assign(f"/notes/{id}"))
    return {"opening": id}

@action
def read_page():
    return js.document.querySelector("p").textContent

runtime = ActionRuntime()
runtime.register([open_note if js.location.pathname == "/" else read_page])
backend = ServerBackend(endpoint="/assistant", http=FetchClient())
chat = AssistantController(backend=backend, runtime=runtime, conversation_id="c1", navigation_wait_ms=60_000)
"""


@pytest.fixture
def model():
    return CheckedModel()


@pytest.fixture
def site_url(bundle, model, tmp_path):
    site = create_site(model, tmp_path / "chat.db")
    site.mount("/pagehand", StaticFiles(directory=bundle))
    site.add_route("/favicon.ico", lambda request: Response(status_code=204))
    server = uvicorn.Server(uvicorn.Config(site, log_config=None, timeout_graceful_shutdown=1))
    with listening_socket() as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield url_of(listener)
        server.should_exit = True
        thread.join()


def start_chat(tab):
    tab.page.add_script_tag(url="/pagehand/pagehand.js")
    tab.load().py(CHAT)


def test_a_turn_crosses_a_page_load_and_an_approval(new_tab, site_url, model):
    model.replies += [call("open_note", id=2), call("read_page"), call("delete_note", id=2), "Gone ☕"]
    tab = new_tab()
    tab.page.goto(site_url)
    tab.page.get_by_label("Any name").fill("visitor")
    tab.page.get_by_role("button").click()
    tab.page.get_by_role("list").wait_for()
    start_chat(tab)
    with tab.page.expect_navigation(url="**/notes/2"):
        assert tab.py("await chat.send('Open note 2 and delete it')") is True
    start_chat(tab)
    [question] = tab.py("await chat.open(); await chat.wait(); chat.state.to_json()")["questions"]
    state = tab.py(f"await chat.decide('{question['id']}', 'approve'); await chat.wait(); chat.state.to_json()")
    assert [step["status"] for step in state["steps"]] == ["ok", "ok", "ok"]
    assert "Book the dentist" in model.requests[2].messages[-1].content
    assert (state["messages"][-1]["content"], state["error"]) == ("Gone ☕", None)

    tab.page.context.clear_cookies()
    assert tab.py("[await chat.send('More'), chat.state.error.code]") == [False, "ASSISTANT_UNAUTHENTICATED"]
    assert all("401" in problem for problem in tab.take_problems())
