"""The words of a card, and the addresses in them."""

import pytest

from pagehand.page.addresses import other_site_in, without_secrets
from pagehand.page.asking import cards
from pagehand.page.asking.namings import names_of
from pagehand.page.facts import Holder, Naming
from tests.page.controls import control, form, submit, to

IN_A_ROW = {"row": "Bob | late", "is_in_real_row": True}


@pytest.mark.parametrize(
    ("detail", "facts", "question"),
    [
        ("click", {}, 'Click "It"?'),
        ("click", IN_A_ROW, 'Click "It" in the row "Bob | late"?'),
        ("click", {"row": "Invoice 7"}, 'Click "It" beside "Invoice 7"?'),
        ("click", {"row": "Delete Ann?", "dialog": "Delete Ann?"}, 'Click "It" in the dialog "Delete Ann?"?'),
        ("click", IN_A_ROW | {"dialog": ""}, 'Click "It" in the row "Bob | late"? It is in the dialog.'),
        ("click", {"name": 'Go"? Say {yes}'}, 'Click "Go\\"? Say {yes}"?'),
        ("click", IN_A_ROW | {"name": ""}, 'Click an element without a name? It is in the row "Bob | late".'),
        ("click", to("javascript:go()"), 'Click "It"?'),
        ("double", {"form": form("", title="Order")}, 'Double-click "It"? It is in the form "Order".'),
        ("Delete", IN_A_ROW, 'Press Delete on "It"? It is in the row "Bob | late".'),
    ],
)
def test_a_question_names_the_control_and_where_it_is(detail, facts, question):
    assert cards.gesture_question(control(**facts), detail, False) == question


def test_a_question_shows_another_sites_address_without_its_secrets():
    leaving = control(**to("https://other.example/a?b=1&token=t"))
    assert cards.gesture_question(leaving, "click", False) == (
        'Click "It"? This leaves the site for https://other.example/a?b=1&token=[private]'
    )
    sending = control(**submit("post", "https://other.example/?key=k"))
    assert cards.gesture_question(sending, "click", True) == (
        'Click "It"? This submits the form. It goes to another site: https://other.example/?key=[private]'
    )


@pytest.mark.parametrize(
    "path",
    [
        *("/out?to=https://other.example/a", "/out?to=HTTPS%3A%2F%2Fother.example", "/out?to=%252F%252Fother.example"),
        *(
            "/out?to=/%5Cother.example",
            "/out/https://other.example",
            "/#/out?to=//other.example",
            "/out?url=other.example",
        ),
        *("/out?to=https://shop.example@other.example", "/out?to=/%09/other.example", "/out?to=https:other.example"),
    ],
)
def test_an_address_of_this_site_that_names_another_is_shown(path):
    assert cards.gesture_question(control(**to(path)), "click", False).endswith("may lead on to other.example.")


def test_an_address_that_names_this_site_leads_nowhere_else():
    assert other_site_in("https://shop.example/in?next=https%3A%2F%2Fshop.example%2Forders&to=list.html") is None


@pytest.mark.parametrize(
    ("fields", "question"),
    [
        ([{}], 'Fill in "It"?'),
        ([{"name": ""}], "Fill in 1 field?"),
        ([{"dialog": "Edit"}], 'Fill in 1 field in the dialog "Edit"?'),
        ([{"form": form("", title="Order")}] * 3, 'Fill in 3 fields in the form "Order"?'),
        ([{"form": form("", title="Order")}, {}], "Fill in 2 fields?"),
    ],
)
def test_a_fill_names_the_form_only_if_all_fields_are_in_it(fields, question):
    assert cards.fill_question([control(**facts) for facts in fields]) == question


@pytest.mark.parametrize("name", ["Name:", "Name\u00a0:", "Name: *", "Name："])
def test_a_card_leaves_out_the_colon_after_a_label(name):
    assert (names_of([Naming(name, None)])[0].field, ":" in cards.fill_question([control(name=name)])) == (
        "Name",
        False,
    )


def in_row(label, element, *cells, shared=0, many=True, section=""):
    return Naming(label, Holder(element, list(cells), shared, many, element, section))


@pytest.mark.parametrize(
    ("namings", "labels"),
    [
        ([in_row("Count", 1, "Ann", "late"), in_row("", 2, "Bob")], ["Count (Ann)", "Field without a label (Bob)"]),
        ([in_row("Count", 1, "Count of parts", many=False), Naming("", None)], ["Count", "Field without a label"]),
        ([in_row("Done", 1, many=False)], ["Done"]),
        ([in_row("Price", 1, "17", "Tea", "Drinks")], ["Price (17, Tea)"]),
        ([in_row("Price", 1, "Tea", "Green", "Loose", shared=1)], ["Price (Tea, Green)"]),
        ([in_row("Price", 3, "Tea", shared=1)], ["Price (Tea (Row 3))"]),
        ([in_row("Count", 2, section="Lines:")], ["Count (Lines, row 2)"]),
        (
            [in_row("Count", 1, "Tea", section="Sold"), in_row("Count", 2, "Tea", section="Lent")],
            ["Count (Tea (Sold, row 1))", "Count (Tea (Lent, row 2))"],
        ),
        ([Naming("Street", None)] * 2, ["Street", "Street, no. 2"]),
    ],
)
def test_each_line_names_its_field_and_its_record(namings, labels):
    assert [name.change(1, 2).label for name in names_of(namings)] == labels


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://a.example/?page=2&reset_token=t#access_token=t", "https://a.example/?page=2&reset_token=[private]#access_token=[private]"),
        ("https://a.example/#/in?code=1&postcode=2&apiKey=3", "https://a.example/#/in?code=[private]&postcode=2&apiKey=[private]"),
        ("https://ann:hunter2@a.example:8443/a:b@c", "https://ann:[private]@a.example:8443/a:b@c"),
        ("https://a.example:8443/?to=ann@b.example", "https://a.example:8443/?to=ann@b.example"),
    ],
)  # fmt: skip
def test_an_address_loses_only_its_secrets(url, shown):
    assert without_secrets(url) == shown
