"""No write leaves without a yes, as the server counts them, and nothing else is asked about."""

import pytest

FORM = "<iframe name=side></iframe><form id=f method=post action=/save target=side><input type=hidden name=a value=1>"
WAYS = {
    "fetch": ("post('/save', 'a=1')", "POST"),
    "a Request": ("fetch(new Request('/save', {method: 'put', body: 'a=1'})).catch(() => {})", "PUT"),
    "a Request of JSON": (
        "fetch(new Request('/save', {method: 'PUT', body: 'a=1', headers: {'Content-Type': 'application/json'}})).catch(() => {})",
        "PUT",
    ),
    "XMLHttpRequest": ("xhr('DELETE', '/save', 'a=1')", "DELETE"),
    "a beacon": ("navigator.sendBeacon('/save', 'a=1')", "POST"),
    "a socket": ("socket.send('a=1')", "SEND"),
    "submit()": ("f.submit()", "POST"),
    "requestSubmit()": ("f.requestSubmit()", "POST"),
    "a submit that is stopped": ("f.onsubmit = (e) => e.stopPropagation(); f.requestSubmit()", "POST"),
    "a frame's fetch": ("side.fetch(location.origin + '/save', {method: 'POST', body: 'a=1'}).catch(() => {})", "POST"),
    "a debounce": ("setTimeout(() => post('/save', 'a=1'), 800)", "POST"),
    "another task": ("inAnotherTask(() => post('/save', 'a=1'))", "POST"),
    "after a read": ("fetch('/icon.svg').then(() => post('/save', 'a=1'))", "POST"),
    "with cookies, elsewhere": ("post(elsewhere + '/save', 'a=1', {credentials: 'include'})", "POST"),
    "with a token, elsewhere": ("post(elsewhere + '/save', 'a=1', {headers: {Authorization: 'x'}})", "POST"),
}
ELSEWHERE = "<script>window.elsewhere = location.origin.replace('127.0.0.1', 'localhost')</script>"


def tab(handler, more=""):
    return f'{ELSEWHERE}<button role=tab onclick="{handler}">Closed</button>{more}'


def rows(outcome):
    return [tuple(row.values()) for row in outcome.result.get("requests", [])]


@pytest.mark.parametrize("way", WAYS)
def test_a_write_is_held_and_a_yes_sends_it_unchanged(show, server, way):
    handler, method = WAYS[way]
    hands = show(tab(handler, FORM))
    refused = hands.click("tab", "Closed", confirm=False)
    assert (refused.response["status"], refused.response["reason"]) == ("declined", "user")
    assert "was not allowed, and was not sent" in refused.response["message"]
    assert 'Click "Closed"' in refused.question["prompt"]
    assert server.take() == []
    allowed = hands.click("tab", "Closed")
    assert allowed.result["requests"][0]["method"] == method
    assert [(each.method, each.body) for each in server.take(1)] == [(method, b"a=1")]


@pytest.mark.parametrize(
    ("html", "act"),
    [
        (
            "<a href=/next id=a>It</a><script>a.onclick = () => (post('/save'), false)</script>",
            lambda h: h.click("link", "It", False),
        ),
        (
            "<details ontoggle=\"post('/save')\"><summary>It</summary>x</details>",
            lambda h: h.click(r"\w+", "It", False),
        ),
        ("<button onmouseenter=\"post('/save')\">It</button>", lambda h: h.click("button", "It", False, how="hover")),
        ("<button onkeydown=\"post('/save')\">It</button>", lambda h: h.press("button", "It", "Escape", False)),
        ("<input aria-label=Filter oninput=\"post('/save')\">", lambda h: h.fill({"Filter": "a"}, False)),
    ],
    ids=["link", "disclosure", "hover", "Escape", "filter"],
)
def test_every_step_that_does_not_ask_is_gated(show, server, html, act):
    outcome = act(show(html))
    assert (outcome.response["status"], outcome.question["running"], server.take()) == ("declined", True, [])


def test_a_no_is_a_network_error_to_the_page_and_covers_its_retries(show, server):
    hands = show(tab("post('/save').then(() => post('/save')); xhr('POST', '/other')"))
    assert len(hands.click("tab", "Closed", confirm=False).questions) == 1
    assert (sorted(map(str, hands.tab.js("return log"))), server.take()) == (["0", "TypeError", "TypeError"], [])


@pytest.mark.parametrize(
    "handler",
    [
        "xhr('POST', '/save', '', false)",
        "f.target = ''; f.onsubmit = (e) => e.stopImmediatePropagation(); f.requestSubmit()",
    ],
)
def test_what_cannot_wait_is_failed(show, server, handler):
    outcome = show(tab(handler, FORM)).click("tab", "Closed")
    assert (outcome.response["status"], outcome.question, server.take()) == ("failed", None, [])


def test_a_stop_fails_what_is_held(show, server):
    hands = show(tab("post('/save')"))
    stop = "return runtime.execute({name: 'click', args: arg}, {confirm: () => new Promise(() => runtime.stop())})"
    assert hands.tab.js(stop, {"ref": hands.ref("tab", "Closed")})["reason"] == "stopped"
    assert (hands.tab.js("return log"), server.take()) == (["TypeError"], [])


