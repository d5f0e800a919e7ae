"""A shop with a panel on each page, and a real assistant server behind a network that the test can break."""

import asyncio
from urllib.parse import parse_qs

from starlette.applications import Starlette
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from pagehand.assistant import MemoryApprovals, MemoryConversationStorage, tool
from pagehand.server import User, create_app
from pagehand.testing import ScriptedModel
from tests.support.chat import Chat

# What ran is kept in localStorage, where every page and tab adds to one list.
PAGE = """<!doctype html><html lang="en"><title>Shop</title><link rel="icon" href="data:,">
<div id="chat" style="height: 520px; width: 380px"></div><dialog>Details</dialog>
<script type="module">
import * as api from "/pagehand/pagehand.mjs";
const note = (word) => void (localStorage.ran = `${localStorage.ran ?? ""} ${word}`);
addEventListener("pageshow", (event) => window.restored = event.persisted);
const actions = (runtime) => [
    {name: `only_on_${location.pathname.slice(1)}`, run: () => note("only")},
    {name: "go", run: ({to}, ctx) => ctx.afterResponse(() => location.assign(to))},
    {name: "rename", policy: "confirm", confirmPrompt: "Rename it?", run: () => note("rename")},
    {name: "pin", run: (_, ctx) => ctx.undoWith("unpin", {})},
    {name: "unpin", reversalOnly: true, run: () => note("unpin")},
    {name: "ask_natively", run: () => (note("ask"), {confirmed: confirm("Sure?")})},
    {name: "open_details", run() {
        document.querySelector("dialog").show();
        setTimeout(() => runtime.register([{name: "edit_details", run: () => note("edit")}]), 400);
    }},
    {name: "ship", async run(_, ctx) {
        await new Promise((resolve) => window.finishShipping = resolve);
        note("ship");
        ctx.onUndo(() => note("unship"));
        return "parcel 7";
    }},
];
window.mount = async () => {
    const runtime = api.getSharedActionRuntime({titleStatus: {awaitingUser: "[?]"}});
    runtime.register(actions(runtime), {title: "Shop", route: location.pathname});
    const conversationId = new URLSearchParams(location.search).get("conversation") ?? undefined;
    window.panel = await api.mountAssistant("#chat", {runtime, endpoint: "/assistant", conversationId, askUser: true,
        onFeedback: ({rating}) => (window.ratings ??= []).push(rating)});
};
window.unmount = () => {
    panel.dispose();
    api.getSharedActionRuntime().dispose();
    api.resetSharedActionRuntime();
    document.querySelector("dialog").close();
};
if (location.pathname !== "/empty") await mount();
</script>"""


class Shop:
    """The user is whoever the cookie `user` names. The three sets hold words, which are looked for in each path."""

    def __init__(self, url, bundle, **limits):
        self.url = url
        self.model, self.deleted, self.restocked, self.requests = ScriptedModel(), [], [], []
        self.conversations, self.approvals = MemoryConversationStorage(), MemoryApprovals()
        #: These wait until their word is taken out.
        self.held = set()
        #: These get a proxy's 502, and never reach the server.
        self.refused = set()
        #: The server handles these, and then the client gets a 502.
        self.unanswered = set()

        @tool(confirm_prompt="Delete the order?")
        def delete_order():
            self.deleted.append("order")

        @tool(confirm_prompt=lambda args: f"Restock {args['count']}?")
        def restock(item: str, count: int, labels: dict[str, int]):
            self.restocked.append((item, count, labels))

        assistant = create_app(
            authenticate=lambda request: User(request.cookies["user"]) if request.cookies.get("user") else None,
            model=self.model,
            app_key="shop",
            system_prompt="Help.",
            tools=[delete_order, restock],
            database=self,
            **limits,
        )
        routes = [Mount("/assistant", assistant), Mount("/pagehand", StaticFiles(directory=bundle))]
        self._app = Starlette(routes=[*routes, Route("/{page}", lambda request: HTMLResponse(PAGE))])

    async def __call__(self, scope, receive, send):
        async def discard(message):
            pass

        def is_among(words):
            return any(word in scope.get("path", "") for word in words.copy())

        self.requests.append((scope.get("path"), parse_qs(scope.get("query_string", b"").decode())))
        while is_among(self.held):  # noqa: ASYNC110 (another thread changes it)
            await asyncio.sleep(0.02)
        if is_among(self.unanswered):
            await self._app(scope, receive, discard)
        elif not is_among(self.refused):
            return await self._app(scope, receive, send)
        return await Response(status_code=502)(scope, receive, send)

    def script(self, *replies):
        self.model.replies += replies

    def offered(self):
        """The names of the tools in the model's latest request."""
        return {each.name for each in self.model.requests[-1].tools}

    def heard(self):
        """The model's latest request, as text."""
        return "\n".join(message.content for message in self.model.requests[-1].messages)


class Address:
    """One origin, at which each test's shop takes the place of the one before."""

    url = shop = None

    async def __call__(self, scope, receive, send):
        if scope["type"] == "http":
            await self.shop(scope, receive, send)


class Customer(Chat):
    """One tab of the shop."""

    def __init__(self, tab, shop):
        super().__init__(tab.page)
        self.tab, self.js, self._shop = tab, tab.js, shop
        self.said = self.root.locator(".user .bubble")

    def sign_in(self, user):
        self.page.context.add_cookies([{"name": "user", "value": user, "url": self._shop.url}])

    def visit(self, path):
        self.page.goto(self._shop.url + path)
        return self.ready()

    def mount(self, path):
        """As `visit`, in a tab whose Python is up already."""
        self.js("history.replaceState(null, '', arg); await mount()", path)
        return self.ready()

    def reload(self):
        self.page.reload()
        return self.ready()

    def ready(self):
        self.page.wait_for_function("() => window.panel && panel.getState().status !== 'loading'")
        return self

    def set_offline(self, offline):
        self.page.context.set_offline(offline)

    def ran(self):
        return self.js("return localStorage.ran ?? ''").split()

    def state(self):
        return self.js("return panel.getState()")
