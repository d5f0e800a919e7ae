"""The packed npm package: its files and types, the example's real build, and the hook in React 18 and 19."""

import json
import os
import re
import shutil
import subprocess
import tarfile

import pytest
from playwright.sync_api import expect

import pagehand as package
from tests.peers.programs import example, run
from tests.support.provider_server import ProviderServer, chat_reply
from tests.support.site import ROOT, STRICT_CSP, Tab

pytestmark = pytest.mark.peers

QUIET = ("--no-audit", "--no-fund")
STRICT_TYPES = ("--noEmit", "--strict", "--module", "nodenext", "--target", "es2024")

SCENE = """
const {React, flushSync, createRoot, load, useActions} = harness;
const tick = () => new Promise((resolve) => setTimeout(resolve, 10));
const root = createRoot(document.body.appendChild(document.createElement("div")), {onCaughtError() {}});
const show = (component, props) =>
    flushSync(() => root.render(React.createElement(React.StrictMode, null, component && React.createElement(component, props))));
const Actions = ({source = runtime, actions, page}) => (useActions(source, actions, page), null);
const loading = load({baseUrl: "/pagehand"});
let runtime, changes = 0;
const start = async () => {
    runtime = (await loading).createActionRuntime();
    runtime.observe({onChange: () => changes++});
    return runtime;
};
const call = (name = "act", options) => runtime.execute({name}, options);
const names = () => runtime.list().map((action) => action.name);
"""


@pytest.fixture(scope="module")
def project(tarball, tmp_path_factory):
    ignored = shutil.ignore_patterns("node_modules", "dist", "public")
    folder = shutil.copytree(ROOT / "examples/react", tmp_path_factory.mktemp("react") / "example", ignore=ignored)
    run("npm", "ci", *QUIET, cwd=folder)
    run("npm", "install", "--no-save", *QUIET, tarball, cwd=folder)
    (folder / "src/documented.tsx").write_text(example("react.md", "component"))
    run("npm", "run", "build", cwd=folder)
    return folder


@pytest.fixture(scope="module", params=["19", "18"])
def harness(request, project, tarball, tmp_path_factory):
    folder = shutil.copytree(project, tmp_path_factory.mktemp("harness") / "example", symlinks=True)
    if request.param == "18":
        run("npm", "install", "--no-save", *QUIET, tarball, "react@18.3.1", "react-dom@18.3.1", cwd=folder)
    shutil.copy(ROOT / "tests/peers/react_harness.js", folder)
    (folder / "index.html").write_text('<script type="module" src="react_harness.js"></script>')
    run("npx", "vite", "build", "--mode", "development", cwd=folder, env=os.environ | {"NODE_ENV": "development"})
    [script] = (folder / "dist/assets").glob("*.js")
    return request.param, script.read_bytes()


@pytest.fixture
def react_tab(harness, site, new_tab):
    version, script = harness
    (tab := new_tab()).page.goto(site.page(head=f'<script type="module" src="{site.file("app.js", script)}"></script>'))
    assert tab.js("return harness.React.version").startswith(version)
    assert [path for path in site.requests if "pagehand" in path] == []
    return tab


def test_the_tarball_has_the_one_set_of_types(tarball):
    with tarfile.open(tarball) as archive:
        files = {name.removeprefix("package/"): archive.extractfile(name).read() for name in archive.getnames()}
    assert files["pagehand.d.ts"] == (ROOT / "web/pagehand.d.ts").read_bytes()
    assert json.loads(files["package.json"])["version"] == package.__version__
    assert "LICENSE" in files
    assert not (tarball.parent / "npm/pagehand.d.ts").exists()


def test_the_packages_javascript_is_well_typed_and_imports_on_a_server(project):
    copy = shutil.copytree(project / "node_modules/pagehand", project / "checked")
    run("npx", "tsc", *STRICT_TYPES, "--allowJs", "--checkJs", copy / "index.js", copy / "react.js", cwd=project)
    script = 'await import("pagehand/react"); await (await import("pagehand")).load({baseUrl: "/"}).catch(console.log)'
    assert "needs a page" in run("node", "--input-type=module", "-e", script, cwd=project)


