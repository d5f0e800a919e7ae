"""The user's keys, focus and clicks are theirs, whatever a step does meanwhile."""

import itertools

import pytest
from playwright.sync_api import expect

from tests.e2e.page.hands import ref_in
from tests.support.page_assistant import latest_responses
from tests.support.provider_server import chat_reply

RENAME = chat_reply(calls=[("rename", {"to": "Plans"})])
LISTEN = """
window.heard = [];
for (const page of [document, ...[...document.querySelectorAll("iframe")].map((frame) => frame.contentDocument)])
    for (const type of arg)
        page.addEventListener(type, (event) => event.isTrusted && heard.push(type), {capture: true, signal: testEnded});
"""
TYPING = ["keydown", "keypress", "keyup", "beforeinput", "paste", "submit"]
FORM = """<form id="form"><input id="town" aria-label="Town"><input id="zip" aria-label="Zip">
<select id="size" aria-label="Size"><option>S<option>M<option>L</select>
<div id="letter" contenteditable aria-label="Letter">Old</div>
<button type="button" id="add">Add</button><button type="button" id="later">Later</button></form><p id="count">0</p>
<iframe title="Inner"></iframe>"""
FORM_SCRIPT = """
document.getElementById("chat").style.cssText = "position: fixed; top: 0; right: 0";
frames[0].document.body.innerHTML = "<input aria-label=Note>";
add.onclick = () => count.textContent++;
later.onclick = () => setTimeout(() => (zip.focus(), count.append(" ")), 70);
runtime.register(await api.createPageActions({ask: () => false}));
runtime.register([{name: "own", run: async () => (town.focus(), await new Promise((done) => setTimeout(done, 150)), "done")}]);
"""
STEPS = [
    ("Town", "Oslo"), ("Add", None), ("Size", "L"), ("Letter", "Dear Ann"), ("Later", None),
    ("Note", "Framed"), ("own", None), ("Zip", "0150"), ("Add", None), ("Town", "Bergen"),
]  # fmt: skip


def calls_for(request, steps):
    outline = latest_responses(request)[0]["result"]["outline"]

    def call(name, value):
        if name == "own":
            return name, {}
        ref = ref_in(outline, r"\w+", name)
        return ("click", {"ref": ref}) if value is None else ("fill_fields", {"fields": [{"ref": ref, "value": value}]})

    return chat_reply(calls=[call(*step) for step in steps], call_id=lambda index: f"step_{index}")


def take_steps(chat, provider, steps):
    provider.queue(chat_reply(calls=[("read_page", {})]), lambda request: calls_for(request, steps), chat_reply("Done"))
    chat.ask("Go")


def test_what_is_typed_in_the_panel_throughout_ten_steps_stays_there(panel_page, provider):
    chat = panel_page(FORM).mount()
    chat.js(FORM_SCRIPT)
    chat.js(LISTEN, TYPING)
    take_steps(chat, provider, STEPS)
    keyboard, typed, strays = chat.page.keyboard, "", 0
    is_done = "panel.getState().messages.at(-1).content === 'Done'"
    for key in itertools.cycle([*"also /s x", "Backspace", "Shift+Enter", "ArrowDown", "End"]):
        has_ended, is_away = chat.js(f"return [{is_done}, document.activeElement !== panel.element]")
        if has_ended:
            break
        strays += is_away
        keyboard.press(key)
        typed = typed[:-1] if key == "Backspace" else typed + {"Shift+Enter": "\n"}.get(key, key * (len(key) == 1))
    assert strays > 20  # So many keys were pressed while a step had the focus.
    assert chat.input.input_value() == typed
    assert chat.js("return heard") == []
    assert [response["ok"] for response in latest_responses(provider.requests[-1])] == [True] * 10
    values = "[town.value, zip.value, size.value, letter.textContent, +count.textContent, frames[0].document.body.firstChild.value]"
    assert chat.js(f"return {values}") == ["Bergen", "0150", "L", "Dear Ann", 2, "Framed"]
    expect(chat.input).to_be_focused()


