"""A loopback site with a real bundle at /pagehand/, and tabs that drive it."""

import json
import runpy
import shutil
import textwrap
import threading
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

from pagehand.bundle.static import Reply, StaticHandler, static_server

ROOT = Path(__file__).parents[2]
PLAYWRIGHT = runpy.run_path(str(ROOT / "playwright.config.py"))
STRICT_CSP = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'"
LOADER = '<script src="/pagehand/pagehand.js"></script>'
# Gives "ran" if the interpreter works.
CALL = """
    const runtime = api.createActionRuntime();
    runtime.register([{name: "act", run: () => "ran"}]);
    return (await runtime.execute({name: "act"})).result;
"""
# A failed console.assert, which the docs' examples use, has a type of its own.
PROBLEMS = ("warning", "error", "assert")


class Site:
    """`overrides[path]` is a function from the real reply to the one to send."""

    def __init__(self, root):
        self.root, self.requests, self.overrides = root, [], {}
        self._numbers = count()
        site = self

        class Handler(StaticHandler):
            def reply(self):
                path = urlsplit(self.path).path
                site.requests.append(path)
                return site.overrides.get(path, lambda reply: reply)(super().reply())

        self.server = static_server(root, handler=Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def file(self, name, content):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return f"{self.url}/{name}"

    def page(self, body="", head=LOADER, csp=None, html='lang="en"'):
        name = f"page-{next(self._numbers)}.html"
        if csp:
            self.overrides[f"/{name}"] = lambda r: r._replace(headers=r.headers | {"Content-Security-Policy": csp})
        meta = '<meta name="viewport" content="width=device-width"><link rel="icon" href="/icon.svg">'
        return self.file(name, f"<!doctype html><html {html}><title>Console</title>{meta}{head}<body>{body}")

    def asset(self, role, folder="pagehand"):
        """The path of a hashed file, such as `wasm` or `snapshot`."""
        return f"/{folder}/pagehand-assets/{min((self.root / folder / 'pagehand-assets').glob(f'{role}-*')).name}"

    def content(self, role):
        """The bytes of a hashed file, as it was built."""
        return (self.root / self.asset(role).lstrip("/")).read_bytes()

    def share_bundle(self):
        """Let a page of any origin fetch the bundle's files."""
        for path in (self.root / "pagehand").rglob("*"):
            self.overrides[f"/{path.relative_to(self.root).as_posix()}"] = lambda reply: reply._replace(
                headers=reply.headers | {"Access-Control-Allow-Origin": "*"}
            )

    def remove(self, path):
        self.overrides[path] = lambda _: Reply(404, {"Content-Length": "0"})

    def replace(self, path, content):
        name = f"replacement-{next(self._numbers)}"
        self.file(name, content)
        self.overrides[path] = lambda real: Reply(
            200, {"Content-Length": str(len(content)), "Content-Type": real.headers["Content-Type"]}, self.root / name
        )


@contextmanager
def serving(root):
    site = Site(root)
    site.file("icon.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    threading.Thread(target=site.server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield site
    finally:
        site.server.shutdown()
        site.server.server_close()


def serving_bundle(bundle, root):
    """A new site at `root`. It has none of the bundle's compressed copies, which are slower on loopback."""
    shutil.copytree(
        bundle,
        root / "pagehand",
        ignore=shutil.ignore_patterns("*.br", "*.gz"),
        copy_function=lambda source, copy: Path(copy).hardlink_to(source),
    )
    return serving(root)


class Tab:
    """`problems` collects console warnings and errors. A test that expects some takes them with `take_problems`."""

    def __init__(self, page):
        self.page, self.problems, self.has_run_python = page, [], False
        page.set_default_timeout(PLAYWRIGHT["TIMEOUT_MS"])
        page.on("console", lambda message: message.type in PROBLEMS and self.problems.append(message.text))
        page.on("pageerror", lambda error: self.problems.append(f"uncaught: {error}"))

    def open(self, url):
        """Go to a page that has the loader, and put the API in `window.api`."""
        self.page.goto(url)
        return self.load()

    def load(self):
        self.js("window.api = await pagehand.load()")
        return self

    def js(self, body, arg=None):
        """Run the body of an async function, which sees `arg`."""
        return self.page.evaluate(f"async (arg) => {{ {body} }}", arg)

    def py(self, source):
        """Run Python in the page; top-level await works, and the last expression comes back as JSON data."""
        self.has_run_python = True
        return json.loads(self.js("return JSON.stringify(await api.runPython(arg))", textwrap.dedent(source)))

    def take_problems(self):
        self.js("await new Promise((resolve) => setTimeout(resolve, 20))")
        taken, self.problems[:] = list(self.problems), []
        return taken
