"""Pages that have an interpreter of their own, with our built wheel, a stock Pyodide and PyScript."""

import shutil
import zipfile
from email import message_from_bytes
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from pagehand.bundle.downloads import WHEELS
from tests.e2e.panel import SET_UP
from tests.peers.programs import example
from tests.peers.pyodide_site import serve_pyodide
from tests.support.site import LOADER, Tab

pytestmark = pytest.mark.peers

HOSTS = Path(__file__).with_name("pyodide_hosts")

# Holds the page back until pagehand's own interpreter has the shared runtime.
OWN_FIRST = """
<script>
  const real = pagehand, own = real.load().then((api) => api.getSharedActionRuntime());
  globalThis.pagehand = {load: (options) => own.then(() => real.load(options))};
</script>
"""
# One more action, which tells where its own code came from and calls one of JavaScript's.
REPORT = """
@action
async def report():
    runtime = get_shared_action_runtime()
    return [action.__code__.co_filename, type(runtime).__name__, (await runtime.execute(name="from_js")).result]

get_shared_action_runtime().register([add, report])
"""


@pytest.fixture
def visit(site, wheel, npm_peers, pagehand):
    serve_pyodide(site)
    shutil.copytree(npm_peers / "node_modules/@pyscript/core/dist", site.root / "pyscript")
    site.file(f"wheels/{wheel.name}", wheel.read_bytes())
    tab = Tab(pagehand.page)
    # A request to another host fails here, and shows as a problem.
    tab.page.route(lambda url: not url.startswith((site.url, "blob:")), lambda route: route.abort())

    def visit(html):
        tab.page.goto(site.page(html, head=""))
        return tab

    yield visit
    assert tab.problems == []


@pytest.mark.parametrize("own_first", [False, True], ids=["host first", "pagehand first"])
@pytest.mark.parametrize("host", ["pyodide", "pyscript"])
def test_the_wheel_joins_the_pages_registry(site, visit, pagehand, host, own_first):
    html = (HOSTS / f"{host}.html").read_text("utf-8")
    html = html.replace("get_shared_action_runtime().register([add])", REPORT)
    tab = visit(html.replace(LOADER, LOADER + OWN_FIRST) if own_first else html)

    assert pagehand.call("add", {"a": 2, "b": 3}).result == 5
    assert pagehand.call("add", {"a": 2, "b": "3"}).response["status"] == "invalid_args"
    tab.load().js('api.getSharedActionRuntime().register([{name: "from_js", run: () => "hello"}])')
    source, kind, greeting = pagehand.call("report").result
    assert (source.split("/")[3], greeting) == ("site-packages", "hello")
    assert (kind == "RemoteRuntime") == own_first
    assert (site.asset("wasm") in site.requests) is own_first


def test_the_documented_page_needs_no_wheel(site, visit, pagehand):
    visit(example("python-in-the-page.md", "pyodide"))
    assert pagehand.call("add", {"a": 2, "b": 3}).result == 5
    assert [path for path in site.requests if path.endswith(".whl")] == []


def test_the_published_distribution_satisfies_the_wheel(site, wheel):
    """What the tests above cannot fetch: each requirement is in Pyodide's own lock, or has a pure wheel."""
    locked = serve_pyodide(site)["packages"]
    pure = dict(pin.split("==") for pin in WHEELS)
    with zipfile.ZipFile(wheel) as archive:
        metadata = message_from_bytes(archive.read(next(n for n in archive.namelist() if n.endswith("/METADATA"))))
    in_a_page = {"sys_platform": "emscripten", "python_version": "3.14", "extra": ""}
    required = map(Requirement, metadata.get_all("Requires-Dist"))
    required = [each for each in required if not each.marker or each.marker.evaluate(in_a_page)]
    assert required
    for each in required:
        assert (locked[each.name]["version"] if each.name in locked else pure[each.name]) in each.specifier
    assert locked["rpds-py"]["file_name"].endswith("wasm32.whl")


def test_a_hosts_interpreter_gives_its_tables_to_a_worker(visit, pagehand):
    tab = visit(example("python-in-the-page.md", "pyodide"))
    assert pagehand.call("add", {"a": 2, "b": 3}).result == 5
    tab.load().js(SET_UP, "http://127.0.0.1:9/v1")
    tables = tab.js("""
        const assistant = await api.createAssistant(connection);
        await assistant.attach(new File(["Name,Left\\nTea,3"], "stock.csv"));
        return assistant.getState().attachments[0].tables""")
    assert ([table["rows"] for table in tables], len(tab.page.workers)) == ([[["Tea", 3]]], 1)
