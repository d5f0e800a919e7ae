"""Each line of a page step's card names its record and its field, once, and truly."""

import pytest

PRICES = "".join(
    f"<tr><td><input type=checkbox aria-label=Select><th><a href=/{n}>Tea {n}</a><td>Drinks<td><input value=4>"
    for n in range(40)
)
SAVE = "<button type=button>Save</button>"


def lines(outcome):
    return [(row["label"], row["before"], row["after"]) for row in outcome.question["preview"]]


def saved(hands):
    return lines(hands.click("button", "Save", confirm=False))


def test_the_rows_of_a_list_are_named_on_the_cards_of_a_fill_and_of_a_save(show):
    hands = show(f"<form><table><tr><td><th>Name<th>Kind<th>Price{PRICES}</table>{SAVE}</form>")
    fields = [{"ref": hands.ref("textbox", "Price", nth), "value": 5} for nth in (1, 11)]
    filled = hands.call("fill_fields", {"fields": fields})
    assert lines(filled) == [("Price (Tea 1)", "4", 5), ("Price (Tea 11)", "4", 5)]
    assert [(each["record"], each["label"]) for each in filled.result["fields"]] == [
        ("Tea 1", "Price"),
        ("Tea 11", "Price"),
    ]
    assert saved(hands) == [("Price (Tea 1)", "4", "5"), ("Price (Tea 11)", "4", "5")]


@pytest.mark.parametrize(
    ("rows", "label"),
    [
        (
            "<table><tr><th>Count" + "<tr><td><span><input> <a href=/add>Add</a></span>" * 2 + "</table>",
            "Count (Lines, row 2)",
        ),
        (
            "<table><tr><th>Count" + "<tr><td><input><button type=button>+</button>" * 2 + "</table>",
            "Count (Lines, row 2)",
        ),
        (
            "".join(f"<div class=line><h3>Line {n}</h3><label>Count <input></label></div>" for n in "AB"),
            "Count (Line B)",
        ),
    ],
)
def test_the_lines_of_an_inline_form_have_labels(show, rows, label):
    hands = show(f"<form><fieldset><legend>Lines</legend>{rows}</fieldset>{SAVE}</form>")
    hands.call("fill_fields", {"fields": [{"ref": hands.ref("textbox", "Count", 1), "value": "2"}]})
    assert saved(hands) == [(label, "", "2")]


def test_radio_buttons_are_one_line_under_the_name_of_their_group(show):
    radios = "".join(f"<label><input type=radio name=t {on}> Net {n}</label>" for n, on in ((30, "checked"), (60, "")))
    hands = show(f"<form><label>Name <input></label><div><label>Terms:</label><div>{radios}</div></div>{SAVE}</form>")
    filled = hands.fill({"Net 60": True})
    assert lines(filled) == saved(hands) == [("Terms", "Net 30", "Net 60")]
    assert filled.question["fields"][0]["schema"] == {"enum": ["Net 30", "Net 60"]}


def test_a_checkbox_that_is_neither_on_nor_off_says_so(show):
    box = "<label><input type=checkbox id=all> All</label><script>all.indeterminate = true</script>"
    hands = show(f"<form>{box}{SAVE}</form>")
    assert saved(hands) == []
    assert lines(hands.fill({"All": "no"})) == saved(hands) == [("All", "Partly", False)]


@pytest.mark.parametrize(
    ("inside", "place"),
    [
        ("<h2>Order</h2><input aria-label=A>", ' in the form "Order"'),
        ("<fieldset><legend>Order</legend><input aria-label=A></fieldset>", ' in the form "Order"'),
        ("<input aria-label=A><h2>Lines</h2><input aria-label=B>", ""),
        ("<fieldset><legend>Billing</legend><input aria-label=A></fieldset><input aria-label=B>", ""),
    ],
)
def test_a_form_is_not_named_after_one_of_its_parts(show, inside, place):
    hands = show(f"<form><h2>Newsletter</h2><input aria-label=Mail></form><form>{inside}{SAVE}</form>")
    assert hands.click("button", "Save", confirm=False).question["prompt"] == f'Click "Save"{place}?'


def test_what_the_browser_has_tidied_is_no_change_and_what_the_user_did_unseen_is_one(show):
    hands = show(f"""<form><input type=email aria-label=Mail value=" a@b.example ">
        <select aria-label=Size><option selected>S<option selected>M</select>
        <select aria-label=Colour><option selected>Red<option>Blue</select>{SAVE}</form>
        <script>document.querySelector("[aria-label=Colour]").value = "Blue"</script>""")
    assert saved(hands) == [("Colour", "Red", "Blue")]


def test_a_dialog_that_is_used_again_for_another_record_shows_only_that_ones_changes(show):
    hands = show(f"<dialog id=box><label>Name <input id=who></label><label>City <input id=city></label>{SAVE}</dialog>")
    for name in ("Ann", "Bob"):
        hands.tab.js("who.value = arg; city.value = 'Oslo'; box.show()", name)
        hands.read()
        hands.fill({"City": "Rome"})
        assert saved(hands) == [("City", "Oslo", "Rome")]
        hands.tab.js("box.close(); for (const _ of [1, 2]) await new Promise(requestAnimationFrame)")
