import os
import shutil

import pytest

from tests.support.plain_browser import report_from
from tests.support.site import PLAYWRIGHT

# Keeps a new Firefox profile from calling home.
FIREFOX_OFFLINE = 'user_pref("network.proxy.type", 1); user_pref("network.proxy.socks", "127.0.0.1"); user_pref("network.proxy.socks_port", 9); user_pref("network.dns.disabled", true);'


@pytest.mark.peers
def test_firefox_starts_from_the_snapshot_and_runs_a_drawn_call(site, tmp_path):
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    if not firefox:
        pytest.skip("Firefox is not installed")
    (tmp_path / "user.js").write_text(FIREFOX_OFFLINE)
    script = """
        const warnings = [];
        console.warn = console.error = (...parts) => warnings.push(parts.join());
        const api = await pagehand.load();
        const runtime = api.createActionRuntime({feedback: api.createDomFeedback(), confirm: () => true});
        runtime.register([{name: "act", policy: "confirm", inputSchema: {properties: {n: {type: "integer"}}}, async run(_, ctx) {
            await ctx.feedback.click("input");
            return document.querySelector("pagehand-overlay").shadowRoot.querySelector("[part=cursor]").checkVisibility();
        }}]);
        const send = (args) => runtime.execute({name: "act", args});
        const refused = [await send({n: "x"}), await send("[".repeat(8000))].map((response) => response.status);
        return [(await send({n: 1})).result, refused, await api.runPython("import statistics; statistics.mean([1, 3])"), warnings];
    """
    command = [firefox, "--headless", "--no-remote", "--profile", tmp_path]
    assert report_from(command, site, script, "<input>") == [True, ["invalid_args"] * 2, 2, []]


@pytest.mark.peers
def test_hiding_the_tab_in_mid_glide_stalls_nothing(site, tmp_path, playwright):
    script = """
        const api = await pagehand.load();
        const runtime = api.createActionRuntime({feedback: api.createDomFeedback()});
        const delays = [];
        const realTimeout = setTimeout;
        // No timer fires from here on, so finishing shows that nothing waited for one.
        window.setTimeout = (_, ms) => realTimeout(() => {}, delays.push(ms));
        runtime.register([{name: "act", run: ({target}, ctx) => ctx.feedback.click(target).then(() => document.hidden)}]);
        const first = runtime.execute({name: "act", args: {target: "#a"}});
        open("/icon.svg");
        const results = [(await first).result];
        for (const target of ["#b", "#a", "#b"]) results.push((await runtime.execute({name: "act", args: {target}})).result);
        return [results, delays.includes(420)];
    """
    command = [
        PLAYWRIGHT["LAUNCH"]["executable_path"] or playwright.chromium.executable_path,
        *("--headless", "--no-first-run", "--disable-popup-blocking", f"--user-data-dir={tmp_path / 'profile'}"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
    ]
    assert report_from(command, site, script, '<input id="a"><input id="b">') == [[True] * 4, True]
