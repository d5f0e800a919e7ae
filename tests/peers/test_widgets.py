"""`fill_fields` and Undo on the widgets of real libraries, judged by each library's own state."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.e2e.page.hands import Hands
from tests.peers.widget_cases import CASES
from tests.support.admin_site import admin_site
from tests.support.libraries import library_page
from tests.support.site import PLAYWRIGHT, Tab, serving

pytestmark = pytest.mark.peers


@pytest.fixture(scope="module")
def open_page(browser, bundle, tmp_path_factory):
    """Gives hands for a library's page. Tests leave a page as they found it, so the next one may use it again."""
    root = tmp_path_factory.mktemp("libraries")
    shutil.copytree(bundle, root / "pagehand")
    with serving(root) as site, browser.new_context(**PLAYWRIGHT["CONTEXT"]) as context:
        tab, first_states = Tab(context.new_page()), {}

        def open_page(name):
            if name not in first_states or state_of(tab) != first_states[name]:
                tab.open(library_page(site, name))
                first_states.clear()
                first_states[name] = state_of(tab)
            return Hands(tab)

        yield open_page


def state_of(tab):
    """A library may hold an emptied field as null where it began with "" or [], and the reverse."""
    return {label: None if value in ("", []) else value for label, value in tab.js("return state()").items()}


def ref_of(hands, label):
    """The ref of the field with this label. Some lists and calendars are buttons, but most buttons are no field."""
    outline = hands.call("read_page").result
    text = outline["outline"]
    while outline.get("next"):
        outline = hands.call("read_page", {"offset": outline["next"]}).result
        text += "\n" + outline["outline"]
    found = re.findall(rf'- (\w+) "{label}\b[^"\n]*".*?\[ref=(e\d+)\]', text)
    assert found, f"No field {label} in:\n{text}"
    return min(found, key=lambda each: each[0] in ("button", "link", "generic"))[1]


def fill(hands, values):
    return hands.call(
        "fill_fields", {"fields": [{"ref": ref_of(hands, label), "value": value} for label, value in values.items()]}
    )


@pytest.mark.parametrize(
    ("library", "case"), [pytest.param(name, case, id=f"{name}-{case.label}") for name in CASES for case in CASES[name]]
)
def test_one_call_sets_the_widget_and_undo_restores_it(open_page, library, case):
    hands = open_page(library)
    before = state_of(hands.tab)
    assert before[case.label] != case.expected

    assert fill(hands, case.parts or {case.label: case.value}).result["fields"]
    assert state_of(hands.tab) == before | {case.label: case.expected}
    assert hands.undo()["ok"]
    assert state_of(hands.tab) == before
    assert hands.tab.js("return saved") == []


@pytest.mark.parametrize(
    ("library", "label", "value", "advice"),
    [
        ("antd", "Country", "Nigerria", '"Nigeria"'),
        ("antd", "Colours", ["Green", "Purple"], 'no option "Purple"'),
        ("antd", "Quantity", 500, "up to 99"),
        ("mui", "Origin", "Nigerria", '"Nigeria"'),
        ("mui", "City", "Limassol", '"Limerick"'),
        ("mui", "Discount", 63, "nearest step"),
        ("radix", "Country", ["Peru", "Niger"], "It holds one choice"),
        ("enhancers", "Stay", "2026-03-04", "holds a range"),
        ("enhancers", "Leave", ["2026-03-09", "2026-03-04"], "ends before it begins"),
        ("enhancers", "Due", ["2026-03-04", "2026-03-09"], "may hold only one date"),
        *(("twins", label, "Ann Lee", "2 options match") for label in ("Short", "Virtual", "Searched", "Material")),
        ("react-select", "City", "Limassol", '"Limerick"'),
    ],
)
def test_a_value_that_the_widget_cannot_hold_fails_and_changes_nothing(open_page, library, label, value, advice):
    hands = open_page(library)
    before = state_of(hands.tab)
    response = fill(hands, {label: value}).response
    assert response["status"] == "failed"
    assert advice in response["message"]
    assert state_of(hands.tab) == before


def test_a_slider_with_no_aria_is_a_failure_and_no_false_success(open_page):
    hands = open_page("jqueryui")
    assert not fill(hands, {"Discount": 65}).response["ok"]
    assert state_of(hands.tab)["Discount"] == 20


@pytest.mark.parametrize("library", ["antd", "mui", "radix", "bootstrap"])
def test_a_list_in_a_modal_is_set_or_refused_and_the_modal_stays_open(open_page, library):
    hands = open_page(f"{library}-modal")
    hands.click("button", "Add supplier")
    assert fill(hands, {"Country": "Atlantis"}).response["status"] == "failed"
    assert fill(hands, {"Country": "Niger", "Company": "Acme"}).response["ok"]
    assert state_of(hands.tab) == {"open": True, "Company": "Acme", "Country": "id:Niger"}


def test_django_admin_saves_what_was_filled_and_what_undo_restored(bundle, tmp_path, new_tab):
    values = {
        "City": "Valparaíso",
        "Markets": ["Niger", "Norway"],
        "Chosen categories": ["Cables", "Paint"],
        "Net 60": True,
        "Credit": 12.5,
        "Date": "2026-03-04",
        "Time": "14:30",
    }
    with admin_site(bundle, tmp_path) as admin:
        tab, before = new_tab(), admin.records()["suppliers"][0]

        def saved_after(undoes):
            hands = Hands(tab.open(f"{admin.url}/admin/shop/supplier/1/change/"))
            assert fill(hands, values).result["fields"]
            assert not undoes or hands.undo()["ok"]
            tab.page.get_by_role("button", name="Save", exact=True).click()
            expect(tab.page.get_by_text("was changed successfully")).to_be_visible()
            return admin.records()["suppliers"][0]

        assert saved_after(undoes=True) == before
        assert saved_after(undoes=False) == before | {
            "city": "Valparaíso",
            "markets": ["Niger", "Norway"],
            "categories": ["Cables", "Paint"],
            "terms": "60",
            "credit": "12.50",
            "audited": "2026-03-04T14:30:00Z",
        }
