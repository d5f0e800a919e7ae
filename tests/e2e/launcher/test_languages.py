"""Pages in other languages, with the loop on a server. The site and the model write Greek, so any other word is ours."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from pagehand.assistant import Completion
from pagehand.gate.problems import say_broken
from pagehand.messages import gettext, ngettext, speaking
from pagehand.messages.catalogues import language_for, names
from pagehand.testing import ScriptedModel
from tests.e2e.launcher.site import HEAD, tag
from tests.support.accessibility import violations
from tests.support.languages import WATCH, foreign_texts, words_in, words_of_catalogue

call = ScriptedModel.call
FORM = "<label>Όνομα <input id=field></label><p id=note></p><button id=save>Φύλαξη</button>"
SCRIPT = """
    save.onclick = () => field.value === "κακό" || note.append("Έτοιμο");
    pagehand.register([{
        name: "paint", policy: "confirm", label: "Βάψιμο", run: (_, ctx) => void ctx.onUndo(() => {}),
        inputSchema: {type: "object", properties: {shade: {type: "string", title: "Χρώμα", minLength: 3}}},
        preview: ({shade}) => [{label: "Χρώμα", before: null, after: shade}, {label: "Λίτρα", before: 1, after: 1.125}],
    }]);
"""
BROTLI = "process.stdin.pipe(require('zlib').createBrotliCompress()).pipe(process.stdout)"
SHEET = "Όνομα;Τιμή;Τόπος\nκαλό;4,50;α\nκακό;19,99;β\nάλλο;1;γ\n合計;25,49;\n"


def page_in(shop, lang, attributes="", script=SCRIPT):
    head = HEAD.replace('lang="en"', f'lang="{lang}"') + tag(attributes)
    return shop.file(f"{lang}.html", f"{head}<body><main><h1>Κατάστημα</h1>{FORM}</main>{shop.script(script)}")


def languages_fetched(shop):
    return {name for name in shop.assets() if name.endswith(("_words", "_catalogue"))}


def attach(visitor, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    visitor.root.locator("[type=file]").set_input_files(file)


def send(visitor, text):
    visitor.input.fill(text)
    expect(visitor.button(gettext("Send"))).to_be_enabled()
    visitor.input.press("Enter")


@pytest.fixture
def look():
    """Is called at each stage of the turn."""
    return lambda visitor, stage: None


@pytest.mark.parametrize("lang", ["de-AT", "ar"])
def test_a_whole_turn_with_a_card_a_job_a_failure_and_an_undo_shows_no_english(shop, new_tab, model, lang, look):
    address, name = page_in(shop, lang, "data-page-actions"), lang[:2]
    steps = [
        {"do": "fill", "target": {"name": "Όνομα"}, "value": {"column": "Όνομα"}},
        {"do": "click", "target": {"name": "Φύλαξη"}},
        {"do": "expect", "value": "Έτοιμο"},
    ]
    job = {"title": "Εισαγωγή", "for_each": 'SELECT "Όνομα" FROM είδη LIMIT 3'}
    job["steps"] = [{"do": "open", "value": f"{address}?1"}, *steps]
    model.replies += [call("read_page"), call("fill_fields", wrong=1), call("run_steps", **job), "Μπήκαν"]
    model.replies += [call("paint", shade="μπλε"), "Βάφτηκε", Completion("", finish_reason="refusal")]
    (tab := new_tab()).page.add_init_script(WATCH)
    visitor = shop.open(tab, address).open()

    with speaking(language_for(lang)):
        attach(visitor, "κενό", "")
        expect(visitor.root.locator(".file-refusal")).to_contain_text(gettext("It is empty."))
        attach(visitor, "είδη.csv", SHEET)
        expect(visitor.root.locator(".file-note")).to_contain_text("1")
        send(visitor, "Βάλε τα (όλα)!")
        allow = visitor.button(ngettext("Allow {count} row", "Allow {count} rows", 3))
        expect(allow).to_be_visible()
        expect(visitor.card).not_to_contain_text("U+")
        expect(visitor.root.locator("pagehand-table")).to_contain_text("19,99" if name == "de" else "19.99")
        look(visitor, "job")
        allow.click()
        expect(visitor.card).to_contain_text(gettext("Go on with the next row?"), timeout=60_000)
        look(visitor, "trouble")
        visitor.button(gettext("Skip it")).click()
        expect(visitor.replies.last).to_have_text("Μπήκαν", timeout=60_000)
        for step in visitor.root.locator(".steps summary").all():
            step.click()
        expect(visitor.root.locator(".step-body").first).to_contain_text(gettext("Page"))
        look(visitor, "done")

        send(visitor, "Βάψε")
        visitor.button(gettext("Edit")).click()
        visitor.card.get_by_role("textbox").fill("α")
        visitor.button(gettext("Review the change")).click()
        expect(visitor.card.locator(".problem")).to_have_text(say_broken("minLength", "Χρώμα", 3))
        look(visitor, "edit")
        visitor.button(gettext("Back")).click()
        expect(visitor.card).to_contain_text("1,125" if name == "de" else "1.125")
        look(visitor, "card")
        assert violations(tab.page, "pagehand-launcher") == []
        visitor.button(gettext("Allow")).click()
        visitor.button(gettext("Undo")).click()
        expect(visitor.root).to_contain_text(ngettext("Undid {count} change.", "Undid {count} changes.", 1))

        send(visitor, "Πάλι")
        expect(visitor.error).to_have_text(gettext("The model declined to answer."))
        look(visitor, "failure")
        visitor.button(gettext("Past conversations")).click()
        expect(visitor.root.locator(".choose")).to_be_visible()
        look(visitor, "history")
        assert gettext("Pause") in tab.js("return textsSeen()")

    assert foreign_texts(tab.page, lang, allowed=f"{address} Shop csv kB ms Sek") == []
    assert languages_fetched(shop) == {f"{name}_words", f"{name}_catalogue"}
    direction = visitor.root.evaluate("(node) => [node.lang, getComputedStyle(node).direction]")
    assert direction == [name, "rtl" if name == "ar" else "ltr"]
    assert visitor.root.locator(".user .bubble").first.evaluate("(node) => node.matches(':dir(ltr)')")
    # The model has read of the total row and of the failed one, and none of that in the user's language.
    told = " ".join(each.content for each in model.requests[-1].messages)
    assert "The last row is a total" in told
    assert "did not newly appear" in told
    assert {word for word in words_in(told) & words_of_catalogue(lang) if len(word) > 6 or word > "zz"} == set()
    assert all("400" in problem for problem in tab.take_problems())


def test_an_unopened_page_fetches_a_few_words_of_its_own_language_and_never_shows_english(shop, new_tab, bundle):
    (tab := new_tab()).page.add_init_script(WATCH)
    shop.held.add("_words-")
    tab.page.goto(shop.url + page_in(shop, "ja"), wait_until="domcontentloaded")
    launcher = tab.page.locator("[part=launcher]")
    expect(launcher).to_be_attached()
    expect(launcher).to_be_hidden()
    shop.held.clear()
    expect(launcher).to_have_text("アシスタント")
    assert [text for text in tab.js("return textsSeen()") if re.search("[A-Za-z]", text.replace("Ctrl", ""))] == []
    assert shop.assets() == {"ja_words"}

    paths = [bundle / "pagehand.js", *(path.with_suffix("") for path in bundle.glob("*/*_words-*.js.gz"))]
    script, *sizes = (len(subprocess.check_output(["node", "-e", BROTLI], input=path.read_bytes())) for path in paths)
    assert len(sizes) == len(names())
    assert script + max(sizes) <= 10_500


def test_the_assistant_follows_a_page_that_changes_its_language(shop, new_tab, model):
    model.replies += ["Dzień dobry", Completion("", finish_reason="refusal")]
    visitor = shop.open(new_tab(), page_in(shop, "pl", script=SCRIPT + "pagehand.configure({labels: {copy: 'Mine'}})"))
    visitor.open().ask("Cześć")
    visitor.answered("Dzień dobry")
    assert languages_fetched(shop) == set()
    assert [each.get_attribute("lang") for each in (visitor.host, visitor.root, visitor.replies)] == ["en", "en", "pl"]

    visitor.input.fill("Ainda")
    visitor.js("document.documentElement.lang = 'pt-BR'")
    expect(visitor.button("Enviar")).to_be_enabled()
    expect(visitor.input).to_have_value("Ainda")
    expect(visitor.button("Mine")).to_be_attached()
    visitor.input.press("Enter")
    expect(visitor.error).to_have_text("O modelo se recusou a responder.")
    assert languages_fetched(shop) == {"pt_words", "pt_catalogue"}


def test_a_language_that_cannot_be_fetched_leaves_the_assistant_in_english(shop, new_tab):
    shop.broken.add("/fr_")
    visitor = shop.open(new_tab(), page_in(shop, "fr")).open()
    expect(visitor.button("Send")).to_be_visible()
    assert (visitor.host.get_attribute("lang"), visitor.root.get_attribute("lang")) == ("en", "en")
    assert any("speaks English here" in problem for problem in visitor.tab.take_problems())


def test_the_notice_of_a_panel_that_cannot_be_fetched_is_in_the_pages_language(site, new_tab):
    site.remove(site.asset("panel_python"))
    tab = new_tab().open(site.page("<main></main>", html='lang="es"'))
    tab.js("await api.mountAssistant('main', {endpoint: '/a', labels: {reload: 'Otra vez'}}).catch(() => {})")
    expect(tab.page.locator("main")).to_have_text("No se pudo cargar el asistente.Otra vez")
    assert all("404" in problem for problem in tab.take_problems())
