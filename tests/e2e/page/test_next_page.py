"""A step that loads another page, and others that only seem to."""

import re

import pytest

from tests.e2e.page.hands import CLOCK, Hands, ref_in
from tests.support.page_assistant import assistant_head, latest_responses, send, wait_for_reply
from tests.support.provider_server import chat_reply


@pytest.fixture
def serve(shared_tab):
    """Answers a path for the file's one tab, and for the tabs that it opens."""
    context = shared_tab.page.context
    yield lambda path, **reply: context.route(
        f"**{path}", lambda route: route.fulfill(content_type="text/html", **reply)
    )
    context.unroute_all()


def test_the_page_that_arrives_answers_the_call_and_the_old_refs_mean_nothing_there(site, new_tab, provider):
    head = assistant_head(provider)
    second = site.page("<h1>Orders</h1><button>Delete all</button>", head)
    first = site.page(f"<a href={second}>Orders</a>", head)
    told = []

    def click_the_link(request):
        told.extend(latest_responses(request))
        ref = ref_in(told[0]["result"]["outline"], "link", "Orders")
        return chat_reply(calls=[("click", {"ref": ref})], call_id=lambda _: f"click_{len(told)}")

    provider.queue(chat_reply(calls=[("read_page", {})]), click_the_link, click_the_link, chat_reply("Done."))
    page = new_tab().page
    page.goto(first)
    send(page, "Open the orders")
    wait_for_reply(page, "Done.", seconds=30)
    arrived = told[1]["result"]
    assert arrived["url"] == second
    assert re.fullmatch(r'- heading "Orders"\n- button "Delete all" \[ref=e\d+\]', arrived["outline"])
    assert latest_responses(provider.requests[-1])[0]["reason"] == "unknown_ref"
    assert site.requests.count(second.removeprefix(site.url)) == 1


def test_a_navigation_that_is_cancelled_or_is_a_download_link_ends_in_place(show):
    hands = show("""<a href=/icon.svg download>Report</a><p id=out></p>
        <button onclick="location.href = '/icon.svg'; stop(); out.textContent = 'Stayed'">Go</button>""")
    assert hands.click("link", "Report").result["notes"] == ["The browser was asked to download a file."]
    result = hands.click("button", "Go").result
    assert "Stayed" in result["changes"]
    assert "notes" not in result


def test_an_empty_answer_is_given_up_on_and_said(show, serve):
    serve("/nothing", status=204)
    assert "none came" in show("<a href=/nothing>Ping</a>").click("link", "Ping").result["notes"][0]


@pytest.mark.parametrize(
    "html",
    [
        "<a href=/other.html target=_blank>Open</a>",
        "<a href=/other.html target=_blank rel=noreferrer>Open</a>",
        "<button onclick=\"window.open('/other.html', '_blank', 'noopener')\">Open</button>",
    ],
)
def test_the_result_says_truly_whether_a_tab_opened(show, serve, html):
    serve("/other.html", body="<link rel=icon href=/icon.svg>Other")
    hands = show(html)
    with hands.page.context.expect_page() as opened:
        assert hands.click(r"\w+", "Open").result["notes"][0].startswith("A new tab opened")
    opened.value.wait_for_url("**/other.html")
    assert opened.value.evaluate("[opener, document.referrer === '']") == [None, "noreferrer" in html]
    opened.value.close()


def test_a_tab_that_the_browser_blocks_is_reported_as_blocked(site, open_tab):
    # A sandbox without `allow-popups` makes the browser itself refuse, as its pop-up blocker does.
    html = "<a href=/icon.svg target=_blank>Link</a><button onclick=\"window.open('/icon.svg')\">Script</button>"
    tab = open_tab(html, csp="sandbox allow-scripts allow-same-origin")
    tab.js(CLOCK)
    hands = Hands(tab)
    for role, name in [("link", "Link"), ("button", "Script")]:
        assert "No tab opened" in hands.click(role, name).result["notes"][0]
    assert len(tab.page.context.pages) == 1
    assert sum("Blocked opening" in problem for problem in tab.take_problems()) == 2


def test_a_frame_that_loads_another_page_is_waited_for(show, serve):
    serve("/inner.html", body="<a href=/later.html>Next</a>")
    serve("/later.html", body="<p>Arrived")
    hands = show("<iframe title=Inner src=/inner.html onload=log.push(1)></iframe>", real_time=True)
    hands.page.wait_for_function("log.length")
    assert "Arrived" in hands.click("link", "Next").result["changes"]
