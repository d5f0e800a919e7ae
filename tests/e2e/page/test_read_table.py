"""`read_table` on pages written by hand. With no conversation to store a table in, its result has all the rows."""

import re

import pytest

ROWS = [[f"N{number}", number] for number in range(1, 61)]
DRAW = """
var draw = (from, to) => document.querySelector("tbody").innerHTML = Array.from({length: to - from},
    (_, at) => `<tr><td>N${from + at + 1}<td>${from + at + 1}`).join("");
"""
TABLE = "<table><thead><tr><th>Name<th>Count<tbody></table>"


def read(hands, confirm=True, **args):
    ref = re.search(r"\[ref=(e\d+)\]", hands.read())[1]
    return hands.call("read_table", {"ref": ref, "as": "t", **args}, confirm)


def test_a_cell_holds_what_a_person_sees_in_its_column_and_no_secret(show):
    hands = show("""<table>
        <thead><tr><th rowspan=2><input type=checkbox aria-label=All><th rowspan=2><button>Name ▲</button><th colspan=2>Price<th rowspan=2>Code
        <tr><th>Net<th>Due</thead>
        <tr><td colspan=5>Drinks
        <tr><td><input type=checkbox><th rowspan=2><a href=/tea>Tea</a> <button>Edit</button><td>$1,204.50<span hidden>9</span><td>Jan. 3, 2024<td><input value=007>
        <tr><td><input type=checkbox><td data-pagehand=off>41<td data-pagehand=private>Born 1970<td><input type=password value=hunter2>
        <tfoot><tr><td><td>All<td>1<td><td></table>""")
    result = read(hands).result
    assert (result["columns"], result["complete"]) == (["Name", "Price Net", "Price Due", "Code"], True)
    assert result["rows"] == [["Tea", 1204.5, "Jan. 3, 2024", "007"], ["Tea", None, "[private]", "[private]"]]


def test_like_cards_are_rows(show):
    card = """<li class=card><h3 class=card-title><a href=/x>{0}</a></h3>{1}<span class=price>{2} €</span> <span class=stock>Stock: 4</span>
        <dl><dt>Maker<dd>Acme {0}</dl><button>Buy</button>"""
    cards = card.format("Tea", "", "4,50") + card.format("Mug", "<b class=badge>New</b>", "12,00")
    result = read(show(f"<ul>{cards}</ul>")).result
    assert result["columns"] == ["title", "price", "Stock", "Maker", "badge"]
    assert result["rows"] == [["Tea", 4.5, 4, "Acme Tea", None], ["Mug", 12, 4, "Acme Mug", "New"]]


PAGER = f"""{TABLE}<nav class=pagination><button id=back>‹</button><button id=on>›</button><button>»</button></nav><script>{DRAW}
    var at = 1, turn = (by) => {{ at += by; back.disabled = !at; on.disabled = at == 2; draw(0, 0); setTimeout(draw, 400, at * 20, at * 20 + 20) }};
    back.onclick = () => turn(-1); on.onclick = () => {{ EFFECT; turn(1) }}; draw(20, 40);</script>"""
MORE = f"{TABLE}<button id=more>Load more</button><script>{DRAW} var to = 20; draw(0, to); more.onclick = () => {{ draw(0, to += 20); more.hidden = to == 60 }}</script>"


@pytest.mark.parametrize("html", [PAGER.replace("EFFECT", ""), MORE], ids=["from its second page", "load more"])
def test_a_pager_is_followed_without_a_question(show, html):
    hands = show(html)
    one_page, outcome = read(hands).result, read(hands, all_pages=True)
    assert (one_page["row_count"], one_page["complete"], "all_pages" in one_page["notes"][0]) == (20, False, True)
    assert (outcome.result["rows"], outcome.result["complete"], outcome.question) == (ROWS, True, None)


def test_a_pager_that_writes_is_asked_about_and_a_no_leaves_the_table_incomplete(show, shared_site):
    hands = show(PAGER.replace("EFFECT", "fetch('/orders/archive', {method: 'POST'}).catch(() => {})"))
    outcome = read(hands, confirm=False, all_pages=True)
    assert ("POST /orders/archive" in outcome.question["prompt"], outcome.result["complete"]) == (True, False)
    assert (outcome.result["rows"], [path for path in shared_site.requests if "archive" in path]) == (ROWS[:20], [])


def test_a_pager_that_does_nothing_is_not_taken_for_the_end(show):
    result = read(show(f"{TABLE}<button>Next page</button><script>{DRAW} draw(0, 5)</script>"), all_pages=True).result
    assert (result["rows"], result["complete"]) == (ROWS[:5], False)


def test_a_virtual_list_with_rows_that_look_alike_gives_each_once(show):
    hands = show(
        """<div id=list style="height: 100px; overflow: auto"><div id=inner style="height: 1200px; position: relative"></div></div><script>
        (list.onscroll = () => inner.innerHTML = Array.from({length: 60}, (_, at) => at).slice(list.scrollTop / 20, list.scrollTop / 20 + 7).map((at) =>
            `<div class=row style="position: absolute; top: ${at * 20}px"><span class=name>N${at >> 2}</span> <span class=state>open</span></div>`).join(""))()</script>""",
        real_time=True,
    )
    result = read(hands).result
    assert (result["rows"], result["complete"]) == ([[f"N{at >> 2}", "open"] for at in range(60)], True)
    assert hands.tab.js("return list.scrollTop") == 0


def test_links_to_other_pages_are_read_aside_and_the_users_page_stays(show, shared_site):
    def page(number):
        rows = "".join(f"<tr><td>{name}<td>{count}" for name, count in ROWS[number * 20 - 20 : number * 20])
        links = " ".join(str(each) if each == number else f"<a href=/rows/{each}.html>{each}</a>" for each in (1, 2, 3))
        return f"<table><tr><th>Name<th>Count{rows}</table><p>{links}<script>window.ran = {number}</script>"

    for number in (1, 2, 3):
        shared_site.file(f"rows/{number}.html", page(number))
    outcome = read(hands := show(page(2), real_time=True), all_pages=True)
    assert (outcome.result["rows"], outcome.result["complete"], outcome.question) == (ROWS, True, None)
    assert hands.tab.js("return [ran, frames.length]") == [2, 0]
