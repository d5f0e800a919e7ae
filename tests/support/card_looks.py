"""How a card must look, on a phone, a phone on its side and a laptop."""

import os

from playwright.sync_api import expect

from tests.support.accessibility import violations

SIZES = [(1280, 800), (844, 390), (360, 640)]
_FAULTS = """async (card) => {
    card.getRootNode().host.scrollIntoView();
    for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
    const holder = card.closest(".scroller, dialog");
    const isCramped = (button) => button.offsetHeight < 28 || button.offsetHeight > 50 || button.scrollWidth > button.clientWidth;
    const cramped = [...card.querySelectorAll(".answers button:not([hidden])")].filter(isCramped);
    return [...cramped.map((button) => button.textContent), ...(holder.scrollWidth > holder.clientWidth ? ["too wide"] : [])];
}"""


def check_looks(card, name):
    """axe runs at the smallest size, in both colour schemes."""
    page, folder = card.page, os.environ.get("PAGEHAND_SCREENSHOTS")
    expect(card).to_be_visible()
    host = card.evaluate("(card) => card.getRootNode().host.localName")
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        assert card.evaluate(_FAULTS) == [], width
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            if folder:
                page.screenshot(path=f"{folder}/{name}-{width}-{scheme}.png")
            if width == 360:
                assert violations(page, host) == []
