"""Runs a page in a browser that Playwright does not control: Firefox, or a Chromium whose tabs can really be hidden."""

import json
import os
import queue
import signal
import subprocess
from urllib.parse import unquote

REPORT = "window.report = (value) => fetch('/report/' + encodeURIComponent(JSON.stringify(value)));"


class _Reports(list):
    """Stands in for the site's request log."""

    def __init__(self):
        self.received = queue.Queue()

    def append(self, path):
        if path.startswith("/report/"):
            self.received.put(json.loads(unquote(path.removeprefix("/report/"))))


def report_from(command, site, script, body=""):
    """Open a page that runs `script`, the body of an async function, and give what that returns."""
    site.requests = reports = _Reports()
    source = f"{REPORT} (async () => {{ {script} }})().then(report, (error) => report({{error: String(error)}}));"
    url = site.page(f'{body}<script src="{site.file("plain.js", source)}"></script>')
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, url], start_new_session=True, **quiet) as browser:
        try:
            return reports.received.get(timeout=120)
        finally:
            os.killpg(browser.pid, signal.SIGKILL) if hasattr(os, "killpg") else browser.kill()
