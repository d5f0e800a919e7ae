"""WebMCP, against Chromium's own implementation and against the polyfill in a browser that has none."""

import pytest

from tests.support.kept_tab import KeptTab
from tests.support.site import LOADER, PLAYWRIGHT, ROOT, Tab

POLYFILL = ROOT / "node_modules/@mcp-b/webmcp-polyfill/dist/index.iife.js"

AGENT = """
const context = document.modelContext;
const tick = (ms = 0) => new Promise((resolve) => setTimeout(resolve, ms));
const until = async (ready) => {
    for (let tries = 0; !(await ready()); await tick(5)) if (++tries > 4000) throw new Error(`Never true: ${ready}`);
};
const [questions, audit, runs] = [[], [], []];
const confirm = (request) => new Promise((answer) => questions.push({...request, answer}));
const {signal: testEnded} = (window.ending ??= new AbortController());
const newRuntime = (options) => {
    const made = api.createActionRuntime(options);
    testEnded.addEventListener("abort", () => made.dispose());
    return made;
};
const runtime = newRuntime({confirm, onAudit: (event) => audit.push(event)});
const register = (fields) => runtime.register([{name: "act", run: (args) => (runs.push(args), "ran"), ...fields}]);
const tools = async () => (await tick(), context.getTools());
const names = async () => (await tools()).map((tool) => tool.name);
const isNative = context?.executeTool.toString().includes("[native code]");
const call = async (name, input = {}, options) => {
    const tool = (await tools()).find((each) => each.name === name);
    return JSON.parse(await context.executeTool(tool, isNative ? input : JSON.stringify(input), options));
};
const asked = async (count) => (await until(() => questions.length >= count), questions[count - 1]);
"""


@pytest.fixture(scope="module")
def plain_browser(browser_type):
    launch = PLAYWRIGHT["TEST_LAUNCH"]
    args = [arg.replace("--enable-features=WebMCP", "--disable-features=WebMCP") for arg in launch["args"]]
    with browser_type.launch(**launch | {"args": args}) as browser:
        yield browser


@pytest.fixture
def plain_tab(plain_browser):
    with plain_browser.new_context() as context:
        yield (tab := Tab(context.new_page()))
    assert tab.problems == []


def withdraw_everything(tab):
    tab.js(f"{AGENT} ending.abort(); await until(async () => !(await names()).length)")


@pytest.fixture(scope="module")
def _native(browser, shared_site):
    with KeptTab(browser, lambda tab: tab.open(shared_site.page()), withdraw_everything) as kept:
        yield kept


@pytest.fixture(scope="module")
def _polyfill(plain_browser, shared_site):
    page = shared_site.page(
        head=f'<script src="{shared_site.file("polyfill.js", POLYFILL.read_bytes())}"></script>{LOADER}'
    )
    with KeptTab(plain_browser, lambda tab: tab.open(page), withdraw_everything) as kept:
        yield kept


@pytest.fixture(params=["native", "polyfill"])
def agent_tab(request, browser):
    with request.getfixturevalue(f"_{request.param}").lent(request) as tab:
        assert tab.js(f"{AGENT} return isNative") is (request.param == "native")
        yield tab


@pytest.fixture
def agent(agent_tab):
    return lambda body: agent_tab.js(AGENT + body)


def test_the_tools_follow_the_registry(agent):
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
    assert agent("""
        const seen = [];
        const look = async () => seen.push((await tools()).map((tool) => `${tool.name}: ${tool.description}`));
        register({description: "Old", inputSchema: {type: "object", properties: {n: {type: "integer"}}}});
        const withdraw = api.exposeToWebMcp(runtime);
        const schema = (await tools())[0].inputSchema;
        const [cover, other] = [register({description: "New"}), register({name: "undescribed"})];
        await look();
        cover(), other();
        await look();
        withdraw(), withdraw(), register({name: "late"});
        await look();
        api.exposeToWebMcp(runtime);
        await look();
        runtime.dispose();
        await look();
        return [withdraw.supported, schema, ...seen];
    """) == [True, schema, ["act: New", "undescribed: undescribed"], ["act: Old"], [], ["act: Old", "late: late"], []]


