"""The recipes for fields, on hand-made pages that mislead. tests/peers/test_widgets.py has the real libraries."""

import pytest

LIST = """
<div id="box" role="combobox" aria-label="Field" aria-controls="list" aria-expanded="false" tabindex="0">Chile</div>
<ul id="list" role="listbox" hidden><li role="option">Chile<li role="option">Peru<li role="option">Dark blue</ul>
<script>
  box.onclick = () => { list.hidden = !list.hidden; box.ariaExpanded = !list.hidden; };
  list.onclick = ({target}) => { box.onclick(); CHOOSE };
</script>"""
SELECT = """<select aria-label="Field"><option value="" disabled selected>Choose<option value="ng">Nigeria
<option value="ne">Niger<option value="ci">Côte d’Ivoire<option disabled>Peru
<optgroup label="Ohio"><option value="oh">Springfield</optgroup>
<optgroup label="Oregon"><option value="or">Springfield</optgroup></select>"""
BOXES = "".join(f'<input aria-label="Letter {place}" maxlength="1">' for place in range(1, 5))


def value_of(hands):
    return hands.tab.js("return document.querySelector('input, select').value")


@pytest.mark.parametrize(
    ("attributes", "value", "typed"),
    [
        ('lang="de" value="4,00"', 12.5, "12,5"),
        ('lang="de" value="4,00"', "12.5", "12,5"),
        ('lang="de"', 12.5, "12,5"),
        ('lang="de" value="4.00"', 12.5, "12.5"),
        ('lang="en" value="1.234,50 €"', -0.25, "-0,25"),
        ('lang="de" value="1.234"', 1234.5, "1234,5"),
        ('type="number" lang="de"', "12,5", "12.5"),
        ("", 1e-7, "0.0000001"),
        ('lang="de" value="Version"', "12.5", "12.5"),
        ('placeholder="DD/MM/YYYY"', "2026-03-04", "04/03/2026"),
        ('placeholder="TT.MM.JJJJ"', "2026-03-04", "04.03.2026"),
        ('value="01/15/2025"', "2026-03-04", "03/04/2026"),
        ('value="15 January 2025"', "2026-03-04", "4 March 2026"),
        ('lang="fr" value="15 janvier 2025"', "2026-03-04", "4 mars 2026"),
        ('lang="en-GB" value="01/02/2025"', "2026-03-04", "04/03/2026"),
        ('value="1/15/2025 9:30 PM"', "2026-03-04T00:05", "3/4/2026 12:05 AM"),
        ('value="15.01.2025 09:30"', "2026-03-04", "04.03.2026 09:30"),
        ('value="Any text"', "2026-03-04", "2026-03-04"),
        ('type="time"', "2:30 PM", "14:30"),
        ('oninput="this.value = this.value.toUpperCase()"', "ab1", "AB1"),
    ],
)
def test_a_number_or_a_date_is_typed_as_the_page_writes_it(show, attributes, value, typed):
    hands = show(f'<input aria-label="Field" {attributes}>')
    before = value_of(hands)
    assert hands.fill({"Field": value}).result["fields"][0]["value"] == typed
    assert value_of(hands) == typed
    assert hands.undo()["ok"]
    assert value_of(hands) == before


@pytest.mark.parametrize(
    ("attributes", "value", "cause"),
    [
        ('maxlength="6" value="abc"', "12345678901", "at most 6 characters"),
        ('maxlength="2"', "😀😀", "at most 2 characters"),
        ('value="4" oninput="this.value = this.value.replace(/\\D/g, \'\')"', 12.5, "did not take 12.5"),
        ('value="4" oninput="this.value = this.value.replace(/\\D/g, \'\')"', "-5", 'did not take "-5"'),
        ('value="old" onblur="this.value = \'old\'"', "new", 'did not take "new"'),
        ('lang="de" value="4,00"', "1.234", "two ways"),
        ('value="01/02/2025"', "2026-03-04", '"04/03/2026" or "03/04/2026"'),
        ('type="date" value="2025-01-15"', "2026-02-30", "no ISO date"),
        ('type="datetime-local"', "2026-03-04T10:00Z", "no time zone"),
        ('type="number" value="3"', "many", "takes a number"),
        ('type="range" value="20"', 150, "from 0 to 100"),
        ('readonly value="fixed"', "new", "read-only"),
        ("", "two\nlines", "one line"),
    ],
)
def test_a_value_that_cannot_be_held_fails_with_its_cause_and_the_field_as_it_was(show, attributes, value, cause):
    hands = show(f'<input aria-label="Field" {attributes}>')
    before = value_of(hands)
    response = hands.fill({"Field": value}).response
    assert not response["ok"]
    assert cause in response["message"]
    assert value_of(hands) == before


