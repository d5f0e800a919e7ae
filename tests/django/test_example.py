"""examples/django_site in Chromium: stock admin with the tag, and an undo that outlives the page and the server."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing, contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from tests.django.support import Site, started
from tests.e2e.launcher.site import Visitor
from tests.e2e.page.hands import ref_in
from tests.support.accessibility import violations
from tests.support.page_assistant import latest_responses
from tests.support.provider_server import chat_reply
from tests.support.site import ROOT

pytestmark = pytest.mark.peers
EXAMPLE = ROOT / "examples/django_site"
BACKGROUND = "(node) => getComputedStyle(node).backgroundColor"


class Shop(Site):
    def __init__(self, folder):
        super().__init__(folder, "shop.settings", SHOP_DATA=str(folder), PYTHONPATH=f"{EXAMPLE}:{ROOT}")
        self.env.pop("PAGEHAND_MODEL", None)

    @contextmanager
    def run(self, port=None):
        with started([sys.executable, EXAMPLE / "run.py", "{port}"], self.env, port) as (url, _):
            yield url

    def sql(self, statement):
        with closing(sqlite3.connect(self.folder / "shop.db", timeout=30)) as connection, connection:
            return connection.execute(statement).fetchall()

    def price(self, name):
        return self.sql(f"SELECT price FROM shop_product WHERE name = '{name}'")[0][0]


@pytest.fixture
def shop(bundle, tmp_path):
    shutil.copytree(bundle, tmp_path / "pagehand_bundle")
    return Shop(tmp_path)


def sign_in(new_tab, url):
    page = (tab := new_tab()).page
    page.context.route("**/favicon.ico", lambda route: route.fulfill(status=204))
    page.goto(f"{url}/admin/shop/product/")
    expect(page.locator("pagehand-launcher")).to_have_count(0)
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill("admin")
    page.get_by_role("button", name="Log in").click()
    return Visitor(tab).open()


def set_price(visitor, name, before, after):
    visitor.ask(f"Set the price of {name} to {after}")
    for shown in (f"Price of {name}", before, after):
        expect(visitor.card).to_contain_text(shown)
    visitor.button("Allow").click()
    visitor.answered(f"{name} now costs {after}")


def test_undo_restores_a_price_after_a_restart_and_halts_once_someone_has_edited_it(shop, new_tab):
    with shop.run() as url:
        visitor = sign_in(new_tab, url)
        set_price(visitor, "Teapot", "24.00", "19.50")
        assert shop.price("Teapot") == 19.5
        visitor.page.goto("about:blank")
    with shop.run(httpx.URL(url).port):
        visitor.page.goto(f"{url}/admin/")
        visitor.ready().button("Undo").click()
        expect(visitor.root).to_contain_text("Undid")
        assert shop.price("Teapot") == 24

        set_price(visitor, "Mug", "8.50", "9.00")
        shop.sql("UPDATE shop_product SET price = 7 WHERE name = 'Mug'")
        visitor.button("Undo").click()
        expect(visitor.root).to_contain_text("was not undone")
        assert shop.price("Mug") == 7
        visitor.page.goto("about:blank")


def test_a_model_adds_and_edits_a_record_in_a_deployed_admin(shop, new_tab, provider, tmp_path):
    outlines = []

    def step(name, arguments):
        def reply(request):
            result = latest_responses(request)[-1]["result"]
            outlines.extend([result["outline"]] if "outline" in result else [])
            return chat_reply(calls=[(name, arguments())], call_id=lambda _: f"call_{len(provider.requests)}")

        return reply

    def click(role, name):
        return step("click", lambda: {"ref": ref_in(outlines[-1], role, name)})

    def fill(**values):
        def fields():
            return [
                {"ref": ref_in(outlines[-1], r"\w+", f"{label}:"), "value": value} for label, value in values.items()
            ]

        return step("fill_fields", lambda: {"fields": fields()})

    save = click("button", "Save")
    provider.queue(
        chat_reply(calls=[("read_page", {})]), click("link", "Add product"), fill(Name="Mug", Price="3"), save
    )
    provider.queue(fill(Name="Jug"), save, click("link", "Jug"), fill(Price="4.5"), save, chat_reply("All done."))
    with shop.run():
        pass
    shop.env |= {"DJANGO_SETTINGS_MODULE": "tests.django.site.deployed"}
    shop.env |= {"PAGEHAND_MODEL": "any", "PAGEHAND_BASE_URL": provider.base_url}
    shop.manage("collectstatic", "--no-input")
    with shop.serving("gunicorn") as (url, _):
        visitor = sign_in(new_tab, url)
        visitor.ask("Add a jug, and then raise its price")
        done, allow = visitor.replies.get_by_text("All done."), visitor.button("Allow")
        while not done.is_visible():
            expect(done.or_(allow)).to_be_visible(timeout=60_000)
            if allow.is_visible():
                asked = len(provider.requests)
                allow.click()
                while len(provider.requests) == asked:
                    visitor.page.wait_for_timeout(50)
        assert shop.price("Jug") == 4.5
        assert "Product with this Name already exists." in outlines[2]
        assert "was changed successfully" in json.dumps(latest_responses(provider.requests[-1]))

        # The system's scheme is set to the other one, so only the admin's own switch can give these colours.
        for theme, system, colour in [("dark", "light", "rgb(26, 26, 33)"), ("light", "dark", "rgb(255, 255, 255)")]:
            visitor.page.emulate_media(color_scheme=system)
            visitor.page.evaluate("(theme) => document.documentElement.dataset.theme = theme", theme)
            assert visitor.window.evaluate(BACKGROUND) == colour
            assert violations(visitor.page, "pagehand-launcher") == []
            visitor.page.screenshot(path=tmp_path / f"{theme}.png")
        [wasm] = (shop.folder / "pagehand_bundle/pagehand-assets").glob("wasm-*.wasm")
        headers = httpx.head(f"{url}/static/pagehand/pagehand-assets/{wasm.name}").headers
        assert (headers["content-type"], "immutable" in headers["cache-control"]) == ("application/wasm", True)
        assert headers["content-encoding"] in ("br", "gzip")
        visitor.page.goto("about:blank")


def test_the_command_builds_the_bundle_where_the_site_finds_it(bundle, tmp_path):
    shop = Shop(tmp_path)
    shop.manage("pagehand_bundle", "--quick")
    assert "pagehand_bundle/pagehand.js" in shop.manage("findstatic", "pagehand/pagehand.js")
