"""What the write gate costs: a page's own `fetch` outside any step, and a whole step that sends a write."""

import json

from benchmarks.measure import RUNS, bench_site, compare, heading
from tests.e2e.page.hands import Hands
from tests.support.counting_server import counting_writes
from tests.support.site import PLAYWRIGHT, Tab

FETCHES = 30
# `bare` is the browser's own `fetch`, kept from before the tag wrapped it.
HEAD = '<script>const bare = fetch</script><script src="/pagehand/pagehand.js" data-page-actions></script>'
BODY = """<button onclick="window.sender('/save', {method: 'POST', body: '{}'}).then(() => out.dataset.n = Math.random())">
    Save</button><p id=out></p>"""
# The sides take turns for each request, so that both meet the same noise. Gives each side's microseconds.
TIME_FETCHES = f"""
    const times = [0, 0];
    for (let turn = 0; turn < {2 * FETCHES}; turn++) {{
        const [side, began] = [(turn + (turn >> 1)) % 2, performance.now()];
        await (await (side ? bare : fetch)("/save", {{method: "POST", body: arg}})).arrayBuffer();
        times[side] += ((performance.now() - began) * 1000) / {FETCHES};
    }}
    return times;
"""
TIME_STEP = """
    window.sender = arg.isWrapped ? fetch : bare;
    const began = performance.now();
    const {result} = await runtime.execute({name: "click", args: {ref: arg.ref}}, {confirm: () => true});
    if (Boolean(result.requests) !== arg.isWrapped) throw new Error("The wrong side ran");
    return performance.now() - began;
"""


def main():
    with bench_site(quick=True) as (site, chromium), counting_writes(site):
        heading("The write gate", chromium)
        with chromium.launch(**PLAYWRIGHT["LAUNCH"]) as browser:
            tab, body = Tab(browser.new_page()), json.dumps({"rows": list(range(100))})
            tab.page.goto(site.page(BODY, HEAD))
            unopened = [tab.js(TIME_FETCHES, body) for _ in range(RUNS + 1)][1:]
            ref = Hands(tab.load()).ref("button", "Save")
            opened = [tab.js(TIME_FETCHES, body) for _ in range(RUNS + 1)][1:]
            steps = [
                [tab.js(TIME_STEP, {"ref": ref, "isWrapped": side}) for side in (True, False)] for _ in range(RUNS + 1)
            ]
    compare("A POST, assistant unopened / the browser's own fetch", *zip(*unopened, strict=True), "µs", 1.05)
    compare("The same, with the page actions loaded", *zip(*opened, strict=True), "µs", 1.05)
    compare("A click that POSTs / one whose POST passes the gate by", *zip(*steps[1:], strict=True), "ms", 1.1)


if __name__ == "__main__":
    main()
