"""The uncompressed copies of the interpreter and its snapshot, which a browser keeps for the next visit."""

import hashlib
import re

import pytest

from tests.bundle.command import succeeds
from tests.support.site import CALL, STRICT_CSP

CACHE = "pagehand-files/1"
LARGE_FILES = {"wasm", "snapshot"}


def key_of(site, role):
    return f"https://pagehand.invalid/{role}/{hashlib.sha256(site.content(role)).hexdigest()}"


def fetched(tab):
    """Which of the large files this page asked for, whether or not the HTTP cache answered."""
    names = tab.js("return performance.getEntriesByType('resource').map((entry) => entry.name)")
    return {match[1] for name in names if (match := re.search(r"/(wasm|snapshot)-", name))}


def wait_until(tab, condition, arg=None):
    tab.js(
        f"""for (const deadline = Date.now() + 30000; !({condition}); await new Promise((resolve) => setTimeout(resolve, 50)))
            if (Date.now() > deadline) throw new Error("It never came true.");""",
        arg,
    )


def wait_until_kept(tab, site):
    """Waits until the cache holds this build's files, whole, and nothing else."""
    contents = f"""Promise.all((await (await caches.open("{CACHE}")).keys()).map(async ({{url}}) => {{
        const content = await (await caches.match(url))?.arrayBuffer() ?? new ArrayBuffer();
        return url + new Uint8Array(await crypto.subtle.digest("SHA-256", content)).toHex();
    }}))"""
    expected = sorted(key + key[-64:] for key in (key_of(site, role) for role in LARGE_FILES))
    wait_until(tab, f"String((await {contents}).sort()) === String(arg)", expected)


def test_a_repeat_visit_starts_from_the_kept_files_and_reports_its_progress(site, open_tab):
    tab = open_tab(csp=STRICT_CSP)
    assert fetched(tab) == LARGE_FILES
    wait_until_kept(tab, site)
    tab.page.reload()
    reports = tab.js(
        "const seen = []; window.api = await pagehand.load({onProgress: (p) => seen.push(p)}); return seen"
    )
    assert (tab.js(CALL), fetched(tab)) == ("ran", set())
    size = sum(len(site.content(role)) for role in LARGE_FILES)
    assert [report for report in reports if report["phase"] == "download"][-1]["loaded"] == size


def test_a_kept_file_that_was_changed_is_not_run_and_is_replaced(site, tab):
    for role in sorted(LARGE_FILES):
        wait_until_kept(tab, site)
        tab.js(
            f"""const bytes = await (await caches.match(arg)).bytes();
            bytes[bytes.length - 5000] ^= 1;
            await (await caches.open("{CACHE}")).put(arg, new Response(bytes));""",
            key_of(site, role),
        )
        tab.page.reload()
        assert (tab.load().js(CALL), fetched(tab)) == ("ran", {role})
    wait_until_kept(tab, site)


def test_an_earlier_builds_files_make_way_and_the_sites_own_cache_is_left_alone(site, new_tab):
    (tab := new_tab()).page.goto(site.page())
    earlier = [f"https://pagehand.invalid/{role}/{'0' * 64}" for role in (*LARGE_FILES, "panel_snapshot")]
    tab.js(
        f"""for (const name of ["{CACHE}", "shop"])
            for (const key of arg) await (await caches.open(name)).put(key, new Response("earlier"));""",
        earlier,
    )
    wait_until_kept(tab.load(), site)
    assert tab.js("return (await (await caches.open('shop')).keys()).map((key) => key.url)") == earlier


def test_an_origin_that_runs_out_of_room_gets_all_of_it_back(site, tab):
    wait_until_kept(tab, site)
    tab.js(f"await (await caches.open('{CACHE}')).delete(arg)", key_of(site, "snapshot"))
    room_for_one = {"origin": site.url, "quotaSize": len(site.content("wasm")) * 1.5}
    tab.page.context.new_cdp_session(tab.page).send("Storage.overrideQuotaForOrigin", room_for_one)
    tab.page.reload()
    wait_until(tab.load(), f"!(await caches.has('{CACHE}'))")
    assert tab.js(CALL) == "ran"


def test_a_frame_that_may_not_use_storage_starts_all_the_same(site, new_tab):
    allowed = {"Access-Control-Allow-Origin": "*"}
    for path in (site.root / "pagehand" / "pagehand-assets").iterdir():
        site.overrides[f"/pagehand/pagehand-assets/{path.name}"] = lambda r: r._replace(headers=r.headers | allowed)
    (tab := new_tab()).page.clock.install()
    tab.open(site.page(csp="sandbox allow-scripts"))
    assert tab.js("try { caches } catch (error) { return error.name }") == "SecurityError"
    tab.page.clock.run_for(5000)
    assert tab.js(CALL) == "ran"


@pytest.mark.peers
def test_a_download_that_was_damaged_is_not_kept(site, new_tab):
    site.replace(site.asset("snapshot"), site.content("snapshot")[:-4] + b"oops")
    (tab := new_tab()).page.goto(site.page())
    tab.js(
        """const [put, digest] = [Cache.prototype.put, crypto.subtle.digest];
        Object.assign(window, {kept: [], hashed: 0});
        Cache.prototype.put = function (key, copy) { kept.push(key); return put.call(this, key, copy) };
        crypto.subtle.digest = (...values) => digest.apply(crypto.subtle, values).finally(() => hashed++);"""
    )
    wait_until(tab.load(), "hashed === 2")
    assert tab.js("return kept") == [key_of(site, "wasm")]
    assert "snapshot" in tab.take_problems()[0]


@pytest.mark.peers
def test_a_bundle_that_is_built_to_keep_nothing_gives_the_room_back(site, tab):
    succeeds("bundle", "--quick", "--no-cache-storage", site.root / "plain")
    wait_until_kept(tab, site)
    tab.page.goto(site.page(head='<script src="/plain/pagehand.js"></script>'))
    assert (tab.load().js(CALL), fetched(tab)) == ("ran", LARGE_FILES)
    wait_until(tab, f"!(await caches.has('{CACHE}'))")
