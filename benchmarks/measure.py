"""What the browser benchmarks share. Sides are interleaved in one run, and only their ratios are compared."""

import os
import platform
import statistics
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from pagehand.bundle import build_bundle
from tests.support.site import PLAYWRIGHT, serving

RUNS = int(os.environ.get("PAGEHAND_BENCH_RUNS", "7"))

# The longest gap between the ticks of a fast timer. The browser's long-task reports miss work that follows a wasm
# instantiation, which is most of what starting Pyodide does.
WATCH_FREEZES = """
    window.longestFreeze = 0;
    let lastTick = performance.now();
    setInterval(() => {
        longestFreeze = Math.max(longestFreeze, performance.now() - lastTick);
        lastTick = performance.now();
    }, 4);
"""


@contextmanager
def bench_site(*, quick):
    """A site with the bundle, and Playwright's Chromium launcher."""
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        build_bundle(Path(folder) / "pagehand", quick=quick)
        with serving(Path(folder)) as site:
            yield site, playwright.chromium


@contextmanager
def new_profile(chromium):
    """A new browser process with an empty cache on disk, as a visitor's would be."""
    with tempfile.TemporaryDirectory() as folder:
        context = chromium.launch_persistent_context(folder, **PLAYWRIGHT["LAUNCH"], **PLAYWRIGHT["CONTEXT"])
        try:
            yield context
        finally:
            context.close()


def heading(title, chromium):
    with chromium.launch(**PLAYWRIGHT["LAUNCH"]) as browser:
        print(f"\n{title}: Chromium {browser.version}, {os.cpu_count()} cores, {platform.machine()}")
    print(f"Medians of {RUNS}, with the range.\n")


def spread(samples, unit):
    low, middle, high = (
        f"{value:.{2 if value < 10 else 0}f}" for value in (min(samples), statistics.median(samples), max(samples))
    )
    return f"{middle} {unit} ({low}-{high})"


def compare(name, ours, theirs, unit, limit=None):
    ratio = statistics.median(ours) / statistics.median(theirs)
    verdict = "" if limit is None else f"  {'within' if ratio <= limit else 'OVER'} {limit}x"
    print(f"{name:<58}{spread(ours, unit):>24}{spread(theirs, unit):>24}{ratio:>8.2f}x{verdict}")
