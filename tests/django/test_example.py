"""examples/django_site in Chromium: stock admin with the tag, and an undo that outlives the page and the server."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing, contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from pagehand.page.actions import page_actions
from tests.django.support import Site, started
from tests.e2e.launcher.site import Visitor
from tests.e2e.page.hands import ref_in
from tests.support.accessibility import violations
from tests.support.card_looks import check_looks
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


def allow(visitor, request, *shown):
    visitor.ask(request)
    for words in shown:
        expect(visitor.card).to_contain_text(words)
    visitor.button("Allow").click()


def test_forty_ticked_prices_rise_on_screen_and_one_undo_after_a_restart_puts_them_back(shop, new_tab, tmp_path):
    with shop.run() as url:
        shop.sql(f"INSERT INTO shop_product (name, price) VALUES {', '.join(f'({n + 100}, 19.99)' for n in range(40))}")
        page = (visitor := sign_in(new_tab, url)).page
        page.evaluate("[...document.querySelectorAll('.action-select')].slice(0, 40).forEach((box) => box.click())")
        visitor.ask("Raise these 40 prices by 5%")
        expect(visitor.card).to_contain_text("save 40 records")
        expect(visitor.card.get_by_role("cell", name="20.99")).to_have_count(40)
        assert violations(page, "pagehand-launcher") == []
        page.screenshot(path=tmp_path / "card.png")
        visitor.button("Allow").click()
        expect(page.locator(".field-price", has_text="20.99")).to_have_count(40)
        visitor.ready().answered("Prices changed: 40")
        link = visitor.replies.last.get_by_role("link", name="139")
        expect(link).to_have_attribute("href", f"{url}/admin/shop/product/43/change/")
        assert shop.sql("SELECT count(*) FROM django_admin_log WHERE change_message LIKE '%assistant.'") == [(40,)]
        page.goto("about:blank")
    with shop.run(httpx.URL(url).port):
        page.goto(f"{url}/admin/shop/product/")
        visitor.ready().button("Undo").click()
        expect(page.locator(".field-price", has_text="19.99")).to_have_count(40)
        page.goto("about:blank")


def test_the_admins_cards_are_in_its_own_words_and_a_save_is_edited_by_keyboard(shop, new_tab, provider):
    rows = [{"pk": 1, "price": 12}, {"name": "Jug", "price": "3.5"}]
    provider.queue(chat_reply(calls=[("admin_save", {"model": "shop.product", "rows": rows})], call_id=lambda _: "a"))
    provider.queue(chat_reply(calls=[("admin_delete", {"model": "shop.product", "pks": [2, 3]})]), chat_reply("Done"))
    shop.env |= {"PAGEHAND_MODEL": "any", "PAGEHAND_BASE_URL": provider.base_url}
    with shop.run() as url:
        keyboard = (visitor := sign_in(new_tab, url)).page.keyboard
        visitor.ask("Tidy up")
        check_looks(visitor.card, "admin")
        visitor.button("Edit").press("Enter")
        expect(visitor.card.get_by_role("spinbutton").first).to_be_focused()
        keyboard.press("ControlOrMeta+a")
        keyboard.type("1.999\n")
        expect(visitor.card.locator(".problem")).to_contain_text("Row 1: Price: Ensure that there are no more")
        assert ["400" in problem for problem in visitor.tab.take_problems()] == [True]
        check_looks(visitor.card, "admin-edit")
        keyboard.press("Backspace")
        keyboard.press("Enter")
        expect(visitor.card.locator(".after").first).to_contain_text("1.99")
        visitor.button("Allow").press("Enter")
        expect(visitor.card).to_contain_text("delete 2 records")
        check_looks(visitor.card, "admin-delete")
        expect(visitor.card).not_to_contain_text("shop.product")
        visitor.button("Don't allow").press("Enter")
        visitor.answered("Done")
        assert shop.sql("SELECT price FROM shop_product WHERE id IN (1, 4)") == [(1.99,), (3.5,)]
        visitor.page.goto("about:blank")


def test_saving_a_form_that_was_open_never_puts_an_old_price_back_unseen(shop, new_tab, tmp_path):
    with shop.run() as url:
        shop.sql("INSERT INTO shop_product (name, price) VALUES ('teapot', 1)")
        page = (visitor := sign_in(new_tab, url)).page
        other_tab = page.context.new_page()
        for each in (other_tab, page):
            each.goto(f"{url}/admin/shop/product/4/change/")
        page.locator("#id_name").fill("Small teapot")
        other_tab.locator("#id_price").fill("2")
        allow(visitor.ready(), "Set the price of teapot to 19.50", "teapot", "1.00", "19.50")
        expect(page.locator("#id_price")).to_have_value("19.50")
        expect(page.locator(".messagelist")).to_contain_text("out of date")
        visitor.answered("Prices changed: 1")
        page.screenshot(path=tmp_path / "outdated.png")
        page.locator("#id_name").press("Enter")
        expect(page.locator(".messagelist")).to_contain_text("changed successfully")

        expect(other_tab.locator("#id_name")).to_have_value("teapot")
        asked = []
        other_tab.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
        other_tab.locator("#id_price").press("Enter")
        assert ["Price: 19.50" in message for message in asked] == [True]
        assert (shop.price("Small teapot"), shop.price("Teapot")) == (19.5, 24)
        other_tab.close()
        page.goto("about:blank")


def test_forty_prices_take_few_rounds_and_few_characters(shop, provider):
    def calling(name, **arguments):
        return chat_reply(calls=[(name, {"model": "shop.product", **arguments})])

    pks = [str(pk) for pk in range(4, 44)]
    provider.queue(calling("admin_describe"), calling("admin_find", filters={"pk__in": pks}, **{"as": "found"}))
    provider.queue(calling("admin_save", rows_from="SELECT pk, ROUND(price * 1.05, 2) AS price FROM found"))
    provider.queue(chat_reply("Done."))
    shop.env |= {"PAGEHAND_MODEL": "any", "PAGEHAND_BASE_URL": provider.base_url}
    with shop.run() as url, httpx.Client(base_url=url, timeout=60) as client:
        shop.sql(f"INSERT INTO shop_product (name, price) VALUES {', '.join(f'({n + 100}, 19.99)' for n in range(40))}")
        login = {"csrfmiddlewaretoken": client.get("/admin/login/").cookies["csrftoken"]}
        client.post("/admin/login/", data=login | {"username": "admin", "password": "admin"})
        client.headers["x-csrftoken"] = client.cookies["csrftoken"]
        actions = [
            {"name": each.name, "description": each.description, "inputSchema": each.input_schema}
            for each in page_actions(None)
        ]
        turn = {
            "conversationId": "c1",
            "actions": actions,
            "page": {"selection": {"model": "shop.product", "ticked": pks}},
        }
        client.post("/assistant/turns", json=turn | {"input": "Raise these 40 prices by 5%", "messageId": "m1"})
        [card] = client.get("/assistant/conversations/c1").json()["pendingApprovals"]
        client.post(
            "/assistant/turns", json=turn | {"resumeApproval": {"approvalId": card["id"], "decision": "approve"}}
        )
    assert shop.sql("SELECT count(*) FROM shop_product WHERE price = 20.99") == [(40,)]
    characters = [len(json.dumps(request.json["messages"])) for request in provider.requests]
    print("Characters of messages:", sum(characters), "In all:", sum(len(each.body) for each in provider.requests))
    assert (len(characters), sum(characters) < 40_000) == (4, True)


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
