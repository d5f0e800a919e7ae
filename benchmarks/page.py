"""Reading a page: the outline's size against Playwright's AI snapshot, and its time against page-agent's controller."""

import re
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict

from benchmarks.measure import RUNS, WATCH_FREEZES, bench_site, compare, heading, new_profile
from pagehand.bundle.cache import cached, digest
from tests.support.admin_site import admin_site
from tests.support.libraries import library_page
from tests.support.site import ROOT, Tab

PACKAGES = ROOT / "tests/peers/packages"
CONTROL = re.compile(
    r"- '?(button|checkbox|combobox|link|listbox|menuitem|radio|searchbox|slider|spinbutton|switch|tab|textbox)\b"
    r'(?: "(.*?)")?.*\[(?:ref=|private)'
)
# A side that has taken this long in all is not run again.
LONGEST_SIDE_MS = 10_000
SET_UP = """
const runtime = api.createActionRuntime();
runtime.register(await api.createPageActions());
window.read = async (args) => (await runtime.execute({name: "read_page", args})).result;
window.timed = async (work) => { const began = performance.now(); await work(); return performance.now() - began; };
"""
# Their default of -1 reads the whole page, as we do. Clearing their highlights is left out of their time.
THEIRS = """
const {PageController} = await import(URL.createObjectURL(new Blob([arg], {type: "text/javascript"})));
window.theirs = new PageController({viewportExpansion: -1});
"""
INNER_PART = """(node) => {
    const group = node.role === "spinbutton" ? node.closest("[role=group]") : null;
    return [node.ariaHidden === "true" && node.tabIndex < 0, group?.ariaLabelledByElements?.[0]?.textContent];
}"""
SIDES = {
    "ours": "return timed(() => read({}))",
    "theirs": "const time = await timed(() => theirs.getBrowserState()); await theirs.cleanUpHighlights(); return time",
}


def table(rows):
    cells = "<td><input type=checkbox aria-label='Select {0}'><td><a href=/orders/{0}>SO-{0}</a><td>Customer {1}<td>2031-03-{2:02}<td>{1}.00<td><span>Open</span><td><button>Cancel</button>"
    body = "".join(f"<tr>{cells.format(1000 + row, row % 37, row % 28 + 1)}" for row in range(rows))
    return f"<h1>Orders</h1><table><tr><th><th>Order<th>Customer<th>Due<th>Total<th>Status<th>{body}</table>"


def page_controller():
    def install(folder):
        shutil.copytree(PACKAGES, folder, dirs_exist_ok=True)
        subprocess.run(["npm", "ci", "--no-audit", "--no-fund"], cwd=folder, check=True, capture_output=True)

    folder = cached(f"bench-packages-{digest((PACKAGES / 'package-lock.json').read_bytes())}", install)
    return (folder / "node_modules/@page-agent/page-controller/dist/lib/page-controller.js").read_text("utf-8")


def opened(context, url):
    tab = Tab(context.new_page()).open(url)
    tab.js(SET_UP)
    tab.page.wait_for_function("performance.now() > 3000")  # A read of a page that has just loaded lets it settle.
    return tab


def whole_outline(tab):
    """Every part, with the lines that a part repeats for context."""
    parts = [tab.js("return read({})")]
    while "next" in parts[-1]:
        parts.append(tab.js("return read(arg)", {"offset": parts[-1]["next"]}))
    return "\n".join(part["outline"] for part in parts)


def without_inner_parts(page, ours, theirs):
    """Their snapshot less two kinds of line that we leave out on purpose, and how many there were of each."""
    kept, parts = [], Counter()
    for line in theirs.splitlines():
        found = re.search(r"- (?:spinbutton|textbox)\b.*\[ref=(\w+)\]", line)
        is_hidden, group = page.locator(f"aria-ref={found[1]}").evaluate(INNER_PART) if found else (False, None)
        if is_hidden:
            parts["inputs that a widget hides from its user"] += 1
        elif group and re.search(rf'"{re.escape(group)}".*\[ref=', ours):
            parts["segments of a date or time that we list as one field"] += 1
        else:
            kept.append(line)
    return "\n".join(kept), parts


def missing_controls(ours, theirs):
    """Controls are matched by role and name, and then by role alone, since we name some that have no name."""
    own, other = Counter(CONTROL.findall(ours)), Counter(CONTROL.findall(theirs))
    spare = Counter(role for role, _ in (own - other).elements())
    missing = []
    for role, name in (other - own).elements():
        spare[role] -= 1
        if spare[role] < 0:
            missing.append(f"{role} {name}")
    return other.total(), missing


def compare_page(name, tab, controller):
    ours, theirs = whole_outline(tab), tab.page.aria_snapshot(mode="ai")
    controls, parts = without_inner_parts(tab.page, ours, theirs)
    total, missing = missing_controls(ours, controls)
    print(f"{name}: {len(ours)} characters / {len(theirs)} = {len(ours) / len(theirs):.2f}x (limit 0.5x).")
    print(f"{name}: of their {total} controls, {len(missing)} are missing. {', '.join(missing)}")
    for kind, count in parts.items():
        print(f"{name}: they also list {count} {kind}.")
    tab.js(THEIRS, controller)
    samples = defaultdict(list)
    for side in [*SIDES] * RUNS:
        if sum(samples[side]) < LONGEST_SIDE_MS:
            samples[side].append(tab.js(SIDES[side]))
    compare(
        f"{name}: read_page / page-controller, {len(samples['theirs'])} runs",
        samples["ours"],
        samples["theirs"],
        "ms",
        1.0,
    )
    tab.page.close()


def compare_sizes(context, site):
    tabs = {rows: opened(context, site.page(table(rows))) for rows in (500, 5000)}
    samples, freezes = defaultdict(list), []
    tabs[5000].page.evaluate(f"() => {{ {WATCH_FREEZES} }}")
    for rows in [*tabs] * (RUNS + 1):
        tabs[rows].page.bring_to_front()
        tabs[rows].js("await new Promise((resolve) => setTimeout(resolve, 50)); window.longestFreeze = 0")
        samples[rows].append(tabs[rows].js(SIDES["ours"]))
        if rows == 5000:
            freezes.append(
                tabs[rows].js("await new Promise((resolve) => setTimeout(resolve, 10)); return longestFreeze")
            )
    compare("5,000 rows / 500 rows", samples[5000][1:], samples[500][1:], "ms", 12)
    compare("5,000 rows: longest freeze / the whole read", freezes[1:], samples[5000][1:], "ms")
    for tab in tabs.values():
        tab.page.close()


def main():
    controller = page_controller()
    with (
        bench_site(quick=True) as (site, chromium),
        tempfile.TemporaryDirectory() as folder,
        admin_site(site.root / "pagehand", folder) as admin,
        new_profile(chromium) as context,
    ):
        heading("Reading a page", chromium)
        pages = {
            "A form (MUI)": library_page(site, "mui"),
            "Django admin": f"{admin.url}/admin/shop/order/",
            "500 rows": site.page(table(500)),
        }
        compare_sizes(context, site)
        for name, url in pages.items():
            compare_page(name, opened(context, url), controller)


if __name__ == "__main__":
    main()
