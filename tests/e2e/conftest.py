"""Tests here drive Chromium. The general fixtures (`tab`, `shared_tab`, `open_tab`, `site`) are in tests/support."""

from functools import partial

import pytest

from tests.e2e.panel import PanelPage, open_panel_page
from tests.support.kept_tab import KeptTab
from tests.support.provider_server import ProviderServer

SCENE = """
const [steps, audit, questions, runs] = [[], [], [], []];
const tick = (ms = 0) => new Promise((resolve) => setTimeout(resolve, ms));
const until = async (ready) => { while (!ready()) await tick(1); };
const aborted = (signal) => new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
const ask = (request) => new Promise((answer) => questions.push({...request, answer}));
const runtime = api.createActionRuntime({onStep: (e) => steps.push(e), onAudit: (e) => audit.push(e), confirm: ask});
const action = (fields) => ({name: "act", run: (args) => (runs.push(args), "ran"), ...fields});
const register = (fields, page) => runtime.register([action(fields)], page);
let calls = 0;
const call = (args, options) => runtime.execute({callId: `c${++calls}`, name: "act", args}, options);
const brief = (response) => [response.status, response.reason, response.ran].filter((p) => p !== undefined).join(" ");
const asked = async (count = 1) => (await until(() => questions.length >= count), questions[count - 1]);
const thrown = (work) => { try { work(); } catch (error) { return `${error.name}: ${error.message}`; } };
"""


def _play(tab, body, arg=None):
    return tab.js(f"{SCENE} return (async () => {{ {body} }})().finally(runtime.dispose);", arg)


@pytest.fixture
def scene(shared_tab):
    """Runs JavaScript beside a fresh runtime whose steps, audit and questions are recorded."""
    return partial(_play, shared_tab)


@pytest.fixture
def timed_scene(site, new_tab):
    """As `scene`, in a page where `skip(ms)` moves the clock on. Python's timers and time follow that clock."""
    page = (tab := new_tab()).page
    page.clock.install()
    page.expose_function("skip", lambda ms: page.clock.run_for(ms))
    return partial(_play, tab.open(site.page()))


@pytest.fixture(params=["mouse", "keyboard"])
def use(request):
    """Operates a button."""
    return lambda button: button.click() if request.param == "mouse" else button.press("Enter")


@pytest.fixture
def provider():
    with ProviderServer() as server:
        yield server


@pytest.fixture(scope="session")
def _panel_tab(browser, shared_site):
    with KeptTab(browser, partial(open_panel_page, shared_site), lambda tab: tab.js("endTest()")) as kept:
        yield kept


@pytest.fixture
def panel_page(request, _panel_tab, shared_site, provider):
    with _panel_tab.lent(request) as tab:
        yield partial(PanelPage, shared_site, tab, provider)


@pytest.fixture
def chat(panel_page):
    return panel_page().mount()
