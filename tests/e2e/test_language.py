"""Every word of ours comes from the catalogue. The page and the model write Greek here, so any other word is ours."""

import re

import pytest
from playwright.sync_api import expect

from tests.e2e.panel import PanelPage, open_panel_page
from tests.support.provider_server import chat_reply, error_reply

BRACKETING = """
from pagehand.messages import set_page_language
from pagehand.messages.language import Language

class Bracketing(Language):
    def translate(self, message, count=None):
        return message and f"⟦{message}⟧"

set_page_language(Bracketing())
"""
ACTION = """runtime.register([{
    name: "paint", policy: "confirm", label: "Βάψιμο", preview: () => [{label: "Χρώμα", before: null, after: "μπλε"}],
    run: (_, ctx) => void ctx.onUndo(() => {}),
}])"""
WORDS = """(host) => [...host.shadowRoot.querySelectorAll(":not(pre, time *, dd bdi)")].flatMap((node) => [
    ...["aria-label", "title", "placeholder"].map((name) => node.getAttribute(name) ?? ""),
    ...[...node.childNodes].map((child) => child.nodeValue ?? ""),
])"""
PAINT = chat_reply(calls=[("paint", {})])


def untranslated(chat):
    chat.frames()
    texts = chat.root.evaluate(WORDS)
    assert sum("⟦" in text for text in texts) > 10
    # `{label}: {text}` and the like are bracketed too, so what they hold must be bracketed in its own right.
    bare = (re.sub(r"⟦[A-Za-z0-9“][^⟦⟧]*⟧|\(HTTP \d+\)", "", text) for text in texts)
    return {text for text in bare if re.search("[A-Za-z]", text)}


def test_a_whole_turn_has_only_words_from_the_catalogue(site, new_tab, provider):
    open_panel_page(site, tab := new_tab())
    chat = PanelPage(site, tab, provider)
    tab.py(BRACKETING)
    chat.js(ACTION)
    provider.queue(PAINT, PAINT, chat_reply("Έγινε"), error_reply(401))
    assert untranslated(chat.mount()) == set()

    chat.input.fill("Βάψε")
    chat.input.press("Enter")
    for done in (["ok"], ["ok", "ok"]):
        expect(chat.card).to_be_visible()
        assert untranslated(chat) == set()
        chat.button("⟦Allow⟧").click()
        chat.expect_steps(*done)
    expect(chat.root.locator(".undo summary")).to_have_text("⟦2 change⟧")
    chat.root.locator(".steps summary").first.click()
    chat.button("⟦Undo⟧").click()
    expect(chat.root.get_by_role("status")).to_have_text("⟦Undid 2 change.⟧")
    assert untranslated(chat) == set()

    chat.root.locator("[type=file]").set_input_files({"name": "κενό", "mimeType": "text/plain", "buffer": b""})
    expect(chat.root.locator(".file-refusal")).to_contain_text("⟦“κενό” was not attached. ⟦It is empty.⟧⟧")
    chat.input.fill("Πάλι")
    chat.input.press("Enter")
    expect(chat.error).to_contain_text("⟦⟦The model's provider refused the key.⟧ (HTTP 401).⟧")
    chat.button("⟦Past conversations⟧").click()
    expect(chat.root.locator(".choose")).to_be_visible()
    assert untranslated(chat) == set()
    assert all("401" in problem for problem in tab.take_problems())


@pytest.mark.parametrize(("steps", "counted"), [(1, "eine Änderung"), (2, "2 Änderungen")])
def test_a_host_can_word_the_counts(panel_page, provider, steps, counted):
    chat = panel_page().mount(
        "labels: {oneChange: 'eine Änderung', changes: '{count} Änderungen', undone: 'Weg: {changes}'}"
    )
    chat.js("runtime.register([{name: 'paint', run: (_, ctx) => void ctx.onUndo(() => {})}])")
    provider.queue(*[PAINT] * steps, chat_reply("Done"))
    chat.ask("Paint")
    chat.answered("Done")
    chat.button("Undo").click()
    expect(chat.root.get_by_role("status")).to_have_text(f"Weg: {counted}")


def test_each_page_action_has_words_for_a_step_that_got_no_label(shared_tab):
    names = shared_tab.js("return (await api.createPageActions()).map((action) => action.name)")
    worded = shared_tab.py("from pagehand.browser.panel.transcript.steps import _BUILT_IN; list(_BUILT_IN)")
    assert "click" in names
    assert set(names) <= set(worded)