def test_a_whole_code_for_one_of_four_boxes_names_the_limit(show):
    hands = show(f"<div>{BOXES}</div>")
    message = hands.fill({"Letter 1": "WORD"}).response["message"]
    assert "at most 1 character" in message
    assert "one of 4" in message
    assert hands.tab.js("return [...document.querySelectorAll('input')].map((box) => box.value)") == [""] * 4


@pytest.mark.parametrize(
    ("value", "outcome"),
    [("niger", "ne"), ("Cote d'Ivoire", "ci"), ("ng", "ng"), ("Ohio / Springfield", "oh")],
)
def test_an_option_is_found_as_a_person_would_name_it(show, value, outcome):
    hands = show(SELECT)
    assert hands.fill({"Field": value}).response["ok"]
    assert value_of(hands) == outcome
    assert hands.undo()["ok"]
    assert value_of(hands) == ""


@pytest.mark.parametrize(
    ("value", "cause"),
    [("Nigeri", 'The options are "Nigeria", "Niger"'), ("Springfield", "2 options match"), ("Peru", "is disabled")],
)
def test_an_option_is_never_guessed(show, value, cause):
    hands = show(SELECT)
    assert cause in hands.fill({"Field": value}).response["message"]
    assert value_of(hands) == ""


@pytest.mark.parametrize(
    ("choose", "is_ok"),
    [("box.textContent = target.textContent", True), ("", False), ("box.textContent = 'Dark blue'", False)],
    ids=["takes it", "ignores it", "takes another"],
)
def test_a_list_succeeds_only_if_it_shows_the_option(show, choose, is_ok):
    assert show(LIST.replace("CHOOSE", choose)).fill({"Field": "Peru"}).response["ok"] is is_ok


def test_a_widgets_button_does_not_submit_its_form(show):
    hands = show("""<form onsubmit="event.preventDefault(); log.push('sent')">
        <button role="switch" aria-checked="false" onclick="this.ariaChecked = true">Field</button></form>""")
    hands.fill({"Field": True})
    assert hands.tab.js("return log") == []


def test_the_options_of_a_command_palette_are_not_pressed(show):
    hands = show("""<input role="combobox" aria-label="Field" aria-expanded="true" aria-controls="commands">
        <ul id="commands" role="listbox"><li role="option" onclick="log.push('ran')">Delete all</ul>""")
    assert hands.fill({"Field": "Delete all"}).response["ok"]
    assert hands.tab.js("return log") == []


def test_two_lists_with_buttons_between_them_are_not_taken_for_one_field(show):
    hands = show("""<div><select multiple aria-label="Field"><option>Red<option>Blue</select>
        <button onclick="log.push('saved')">Save</button><button onclick="log.push('deleted')">Delete</button>
        <select multiple aria-label="Other"><option>Big</select></div>""")
    assert hands.fill({"Field": ["Blue"]}).result["fields"][0]["value"] == ["Blue"]
    assert hands.tab.js("return log") == []


def test_undo_brings_back_an_editors_formatting(show):
    hands = show('<div id="editor" contenteditable aria-label="Field"><p>Once <b>upon</b></p></div>')
    assert hands.fill({"Field": "<i>One</i>\nTwo"}).result["fields"][0]["value"] == "<i>One</i>\nTwo"
    assert hands.undo()["ok"]
    assert hands.tab.js("return editor.getHTML()") == "<p>Once <b>upon</b></p>"


def test_an_input_that_is_wrapped_out_of_sight_in_its_label_has_a_ref(show):
    hidden = "position: absolute; clip-path: inset(50%)"
    hands = show(f"""<label><span style="{hidden}"><input type="checkbox"></span>Field</label>
        <div style="{hidden}"><label><input type="checkbox">Unseen</label></div>""")
    assert hands.fill({"Field": True}).result["fields"][0]["value"] is True
    assert "Unseen" not in hands.read()
