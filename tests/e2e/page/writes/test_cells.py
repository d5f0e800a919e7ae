"""Cells of a grid that is written by hand, and uses the same eight row elements for all its records."""

import re

import pytest

GRID = """<div role=grid id=grid aria-rowcount=101 style="height: 150px; width: 600px; overflow: auto">
<div role=row style="display: flex; position: sticky; top: 0; z-index: 1; background: white"></div>
<div role=rowgroup id=rows style="height: 3000px; position: relative"></div></div><button>Save</button>
<style>#grid [role=row] > * { flex: 1 } #grid input { width: 60px }</style><script>
var data = Array.from({length: 100}, (_, at) => [`N${at + 1}`, "1", "2", "fixed", `hidden${at}`, `abc${at}def0123`]), shown = data;
grid.firstElementChild.innerHTML = ["Name", "Count", "Total", "Kind", "Note", "API key"].map((name) => `<b role=columnheader>${name}</b>`).join("");
rows.innerHTML = `<div role=row style="position: absolute; display: flex; width: 100%; height: 30px">${"<div role=gridcell tabindex=-1></div>".repeat(6)}</div>`.repeat(8);
var draw = () => [...rows.children].forEach((row, at) => {
  at += Math.min(Math.floor(grid.scrollTop / 30), shown.length - 8);
  Object.assign(row, {record: shown[at], ariaRowIndex: at + 2}).style.top = `${at * 30}px`;
  [...row.children].forEach((cell, place) => cell.firstElementChild || (cell.textContent = shown[at][place]));
  row.children[3].ariaReadOnly = true;
  row.children[4].dataset.pagehand = "private";
});
grid.onscroll = () => { draw(); ON_SCROLL };
rows.ondblclick = ({target: cell}) => {
  const [input, place] = [document.createElement("input"), [...cell.parentNode.children].indexOf(cell)], {record} = cell.parentNode;
  cell.replaceChildren(Object.assign(input, {value: record[place]}));
  input.focus();
  input.onkeydown = ({key}) => {
    if (key === "Enter") { record[place] = input.value; record[2] = String(2 * record[1]); ON_EDIT }
    if (key === "Enter" || key === "Escape") input.remove(), draw();
  };
};
draw()</script>"""


@pytest.fixture
def grid(show):
    return lambda on_edit="", on_scroll="", options="{}": show(
        GRID.replace("ON_EDIT", on_edit).replace("ON_SCROLL", on_scroll), options, real_time=True
    )


def row(hands, name):
    return re.search(rf"\[ref=(e\d+)\]: {name} \|", hands.read(find=f"{name} |"))[1]


def fill(hands, ref, column, value):
    return hands.call(
        "fill_fields", {"fields": [{"ref": ref, "value": value} | ({"column": column} if column else {})]}
    )


def changed(hands):
    return hands.tab.js("return data.filter((record) => record[1] !== '1').map((record) => record.slice(0, 3))")


def test_a_ref_keeps_to_its_record_while_its_element_is_used_for_others_and_a_save_withdraws_undo(grid):
    hands = grid()
    ref = row(hands, "N2")
    hands.tab.js("grid.scrollTop = 2000")
    outcome = fill(hands, ref, "Count", 4)
    [line], [field] = outcome.question["preview"], outcome.question["fields"]
    assert [line[key] for key in ("record", "field", "before", "after")] == ["N2 | 2", "Count", "1", 4]
    assert (field["path"], field["label"], outcome.result["fields"][0]["value"]) == (
        ["fields", 0, "value"],
        "Count",
        "4",
    )
    assert changed(hands) == [["N2", "4", "8"]]
    assert (hands.undo()["ok"], changed(hands)) == (True, [])
    assert fill(hands, row(hands, "N2"), "Count", 5).result
    hands.page.get_by_role("button", name="Save").click()
    assert (hands.undo()["undone"], changed(hands)) == ([], [["N2", "5", "10"]])


def test_a_cell_that_may_not_be_edited_is_refused_before_any_card_and_no_secret_is_found(grid):
    hands = grid()
    ref = row(hands, "N90")
    for column, reason in [("Kind", "readonly"), ("Note", "private"), ("API key", "private"), (None, "not_a_field")]:
        outcome = fill(hands, ref, column, "x")
        assert (outcome.response["reason"], outcome.question) == (reason, None)
    assert hands.read(find="N").count("[not drawn]") == 92
    assert not re.search(r"hidden\d|abc\d", str(hands.told))
    assert hands.read(find="hidden49") + hands.read(find="abc49def") == ""


def test_a_row_that_a_filter_takes_away_is_not_said_to_hold_its_value(grid):
    hands = grid(on_edit="shown = data.filter((record) => record[1] === '1')")
    [report] = fill(hands, row(hands, "N3"), "Count", 4).result["fields"]
    assert (report["value"], "not known" in report["message"], changed(hands)) == (None, True, [["N3", "4", "8"]])


def test_a_write_that_a_search_sets_off_is_held(grid, server):
    outcome = grid(on_scroll="post('/seen')").call("read_page", {"find": "N90"}, confirm=False)
    assert ("POST /seen" in outcome.question["prompt"], server.take()) == (True, [])
    assert "were not searched" in str(outcome.response)


def test_a_plain_tables_own_field_is_set_by_its_column(show):
    hands = show("<table><tr><th>Name<th>Count<tr><td>Tea<td><input value=1><tr><td>Mug<td><input value=1></table>")
    assert fill(hands, re.search(r"row \[ref=(e\d+)\]: Mug", hands.read(find="Mug"))[1], "Count", 3).result
    assert hands.tab.js("return [...document.querySelectorAll('input')].map((each) => each.value)") == ["1", "3"]
