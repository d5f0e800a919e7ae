"""Pages on which an older library has replaced the browser's own `Promise`, timers, listeners or array methods."""

import pytest
from playwright.sync_api import expect

from tests.e2e.panel import SET_UP
from tests.support.chat import Chat
from tests.support.provider_server import ProviderServer, chat_reply
from tests.support.site import LOADER

pytestmark = pytest.mark.peers

# Each library's script, and what is true of a page once that has run.
LIBRARIES = {
    "zone.js": ("zone.js/bundles/zone.umd.js", "!Promise.withResolvers"),
    "bluebird": ("bluebird/js/browser/bluebird.js", "!Promise.withResolvers"),
    "mootools": ("mootools/lib/mootools-core-1.5.2-server.js", "Array.from(new Set([1, 2])).length === 1"),
}


@pytest.mark.parametrize("library", LIBRARIES)
def test_actions_and_the_panel_work(library, npm_peers, site, new_tab):
    path, has_replaced = LIBRARIES[library]
    script = site.file("library.js", (npm_peers / "node_modules" / path).read_bytes())
    tab = new_tab().open(site.page('<main id="chat"></main>', f'<script src="{script}"></script>{LOADER}'))
    assert tab.js(f"return {has_replaced}")
    responses = tab.js("""
        const runtime = api.createActionRuntime({confirm: () => Promise.resolve(true), feedback: api.createDomFeedback(), controlledRegion: "body"});
        const later = (work) => new Promise((resolve) => setTimeout(resolve)).then(work);
        runtime.register([
            {name: "echo", policy: "confirm", inputSchema: {required: ["rows"]}, run: (args) => later(() => args)},
            {name: "fail", run: () => later(() => { throw new api.ActionError("No"); })},
        ]);
        const [echoed, failed] = [await runtime.execute({name: "echo", args: {rows: ["a", [1]]}}), await runtime.execute({name: "fail"})];
        return JSON.stringify([echoed.result, failed.status, failed.ran]);
    """)
    assert responses == '[{"rows":["a",[1]]},"failed",true]'

    with ProviderServer() as provider:
        provider.queue(chat_reply(calls=[("rename", {"to": "Plans"})]), chat_reply("Renamed"))
        tab.js(SET_UP, provider.base_url)
        tab.js("await api.mountAssistant('#chat', connection)")
        chat = Chat(tab.page)
        chat.ask("Rename it")
        chat.button("Allow").click()
        expect(chat.replies.last).to_have_text("Renamed")
    assert tab.page.title() == "Plans"
    if library == "mootools":  # Pyodide's own start-up trips over the replaced Array.from, and goes the slow way.
        assert all("WebAssembly.Module()" in problem or "slow way" in problem for problem in tab.take_problems())
