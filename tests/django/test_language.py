"""The example's admin under `/de/`, in a browser that asks for English: only the page's `lang` says German."""

import pytest
from playwright.sync_api import expect

from tests.django.test_example import shop  # noqa: F401
from tests.e2e.launcher.site import Visitor
from tests.support.languages import WATCH, foreign_texts
from tests.support.provider_server import chat_reply

pytestmark = pytest.mark.peers
SETTINGS = """
from shop.settings import *
ROOT_URLCONF = "german_urls"
MIDDLEWARE.insert(1, "django.middleware.locale.LocaleMiddleware")
"""
URLS = """
from django.conf.urls.i18n import i18n_patterns
from shop.urls import urlpatterns as plain
urlpatterns = [*i18n_patterns(plain[1]), plain[2]]
"""


def test_the_admins_cards_and_banner_are_in_the_pages_language(shop, new_tab, provider, tmp_path):  # noqa: F811
    (tmp_path / "german.py").write_text(SETTINGS)
    (tmp_path / "german_urls.py").write_text(URLS)
    shop.env |= {"DJANGO_SETTINGS_MODULE": "german", "PYTHONPATH": f"{tmp_path}:{shop.env['PYTHONPATH']}"}
    shop.env |= {"PAGEHAND_MODEL": "test", "PAGEHAND_BASE_URL": provider.base_url}
    calls = [
        ("admin_find", {"model": "auth.group"}),
        ("admin_save", {"model": "auth.group", "rows": [{"name": ""}]}),
        ("admin_save", {"model": "auth.group", "rows": [{"name": "Ομάδα"}]}),
        ("admin_save", {"model": "shop.product", "rows": [{"pk": 1, "price": 19.5}]}),
        ("admin_delete", {"model": "shop.product", "pks": [2]}),
    ]
    provider.queue(*(chat_reply(calls=[call]) for call in calls), chat_reply("Έγινε"))
    with shop.run() as url:
        page = (tab := new_tab()).page
        page.add_init_script(WATCH)
        page.context.route("**/favicon.ico", lambda route: route.fulfill(status=204))
        page.goto(f"{url}/de/admin/shop/product/3/change/")
        page.get_by_label("Benutzername").fill("admin")
        page.get_by_label("Passwort").fill("admin")
        page.get_by_role("button", name="Anmelden").click()
        page.locator("#id_name").fill("Wasserkocher")
        visitor = Visitor(tab).open()
        visitor.input.fill("Κάνε")
        visitor.input.press("Enter")
        for words, answer in [
            ("Gruppen: 1 Datensatz hinzufügen?", "Erlauben"),
            ("19,50", "Erlauben"),
            ("1 Datensatz löschen", "Nicht erlauben"),
        ]:
            expect(visitor.card).to_contain_text(words)
            page.screenshot(path=tmp_path / "card.png")
            visitor.button(answer).click()
        expect(page.locator(".messagelist")).to_contain_text("Der Assistent hat Datensätze geändert.")
        history = shop.sql("SELECT change_message FROM django_admin_log")
        assert history[0] == ("Hinzugefügt. Über den Assistenten ausgeführt.",)
        visitor.button("Rückgängig").click()
        expect(visitor.root).to_contain_text("2 Änderungen rückgängig gemacht.")
        sites_own = "Gruppen Products Product Price Teapot Mug pk record admin_find"
        assert foreign_texts(page, "de", allowed=sites_own) == []
        page.goto("about:blank")
