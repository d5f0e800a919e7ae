import dataclasses
import datetime
import decimal
import enum
import json
import uuid

import pytest
from hypothesis import given, strategies as st

from pagehand._shared import jsondata

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text('[]{}"\\aé'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('[]{}"\\a'), inner, max_size=3),
)


def depth(value):
    if not isinstance(value, list | dict):
        return 0
    return 1 + max(map(depth, value.values() if isinstance(value, dict) else value), default=0)


@given(JSON, st.integers(0, 4))
def test_depth_is_measured_without_parsing(value, limit):
    assert jsondata.nests_deeper_than(json.dumps(value), limit) == (depth(value) > limit)


@given(JSON)
def test_round_trip(value):
    assert jsondata.loads(jsondata.dumps(value)) == value


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("[" * 65 + "]" * 65, "too-deep"),
        ("[" * 8000, "too-deep"),
        ('"' + "é" * 500_000 + '"', "too-large"),
        ("NaN", "not-json"),
        ("1e999", "not-json"),
        ("1" * 5000, "not-json"),
        ("{'a': 1}", "not-json"),
        ("9007199254740993", "unsafe-integer"),
        ("9007199254740993.0", "unsafe-integer"),
    ],
    ids=lambda value: value[:20],
)
def test_refused_text(text, fault):
    with pytest.raises(jsondata.JsonError) as caught:
        jsondata.loads(text, safe_integers=True)
    assert caught.value.fault == fault


def test_limits_are_inclusive():
    assert depth(jsondata.loads("[" * 64 + "]" * 64)) == 64
    assert len(jsondata.loads('"' + "x" * 999_998 + '"')) == 999_998
    assert jsondata.loads("[9007199254740991, 1e300]", safe_integers=True) == [2**53 - 1, 1e300]


def test_stray_surrogates_are_replaced_and_pairs_joined():
    assert jsondata.loads(r'{"\ud83d": "\ud83d\ude00 \ude00"}') == {"\ufffd": "😀 \ufffd"}
    assert jsondata.dumps("\ud83d\ude00\ud83d") == '"😀\ufffd"'


def test_python_types_serialise():
    class Colour(enum.StrEnum):
        RED = "red"

    @dataclasses.dataclass
    class Row:
        colour: Colour
        price: decimal.Decimal
        days: tuple
        key: uuid.UUID

    row = Row(Colour.RED, decimal.Decimal("19.90"), (datetime.date(2026, 1, 2),), uuid.UUID(int=1))
    assert jsondata.to_data(row) == {"colour": "red", "price": "19.90", "days": ["2026-01-02"], "key": str(row.key)}


def test_values_that_json_would_lose_are_named():
    with pytest.raises(jsondata.JsonError, match=r"a set at rows\.0"):
        jsondata.dumps({"rows": [{1}]})
    with pytest.raises(jsondata.JsonError, match="a key of type int"):
        jsondata.dumps({1: 2})


def test_circular_and_exponential_structures_are_refused():
    circle, shared = [], ["x"]
    circle.append(circle)
    for _ in range(60):
        shared = [shared, shared]
    with pytest.raises(jsondata.JsonError, match="nested"):
        jsondata.dumps(circle)
    with pytest.raises(jsondata.JsonError, match="larger"):
        jsondata.dumps(shared)
