"""The cost of one call, against Chromium's native WebMCP, with Ajv and a plain function call as the floor."""

import subprocess
from collections import defaultdict

from benchmarks.measure import RUNS, bench_site, compare, heading, new_profile
from tests.support.site import ROOT, Tab

AJV = """
    import Ajv from "ajv/dist/2020.js";
    import standalone from "ajv/dist/standalone/index.js";
    import { inputSchema } from "./benchmarks/calls.js";
    const ajv = new Ajv({code: {source: true, esm: true}, unicode: false, logger: false});
    console.log(standalone(ajv, ajv.compile(inputSchema)));
"""
SIDES = ("sync", "async", "many", "webmcp", "ajv", "remount")


def prepared(site, context):
    validator = subprocess.check_output(["node", "--input-type=module", "-e", AJV], cwd=ROOT)
    modules = [site.file("calls.js", (ROOT / "benchmarks/calls.js").read_bytes()), site.file("ajv.js", validator)]
    tab = Tab(context.new_page()).open(site.page())
    tab.js("window.sides = await (await import(arg[0])).prepare(api, (await import(arg[1])).default)", modules)
    return tab


def heap_after(tab, calls):
    tab.js("await sides.sync(arg)", calls)
    size, used = tab.py("import pyodide_js as p; [p._module.HEAP8.length, p._module._sbrk(0)]")
    return f"{size / 1e6:.1f} MB ({used / 1e6:.1f} in use)"


def main():
    with bench_site(quick=True) as (site, chromium), new_profile(chromium) as context:
        heading("Calls", chromium)
        tab, samples = prepared(site, context), defaultdict(list)
        heaps = [heap_after(tab, 10_000), heap_after(tab, 90_000)]
        for side in SIDES:
            tab.js("await sides[arg]()", side)
        for side in SIDES * RUNS:
            samples[side].append(tab.js("return sides[arg]()", side))
    compare("execute, sync action / native WebMCP", samples["sync"], samples["webmcp"], "µs", 1.0)
    compare("execute, async action / native WebMCP", samples["async"], samples["webmcp"], "µs", 0.75)
    compare("execute, sync action / Ajv and a plain call", samples["sync"], samples["ajv"], "µs")
    compare("1,000 actions registered / 10", samples["many"], samples["sync"], "µs", 1.2)
    remount, calls = [time / 1000 for time in samples["remount"]], [time * 200 / 1000 for time in samples["sync"]]
    compare("Registering 100 actions again / 200 calls", remount, calls, "ms", 1.0)
    print(f"Wasm heap after 10,000 calls: {heaps[0]}; after 100,000: {heaps[1]}")


if __name__ == "__main__":
    main()
