"""`replace`, and Markdown for an editable element. tests/peers/test_editors.py has the real editors."""

import pytest


def change(hands, value, replace=None):
    field = {"ref": hands.ref("textbox", "Text"), "value": value} | ({"replace": replace} if replace else {})
    return hands.call("fill_fields", {"fields": [field]})


def test_replace_changes_the_one_place_and_its_card_shows_only_that(show):
    hands = show("<textarea id=text aria-label=Text>aaa, one cat\nand one dog</textarea>")
    for part, cause in [("one", "in 2 places"), ("aa", "in 2 places"), ("bird", "does not hold")]:
        outcome = change(hands, "x", part)
        assert (cause in outcome.response["message"], outcome.question) == (True, None)
    assert change(hands, "two cats", "one cat").question["preview"] == [
        {"label": "Text", "before": "one cat", "after": "two cats"}
    ]
    assert hands.tab.js("return text.value") == "aaa, two cats\nand one dog"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<p>1. 2*3, a_b, _c_ and [d](e)</p><p># f<br>g</p>", r"1\. 2\*3, a_b, \_c\_ and [d\](e)" + "\n\n\\# f<br>g"),
        ("<p><b>Note: </b>a <b><i>b</i> c</b><code>`d</code></p><hr>", "**Note:** a ***b*** **c**`` `d ``\n\n---"),
        ("<ol><li>a<ul><li>b</ul><li><p>c<p>d</ol><blockquote><p>e<p>f</blockquote>", "1. a\n   - b\n1. c\n\n   d\n\n> e\n>\n> f"),
        ("<table><tr><td>a<td>b|c<tr><td>d<td>😀</table><pre>x\n  y</pre>", "| a | b\\|c |\n| --- | --- |\n| d | 😀 |\n\n```\nx\n  y\n```"),
    ],
)  # fmt: skip
def test_markdown_that_is_written_back_changes_only_what_differs(show, html, markdown):
    hands = show(f"<div id=text contenteditable aria-label=Text>{html}<p>The 😀 end.</p></div>")
    before = hands.tab.js("return text.getHTML()")
    assert (
        change(hands, f"{markdown}\n\nThe 😀 finish.").result["fields"][0]["value"] == f"{markdown}\n\nThe 😀 finish."
    )
    assert hands.tab.js("return text.getHTML()") == before.replace("end.", "finish.")


def test_undo_keeps_formatting_that_the_user_added_since(show):
    hands = show("<div id=text contenteditable aria-label=Text><p>One cat</p></div>")
    change(hands, "dog", "cat")
    hands.tab.js("text.firstChild.style.textAlign = 'center'")
    assert hands.undo()["reason"] == "edited"


def test_an_element_that_takes_only_plain_text_is_not_given_markdown(show):
    hands = show("<div id=text contenteditable=plaintext-only aria-label=Text>old</div>")
    assert change(hands, "2*3*4").result["fields"][0]["value"] == hands.tab.js("return text.innerText") == "2*3*4"
