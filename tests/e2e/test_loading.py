import shutil
import subprocess

import pytest

import pagehand
from tests.support.site import LOADER, ROOT, STRICT_CSP

CALL = """
    const runtime = api.createActionRuntime({feedback: api.createDomFeedback(), controlledRegion: "body"});
    runtime.register([{name: "act", run: (_, ctx) => ctx.feedback.click("body").then(() => "ran")}]);
    return (await runtime.execute({name: "act"})).result;
"""
FAILURE = "return pagehand.load().then(() => 'loaded', (error) => error.message)"
MAIN = """
    from pagehand.actions import action
    from pagehand.browser import get_shared_action_runtime

    runs = globals().get("runs", 0) + 1

    @action
    def double(n: int) -> int:
        return n * 2

    get_shared_action_runtime().register([double])
"""


def count_requests(site, role):
    return sum(f"/{role}-" in path for path in site.requests)


def second_copy(site, version=pagehand.__version__):
    shutil.copytree(
        site.root / "pagehand", site.root / "other", ignore=shutil.ignore_patterns("pagehand*.br", "pagehand*.gz")
    )
    loader = site.root / "other" / "pagehand-loader.mjs"
    loader.write_text(loader.read_text("utf-8").replace(f'"{pagehand.__version__}"', f'"{version}"'), "utf-8")


def test_nothing_is_fetched_until_load_is_called(site, new_tab):
    tab = new_tab()
    tab.page.goto(site.page())
    tab.js("await import('/pagehand/pagehand-loader.mjs')")
    assert [path for path in site.requests if "assets" in path] == []


def test_es_module_exports_the_api(site, new_tab):
    tab = new_tab()
    tab.page.goto(site.page(head=""))
    exported, loaded = tab.js(
        "window.api = await import('/pagehand/pagehand.mjs'); return [Object.keys(api), Object.keys(await api.load())]"
    )
    assert sorted(exported) == sorted([*loaded, "load"])
    declared = (site.root / "pagehand" / "pagehand.d.ts").read_text("utf-8")
    assert [
        name
        for name in exported
        if not any(f"export {kind} {name}" in declared for kind in ("function", "const", "class"))
    ] == []
    assert tab.js(CALL) == "ran"


def test_two_copies_share_one_interpreter_and_registry_even_while_starting(site, new_tab):
    second_copy(site, "0.1.99")
    tab = new_tab()
    tab.page.goto(site.page(head=LOADER * 2))
    assert tab.js("""
        const [one, two] = await Promise.all([pagehand.load(), import("/other/pagehand-loader.mjs").then((copy) => copy.load())]);
        one.getSharedActionRuntime().register([{name: "act", run: () => "shared"}]);
        const pinned = globalThis[Symbol.for("pagehand.actions.shared@0.1")];
        return [(await two.getSharedActionRuntime().execute({name: "act"})).result, pinned === two.getSharedActionRuntime()];
    """) == ["shared", True]
    assert count_requests(site, "wasm") == 1


@pytest.mark.parametrize(("version", "key"), [("0.2.0", "0.2"), ("1.4.0", "1")])
def test_incompatible_version_gets_its_own(site, tab, version, key):
    second_copy(site, version)
    assert tab.js(
        """api.getSharedActionRuntime().register([{name: "act", run() {}}]);
        const other = (await (await import("/other/pagehand-loader.mjs")).load()).getSharedActionRuntime();
        return [other.has("act"), globalThis[Symbol.for(`pagehand.actions.shared@${arg}`)] === other];""",
        key,
    ) == [False, True]


def test_iframe_gets_its_own(site, open_tab):
    tab = open_tab(f'<iframe src="{site.page()}"></iframe>')
    assert (
        tab.js("""
        api.getSharedActionRuntime().register([{name: "act", run() {}}]);
        return (await frames[0].pagehand.load()).getSharedActionRuntime().has("act");""")
        is False
    )


def test_shared_defaults_count_once_and_the_pin_can_be_dropped(tab):
    assert tab.js("""
        const seen = [];
        const first = api.getSharedActionRuntime({onAudit: () => seen.push("first")});
        const same = api.getSharedActionRuntime({onAudit: () => seen.push("later")}) === api.getSharedActionRuntime();
        api.resetSharedActionRuntime();
        await first.execute({name: "act"});
        const second = api.getSharedActionRuntime();
        first.dispose();
        const kept = api.getSharedActionRuntime() === second;
        second.dispose();
        return [seen, same, second === first, kept, api.getSharedActionRuntime() === second];
    """) == [["first"], True, False, True, False]
    assert ["options are ignored" in problem for problem in tab.take_problems()] == [True]


