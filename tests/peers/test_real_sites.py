"""Whole tasks with files on stock Wagtail and NiceGUI, and in libraries' widgets, judged by what each then holds."""

import re

import pytest

from tests.peers.programs import arrived_at, running_nicegui
from tests.support.assisted import Assisted
from tests.support.files import PDF, PNG
from tests.support.libraries import library_page
from tests.support.page_assistant import assistant_head
from tests.support.provider_server import ProviderServer
from tests.support.wagtail_site import wagtail_site

pytestmark = pytest.mark.peers


@pytest.fixture
def provider():
    with ProviderServer() as server:
        yield server


def test_a_wagtail_page_gets_a_sentence_an_image_and_a_new_order_and_is_saved_as_a_draft(
    bundle, tmp_path, provider, new_tab
):
    def done(outcome):
        assert outcome.response["status"] == "ok", outcome.response
        hands.read()
        return outcome

    with wagtail_site(bundle, tmp_path, assistant_head(provider)) as wagtail:
        first = wagtail.records()
        hands = Assisted(new_tab().open(wagtail.edit_url), provider)
        hands.attach({"Lighthouse.png": PNG})
        sentence = {"ref": hands.ref("textbox", "Intro"), "replace": "on weekdays", "value": "every day"}
        done(hands.call("fill_fields", {"fields": [sentence]}))

        done(hands.click("button", "Choose an image"))
        done(hands.click("tab", "Upload"))
        done(hands.fill({"File*": "Lighthouse.png"}))
        assert done(hands.click("button", "Upload")).card["preview"][-1]["after"] == "Lighthouse.png"

        assert 'textbox "Paragraph *"' in hands.outline
        move = {"ref": hands.ref("button", "Drag"), "to": hands.ref("button", "Drag", 1), "where": "after"}
        assert "Getting here" in done(hands.call("drag", move)).questions[0]
        assert "Getting here" in hands.click("button", "Delete", confirm=False, nth=1).questions[0]
        done(hands.click("button", "Save draft"))
        now = wagtail.records()

    heading, paragraph, image = first["live"]["body"]
    intro = first["live"]["intro"].replace("on weekdays", "every day")
    changes = {"intro": intro, "cover": now["latest_image"]["id"], "body": [paragraph, heading, image]}
    assert (now["draft"], now["live"]) == (first["live"] | changes, first["live"])
    assert (now["images"], now["latest_image"]["content"]) == ([*first["images"], "Lighthouse"], PNG.hex())


def test_a_nicegui_form_with_a_select_a_date_and_an_upload_is_sent_with_one_card(bundle, tmp_path, provider, new_tab):
    values = {"Kind": "Travel", "Day": "2031-05-17", "Receipt": "ticket.pdf"}
    steps = [
        *({"do": "fill", "target": {"name": name}, "value": value} for name, value in values.items()),
        {"do": "click", "target": {"name": "Send"}},
        {"do": "expect", "value": "was sent"},
    ]
    with running_nicegui(bundle, tmp_path, assistant_head(provider)) as address:
        hands = Assisted(new_tab().open(f"{address}/claim"), provider)
        hands.page.wait_for_function("window.did_handshake")
        hands.attach({"ticket.pdf": PDF})
        assert re.search(r'combobox "Kind" \S+\n.*button "Receipt" \[file] \S+ \S+\n', hands.read(), re.DOTALL)
        outcome = hands.call("run_steps", {"title": "Send the claim", "steps": steps})
        assert (outcome.response["status"], len(outcome.questions)) == ("ok", 1), str(outcome.response)
        files = {"ticket.pdf": ["application/pdf", PDF.hex()]}
        assert arrived_at(address) == [{"kind": "Travel", "day": "2031-05-17", "files": files}]


def test_the_upload_widgets_of_four_libraries_get_a_file(site, provider, new_tab):
    hands = Assisted(new_tab().open(library_page(site, "uploads", assistant_head(provider))), provider)
    hands.attach({"ticket.pdf": PDF})
    names = ["Contract", "Scans", "Invoice", "Photo", "Select a file"]
    assert re.findall(r'"(.*)" \[file]', hands.read()) == names, hands.outline
    outcome = hands.fill(dict.fromkeys(names, "ticket.pdf"))
    assert outcome.response["status"] == "ok", str(outcome.response)
    contents = hands.tab.js("return Promise.all(arg.map((name) => taken[name].text()))", names)
    assert contents == [PDF.decode()] * len(names)