def test_calls_pass_the_gates_and_failures_are_values(agent):
    ok, invalid, unsafe, thrown, late, runs, audit = agent("""
        register({inputSchema: {type: "object", properties: {n: {type: "integer"}}}});
        register({name: "throws", run() { throw new api.ActionError("No such row"); }});
        register({name: "hangs", timeoutMs: 5, run: () => new Promise(() => {})});
        api.exposeToWebMcp(runtime);
        return [
            await call("act", {n: 1, note: null}), await call("act", {n: "1"}), await call("act", {n: 2 ** 60}),
            await call("throws"), await call("hangs"), runs, audit.map((event) => event.status),
        ];
    """)
    assert ok == {"ok": True, "status": "ok", "action": "act", "result": "ran"}
    assert "integer" in invalid["message"]
    assert "could round" in unsafe["message"]
    assert (thrown["detail"], late["ran"]) == ("No such row", True)
    assert runs == [{"n": 1, "note": None}]
    assert audit == ["ok", "invalid_args", "invalid_args", "failed", "timeout"]


def test_it_asks_every_time_and_neither_uses_nor_makes_a_grant(agent):
    assert agent("""
        register({policy: "confirm", confirmScope: "turn"});
        api.exposeToWebMcp(runtime);
        let count = 0;
        const answered = async (calling, answer) => {
            const question = await asked(++count);
            question.answer(answer);
            return `${question.scope} ${(await calling).status}`;
        };
        return [
            await answered(call("act"), true),
            await answered(runtime.execute({name: "act"}), true),
            await answered(call("act"), false),
            runs.length,
        ];
    """) == ["call ok", "turn ok", "call declined", 2]


def test_an_action_that_removes_itself_still_answers(agent):
    assert agent("""
        const leave = register({async run() { leave(); register({name: "next"}); await tick(20); return 7; }});
        api.exposeToWebMcp(runtime);
        const {result} = await call("act");
        await until(async () => (await names()).length === 1);
        return [result, await names()];
    """) == [7, ["next"]]


def test_withdrawing_closes_an_open_question(agent):
    assert agent("""
        register({policy: "confirm"});
        const withdraw = api.exposeToWebMcp(runtime);
        const calling = call("act"), question = await asked(1);
        withdraw();
        question.answer(true);
        const {reason} = await calling;
        await until(async () => !(await names()).length);
        return [reason, question.signal.aborted, runs];
    """) == ["stopped", True, []]


@pytest.mark.parametrize("agent_tab", ["native"], indirect=True)
def test_the_agents_abort_closes_the_question(agent_tab):
    assert agent_tab.js(f"""{AGENT}
        register({{policy: "confirm"}});
        api.exposeToWebMcp(runtime);
        const controller = new AbortController();
        const calling = call("act", {{}}, controller).catch((error) => error.name), question = await asked(1);
        controller.abort();
        await until(() => audit.length);
        return [await calling, audit[0].reason, question.signal.aborted, runs];
    """) == ["AbortError", "stopped", True, []]


def test_two_exposures_of_one_runtime_share_its_tools(agent):
    assert agent("""
        register();
        const [first, second] = [api.exposeToWebMcp(runtime), api.exposeToWebMcp(runtime)];
        first();
        const kept = await names();
        second();
        return [kept, await names()];
    """) == [["act"], []]


def test_a_name_that_the_page_took_is_reported_and_left_alone(agent_tab, agent):
    assert agent("""
        await context.registerTool({name: "act", description: "The page's own", execute: () => '"theirs"'}, {signal: testEnded});
        register(), register({name: "free"});
        const withdraw = api.exposeToWebMcp(runtime);
        const results = [await call("act"), (await call("free")).result];
        withdraw();
        await until(async () => (await names()).length === 1);
        return [...results, await names()];
    """) == ["theirs", "ran", ["act"]]
    [warning] = agent_tab.take_problems()
    assert "WebMCP refused the action act" in warning


