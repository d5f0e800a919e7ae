"""One turn through the launcher in Firefox and in WebKit: typed before Python is up, with page actions and a question.

The page is then loaded again in a frame, and must start from the files that the browser kept. Both browsers also
read a workbook in a worker.
"""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from urllib.parse import unquote

import httpx
import pytest

from tests.e2e.conftest import provider  # noqa: F401
from tests.e2e.launcher.conftest import model, shop  # noqa: F401
from tests.e2e.launcher.site import tag
from tests.e2e.panel import SET_UP
from tests.e2e.test_plain_browsers import FIREFOX_OFFLINE
from tests.support.files import workbook
from tests.support.provider_server import chat_reply

pytestmark = pytest.mark.peers

# Playwright controls neither browser, so the page plays the user, and reports in the address of a request.
VISITOR = """
    const problems = JSON.parse(sessionStorage.problems ?? "[]");
    console.warn = console.error = (...parts) => problems.push(parts.join());
    addEventListener("error", (event) => problems.push(event.message));
    const until = async (find) => {
        for (const began = Date.now(); Date.now() - began < 90_000; await new Promise((resolve) => setTimeout(resolve, 50)))
            if (await find()) return find();
        throw new Error(`Waited in vain for ${find}`);
    };
    const inside = (tag, selector) => [...(document.querySelector(tag)?.shadowRoot.querySelectorAll(selector) ?? [])];
    const shown = (tag, selector, text = "") => inside(tag, selector).find((node) => node.checkVisibility() && node.textContent.includes(text));
    const visit = async () => {
        (await until(() => shown("pagehand-launcher", "[part=launcher]"))).click();
        document.querySelector("pagehand-launcher").shadowRoot.activeElement.setRangeText("Call it Plans");
        shown("pagehand-launcher", "textarea").dispatchEvent(new KeyboardEvent("keydown", {key: "Enter"}));
        (await until(() => shown("pagehand-assistant", ".question button.primary:enabled"))).click();
        await until(() => shown("pagehand-assistant", ".bubble", "Renamed."));
        sessionStorage.filled = document.querySelector("input").value;
        window.kept = await caches.open("pagehand-files/1");
        await until(async () => (await kept.keys()).length === 2);
        sessionStorage.problems = JSON.stringify(problems);
        // WebKit's driver browses privately, where a cache lasts only while some page holds it.
        document.body.append(Object.assign(document.createElement("iframe"), {src: `${location}?again`, width: 600, height: 600}));
        await new Promise(() => {});
    };
    const visitAgain = async () => {
        await until(() => shown("pagehand-assistant", ".bubble", "Renamed."));
        const fetched = performance.getEntriesByType("resource").map((entry) => entry.name);
        problems.push(...fetched.filter((name) => /wasm-|snapshot-/.test(name)));
        return sessionStorage.filled;
    };
    (sessionStorage.filled ? visitAgain() : visit()).catch(String).then((value) => fetch(`/report/${encodeURIComponent(JSON.stringify([value, problems]))}`));
"""


@contextmanager
def running(*command):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), start_new_session=True, **quiet) as process:
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGTERM)


def eventually(find):
    deadline = time.monotonic() + 200
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@contextmanager
def firefox(url, profile):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not installed")
    (profile / "user.js").write_text(FIREFOX_OFFLINE)
    with running(program, "--headless", "--no-remote", "--profile", profile, url):
        yield


@contextmanager
def webkit(url, _profile):
    if not (shutil.which("WebKitWebDriver") and shutil.which("xvfb-run")):
        pytest.skip("WebKitGTK's driver or xvfb is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with (
        running("xvfb-run", "--auto-servernum", "WebKitWebDriver", f"--port={port}"),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as driver,
    ):
        eventually(listening)
        session = driver.post("/session", json={"capabilities": {}}).raise_for_status().json()["value"]["sessionId"]
        driver.post(f"/session/{session}/url", json={"url": url}).raise_for_status()
        yield


@pytest.mark.parametrize("browse", [firefox, webkit])
def test_a_message_sent_early_fills_a_field(shop, model, tmp_path, browse):  # noqa: F811
    def fill(request):
        [ref] = re.findall(r"ref=(\w+)\]: Untitled", request.messages[-1].content)
        return model.call("fill_fields", fields=[{"ref": ref, "value": "Plans"}])

    model.replies += [model.call("read_page"), fill, "Renamed."]
    page = shop.page('<label>Title <input value="Untitled"></label>', tag("data-page-actions"), script=VISITOR)
    (profile := tmp_path / "profile").mkdir()
    with browse(shop.url + page, profile):
        [report] = eventually(lambda: [path for path, _ in shop.requests if path.startswith("/report/")])
    assert json.loads(unquote(report.removeprefix("/report/"))) == ["Plans", []]
    assert "page_snapshot" in shop.assets()
    assert "stdlib" not in shop.assets()


@pytest.mark.parametrize("browse", [firefox, webkit])
def test_a_workbook_is_read_and_queried_in_a_worker(site, provider, tmp_path, browse):  # noqa: F811
    site.file("stock.xlsx", workbook(Stock=[["Name", "Left"], ["Tea", 3], ["Milk", 4]]))
    provider.queue(chat_reply(calls=[("query_tables", {"sql": "SELECT sum([Left]) FROM stock"})]), chat_reply("Seven"))
    script = f"""
        const [problems, arg, api] = [[], "{provider.base_url}", await pagehand.load()];
        console.warn = console.error = (...parts) => problems.push(parts.join());
        {SET_UP}
        const assistant = await api.createAssistant(connection);
        const file = new File([await (await fetch("/stock.xlsx")).blob()], "stock.xlsx");
        if (!await assistant.attach(file)) problems.push(assistant.getState().attachmentError);
        await assistant.send("How many?");
        await assistant.wait();
        const loadedHere = performance.getEntriesByType("resource").some(({{name}}) => /workbooks|queries/.test(name));
        fetch(`/report/${{encodeURIComponent(JSON.stringify([problems, loadedHere]))}}`);
    """
    (profile := tmp_path / "profile").mkdir()
    with browse(site.page(f'<script type="module">{script}</script>'), profile):
        [report] = eventually(lambda: [path for path in site.requests if path.startswith("/report/")])
    assert json.loads(unquote(report.removeprefix("/report/"))) == [[], False]
    assert '"rows":[[7]]' in provider.requests[-1].json["messages"][-1]["content"]
