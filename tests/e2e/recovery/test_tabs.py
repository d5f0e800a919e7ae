"""Every tab shows the present state of a conversation."""

import time

import pytest
from playwright.sync_api import expect

from pagehand.assistant.protocol.backend import CLAIM_MS
from pagehand.testing import ScriptedModel

call = ScriptedModel.call


@pytest.fixture
def two_tabs(shop, new_customer):
    shop.script("Hello")
    first = new_customer("/orders?conversation=c1")
    first.ask("Hi")
    first.answered("Hello")
    return first, new_customer("/orders?conversation=c1")


def test_an_action_that_blocks_its_page_keeps_its_true_result(shop, two_tabs):
    first, second = two_tabs
    shop.script(call("ask_natively"), "Confirmed")

    def post_slowly(route):
        if "actionResult" in route.request.post_data:
            time.sleep(1.2)  # The other tab looks once a second.
        route.continue_()

    first.page.route("**/turns", post_slowly)
    with first.page.expect_event("dialog") as asked:
        first.page.on("dialog", lambda dialog: None)  # Or Playwright would dismiss it.
        first.js("void panel.send('Ask me')")
    # A tab that opens now would carry on a turn whose claim has run out.
    second.reload().page.wait_for_timeout(CLAIM_MS + 1500)
    asked.value.accept()
    for chat in two_tabs:
        chat.answered("Confirmed")
        assert [step["status"] for step in chat.state()["steps"]] == ["ok"], chat.state()
        chat.expect_steps("ok")
    assert ('"confirmed":true' in shop.heard(), first.ran()) == (True, ["ask"])


def test_a_question_that_is_answered_in_one_tab_leaves_the_other(shop, two_tabs):
    first, second = two_tabs
    shop.script(call("delete_order"), "Deleted", call("rename"), "Renamed")
    first.ask("Delete it")
    expect(first.card).to_be_visible()
    second.button("Allow").click()
    first.answered("Deleted")
    expect(first.card).to_have_count(0)

    first.ask("Rename it")
    expect(first.page).to_have_title("[?] Shop")
    expect(second.root).to_contain_text("This step is waiting in another tab")
    second.reload().button("Allow").click()
    first.answered("Renamed")
    expect(first.card).to_have_count(0)
    expect(first.page).to_have_title("Shop")
    assert (shop.deleted, first.ran()) == (["order"], ["rename"])


@pytest.mark.parametrize("limits", [{"approval_ttl_ms": 1000}])
def test_a_question_that_expires_says_so(shop, chat):
    shop.script(call("delete_order"), "It was not deleted")
    chat.ask("Delete it")
    expect(chat.error).to_contain_text("expired")
    expect(chat.card).to_have_count(0)
    chat.button("Retry").click()
    chat.answered("It was not deleted")
    assert shop.deleted == []
