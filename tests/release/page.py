"""A user's page, written for the releases. It can mount a panel on each of the three kinds of connection."""

import json
import re
from pathlib import Path

from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from tests.release import program
from tests.support.chat import Chat

HTML = """<!doctype html><html lang="en"><title>Console</title><link rel="icon" href="data:,">
<script src="/pagehand/pagehand.js" {}></script><main id="chat" style="height: 600px"></main><p><button>Save</button>"""
DRAFT = "Half a thought, «unsent»"
#: Stored AG-UI threads are filed under the agent's address, so it cannot have a port that changes. Playwright answers it.
AGENT_URL = "http://agent.localhost/agui"

#: For each field of an outbox: what the user says, what they do next, and a word of the request that is then lost.
OUTBOXES = {
    "result": ("Open note 3", "", "actionResult"),
    "stop": ("Delete note 3", "await chat.wait(); await chat.stop()", "/stop/stop"),
    "undone": ("Open note 3", "await chat.wait(); await chat.undo()", "/undone/undo"),
    "forNextPage": ("Leave", "", "actionResult"),
}

SET_UP = """
window.ran = [];
window.runtime = api.getSharedActionRuntime();
runtime.register([
    {name: "rename", policy: "confirm", confirmPrompt: "Rename it?", run: ({to}) => void ran.push(to)},
    {name: "open_note", run: (args, ctx) => void (ran.push("open"), ctx.onUndo(() => {}))},
    {name: "leave", run: (args, ctx) => new Promise(() => (ran.push("leave"), ctx.settleOnNextPage()))},
]);
window.connections = {
    endpoint: {endpoint: "/assistant"},
    agui: {agui: {url: arg.agent, userId: "zoë"}},
    model: {
        model: {baseUrl: arg.model, model: "small", maxOutputTokens: 500, tokenField: "max_tokens", extraBody: {seed: 1}},
        budget: {maxRequests: 9, maxOutputTokens: 9000},
        context: {
            appKey: "in-page", systemPromptFragment: "Help.", currentPage: "/", userPermissions: [],
            identity: {userId: "zoë"}, toolTransport: {kind: "in-process"},
        },
    },
};
"""
JAVASCRIPT_NAMES = """
const names = (object) => {
    const found = new Set();
    for (let each = object; each && each !== Object.prototype; each = Object.getPrototypeOf(each)) {
        for (const name of Object.getOwnPropertyNames(each)) if (!/^(_|constructor$)/.test(name)) found.add(name);
    }
    return [...found].sort();
};
const runtime = api.createActionRuntime();
let context, step, audit, question;
runtime.observe({onStep: (event) => step = names(event), onAudit: (event) => audit = names(event)});
runtime.register([{name: "act", policy: "confirm", run: (args, ctx) => void (context = names(ctx))}]);
const response = await runtime.execute({name: "act"}, {confirm: (request) => (question = names(request), true)});
const panel = await api.mountAssistant("body", {runtime, endpoint: "/assistant"});
const found = {
    "the global": names(pagehand), "the API": names(api), "a runtime": names(runtime), "an action's context": context,
    "a step event": step, "an audit event": audit, "a question": question, "a response": names(response),
    "feedback": names(api.createDomFeedback()), "a panel": names(panel), "a panel's state": names(panel.getState()),
    "pagehand.mjs": names(await import("/pagehand/pagehand.mjs")),
    "pagehand-loader.mjs": names(await import("/pagehand/pagehand-loader.mjs")),
};
panel.dispose();
runtime.dispose();
return found;
"""


def site_app(bundle, database, ran):
    """A tab keeps its memory apart for each address of an assistant, so the one server has three."""
    assistant = program.server(database, ran)
    routes = [
        Route("/", HTMLResponse(HTML.format(""))),
        Route("/launcher", HTMLResponse(HTML.format('data-assistant="/launched"'))),
        Mount("/pagehand", StaticFiles(directory=bundle)),
        *(Mount(path, assistant) for path in ("/assistant", "/headless", "/launched")),
    ]
    return Starlette(routes=routes)


def declared_types(root):
    """The names that the TypeScript declarations of a checkout export."""
    declarations = "".join((root / name).read_text("utf-8") for name in ("web/pagehand.d.ts", "npm/react.d.ts"))
    return sorted(set(re.findall(r"^export (?:declare )?\w+ (\w+)", declarations, re.MULTILINE)))


def style_hooks(root):
    """The CSS variables that the stylesheets of a checkout read, and the `::part` names that its elements carry."""
    styles = "".join(path.read_text("utf-8") for path in (root / "web/styles").rglob("*.css"))
    code = "".join(path.read_text("utf-8") for path in (root / "src/pagehand/browser").rglob("*.py"))
    parts = " ".join(re.findall(r'\bpart="([a-z -]+)"', code)).split()
    return sorted({*re.findall(r"var\(\s*(--pagehand-[\w-]+)", styles), *parts})


def import_in_page(tab, name):
    """Makes a module of this folder one of the page's Python, and gives it its short name there."""
    tab.py(f"""
        import sys, types
        {name} = sys.modules["tests.release.{name}"] = types.ModuleType("tests.release.{name}")
        exec({Path(__file__).with_name(f"{name}.py").read_text("utf-8")!r}, vars({name}))""")


class ReleasedPage(Chat):
    def __init__(self, tab, provider):
        super().__init__(tab.page)
        self.tab, self.provider, self.agent_inputs, self._agent_runs = tab, provider, [], []
        tab.page.route(AGENT_URL, self._answer_as_agent)
        self.set_up()

    def set_up(self):
        self.tab.js(SET_UP, {"agent": AGENT_URL, "model": self.provider.base_url})

    def mount(self, connection):
        self.tab.js(
            "window.panel?.dispose(); window.panel = await api.mountAssistant('#chat', {runtime, ...connections[arg]})",
            connection,
        )

    def state(self):
        return self.tab.js("await panel.wait(); return panel.getState()")

    def start_headless(self, conversation_id):
        self.tab.js(
            "window.chat = await api.createAssistant({runtime, endpoint: '/headless', conversationId: arg})",
            conversation_id,
        )

    def read_page(self):
        reading = "const own = api.createActionRuntime(); own.register(await api.createPageActions({root: 'p'}));"
        return self.tab.js(f"{reading} return (await own.execute({{name: 'read_page'}})).result.outline")

    def import_program(self):
        import_in_page(self.tab, "program")
        import_in_page(self.tab, "conversations")
        self.tab.py("from pagehand.browser import IndexedDbDatabase")

    def queue_agent_run(self, *events, **ending):
        ids = {"threadId": "thread", "runId": "run"}
        self._agent_runs.append([{"type": "RUN_STARTED", **ids}, *events, {"type": "RUN_FINISHED", **ids, **ending}])

    def _answer_as_agent(self, route):
        self.agent_inputs.append(route.request.post_data_json)
        body = "".join(f"data: {json.dumps(event)}\n\n" for event in self._agent_runs.pop(0))
        route.fulfill(body=body, content_type="text/event-stream", headers={"Access-Control-Allow-Origin": "*"})
