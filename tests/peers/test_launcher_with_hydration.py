"""The launcher on a page that React 18 hydrates as a whole document, as Remix and Next.js do."""

import pytest
from playwright.sync_api import expect

from tests.e2e.launcher.conftest import model, shop  # noqa: F401

pytestmark = pytest.mark.peers

SCRIPTS = ["/react.js", "/react-dom.js", "/app.js"]
APP = """
const h = React.createElement;
function Page({heading}) {
    const [count, setCount] = React.useState(0);
    React.useEffect(() => void (window.isHydrated = true), []);
    return h("html", null,
        h("head", null, h("link", {rel: "icon", href: "/icon.svg"}),
            h("script", {src: "/pagehand/pagehand.js", "data-assistant": "/assistant"})),
        h("body", null, h("h1", null, heading), h("button", {id: "add", onClick: () => setCount(count + 1)}, count)));
}
window.errors = [];
window.served = document.querySelector("h1");
window.hydrate = (heading) =>
    ReactDOM.hydrateRoot(document, h(Page, {heading}), {onRecoverableError: (error) => errors.push(error.message)});
"""
SERVED = (
    '<!doctype html><html><head><link rel="icon" href="/icon.svg">'
    '<script src="/pagehand/pagehand.js" data-assistant="/assistant"></script></head>'
    f"""<body><h1>Shop</h1><button id="add">0</button>{"".join(f'<script src="{path}"></script>' for path in SCRIPTS)}"""
)


@pytest.fixture
def visitor(npm_peers, shop, new_tab):  # noqa: F811
    for name in ("react", "react-dom"):
        shop.file(f"{name}.js", (npm_peers / f"node_modules/{name}/umd/{name}.production.min.js").read_text("utf-8"))
    shop.file("app.js", APP)
    visitor = shop.open(new_tab(), shop.file("served.html", SERVED))
    expect(visitor.launcher).to_be_visible()
    assert visitor.js("return React.version").startswith("18.")
    return visitor


def hydrate(visitor, heading):
    visitor.js("hydrate(arg)", heading)
    visitor.page.wait_for_function("() => window.isHydrated")
    return visitor.js("return [errors.length, served.isConnected]")


def test_the_servers_page_is_kept(visitor, model):  # noqa: F811
    model.replies.append("Hello.")
    assert hydrate(visitor, "Shop") == [0, True]
    visitor.page.locator("#add").click()
    expect(visitor.page.locator("#add")).to_have_text("1")
    visitor.open().ask("Hi")
    visitor.answered("Hello.")


def test_the_launcher_comes_back_when_the_pages_own_mismatch_replaces_the_document(visitor):
    errors, is_kept = hydrate(visitor, "Another heading")
    assert (errors > 0, is_kept) == (True, False)
    expect(visitor.launcher).to_be_visible()
