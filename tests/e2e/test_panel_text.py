"""What a model writes stays text, and arrives without disturbing the reader."""

import re
import threading

import pytest
from playwright.sync_api import expect

from tests.support.provider_server import Reply, chat_chunk, chat_reply

DOCUMENT = """# Plan

Some *light*, **heavy**, ~~gone~~ and `co*de`, with a [link](https://example.com/a_(b)) 😀.
A second line\r\nand a third.

1. One
2. Two
   - nested

> A quote
> goes on

```py
x = "<b>"

y = 2
```

| Name | Count |
|:--|--:|
| a | 1 |

Setext
------
A [late] reference.

[late]: https://example.com/late
"""
CODE = "{}x = a * b * c  # __init__\n"
LONG = {
    "paragraph": "A sentence with **some bold words** in it. " * 150,
    "list": "".join(f"{n}. item *{n}*\n" for n in range(1, 300)),
    "code": "```\n" + "".join(f"line {n}\n" for n in range(600)) + "```\nafter",
    "table": "| a | b |\n|---|---|\n" + "".join(f"| {n} | x |\n" for n in range(300)),
    "underscores": "Start _" + "these words are emphasised, snake_case too. " * 50 + "end_ done",
    "one-line code": "```json\n" + '{"_k_": "*v*"}, ' * 800 + "\n```\n\nAfter **this**.",
    "quoted code": "> ```\n" + CODE.format("> ") * 60 + "> ```\n\nafter",
    "quoted table": "> | a | b |\n> |---|---|\n" + "> | a row | its value |\n" * 70,
    "quoted paragraphs": "> A line of a *letter*,\n> and another.\n>\n" * 200,
}
COMPARE = """
import js, random
from pagehand.browser.panel.markdown import prose, tree as markdown

def drawn(text, seed):
    root, chance, at = js.document.createElement("div"), random.Random(seed), 0
    view = prose.Prose(root, None)
    while at < len(text):
        view.append(text[at : (at := at + chance.randint(1, 9 if len(text) < 1000 else 90))])
        view.step()
    view.finish(text)
    while view.step():
        pass
    return root.innerHTML

whole = js.document.createElement("div")
whole.append(*(prose._create(block.tree) for block in markdown.parse(text, markdown.link_definitions(text), None)))
[whole.innerHTML, [drawn(text, seed) for seed in range(6 if len(text) < 1000 else 1)]]
"""


@pytest.mark.parametrize(
    "text", [DOCUMENT, DOCUMENT.partition("A [late]")[0], *LONG.values()], ids=["all", "no-reference", *LONG]
)
def test_any_split_draws_what_the_whole_text_does(shared_tab, text):
    whole, streamed = shared_tab.py(f"text = {text!r}\n{COMPARE}")
    assert len(whole) > len(text) / 2
    assert set(streamed) == {whole}


@pytest.mark.parametrize(("opening", "indent"), [("1. Do:\n\n   ", "   "), ("- ", "  "), ("> ", "> ")])
def test_a_nested_fence_too_long_to_hold_whole_stays_code(shared_tab, opening, indent):
    text = f"{opening}```py\n{CODE.format(indent) * 400}{indent}```\n\nAfter **this**."
    _, streamed = shared_tab.py(f"text = {text!r}\n{COMPARE}")
    for html in streamed:
        assert "".join(re.findall("<pre[^>]*>([^<]*)", html)) == CODE.format("") * 400
        assert html.endswith("After <strong>this</strong>.</p>")


def link(address):
    return f'<a href="{address}">{address}</a>'


DIALECT = {
    "**注意：**这会删除订单。": "<strong>注意：</strong>这会删除订单。",
    "これは**「重要」**です、~~（旧）~~の": "これは<strong>「重要」</strong>です、<s>（旧）</s>の",
    "**스크립트(script)**는": "<strong>스크립트(script)</strong>는",
    "**Note:**this": "<strong>Note:</strong>this",
    "f(x)**2 + g(y)**2, 价格 * 数量 * 2": "f(x)**2 + g(y)**2, 价格 * 数量 * 2",
    "See https://example.com/a_(b)?c=1.": f"See {link('https://example.com/a_(b)?c=1')}.",
    "(**http://example.com/__init__.py**)": f"(<strong>{link('http://example.com/__init__.py')}</strong>)",
    "见https://example.com/x，然后": f"见{link('https://example.com/x')}，然后",
    "[https://a.example/](https://b.example/)": '<a href="https://b.example/">https://a.example/</a>',
    "`https://example.com/` javascript://x xhttp://a.b https://": "<code>https://example.com/</code> javascript://x xhttp://a.b https://",
    "- [x] Ship *it*\n- [ ] Bill\n- [y] no": (
        '<li><p><input type="checkbox" disabled="" aria-label="Ship it" checked="">Ship <em>it</em></p></li>'
        '<li><p><input type="checkbox" disabled="" aria-label="Bill">Bill</p></li><li><p>[y] no</p></li>'
    ),
}


@pytest.mark.parametrize("text", DIALECT, ids=range(len(DIALECT)))
def test_markdown_as_models_write_it(shared_tab, text):
    whole, streamed = shared_tab.py(f"text = {text!r}\n{COMPARE}")
    assert set(streamed) == {whole}
    inside = re.fullmatch(r"<(\w+)[^>]*>(.*)</\1>", whole)[2]
    assert re.sub(r' (title|target|rel)="[^"]*"', "", inside) == DIALECT[text]


