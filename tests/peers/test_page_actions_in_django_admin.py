"""Whole turns on a stock Django admin, where most steps load another page."""

import pytest

from tests.e2e.page.hands import ref_in
from tests.support.admin_site import admin_site
from tests.support.page_assistant import assistant_head, latest_responses, questions_asked, send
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
        page.wait_for_function("window.assistant?.getState?.().messages.at(-1)?.content === 'Added.'", timeout=120_000)
        assert "Supplier with this Name already exists" in outlines[0]
        assert "was added successfully" in outlines[1]
        assert [question.split()[0] for question in questions_asked(page)] == ["Fill", "Click", "Fill", "Click"]
        assert [(each["name"], each["city"]) for each in admin.records()["suppliers"][3:]] == [("Dunmore", "Santiago")]
        token = page.locator("[name=csrfmiddlewaretoken]").first.input_value()
        assert token.encode() not in provider.requests[-1].body
