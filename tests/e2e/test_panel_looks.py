"""Each state of the panel passes axe-core and fits its width. PAGEHAND_SCREENSHOTS names a folder for pictures."""

import os

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.provider_server import chat_reply, error_reply

REPLY = """## Renamed

The title is now **{to}**. See [the guide](https://example.com/guide), or run `rename --back`.

- First point
- [x] Second point

| Page | Title |
|---|---|
| Home | {to} |

```
a_very_long_line_of_code = "which is wider than the panel, and must scroll by itself"
```"""
ARABIC = "تم تغيير العنوان إلى **{to}**.\n\n- النقطة الأولى\n- النقطة الثانية مع `code`"


@pytest.mark.parametrize(
    ("scheme", "direction", "request_text", "title", "reply"),
    [
        ("light", "ltr", "Rename this page", "Plans", REPLY),
        ("dark", "ltr", "Rename this page", "https://example.com/" + "long" * 20, REPLY),
        ("light", "rtl", "غيّر عنوان الصفحة", "الخطط", ARABIC),
    ],
    ids=["light", "dark", "rtl"],
)
def test_every_state_at_360_px(panel_page, provider, scheme, direction, request_text, title, reply):
    chat = panel_page(direction=direction)
    chat.page.set_viewport_size({"width": 360, "height": 520})
    chat.page.emulate_media(color_scheme=scheme)
    provider.queue(chat_reply(calls=[("rename", {"to": title})]), chat_reply(reply.format(to=title)), error_reply(400))

    def check(state, shown):
        expect(shown).to_be_visible()
        chat.frames()
        if folder := os.environ.get("PAGEHAND_SCREENSHOTS"):
            chat.page.screenshot(path=f"{folder}/{scheme}-{direction}-{state}.png")
        assert violations(chat.page, "pagehand-assistant") == []
        assert chat.scroller.evaluate("(node) => node.scrollWidth - node.clientWidth") == 0
        assert chat.js("return document.documentElement.scrollWidth") == 360

    check("1-empty", chat.mount().root.get_by_text("Ask for something"))
    chat.ask(request_text)
    check("2-question", chat.card)
    approve, decline = (chat.button(name).bounding_box()["x"] for name in ("Allow", "Don't allow"))
    assert (approve < decline) is (direction == "rtl")
    chat.button("Decline with a reason").click()
    expect(chat.button("Back")).to_be_visible()
    chat.button("New conversation").click()
    check("2-reason-and-leaving", chat.button("Stay"))
    chat.button("Stay").click()
    chat.button("Back").click()
    chat.button("Allow").click()
    chat.root.locator(".steps summary").click()
    check("3-answered", chat.button("Undo"))
    chat.button("Undo").click()
    expect(chat.root.get_by_role("status")).to_have_text("Undid 1 change.")
    chat.ask(request_text)
    check("4-failed", chat.root.locator(".card.error"))
    chat.button("Past conversations").click()
    check("5-history", chat.root.locator(".choose"))
    assert all("400" in problem for problem in chat.tab.take_problems())


# The last two are a laptop and a phone on its side, each at 200% zoom.
SIZES = [(390, 720), (844, 390), (600, 380), (422, 195)]
IS_UNCOVERED = """(node) => {
    const {x, y, width, height} = node.getClientRects()[0];
    return node.contains(node.getRootNode().elementFromPoint(x + width / 2, y + Math.min(height / 2, 8)));
}"""


def test_a_question_can_be_read_and_answered_at_any_size(panel_page, provider):
    chat = panel_page()
    chat.js("Object.assign(document.getElementById('chat').style, {height: '55vh', width: '100%'})")
    chat.mount("composer: 'A hint of the host, which takes room'")
    for width, height in SIZES:
        chat.page.set_viewport_size({"width": width, "height": height})
        provider.queue(
            chat_reply(calls=[("rename", {"to": f"{width} " + "and a long title " * 8})]), chat_reply("Done")
        )
        chat.ask("Rename it")
        expect(chat.card).to_be_visible()
        chat.frames()
        if folder := os.environ.get("PAGEHAND_SCREENSHOTS"):
            chat.page.screenshot(path=f"{folder}/question-{width}x{height}.png")
        assert chat.card.locator(".prompt").evaluate(IS_UNCOVERED)
        assert chat.scroller.bounding_box()["height"] >= 98
        expect(chat.button("Jump to latest")).to_be_hidden()
        if height > 200:
            assert chat.button("Allow").evaluate(IS_UNCOVERED)
        chat.card.get_by_text("Details").focus()
        assert chat.card.get_by_text("Details").evaluate(IS_UNCOVERED)
        chat.button("Allow").click()
        chat.answered("Done")
    assert len(chat.js("return ran")) == len(SIZES)
