"""A panel in a site's own container can be reached by keyboard from anywhere, too."""

import pytest
from playwright.sync_api import Error, expect

FORM = "<input aria-label=Name>"


def test_a_site_chooses_the_keys_and_they_lead_there_and_back(panel_page):
    chat = panel_page(FORM).mount("shortcut: 'Alt+K'")
    name, keyboard = chat.page.get_by_label("Name"), chat.page.keyboard
    expect(chat.input).to_have_attribute("aria-keyshortcuts", "Alt+K")
    name.focus()
    for keys, focused in (("Control+.", name), ("Alt+Shift+K", name), ("Alt+k", chat.input), ("Alt+k", name)):
        keyboard.press(keys)
        expect(focused).to_be_focused()
    # On a Mac these keys make a sign, and on a Russian layout another letter.
    name.dispatch_event("keydown", {"key": "˚", "code": "KeyK", "altKey": True})
    expect(chat.input).to_be_focused()


@pytest.mark.parametrize(
    ("options", "then"), [("shortcut: ''", ""), ("", "panel.element.hidden = true"), ("", "panel.dispose()")]
)
def test_the_keys_are_the_pages_if_there_is_no_shortcut_or_no_panel_on_show(panel_page, options, then):
    chat = panel_page(FORM).mount(options)
    chat.js(f"{then}; window.heard = []; document.body.onkeydown = (event) => heard.push(event.key)")
    chat.page.get_by_label("Name").press("Control+.")
    assert chat.js("return heard") == ["Control", "."]


@pytest.mark.parametrize("keys", ["k", "Shift+K", "Ctrl+K"])
def test_keys_that_would_type_or_never_come_are_refused(panel_page, keys):
    with pytest.raises(Error, match="The shortcut must be keys such as"):
        panel_page().mount(f"shortcut: '{keys}'")
