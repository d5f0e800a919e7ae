from tests.e2e.conftest import SCENE

COUNT = """
    import gc, js, pyodide_js
    from pagehand.browser._ffi.bridge import live_handles
    pyodide_js._module.enable_pyproxy_allocation_tracing()
    gc.collect()
    {"proxies": pyodide_js._module.pyproxy_alloc_map.size, "handles": live_handles(), "heap": pyodide_js._module.HEAP8.length}
"""


def counts(tab):
    tab.js("await new Promise((resolve) => setTimeout(resolve, 50))")
    session = tab.page.context.new_cdp_session(tab.page)
    for _ in range(3):
        tab.py("import gc; gc.collect()")
        session.send("HeapProfiler.collectGarbage")
    return tab.py(COUNT) | session.send("Memory.getDOMCounters")


def test_calls_and_registrations_leave_nothing_behind(open_tab):
    tab = open_tab("<input>")
    tab.page.emulate_media(reduced_motion="reduce")
    tab.js(f"""{SCENE}
        // Sending each warning to Playwright, and tracing each proxy's stack, would be most of this test's work.
        window.warnings = new Set();
        console.warn = console.error = (...parts) => warnings.add(parts.join(" "));
        Error.stackTraceLimit = 0;
        const drawn = api.createActionRuntime({{feedback: api.createDomFeedback({{banner: {{acting: "a", cancel: "c"}}}}),
            controlledRegion: "body", feedbackHoldMs: 0, titleStatus: {{acting: "[AI]"}}, confirm: api.createDomConfirm()}});
        drawn.register([action({{run: (_, ctx) => ctx.feedback.click("input")}}), action({{name: "gated", policy: "confirm"}})]);
        const other = api.createActionRuntime({{onAudit() {{}}}});
        other.register([action({{run: (args) => args}}), action({{name: "later", policy: "confirm", run: async ({{n}}) => {{ if (n % 3) throw 1; }}}})]);
        const {{signal}} = new AbortController();
        window.work = async (calls, cycles) => {{
            for (let n = 0; n < calls; n++) {{
                const options = n % 4 ? undefined : {{signal, confirm: async () => n % 8 === 0, beforeRun: () => true}};
                await (n % 50 === 1 ? drawn : other).execute({{name: n % 4 ? "act" : "later", args: {{n}}}}, options);
            }}
            for (let n = 0; n < cycles; n++) {{
                const dispose = other.register([action({{name: "view", timeoutMs: 1, run: () => new Promise(() => {{}})}})], () => ({{title: "t"}}));
                const stopObserving = other.observe({{onChange() {{}}}});
                if (n % 50 === 0) {{
                    await other.execute({{name: "view"}});
                    await drawn.execute({{name: "gated"}}, {{signal: AbortSignal.timeout(10)}});
                    api.createActionRuntime({{feedback: api.createDomFeedback()}}).dispose();
                    api.createActionRuntime().register([]);
                }}
                stopObserving();
                dispose();
            }}
        }};
        await work(1200, 100);
    """)
    counts(tab)
    before = counts(tab)
    # The counts are exact, so one leak in any kind of call or cycle shows. The benchmark makes 100,000 calls.
    tab.js("await work(1000, 100)")
    assert counts(tab) == before
    assert tab.js("return [...warnings]") == ["pagehand: an action threw 1"]


def test_the_count_notices_a_leak(shared_tab):
    counts(shared_tab)
    before = counts(shared_tab)
    shared_tab.py("from pyodide.ffi import create_proxy; js.window.kept = create_proxy([])")
    shared_tab.js("window.runtime = api.createActionRuntime(); document.body.append(document.createElement('p'))")
    after = counts(shared_tab)
    assert [after[kind] - before[kind] for kind in ("proxies", "handles", "nodes")] == [1, 1, 1]


def test_large_results_do_not_grow_the_heap_without_bound(shared_tab):
    shared_tab.js("""
        const runtime = api.createActionRuntime();
        runtime.register([{name: "act", run: () => "x".repeat(1e5)}]);
        for (let n = 0; n < 500; n++) await runtime.execute({name: "act"});
        await runtime.execute({name: "act", args: "x".repeat(2e8)});
    """)
    assert shared_tab.py(COUNT)["heap"] < 64 * 2**20
