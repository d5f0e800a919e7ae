"""Where the launcher is, what it says, and how it is worked."""

import pytest
from playwright.sync_api import expect

from tests.e2e.launcher.site import tag
from tests.support.accessibility import violations

BACKGROUND = "(node) => getComputedStyle(node).backgroundColor"


@pytest.mark.parametrize(("theme", "background"), [("light", "rgb(255, 255, 255)"), ("dark", "rgb(26, 26, 33)")])
def test_every_state_passes_axe_in_the_chosen_theme(shop, visit, theme, background):
    shop.held.add("/wasm-")
    shop.broken.add("/wasm-")
    visitor = visit(head=tag(f'data-theme="{theme}"'))
    visitor.page.emulate_media(color_scheme="light" if theme == "dark" else "dark")
    assert violations(visitor.page, "pagehand-launcher") == []
    visitor.launcher.click()
    visitor.page.keyboard.type("Hello\nagain")
    assert violations(visitor.page, "pagehand-launcher") == []
    shop.held.clear()
    visitor.host.get_by_role("button", name="Retry").wait_for()
    assert violations(visitor.page, "pagehand-launcher") == []
    visitor.tab.take_problems()
    shop.broken.clear()
    visitor.page.reload()
    assert violations(visitor.ready().page, "pagehand-launcher") == []
    assert [part.evaluate(BACKGROUND) for part in (visitor.window, visitor.root.locator("[part=surface]"))] == [
        background
    ] * 2


def test_corners_the_sheet_and_a_sites_own_styles(shop, visit):
    shop.held.add("/wasm-")
    styles = f'<link rel="stylesheet" href="{shop.file("site.css", "::part(launcher) {background: rgb(1, 2, 3)}")}">'
    for corner, expected in {
        "top-left": [True, True],
        "bottom-left": [True, False],
        "top-right": [False, True],
    }.items():
        box = visit(head=tag(f'data-corner="{corner}"')).launcher.bounding_box()
        assert [box["x"] == 20, box["y"] == 20] == expected
    visitor = visit(head=styles + tag('data-corner="middle" data-label="<i>Ask</i>"'))
    assert ["data-corner must be one of bottom-right" in problem for problem in visitor.tab.take_problems()] == [True]
    expect(visitor.launcher).to_have_text("<i>Ask</i>")
    assert visitor.launcher.evaluate(BACKGROUND) == "rgb(1, 2, 3)"
    visitor.launcher.click()
    assert visitor.window.bounding_box() == {"x": 780, "y": 100, "width": 400, "height": 640}
    visitor.page.set_viewport_size({"width": 390, "height": 720})
    assert visitor.window.bounding_box() == {"x": 0, "y": 108, "width": 390, "height": 612}


def test_the_keyboard_opens_and_closes_it_and_the_focus_returns(visit):
    visitor = visit('<form action="/nowhere"><button data-pagehand-open><b>Help</b></button></form>')
    keyboard, own = visitor.page.keyboard, visitor.page.get_by_role("button", name="Help")
    for opener in (own, visitor.launcher):
        keyboard.press("Tab")
        expect(opener).to_be_focused()
        keyboard.press("Enter")
        expect(visitor.ready().field).to_be_focused()
        keyboard.press("Escape")
        expect(visitor.window).to_be_hidden()
        expect(opener).to_be_focused()
    assert "nowhere" not in visitor.page.url


def test_configure_reaches_the_launcher_the_panel_and_the_page_actions(shop, visit, model):
    model.replies += [model.call("read_page"), "Gelesen."]
    script = """pagehand.configure({
        labels: {launcher: "Hilfe", close: "Zu", placeholder: "Frag mich"},
        headers: () => ({"X-CSRF": "token"}), pageActions: {private: ".salary"}})"""
    visitor = visit('<p>Public</p><p class="salary">90,000</p>', tag("data-page-actions"), script=script)
    expect(visitor.launcher).to_have_text("Hilfe")
    expect(visitor.open().field).to_have_attribute("placeholder", "Frag mich")
    visitor.ask("Lies")
    visitor.answered("Gelesen.")
    outline = model.requests[1].messages[-1].content
    assert ("Public" in outline, "90,000" in outline, "Frag mich" in outline) == (True, False, False)
    assert {headers.get(b"x-csrf") for path, headers in shop.requests if path.startswith("/assistant/")} == {b"token"}
    visitor.host.get_by_role("button", name="Zu", exact=True).click()


def test_it_returns_when_the_page_clears_its_document(visit):
    visitor = visit()
    visitor.js("document.documentElement.replaceChildren(document.head, document.body)")
    expect(visitor.launcher).to_be_visible()


def test_it_opens_and_takes_text_above_a_modal_before_and_after_python_starts(shop, visit, model):
    model.replies += [model.call("rename", to="Store"), "Renamed."]
    shop.held.add("/wasm-")
    visitor = visit("<dialog><input aria-label=Name></dialog>")
    visitor.js("document.querySelector('dialog').showModal()")
    visitor.launcher.click()
    visitor.page.keyboard.type("Rename it\n")
    shop.held.clear()
    visitor.button("Allow").click()
    visitor.answered("Renamed.")
    visitor.close.click()
    expect(visitor.window).to_be_hidden()
    assert visitor.js("return document.querySelector('dialog').open")
    visitor.js("document.querySelector('dialog').remove()")
    visitor.open().answered("Renamed.")


def test_escape_closes_the_window_and_leaves_the_pages_modal_open(visit):
    visitor = visit('<dialog id="edit"><input aria-label="Name"></dialog>')
    visitor.js("edit.showModal()")
    visitor.open().page.keyboard.press("Escape")
    expect(visitor.window).to_be_hidden()
    assert visitor.js("return edit.open")
