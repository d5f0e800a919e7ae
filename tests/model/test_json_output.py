import json

import pytest
from hypothesis import given, strategies as st

from pagehand.model import JsonOutputLimits, parse_json_output

ACCEPTED = {
    '\ufeff {"a": [1]}\n': {"a": [1]},
    "null": None,
    '```json\n{"a": "```"}\n```': {"a": "```"},
    "``` \t\r\n0\r\n```": 0,
    '"\\ud83d"': "\ufffd",
    '["__proto__", "' + "[" * 500 + '"]': ["__proto__", "[" * 500],
    "[" * 8 + "1" + "]" * 8: [[[[[[[[1]]]]]]]],
    json.dumps([0] * 19_999, separators=(",", ":")): [0] * 19_999,
}
REFUSED = {
    "too-large": ["1" + " " * 48_000, '"' + "😀" * 24_000 + '"'],
    "not-json": [
        *("", "NaN", "[-Infinity]", "1e999", "{'a':1}", "[1,]", "1 2", '{"a":1', "\x1c1", "9" * 5000),
        *("Here: {}", "```json {} ```", "```JSON\n{}\n```", "```json\n{}\n```\nDone", "```\n1\n```\n```\n2\n```"),
    ],
    "too-many-values": [json.dumps([0] * 20_000, separators=(",", ":"))],
    "too-deep": ["[" * 9 + "]" * 9, "[" * 8000, "[" * 8000 + "]" * 8000, '{"a":' * 8000],
    "forbidden-key": ['{"__proto__":1}', '[{"a":{"constructor":1}}]', '{"\\u0070rototype":1}'],
}


@pytest.mark.parametrize("text", ACCEPTED, ids=lambda text: text[:20])
def test_accepted(text):
    parsed = parse_json_output(text)
    assert (parsed.ok, parsed.value) == (True, ACCEPTED[text])


@pytest.mark.parametrize("reason", REFUSED)
def test_refused(reason):
    assert [parse_json_output(text).reason for text in REFUSED[reason]] == [reason] * len(REFUSED[reason])


def test_a_truncated_reply_is_refused_even_if_it_parses():
    assert parse_json_output("12", truncated=True).reason == "truncated"


def test_the_last_child_is_checked_first():
    limits = JsonOutputLimits(max_chars=99, max_depth=2, max_nodes=99)
    assert parse_json_output('[{"prototype":1},[[]]]', limits).reason == "too-deep"
    assert parse_json_output('[[[]],{"prototype":1}]', limits).reason == "forbidden-key"


def test_no_limits_can_allow_a_dangerous_depth():
    with pytest.raises(ValueError, match="at most 128"):
        JsonOutputLimits(max_chars=99_000, max_depth=9000, max_nodes=99_000)


@given(st.lists(st.sampled_from([*'[]{}":,\\ \n1e-', "```", "null", '"a"', "\ud800"])).map("".join))
def test_any_text_gets_an_answer(text):
    parsed = parse_json_output(text)
    assert json.dumps(parsed.value, allow_nan=False) if parsed.ok else parsed.reason in REFUSED
