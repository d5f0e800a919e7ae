"""Whole turns on a stock Django admin, where most steps load another page."""

import pytest

from tests.e2e.page.hands import Hands, ref_in
from tests.support.admin_site import admin_site
from tests.support.page_assistant import assistant_head, latest_responses, questions_asked, send, wait_for_reply
from tests.support.provider_server import ProviderServer, chat_reply

pytestmark = pytest.mark.peers


def click(outline, role, name):
    return "click", {"ref": ref_in(outline, role, name)}


def fill(outline, values):
    return "fill_fields", {
        "fields": [{"ref": ref_in(outline, r"\w+", label), "value": value} for label, value in values.items()]
    }


def add_a_supplier(outlines):
    """Yields each call, and is sent its result. The first name is taken, so the server refuses it."""
    outline = (yield "read_page", {})["outline"]
    outline = (yield click(outline, "link", "Add supplier"))["outline"]
    yield fill(outline, {"Name:": "Acme", "City:": "Santiago"})
    outlines.append(outline := (yield click(outline, "button", "Save"))["outline"])
    yield fill(outline, {"Name:": "Dunmore"})
    outlines.append((yield click(outline, "button", "Save"))["outline"])


def test_a_saves_card_has_one_true_line_for_each_widget_and_inline_field(bundle, tmp_path, new_tab):
    def card_after(path, fields):
        hands = Hands((tab := new_tab()).open(f"{admin.url}/admin/shop/{path}/change/"))
        given = [{"ref": hands.ref(r"\w+", label, nth), "value": value} for label, nth, value in fields]
        assert hands.call("fill_fields", {"fields": given}).result, tab.problems
        card = hands.click("button", "Save", confirm=False).question
        return card["prompt"], [(row["label"], row["before"], row["after"]) for row in card["preview"]]

    with admin_site(bundle, tmp_path) as admin:
        fields = [("City:", 0, "Santiago"), ("Markets:", 0, ["Peru", "Chile"]), ("Net 60", 0, True)]
        assert card_after("supplier/1", fields)[1] == [
            ("City", "Oslo", "Santiago"),
            ("Markets", ["Peru"], ["Peru", "Chile"]),
            ("Terms", "Net 30", "Net 60"),
        ]
        assert card_after("city/3", [("Name", 0, "Acme Ltd"), ("Name", 2, "Dunmore"), ("Markets", 2, ["Peru"])]) == (
            'Click "Save"? This submits the form.',
            [
                ("Name (Acme)", "Acme", "Acme Ltd"),
                ("Markets (Suppliers, row 2)", [], ["Peru"]),
                ("Name (Suppliers, row 3)", "", "Dunmore"),
            ],
        )


def test_a_refused_save_shows_the_servers_errors_and_a_good_one_runs_once(bundle, tmp_path, new_tab):
    outlines = []
    plan = add_a_supplier(outlines)

    def model(request):
        [response] = latest_responses(request) or [{"result": None}]
        try:
            return chat_reply(calls=[plan.send(response["result"])], call_id=lambda _: f"call_{len(provider.requests)}")
        except StopIteration:
            return chat_reply("Added.")

    with ProviderServer() as provider, admin_site(bundle, tmp_path, assistant_head(provider)) as admin:
        provider.otherwise = model
        page = new_tab().page
        page.goto(f"{admin.url}/admin/shop/supplier/")
        send(page, "Add a supplier")
        wait_for_reply(page, "Added.")
        assert "Supplier with this Name already exists" in outlines[0]
        assert "was added successfully" in outlines[1]
        assert [question.split()[0] for question in questions_asked(page)] == ["Fill", "Click", "Fill", "Click"]
        assert [(each["name"], each["city"]) for each in admin.records()["suppliers"][3:]] == [("Dunmore", "Santiago")]
        token = page.locator("[name=csrfmiddlewaretoken]").first.input_value()
        assert token.encode() not in provider.requests[-1].body
