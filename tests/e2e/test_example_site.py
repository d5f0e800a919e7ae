"""The panel on the example site, whose every click loads a page, behind its login cookie."""

import pytest
from playwright.sync_api import expect
from starlette.responses import Response

from examples.fastapi_site.app import create_site
from tests.assistant.support import CheckedModel, call
from tests.server.support import running_in_thread
from tests.support.chat import Chat


@pytest.fixture
def model():
    return CheckedModel()


@pytest.fixture
def tab(new_tab, bundle, model, tmp_path):
    site = create_site(model, tmp_path / "chat.db", bundle)
    site.add_route("/favicon.ico", lambda request: Response(status_code=204))
    with running_in_thread(site) as url:
        tab = new_tab()
        tab.page.goto(url)
        tab.page.get_by_label("Any name").fill("visitor")
        tab.page.get_by_role("button").click()
        yield tab
        tab.page.close()


def test_one_turn_crosses_a_page_load_and_an_approval(tab, model):
    model.replies += [call("open_note", id=2), call("read_page"), call("delete_note", id=2), "Gone ☕"]
    chat = Chat(tab.page)
    with tab.page.expect_navigation(url="**/notes/2"):
        chat.say("Open note 2 and delete it")
    expect(chat.card).to_contain_text("Book the dentist")
    expect(chat.input).to_have_value("")
    assert "Book the dentist" in model.requests[2].messages[-1].content

    tab.page.get_by_role("link", name="All notes").click()
    chat.button("Delete").click()
    chat.answered("Gone ☕")
    chat.expect_steps("ok", "ok", "ok")
    assert len(model.requests) == 4
    expect(tab.page.locator("main li")).to_have_text(["Buy oat milk", "Renew the passport"])


def test_a_missing_note_is_a_failed_step_and_a_page_with_a_way_back(tab, model):
    model.replies += [call("open_note", id=9), "There is none"]
    chat = Chat(tab.page)
    chat.say("Open note 9")
    chat.answered("There is none")
    chat.expect_steps("failed")
    for path in ("notes/9", "nowhere"):
        tab.page.goto(tab.page.url + path)
        tab.page.get_by_role("link", name="All notes").click()
        expect(tab.page.locator("main li")).to_have_count(3)
    assert all("404" in problem for problem in tab.take_problems())


def test_a_signed_out_user_is_told_so_and_keeps_their_text(tab, model):
    chat = Chat(tab.page)
    chat.input.wait_for()
    cookies = tab.page.context.cookies()
    tab.page.context.clear_cookies()
    chat.say("More")
    expect(chat.error).to_contain_text("Sign in again")
    expect(chat.input).to_have_value("More")
    expect(chat.button("Retry")).to_have_count(0)
    assert all("401" in problem for problem in tab.take_problems())

    model.replies.append("Welcome back")
    tab.page.context.add_cookies(cookies)
    chat.button("Send").click()
    chat.answered("Welcome back")
    expect(chat.error).to_be_empty()
