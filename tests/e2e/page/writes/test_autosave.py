"""A fill and its Undo on a page that saves by itself, judged by what its server receives."""

import pytest

# Like Wagtail, the page counts all that its form holds as saved when the answer comes, which here takes a while.
PAGE = """<form method=post><input id=title name=title aria-label=Title value=Old></form><script>{
    let saved = title.value, isSaving = false;
    title.oninput = () => setTimeout(async () => {
        if (isSaving || title.value === saved || window.answer === "none") return;
        isSaving = true;
        await post(`/save?status=${answer}`, title.value);
        setTimeout(() => [saved, isSaving] = [title.value, false], 100);
    }, 1500);
    window.answer = 200;
}</script>"""


def test_a_change_waits_for_the_autosave_of_the_one_before(show, server):
    hands = show(PAGE)
    assert hands.fill({"Title": "New"}).response["ok"]
    assert hands.fill({"Title": "Newer"}).response["ok"]
    assert hands.undo()["ok"]
    assert [each.body for each in server.take()] == [b"New", b"Newer", b"New", b"Old"]


@pytest.mark.parametrize("answer", [403, "none"])
def test_an_undo_that_the_page_does_not_save_fails(show, server, answer):
    hands = show(PAGE.replace("1500", "100"))
    assert hands.fill({"Title": "New"}).result["requests"]
    hands.tab.js("window.answer = arg", answer)
    assert hands.undo()["reason"] == "failed"
    assert "has not saved" in "".join(hands.tab.take_problems())
