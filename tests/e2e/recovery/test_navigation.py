"""A turn follows the user to the next page or view, and never carries on behind their back."""

import time

from playwright.sync_api import expect

from pagehand.testing import ScriptedModel

call = ScriptedModel.call


def test_going_back_does_not_restart_a_turn_that_was_stopped_on_the_next_page(shop, chat):
    shop.script(call("go", to="/stock"), call("rename"), "Hello again")
    chat.visit("/orders").say("Go and rename")
    expect(chat.card).to_contain_text("Rename it?")
    assert chat.page.url.endswith("/stock")
    chat.button("Stop").click()
    chat.idle()

    chat.js("history.back()")
    chat.page.wait_for_function("() => window.restored && location.pathname === '/orders'")
    statuses = chat.js("""
        while (panel.getState().steps.length < 2) await new Promise((resolve) => setTimeout(resolve, 20));
        await panel.wait();
        return panel.getState().steps.map((step) => step.status)""")
    assert (statuses[0], len(shop.model.requests)) == ("ok", 2)
    assert (
        chat.js("await panel.send('Hi'); await panel.wait(); return panel.getState().messages.at(-1).content")
        == "Hello again"
    )
    assert (len(shop.model.requests), chat.ran()) == (3, [])


def test_the_turn_waits_for_a_page_that_is_slow_to_come(shop, chat):
    shop.script(call("go", to="/stock"), call("only_on_stock"), "Counted")
    shop.held.add("/stock")
    with chat.page.expect_request("**/stock"):
        chat.js("void panel.send('Count the stock')")
    time.sleep(2.5)  # Longer than a page waits for a view that comes without a navigation.
    assert len(shop.model.requests) == 1
    shop.held.clear()
    chat.answered("Counted")
    assert chat.ran() == ["only"]
    assert [request.page["route"] for request in shop.model.requests] == ["/orders", "/stock", "/stock"]


def test_the_actions_of_a_view_that_an_action_opened_are_offered(shop, chat):
    shop.script(call("open_details"), "Opened")
    chat.ask("Open the details")
    chat.answered("Opened")
    assert "edit_details" in shop.offered()
