import io
import re
import zipfile

import pytest

from tests.support.site import CALL, Tab


def test_actions_and_their_error_paths_need_no_python_files(site, tab):
    outcomes = tab.js("""
        const feedback = api.createDomFeedback({banner: () => { throw new Error("no words"); }});
        const runtime = api.createActionRuntime({feedback, confirm: api.createDomConfirm(), controlledRegion: "body"});
        const inputSchema = {$schema: "http://json-schema.org/draft-07/schema#", $id: "https://schemas.test/a", definitions: {"é%": {multipleOf: 0.1}},
            properties: {n: {$ref: "#/definitions/%C3%A9%25"}, s: {pattern: "^a", uniqueItems: true}}};
        runtime.register([{name: "act", inputSchema, label: () => 3, timeoutMs: 500, run: ({s}) => s === "ab" ? new Promise(() => {}) : null.x},
            {name: "gated", policy: "confirm", preview: () => [{label: "é", after: {a: 1}}], run() {}}]);
        const asking = runtime.execute({name: "gated"});
        const given = [{n: 0.25, s: "b"}, '{"s": "\\\\ud800', '{"s": "\\\\ud800é"}', {s: "a".repeat(999)}, {s: "ab"}];
        const statuses = [];
        for (const args of given) statuses.push((await runtime.execute({name: "act", args})).status);
        const shown = !!document.querySelector("pagehand-confirm");
        runtime.stop();
        try { runtime.register([{name: "bad", run() {}, inputSchema: {$ref: "#/no"}}]); } catch (error) { statuses.push(error.name); }
        return [statuses, shown, (await asking).reason];
    """)
    assert outcomes == [["invalid_args"] * 3 + ["failed", "timeout", "TypeError"], True, "stopped"]
    logged = ("no words", "must return text", "an action threw TypeError")
    assert [problem for problem in tab.take_problems() if not any(words in problem for words in logged)] == []
    assert [path for path in site.requests if path.endswith(".zip")] == []
    assert (
        tab.py("import sys; [n for n in sys.modules if n.startswith(('micropip', 'markdown', 'pagehand.assistant'))]")
        == []
    )


def test_page_python_can_import_the_standard_library(shared_tab):
    assert shared_tab.py("""
        import email.mime.text, json.tool, statistics, tomllib, xml.dom.minidom, concurrent.futures.thread
        [statistics.median([1, 5, 9]), tomllib.loads("a = 1"), "é".encode("cp850").hex()]""") == [5, {"a": 1}, "82"]


def test_library_that_failed_to_arrive_is_fetched_again(site, tab):
    site.remove(site.asset("stdlib"))
    assert "404" in tab.js("return api.runPython('1').catch((error) => error.message)")
    tab.take_problems()
    site.overrides.clear()
    assert tab.py("import colorsys; 1") == 1


