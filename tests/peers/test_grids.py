"""Cells of AG Grid and Tabulator, each with 300 rows of which it draws a few. Each is judged by its own data."""

import json
import re

import pytest

from tests.e2e.page.hands import Hands
from tests.support.counting_server import counting_writes
from tests.support.libraries import BOARDS, library_page
from tests.support.page_assistant import assistant_head, questions_asked, run_job
from tests.support.provider_server import ProviderServer
from tests.support.site import PLAYWRIGHT, Tab

pytestmark = pytest.mark.peers

ROW_250 = "PO-1250"


class Orders(Hands):
    def __init__(self, tab, options):
        tab.js("await draw(arg)", options)
        super().__init__(tab)
        self.first = tab.js("return state()")

    def row(self, number):
        [ref] = re.findall(rf"- row.*\[ref=(e\d+)\]: .*{number}", self.read(find=number)) or [pytest.fail(self.outline)]
        return ref

    def set(self, *cells, confirm=True):
        fields = [{"ref": ref, "column": column, "value": value} for ref, column, value in cells]
        return self.call("fill_fields", {"fields": fields}, confirm)

    def changes(self):
        """All that differs from how the grid's data came."""
        rows = self.tab.js("return state()")
        assert rows.keys() == self.first.keys()
        return {(id, key): value for id in rows for key, value in rows[id].items() if value != self.first[id][key]}

    def check_undo(self):
        undone = self.undo()
        assert (undone["ok"], self.changes()) == (True, {}), undone


@pytest.fixture(scope="module", params=["ag-grid", "tabulator"])
def library(request):
    return request.param


@pytest.fixture(scope="module")
def server(shared_site):
    with counting_writes(shared_site) as writes:
        yield writes


@pytest.fixture(scope="module")
def draw(browser, shared_site, library):
    with browser.new_context(**PLAYWRIGHT["CONTEXT"]) as context:
        tab = Tab(context.new_page()).open(library_page(shared_site, library, source=BOARDS))
        yield lambda **options: Orders(tab, options)


def test_a_cell_of_row_250_is_found_set_and_undone(draw):
    orders = draw()
    assert re.search(r"grid.* \[rows=(about )?300\] \[partly drawn\]", orders.read()), orders.outline
    assert ROW_250 not in orders.outline
    cell = orders.row(ROW_250), "price", 1234.5
    assert (orders.set(cell, confirm=False).response["ok"], orders.changes()) == (False, {})
    outcome = orders.set(cell)
    record = outcome.result["fields"][0]["record"]
    assert outcome.result["fields"] == [{"ref": cell[0], "column": "Price", "value": "$1,234.50", "record": record}]
    assert outcome.question["prompt"] == 'Change "Price" in the row "PO-1250 | Customer 9"?'
    assert [(each["before"], each["after"]) for each in outcome.question["preview"]] == [("$259.00", 1234.5)]
    assert orders.changes() == {(ROW_250, "price"): 1234.5}
    orders.row("PO-1003")
    orders.check_undo()


def test_each_kind_of_editor_in_rows_far_apart_takes_one_card(draw):
    orders = draw()
    late = re.findall(r"- row.*\[ref=(e\d+)\]: PO", orders.read(find="Late"))
    assert len(late) == 42, orders.outline
    cells = [
        (late[-1], "Customer", "Ann"),
        (late[0], "Status", "Closed"),
        (late[-1], "Paid", True),
        (late[20], "Rate", 0.25),
    ]
    outcome = orders.set(*cells)
    assert (len(outcome.result["fields"]), len(outcome.questions)) == (4, 1)
    assert orders.changes() == {
        ("PO-1294", "customer"): "Ann",
        ("PO-1007", "status"): "Closed",
        ("PO-1294", "paid"): True,
        ("PO-1147", "rate"): 0.25,
    }
    orders.check_undo()


