"""Every part of the chat in one conversation, by keyboard alone. PAGEHAND_SCREENSHOTS names a folder for pictures."""

import os

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.files import CSV
from tests.support.provider_server import chat_chunk, chat_reply

FORM = {
    "type": "object",
    "properties": {"team": {"enum": ["Sales", "Support"]}, "seats": {"type": "integer", "minimum": 1}},
    "required": ["team", "seats"],
}
HAS_FOCUS = "(node) => node.getRootNode().activeElement === node"
IS_IN_SIGHT = """(node) => {
    const {x, y, width, height} = node.getClientRects()[0];
    return node.contains(node.getRootNode().elementFromPoint(x + width / 2, y + height / 2));
}"""


# The second is a laptop's window at 200% zoom.
@pytest.mark.parametrize(("width", "height", "scheme"), [(360, 640, "dark"), (640, 360, "light")])
def test_each_part_can_be_reached_seen_and_used(panel_page, provider, width, height, scheme):
    chat = panel_page()
    page, keyboard = chat.page, chat.page.keyboard
    page.on("filechooser", lambda _: None)  # Playwright needs a moment before it catches one.
    page.set_viewport_size({"width": width, "height": height})
    page.emulate_media(color_scheme=scheme)
    chat.js("""document.getElementById("chat").style.height = "100vh";
        runtime.register([{name: "look", run: () => 1}], {suggestions: ["Rename this page", "What is here?"]})""")
    chat.mount("askUser: true")
    answer = chat_reply("It is **Plans** now.\n\n```\nrename --back\n```")
    answer.chunks.insert(0, chat_chunk({"reasoning_content": "The user changed the title that I offered."}))
    provider.queue(
        chat_reply(calls=[("ask_user", {"question": "Who is it for?", "form": FORM})]),
        chat_reply(calls=[("rename", {"to": "Notes"})]),
        answer,
    )

    def reach(control):
        expect(control).to_be_attached()
        found = control.element_handle()  # Finding it by its role again at each Tab would be most of this test's work.
        for _ in range(40):
            if found.evaluate(HAS_FOCUS):
                chat.frames()
                assert control.evaluate(IS_IN_SIGHT)
                return keyboard
            keyboard.press("Tab")
        pytest.fail(f"Tab does not reach {control}")

    def check(state):
        chat.frames()
        if folder := os.environ.get("PAGEHAND_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/chat-{width}-{state}.png")
        if scheme == "dark":  # test_panel_looks.py checks the light colours, and the markup is the same.
            assert violations(page, "pagehand-assistant") == []
        assert chat.scroller.evaluate("(node) => node.scrollWidth - node.clientWidth") == 0

    reach(chat.button("Attach a file"))
    with page.expect_file_chooser() as chooser:
        keyboard.press("Enter")
    chooser.value.set_files({"name": "endpoints.csv", "mimeType": "text/csv", "buffer": CSV.encode()})
    reach(chat.button("Remove endpoints.csv"))
    check("1-attached")
    reach(chat.button("Rename this page")).press("Enter")

    reach(chat.card.get_by_role("radio", name="Sales")).press("Space")
    reach(chat.card.get_by_label("seats")).type("0\n")
    check("2-form")
    keyboard.press("ControlOrMeta+a")
    keyboard.type("4\n")

    reach(chat.button("Edit")).press("Enter")
    keyboard.press("ControlOrMeta+a")
    keyboard.type("Plans")
    check("3-edit")
    keyboard.press("Enter")
    expect(chat.card).to_contain_text("Rename it to Plans?")
    reach(chat.button("Allow")).press("Enter")
    chat.answered("It is Plans now")

    reach(chat.root.locator(".steps summary").last).press("Enter")
    expect(chat.root.locator(".steps li").last).to_contain_text("Duration")
    expect(chat.root.locator(".steps li").last).not_to_contain_text("The user edited")
    check("4-step")
    reach(chat.root.locator(".reasoning summary")).press("Enter")
    expect(chat.root.get_by_text("The user changed the title")).to_be_visible()
    reach(chat.root.locator("[part~=copy]").first)
    thumb = chat.root.locator("[part~=rating]").first
    reach(thumb).press("Enter")
    expect(thumb).to_have_attribute("aria-pressed", "true")
    check("5-reply")
    reach(chat.button("Undo")).press("Enter")
    expect(chat.root.get_by_role("status").filter(has_text="Undid 1 change.")).to_be_attached()

    reach(chat.button("Past conversations")).press("Enter")
    reach(chat.root.get_by_role("searchbox")).type("rename")
    reach(chat.root.get_by_role("button", name="Rename: ")).press("Enter")
    check("6-history")