def test_the_providers_own_types_take_our_shapes(npm_peers, tarball):
    run("npm", "install", "--no-save", *QUIET, tarball, cwd=npm_peers)
    run("npx", "tsc", *STRICT_TYPES, "--skipLibCheck", "shapes.ts", cwd=npm_peers)


def test_the_examples_two_bundles_share_one_registry(project, site, pagehand):
    shutil.copytree(project / "dist", site.root, dirs_exist_ok=True)
    policy = {"Content-Security-Policy": f"{STRICT_CSP}; img-src data:"}
    site.overrides["/"] = lambda reply: reply._replace(headers=reply.headers | policy)
    (tab := Tab(pagehand.page)).page.goto(site.url)
    pagehand.wait("add_to_basket", "set_delivery_note")
    assert sorted(each["name"] for each in pagehand.manifest()) == [
        "add_to_basket",
        "empty_basket",
        "set_delivery_note",
    ]
    assert site.requests.count(site.asset("wasm")) == 1

    assert pagehand.call("add_to_basket", {"tea": "sencha", "packs": 2}).step["label"] == "Add 2 × sencha"
    assert "20" in pagehand.call("add_to_basket", {"tea": "sencha", "packs": 21}).response["message"]
    tab.page.get_by_role("button", name="Add assam").click()
    assert pagehand.call("empty_basket", confirm=True).response["reason"] == "stale"
    assert pagehand.call("empty_basket").question["prompt"] == "Remove 2 lines from the basket?"
    expect(tab.page.get_by_role("listitem")).to_have_text(["2 × sencha", "1 × assam"])

    pagehand.call("set_delivery_note", {"text": "Ring twice"})
    assert tab.page.get_by_label("Delivery note").input_value() == "Ring twice"
    assert pagehand.undo_turn()["ok"]
    expect(tab.page.get_by_label("Delivery note")).to_have_value("")
    assert tab.problems == []


DEV_PAGE = """
<!doctype html><link rel="icon" href="data:,"><div id="app"></div>
<script type="module">
  import { createElement, StrictMode } from "react";
  import { createRoot } from "react-dom/client";
  import { Chat, Counter } from "/src/documented.tsx";
  createRoot(document.getElementById("app")).render(createElement(StrictMode, null, createElement(Counter), createElement(Chat)));
</script>
"""