def test_what_the_grid_does_not_take_is_a_failure_that_leaves_no_editor_open(draw):
    orders = draw()
    ref = orders.row(ROW_250)
    for column, value, words in [
        ("Number", "PO-9", "read-only"),
        ("Cost", 5, 'no column "Cost". It has ["Number","Customer","Price"'),
        ("Price", -5, 'did not take -5: the cell shows "$259.00"'),
        ("Price", "cheap", "takes a number"),
        ("Status", "Lost", "Closed"),
    ]:
        response = orders.set((ref, column, value)).response
        assert (response["ok"], words in response["message"], orders.changes()) == (False, True, {}), response
        assert not re.search("textbox|spinbutton|combobox", orders.read())


def test_a_row_is_followed_when_the_grid_sorts_it_away(draw):
    orders = draw(isSorted=True)
    ref = orders.row(ROW_250)
    assert orders.set((ref, "Price", 1), (ref, "Customer", "Ann")).result["fields"][0]["value"] == "$1.00"
    assert orders.changes() == {(ROW_250, "price"): 1, (ROW_250, "customer"): "Ann"}
    assert re.search(r"PO-\d+", orders.read())[0] == ROW_250
    orders.check_undo()


def test_a_column_that_is_not_drawn_is_searched_and_set(draw):
    orders = draw(isWide=True)
    assert orders.set((orders.row("l249"), "K", "new")).result
    assert orders.changes() == {(ROW_250, "k"): "new"}
    orders.check_undo()


def test_a_grid_that_saves_each_edit_saves_the_undo_too_and_its_refusal_is_a_failure(draw, server):
    orders = draw(url="/orders")
    result = orders.set((orders.row(ROW_250), "Price", 7)).result
    assert result["requests"] == [{"method": "PATCH", "path": "/orders", "status": 200}]
    orders.check_undo()
    assert [json.loads(each.body)["price"] for each in server.take(2)] == [7, 259]
    orders = draw(url="/orders?status=409")
    response = orders.set((orders.row(ROW_250), "Price", 7)).response
    assert (response["ok"], "409" in response["message"], orders.changes(), len(server.take())) == (False, True, {}, 1)


def test_the_users_own_edits_are_never_overwritten(draw):
    orders = draw()
    ref, page = orders.row("PO-1003"), orders.page
    assert orders.set((ref, "Customer", "Ann")).result
    page.get_by_role("gridcell", name="Ann").dblclick()
    page.keyboard.press("Control+a")
    page.keyboard.type("Bo")
    assert "is typing in a cell" in orders.set((ref, "Price", 1)).response["message"]
    page.keyboard.press("Enter")
    assert orders.set((ref, "Customer", "Cy")).response["reason"] == "stale"
    assert (orders.undo()["reason"], orders.changes()) == ("edited", {("PO-1003", "customer"): "Bo"})


def test_a_job_sets_cells_of_rows_that_are_not_drawn_under_one_yes(shared_site, new_tab, library, server):
    steps = [
        {"do": "fill", "target": {"row": {"column": "id"}, "column": "Price"}, "value": {"column": "price"}},
        {"do": "fill", "target": {"row": {"column": "id"}, "column": "Customer"}, "value": "Ann"},
    ]
    values = "('PO-1250', 1), ('PO-1002', 900.5), ('PO-1120', -3), ('PO-9', 4), ('Customer 9', 5), ('PO-1300', 6)"
    with ProviderServer() as provider:
        tab = new_tab().open(library_page(shared_site, library, assistant_head(provider), BOARDS))
        tab.page.wait_for_function("window.assistant?.getState")
        tab.js("window.own = runtime; window.runtime = undefined")
        orders = Orders(tab, {"isSorted": True, "url": "/orders"})
        result = run_job(tab.page, provider, steps, f"SELECT column1 AS id, column2 AS price FROM (VALUES {values})")[
            "result"
        ]
    assert [result[key] for key in ("done", "failed", "unknown")] == [3, 3, 0], result
    prices = {"PO-1250": 1, "PO-1002": 900.5, "PO-1300": 6}
    assert orders.changes() == {(id, "price"): prices[id] for id in prices} | {(id, "customer"): "Ann" for id in prices}
    asked = questions_asked(tab.page)
    assert [
        words in question
        for words, question in zip(["Run the job", "did not take -3", "No row", "7 rows have"], asked, strict=True)
    ] == [True] * 4, asked
    assert (tab.js("return (await own.undoTurn()).ok"), orders.changes()) == (True, {})
    assert len(server.take(12)) == 12
