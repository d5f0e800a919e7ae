import pytest

from tests.e2e.page.conftest import SHOW
from tests.e2e.page.hands import CLOCK, Hands
from tests.support.counting_server import counting_writes
from tests.support.site import PLAYWRIGHT, Tab

# The clock stands still while a request is on its way. Like any page's own script, `keptFetch` comes after the tag.
HEAD = f"""<script>{CLOCK}
clock.jumps = false;
{{
  const [realFetch, realSend] = [fetch, XMLHttpRequest.prototype.send];
  const count = (url) => (String(url).includes("slow") ? () => {{}} : (clock.requests++, () => clock.requests--));
  window.fetch = (...values) => realFetch(...values).finally(count(values[0].url ?? values[0]));
  XMLHttpRequest.prototype.send = function (body) {{
    realSend.call(this, body);
    if (this.readyState !== this.DONE) this.addEventListener("loadend", count(""), {{once: true}});
  }};
}}
</script><script src=/pagehand/pagehand.js data-page-actions></script><script>
const keptFetch = fetch;
const post = (url, body, more) => keptFetch(url, {{method: "POST", body, ...more}}).then((r) => log.push(r.status), (e) => log.push(e.name));
function xhr(method, url, body, isAsync = true) {{
  const request = new XMLHttpRequest();
  request.open(method, url, isAsync);
  request.onloadend = () => log.push(request.status);
  try {{ request.send(body); }} catch (error) {{ log.push(error.name); }}
  return request;
}}
const inAnotherTask = (work) => {{
  const {{port1, port2}} = new MessageChannel();
  port1.onmessage = () => (clock.requests--, work());
  port2.postMessage(clock.requests++);
}};
</script>"""


@pytest.fixture(scope="module")
def _writes(shared_site):
    with counting_writes(shared_site) as writes:
        yield writes


@pytest.fixture
def server(_writes):
    _writes.take()
    _writes.may_answer.clear()
    yield _writes
    _writes.may_answer.set()


@pytest.fixture(scope="module")
def _tab(browser, shared_site, _writes):
    with browser.new_context(**PLAYWRIGHT["CONTEXT"]) as context:
        tab = Tab(context.new_page()).open(shared_site.page(head=HEAD))
        tab.js("window.socket = new WebSocket(arg); await new Promise((r) => socket.onopen = r)", _writes.socket_url)
        yield tab


@pytest.fixture
def show(_tab, server):
    """As for the other page tests, on a page whose script tag has `data-page-actions`."""

    def show(html, options="{}", *, real_time=False):
        # A pause, so that nothing here counts as left over from the last test's steps.
        _tab.js("clock.jumps = true; for (let n = 0; n < 4; n++) await new Promise((r) => setTimeout(r, 3000))")
        _tab.js(SHOW, {"html": html, "realTime": real_time})
        hands = Hands(_tab, options)
        hands.call("read_page")
        return hands

    yield show
    assert [problem for problem in _tab.take_problems() if "Failed to load resource" not in problem] == []