def test_a_steps_write_is_not_taken_for_the_users_because_they_are_typing(panel_page, provider):
    chat = panel_page('<button role="tab" id="tab">Closed</button>').mount()
    chat.js("""
        runtime.register(await api.createPageActions());
        const {port1, port2} = new MessageChannel();  // No cause can be followed through a message.
        port1.onmessage = () => fetch("/orders/7", {method: "DELETE"}).catch(() => {});
        tab.onclick = () => setTimeout(() => port2.postMessage(0), 400)""")
    take_steps(chat, provider, [("Closed", None)])
    while not (chat.card.count() or chat.replies.filter(has_text="Done").count()):
        chat.page.keyboard.press("x")
    expect(chat.card).to_contain_text("DELETE /orders/7")
    assert "/orders/7" not in chat.site.requests
    chat.button("Don't allow").click()
    chat.answered("Done")


def hold_the_focus_in_town(chat, provider):
    chat.js(
        """runtime.register([{name: "own", run: () => (town.focus(), new Promise((done) => window.finish = done))}])"""
    )
    provider.queue(chat_reply(calls=[("own", {})]), chat_reply("Done"))
    chat.ask("Go")
    expect(chat.page.locator("#town")).to_be_focused()


def test_enter_and_shortcuts_during_a_step_are_the_panels(panel_page, provider):
    chat = panel_page('<form><input id="town" value="Oslo"></form>').mount()
    chat.js(LISTEN, TYPING)
    hold_the_focus_in_town(chat, provider)
    chat.page.keyboard.type("Next\n")
    expect(chat.root.locator("[part=queued]")).to_contain_text("Next")
    chat.js("town.focus()")
    chat.page.keyboard.type("aé")  # The second comes with no key, as from an emoji picker or dictation.
    for key in ("ControlOrMeta+a", "ControlOrMeta+x", "ControlOrMeta+v", "ControlOrMeta+v"):
        chat.page.keyboard.press(key)
    expect(chat.input).to_have_value("aéaé")
    assert chat.js("return [heard, town.value]") == [[], "Oslo"]


def test_a_user_who_clicks_the_page_during_a_step_types_there_and_stays(panel_page, provider):
    chat = panel_page('<input id="town"><input id="street"><input id="zip">').mount()
    hold_the_focus_in_town(chat, provider)
    chat.page.locator("#street").click()
    chat.page.keyboard.type("A")
    chat.page.keyboard.press("Tab")
    chat.page.keyboard.type("01")
    chat.js("town.focus()")
    chat.page.keyboard.type("50")
    chat.js("finish('done')")
    chat.answered("Done")
    expect(chat.page.locator("#zip")).to_be_focused()
    assert [*chat.js("return [town.value, zip.value]"), chat.input.input_value()] == ["", "0150", ""]


MENU = """<button id="opener" aria-haspopup="menu" popovertarget="{}">More</button><p id="blank">Text</p>
<div id="menu" role="menu" {}><button role="menuitem" id="item">Archive</button></div>"""
OPEN_MENU = """
runtime.register(await api.createPageActions());
window.picked = 0;
item.onclick = () => picked++;
const opener = document.getElementById("opener"), close = () => (menu.hidden = true);
if (arg !== "popover") opener.onclick = () => ((menu.hidden = false), item.focus());
if (arg === "blur") item.onblur = close;
if (arg === "press") for (const type of ["pointerdown", "mousedown", "click", "focusin"])
    document.addEventListener(type, ({target}) => menu.contains(target) || target === opener || close(), {capture: true, signal: testEnded});
"""


@pytest.mark.parametrize(
    ("closes_on", "by"), [("blur", "mouse"), ("blur", "keyboard"), ("press", "mouse"), ("popover", "mouse")]
)
def test_a_menu_that_a_step_opened_is_still_open_after_allow(panel_page, provider, closes_on, by):
    chat = panel_page(MENU.format(*(("menu", "popover") if closes_on == "popover" else ("", "hidden"))))
    chat.js("document.getElementById('chat').style.cssText = 'position: fixed; top: 0; right: 0; width: 300px'")
    chat.mount().js(OPEN_MENU, closes_on)

    def click(role, name, key):
        def reply(request):
            ref = ref_in(latest_responses(request)[0]["result"][key], role, name)
            return chat_reply(calls=[("click", {"ref": ref})], call_id=lambda _: name)

        return reply

    read = chat_reply(calls=[("read_page", {})])
    provider.queue(
        read, click("button", "More", "outline"), click("menuitem", "Archive", "changes"), chat_reply("Done")
    )
    chat.ask("Go")
    expect(chat.card).to_be_visible()
    expect(chat.input).to_be_focused()
    chat.button("Allow").click() if by == "mouse" else chat.button("Allow").press("Enter")
    chat.answered("Done")
    assert chat.js("return picked") == 1
    expect(chat.input).to_be_focused()
    # The page was not told that the focus had left, so the user's next press has to tell it.
    chat.page.locator("#blank").click(position={"x": 2, "y": 2})
    expect(chat.page.locator("#menu")).to_be_hidden()


