import json

import pytest
from playwright.sync_api import expect

from tests.e2e.test_leaks import counts
from tests.support.accessibility import violations
from tests.support.site import STRICT_CSP

SETUP = """
    document.body.innerHTML = '<main id="tools"></main>';
    window.state = {runs: [], questions: 0, size: "small"};
    window.runtime = api.createActionRuntime({confirm: () => (state.questions++, true)});
    const properties = {size: {enum: ["small", "large"]}, count: {type: "integer", default: 2}, note: {type: "string"}};
    runtime.register([
        {name: "resize", description: "Set the <b>size</b>", label: ({size}) => `Make it ${size}`,
            inputSchema: {type: "object", properties, required: ["size", "count"]},
            run(args, ctx) {
                const before = state.size;
                ctx.onUndo(() => (state.size = before));
                state.runs.push(args);
                return (state.size = args.size);
            }},
        {name: "slow", label: "Export", run: (_, {signal}) => new Promise((resolve, reject) => {
            window.finish = resolve;
            signal.onabort = reject;
        })},
        {name: "gated", policy: "confirm", confirmScope: "turn", run: () => "done"},
        {name: "echo", run: (args) => args},
    ]);
    window.unmount = await api.mountInspector(runtime, arg);
"""


class Inspector:
    def __init__(self, tab):
        self.js, self.page = tab.js, tab.page
        self.root = tab.page.get_by_role("region", name="Inspector")
        self.name, self.arguments = (self.root.get_by_role("textbox", name=name) for name in ("Name", "Arguments"))
        self.choices = self.root.locator(".actions button")
        self.output = self.root.get_by_role("status", name="Response")
        self.rows = self.root.get_by_role("list", name="Steps and audit").get_by_role("listitem")

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def send(self, name, arguments="{}"):
        self.name.fill(name)
        self.arguments.fill(arguments)
        self.button("Run").click()

    def response(self, awaited):
        expect(self.output).to_contain_text(awaited)
        return json.loads(self.output.text_content())


@pytest.fixture
def inspector(shared_tab):
    shared_tab.js(SETUP, "#tools")
    yield Inspector(shared_tab)
    shared_tab.js("unmount(); runtime.dispose()")


def test_choosing_an_action_shows_its_schema_and_a_call_ready_to_edit(inspector):
    inspector.button("resize").click()
    expect(inspector.root.get_by_role("button", pressed=True)).to_have_text("resize")
    expect(inspector.root.get_by_text("Set the <b>size</b>")).to_be_visible()
    inspector.root.get_by_text("Schema").click()
    shown = inspector.root.locator("details details pre").inner_text()
    assert json.loads(shown) == inspector.js("return runtime.list()[0].inputSchema")
    inspector.button("Run").click()
    assert inspector.response("result") == {"ok": True, "status": "ok", "action": "resize", "result": "small"}
    assert inspector.js("return state.runs") == [{"size": "small", "count": 2}]


def test_it_works_by_keyboard_and_the_pages_shortcuts_hear_nothing(inspector):
    inspector.js("state.keys = 0; document.body.onkeydown = () => void state.keys++")
    inspector.root.get_by_text("Inspector").focus()
    keyboard = inspector.page.keyboard
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter", "Tab"):
        keyboard.press(key)
    expect(inspector.name).to_be_focused()
    expect(inspector.name).to_have_value("echo")
    for key in ("Tab", "Tab", "ControlOrMeta+a"):
        keyboard.press(key)
    keyboard.type('{"word": "hi"}')
    keyboard.press("Tab")
    keyboard.press("Space")
    assert inspector.response("result")["result"] == {"word": "hi"}
    expect(inspector.button("Run")).to_be_focused()
    assert inspector.js("return state.keys") == 0


@pytest.mark.parametrize(
    ("name", "arguments", "status", "cause"),
    [
        ("resize", "{size: 'small'}", "invalid_args", "not valid JSON"),
        ("resize", "[1]", "invalid_args", "must be a JSON object"),
        ("resize", "[" * 8000, "invalid_args", "64 levels"),
        ("resize", '{"size": "huge", "count": 1}', "invalid_args", "size must be one of"),
        ("<img src=x>", "{}", "unsupported", "<img src=x> is not available"),
        ("", "", "unsupported", "with no name is not available"),
    ],
    ids=["syntax", "array", "deep", "schema", "unknown", "blank"],
)
def test_a_bad_call_gets_the_answer_a_model_would(inspector, name, arguments, status, cause):
    inspector.send(name, arguments)
    assert cause in inspector.response(status)["message"]
    expect(inspector.rows.locator(".status")).to_have_text([status])
    expect(inspector.root.locator("img")).to_have_count(0)
    assert inspector.js("return state.runs") == []


def test_a_manual_call_neither_makes_nor_uses_a_turn_grant(inspector):
    inspector.send("gated")
    inspector.response("done")
    assert inspector.js("for (const _ of [1, 2]) await runtime.execute({name: 'gated'}); return state.questions") == 2
    inspector.button("Run").click()
    expect(inspector.rows.locator(".status")).to_have_text(["ok"] * 4)
    assert inspector.js("return state.questions") == 3