def test_the_documented_component_under_vites_dev_server(project, bundle, pagehand, tmp_path):
    folder = shutil.copytree(project, tmp_path / "example", symlinks=True)
    shutil.copytree(bundle, folder / "public/pagehand")
    (folder / "index.html").write_text(DEV_PAGE)
    command, plain = ["node", "node_modules/vite/bin/vite.js", "--host", "127.0.0.1"], os.environ | {"NO_COLOR": "1"}
    with subprocess.Popen(
        command, cwd=folder, env=plain, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as vite:
        try:
            url = next(found[0] for line in vite.stdout if (found := re.search(r"http://127\S+", line)))
            (tab := Tab(pagehand.page)).page.goto(url)
            assert [pagehand.call("add_one").result for _ in range(2)] == [{"count": 1}, {"count": 2}]
            expect(tab.page.get_by_role("textbox")).to_have_count(1)
            assert tab.page.locator("pagehand-assistant").count() == 1
            assert (pagehand.page_context()["summary"], tab.problems) == ("It reads 2", [])
        finally:
            vite.terminate()


def test_components_come_and_go_while_the_interpreter_starts(react_tab):
    assert react_tab.js(f"""{SCENE}
        const source = start(), action = (name) => [{{name, run: () => name}}];
        show(Actions, {{source, actions: action("gone"), key: 1}});
        show(Actions, {{source, actions: action("early"), key: 2}});
        show(Actions, {{source, actions: action("kept"), key: 2}});
        await source;
        while (!changes) await tick();
        const seen = [names(), changes, runtime.shouldHandle("gone"), runtime.shouldHandle("early")];
        for (let render = 0; render < 3; render++, await tick())
            show(Actions, {{source: Promise.resolve(runtime), actions: action("kept"), key: 2}});
        seen.push(changes);
        show(null);
        return [...seen, names()];
    """) == [["kept"], 1, False, False, 1, []]


def test_it_calls_the_latest_closures_and_registers_only_for_a_new_declaration(react_tab):
    assert react_tab.js(f"""{SCENE}
        await start();
        const view = (n, fields) => show(Actions, {{
            actions: [{{name: "act", inputSchema: {{type: "object"}}, run: () => n, label: () => `Step ${{n}}`, ...fields}}],
            page: {{title: `Page ${{n}}`}},
        }});
        const seen = [];
        view(1);
        seen.push(changes);
        view(2);
        runtime.observe({{onStep: (step) => seen.push(step.label)}});
        const {{result}} = await call();
        seen.push(result, runtime.pageContext().title, changes);
        view(3, {{policy: "confirm"}});
        seen.push((await call()).reason, changes);
        show(Actions, {{actions: [Object.freeze({{__proto__: {{policy: "confirm"}}, name: "act", run: () => 4}})]}});
        seen.push((await call()).reason, runtime.pageContext());
        show(Actions, {{source: null, actions: [{{name: "act", run() {{}}}}]}});
        return [...seen, names()];
    """) == [3, "Step 2", 2, "Page 2", 3, "no_handler", 5, "no_handler", None, []]


def test_each_call_sees_the_state_that_the_last_one_set(react_tab):
    assert react_tab.js(f"""{SCENE}
        await start();
        show(function Counter() {{
            const [count, setCount] = React.useState(0);
            useActions(runtime, [
                {{name: "act", run: () => (setCount(count + 1), count + 1)}},
                {{name: "slow", run: async () => (await tick(), setCount(count + 1), count + 1)}},
                {{name: "leave", run: () => (root.render(null), "left")}},
            ], {{title: "Counter", revision: () => count}});
            return count;
        }});
        runtime.manifest();
        const results = [];
        for (const name of ["act", "act", "slow", "act", "leave"]) results.push((await call(name)).result);
        return [results, names()];
    """) == [[1, 2, 3, 4, "left"], []]


def test_each_undo_sees_the_state_that_the_last_one_set(react_tab):
    assert react_tab.js(f"""{SCENE}
        await start();
        const text = () => document.querySelector("output").textContent;
        show(function Name() {{
            const [name, setName] = React.useState("first");
            const rename = (ctx, from, to, undo) => (setName(to), ctx.onUndo(() => undo(from), {{isCurrent: () => text() === to}}));
            useActions(runtime, [
                {{name: "act", run: (_, ctx) => rename(ctx, name, "second", setName)}},
                {{name: "twice", run(_, {{onUndo}}) {{
                    rename({{onUndo}}, name, "third", setName);
                    rename({{onUndo}}, "third", "fourth", async (from) => (await tick(), setName(from)));
                }}}},
            ]);
            return React.createElement("output", null, name);
        }});
        await call(), await call("twice");
        const {{ok, undone}} = await runtime.undoTurn();
        return [ok, undone.length, text()];
    """) == [True, 2, "first"]


def test_the_rest_of_the_context_is_the_runtimes(react_tab):
    plain, hooked = react_tab.js(f"""{SCENE}
        await start();
        const run = (_, ctx) => {{
            const seen = [Object.keys(ctx), typeof ctx.callId, ctx.signal.aborted, typeof ctx.feedback.click];
            ctx.afterResponse(() => {{}});
            try {{ ctx.onUndo("no function") }} catch (error) {{ seen.push(error.message) }}
            return seen;
        }};
        runtime.register([{{name: "plain", run}}]);
        show(Actions, {{actions: [{{name: "act", run}}]}});
        return [(await call("plain")).result, (await call()).result];
    """)
    assert (hooked, len(plain)) == (plain, 5)


def test_a_misspelt_policy_reaches_the_error_boundary(react_tab):
    message, names = react_tab.js(f"""{SCENE}
        await start();
        let caught;
        class Boundary extends React.Component {{
            state = {{}};
            static getDerivedStateFromError = (error) => ({{error: (caught = error)}});
            render = () => !this.state.error && React.createElement(Actions, this.props);
        }}
        show(Boundary, {{actions: [{{name: "act", polcy: "confirm", run() {{}}}}]}});
        return [caught.message, names()];
    """)
    assert ("unknown field 'polcy'" in message, names) == (True, [])
    react_tab.take_problems()  # React 18 logs what a boundary catches.


def test_a_failed_load_is_logged_once_and_can_be_tried_again(site, react_tab):
    site.remove("/pagehand/pagehand-loader.mjs")
    assert "could not be imported" in react_tab.js(f"""{SCENE}
        show(() => [1, 2].map((key) => React.createElement(Actions, {{key, source: loading, actions: []}})));
        return loading.catch((error) => error.message);
    """)
    assert len([problem for problem in react_tab.take_problems() if "useActions" in problem]) == 1
    site.overrides.clear()
    assert react_tab.js('return (await harness.load({baseUrl: "/pagehand/"})).version') == package.__version__


def test_the_components_share_a_conversation_and_draw_react_nodes(react_tab):
    with ProviderServer() as provider:
        provider.queue(chat_reply("Hello to you."), chat_reply("Still here."))
        react_tab.js(
            f"""{SCENE}
            const {{AssistantPanel, AssistantSurface, MessageList, Composer}} = harness, h = React.createElement;
            const Theme = React.createContext();
            const Mine = ({{text}}) => h("mark", null, `${{React.useContext(Theme)}}: ${{text}}`);
            const connection = (name) => ({{api: loading, model: {{baseUrl: arg, model: "small"}}, headers: {{"X-Name": name}}, context: {{
                appKey: "app", systemPromptFragment: "Help.", currentPage: "home", userPermissions: [],
                identity: {{userId: "u1"}}, toolTransport: {{kind: "in-process"}}}}}});
            window.mounts = 0;
            const App = ({{name}}) => h(Theme.Provider, {{value: name}},
                h(AssistantSurface, {{...connection(name), header: h(Mine, {{text: "header"}}), onReady: () => mounts++, style: {{height: 500}}}},
                    h(MessageList, {{renderMessage: (message) => message.role === "user" ? h(Mine, {{text: message.content}}) : undefined}}),
                    h(Composer)));
            window.showParts = (name) => show(App, {{name}});
            window.showPanel = () => show(AssistantPanel, {{...connection("panel"), style: {{height: 500}}}});
            window.clear = () => show(null);
            showParts("first");""",
            provider.base_url,
        )
        page = react_tab.page
        page.get_by_role("textbox").fill("Hello")
        page.get_by_role("button", name="Send").click()
        expect(page.locator(".assistant .bubble")).to_have_text("Hello to you.")
        react_tab.js("showParts('second')")
        expect(page.locator("mark")).to_have_count(2)
        assert sorted(page.locator("mark").all_inner_texts()) == ["second: Hello", "second: header"]
        page.get_by_role("textbox").fill("Again")
        page.get_by_role("button", name="Send").click()
        expect(page.locator(".assistant .bubble").last).to_have_text("Still here.")
        assert [request.headers["x-name"] for request in provider.requests] == ["first", "second"]
        assert react_tab.js("return mounts") == 1

        react_tab.js("showPanel()")
        expect(page.locator("pagehand-assistant")).to_have_count(1)
        expect(page.locator(".user .bubble")).to_have_text(["Hello", "Again"])
        react_tab.js("clear()")
        expect(page.locator("pagehand-assistant")).to_have_count(0)


def test_a_component_whose_load_fails_says_so(site, react_tab):
    site.remove(site.asset("wasm"))
    react_tab.js(f"{SCENE} show(harness.AssistantPanel, {{api: loading, endpoint: '/assistant'}})")
    expect(react_tab.page.get_by_role("alert")).to_have_text("The assistant could not be loaded.")
    assert any("answered 404" in problem for problem in react_tab.take_problems())
