"""The window keeps off whatever is worked, asked about or pointed at, and on a phone it gives way to a bar."""

import pytest
from playwright.sync_api import expect

from pagehand.assistant import ModelError
from pagehand.testing import ScriptedModel
from tests.e2e.launcher.office import (
    BODY,
    DESKTOP,
    FIELDS,
    READ,
    SIDEWAYS,
    UPRIGHT,
    WAIT,
    WIDE,
    fill,
    job,
    office_page,
    on,
    open_office,
)
from tests.support.accessibility import violations

SHORTCUT = "Control+."
IS_RINGED = """(id) => {
    const ring = document.querySelector("pagehand-ring")?.shadowRoot.querySelector("[part=ring]").getBoundingClientRect();
    const box = document.getElementById(id).getBoundingClientRect();
    return ring && Math.abs(ring.top - box.top) + Math.abs(ring.right - box.right) < 2;
}"""


def send_by_keyboard(visitor, text):
    visitor.page.keyboard.press(SHORTCUT)
    expect(visitor.ready().field).to_be_focused()
    visitor.page.keyboard.type(f"{text}\n")


def press_by_keyboard(visitor, button, key="Shift+Tab", within=8):
    expect(button).to_be_visible()
    for _ in range(within):
        if button.evaluate("(node) => node.matches(':focus')"):
            return visitor.page.keyboard.press("Enter")
        visitor.page.keyboard.press(key)
    pytest.fail(f"It takes over {within} presses of {key}")


@pytest.mark.parametrize("size", [DESKTOP, UPRIGHT, SIDEWAYS], ids=["desktop", "upright", "sideways"])
def test_each_control_is_in_sight_while_it_is_asked_about_and_worked(shop, new_tab, model, size):
    model.replies += [READ, fill("Price"), fill("Town"), fill(*FIELDS[:2], *FIELDS[3:7], "Notes"), on("click", "Save")]
    model.replies.append("Saved.")
    visitor = open_office(shop, new_tab(), size)
    send_by_keyboard(visitor, "Fill it in")
    for name, element_id in (("Price", "Price"), ("Town", "Town"), ("Street", "Name"), ("Click", "save")):
        expect(visitor.card).to_contain_text(name)
        if element_id != "Name":  # That ring is around many fields.
            visitor.page.wait_for_function(IS_RINGED, arg=element_id)
        assert visitor.js("return isInSight(document.getElementById(arg))", element_id), name
        if name == "Town":
            assert violations(visitor.page, "pagehand-launcher, pagehand-ring") == []
        press_by_keyboard(visitor, visitor.card.locator("button.primary"))
    visitor.answered("Saved.")
    assert visitor.js("return worked") == dict.fromkeys([*FIELDS, "notes", "save"], True)
    expect(visitor.field).to_be_focused()
    expect(visitor.page.locator("pagehand-ring")).to_have_count(0)
    assert visitor.window.bounding_box()["height"] == {800: 640, 640: 544, 390: 382}[size["height"]]


@pytest.mark.parametrize(
    ("size", "name"),
    [(DESKTOP, "Price"), (UPRIGHT, "Country"), (SIDEWAYS, "Price")],
    ids=["desktop", "upright", "sideways"],
)
def test_what_is_pointed_at_stays_in_sight_beside_the_answer(shop, new_tab, model, size, name):
    model.replies += [READ, on("point_at", name, text="Change it here."), "There it is."]
    visitor = open_office(shop, new_tab(), size)
    home = visitor.open().window.bounding_box()
    visitor.ask("Where is it?")
    visitor.answered("There it is.")
    expect(visitor.replies.last).to_be_in_viewport()
    words = visitor.page.locator("pagehand-pointer [part=words]").element_handle()
    visitor.page.wait_for_function(f"(words) => isInSight(words) && isInSight({name})", arg=words)
    visitor.close.click()
    visitor.page.wait_for_function(f"(words) => isInSight(words) && isInSight({name})", arg=words)
    visitor.page.keyboard.press("Escape")
    assert visitor.open().window.bounding_box() == home


def test_a_docked_window_stays_put_and_the_page_scrolls_its_last_column_clear(shop, new_tab, model):
    model.replies += [READ, fill("Total"), WAIT, "Done."]
    visitor = open_office(shop, new_tab(), DESKTOP, WIDE.replace(">Last<", "><input id=Total aria-label=Total><"))
    visitor.open().ask("Fill it in")
    expect(visitor.card).to_be_visible()
    visitor.host.get_by_role("button", name="Dock beside the page").click()
    visitor.page.wait_for_function("() => isInSight(Total)")
    visitor.button("Allow").click()
    visitor.page.wait_for_function("() => window.release")
    assert visitor.page.locator("pagehand-overlay [part=frame]").bounding_box()["width"] == 880
    visitor.js("release()")
    visitor.answered("Done.")
    assert visitor.js("return worked") == {"Total": True}
    assert visitor.window.bounding_box() == {"x": 880, "y": 0, "width": 400, "height": 800}