HANDOVERS = {
    "at once": "const withdraw = expose(); exposeNext(), withdraw();",
    "later": "const withdraw = expose(); await tick(20); exposeNext(); await tick(20); withdraw();",
    "in mid-call": """
        register({run: () => (withdraw(), exposeNext(), "old")});
        const withdraw = api.exposeToWebMcp(runtime);
        await call("act");
    """,
    "from the page's own tool": """
        const own = new AbortController();
        await context.registerTool({name: "act", description: "Own", execute() {}}, {signal: own.signal});
        exposeNext();
        for (const name of ["other", "another"]) await context.registerTool({name, description: name, execute() {}}, {signal: testEnded}), await tick(20);
        own.abort();
    """,
}


@pytest.mark.parametrize("handover", HANDOVERS.values(), ids=HANDOVERS)
def test_a_refused_name_is_taken_once_it_is_free(agent_tab, agent, handover):
    result = agent(f"""
        const next = newRuntime();
        next.register([{{name: "act", description: "Next", run: () => "next"}}]);
        const expose = () => (register(), api.exposeToWebMcp(runtime)), exposeNext = () => api.exposeToWebMcp(next);
        {handover}
        await until(async () => (await tools()).some((tool) => tool.description === "Next"));
        return (await call("act")).result;
    """)
    assert result == "next"
    assert ["WebMCP refused the action act" in each for each in agent_tab.take_problems()] in ([], [True])


def test_nothing_is_left_behind(agent_tab, agent):
    live = "__import__('pagehand.browser._ffi.bridge').browser._ffi.bridge.live_handles()"
    agent_tab.page.reload()  # What earlier tests left could otherwise be collected between the two counts.
    agent_tab.load()
    agent("window.runtime = runtime")
    before = agent_tab.py(live)
    agent("""
        for (let round = 0; round < 20; round++) {
            const remove = window.runtime.register([{name: "act", run() {}}]);
            const withdraw = api.exposeToWebMcp(window.runtime);
            if (round % 2) await call("act");
            withdraw(), remove();
            await until(async () => !(await names()).length);
        }
        runtime.dispose();
        await tick(20);
    """)
    assert agent_tab.py(live) <= before


def test_an_exposed_runtime_outlives_the_hosts_last_reference(tab):
    tab.js("""
        const runtime = api.createActionRuntime();
        runtime.register([{name: "act", run: () => "ran"}]);
        api.exposeToWebMcp(runtime);
    """)
    for _ in range(3):
        tab.page.request_gc()
    assert tab.js(f"{AGENT} return [await names(), (await call('act')).status]") == [["act"], "ok"]


def test_from_python(agent_tab, agent):
    assert agent_tab.py('''
        from pagehand.actions import ActionRuntime, action
        from pagehand.browser import expose_to_web_mcp

        @action
        def double(n: int) -> int:
            """Double a number."""
            return 2 * n

        runtime = ActionRuntime()
        runtime.register([double])
        withdraw = expose_to_web_mcp(runtime)
        withdraw.supported
    ''')
    assert agent("return (await call('double', {n: 21})).result") == 42
    agent_tab.py("withdraw()")
    agent("await until(async () => !(await names()).length)")


def test_without_webmcp_it_says_so(site, plain_tab):
    tab = plain_tab.open(site.page('<form name="modelContext"></form>'))
    assert (
        tab.js("""
        const withdraw = api.exposeToWebMcp(api.createActionRuntime());
        withdraw();
        return withdraw.supported;
    """)
        is False
    )
    assert "Expected a runtime" in tab.js("try { api.exposeToWebMcp() } catch (error) { return error.message }")
