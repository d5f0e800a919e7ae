"""The write gate on pages that send through real libraries, judged by what their servers receive."""

import shutil

import pytest

from tests.e2e.page.hands import Hands
from tests.peers.programs import arrived_at, run, running_nicegui
from tests.support.counting_server import counting_writes
from tests.support.site import PLAYWRIGHT, ROOT, Tab

pytestmark = pytest.mark.peers

TAG = '<script src="/pagehand/pagehand.js" data-page-actions></script>'
# Every page has a heartbeat, and reports each click to another site.
BACKGROUND = """<script>
setInterval(() => axios.post("/beat", {at: Date.now()}), 200);
addEventListener("click", () => navigator.sendBeacon(location.origin.replace("127.0.0.1", "localhost") + "/collect"));
</script>"""
MUTATION = "apollo.mutate({mutation: gql`mutation Drop { drop }`}).catch(() => {})"
QUERY = (
    "apollo.query({query: gql`query Orders { drop }`, fetchPolicy: 'no-cache'}).then(() => out.textContent = 'Loaded')"
)
#: For each library: what makes a tab write, what makes one only load, and what makes a field search.
LIBRARIES = {
    "htmx": (
        "onclick=\"htmx.ajax('DELETE', '/orders/7', '#out')\"",
        "hx-get=/part.html hx-target=#out",
        "hx-get=/part.html hx-target=#out hx-trigger='input delay:300ms'",
    ),
    "Turbo": (
        'onclick="hidden_form.requestSubmit()"',
        "onclick=\"frame.src = '/part.html'\"",
        "oninput=\"frame.src = '/part.html?q'\"",
    ),
    "axios": (
        "onclick=\"axios.delete('/orders/7').catch(() => {})\"",
        *["ON=\"axios.get('/part.html').then((r) => out.innerHTML = r.data)\""] * 2,
    ),
    "jQuery": ("onclick=\"jQuery.post('/orders/7')\"", *["ON=\"jQuery(out).load('/part.html')\""] * 2),
    "Apollo": (f'onclick="{MUTATION}"', *[f'ON="{QUERY}"'] * 2),
}


@pytest.fixture(scope="module")
def server(shared_site):
    with counting_writes(shared_site) as writes:
        writes.answers |= {
            "/graphql": '{"data": {"drop": true}}',
            "/orders/7": "<turbo-frame id=frame>Gone</turbo-frame>",
        }
        yield writes


@pytest.fixture(scope="module")
def tab(browser, shared_site, npm_peers, server):
    entry = shutil.copy(ROOT / "tests/peers/senders.js", npm_peers)
    shared_site.file(
        "senders.js", run(npm_peers / "node_modules/.bin/esbuild", entry, "--bundle", "--log-level=error").encode()
    )
    shared_site.file("part.html", "<turbo-frame id=frame>Loaded</turbo-frame>")
    with browser.new_context(**PLAYWRIGHT["CONTEXT"]) as context:
        head = f"<meta charset=utf-8>{TAG}<script src=/senders.js></script>{BACKGROUND}"
        yield Tab(context.new_page()).open(shared_site.page("<main></main>", head))


def show(tab, html):
    tab.js("const main = document.querySelector('main'); main.innerHTML = arg; htmx.process(main)", html)
    return Hands(tab)


def writes_at(server):
    """What has arrived, apart from the heartbeat, the analytics and GraphQL's queries."""
    return [
        each for each in server.take() if each.path not in ("/beat", "/collect") and b"query Orders" not in each.body
    ]


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_librarys_write_needs_a_yes_and_its_reads_need_none(tab, server, library):
    writes, loads, searches = LIBRARIES[library]
    hands = show(
        tab,
        f"""<button role=tab {writes}>Closed</button><button role=tab {loads.replace("ON=", "onclick=")}>Open</button>
        <input type=search aria-label=Search {searches.replace("ON=", "oninput=")}><hr><p id=out></p><turbo-frame id=frame></turbo-frame>
        <form id=hidden_form method=post action=/orders/7 data-turbo-frame=frame></form>""",
    )
    for harmless in (lambda: hands.click("tab", "Open", False), lambda: hands.fill({"Search": "late"}, False)):
        tab.js("out.textContent = frame.textContent = ''")
        outcome = harmless()
        assert (outcome.question, "Loaded" in outcome.result["changes"]) == (None, True)
    assert (hands.click("tab", "Closed", False).response["status"], writes_at(server)) == ("declined", [])
    assert [row["status"] for row in hands.click("tab", "Closed").result["requests"]] == [200]
    assert len(writes_at(server)) == 1


@pytest.mark.parametrize(
    "html",
    [
        "<button hx-post='/orders/7?status=409'>Save</button>",
        "<turbo-frame id=frame><form method=post action='/orders/7?status=409'><button>Save</button></form></turbo-frame>",
    ],
    ids=["htmx", "Turbo"],
)
def test_a_refused_save_fails_its_call_with_one_card(tab, server, html):
    outcome = show(tab, html).click("button", "Save")
    assert (len(outcome.questions), outcome.response["reason"], len(writes_at(server))) == (1, "write_failed", 1)


@pytest.fixture(scope="module")
def nicegui(bundle, tmp_path_factory):
    with running_nicegui(bundle, tmp_path_factory.mktemp("nicegui"), TAG) as address:
        yield address


@pytest.mark.parametrize("transport", ["websocket", "polling"])
def test_a_socket_io_event_needs_a_yes_and_its_pings_need_none(tab, nicegui, transport):
    tab.js(
        """window.chat = io(arg[0], {path: "/chat", transports: [arg[1]], withCredentials: true, forceNew: true, reconnectionDelay: 50});
        await new Promise((resolve) => chat.on("connect", resolve))""",
        [nicegui, transport],
    )
    hands = show(
        tab, "<button role=tab>Open</button><button role=tab onclick=\"chat.emit('remove', 7)\">Closed</button>"
    )
    try:
        quiet = hands.click("tab", "Open", False)
        assert (quiet.question, quiet.result.get("notes")) == (None, None)
        assert (hands.click("tab", "Closed").response["ok"], arrived_at(nicegui)) == (True, ["remove 7"])
        assert (hands.click("tab", "Closed", False).response["status"], arrived_at(nicegui)) == ("declined", [])
    finally:
        tab.js("chat.close()")


def test_on_nicegui_each_event_needs_a_yes_which_can_come_to_cover_the_turn(nicegui, new_tab):
    hands = Hands(new_tab().open(nicegui))
    hands.page.get_by_text("Nothing yet").wait_for()
    hands.page.wait_for_function("window.did_handshake")
    assert hands.click(r"\w+", "Help", False).question is None
    assert (hands.click("tab", "Closed", False).response["status"], arrived_at(nicegui)) == ("declined", [])
    saved = hands.click("button", "Save")
    assert (len(saved.questions), "Did save" in saved.result["changes"], arrived_at(nicegui)) == (1, True, ["save"])
    scopes = [each["scope"] for name in ("Late", "Paid", "Open") for each in hands.click("tab", name).questions]
    assert (scopes, arrived_at(nicegui)) == (["call", "turn"], ["Late", "Paid", "Open"])