def test_a_phone_has_a_bar_with_stop_which_follows_the_turn_to_the_next_page(shop, new_tab, model):
    model.replies += [WAIT, ScriptedModel.call("go", to=office_page(shop)), WAIT]
    visitor = open_office(shop, new_tab(), UPRIGHT)
    send_by_keyboard(visitor, "Check it")
    expect(visitor.bar).to_contain_text("Check the stock")
    expect(visitor.window).to_be_hidden()
    expect(visitor.page.get_by_role("button", name="Stop")).to_have_count(1)
    assert violations(visitor.page, "pagehand-launcher") == []

    shop.held.add("/wasm-")
    visitor.js("await caches.delete('pagehand-files/1'); release()")
    expect(visitor.bar).to_contain_text("Working")
    visitor.page.wait_for_function("() => !window.release")
    expect(visitor.window).to_be_hidden()
    visitor.bar.get_by_role("button", name="Stop").click()
    shop.held.clear()
    visitor.ready().idle()
    expect(visitor.bar).to_be_hidden()


def test_typing_brings_the_window_back_and_no_key_reaches_the_page(shop, new_tab, model):
    model.replies += [WAIT, WAIT]
    visitor = open_office(shop, new_tab(), UPRIGHT)
    visitor.js("document.addEventListener('keydown', ({key}) => key.length === 1 && (window.heard = key))")
    send_by_keyboard(visitor, "Check it")
    expect(visitor.bar.get_by_role("button", name="Show the conversation")).to_be_focused()
    visitor.page.keyboard.type("and then")
    expect(visitor.field).to_have_value("and then")
    visitor.field.fill("")
    visitor.js("release()")
    visitor.expect_steps("ok", "running")
    expect(visitor.window).to_be_visible()
    assert visitor.js("return window.heard") is None


def test_the_bar_pauses_and_stops_a_job_by_keyboard(shop, new_tab, model):
    model.replies.append(job(3))
    visitor = open_office(shop, new_tab(), SIDEWAYS)
    send_by_keyboard(visitor, "Enter them")
    press_by_keyboard(visitor, visitor.button("Allow 3 rows"))
    expect(visitor.bar).to_contain_text("Row 1 of 3")
    visitor.page.wait_for_function("() => window.release")
    press_by_keyboard(visitor, visitor.bar.get_by_role("button", name="Pause"), "Tab")
    visitor.js("release(); delete window.release")
    expect(visitor.card).to_contain_text("The job is paused.")
    press_by_keyboard(visitor, visitor.button("Go on"))
    visitor.page.wait_for_function("() => window.release")
    press_by_keyboard(visitor, visitor.bar.get_by_role("button", name="Stop"), "Tab")
    visitor.js("release()")  # A job finishes the step that it is in.
    visitor.ready().idle()
    assert visitor.js("return [Name.value, worked]") == ["Item 1", {"Name": True, "Price": True}]


def test_the_window_does_not_dart_to_and_fro_between_a_jobs_fields(shop, new_tab, model):
    model.replies += [job(3), "Entered."]
    visitor = open_office(shop, new_tab(), DESKTOP)
    visitor.open().ask("Enter them")
    visitor.js("document.querySelector('main').style.marginTop = '60px'; window.places = []")
    visitor.js(
        "oninput = () => places.push(JSON.stringify(arg.getBoundingClientRect()))", visitor.window.element_handle()
    )
    visitor.button("Allow 3 rows").click()
    for _ in range(3):
        visitor.page.wait_for_function("() => window.release")
        visitor.js("release(); delete window.release")
    visitor.answered("Entered.")
    assert visitor.js("return [places.length, new Set(places.slice(1)).size, worked]") == [
        6,
        1,
        {"Name": True, "Price": True},
    ]


def test_the_shortcut_reaches_the_field_from_a_frame_and_from_the_history_and_goes_back(shop, new_tab):
    frame = shop.file("frame.html", "<!doctype html><input aria-label=Inner>")
    visitor = open_office(shop, new_tab(), DESKTOP, f'<iframe title="Editor" src="{frame}"></iframe>{BODY}')
    expect(visitor.launcher).to_have_attribute("title", "Ctrl+.")
    keyboard = visitor.page.keyboard
    for start in (visitor.page.frame_locator("iframe").get_by_label("Inner"), visitor.page.get_by_label("Town")):
        start.click()
        keyboard.press(SHORTCUT)
        expect(visitor.ready().field).to_be_focused()
        keyboard.press(SHORTCUT)
        keyboard.type("a.")
        expect(start).to_have_value("a.")
    expect(visitor.root.locator("kbd")).to_have_text("Ctrl+.")
    visitor.button("Past conversations").click()
    expect(visitor.field).to_be_hidden()
    keyboard.press(SHORTCUT)
    expect(visitor.field).to_be_focused()


def test_a_failure_while_closed_shows_on_the_button_until_the_window_is_opened(shop, visit, model):
    model.replies.append(ModelError("No credit.", retryable=False))
    shop.held.add("/turns")
    visitor = visit().open()
    visitor.say("Go")
    expect(visitor.button("Stop")).to_be_visible()
    visitor.close.click()
    shop.held.clear()
    expect(visitor.launcher).to_have_text("Did not finish")
    shop.requests.clear()
    visitor.page.reload()
    expect(visitor.launcher).to_have_text("Did not finish")
    expect(visitor.launcher.locator("[part=badge]")).to_be_visible()
    assert (violations(visitor.page, "pagehand-launcher"), shop.assets()) == ([], set())

    expect(visitor.open().error).to_contain_text("No credit.")
    visitor.close.click()
    expect(visitor.launcher).to_have_text("Assistant")