def test_strict_csp_with_python_and_every_drawn_part(site, open_tab):
    site.file("app.py", MAIN)
    tab = open_tab(head='<script src="/pagehand/pagehand.js" data-main="app.py"></script>', csp=STRICT_CSP)
    assert tab.js(CALL) == "ran"
    tab.js(
        "await api.mountInspector(api.getSharedActionRuntime()); window.answer = api.createDomConfirm()({prompt: 'Sure?'})"
    )
    tab.page.get_by_role("button", name="Allow", exact=True).click()
    assert tab.js("return answer") is True


@pytest.mark.peers
def test_amd_loader_and_insecure_context(site, browser_type, browser_type_launch_args):
    rule = "--host-resolver-rules=MAP console.test 127.0.0.1"
    browser = browser_type.launch(**browser_type_launch_args | {"args": [rule, "--no-proxy-server"]})
    page = browser.new_page()
    amd = "<script>window.define = Object.assign(() => { throw new Error('AMD'); }, {amd: {}});</script>"
    page.goto(site.page(head=amd + LOADER).replace("127.0.0.1", "console.test"))
    assert page.evaluate("isSecureContext") is False
    assert page.evaluate(f"async () => {{ const api = await pagehand.load(); {CALL} }}") == "ran"
    browser.close()


@pytest.mark.parametrize(
    ("csp", "directive"),
    [
        ("script-src 'self'", "'wasm-unsafe-eval'"),
        ("script-src 'self' 'wasm-unsafe-eval'; connect-src 'none'", "connect-src"),
    ],
)
def test_missing_csp_directive_is_named(site, new_tab, csp, directive):
    tab = new_tab()
    tab.page.goto(site.page(csp=csp))
    assert directive in tab.js(FAILURE)
    tab.take_problems()


def test_failed_load_names_the_file_and_can_be_tried_again(site, new_tab):
    (tab := new_tab()).page.goto(site.page())
    tab.page.route("**/none", lambda route: route.abort())  # With any route, the page has no HTTP cache.
    for role in ("loader_script", "emscripten", "empty", "wasm"):
        site.remove(site.asset(role))
        assert f"{site.asset(role)} answered 404" in tab.js(FAILURE)
        site.overrides.clear()
    tab.take_problems()
    assert tab.load().js(CALL) == "ran"


def test_wasm_with_the_wrong_type_is_named(site, new_tab):
    site.overrides[site.asset("empty")] = lambda reply: reply._replace(
        headers=reply.headers | {"Content-Type": "text/html"}
    )
    tab = new_tab()
    tab.page.goto(site.page())
    assert "application/wasm" in tab.js(FAILURE)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [(lambda content: content[:-1], "is damaged or is another file"), (bytes.upper, "could not be compiled")],
    ids=["cut short", "changed"],
)
def test_damaged_wasm_is_named(site, new_tab, damage, cause):
    path = site.asset("wasm")
    site.replace(path, damage(site.content("wasm")))
    tab = new_tab()
    tab.page.goto(site.page())
    assert f"{path} {cause}" in tab.js(FAILURE)


def test_base_url_and_progress(site, new_tab):
    tab = new_tab()
    (site.root / "a b").mkdir()
    (site.root / "pagehand" / "pagehand-assets").rename(site.root / "a b" / "pagehand-assets")
    tab.page.goto(site.page())
    reports = tab.js(
        "const seen = []; await pagehand.load({baseUrl: 'a b', onProgress: (p) => seen.push(p)}); return seen"
    )
    assert (reports[0]["phase"], reports[-1]["phase"]) == ("download", "ready")
    assert 0 < reports[0]["loaded"] < reports[-1]["loaded"] == reports[-1]["total"]


