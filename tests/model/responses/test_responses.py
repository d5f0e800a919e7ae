"""What the Responses transport sends and reads, beyond what every transport is tested for."""

import json

import pytest

from pagehand.model import AssistantMessage, TextBlock, ToolMessage, ToolResult, ToolSpec, UserMessage
from pagehand.server.http import HttpxClient
from tests.model.harness import KEY, Replay, ask, calls_of, new_budget, responses, take_turn
from tests.support.provider_server import json_reply, responses_event, responses_reply, sse


@pytest.fixture
def http():
    return Replay(responses_reply("ok").chunks)


async def read(chunks, **options):
    return await take_turn(responses(Replay(chunks)), **options)


def last_response(reply):
    return json.loads(reply.chunks[-1].partition(b"data: ")[2])["response"]


async def test_the_request(http):
    await take_turn(responses(http), tools=[ToolSpec("f", "Does it.", {})], effort="high", context="On /home")
    schema = {"type": "object", "properties": {}}
    assert http.sent[0] == {
        "model": "asked-1",
        "max_output_tokens": 100,
        "stream": True,
        "store": False,
        "reasoning": {"effort": "high"},
        "tools": [{"type": "function", "name": "f", "description": "Does it.", "parameters": schema, "strict": False}],
        "input": [{"role": "system", "content": "Be brief.\n\nOn /home"}, {"role": "user", "content": "Hello"}],
    }


async def test_an_output_schema(http):
    outcome = await ask(responses(http), output_schema={"name": "n", "schema": {"type": "object"}})
    assert (outcome.text, outcome.receipt.output_format) == ("ok", "json-schema")
    assert http.sent[0]["text"]["format"] == {
        "type": "json_schema",
        "name": "n",
        "schema": {"type": "object"},
        "strict": True,
    }


async def replayed(transport, http, content):
    history = [UserMessage("Go"), AssistantMessage(content), ToolMessage([ToolResult("call_0", "Done")])]
    await take_turn(transport, messages=history)
    return http.sent[-1]["input"][2:-1]


async def test_a_reply_reads_the_same_byte_by_byte_and_its_items_go_back_as_they_came(http):
    reply = responses_reply("On it 😀", [("f", '{"n":1}')], thinking="sealed")
    turn = (await read(reply.chunks)).turn
    assert (await read([bytes([byte]) for byte in b"".join(reply.chunks)])).turn == turn
    assert await replayed(responses(http), http, turn.content) == last_response(reply)["output"]


async def test_reasoning_goes_back_only_to_its_source_and_only_with_what_followed_it(http):
    content = (await read(responses_reply("On it", [("f", {})], thinking="sealed").chunks)).turn.content
    without_text = [block for block in content if block.type != "text"]
    for transport, blocks, phases in [
        (responses(http, "http://127.0.0.1/other/v1"), content, [None, None]),
        (responses(http, replay_reasoning=False), content, ["commentary", None]),
        (responses(http), without_text, [None]),
    ]:
        items = await replayed(transport, http, blocks)
        assert [item.get("phase") for item in items] == phases
        assert not any("id" in item for item in items)


@pytest.mark.parametrize(
    ("reason", "stop_reason"), [("max_output_tokens", "max_tokens"), ("content_filter", "refusal")]
)
async def test_an_incomplete_reply_offers_no_call(reason, stop_reason):
    turn = (
        await read(responses_reply("So", [("whole", {}), ("pay", '{"n":1')], reason, thinking="sealed").chunks)
    ).turn
    assert (turn.stop_reason, turn.content) == (stop_reason, [TextBlock("So")])


async def test_a_call_that_did_not_arrive_whole_is_an_error():
    assert (await read(responses_reply(calls=[("pay", '{"n":1')]).chunks)).kind == "error"
    *begun, _, _ = responses_reply(calls=[("pay", {"n": 1})]).chunks
    assert (await read([*begun, responses_event("completed", response={"output": []})])).kind == "error"


async def test_a_refusal():
    message = {"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}
    turn = (await read([responses_event("completed", response={"output": [message]})])).turn
    assert (turn.stop_reason, turn.refusal.explanation, turn.content) == ("refusal", "No.", [])


ERROR = {"code": "context_length_exceeded", "message": f"Too long for {KEY}"}


@pytest.mark.parametrize(
    "event",
    [
        sse({"type": "error", **ERROR}, "error"),
        sse({"type": "error", **ERROR}),
        sse({"type": "error", "error": ERROR}, "error"),
        responses_event("failed", response={"status": "failed", "error": ERROR}),
    ],
    ids=["flat", "unnamed", "nested", "failed"],
)
async def test_each_shape_of_error(event):
    outcome = await read([*responses_reply("So").chunks[:2], event])
    assert (outcome.cause, outcome.retryable, outcome.partial_text) == ("context-overflow", False, "So")
    assert outcome.message.endswith("Too long for [hidden]")


async def test_reasoning_that_breaks_off_is_charged():
    budget = new_budget()
    await read(responses_reply("So", thinking="sealed").chunks[:2], budget=budget)
    assert budget.output_tokens == 100


async def test_an_answer_that_is_no_stream(server):
    server.queue(json_reply(last_response(responses_reply("Hi", [("f", {"n": 1})]))))
    deltas = []
    outcome = await take_turn(responses(HttpxClient(), server.base_url), on_text=deltas.append)
    assert (deltas, calls_of(outcome), outcome.receipt.output_tokens) == (["Hi"], [("f", {"n": 1})], 7)
