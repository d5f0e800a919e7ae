"""The demo's page that registers nothing, worked by its stand-in under the strict CSP."""

import pytest
from playwright.sync_api import expect

from pagehand.bundle.demo import build_demo
from tests.support.accessibility import violations
from tests.support.chat import Chat
from tests.support.site import serving

pytestmark = pytest.mark.peers


def test_the_stand_in_works_the_page_through_the_page_actions(tmp_path, new_tab):
    with serving(build_demo(tmp_path / "demo", quick=True)) as site:
        chat = Chat(page := new_tab().page)
        page.goto(f"{site.url}/suppliers.html")
        page.get_by_label("Portal password").fill("hunter2")
        page.get_by_role("button", name="Add a supplier").click()
        expect(chat.card.locator("dt")).to_have_text(["Company", "Country", "Since"])
        chat.button("Allow").click()
        expect(chat.card).to_contain_text('Click "Save" in the form "New supplier"?')
        assert violations(page, "body") == []
        chat.button("Allow").click()
        chat.answered("Fjord Timber was added.")
        expect(page.locator("#rows tr").last).to_contain_text("Fjord TimberNorway2024-05-17")

        page.get_by_role("button", name="Remove a supplier").click()
        expect(chat.card).to_contain_text('in the row "Baobab Paper | Kenya | 2021-11-22"')
        chat.button("Don't allow").click()
        chat.answered("I have not done that step")
        expect(page.locator("#rows tr")).to_have_count(4)

        chat.ask("Set portal password secret, then click Save")
        chat.answered("is private")
        chat.ask("Read the page")
        chat.answered('textbox "Portal password" [private]')

        page.get_by_role("button", name="Enter a spreadsheet").click()
        chat.card.get_by_label("Include row 2", exact=True).uncheck()
        assert violations(page, "body") == []
        chat.button("Allow 24 rows").click()
        chat.answered("I entered 24 rows.")
        expect(page.locator("#rows tr")).to_have_count(28)
        expect(page.locator("#rows")).not_to_contain_text("Biwa Timber")
