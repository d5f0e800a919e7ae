"""Numbers, dates and options, as pages write them and as people name them."""

import pytest

from pagehand.page.fields.dates import fit, month_shown, parse_iso, readings_of, require_iso, spelt_layout
from pagehand.page.fields.entry import is_same_text
from pagehand.page.fields.facts import Option
from pagehand.page.fields.numbers import decimal_mark_in, read_number, write_number
from pagehand.page.fields.options import require_option
from pagehand.page.fields.values import Refusal, as_text, as_yes_or_no

MONTHS = ["January February March April May June July August September October November December".split()]  # noqa: SIM905
OPTIONS = [
    Option(1, "Nigeria", False, False, "ng"),
    Option(2, "Niger", False, False, "ne"),
    Option(3, "Côte d’Ivoire", False, False, "ci"),
    Option(4, "Peru", False, True, "pe"),
    Option(5, "Springfield", False, False, "oh", ["Ohio / Springfield"]),
    Option(6, "Springfield", False, False, "7", ["Oregon / Springfield"]),
]


@pytest.mark.parametrize(
    ("shown", "mark", "number"),
    [
        ("4,00", ",", 4),
        ("-1.234,50 €", ",", -1234.5),
        ("1,234,567", ".", 1234567),
        ("0.125", ".", 0.125),
        ("1.234", None, 1234),
        ("555 12 34", None, None),
        ("Version", None, None),
    ],
)
def test_a_number_is_read_by_its_own_marks_and_else_by_the_usual_one(shown, mark, number):
    assert (decimal_mark_in(shown), read_number(shown, ",")) == (mark, number)


def test_a_number_is_written_with_no_exponent_and_no_thousands():
    written = [write_number(1e-7, "."), write_number(1234.5, ","), write_number(12.0, ",", 2)]
    assert written == ["0.0000001", "1234,5", "12,00"]


@pytest.mark.parametrize(
    ("typed", "shown", "is_same"),
    [
        ("ab1", "AB1", True),
        ("5551234567", "+1 (555) 123-4567", True),
        ("0123", "0 123", True),
        ("1234.5", "1,234.50", True),
        ("0123", "123", False),
        ("12.5", "125", False),
        ("-5", "(5)x y z w v u", False),
        ("a-b", "ab", False),
    ],
)
def test_a_mask_may_add_layout_but_never_change_a_value(typed, shown, is_same):
    assert is_same_text(typed, shown) is is_same


@pytest.mark.parametrize(
    ("shown", "written"),
    [
        ("01/15/2025", ["03/04/2026"]),
        ("15 January 2025", ["4 March 2026"]),
        ("01/02/2025", ["04/03/2026", "03/04/2026"]),
        ("1/15/2025 9:30 PM", ["3/4/2026 12:05 AM"]),
        ("15.01.2025 09:30", ["04.03.2026 00:05"]),
        ("15.01.2025 25:30", []),
        ("Any text", []),
    ],
)
def test_a_date_is_written_in_each_layout_that_the_shown_one_may_have(shown, written):
    assert [layout.write(parse_iso("2026-03-04T00:05")) for layout, _ in readings_of(shown, MONTHS)] == written


@pytest.mark.parametrize(
    ("hint", "written"),
    [
        ("DD/MM/YYYY", "04/03/2026"),
        ("Datum (TT.MM.JJJJ)", "04.03.2026"),
        ("mm-dd-yy hh:mm:ss a", "03-04-26 02:05:00 PM"),
    ],
)
def test_a_hint_spells_a_layout(hint, written):
    assert spelt_layout(hint).write(parse_iso("2026-03-04T14:05")) == written


def test_a_calendars_heading_is_read_by_name_or_by_number():
    headings = ["Mar 2026", "2026年3月", "Pick a day"]
    assert [month_shown(heading, MONTHS) for heading in headings] == [(2026, 3), (2026, 3), None]


@pytest.mark.parametrize(("label", "code"), [("niger", "ne"), ("Cote d'Ivoire", "ci"), ("ng", "ng"), ("Ohio / Springfield", "oh")])  # fmt: skip
def test_an_option_is_found_as_a_person_would_name_it(label, code):
    assert require_option(label, OPTIONS).code == code


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: require_option("Nigeri", OPTIONS), 'The options are "Nigeria", "Niger"'),
        (lambda: require_option("Springfield", OPTIONS), "2 options match"),
        (lambda: require_option("Peru", OPTIONS), "is disabled"),
        (lambda: require_option("7", OPTIONS), "no option"),
        (lambda: require_iso("2026-02-30"), "no ISO date"),
        (lambda: require_iso("2026-03-04T10:00Z"), "no time zone"),
        (lambda: fit(parse_iso("2026-03-04T10:00"), ["year", "month", "day"]), "holds the year, month, day"),
        (lambda: as_text(["a", "b"]), "holds one value"),
        (lambda: as_yes_or_no("maybe"), "on or off"),
    ],
)
def test_nothing_is_guessed(attempt, cause):
    with pytest.raises(Refusal, match=cause):
        attempt()
