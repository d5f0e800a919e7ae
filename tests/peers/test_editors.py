"""Rich-text and code editors, each judged by its own document: before a fill, after it, and after Undo."""

import re
import shutil
import time
from html.parser import HTMLParser

import pytest

from tests.e2e.page.hands import CLOCK, Hands
from tests.support.libraries import EDITORS, library_page
from tests.support.page_assistant import assistant_head, run_job
from tests.support.provider_server import ProviderServer
from tests.support.site import PLAYWRIGHT, Tab, serving
from tests.support.wagtail_site import wagtail_site

pytestmark = pytest.mark.peers

OPENING = "## Opening hours\n\nWe open at **nine** on weekdays. See [the terms](/terms) first.\n\n- Bring a *coat*\n- Leave the dog"
MARKDOWN = f"{OPENING}\n\nPlease ring twice at the door.\n\nYours truly"
#: Each change, as the old and the new of the Markdown, and then of the editor's HTML.
CHANGES = {
    "a sentence": ("on weekdays.", "on most days, but not Sunday.", "on weekdays.", "on most days, but not Sunday."),
    "a bold word": ("nine", "half past ten", "nine", "half past ten"),
    "a link's words": ("the terms", "our rules", "the terms", "our rules"),
    "an underlined word": ("twice", "once", "twice", "once"),
    "a new mark": ("the dog", "**every** dog", "the dog", "<b>every</b> dog"),
    "a new link": ("Yours truly", "Yours, [Ann](https://example.com/ann) & co", "Yours truly", "Yours, <a https://example.com/ann>Ann</a> & co"),
    "a mark removed": ("**nine**", "nine", "<b>nine</b>", "nine"),
    "a new item": ("- Leave", "- Wear boots\n- Leave", "<li>Leave", "<li>Wear boots</li><li>Leave"),
    "an item removed": ("\n- Leave the dog", "", "<li>Leave the dog</li>", ""),
    "new blocks": ("truly", "truly\n\n### More\n\n1. One\n2. Two\n\nBye", "truly</p>", "truly</p><h3>More</h3><ol><li>One</li><li>Two</li></ol><p>Bye</p>"),
    "another level": ("## Opening", "### Opening", "<h2>Opening hours</h2>", "<h3>Opening hours</h3>"),
    "the first block removed": ("## Opening hours\n\n", "", "<h2>Opening hours</h2>", ""),
}  # fmt: skip


class Simplified(HTMLParser):
    """An editor's HTML without what differs between editors: wrappers, classes, and two tags for one mark."""

    def __init__(self, html):
        super().__init__()
        self.text = ""
        self.feed(html.replace(">\n<", "><"))
        self.text = re.sub(r"<([bi])><\1>(.*?)</\1></\1>", r"<\1>\2</\1>", self.text)
        self.text = re.sub(r"<li><p>(.*?)</p></li>", r"<li>\1</li>", self.text)

    def handle_starttag(self, tag, attributes):
        kept = [
            value for name, value in sorted(attributes) if name in ("href", "id", "linktype", "embedtype", "format")
        ]
        underlines = tag == "span" and "underline" in dict(attributes).get("style", "")
        self.text += "<u>" if underlines else self._tag("", tag, kept)
        self.is_underlined = underlines or (tag != "span" and getattr(self, "is_underlined", False))

    def handle_endtag(self, tag):
        self.text += "</u>" if tag == "span" and self.is_underlined else self._tag("/", tag, [])

    def handle_data(self, data):
        self.text += data

    def _tag(self, slash, tag, values):
        return "" if tag == "span" else f"<{slash}{' '.join([{'strong': 'b', 'em': 'i'}.get(tag, tag), *values])}>"


@pytest.fixture(scope="module")
def tab(browser):
    with browser.new_context(**PLAYWRIGHT["CONTEXT"]) as context:
        yield Tab(context.new_page())


@pytest.fixture(scope="module")
def site(bundle, tmp_path_factory):
    root = tmp_path_factory.mktemp("editors")
    shutil.copytree(bundle, root / "pagehand")
    with serving(root) as site:
        yield site


@pytest.fixture(scope="module", params=["quill", "tiptap", "lexical", "tinymce", "ckeditor", "plain"])
def editor(request, tab, site):
    tab.open(library_page(site, request.param, source=EDITORS))
    tab.js(f"await load(); {CLOCK}")
    return request.param


@pytest.fixture
def hands(editor, tab):
    tab.js("await load()")
    return Hands(tab)


def fill(hands, label, value, replace=None):
    """Fills the first text box whose line holds `label`."""
    found = re.search(r"- textbox .*?\[ref=(e\d+)\]", hands.read(find=label))
    assert found, hands.read(find="textbox")
    ref = found[1]
    return hands.call(
        "fill_fields", {"fields": [{"ref": ref, "value": value} | ({"replace": replace} if replace else {})]}
    )


def html_in(hands):
    return Simplified(hands.tab.js("return html()")).text


def test_the_outline_shows_markdown(hands):
    assert re.search(r"\[markdown\].*?: (.*)", hands.read())[1] == MARKDOWN.replace("\n", "\\n")


@pytest.mark.parametrize("change", CHANGES)
def test_rich_text_that_is_changed_keeps_all_else_and_undo_restores_the_document(hands, change):
    old, new, old_html, new_html = CHANGES[change]
    before, html = hands.tab.js("return state()"), html_in(hands)
    assert html.count(old_html) == 1
    # Half of the changes are asked for with `replace`, and half by the whole new text.
    is_whole = list(CHANGES).index(change) % 2
    outcome = fill(hands, "Story", MARKDOWN.replace(old, new)) if is_whole else fill(hands, "Story", new, old)
    assert outcome.response["ok"], outcome.response["message"]
    assert html_in(hands) == html.replace(old_html, new_html)
    assert hands.undo()["ok"]
    assert hands.tab.js("return state()") == before


