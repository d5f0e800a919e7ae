"""Replies as compatible servers really send them."""

import json
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from pagehand.model import TokenUsage
from tests.model.harness import Replay, ask, calls_of, chat, new_budget, take_turn
from tests.support.provider_server import chat_chunk, chat_reply, chat_usage, sse

RECORDINGS = Path(__file__).with_name("recordings")
DONE = sse("[DONE]")
TWO_CALLS = [
    ("set_field", {"field": "name", "value": "Billing"}),
    ("set_field", {"field": "url", "value": "https://example.com/hook"}),
]


def fragment(arguments=None, name=None, **fields):
    function = {key: value for key, value in {"name": name, "arguments": arguments}.items() if value is not None}
    return chat_chunk({"tool_calls": [{**fields, "function": function}]})


async def read(*chunks, **options):
    return await take_turn(chat(Replay(chunks)), **options)


@pytest.mark.parametrize(
    ("name", "text", "calls", "stop_reason", "usage"),
    [
        ("text", "Hello.", [], "end_turn", (31, 3)),
        ("one-call", "", [("delete_integration", {"id": 7})], "tool_use", (225, 30)),
        ("two-calls", "", TWO_CALLS, "tool_use", (238, 68)),
        ("call-cut-off", "", [], "max_tokens", (232, 27)),
    ],
)
async def test_recordings_read_the_same_however_they_are_split(name, text, calls, stop_reason, usage):
    raw = (RECORDINGS / f"{name}.sse").read_bytes()
    whole = await read(raw)
    turn = whole.turn
    assert (turn.text, calls_of(whole), turn.stop_reason, turn.usage) == (text, calls, stop_reason, TokenUsage(*usage))
    for data in (raw, raw.replace(b"\n", b"\r\n")):
        for size in (1, 2, 3, 5, 64, 257, 1000):
            assert (await read(*(data[start : start + size] for start in range(0, len(data), size)))).turn == turn
    for offset in range(0, len(raw), 1 + len(raw) // 100):
        assert (await read(raw[:offset], raw[offset:])).turn == turn


async def test_a_recording_that_breaks_off_before_its_finish_offers_no_call():
    raw = (RECORDINGS / "two-calls.sse").read_bytes()
    for length in range(0, raw.index(b'"finish_reason":"tool_calls"'), 37):
        outcome = await read(raw[:length])
        assert (outcome.kind, outcome.retryable) == ("error", True)


X1, X2 = '{"x":1}', '{"x":2}'
TWO_WAYS = {
    "index always zero": [fragment(X1, "f", index=0, id="a"), fragment(X2, "f", index=0, id="b")],
    "no index": [fragment(X1, "f", id="a"), fragment('{"x"', "f", id="b"), fragment(":2}")],
    "no id": [fragment(X1, "f", index=0), fragment(X2, "f", index=0)],
    "neither": [fragment(X1, "f"), fragment("", "f"), fragment('{"x"'), fragment(":2}")],
    "one id for all": [
        fragment('{"x"', "f", index=0, id="a"),
        fragment(X2, "f", index=1, id="a"),
        fragment(":1}", index=0, id="a"),
    ],
    "interleaved by index": [
        fragment('{"x"', "f", index=0, id="a"),
        fragment('{"x"', "f", index=1, id="b"),
        fragment(":1}", index=0, id=""),
        fragment(":2}", "", index=1, id=None),
    ],
    "interleaved by id": [
        fragment('{"x"', "f", index=0, id="a"),
        fragment('{"x"', "f", index=0, id="b"),
        fragment(":1}", index=0, id="a"),
        fragment(":2}", index=0, id="b"),
    ],
    "name echoed": [
        fragment('{"x"', "f", index=0),
        fragment(":1}", "f", index=0),
        fragment("", "f", index=0),
        fragment(X2, "f", index=1),
        fragment("", "f", index=1),
    ],
    "an id per fragment": [
        fragment('{"x"', "f", index=0, id="a"),
        fragment(":1}", index=0, id="b"),
        fragment(X2, "f", index=1, id="c"),
    ],
    "name after id": [fragment(index=0, id="a"), fragment(X1, "f", index=0), fragment(X2, "f", index=1, id="b")],
    "objects": [fragment({"x": 1}, "f", index=0, id="a"), fragment({"x": 2}, "f", index=1, id="b")],
}


@pytest.mark.parametrize("way", TWO_WAYS)
async def test_two_calls_stay_two(way):
    outcome = await read(*TWO_WAYS[way], chat_chunk(finish="stop"), DONE)
    assert (calls_of(outcome), outcome.turn.stop_reason) == ([("f", {"x": 1}), ("f", {"x": 2})], "tool_use")
    assert all(call.id for call in outcome.turn.tool_calls)


async def test_a_name_may_come_in_pieces():
    outcome = await read(fragment("", "set_", index=0, id="a"), fragment(X1, "x", index=0), DONE)
    assert calls_of(outcome) == [("set_x", {"x": 1})]


async def test_an_early_finish_reason_ends_nothing():
    outcome = await read(chat_chunk({"content": "Go"}, "stop"), chat_chunk({"content": "od"}, "stop"), DONE)
    assert outcome.turn.text == "Good"


@pytest.mark.parametrize("arguments", ['{"amount":12', '{"note":"}', '{"note":"\\"}', '{"a":[{}]'])
async def test_a_cut_off_call_is_never_offered(arguments):
    calls = [fragment(X1, "whole", index=0, id="a"), *(fragment(mark, "pay", index=1, id="b") for mark in arguments)]
    for endings in (["length"], ["length", "tool_calls"]):
        cut = await read(*calls, *(chat_chunk(finish=ending) for ending in endings), DONE)
        assert (cut.receipt.outcome, cut.turn.content) == ("truncated", [])
    for ending in ([chat_chunk(finish="tool_calls"), DONE], [DONE], []):
        budget = new_budget()
        assert (await read(*calls, *ending, budget=budget)).kind == "error"
        assert budget.output_tokens == 100


@given(st.dictionaries(st.text('\\"{}[]a', max_size=4), st.text('\\"{}[]😀', max_size=6)), st.integers(1, 4))
async def test_arguments_survive_any_fragmenting(arguments, size):
    text = json.dumps(arguments)
    pieces = [fragment(text[start : start + size], "f") for start in range(0, len(text), size)]
    assert calls_of(await read(*pieces, *pieces, DONE)) == [("f", arguments)] * 2
    assert (await read(*pieces[:-1], fragment("", "f"), DONE)).kind == "error"


@pytest.mark.parametrize("arguments", ["", None, " ", "null"])
async def test_no_arguments_mean_an_empty_object_in_a_finished_reply(arguments):
    assert calls_of(await read(fragment(arguments, "f", id="a"), chat_chunk(finish="tool_calls"))) == [("f", {})]
    assert calls_of(await read(fragment(arguments, "f", id="a"), chat_chunk(finish="length"))) == []


@pytest.mark.parametrize("text", ["{x:1}", "[1]", '"{}"', '{"x":NaN}', X1 + X2, "[" * 8000 + "]" * 8000], ids=len)
async def test_arguments_that_are_no_object_are_kept_raw(text):
    [call] = (await read(fragment(text, "f", id="a"), chat_chunk(finish="tool_calls"))).turn.tool_calls
    assert (call.input, call.raw_input) == (None, text)


async def test_a_nested_string_is_not_unpacked():
    arguments = {"range": '{"from":1}'}
    assert calls_of(await read(*chat_reply(calls=[("f", arguments)]).chunks)) == [("f", arguments)]


async def test_the_last_usage_counts_and_a_running_count_refunds_nothing():
    running = [chat_chunk(), *(chat_chunk({"content": "a"}, usage=chat_usage(4, count)) for count in (2, 5))]
    closing = [chat_chunk(finish="stop"), chat_chunk(usage=chat_usage(4, 9))]
    for chunks, reported, charged in [(running + closing, 9, 9), (running, None, 100), (running[:1], None, 0)]:
        budget = new_budget()
        outcome = await read(*chunks, budget=budget)
        assert (outcome.receipt.output_tokens, budget.output_tokens) == (reported, charged)


@pytest.mark.parametrize(
    ("chunk", "message", "status", "retryable"),
    [
        (chat_chunk(error={"code": 503, "message": "busy"}), "busy", 503, True),
        (chat_chunk(error="busy"), "busy", None, True),
        (chat_chunk(error={"code": 400, "message": "too long"}), "too long", 400, False),
        (sse("busy", "error"), "busy", None, True),
        (chat_chunk(finish="error"), "gave up", None, True),
        (sse("{oops"), "not valid JSON", None, True),
        (sse("[" * 8000), "nested more than", None, False),
        (sse("7"), "not a JSON object", None, False),
        (chat_chunk({"content": 7}), '"content" of type int', None, False),
        (chat_chunk({"tool_calls": ["f"]}), '"tool_calls"', None, False),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_a_fault_inside_the_stream_keeps_the_text_and_offers_no_call(chunk, message, status, retryable):
    outcome = await read(chat_chunk({"content": "So"}), fragment(X1, "f"), chunk, chat_chunk(finish="stop"), DONE)
    assert (outcome.kind, outcome.partial_text, outcome.status, outcome.retryable) == ("error", "So", status, retryable)
    assert message in outcome.message


async def test_halves_of_an_emoji_are_joined_and_strays_replaced():
    deltas = []
    texts = [chat_chunk({"content": half}) for half in ("ok\ud83d", "\ude00", "\ude00", "\ud83d")]
    outcome = await read(*texts, fragment('{"a":"\ud83d', "f"), fragment('\ude00"}'), DONE, on_text=deltas.append)
    assert (deltas, outcome.turn.text) == (["ok", "😀", "\ufffd", "\ufffd"], "ok😀\ufffd\ufffd")
    assert calls_of(outcome) == [("f", {"a": "😀"})]


async def test_a_refusal_offers_no_call():
    outcome = await read(chat_chunk({"refusal": "No."}), fragment(X1, "f"), chat_chunk(finish="stop"))
    assert (outcome.turn.stop_reason, outcome.turn.refusal.explanation, calls_of(outcome)) == ("refusal", "No.", [])


async def test_a_text_request_shows_text_only_but_pays_for_reasoning():
    thought, chunks, budget = chat_chunk({"reasoning_content": "Hm"}), [], new_budget()
    parts = chat_chunk({"content": [{"type": "text", "text": "Yes"}]}, "length")
    outcome = await ask(chat(Replay([thought, parts])), on_chunk=chunks.append)
    assert (outcome.kind, outcome.text, outcome.finish_reason, chunks) == ("truncated", "Yes", "length", ["Yes"])
    await ask(chat(Replay([thought])), budget=budget)
    assert budget.output_tokens == 100


@pytest.mark.parametrize(
    "pieces",
    [
        ["{}", '{"x"', ":1}"],
        ["{}" + X1],
        ["null", X1],
        [X1, "{}"],
        [X1, X1],
        ['{"x"', ":1}", '{"x": 1}'],
        ["{", '{"x"', X1],
    ],
    ids=str,
)
@pytest.mark.parametrize("repeated", [{}, {"name": "f"}, {"name": "f", "id": "a"}], ids=str)
async def test_pieces_that_are_not_pure_deltas_give_one_call(pieces, repeated):
    rest = [fragment(piece, index=0, **repeated) for piece in pieces[1:]]
    outcome = await read(fragment(pieces[0], "f", index=0, id="a"), *rest, chat_chunk(finish="tool_calls"))
    assert calls_of(outcome) == [("f", {"x": 1})]


async def test_pieces_that_could_mean_two_things_are_kept_raw():
    outcome = await read(fragment(X1, "f", id="a"), fragment(X2, id="a"), chat_chunk(finish="tool_calls"))
    assert [(call.input, call.raw_input) for call in outcome.turn.tool_calls] == [(None, X1 + X2)]


@pytest.mark.parametrize(
    ("content", "thought", "text"),
    [
        ("\n<think>a < b</think>\n\nYes <think>", "a < b", "Yes <think>"),
        ("<think>never ends </thi", "never ends </thi", ""),
        ("Use <think>x</think>", "", "Use <think>x</think>"),
        (" <thin", "", " <thin"),
    ],
)
async def test_think_tags_that_open_the_content_are_reasoning_however_they_are_split(content, thought, text):
    for size in (1, 2, 3, 5, 99):
        thoughts, deltas = [], []
        chunks = [chat_chunk({"content": content[start : start + size]}) for start in range(0, len(content), size)]
        outcome = await read(*chunks, DONE, on_thinking=thoughts.append, on_text=deltas.append)
        assert ("".join(thoughts), "".join(deltas), outcome.turn.text) == (thought, text, text)


async def test_thinking_that_is_counted_only_in_the_total_is_charged_and_cached_tokens_are_shown():
    usage = {**chat_usage(100, 50), "total_tokens": 15_150, "prompt_tokens_details": {"cached_tokens": 64}}
    budget = new_budget(max_output_tokens=50_000)
    limits = {"budget": budget, "max_output_tokens": 20_000, "route_ceiling": 20_000}
    outcome = await read(chat_chunk({"content": "a"}, "stop", usage=usage), **limits)
    assert (budget.output_tokens, outcome.receipt.to_json()["cachedInputTokens"]) == (15_050, 64)
