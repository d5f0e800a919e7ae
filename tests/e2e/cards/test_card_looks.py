"""Each kind of card passes axe-core, fits its width, and has buttons that can be pressed, at three sizes.

PAGEHAND_SCREENSHOTS names a folder for pictures, which are taken in both colour schemes.
"""

import pytest
from playwright.sync_api import expect

from tests.support.card_looks import check_looks

FORM = {
    "properties": {
        "day": {"type": "string", "format": "date", "title": "Delivery day"},
        "size": {"enum": ["S", "M", "L", "XL"], "title": "Size"},
        "wrap": {"type": "boolean", "title": "Wrap it", "description": "Costs 2 more"},
    }
}
KINDS = {
    "action": lambda desk: [("place_order", desk.order)],
    "calls": lambda desk: [("set_stock", {"item": item, "count": 12}) for item in ("Tea", "Mugs")],
    "fill": lambda desk: [desk.fill(desk.supplier)],
    "records": lambda desk: [desk.prices()],
    "click": lambda desk: [desk.click("Remove", 3)],
    "write": lambda desk: [desk.click("Closed")],
    "drag": lambda desk: [desk.drag()],
    "cell": lambda desk: [desk.cell()],
    "file": lambda desk: [desk.upload()],
    "job": lambda desk: [desk.job()],
    "choice": lambda desk: [("ask_user", {"question": "Which Sam do you mean?", "choices": ["Sam Lee", "Sam Roy"]})],
    "form": lambda desk: [("ask_user", {"question": "How shall it be sent?", "form": FORM})],
}


@pytest.fixture
def desk(desk):
    desk.chat.js("Object.assign(document.getElementById('chat').style, {height: '100dvh'})")
    return desk


@pytest.mark.parametrize("kind", KINDS)
def test_a_card(desk, kind):
    chat = desk.chat
    desk.calls(*KINDS[kind](desk))
    check_looks(chat.card, kind)
    if chat.button("Edit").count():
        desk.press("Edit")
        check_looks(chat.card, f"{kind}-edit")
        expect(chat.card.locator(":focus")).to_be_in_viewport()
        chat.page.keyboard.press("Escape")
    desk.press("Skip" if kind in ("choice", "form") else "Don't allow")
    chat.answered("Finished")


def test_a_submit_and_the_steps_that_it_leaves(desk):
    chat = desk.chat
    desk.calls(*KINDS["choice"](desk), desk.fill(desk.supplier), desk.click("Save"))
    desk.tab_to(chat.card.get_by_label("Sam Roy")).press("Space")
    desk.press("Answer")
    desk.press("Allow")
    expect(chat.card).to_contain_text('Click "Save" in the form "New supplier"?')
    check_looks(chat.card, "submit")
    desk.press("Decline with a reason")
    chat.page.keyboard.type("The country is wrong\n")
    chat.answered("Finished")
    desk.press("Undo")
    expect(chat.root.locator("[part=undone]")).to_be_visible()
    desk.tab_to(chat.root.locator("[part=step] summary").nth(1)).press("Enter")
    check_looks(chat.scroller, "steps")


def test_a_cards_table_opens_in_full_and_a_row_that_is_left_out_there_stays_out(desk):
    chat, (name, job) = desk.chat, desk.job()
    job["for_each"] = "SELECT 'Acme' AS Name, 1, 2, 3 UNION SELECT 'Baobab Paper', 4, 5, 6"
    desk.calls((name, job))
    desk.press("Open in full")
    dialog = chat.page.get_by_role("dialog", name="2 rows")
    check_looks(dialog, "table-in-full")
    dialog.get_by_label("Include row 1").uncheck()
    chat.page.keyboard.press("Escape")
    expect(chat.button("Open in full")).to_be_focused()
    check_looks(chat.card, "wide-table")
    desk.press("Allow 1 row")
    chat.answered("Finished")
    assert chat.js("return ran") == [{"item": "Baobab Paper", "count": 1}]


def test_the_confirm_dialog(desk):
    chat = desk.chat
    chat.js("void runtime.execute({name: 'place_order', args: arg}, {confirm: api.createDomConfirm()})", desk.order)
    dialog = chat.page.get_by_role("alertdialog")
    expect(dialog.locator(".prompt")).to_be_in_viewport()
    check_looks(dialog, "dialog")
    dialog.get_by_role("button", name="Edit").press("Enter")
    check_looks(dialog, "dialog-edit")
