"""The window docks beside the page, is resized, and remembers both. None of that needs Python."""

import pytest
from playwright.sync_api import expect

from tests.e2e.launcher.office import DESKTOP, UPRIGHT, WIDE, office_page, open_office
from tests.support.accessibility import violations

#: Notes the width of the page's content at each frame, from the first on.
NOTE_WIDTHS = """
window.widths = new Set();
(function note() { document.querySelector("main") && widths.add(document.querySelector("main").offsetWidth); requestAnimationFrame(note) })();
"""


@pytest.fixture
def office(shop, new_tab):
    shop.held.add("/wasm-")

    def open_window(body=WIDE, attributes=""):
        visitor = open_office(shop, new_tab(), DESKTOP, body, attributes)
        visitor.launcher.click()
        visitor.dock = visitor.host.locator("[part=dock]")
        visitor.dock.wait_for()
        return visitor

    return open_window


def comes_into_sight(visitor, element_id):
    visitor.page.wait_for_function(f"() => isInSight(document.getElementById('{element_id}'))")


def size(visitor):
    box = visitor.window.bounding_box()
    return box["width"], box["height"]


@pytest.mark.parametrize("corner", ["bottom-right", "top-left"])
def test_the_page_makes_room_for_the_dock_and_gets_it_back(office, corner):
    visitor = office(WIDE + "<header><button id=account>Account</button></header>", f"data-corner={corner}")
    markup = visitor.js("return document.documentElement.cloneNode().outerHTML + document.body.outerHTML")
    visitor.dock.press("Enter")
    assert visitor.window.bounding_box() == {"x": 880 * ("right" in corner), "y": 0, "width": 400, "height": 800}
    comes_into_sight(visitor, "account")
    assert not visitor.js("return isCovered(document.querySelector('header'))")
    visitor.js("scrollTo(9999, 0)")
    comes_into_sight(visitor, "last")
    assert visitor.js("return document.documentElement.cloneNode().outerHTML + document.body.outerHTML") == markup

    for opening, element_id, closing in [
        ("native.showModal()", "native", "native.close()"),
        ("sheet.hidden = false", "inSheet", "sheet.hidden = true"),
        ("centred.hidden = false", "centred", "centred.hidden = true"),
        ("drawer.className = 'open'", "drawer", "drawer.className = ''"),
    ]:
        visitor.js(opening)
        comes_into_sight(visitor, element_id)
        visitor.js(closing)
    visitor.page.wait_for_function("() => drawer.getBoundingClientRect().left >= 1280")

    visitor.close.click()
    left = "return [document.body.offsetWidth, document.documentElement.scrollWidth, document.getAnimations().length]"
    assert visitor.js(left) == [1280, 1512, 0]


def test_an_app_as_wide_as_the_window_is_narrowed_and_keeps_its_scroll_position(office):
    visitor = office(f"<div id=app>{WIDE}</div>", "data-dock")
    visitor.js("document.body.append(app); app.style.cssText = 'width: 100vw; overflow: auto'")
    comes_into_sight(visitor, "app")
    visitor.js("app.scrollLeft = 9999; app.className = 'busy'; native.showModal()")
    comes_into_sight(visitor, "native")
    assert visitor.js("return [isInSight(last), document.documentElement.scrollWidth]") == [True, 1280]


def test_it_is_resized_by_pointer_and_by_keyboard_within_limits(office):
    visitor = office()
    mouse, keyboard = visitor.page.mouse, visitor.page.keyboard
    mouse.move(863, 400)
    mouse.down()
    mouse.move(763, 300, steps=3)
    mouse.up()
    assert size(visitor) == (500, 640)

    visitor.field.focus()
    sizes = []
    for key in ("Tab", "ArrowLeft", "End", "Home", "ArrowRight", "Enter", "Tab", "ArrowDown"):
        keyboard.press(key)
        sizes.append(size(visitor))
    assert sizes == [(500, 640), (524, 640), (768, 640), (320, 640), (320, 640), (400, 640), (400, 640), (400, 616)]
    expect(visitor.host.get_by_role("separator", name="Height of the window")).to_have_attribute("aria-valuenow", "616")
    assert violations(visitor.page, "pagehand-launcher") == []


def test_the_next_page_has_its_room_from_its_first_frame_and_a_phone_has_no_dock(shop, office):
    visitor = office("<p>Text</p>")
    visitor.dock.click()
    visitor.host.get_by_role("separator").press("ArrowLeft")
    visitor.page.add_init_script(NOTE_WIDTHS)
    shop.held.clear()
    visitor.page.reload()
    visitor.ready()
    assert (visitor.js("return [...widths]"), size(visitor)) == ([1280 - 424], (424, 800))
    expect(visitor.dock).to_have_accessible_name("Float over the page")
    assert violations(visitor.page, "pagehand-launcher") == []

    visitor.page.set_viewport_size(UPRIGHT)
    expect(visitor.dock).to_be_hidden()
    assert (visitor.js("return document.body.offsetWidth"), size(visitor)) == (360, (360, 544))


def test_a_page_that_runs_right_to_left_has_the_dock_on_its_left(shop, new_tab):
    shop.held.add("/wasm-")
    path = office_page(shop, WIDE, "data-dock")
    shop.file(path[1:], (shop.root / path[1:]).read_text().replace('lang="en"', 'lang="ar" dir="rtl"'))
    (tab := new_tab()).page.set_viewport_size(DESKTOP)
    (visitor := shop.open(tab, path)).launcher.click()
    visitor.host.get_by_role("separator").press("ArrowRight")
    assert visitor.window.bounding_box() == {"x": 0, "y": 0, "width": 424, "height": 800}
    visitor.page.wait_for_function("() => (scrollTo(-9999, 0), isInSight(last))")
