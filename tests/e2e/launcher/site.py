"""A site whose whole integration is the script tag, under the documented CSP, with a real assistant server."""

import asyncio
import re
import textwrap
from contextlib import contextmanager
from itertools import count

from playwright.sync_api import expect
from starlette.datastructures import MutableHeaders
from starlette.responses import Response

from pagehand.bundle.assistant_site import create_site
from tests.server.support import running_in_thread
from tests.support.chat import Chat
from tests.support.site import STRICT_CSP

HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Shop</title>
<meta name="viewport" content="width=device-width"><link rel="icon" href="/icon.svg">"""
ACTIONS = """
    window.unregister = pagehand.register([
        {name: "read_heading", run: () => document.querySelector("h1").textContent},
        {name: "rename", policy: "confirm", confirmPrompt: "Rename the page?", run: ({to}) => (document.querySelector("h1").textContent = to)},
        {name: "go", run: ({to}, ctx) => ctx.afterResponse(() => window.Turbo ? Turbo.visit(to) : location.assign(to))},
    ]);
"""
CRASH = "await (await pagehand.load()).runPython(\"import json; json.loads('[' * 100000)\").catch(() => {})"


def tag(attributes=""):
    return f'<script src="/pagehand/pagehand.js" data-assistant="/assistant" {attributes}></script>'


class TaggedSite:
    """A request whose path contains a word of `held` waits until it is taken out. One with a word of `broken` gets a 404."""

    def __init__(self, root, app):
        self.root, self._app, self._numbers = root, app, count()
        self.requests, self.held, self.broken = [], set(), set()
        self.url = None

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_policy(message):
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = STRICT_CSP
            await send(message)

        path = scope["path"]
        self.requests.append((path, dict(scope["headers"])))
        while any(word in path for word in self.held.copy()):  # noqa: ASYNC110 (another thread changes it)
            await asyncio.sleep(0.02)
        app = Response(status_code=404) if any(word in path for word in self.broken) else self._app
        return await app(scope, receive, send_with_policy)

    def file(self, name, text):
        (self.root / name).write_text(textwrap.dedent(text), "utf-8")
        return f"/{name}"

    def script(self, source, attributes=""):
        return f'<script {attributes} src="{self.file(f"script-{next(self._numbers)}.js", source)}"></script>'

    def page(self, body="", head=None, *, heading="Shop", script=ACTIONS):
        content = f"<main><h1>{heading}</h1>{body}</main>{self.script(script) if script else ''}"
        return self.file(f"page-{next(self._numbers)}.html", f"{HEAD}{tag() if head is None else head}<body>{content}")

    def open(self, tab, path):
        tab.page.goto(self.url + path)
        return Visitor(tab)

    def assets(self):
        """The names, without their hashes, of the bundle's assets that have been asked for."""
        return {match[1] for path, _ in self.requests if (match := re.search(r"/pagehand-assets/(\w+)-", path))}


@contextmanager
def tagged_site(bundle, model, scratch):
    (root := scratch / "shop").mkdir()
    site = TaggedSite(
        root, create_site(folder=root, make_bundle=lambda: bundle, model=model, database=scratch / "chat.db")
    )
    site.file("icon.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    with running_in_thread(site) as site.url:
        yield site
        site.held.clear()


class Visitor(Chat):
    """The launcher, as its user meets it. `field` is the text field, whether Python is up or not."""

    def __init__(self, tab):
        super().__init__(tab.page)
        self.tab, self.js = tab, tab.js
        self.host = tab.page.locator("pagehand-launcher")
        self.launcher = self.host.locator("[part=launcher]")
        self.window = self.host.locator("[part=window]")
        self.field = self.host.get_by_role("textbox")
        self.close = self.host.get_by_role("button", name="Close")

    def open(self):
        self.launcher.click()
        return self.ready()

    def ready(self):
        expect(self.input).to_be_visible()
        return self
