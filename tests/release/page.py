"""A user's page, written for the release. It can mount a panel on each of the three kinds of connection."""

import json
import re
from pathlib import Path

from tests.release.history import PROGRAM
from tests.support.chat import Chat

HTML = """<!doctype html><html lang="en"><title>Console</title><link rel="icon" href="data:,">
<script src="/pagehand/pagehand.js"></script><main id="chat" style="height: 600px"></main>"""
DRAFT = "Half a thought, «unsent»"
#: Stored AG-UI threads are filed under the agent's address, so it cannot have a port that changes. Playwright answers it.
AGENT_URL = "http://agent.localhost/agui"

SET_UP = """
window.ran = [];
window.runtime = api.getSharedActionRuntime();
runtime.register([{name: "rename", policy: "confirm", confirmPrompt: "Rename it?", run: ({to}) => void ran.push(to)}]);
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
# Only Python can give a loop in the page tools of its own, which are what fills IndexedDB's store of approvals.
PYTHON_CHAT = """
from pagehand.browser import IndexedDbDatabase
deleted = []
page = program.Page(program.local_backend(IndexedDbDatabase(), deleted), "python")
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


def import_in_page(tab, path):
    """Makes a file of this folder a module of the page's Python, under its own name."""
    tab.py(f"""
        import sys, types
        {path.stem} = sys.modules[{path.stem!r}] = types.ModuleType({path.stem!r})
        exec({path.read_text("utf-8")!r}, vars({path.stem}))""")


def import_surface(tab):
    import_in_page(tab, Path(__file__).with_name("surface.py"))


class ReleasedPage(Chat):
    def __init__(self, tab, provider):
        super().__init__(tab.page)
        self.tab, self.agent_inputs, self._agent_runs = tab, [], []
        tab.js(SET_UP, {"agent": AGENT_URL, "model": provider.base_url})
        tab.page.route(AGENT_URL, self._answer_as_agent)

    def mount(self, connection):
        self.tab.js(
            "window.panel?.dispose(); window.panel = await api.mountAssistant('#chat', {runtime, ...connections[arg]})",
            connection,
        )

    def messages(self):
        return self.tab.js("await panel.wait(); return panel.getState().messages")

    def start_python_chat(self):
        import_in_page(self.tab, PROGRAM)
        self.tab.py(PYTHON_CHAT)

    def queue_agent_run(self, *events, **ending):
        ids = {"threadId": "thread", "runId": "run"}
        self._agent_runs.append([{"type": "RUN_STARTED", **ids}, *events, {"type": "RUN_FINISHED", **ids, **ending}])

    def _answer_as_agent(self, route):
        self.agent_inputs.append(route.request.post_data_json)
        body = "".join(f"data: {json.dumps(event)}\n\n" for event in self._agent_runs.pop(0))
        route.fulfill(body=body, content_type="text/event-stream", headers={"Access-Control-Allow-Origin": "*"})
