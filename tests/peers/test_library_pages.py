"""The dialogs that other tests rely on behave, under a real mouse and keyboard, as tests/support/libraries.py says."""

import pytest

from tests.support.libraries import library_page

pytestmark = pytest.mark.peers


@pytest.mark.parametrize("library", ["antd", "mui", "radix", "bootstrap"])
def test_a_user_can_save_the_form_in_the_modal(site, new_tab, library):
    page = new_tab().page
    page.goto(library_page(site, f"{library}-modal", head=""))
    page.get_by_role("button", name="Add supplier").click()
    page.get_by_role("textbox", name="Company").fill("Acme")
    page.get_by_role("button", name="Save").click()
    page.wait_for_function("saved.length > 0")
    assert page.evaluate("saved") == [{"open": True, "Company": "Acme", "Country": "id:Chile"}]
