"""A page with a panel whose loop runs in the page, against a provider on loopback."""

from tests.support.chat import Chat
from tests.support.site import LOADER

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


class PanelPage(Chat):
    def __init__(self, site, new_tab, provider, body="", html='lang="en"'):
        site.file("page.css", STYLE)
        csp = f"default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; connect-src 'self' {provider.base_url}/"
        head = f'{LOADER}<link rel="stylesheet" href="/page.css">'
        self.tab = new_tab().open(site.page(f'<main id="chat"></main>{body}', head, csp=csp, html=html))
        self.js, self._provider = self.tab.js, provider
        self.js(SET_UP, provider.base_url)
        super().__init__(self.tab.page)

    def mount(self, options=""):
        self.js(f"window.panel = await api.mountAssistant('#chat', {{...connection, {options}}})")
        return self

    def reload(self):
        self.page.reload()
        self.tab.load().js(SET_UP, self._provider.base_url)
        return self

    def frames(self):
        self.js("for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame)")
