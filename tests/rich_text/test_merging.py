"""What a change in Markdown does to a document. tests/peers/test_editors.py has the real editors."""

import pytest

from pagehand.rich_text import Block, Char, WouldLose, is_same_document, merged, next_edits, with_text_replaced
from pagehand.rich_text.markdown import html_of, parse


def chars(text, *marks, **more):
    return [Char(each, frozenset(marks), **more) for each in text]


SHOWN = "Ring twice, see [the terms](/t)\n\nCentred\n\n![Map](embed)"
DOCUMENT = [
    Block("p", [*chars("Ring "), *chars("twice", "other red"), *chars(", see "), *chars("the terms", "link /t", is_fragile=True)]),
    Block("p", []),
    Block("p", chars("Centred"), extra="center"),
    Block("p", chars("\ufffc", "embed embed Map", is_fragile=True)),
]  # fmt: skip


def test_the_same_markdown_needs_no_edit():
    wanted = merged(DOCUMENT, SHOWN, SHOWN)
    assert (wanted, next_edits(DOCUMENT, wanted)) == (DOCUMENT, [])


def test_new_words_keep_the_colour_the_link_and_the_alignment_of_the_old():
    first, blank, centred, _ = merged(
        DOCUMENT, SHOWN, "Ring once, see [our terms](/t)\n\nIn the middle\n\n![Map](embed)"
    )
    assert first.chars[5:9] == chars("once", "other red")
    assert first.chars[-9:] == chars("our terms", "link /t", is_fragile=True)
    assert (blank.text, centred.text, centred.extra) == ("", "In the middle", "center")


@pytest.mark.parametrize(
    ("old", "new"),
    [(" twice", ""), ("\n\n![Map](embed)", ""), ("Centred", "# Centred"), ("Ring", "- Ring"), ("\n\nCentred", "")],
)
def test_a_whole_text_may_not_drop_what_markdown_cannot_hold(old, new):
    with pytest.raises(WouldLose):
        merged(DOCUMENT, SHOWN, SHOWN.replace(old, new))


def test_an_embed_may_be_removed_by_name_but_a_link_that_the_editor_owns_may_not_move():
    assert is_same_document(merged(DOCUMENT, SHOWN, SHOWN.replace("![Map](embed)", ""), may_drop=True), DOCUMENT[:3])
    with pytest.raises(WouldLose, match="would move"):
        merged(DOCUMENT, SHOWN, "Ring twice, see\n\nCentred [the terms](/t)\n\n![Map](embed)", may_drop=True)


def test_words_are_replaced_across_marks_which_they_need_not_spell():
    [block] = with_text_replaced(parse("Open at **nine** on *weekdays*"), "at nine on", "from ten on")
    assert html_of([block]) == "<p>Open from <strong>ten</strong> on <em>weekdays</em></p>"


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("<img src=x onerror=alert(1)>", "<p>&lt;img src=x onerror=alert(1)&gt;</p>"),
        ("[a](javascript:alert(1))", "<p>[a](javascript:alert(1))</p>"),
        ('[a](/"onclick=x)', '<p><a href="/&quot;onclick=x">a</a></p>'),
        ("One\nTwo<br>lines", "<p>One</p><p>Two<br>lines</p>"),
        ("**Note:**this", "<p><strong>Note:</strong>this</p>"),
        ("- a\n  1. b\n- c", "<ul><li>a<ol><li>b</li></ol></li><li>c</li></ul>"),
    ],
)
def test_what_is_pasted_is_what_the_markdown_says_and_never_the_models_own_html(markdown, html):
    assert html_of(parse(markdown)) == html
