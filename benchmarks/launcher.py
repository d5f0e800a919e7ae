"""What a visitor pays for the one tag: unopened, opened for the first time, and opened on a repeat visit."""

import json
from collections import defaultdict

from benchmarks.measure import RUNS, WATCH_FREEZES, bench_site, compare, heading, new_profile, spread
from benchmarks.start import BARE, serve_stock_pyodide, visit

TAG = '<script src="/pagehand/pagehand.js" data-assistant="/assistant" data-page-actions></script>'
# The window's own field works at once. This waits for Python's panel to take its place, with the page actions registered.
OPEN = """
    pagehand.open();
    while (!document.querySelector("pagehand-assistant")?.checkVisibility()) await new Promise((resolve) => setTimeout(resolve, 4));
    if (!(await pagehand.load()).getSharedActionRuntime().has("read_page")) throw new Error("no page actions");
"""
UNOPENED = "await new Promise((resolve) => addEventListener('load', resolve))"


def pages(site):
    serve_stock_pyodide(site)
    site.file("assistant/user", json.dumps({"key": "visitor"}))  # All that an empty panel asks of its server.

    def page(script, tag=""):
        timed = f"window.done = (async () => {{ {script}; return performance.now() - began; }})()"
        return site.page(
            f"<script>{timed}</script>", f"<script>{WATCH_FREEZES} began = performance.now()</script>{tag}"
        )

    return {"unopened": page(UNOPENED, TAG), "open": page(OPEN, TAG), "bare": page(BARE)}


def main():
    with bench_site(quick=False) as (site, chromium):
        urls, samples = pages(site), defaultdict(list)
        heading("The launcher", chromium)
        for _ in range(RUNS):
            for side, visits in (("open", ("first", "repeat")), ("bare", ("first", "repeat"))):
                with new_profile(chromium) as context:
                    for kind in visits:
                        for measure, value in visit(context, urls[side]).items():
                            samples[side, kind, measure].append(value)
        with new_profile(chromium) as context:
            unopened = visit(context, urls["unopened"])["megabytes"]
            slow = visit(context, urls["open"], throttled=True)["time"]
    print(f"{'Compressed bytes of an unopened page':<58}{unopened * 1000:>21.1f} KB")
    print(f"{'Compressed bytes with the panel open':<58}{spread(samples['open', 'first', 'megabytes'], 'MB'):>24}")
    for name, kind, measure, limit in (
        ("Panel usable, empty cache / bare loadPyodide()", "first", "time", None),
        ("Panel usable, repeat visit / bare loadPyodide()", "repeat", "time", 0.3),
        ("Longest freeze, repeat visit / bare loadPyodide()", "repeat", "freeze", None),
    ):
        compare(name, samples["open", kind, measure], samples["bare", kind, measure], "ms", limit)
    print(f"{'Panel usable, empty cache, at 50 Mbit/s (one visit)':<58}{slow:>21.0f} ms")


if __name__ == "__main__":
    main()