def test_a_held_request_that_the_page_gives_up_is_never_sent(show, server):
    hands = show(
        tab("xhr('POST', '/a').abort(); const c = new AbortController(); post('/b', '', {signal: c.signal}); c.abort()")
    )
    assert rows(hands.click("tab", "Closed")) == [("POST", "/a", "cancelled"), ("POST", "/b", "cancelled")]
    assert server.take() == []


def test_a_held_form_keeps_its_button_and_its_file_though_the_page_removes_it(show, server):
    handler = """const files = new DataTransfer(); files.items.add(new File(['words'], 'a.txt')); pick.files = files.files;
        f.requestSubmit(go); f.remove()"""
    more = "<input type=file id=pick name=file><button id=go name=how value=all formenctype=multipart/form-data>Go</button>"
    assert rows(show(tab(handler, FORM + more), real_time=True).click("tab", "Closed")) == [("POST", "/save", 200)]
    [arrived] = server.take(1)
    assert all(part in arrived.body for part in (b'filename="a.txt"', b"words", b'name="how"\r\n\r\nall'))


@pytest.mark.parametrize(
    "handler",
    [
        "fetch('/icon.svg')",
        "post('/graphql', JSON.stringify({query: 'query Orders { orders { id } }'}))",
        "fetch(new Request('/graphql', {method: 'POST', body: JSON.stringify({query: '{ a }'}), headers: {'Content-Type': 'application/json'}}))",
        "post(elsewhere + '/collect', 'seen')",
        "navigator.sendBeacon(elsewhere + '/collect', 'seen')",
        "socket.send('ping')",
    ],
)
def test_a_read_or_analytics_asks_nothing(show, server, handler):
    outcome = show(tab(handler)).click("tab", "Closed", confirm=False)
    assert (outcome.question, rows(outcome)) == (None, [])
    server.take(0 if "icon" in handler else 1)


@pytest.mark.parametrize(
    "heartbeat",
    [
        "window.beat = setInterval(() => post('/beat/a?slow', Math.random()), 150)",
        "(window.again = () => { window.beat = setTimeout(() => (post('/beat/b?slow', Math.random()), again()), 150) })()",
        "(window.again = async () => { await post('/beat/c', `at ${Date.now()}`); if (window.again) window.beat = setTimeout(again, 50) })()",
    ],
    ids=["an interval", "a chain of timers", "a loop that awaits"],
)
def test_a_heartbeat_is_neither_held_nor_waited_for(show, server, heartbeat):
    hands = show(tab("", f"<script>{heartbeat}</script>"), real_time=True)
    try:
        server.take(1)
        outcome = hands.click("tab", "Closed", confirm=False)
    finally:
        hands.tab.js("window.again = null; clearTimeout(beat)")
        server.may_answer.set()
    assert (outcome.question, outcome.result) == (None, {"changes": "Nothing on the page changed."})
    assert server.take(1)
    hands.page.wait_for_load_state("networkidle")


def test_an_autosave_that_watches_the_form_is_held(show, server):
    watcher = "window.beat = setInterval(() => log.push(0) && f.a.value > 1 && (f.a.value = 1, setTimeout(() => post('/auto'), 700)), 100)"
    hands = show(
        tab("f.a.value = f.image.value = 2", f"{FORM}<input type=hidden name=image><script>{watcher}</script>"),
        real_time=True,
    )
    hands.page.wait_for_function("log.length")
    outcome = hands.click("tab", "Closed", confirm=False)
    hands.tab.js("clearInterval(beat)")
    assert ("POST /auto" in outcome.question["prompt"], server.take()) == (True, [])


def test_what_the_user_does_meanwhile_is_theirs(show, server):
    own = "<input aria-label=Name><button id=own onclick=\"inAnotherTask(() => post('/own'))\">Save</button>"
    hands = show(tab("post('/save')", own))
    hands.fill({"Name": "Ann"})  # Its Undo looks at each button that is pressed.
    hands.tab.js(
        """window.call = runtime.execute({name: "click", args: arg}, {confirm: () => new Promise((r) => window.answer = r)})""",
        {"ref": hands.ref("tab", "Closed")},
    )
    hands.page.wait_for_function("Boolean(window.answer)")
    hands.page.mouse.click(*hands.tab.js("const {x, y} = own.getBoundingClientRect(); return [x + 5, y + 5]"))
    assert [each.path for each in server.take(1)] == ["/own"]
    assert "/own" not in hands.tab.js("answer(false); return call")["message"]


def test_a_write_after_its_step_has_ended_is_failed_and_the_same_step_then_waits_for_it(show, server):
    hands = show(tab("setTimeout(() => post('/late'), 2500)"))
    assert hands.click("tab", "Closed").question is None
    hands.page.wait_for_function("log.length")
    assert rows(hands.call("read_page")) == [("POST", "/late", "blocked", True)]
    assert server.take() == []
    assert rows(hands.click("tab", "Closed")) == [("POST", "/late", 200)]


def test_the_site_says_what_is_a_write(show, server):
    options = "{write: ({url, body}) => url.endsWith('.svg') ? true : body === 'look' ? false : undefined}"
    hands = show(tab("post('/rpc', 'look').then(() => fetch('/icon.svg')).catch(() => {})"), options)
    [question] = hands.click("tab", "Closed", confirm=False).questions
    assert ("GET /icon.svg" in question["prompt"], [each.body for each in server.take(1)]) == (True, [b"look"])
