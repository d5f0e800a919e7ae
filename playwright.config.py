"""How tests and benchmarks launch a browser. Playwright for Python reads no config, so tests/conftest.py loads this."""

import os
import shutil

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")

LAUNCH = {
    # None means Playwright's own build, from `playwright install chromium`.
    "executable_path": os.environ.get("PAGEHAND_CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None),
    "args": ["--enable-features=WebMCP", "--disable-quic"],
}
CONTEXT = {"viewport": {"width": 1200, "height": 760}, "locale": "en-GB"}
TIMEOUT_MS = 30_000
