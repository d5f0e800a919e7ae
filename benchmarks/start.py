"""From the script tag to the first answered call, against bare Pyodide and against the usual recipe."""

import json
from collections import defaultdict

from benchmarks.measure import RUNS, WATCH_FREEZES, bench_site, compare, heading, new_profile, spread
from pagehand.bundle.build import compressed_copies
from pagehand.bundle.downloads import get_pyodide, get_wheels

THROTTLE = {"offline": False, "latency": 20, "downloadThroughput": 50e6 / 8, "uploadThroughput": 50e6 / 8}
# A visitor stays a while. Meanwhile the browser stores the wasm that it has optimised, and pagehand its kept files.
STAY_MS = 4000
SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}

OURS = f"""
    const api = await pagehand.load();
    const runtime = api.createActionRuntime();
    runtime.register([{{name: "act", inputSchema: {json.dumps(SCHEMA)}, run: ({{n}}) => n}}]);
    if ((await runtime.execute({{callId: "1", name: "act", args: {{n: 1}}}})).result !== 1) throw new Error("no answer");
"""
PANEL = 'await (await pagehand.load()).mountAssistant("body", {endpoint: "/assistant"});'
BARE = 'const pyodide = await (await import("/stock/pyodide.mjs")).loadPyodide();'
USUAL = """
    await pyodide.loadPackage(MICROPIP);
    await pyodide.runPythonAsync(`
        import micropip, sys
        await micropip.install(WHEELS, deps=False)
        import pyrsistent_as_rpds.pure
        sys.modules["rpds"] = pyrsistent_as_rpds.pure
        import jsonschema
        jsonschema.validate({"n": 1}, SCHEMA)`);
"""


def serve_stock_pyodide(site):
    """With the same compression and caching as our own files. Gives the addresses of the recipe's wheels."""
    wheels = [wheel for wheel in get_wheels(print) if not wheel.name.startswith(("markdown", "mdurl"))]
    cached = {"Cache-Control": "public, max-age=31536000, immutable"}
    for path in (*get_pyodide(print).iterdir(), *wheels):
        name, content = f"stock/{path.name}", path.read_bytes()
        copies = {} if path in wheels else compressed_copies(name, content, quick=False)
        for copy in ({name: content} | copies).items():
            site.file(*copy)
        site.overrides[f"/{name}"] = lambda reply: reply._replace(headers=reply.headers | cached)
    return [f"{site.url}/stock/{wheel.name}" for wheel in wheels]


def pages(site):
    wheels = serve_stock_pyodide(site)
    [micropip] = [wheel for wheel in wheels if "micropip" in wheel]
    usual = USUAL.replace("MICROPIP", json.dumps(micropip)).replace("SCHEMA", json.dumps(SCHEMA))
    usual = usual.replace("WHEELS", json.dumps([wheel for wheel in wheels if wheel != micropip]))

    def page(script, tag=""):
        timed = f"window.done = (async () => {{ {script}; return performance.now() - began; }})()"
        return site.page(
            head=f"<script>{WATCH_FREEZES} began = performance.now()</script>{tag}<script>{timed}</script>"
        )

    return {
        "ours": page(OURS, '<script src="/pagehand/pagehand.js"></script>'),
        "panel": page(PANEL, '<script src="/pagehand/pagehand.js"></script>'),
        "bare": page(BARE),
        "usual": page(BARE + usual),
    }


def visit(context, url, throttled=False):
    page = context.new_page()
    page.wait_for_timeout(700)  # Lets the browser finish its own start-up, which would take one of the cores.
    if throttled:
        session = context.new_cdp_session(page)
        session.send("Network.enable")
        session.send("Network.emulateNetworkConditions", THROTTLE)
    page.goto(url, wait_until="domcontentloaded")
    measured = page.evaluate("""async () => {
        const time = await done;
        const bytes = performance.getEntriesByType("resource").reduce((sum, entry) => sum + entry.encodedBodySize, 0);
        await new Promise((resolve) => setTimeout(resolve, 300));
        return {time, megabytes: bytes / 1e6, freeze: longestFreeze};
    }""")
    page.wait_for_timeout(STAY_MS)
    page.close()
    return measured


def main():
    with bench_site(quick=False) as (site, chromium):
        urls, samples = pages(site), defaultdict(list)
        heading("Start-up", chromium)
        for _ in range(RUNS):
            for side, visits in (
                ("ours", ("first", "repeat")),
                ("bare", ("first", "repeat")),
                ("ours", ("slow",)),
                ("panel", ("slow",)),
                ("usual", ("slow",)),
            ):
                with new_profile(chromium) as context:
                    for kind in visits:
                        for measure, value in visit(context, urls[side], kind == "slow").items():
                            samples[side, kind, measure].append(value)
    for name, against, kind, measure, unit, limit in (
        ("First call, empty cache / bare loadPyodide()", "bare", "first", "time", "ms", 0.35),
        ("First call, repeat visit / bare loadPyodide()", "bare", "repeat", "time", "ms", 0.35),
        ("First call at 50 Mbit/s / the usual recipe", "usual", "slow", "time", "ms", 0.6),
        ("Longest freeze / bare loadPyodide()", "bare", "first", "freeze", "ms", 0.2),
        ("Compressed bytes / the usual recipe", "usual", "slow", "megabytes", "MB", 1.3),
    ):
        compare(name, samples["ours", kind, measure], samples[against, kind, measure], unit, limit)
    for name, measure, unit in (("Time", "time", "ms"), ("Compressed bytes", "megabytes", "MB")):
        print(
            f"{f'{name} until the panel is mounted, at 50 Mbit/s':<58}{spread(samples['panel', 'slow', measure], unit):>24}"
        )


if __name__ == "__main__":
    main()
