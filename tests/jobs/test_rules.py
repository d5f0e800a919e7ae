"""Which control a step means, and which writes are of one kind."""

from types import SimpleNamespace

import pytest

from pagehand.actions import ActionError
from pagehand.jobs.ledger import kind_of_write
from pagehand.jobs.steps import Step, read_steps
from pagehand.jobs.targets import best
from pagehand.page.facts import Identity, Named

CONTROLS = [
    ("link", "Name", ""),
    ("textbox", "Name: *", ""),
    ("textbox", "Name of contact", ""),
    ("button", "Save", ""),
    ("button", "Save and add another", ""),
    ("button", "Edit", "Order 1 | Desk"),
    ("button", "Edit", "Order 12 | Desk lamp"),
    ("button", "商品を保存", ""),
]


@pytest.mark.parametrize(
    ("do", "target", "found", "is_whole"),
    [
        ("fill", {"name": "name"}, [1], True),
        ("click", {"name": "Name"}, [0, 1], True),
        ("click", {"name": "Name", "role": "link"}, [0], True),
        ("click", {"name": "SAVE"}, [3], True),
        ("click", {"name": "add another"}, [4], False),
        ("click", {"name": "Sav"}, [], False),
        ("click", {"name": "保存"}, [7], False),
        ("click", {"name": ""}, [], False),
        ("click", {"name": "Edit"}, [5, 6], True),
        ("click", {"name": "Edit", "row": "Order 1"}, [5], True),
        ("click", {"name": "Edit", "row": "desk"}, [5], True),
        ("click", {"name": "Edit", "row": "lamp"}, [6], True),
        ("click", {"name": "Edit", "row": "Order"}, [5, 6], True),
        ("click", {"name": "Edit", "row": ""}, [], False),
    ],
)
def test_a_target_fits(do, target, found, is_whole):
    dom = SimpleNamespace(identify=lambda elements: [Identity(*CONTROLS[each]) for each in elements])
    controls = [Named(place, role, name, False) for place, (role, name, _) in enumerate(CONTROLS)]
    assert best(dom, controls, Step(do, target, None, "")) == (found, is_whole)


def test_a_cell_is_only_ever_data():
    step = Step("call", {}, {"tags": [{"column": "a"}], "note": "{a}"}, "add")
    assert step.for_row({"a": {"column": "b"}, "b": 1}).value == {"tags": [{"column": "b"}], "note": "{a}"}
    assert Step("fill", {"name": {"column": "a"}}, {"column": "b"}, "").for_row({"a": 7, "b": None})[1:3] == (
        {"name": "7"},
        "",
    )


@pytest.mark.parametrize(
    ("first", "later", "is_same"),
    [
        ("POST /orders/7/change/", "POST /orders/812/change/?next=1", True),
        ("PUT /o/3f2b8c1e-0a4d-4f6b-9c1d-2e3f4a5b6c7d", "PUT /o/aaaaaaaa-0a4d-4f6b-9c1d-2e3f4a5b6c7d", True),
        ("PUT /products/blue-shirt", "PUT /products/red%20hat", True),
        ("PUT /orders/SO-1001", "PUT /orders/SO-1002", True),
        ("POST /orders/7/change/", "POST /orders/8/delete/", False),
        ("PUT /orders/7", "DELETE /orders/8", False),
        ("POST /v1/orders", "POST /v2/orders", False),
    ],
)
def test_writes_are_of_one_kind_if_they_differ_only_in_their_record(first, later, is_same):
    assert (kind_of_write(*first.split(), ["Blue shirt"]) == kind_of_write(*later.split(), ["Red hat"])) == is_same


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ({"do": "fill", "target": {"column": "Price"}, "value": 1}, "either its row or"),
        ({"do": "fill", "target": {"name": "A", "row": "B", "column": "Price"}, "value": 1}, "either its row or"),
        ({"do": "fill", "target": {"row": {"column": "b"}, "column": "Price"}, "value": 1}, 'names the column "b"'),
        ({"do": "click", "target": {"name": "A", "column": "Price"}}, "takes no column"),
        ({"do": "drag", "target": {"name": "A"}, "to": {"name": "B"}}, "takes exactly: target, to, where"),
        ({"do": "drag", "target": {"name": "A"}, "to": {}, "where": "into"}, "needs a `to`"),
        ({"do": "drag", "target": {"name": "A"}, "to": {"name": {"column": "b"}}, "where": "into"}, 'the column "b"'),
    ],
)
def test_a_cell_or_a_drag_that_could_never_run_is_refused_before_the_card(step, words):
    with pytest.raises(ActionError, match=words):
        read_steps([step], ["a"])