CELLS = {
    "Export<br>Support": "Export<br>Support",
    "**a<BR/>b**<br />c": "<strong>a<br>b</strong><br>c",
    r"`a<br>b` \<br> &lt;br>": "<code>a&lt;br&gt;b</code> &lt;br&gt; &lt;br&gt;",
    "<br onclick=x><b>a</b>": "&lt;br onclick=x&gt;&lt;b&gt;a&lt;/b&gt;",
}


def test_a_cell_can_break_its_line_and_all_other_html_stays_text(shared_tab):
    text = "| A<br>B |\n|---|\n" + "".join(f"| {cell} |\n" for cell in CELLS) + "\nUse <br> here"
    whole, streamed = shared_tab.py(f"text = {text!r}\n{COMPARE}")
    assert set(streamed) == {whole}
    assert re.findall(r"<t[hd] [^>]*>(.*?)</t[hd]>", whole) == ["A<br>B", *CELLS.values()]
    assert whole.endswith("Use &lt;br&gt; here</p>")


def test_markup_from_anyone_stays_text_and_asks_for_nothing(chat, provider):
    site = chat.site
    markup = f'<b onmouseover="window.hit=1">x</b><img src="{site.url}/spy1">'
    links = "[a](JavaScript:void(0)) [b](data:text/html,x) [c]( &#106;avascript:x) [ok](https://example.com/)"
    images = f"![inline]({site.url}/spy2) ![ref][r]\n\n[r]: {site.url}/spy3"
    provider.queue(chat_reply(calls=[("rename", {"to": markup})]), chat_reply(f"{markup} {links} {images}"))
    chat.ask(markup)
    expect(chat.card.locator(".prompt")).to_have_text(f"Rename it to {markup}?")
    expect(chat.root.locator("b, img")).to_have_count(0)
    chat.button("Allow").click()
    chat.answered(f"{markup} a b c ok inline ref")
    chat.button("Past conversations").click()
    expect(chat.root.locator(".choose")).to_contain_text("<b onmouseover")
    expect(chat.root.locator("b, img")).to_have_count(0)
    addresses = chat.root.locator("a").evaluate_all("(links) => links.map((link) => link.href)")
    assert addresses == ["https://example.com/", f"{site.url}/spy2", f"{site.url}/spy3"]
    assert [path for path in site.requests if "spy" in path] == []


def test_an_image_loads_only_if_the_host_allows_it(panel_page, provider):
    chat = panel_page().mount("allowImage: (url) => url.endsWith('/icon.svg')")
    provider.queue(chat_reply("![yes](/icon.svg) ![no](/spy.svg)"))
    chat.ask("Show me")
    chat.answered("no")
    expect(chat.replies.locator("img")).to_have_attribute("alt", "yes")
    assert "/spy.svg" not in chat.site.requests


@pytest.mark.parametrize(
    "text",
    ["> " * 3000 + "end", "[" * 8000 + "end", "*a " * 4000 + "end", "- " * 3000 + "end", "- " * 10 + "end"],
    ids=range(5),
)
def test_deeply_nested_markdown_loses_no_words(chat, provider, text):
    provider.queue(Reply(chunks=[chat_chunk({"content": text}), *chat_reply("\n\nDone").chunks]))
    chat.ask("Go")
    chat.answered("Done")
    expect(chat.replies).to_contain_text("end")


def paragraphs(start, end):
    return [chat_chunk({"content": f"Paragraph {number} of the reply.\n\n"}) for number in range(start, end)]


def from_end(chat):
    chat.frames()
    return chat.scroller.evaluate("(node) => Math.round(node.scrollHeight - node.clientHeight - node.scrollTop)")


@pytest.fixture
def two_halves(provider):
    go_on = threading.Event()
    provider.queue(Reply(chunks=[*paragraphs(0, 40), go_on, *paragraphs(40, 80), *chat_reply("The end").chunks]))
    return go_on


def test_a_reader_keeps_their_place_and_their_selection(chat, two_halves, use):
    chat.ask("Go")
    expect(chat.replies).to_contain_text("Paragraph 39")
    assert from_end(chat) == 0
    chat.scroller.hover()
    chat.page.mouse.wheel(0, -30)
    expect(chat.button("Jump to latest")).to_be_visible()
    chat.root.get_by_text("Paragraph 35 of").click(click_count=3)
    chat.page.wait_for_timeout(300)  # The wheel's own animation.
    place = chat.scroller.evaluate("(node) => node.scrollTop")
    two_halves.set()
    chat.answered("The end")
    assert chat.scroller.evaluate("(node) => node.scrollTop") == place
    assert chat.js("return String(getSelection()).trim()") == "Paragraph 35 of the reply."
    use(chat.button("Jump to latest"))
    assert from_end(chat) == 0
    expect(chat.button("Jump to latest")).to_be_hidden()


@pytest.mark.parametrize(("mode", "follows"), [("always", True), ("never", False)])
def test_the_other_ways_to_follow(panel_page, two_halves, mode, follows):
    chat = panel_page().mount(f"followOutput: '{mode}'")
    chat.ask("Go")
    expect(chat.replies).to_contain_text("Paragraph 39")
    assert (from_end(chat) == 0) is follows
    chat.scroller.evaluate("(node) => node.scrollTop = 0")
    two_halves.set()
    chat.answered("The end")
    assert (from_end(chat) == 0) is follows
