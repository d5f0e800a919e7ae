"""`point_at`: a ring and words that stay on a control, and change nothing."""

import pytest
from playwright.sync_api import expect

from tests.e2e.page.hands import ref_in
from tests.support.accessibility import violations
from tests.support.page_assistant import latest_responses
from tests.support.provider_server import chat_reply

SETTINGS = """<div id=list style="height: 300px; overflow: auto"><p style="height: 900px">Profile</p>
    <label data-pagehand=ask>Language <select id=language><option>English<option>Deutsch</select></label>
    <p style="height: 900px">More</p></div><button id=other disabled>Export</button><input id=note aria-label=Note>"""
WORDS = "Choose it <b>here</b>. <img src=x onerror=alert(1)>"
IS_ON = """(id) => {
    const ring = document.querySelector("pagehand-pointer")?.shadowRoot.querySelector(".ring").getBoundingClientRect();
    const box = document.getElementById(id).getBoundingClientRect();
    return ring && ["x", "y", "width", "height"].every((side) => Math.abs(ring[side] - box[side]) < 1);
}"""


def words_on(page):
    return page.locator("pagehand-pointer").get_by_role("note")


def point(hands, name, text=WORDS):
    return hands.call("point_at", {"ref": hands.ref(r"\w+", name), "text": text})


@pytest.fixture
def hands(show):
    hands = show(SETTINGS, "{ask: () => true}", real_time=True)
    yield hands
    hands.page.mouse.click(600, 500)
    expect(hands.page.locator("pagehand-pointer")).to_have_count(0)


def test_it_asks_nothing_sends_nothing_and_follows_its_control(hands):
    page = hands.page
    hands.tab.js(
        "for (const type of ['click', 'focusin', 'mouseover', 'input']) list.addEventListener(type, () => log.push(type))"
    )
    outcome = point(hands, "Language")
    assert (outcome.response["ok"], outcome.question, hands.tab.js("return log")) == (True, None, [])
    page.wait_for_function(IS_ON, arg="language")
    expect(words_on(page)).to_have_text(WORDS)
    expect(page.locator("pagehand-pointer").get_by_role("status")).to_have_text(
        f"The assistant points at “Language”: {WORDS}"
    )
    assert "Choose it" not in hands.read()

    hands.tab.js("list.scrollTop += 60")
    page.wait_for_function(IS_ON, arg="language")
    hands.tab.js("list.scrollTop -= 600")
    expect(words_on(page)).to_be_hidden()
    hands.tab.js("list.scrollTop += 560; language.outerHTML = language.outerHTML")
    page.wait_for_function(IS_ON, arg="language")

    assert point(hands, "Export", "This is off for now.").response["ok"]
    page.wait_for_function(IS_ON, arg="other")
    expect(words_on(page)).to_have_text(["This is off for now."])


@pytest.mark.parametrize("act", ["click", "type", "Escape", "Dismiss"])
def test_it_stays_through_our_steps_and_a_tab_and_goes_when_the_user_acts(hands, act):
    page = hands.page
    point(hands, "Language")
    assert hands.fill({"Note": "ours"}).response["ok"]
    page.focus("#language")
    page.keyboard.press("Tab")
    expect(words_on(page)).to_be_visible()
    {
        "click": lambda: page.click("#note"),
        "type": lambda: page.keyboard.type("x"),
        "Escape": lambda: page.keyboard.press("Escape"),
        "Dismiss": lambda: words_on(page).get_by_role("button", name="Dismiss").press("Enter"),
    }[act]()
    expect(page.locator("pagehand-pointer")).to_have_count(0)


def test_it_shows_in_a_modal_and_not_behind_one(show):
    hands = show("<button>Behind</button><dialog id=modal><button id=inside>Inside</button></dialog>", real_time=True)
    hands.read()
    hands.tab.js("modal.showModal()")
    assert point(hands, "Behind").response["ok"] is False
    hands.read()
    point(hands, "Inside")
    hands.page.wait_for_function(IS_ON, arg="inside")
    hands.page.keyboard.press("Escape")
    expect(hands.page.locator("pagehand-pointer")).to_have_count(0)
    assert hands.tab.js("const {open} = modal; modal.close(); return open")


@pytest.mark.parametrize("by", ["point_at", "run_steps"])
def test_asking_where_leaves_a_ring_and_words_after_the_turn(panel_page, provider, by):
    chat = panel_page("<label>Language <select id=language><option>English</select></label>").mount()
    chat.js("runtime.register(await api.createPageActions())")
    text = "Choose your language here."

    def pointing(request):
        ref = ref_in(latest_responses(request)[0]["result"]["outline"], "combobox", "Language")
        job = {"title": "Show it", "steps": [{"do": "point", "target": {"ref": ref}, "value": text}]}
        call = by, job if by == "run_steps" else {"ref": ref, "text": text}
        return chat_reply(calls=[call], call_id=lambda _: "second")

    replies = iter([lambda _: chat_reply(calls=[("read_page", {})]), pointing, lambda _: chat_reply("It is there.")])
    provider.otherwise = lambda request: next(replies)(request)
    chat.ask("Where do I change the language?")
    if by == "run_steps":
        expect(chat.card).to_contain_text("Show where “Language” is")
        chat.card.get_by_role("button", name="Allow", exact=True).click()
    chat.answered("It is there.")
    expect(chat.page.locator("pagehand-overlay")).to_have_count(0)
    chat.page.wait_for_function(IS_ON, arg="language")
    expect(words_on(chat.page)).to_have_text(text)
    for scheme in ("light", "dark"):
        chat.page.emulate_media(color_scheme=scheme)
        assert violations(chat.page, "pagehand-pointer") == []
    words_on(chat.page).get_by_role("button").click()
    expect(chat.page.locator("pagehand-pointer")).to_have_count(0)