def test_rich_text_given_whole_that_would_drop_an_underline_is_refused(hands):
    before = hands.tab.js("return state()")
    assert "Use `replace`" in fill(hands, "Story", f"{OPENING}\n\nYours truly").response["message"]
    assert hands.tab.js("return state()") == before


def test_rich_text_is_written_from_empty_and_two_fills_are_undone(hands):
    hands.tab.js("await load('<p></p>')")
    before = hands.tab.js("return state()")
    assert fill(hands, "Story", "## News\n\n- A <b> & **c**\n\n> Said\n\nEnd").response["ok"]
    html = re.sub("<blockquote><p>(.*?)</p>", r"<blockquote>\1", html_in(hands))
    assert html == "<h2>News</h2><ul><li>A <b> & <b>c</b></li></ul><blockquote>Said</blockquote><p>End</p>"
    assert fill(hands, "Story", "Only this").result
    assert html_in(hands) == "<p>Only this</p>"
    assert hands.undo()["ok"]
    assert hands.tab.js("return state()") == before


@pytest.fixture(scope="module")
def wagtail(bundle, tmp_path_factory):
    with wagtail_site(bundle, tmp_path_factory.mktemp("wagtail")) as wagtail:
        yield wagtail


@pytest.fixture(scope="module")
def in_wagtail(browser, wagtail):
    with browser.new_context(**PLAYWRIGHT["CONTEXT"]) as context:
        yield Hands(Tab(context.new_page()).open(wagtail.edit_url))


def simplified(story):
    return story | {"intro": Simplified(story["intro"]).text}


def check_autosaved(wagtail, expected):
    deadline = time.monotonic() + 10
    while (draft := simplified(wagtail.records()["draft"])) != expected and time.monotonic() < deadline:
        time.sleep(0.1)
    assert draft == expected


# Each autosave takes seconds, so changes that leave each other alone share one.
@pytest.mark.parametrize(
    "changes",
    [
        ["a sentence", "a bold word", "a link's words", "a new mark", "another level"],
        ["a mark removed", "a new item", "new blocks", "the first block removed"],
        ["an item removed", "a new link"],
    ],
    ids=", ".join,
)
def test_wagtail_autosaves_changes_and_nothing_else_and_then_their_undo(wagtail, in_wagtail, changes):
    first = simplified(wagtail.records()["live"])
    markdown = re.search(r"\[markdown\].*?: (.*)", in_wagtail.read(find="Intro"))[1].replace("\\n", "\n")
    html = first["intro"]
    for old, new, old_html, new_html in map(CHANGES.get, changes):
        assert html.count(old_html) == 1
        markdown, html = markdown.replace(old, new), html.replace(old_html, new_html)
    outcome = fill(in_wagtail, "Intro", markdown)
    assert outcome.response["ok"], outcome.response["message"]
    try:
        check_autosaved(wagtail, first | {"intro": html})
    finally:
        assert in_wagtail.undo()["ok"]
    assert simplified(wagtail.records()["draft"]) == first


def test_wagtail_autosaves_a_whole_new_text_for_one_block_of_a_stream(wagtail, in_wagtail):
    first = simplified(wagtail.records()["live"])
    heading, _, image = first["body"]
    assert fill(in_wagtail, "ferry**", "Take the **bus** from the pier.").result
    check_autosaved(
        wagtail, first | {"body": [heading, ["paragraph", "<p>Take the <b>bus</b> from the pier.</p>"], image]}
    )
    assert in_wagtail.undo()["ok"]
    check_autosaved(wagtail, first)


@pytest.fixture(scope="module")
def code(browser, site):
    with browser.new_context(**PLAYWRIGHT["CONTEXT"]) as context:
        yield Hands(Tab(context.new_page()).open(library_page(site, "code", source=EDITORS)))


@pytest.mark.parametrize("label", ["Five", "Six", "Ace", "Monaco"])
def test_a_line_of_code_that_is_not_drawn_is_changed_and_undone(code, label):
    before = code.tab.js("return state()")
    outcome = fill(code, label, "n251 = {a: (1)};", "n251 = [251];")
    assert "    const n251 = {a: (1)};\n" in outcome.result["fields"][0]["value"]
    assert code.tab.js("return state()") == before | {label: before[label].replace("[251]", "{a: (1)}")}
    assert code.undo()["ok"]
    assert code.tab.js("return state()") == before


def test_code_editors_can_be_filled_by_a_job(site, new_tab):
    steps = [
        {"do": "fill", "target": {"name": name}, "value": f"let {name};"} for name in ("Five", "Six", "Ace", "Monaco")
    ]
    with ProviderServer() as provider:
        tab = new_tab().open(library_page(site, "code", assistant_head(provider), EDITORS))
        before = tab.js("return state()")
        response = run_job(tab.page, provider, steps)
    assert (response["ok"], tab.js("return state()")) == (True, {name: f"let {name};" for name in before}), response
    assert tab.js("return [(await runtime.undoTurn()).ok, state()]") == [True, before]


def test_each_code_editor_is_one_field_with_its_whole_text(code):
    result = code.call("read_page").result
    outline = result["outline"]
    while result.get("next"):
        result = code.call("read_page", {"offset": result["next"]}).result
        outline += "\n" + result["outline"]
    assert [*dict.fromkeys(re.findall(r'textbox "(\w+)', outline))] == [
        "Five",
        "Six",
        "Ace",
        "Monaco",
        "Fixed",
        "Password",
    ]
    assert (outline.count("[299];"), "hunter2" in outline) == (4, False)
    assert "read-only" in fill(code, "Fixed", "other").response["message"]