def test_python_and_javascript_actions_share_a_registry_and_main_runs_once(site, open_tab):
    tag = '<script src="/pagehand/pagehand.js" data-main="#app"></script>'
    tab = open_tab(
        f'<script type="text/python" id="app">{MAIN}</script><script type="text/python">runs = 99</script>', tag * 2
    )
    assert (
        tab.js("""
        api.getSharedActionRuntime().register([{name: "echo", run: (args) => args}]);
        return (await api.getSharedActionRuntime().execute({name: "double", args: {n: 4}})).result;""")
        == 8
    )
    assert tab.py("""
        response = await get_shared_action_runtime().execute(name="echo", args={"owner": None, "price": 2.5})
        unsafe = await get_shared_action_runtime().execute(name="echo", args={"id": 9007199254740993})
        [runs, response.result, unsafe.status]""") == [1, {"owner": None, "price": 2.5}, "invalid_args"]


@pytest.mark.parametrize(
    ("nonce", "body", "cause"),
    [
        ("", '<script type="text/python" id="app">import js; js.window.ran = 1</script>' * 2, "more than one"),
        ("", '<p id="app">import js; js.window.ran = 1</p>', "must name a <script"),
        ('nonce="abc"', '<script type="text/python" id="app">import js; js.window.ran = 1</script>', "same nonce"),
        ("", '<script type="text/python" id="app">1 / 0</script>', "ZeroDivisionError"),
    ],
    ids=["duplicate", "not a script", "nonce", "raises"],
)
def test_inline_python_that_must_not_run(site, new_tab, nonce, body, cause):
    tab = new_tab()
    tab.page.goto(site.page(body, f'<script {nonce} src="/pagehand/pagehand.js" data-main="#app"></script>'))
    assert cause in tab.js(FAILURE)
    assert tab.js("return window.ran") is None
    assert cause in tab.take_problems()[0]


def test_inline_python_with_the_nonce_runs_under_a_nonce_policy(open_tab):
    tab = open_tab(
        '<script type="text/python" id="app" nonce="abc">ran = True</script>',
        '<script nonce="abc" src="/pagehand/pagehand.js" data-main="#app"></script>',
        csp="script-src 'nonce-abc' 'wasm-unsafe-eval'",
    )
    assert tab.py("ran") is True


def test_run_python_errors_reject_and_spare_the_interpreter(shared_tab):
    messages = shared_tab.js("""
        const sources = ["1 +", "import sys; sys.exit(2)", "object()"];
        return Promise.all(sources.map((source) => api.runPython(source).catch((error) => error.message)));""")
    assert [
        cause in message
        for cause, message in zip(["SyntaxError", "SystemExit", "last expression"], messages, strict=True)
    ] == [True] * 3
    assert shared_tab.py("import js; [js.document.querySelector('#missing')]") == [None]


def test_dead_interpreter_fails_its_calls_and_leaves_the_page_clean(tab):
    assert tab.js("""
        const runtime = api.getSharedActionRuntime({feedback: api.createDomFeedback(), confirm: api.createDomConfirm(),
            controlledRegion: "body", titleStatus: {acting: "[AI]"}});
        let signal;
        runtime.register([{name: "slow", run: (_, ctx) => new Promise(() => (signal = ctx.signal))}, {name: "gated", policy: "confirm", run() {}}]);
        const calls = [runtime.execute({name: "slow"}), runtime.execute({name: "gated"})];
        await api.runPython("import json; json.loads('[' * 100000)").catch(() => {});
        const responses = await Promise.all([...calls, runtime.execute({name: "slow"})]);
        const left = document.querySelectorAll("pagehand-overlay, pagehand-confirm").length;
        const fresh = (await pagehand.load()).getSharedActionRuntime();
        return [responses.map((r) => r.status), responses[2].ran, signal.aborted, left, document.title, fresh.list()];
    """) == [["failed"] * 3, False, True, 0, "Console", []]
    assert any("fatal" in problem for problem in tab.take_problems())


@pytest.mark.peers
def test_typescript_finds_the_types_of_both_modules(site):
    site.file(
        "main.mts",
        """
        import { getSharedActionRuntime } from "./pagehand/pagehand.mjs";
        import { load, type ActionRuntime } from "./pagehand/pagehand-loader.mjs";
        export const runtimes: ActionRuntime[] = [getSharedActionRuntime(), (await load()).createActionRuntime()];
        // @ts-expect-error
        runtimes[0].execute({});""",
    )
    tsc = ["node", ROOT / "node_modules/typescript/bin/tsc", "--strict", "--noEmit", "--target", "es2022"]
    checked = subprocess.run(
        [*tsc, "--module", "nodenext", "main.mts"], cwd=site.root, capture_output=True, check=False
    )
    assert (checked.stdout, checked.returncode) == (b"", 0)
