"""A result has the true status of each write, also when the next page gives it."""

import pytest
from playwright.sync_api import expect

from tests.e2e.launcher.conftest import model, shop  # noqa: F401
from tests.e2e.launcher.site import tag
from tests.e2e.page.hands import ref_in
from tests.support.page_assistant import assistant_head, latest_responses, questions_asked, send, wait_for_reply
from tests.support.provider_server import chat_reply


def save(handler):
    return f'<button onclick="{handler}">Save</button>'


@pytest.mark.parametrize("sender", ["post(URL)", "xhr('POST', URL)", "xhr('POST', URL, '', false)"])
def test_a_step_that_asked_asks_no_more_and_fails_with_its_write(show, server, sender):
    hands = show(save(sender.replace("URL", "window.address")))
    outcomes = []
    for query in ("status=201", "status=403", "drop"):
        hands.tab.js("window.address = arg", f"/save?{query}")
        outcomes.append(hands.click("button", "Save"))
    assert [len(each.questions) for each in outcomes] == [1, 1, 1]
    assert outcomes[0].result["requests"] == [{"method": "POST", "path": "/save", "status": 201}]
    assert [each.response["reason"] for each in outcomes[1:]] == ["write_failed"] * 2
    assert "POST /save was answered with the status 403" in outcomes[1].response["message"]
    assert "POST /save failed with a network error" in outcomes[2].response["message"]


def test_a_write_that_is_still_open_is_said_to_be_and_its_end_reaches_the_next_result(show, server):
    hands = show(save("post('/save?slow&status=409')"))
    assert hands.click("button", "Save").result["requests"][0]["status"] == "open"
    server.may_answer.set()
    hands.page.wait_for_function("log.length")
    later, last = hands.call("read_page").result, hands.call("read_page").result
    assert later["requests"] == [{"method": "POST", "path": "/save", "status": 409, "earlier": True}]
    assert "requests" not in last


def test_a_save_over_a_socket_a_download_and_a_failed_read_are_said(show, server):
    download = "Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['a'])), download: 'a.csv'}).click()"
    result = (
        show(save(f"socket.send('save'); fetch('/missing'); {download}"), real_time=True).click("button", "Save").result
    )
    assert [(row["method"], row["status"]) for row in result["requests"]] == [("SEND", "sent")]
    assert result["notes"][:2] == [
        "The browser was asked to download a file.",
        "GET /missing was answered with the status 404.",
    ]
    assert len(server.take(1)) == 1


def test_the_next_page_gives_the_status_of_the_form_that_loaded_it(shared_site, server, new_tab, provider):
    head = assistant_head(provider)
    form = "<form id=f method=post action=/order?status={}></form><button role=tab onclick=f.submit()>Go</button>"
    server.answers["/order"] = (
        f"<!doctype html><link rel=icon href=/icon.svg>{head}{form.format('303&to=' + shared_site.page('Done', head))}"
    )
    told = []

    def go(request):
        told.extend(latest_responses(request))
        ref = ref_in(told[-1]["result"]["outline"], "tab", "Go")
        return chat_reply(calls=[("click", {"ref": ref})], call_id=lambda _: f"click_{len(told)}")

    provider.queue(chat_reply(calls=[("read_page", {})]), go, go, chat_reply("Done."))
    tab = new_tab()
    tab.page.goto(shared_site.page(form.format(422), head))
    send(tab.page, "Order")
    wait_for_reply(tab.page, "Done.")
    refused, [saved] = told[1], latest_responses(provider.requests[-1])
    assert (refused["status"], refused["reason"], refused["result"]["requests"][0]["status"]) == (
        "failed",
        "write_failed",
        422,
    )
    assert (saved["ok"], saved["result"]["requests"]) == (True, [{"method": "POST", "path": "/order", "status": 200}])
    assert ["POST /order" in question for question in questions_asked(tab.page)] == [True, True]
    assert len(server.take(2)) == 2
    assert all("422" in problem for problem in tab.take_problems())


def test_a_step_neither_waits_for_our_own_requests_nor_holds_them(show, server):
    hands = show("<button role=tab onclick='log.push(1)'>Open</button>", real_time=True)
    hands.tab.py("""
        import asyncio, js
        from pagehand.browser import FetchClient

        async def send_while_the_step_runs():
            while not js.log.length:
                await asyncio.sleep(0)
            async with FetchClient().stream("POST", "/claim?slow", body="{}"):
                pass

        sending = asyncio.ensure_future(send_while_the_step_runs())
    """)
    outcome = hands.click("tab", "Open", confirm=False)
    assert (outcome.question, outcome.result) == (None, {"changes": "Nothing on the page changed."})
    assert [each.path for each in server.take(1)] == ["/claim"]


def test_with_one_tag_and_a_server_the_panel_asks_about_a_held_write(shop, model, new_tab):  # noqa: F811
    script = "const kept = fetch; document.querySelector('button').onclick = () => kept('/orders/7', {method: 'DELETE'}).catch(() => {})"
    visitor = shop.open(
        new_tab(), shop.page("<button role=tab>Closed</button>", tag("data-page-actions"), script=script)
    )
    model.replies += [model.call("read_page"), model.call("click", ref="e1"), "I left it."]
    visitor.open().say("Show the closed orders")
    expect(visitor.card).to_contain_text("DELETE /orders/7")
    visitor.button("Don't allow").click()
    visitor.answered("I left it.")
    visitor.expect_steps("ok", "declined")
    assert "/orders/7" not in dict(shop.requests)