def test_the_users_cell_editor_and_popover_outlast_a_card_and_a_dialog(panel_page, provider):
    chat = panel_page('<div id="tip" popover><input id="cell" aria-label="Cell"></div>').mount()
    chat.js("""
        tip.showPopover(); cell.focus();
        await new Promise((done) => tip.addEventListener("toggle", done, {once: true}));
        const heard = (window.heard = []);
        cell.onblur = tip.ontoggle = ({type}) => heard.push(type);
        window.asking = api.createActionRuntime({confirm: api.createDomConfirm()});
        asking.register([{name: "gated", policy: "confirm", run: () => tip.matches(":popover-open")}])""")
    provider.queue(RENAME, chat_reply("Done"))
    chat.js("await panel.send('Go')")
    chat.button("Allow").click()
    chat.answered("Done")
    chat.js("window.outcome = asking.execute({name: 'gated'})")
    chat.page.get_by_role("alertdialog").get_by_role("button", name="Allow", exact=True).click()
    assert chat.js("return [(await outcome).result, heard, asking.dispose()]")[:2] == [True, []]
    expect(chat.page.locator("#cell")).to_be_focused()


BACKDROP = '<div id="backdrop" hidden></div><div id="box" role="dialog" aria-label="News" hidden>News</div>'
SHOW_BACKDROP = """
backdrop.style.cssText = "position: fixed; inset: 0; z-index: 50; background: #0008";
box.style.cssText = "position: fixed; top: 90px; left: 600px; z-index: 51";
backdrop.hidden = box.hidden = false;
document.getElementById("chat").setAttribute(arg, "true");
"""


@pytest.mark.parametrize(("mark", "comes"), [("aria-hidden", "before"), ("aria-hidden", "after"), ("inert", "before")])
def test_allow_can_be_pressed_under_a_dialog_that_takes_no_focus(panel_page, provider, mark, comes):
    chat = panel_page(BACKDROP).mount()
    provider.queue(RENAME, chat_reply("Done"))
    if comes == "before":
        chat.js(SHOW_BACKDROP, mark)
    chat.js("await panel.send('Go')")
    if comes == "after":
        expect(chat.card).to_be_visible()
        chat.js(SHOW_BACKDROP, mark)
    chat.page.get_by_role("alertdialog").get_by_role("button", name="Allow", exact=True).click()
    expect(chat.replies.last).to_have_text("Done")
    assert chat.js("return [ran, box.hidden]") == [["Plans"], False]
    assert chat.tab.take_problems() == []


def test_the_pages_shortcuts_never_get_our_keys(panel_page):
    chat = panel_page('<div id="tip" popover>Tip</div>').mount()
    chat.js(LISTEN, [*TYPING, "input"])
    chat.js(
        "document.addEventListener('keydown', (event) => event.preventDefault(), {capture: true, signal: testEnded})"
    )
    chat.input.focus()
    chat.js("tip.showPopover()")
    chat.page.keyboard.type("/s")
    chat.page.keyboard.press("Escape")
    expect(chat.input).to_have_value("/s")
    assert chat.js("return [heard, tip.matches(':popover-open')]") == [[], True]


def test_a_card_shows_the_characters_that_would_reorder_its_value(chat, provider):
    provider.queue(chat_reply(calls=[("rename", {"to": "Pay \u202e0051"})]))
    chat.ask("Go")
    expect(chat.card.locator(".after .value")).to_have_text("Pay ⟨U+202E⟩0051")
    assert "\u202e" not in chat.card.text_content()