@pytest.mark.peers
def test_micropip_installs_a_wheel_served_beside_the_page(site, open_tab):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as wheel:
        wheel.writestr("greeting.py", "WORD = 'hello'")
        wheel.writestr(
            "greeting-1.0.dist-info/METADATA",
            "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\nRequires-Dist: attrs\n",
        )
        wheel.writestr("greeting-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("greeting-1.0.dist-info/RECORD", "")
    site.file(path := "wheels/greeting-1.0-py3-none-any.whl", content.getvalue())
    by_tag = open_tab(head=f'<script src="/pagehand/pagehand.js" data-packages="{path}"></script>')
    by_option = open_tab()
    by_option.js("await pagehand.load({packages: [arg]})", path)
    assert [tab.py("import greeting; greeting.WORD") for tab in (by_tag, by_option)] == ["hello"] * 2
    refusal = by_option.js("return pagehand.load({packages: [arg]}).catch(String)", "typo-1.0-py3-none-any.whl")
    assert f"Could not install {site.url}/typo-1.0-py3-none-any.whl" in refusal
    assert all("404" in problem for problem in by_option.take_problems())


@pytest.mark.peers
def test_unusable_snapshot_gives_an_ordinary_start_and_one_warning(site, new_tab):
    site.replace(site.asset("snapshot"), site.content("snapshot")[:-4] + b"oops")
    tab = new_tab().open(site.page())
    assert tab.js(CALL) == "ran"
    assert tab.py("import statistics; 1") == 1
    assert ["slow way" in problem for problem in tab.take_problems()] == [True]


@pytest.mark.parametrize("damage", ["missing", "cut short", "one bit", "header", "another build"])
def test_any_damage_to_the_snapshot_turns_to_the_ordinary_start(site, new_tab, damage):
    path = site.asset("snapshot")
    content = bytearray(site.content("snapshot"))
    if damage == "missing":
        site.remove(path)
    elif damage == "another build":
        changed = re.sub(rb"checksum:(?=-?\d)", b"checksum:1+", site.content("loader_script"))
        site.replace(site.asset("loader_script"), changed)
    else:
        content[3 if damage == "header" else -5000] ^= 0x40
        site.replace(path, bytes(content[:-64] if damage == "cut short" else content))
    site.remove(site.asset("stdlib"))  # Only that start asks for it, and would take seconds.
    (tab := new_tab()).page.goto(site.page())
    assert f"{site.asset('stdlib')} answered 404" in tab.js("return pagehand.load().catch(String)")
    assert ["slow way" in problem for problem in tab.take_problems() if "404 (Not Found)" not in problem] == [True]


def test_visits_share_no_random_state_clock_id_or_time_zone(site, browser):
    probe = """
        import datetime, js, random, time, uuid
        from pagehand._shared.ids import new_id
        {"unique": [random.random(), str(uuid.uuid4()), new_id(), time.time()], "skew": abs(time.time() - js.Date.now() / 1000),
         "zone": [time.timezone, datetime.datetime(2026, 1, 1).astimezone().strftime("%z %Z")]}"""
    visits = []
    for zone, locale in (("Asia/Kolkata", "hi-IN"), ("America/New_York", "en-US")):
        with browser.new_context(timezone_id=zone, locale=locale) as context:
            tab = Tab(context.new_page()).open(site.page())
            visits.append(tab.py(probe))
            assert tab.take_problems() == []
    assert not set(visits[0]["unique"]) & set(visits[1]["unique"])
    assert max(visit["skew"] for visit in visits) < 5
    assert [visit["zone"] for visit in visits] == [[-19800, "+0530 UTC+0530"], [18000, "-0500 UTC-0500"]]


@pytest.mark.parametrize(("vendor", "through_javascript"), [("Google Inc.", False), ("Apple Computer, Inc.", True)])
def test_the_browser_and_not_the_build_decides_how_python_calls_c(site, new_tab, vendor, through_javascript):
    (tab := new_tab()).page.goto(site.page())
    tab.js("Object.defineProperties(navigator, {vendor: {value: arg}, maxTouchPoints: {value: 5}})", vendor)
    tab.load().js("Error.stackTraceLimit = 1000; window.stack = () => new Error().stack")
    assert ("TrampolineCall_JS" in tab.js("return api.runPython('import js; js.stack()')")) == through_javascript


@pytest.mark.parametrize("can_suspend", [True, False])
def test_the_browser_and_not_the_build_decides_whether_python_can_wait_without_await(site, new_tab, can_suspend):
    (tab := new_tab()).page.goto(site.page())
    tab.js("if (!arg) delete WebAssembly.Suspending", can_suspend)
    outcome = tab.load().py("""
        import asyncio, time
        from pyodide.ffi import run_sync
        try:
            given = run_sync(asyncio.ensure_future(asyncio.sleep(0.001, "waited")))
        except RuntimeError as error:
            given = str(error)
        time.sleep(0.001)
        given""")
    assert outcome == "waited" if can_suspend else "not supported" in outcome


def test_the_pages_timers_keep_running_however_often_a_long_call_pauses(shared_tab):
    longest_wait = shared_tab.py("""
        import itertools, js, time
        from pagehand._shared.platform import platform
        timer, ticks_seen = js.eval("window.ticks = 0; setInterval(() => ticks++, 1)"), []
        for _ in range(80):
            until = time.monotonic() + 0.006
            while time.monotonic() < until: pass
            platform.pause()
            ticks_seen.append(js.ticks)
        js.clearInterval(timer)
        max(len(list(pauses)) for _, pauses in itertools.groupby(ticks_seen))""")
    assert longest_wait <= 4  # It is counted in pauses.


def test_starting_does_not_read_the_whole_wasm_table(site, new_tab):
    (tab := new_tab()).page.goto(site.page())
    tab.js("""
        const {get} = WebAssembly.Table.prototype;
        WebAssembly.Table.prototype.get = function (index) { window.reads = (window.reads ?? 0) + 1; return get.call(this, index) };
    """)
    assert 0 < tab.load().js("return reads") < 1000


def test_text_of_any_length_and_alphabet_reaches_python_whole(shared_tab):
    texts = [letter * length for length in (5000, 4097, 4096, 2048, 3, 0) for letter in ("😀", "a", "é", "語")]
    shared_tab.js("window.texts = arg", texts)
    assert shared_tab.js("return api.runPython('import js; list(js.texts)')") == texts


def test_the_tag_starts_without_compiling_a_schema(site, new_tab):
    site.file("assistant/user", '{"key": "visitor"}')
    tag = '<script src="/pagehand/pagehand.js" data-assistant="/assistant" data-page-actions></script>'
    (tab := new_tab()).page.goto(site.page(head=tag))
    tab.js("pagehand.open()")
    tab.page.locator("pagehand-assistant").wait_for(state="attached")
    count = "from pagehand._shared.schema import compile_schema_text; compile_schema_text.cache_info().currsize"
    # The same snapshot again, with nothing registered.
    (other := new_tab()).page.goto(site.page())
    other.js("globalThis[Symbol.for('pagehand.loader@0.1')].wantedParts = new Set(['panel', 'page'])")
    assert tab.load().py(count) == other.load().py(count)


def test_starting_leaves_no_proxy_to_the_garbage_collector(site, new_tab):
    """Chromium throws a page out of its back-forward cache if such a callback comes due there."""
    (tab := new_tab()).page.add_init_script("""
        window.collected = [];
        FinalizationRegistry = class extends FinalizationRegistry {
            constructor(callback) { super((held) => (collected.push(held), callback(held))) }
        };
        window.canary = new FinalizationRegistry(() => {});""")
    tab.open(site.page()).js("canary.register({}, 'canary')")
    for _ in range(3):
        tab.page.request_gc()
        tab.take_problems()
    assert tab.js("return collected.map(String)") == ["canary"]