def test_the_log_follows_a_models_calls_as_they_happen(inspector):
    inspector.js("for (const _ of [1, 2]) runtime.execute({callId: 'a', name: 'slow', args: {rows: 5}})")
    expect(inspector.rows).to_have_text(['Exportrunning{"rows":5}'])
    inspector.js("await runtime.execute({name: 'echo'}); finish()")
    expect(inspector.rows.locator(".label")).to_have_text(["slow", "echo", "Export"])
    expect(inspector.rows.locator(".status")).to_have_text(["ok · replayed", "ok", "ok"])


def test_the_log_keeps_the_newest_hundred(inspector):
    inspector.js("for (let n = 0; n < 105; n++) await runtime.execute({name: 'echo', args: {n}})")
    expect(inspector.rows.locator("code")).to_have_text([f'{{"n":{n}}}' for n in range(104, 4, -1)])


def test_stop(inspector):
    inspector.send("slow")
    expect(inspector.rows.locator(".status")).to_have_text(["running"])
    inspector.button("Stop").click()
    assert inspector.response("declined")["ran"] is True
    expect(inspector.rows.locator(".status")).to_have_text(["declined · stopped"])


def test_undo(inspector):
    expect(inspector.button("Undo last")).to_be_disabled()
    inspector.send("resize", '{"size": "large", "count": 1}')
    assert inspector.response("result")["result"] == "large"
    inspector.button("Undo last").click()
    assert inspector.response("undone")["ok"] is True
    assert inspector.js("return state.size") == "small"
    expect(inspector.rows.locator(".status")).to_have_text(["undone", "ok"])
    expect(inspector.button("Undo last")).to_be_disabled()


def test_the_list_follows_the_registry(inspector):
    inspector.button("echo").click()
    inspector.js(
        "window.leave = runtime.register(['echo', 'extra'].map((name) => ({name, description: 'Newer', run() {}})))"
    )
    expect(inspector.choices).to_have_text(["resize", "slow", "gated", "echo", "extra"])
    expect(inspector.root.get_by_text("Newer")).to_be_visible()
    inspector.js("leave()")
    expect(inspector.choices).to_have_count(4)
    expect(inspector.root.get_by_text("Newer")).to_have_count(0)
    inspector.js("runtime.dispose()")
    expect(inspector.choices).to_have_count(0)


def test_unmounting_mid_call_lets_the_call_finish(inspector):
    inspector.send("slow")
    expect(inspector.rows).to_have_count(1)
    status = inspector.js("""
        const audited = new Promise((onAudit) => runtime.observe({onAudit}));
        unmount(); unmount(); finish();
        return (await audited).status;""")
    assert status == "ok"
    expect(inspector.page.locator("pagehand-inspector")).to_have_count(0)


def test_mounting_and_unmounting_leaves_nothing_behind(tab):
    tab.js("""
        const runtime = api.createActionRuntime();
        runtime.register([{name: "act", run() {}}]);
        window.cycle = async (times) => {
            while (times--) {
                const unmount = await api.mountInspector(runtime);
                await runtime.execute({name: "act"});
                unmount();
            }
        };
        await cycle(3);
    """)
    counts(tab)
    before = counts(tab)
    tab.js("await cycle(30)")
    counts(tab)  # The last tree removed outlives one round of collections.
    assert counts(tab) == before


def test_labels_and_misuse(inspector):
    inspector.js("unmount(); window.unmount = await api.mountInspector(runtime, null, {labels: {run: 'Ausführen'}})")
    expect(inspector.button("Ausführen")).to_be_visible()
    messages = inspector.js("""
        const attempts = [[{}], [runtime, "#nowhere"], [runtime, null, {labels: {rnu: "Go"}}]];
        return Promise.all(attempts.map((given) => api.mountInspector(...given).catch((error) => error.message)));""")
    assert [cause in text for cause, text in zip(["a runtime", "#nowhere", "'rnu'"], messages, strict=True)] == [
        True
    ] * 3
    expect(inspector.page.locator("pagehand-inspector")).to_have_count(1)


def test_it_docks_and_folds_on_a_phone_under_a_strict_csp(open_tab):
    tab = open_tab(csp=STRICT_CSP)
    tab.page.set_viewport_size({"width": 360, "height": 640})
    tab.js(SETUP)
    inspector = Inspector(tab)
    inspector.send("echo", json.dumps({"word": "x" * 500}))
    inspector.response("result")
    box = inspector.root.bounding_box()
    assert (box["x"], box["x"] + box["width"], box["y"] + box["height"]) == (12, 348, 628)
    assert inspector.root.evaluate("(root) => root.scrollWidth - root.clientWidth") == 0
    inspector.root.get_by_text("Inspector").click()
    expect(inspector.name).to_be_hidden()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_accessible_empty_and_in_use(inspector, scheme):
    inspector.page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    assert violations(inspector.page, "pagehand-inspector") == []
    inspector.js("runtime.execute({name: 'slow'}); await runtime.execute({name: 'missing'})")
    inspector.button("resize").click()
    inspector.root.get_by_text("Schema").click()
    inspector.button("Run").click()
    expect(inspector.rows.locator(".status")).to_have_text(["ok", "unsupported", "running"])
    assert violations(inspector.page, "pagehand-inspector") == []
