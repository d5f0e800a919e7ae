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
FILL_BY_ID = """const page = await api.createPageHelpers();
runtime.register([{name: "fill", run: ({value}, ctx) => page.fill("#it", value, ctx)}]);"""
CHECKED = "[...document.querySelectorAll(':checked, [aria-checked=true]')].map((each) => each.parentNode.textContent)"
STEPS = "onkeydown=\"this.ariaValueNow = +this.ariaValueNow + ({ArrowRight: 1, ArrowLeft: -1}[event.key] ?? 0); this.ariaValueText = ['Low', 'Mid', 'High'][this.ariaValueNow]\""
#: Kinds of field that no library of the peer tests has: the markup, a value, and the page's own state afterwards.
WIDGETS = {
    "checkboxes": ("<fieldset id=it><label><input type=checkbox checked>A</label><label><input type=checkbox>B</label></fieldset>", ["B"], CHECKED, ["B"]),
    "radios with no choice": ("<fieldset id=it><label><input type=radio name=r>Yes</label><label><input type=radio name=r>No</label></fieldset>", False, CHECKED, ["No"]),
    "boxes": (f"<div id=it role=group>{BOXES}</div>", "WORD", "[...it.children].map((box) => box.value).join('')", "WORD"),
    "named stops": (f"<div id=it role=slider tabindex=0 aria-valuemax=2 aria-valuenow=1 aria-valuetext=Mid {STEPS}>o</div>", "high", "it.ariaValueNow", "2"),
    "spin button": ("<div id=it role=spinbutton tabindex=0 aria-valuenow=1 onkeydown=\"this.textContent = this.ariaValueNow = +this.ariaValueNow + ({ArrowUp: 1, ArrowDown: -1}[event.key] ?? 0)\">1</div>", 4, "it.textContent", "4"),
    "emptied list": ("<select id=it><option value=''>None<option selected>Peru</select>", "", "it.value", ""),
    "hidden list": ("<div><select id=it aria-hidden=true style='position: absolute; width: 1px; opacity: 0'></select>" + LIST.replace("CHOOSE", "box.textContent = target.textContent"), "Peru", "box.textContent", "Peru"),
    "two lists": ("""<div><input id=sieve value=x><select id=from multiple name=c_from><option>Red<option>Blue</select>
        <button onclick="it.append(...from.selectedOptions)">Add</button><button onclick="from.append(...it.selectedOptions)">Remove</button>
        <select id=it multiple name=c_to><option>Green</select></div>""", ["Blue"], "[...it.options].map((each) => each.label)", ["Blue"]),
}  # fmt: skip


def value_of(hands):
    return hands.tab.js("return document.querySelector('input, select').value")


@pytest.mark.parametrize(
    ("attributes", "value", "typed"),
    [
        ('lang="de"', 12.5, "12,5"),
        ('lang="de" value="1.234"', 1234.5, "1234,5"),
        ('type="number" lang="de"', "12,5", "12.5"),
        ('lang="de" value="Version"', "12.5", "12.5"),
        ('placeholder="DD/MM/YYYY"', "2026-03-04", "04/03/2026"),
        ('lang="fr" value="15 janvier 2025"', "2026-03-04", "4 mars 2026"),
        ('lang="en-GB" value="01/02/2025"', "2026-03-04", "04/03/2026"),
        ('value="15.01.2025 09:30"', "2026-03-04", "04.03.2026 09:30"),
        ('value="Any text"', "2026-03-04", "2026-03-04"),
        ('placeholder="DD/MM/YYYY" value="01/02/2025"', "2026-03-04", "04/03/2026"),
        ("", "14:30", "14:30"),
        ('type="date" value="2025-01-15"', "2026-03-04", "2026-03-04"),
        ('value="Old"', "", ""),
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
        ('value="01/02/2025"', "2026-03-04", '"04/03/2026" or "03/04/2026"'),
        ('type="number" value="3"', "many", "takes a number"),
        ('type="range" value="20"', 150, "from 0 to 100"),
        ('readonly value="fixed"', "new", "read-only"),
        ('type="range" value="20"', "high", "takes a number"),
        ("", True, "not true or false"),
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


def test_a_native_list_takes_an_option_of_a_group_and_gets_its_placeholder_back(show):
    hands = show(SELECT)
    assert "is disabled" in hands.fill({"Field": "Peru"}).response["message"]
    assert hands.fill({"Field": "Ohio / Springfield"}).response["ok"]
    assert value_of(hands) == "oh"
    assert hands.undo()["ok"]
    assert value_of(hands) == ""


@pytest.mark.parametrize(("html", "value", "state", "expected"), WIDGETS.values(), ids=WIDGETS)
def test_a_widget_takes_its_value_and_undo_restores_it(show, html, value, state, expected):
    hands = show(html)
    before = hands.tab.js(f"return {state}")
    hands.tab.js(FILL_BY_ID)
    assert hands.call("fill", {"value": value}).result
    assert hands.tab.js(f"return {state}") == expected != before
    assert hands.undo()["ok"]
    assert hands.tab.js(f"return {state}") == before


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
    assert hands.fill({"Field": "<i>One</i>\nTwo"}).result["fields"][0]["value"] == "<i>One</i>\n\nTwo"
    assert hands.undo()["ok"]
    assert hands.tab.js("return editor.getHTML()") == "<p>Once <b>upon</b></p>"


def test_an_input_that_is_wrapped_out_of_sight_in_its_label_has_a_ref(show):
    hidden = "position: absolute; clip-path: inset(50%)"
    hands = show(f"""<label><span style="{hidden}"><input type="checkbox"></span>Field</label>
        <div style="{hidden}"><label><input type="checkbox">Unseen</label></div>""")
    assert hands.fill({"Field": True}).result["fields"][0]["value"] is True
    assert "Unseen" not in hands.read()
