"""A page with a panel whose loop runs in the page, against a provider on loopback. Tests take turns in one tab."""

from uuid import uuid4

from tests.support.chat import Chat
from tests.support.site import LOADER, STRICT_CSP

STYLE = "body {margin: 0} #chat {height: 520px; width: min(100%, 380px)}"
SET_UP = """
window.ran = [];
window.runtime = api.getSharedActionRuntime();
runtime.register([{
    name: "rename", policy: "confirm", label: ({to}) => `Rename to ${to}`, confirmPrompt: ({to}) => `Rename it to ${to}?`,
    preview: ({to}) => [{label: "Title", before: document.title, after: to}],
    run({to}, ctx) { const before = document.title; ran.push(document.title = to); ctx.onUndo(() => document.title = before) },
}]);
window.connection = {runtime, model: {baseUrl: arg, model: "small"}, context: {
    appKey: "app", systemPromptFragment: "Help.", currentPage: "home", userPermissions: [],
    identity: {userId: "u1"}, toolTransport: {kind: "in-process"},
}};
"""
_BEGIN_TEST = """
const loaded = await pagehand.load(), ending = new AbortController();
const disposedLater = (make) => async (...values) => {
    const made = await make(...values);
    ending.signal.addEventListener("abort", () => made.dispose());
    return made;
};
window.api = {...loaded, mountAssistant: disposedLater(loaded.mountAssistant), createAssistant: disposedLater(loaded.createAssistant)};
window.testEnded = ending.signal;
window.endTest = () => (ending.abort(), runtime.dispose(), api.resetSharedActionRuntime());

document.title = "Console";
document.dir = arg.direction;
document.body = Object.assign(document.createElement("body"), {innerHTML: `<main id="chat"></main>${arg.body}`});
await Promise.all([...document.body.querySelectorAll("link")].map((link) => new Promise((done) => link.onload = done)));
"""


def open_panel_page(site, tab):
    site.file("page.css", STYLE)
    head = f'{LOADER}<link rel="stylesheet" href="/page.css">'
    tab.open(site.page(head=head, csp=f"{STRICT_CSP}; connect-src 'self' http://127.0.0.1:*/v1/"))


class PanelPage(Chat):
    """The page outlives the test. So a listener on the window or the document is added with `{signal: testEnded}`."""

    def __init__(self, site, tab, provider, body="", direction="ltr"):
        super().__init__(tab.page)
        self.site, self.tab, self.js = site, tab, tab.js
        self._provider, self._content = provider, {"body": body, "direction": direction}
        self._app_key = uuid4().hex  # IndexedDB holds nothing under it yet.
        site.requests.clear()
        self._set_up()

    def mount(self, options=""):
        self.js(f"window.panel = await api.mountAssistant('#chat', {{...connection, {options}}})")
        return self

    def reload(self):
        self.page.reload()
        self._set_up()
        return self

    def frames(self):
        self.js("for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame)")

    def _set_up(self):
        self.js(_BEGIN_TEST, self._content)
        self.js(f"{SET_UP} connection.context.appKey = '{self._app_key}'", self._provider.base_url)
