"""Cards that take more than a yes or a no, and ratings, against a real server."""

import os

from playwright.sync_api import expect

from pagehand.testing import ScriptedModel
from tests.support.accessibility import violations

call = ScriptedModel.call
FORM = {
    "properties": {
        "name": {"type": "string", "title": "Name", "minLength": 3},
        "count": {"type": "integer", "title": "How many", "minimum": 1},
        "urgent": {"type": "boolean", "title": "Urgent"},
        "days": {"type": "array", "title": "Days", "items": {"enum": ["Mon", "Tue"]}},
        "note": {"type": "string", "title": "Note", "description": "For the <b>driver</b>"},
    },
    "required": ["name", "count"],
}


def check_looks(chat, name):
    if folder := os.environ.get("PAGEHAND_SCREENSHOTS"):
        chat.root.screenshot(path=f"{folder}/{name}.png")
    assert violations(chat.page, "pagehand-assistant") == []
    assert chat.scroller.evaluate("(node) => node.scrollWidth - node.clientWidth") == 0


def test_the_models_questions_are_answered_by_keyboard_and_survive_a_reload(shop, chat):
    shop.script(
        call("ask_user", question="Which Sam?", choices=["Sam Lee", "Sam Roy"]),
        call("ask_user", question="What to order?", form=FORM),
        call("ask_user", question="Anything else?"),
        "Ordered",
    )
    chat.page.emulate_media(color_scheme="dark")
    chat.ask("Order for Sam")
    expect(chat.card).to_contain_text("Which Sam?")
    chat.reload().card.get_by_label("Sam Roy").press("Space")
    check_looks(chat, "choice")
    chat.page.keyboard.press("Enter")

    chat.card.get_by_label("Name").fill("Al")
    chat.card.get_by_label("How many").fill("2")
    chat.card.get_by_label("Tue").press("Space")
    chat.page.keyboard.press("Enter")
    expect(chat.card.locator(".problem")).to_contain_text("Name: ")
    check_looks(chat, "form")
    chat.card.get_by_label("Name").fill("Tea")
    chat.js("document.querySelector('dialog').showModal()")
    chat.card.get_by_role("button", name="Answer", include_hidden=True).dispatch_event("click")

    above_modal = chat.page.locator("pagehand-confirm")
    above_modal.get_by_label("Your answer").fill("No")
    chat.page.keyboard.press("Enter")
    expect(chat.replies).to_have_text("Ordered")
    expect(above_modal).to_have_count(0)
    results = [message.content for message in shop.model.requests[-1].messages if message.role == "tool"]
    wanted = ['{"answer":"Sam Roy"}', '{"name":"Tea","count":2,"urgent":false,"days":["Tue"]}', '{"answer":"No"}']
    assert [answer in result for answer, result in zip(wanted, results, strict=True)] == [True] * 3, results
    said = ["You: Sam Roy", "You: NameTeaHow many2UrgentNoDaysTue", "You: No"]
    expect(chat.reload().root.locator("[part=answer]")).to_have_text(said)


def test_edited_arguments_are_checked_asked_again_and_run(shop, chat):
    shop.script(call("restock", item="Tea", count=2, labels={"a": 1}), "Restocked")
    chat.ask("Restock")
    chat.button("Edit").press("Enter")
    expect(chat.card.get_by_label("Item")).to_be_focused()
    chat.card.get_by_label("Count").fill("2.5")
    chat.page.keyboard.press("Enter")
    expect(chat.card.locator(".problem")).to_contain_text("Count: ")
    check_looks(chat, "edit")
    chat.card.get_by_role("spinbutton", name="Labels: A").fill("2")
    chat.card.get_by_label("Count").fill("5")
    chat.page.keyboard.press("Enter")
    expect(chat.card).to_contain_text("Restock 5?")
    assert shop.restocked == []
    chat.button("Allow").click()
    chat.answered("Restocked")
    assert shop.restocked == [("Tea", 5, {"a": 2})]


def test_a_rating_reaches_the_host_and_can_be_taken_back(shop, chat):
    shop.script("Hello")
    chat.ask("Hi")
    for name, pressed in (
        ("Good reply", "true"),
        ("Bad reply", "true"),
        ("Bad reply", "false"),
        ("Good reply", "true"),
    ):
        chat.button(name).press("Enter")
        expect(chat.button(name)).to_have_attribute("aria-pressed", pressed)
    assert chat.js("return ratings") == ["up", "down", None, "up"]
    expect(chat.reload().button("Good reply")).to_have_attribute("aria-pressed", "true")
    expect(chat.button("Bad reply")).to_have_attribute("aria-pressed", "false")
    check_looks(chat, "rating")


def test_an_undo_that_belongs_to_another_page_leads_there(shop, chat):
    shop.script(call("pin"), "Pinned")
    chat.ask("Pin it")
    chat.answered("Pinned")
    chat.visit("/stock").button("Undo").click()
    expect(chat.root.get_by_role("status")).to_contain_text("only be undone on the page where it was done")
    chat.root.get_by_role("link", name="Go to /orders to undo this.").click()
    chat.page.wait_for_url("**/orders")
    chat.button("Undo").click()
    chat.expect_steps("undone")
    assert chat.ran() == ["unpin"]
