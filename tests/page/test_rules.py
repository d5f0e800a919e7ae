"""Which steps ask."""

import pytest

from tests.page.controls import CASES, asks, control


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.step} {case.html}")
def test_a_step_asks_unless_a_rule_knows_it_to_be_harmless(case):
    assert asks(case.step, control(**case.facts)) is case.asks
