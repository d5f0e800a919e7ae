"""Cards are read, edited and answered by keyboard alone, and come back after a reload."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.page_assistant import latest_responses
from tests.support.provider_server import chat_reply


def retype(desk, label, text):
    keyboard = desk.tab_to(desk.chat.card.get_by_label(label))
    keyboard.press("ControlOrMeta+a")
    keyboard.type(text)
    return keyboard


def kinds(chat):
    return chat.card.locator("input, select, textarea").evaluate_all("(all) => all.map((each) => each.type)")


def test_a_fill_is_edited_in_fields_of_the_pages_own_labels_and_kinds(desk):
    chat = desk.chat
    desk.calls(desk.fill(desk.supplier))
    expect(chat.card.locator(".change").nth(3)).to_have_text("PreferredBefore: NoAfter: Yes")
    expect(chat.card.locator(".change").nth(4)).to_have_text("CountryBefore: ChooseAfter: Chile")
    expect(chat.card).not_to_contain_text(re.compile(r"[{}]|\be\d+\b|true|false"))
    desk.press("Edit")
    assert kinds(chat) == ["text", "number", "date", "checkbox", "select-one", "checkbox", "checkbox", "textarea"]
    retype(desk, "Staff", "0\n")
    expect(chat.card.locator(".problem")).to_contain_text("Staff: ")
    retype(desk, "Staff", "30")
    desk.tab_to(chat.card.get_by_label("Preferred")).press("Space")
    desk.tab_to(chat.card.get_by_label("Country")).press("ArrowDown")
    desk.tab_to(chat.card.get_by_label("Europe")).press("Space")
    desk.press("Review the change")
    expect(chat.card.locator(".change").nth(3)).to_have_text("PreferredNono change")
    expect(chat.card).to_be_focused()

    desk.reload()
    desk.press("Allow")
    chat.answered("Finished")
    values = chat.js("return [...new FormData(supplier).values()]")
    assert values == ["Fjord Timber", "30", "2024-05-17", "Kenya", "Asia", "Europe", "Call first"]
    assert latest_responses(desk.provider.requests[-1])[0]["arguments"]["fields"][1]["value"] == 30
    step = chat.root.locator("[part=step]")
    desk.tab_to(step.locator("summary")).press("Enter")
    expect(step).to_contain_text("Fill in 7 fields done edited by youCompanyFjord TimberStaff30")
    expect(step).not_to_contain_text(re.compile(r"[{}]|\be\d+\b|true|false"))


def test_arguments_of_any_shape_are_read_in_words_and_edited_in_real_fields(desk):
    chat = desk.chat
    desk.calls(("place_order", desk.order))
    expect(chat.card.locator(".prompt")).to_have_text("Place order")
    expect(chat.card.locator("details")).to_contain_text("Reference1042Due on2031-05-17")
    expect(chat.card.locator("tbody tr")).to_have_text(["1Tea2", "2Mugs6"])
    desk.press("Edit")
    assert kinds(chat) == [
        *("text", "date", "datetime-local", "checkbox", "select-one", "textarea"),
        *("text", "number", "text", "number"),
    ]
    retype(desk, "Reference", "A-7")
    chat.card.get_by_label("Pick up").fill("2031-05-16T10:00")
    retype(desk, "Tags", "tea\ngift")
    chat.card.get_by_role("group", name="Lines, no. 2").get_by_label("Count").fill("")
    desk.press("Review the change")
    desk.press("Allow")
    chat.answered("Finished")
    edits = {"reference": "A-7", "pickUp": "2031-05-16T10:00:00+02:00", "tags": ["tea", "gift"]}
    assert chat.js("return ran") == [desk.order | edits | {"lines": [{"item": "Tea", "count": 2}, {"item": "Mugs"}]}]
    chat.root.locator("[part=step] summary").click()
    expect(chat.root.locator("[part=step]")).to_contain_text("ResultOrder number7Is paidNo")
    expect(chat.root.locator("[part=step]")).not_to_contain_text(re.compile(r"[{}_]|true|false"))


def test_the_last_of_five_calls_is_edited_and_a_refusal_gives_its_cause(desk):
    chat, items = desk.chat, ["Tea", "Mugs", "Pots", "Cups", "Trays"]
    desk.calls(*(("set_stock", {"item": item, "count": 1}) for item in items))
    expect(chat.card.locator("[part=preview] tbody th")).to_have_text(items)
    expect(chat.card.locator("details tbody tr")).to_have_count(5)
    desk.press("Edit")
    count = chat.card.get_by_role("group", name="Count Trays").get_by_role("spinbutton")
    desk.tab_to(count).type("100\n")
    expect(chat.card.locator(".problem")).to_have_text("Count Trays: The shelf holds only 99")
    chat.page.keyboard.press("Backspace")
    chat.page.keyboard.press("Enter")
    expect(chat.card.locator("[part=preview] tbody tr").last).to_have_text("TraysBefore: 0After: 10")
    desk.press("Allow")
    chat.answered("Finished")
    assert [each["count"] for each in chat.js("return ran")] == [1, 1, 1, 1, 10]


def test_a_jobs_fixed_values_are_edited_and_its_rows_stay_left_out_also_after_a_reload(desk):
    chat = desk.chat
    desk.calls(desk.job())
    desk.tab_to(chat.card.get_by_label("Include row 2")).press("Space")
    desk.press("Edit")
    retype(desk, "Staff", "8")
    retype(desk, "Count", "5\n")
    expect(chat.card.locator(".job-steps")).to_contain_text("Set “Staff” to 8")
    desk.reload()
    expect(chat.card.get_by_label("Include row 2")).not_to_be_checked()
    desk.press("Allow 2 rows")
    chat.answered("Finished")
    assert chat.js("return ran") == [{"item": "Acme", "count": 5}, {"item": "Cedar", "count": 5}]
    assert chat.js("return supplier.staff.value") == "8"


def test_a_file_is_exchanged_for_another_that_was_attached(desk):
    chat = desk.chat
    desk.calls(desk.upload(), ("point_at", {"ref": desk.ref("Save"), "text": "Now save it"}))
    desk.press("Edit")
    expect(chat.card.get_by_role("radio", name="draft.txt")).to_be_focused()
    chat.page.keyboard.press("ArrowDown")
    chat.page.keyboard.press("Enter")
    expect(chat.card.locator(".prompt")).to_contain_text('your file "signed.txt"')
    desk.press("Allow")
    chat.answered("Finished")
    assert chat.js("return contract.files[0].name") == "signed.txt"
    step = chat.root.locator("[part=step]").last
    step.locator("summary").click()
    expect(step).to_contain_text('Show where "Save" is doneAssistantNow save it')


def test_a_card_above_the_pages_modal_can_be_edited_too(desk):
    chat = desk.chat
    desk.provider.queue(chat_reply(calls=[("set_stock", {"item": "Tea", "count": 1})]), chat_reply("Finished"))
    chat.js("modal.showModal(); await panel.send('Do it')")
    dialog = chat.page.get_by_role("alertdialog")
    dialog.get_by_role("button", name="Edit").press("Enter")
    dialog.get_by_label("Count").fill("100")
    chat.page.keyboard.press("Enter")
    expect(dialog.locator(".problem")).to_have_text("The shelf holds only 99")
    dialog.get_by_label("Count").fill("9")
    chat.page.keyboard.press("Enter")
    dialog.get_by_role("button", name="Allow", exact=True).press("Enter")
    expect(dialog).to_have_count(0)
    chat.page.wait_for_function("() => ran.length")
    assert chat.js("modal.close(); return ran") == [{"item": "Tea", "count": 9}]
    chat.answered("Finished")


def test_a_grids_cell_is_named_on_its_card_and_in_its_step_and_its_edit_outlives_a_reload(desk):
    chat = desk.chat
    desk.calls(desk.cell())
    desk.press("Edit")
    retype(desk, "Nut: Stock", "9\n")
    expect(chat.card.locator("[part=preview]")).to_have_text("NutStockBefore: 7After: 9")
    desk.reload()
    desk.press("Allow")
    chat.answered("Finished")
    chat.root.locator("[part=step] summary").click()
    expect(chat.root.locator("[part=step-details]")).to_contain_text("Nut: Stock9")


def test_a_drags_card_comes_back_after_a_reload(desk):
    desk.calls(desk.drag())
    expect(desk.chat.card).to_be_visible()
    desk.reload()
    expect(desk.chat.card.locator(".prompt")).to_have_text('Move "Ship" to just before "Pack"?')
    desk.press("Don't allow")
    desk.chat.answered("Finished")


def test_a_clicks_card_comes_back_after_a_reload_for_its_own_row_and_so_does_the_next_calls(desk):
    chat = desk.chat
    desk.calls(desk.click("Remove", 2), desk.click("Remove", 4))
    expect(chat.card).to_contain_text("Rooibos")
    expect(chat.card.get_by_role("button")).to_have_text(["Decline with a reason", "Don't allow", "Allow"])
    for script in ("row0.remove()", "row2.parentNode.append(row2)"):
        desk.reload(script)
        expect(chat.card).to_contain_text("Rooibos")
    desk.press("Allow")
    expect(chat.card).to_contain_text("Mate")
    desk.press("Allow")
    chat.answered("Finished")
    assert chat.js("return [ran, sessionStorage['pagehand:refs'] ?? null]") == [[2, 4], None]


@pytest.mark.parametrize("reloads", [False, True])
def test_nobody_is_blamed_for_a_row_that_the_user_has_removed(desk, reloads):
    chat = desk.chat
    desk.calls(desk.click("Remove", 2))
    expect(chat.card).to_contain_text("Rooibos")
    if reloads:
        desk.reload("row2.remove()")
    else:
        chat.js("row2.remove()")
        desk.press("Allow")
    chat.answered("Finished")
    step = chat.root.locator("[part=step]")
    expect(step).to_have_text('Click "Remove" skipped, as the page changed')
    step.locator("summary").click()
    expect(step).to_contain_text("Nothing more is recorded.")
    expect(step).not_to_contain_text(re.compile(r"\be\d+\b|\bref\b|_"))
    assert chat.js("return ran") == []
