"""How tests and benchmarks launch a browser. Playwright for Python reads no config, so tests/conftest.py loads this."""

import os
import shutil

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")

_CHOSEN = os.environ.get("PAGEHAND_CHROMIUM")

#: The whole browser with its usual settings, as visitors have it. Benchmarks use this.
LAUNCH = {
    # None means Playwright's own build, from `playwright install chromium`.
    "executable_path": _CHOSEN or next(filter(None, map(shutil.which, _NAMES)), None),
    "args": ["--enable-features=WebMCP", "--disable-quic"],
}

#: Tests start hundreds of short-lived pages, and each costs less than half as much this way. The headless shell is the
#: same engine without the browser's windows. `--liftoff-only` stops V8 from optimising the interpreter's wasm in the
#: background, which takes seconds of CPU and pays off only in a page that lives longer than a test. The other two flags
#: spare it checking the functions that never run, and counting the calls of those that do.
TEST_LAUNCH = {
    "executable_path": _CHOSEN or shutil.which("chromium-headless-shell") or LAUNCH["executable_path"],
    "args": [
        *LAUNCH["args"],
        "--js-flags=--liftoff-only --wasm-lazy-validation --no-wasm-dynamic-tiering",
        "--disable-gpu",
    ],
}

#: Playwright turns the back-forward cache off, and the headless shell must be told to turn it on.
CACHING_LAUNCH = TEST_LAUNCH | {
    "args": [*TEST_LAUNCH["args"], "--enable-bfcache"],
    "ignore_default_args": ["--disable-back-forward-cache"],
}

CONTEXT = {"viewport": {"width": 1200, "height": 760}, "locale": "en-GB"}
TIMEOUT_MS = 30_000
