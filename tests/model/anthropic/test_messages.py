import json

import pytest

from pagehand.model import (
    AssistantMessage,
    OpaqueBlock,
    Refusal,
    TextBlock,
    ToolCallBlock,
    ToolMessage,
    ToolResult,
    ToolSpec,
    UserMessage,
)
from tests.model.harness import Replay, anthropic, ask, calls_of, new_budget, take_turn
from tests.support.provider_server import anthropic_event, anthropic_reply


@pytest.fixture
def http():
    return Replay(anthropic_reply("ok").chunks)


async def read(reply, **options):
    return await take_turn(anthropic(Replay(reply.chunks)), **options)


async def test_thinking_whose_text_was_omitted_goes_back_with_its_signature(http):
    reply = anthropic_reply("On it", thinking="?")
    turn = (await take_turn(anthropic(Replay([chunk.replace(b'"?"', b'""') for chunk in reply.chunks])))).turn
    await take_turn(
        anthropic(http), messages=[UserMessage("Hello"), AssistantMessage(turn.content), UserMessage("And?")]
    )
    assert http.sent[0]["messages"][1]["content"][0] == {"type": "thinking", "thinking": "", "signature": "signed"}


async def test_a_reply_reads_the_same_byte_by_byte_and_its_thinking_goes_back(http):
    reply, thoughts = anthropic_reply("On it 😀", [("f", {"n": 1})], thinking="Let me see"), []
    turn = (await read(reply, on_thinking=thoughts.append)).turn
    assert (await take_turn(anthropic(Replay([bytes([byte]) for byte in b"".join(reply.chunks)])))).turn == turn
    assert (turn.text, "".join(thoughts)) == ("On it 😀", "Let me see")
    history = [
        UserMessage("Hello"),
        AssistantMessage([TextBlock(" "), OpaqueBlock("another", {"type": "thinking"})]),
        AssistantMessage(turn.content),
        ToolMessage([ToolResult("call_0", "No", is_error=True)]),
    ]
    await take_turn(anthropic(http), messages=history)
    user, assistant, results = http.sent[0]["messages"]
    assert user == {"role": "user", "content": "Hello"}
    assert assistant["content"] == [
        {"type": "thinking", "thinking": "Let me see", "signature": "signed"},
        {"type": "text", "text": "On it 😀"},
        {"type": "tool_use", "id": "call_0", "name": "f", "input": {"n": 1}},
    ]
    assert results["content"] == [{"type": "tool_result", "tool_use_id": "call_0", "content": "No", "is_error": True}]


async def test_ids_from_another_provider_are_made_acceptable(http):
    history = [
        AssistantMessage([ToolCallBlock("functions.f:0", "f", {})]),
        ToolMessage([ToolResult("functions.f:0", "")]),
    ]
    await take_turn(anthropic(http), messages=history)
    [call], [result] = [message["content"] for message in http.sent[0]["messages"]]
    assert call["id"] == result["tool_use_id"]
    assert call["id"].isalnum()


async def test_hints_and_the_cacheable_prompt(http):
    transport = anthropic(http, version="2023-06-01", direct_browser_access=True)
    await take_turn(transport, context="On /home", effort="max", task_budget=30_000)
    assert http.sent[0]["system"] == [
        {"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}},
        {"type": "text", "text": "On /home"},
    ]
    assert http.sent[0]["output_config"] == {"effort": "max", "task_budget": {"type": "tokens", "total": 30_000}}
    assert http.headers["anthropic-version"] == "2023-06-01"
    assert {"anthropic-beta", "anthropic-dangerous-direct-browser-access"} <= set(http.headers)


async def test_a_system_message_moves_to_the_system_field(http):
    await ask(anthropic(http), messages=[{"role": "system", "content": "Be brief."}, "Hi"])
    assert (http.sent[0]["system"], len(http.sent[0]["messages"])) == ([{"type": "text", "text": "Be brief."}], 1)


@pytest.mark.parametrize("finish", ["max_tokens", "model_context_window_exceeded"])
async def test_a_reply_out_of_tokens_offers_no_call(finish):
    reply = anthropic_reply("So", [("whole", {}), ("pay", '{"amount":12')], finish)
    outcome = await read(reply)
    assert (outcome.receipt.outcome, outcome.turn.content) == ("truncated", [TextBlock("So")])
    assert (await ask(anthropic(Replay(reply.chunks)))).kind == "truncated"


async def test_a_cut_off_call_is_an_error_whatever_the_stop_reason_claims():
    budget = new_budget()
    outcome = await read(anthropic_reply(calls=[("pay", '{"amount":12')]), budget=budget)
    assert (outcome.kind, outcome.receipt.output_tokens, budget.output_tokens) == ("error", 7, 7)
    whole = anthropic_reply(calls=[("pay", "")])
    assert calls_of(await read(whole)) == [("pay", {})]
    del whole.chunks[2]  # The block's stop event.
    assert (await read(whole)).kind == "error"


async def test_a_refusal():
    details = {"type": "refusal", "category": "other", "explanation": "No."}
    turn = (await read(anthropic_reply(calls=[("f", {})], finish="refusal", stop_details=details))).turn
    assert (turn.stop_reason, turn.refusal, turn.content) == ("refusal", Refusal("other", "No."), [])


async def test_unknown_events_are_skipped_and_unknown_blocks_kept():
    hidden, reply = {"type": "redacted_thinking", "data": "xyz"}, anthropic_reply("a", finish="pause_turn")
    start, stop = (
        anthropic_event("content_block_start", index=9, content_block=hidden),
        anthropic_event("content_block_stop", index=9),
    )
    reply.chunks[1:1] = [anthropic_event("novelty"), start, stop]
    turn = (await read(reply)).turn
    assert (turn.content[0].value, turn.text, turn.stop_reason) == (hidden, "a", "pause_turn")


def unions(count):
    return {"$defs": {f"u{n}": {"anyOf": [{}]} if n % 2 else {"type": ["string", "null"]} for n in range(count)}}


def optional(count):
    return {"items": {"properties": {f"p{n}": {} for n in range(count + 1)}, "required": ["p0"]}}


@pytest.mark.parametrize(("build", "most"), [(unions, 16), (optional, 24), (lambda n: {"allOf": [{}] * n}, 19_999)])
async def test_a_schema_beyond_the_limits_is_refused_before_anything_is_spent(http, build, most):
    budget, receipts, schema = new_budget(), [], {"name": "n", "schema": build(most + 1)}
    refused = await ask(anthropic(http), output_schema=schema, budget=budget, on_receipt=receipts.append)
    assert (refused.reason, budget.requests, receipts) == ("unsupported-schema", 0, [])
    late = await ask(anthropic(http), prepare_input=lambda: json.dumps({"messages": [], "outputSchema": schema}))
    assert (refused.message in late.message, late.retryable, http.sent) == (True, False, [])
    accepted = await ask(anthropic(http), output_schema={"name": "n", "schema": build(most)})
    assert accepted.receipt.output_format == "json-schema"
    assert http.sent[0]["output_config"] == {"format": {"type": "json_schema", "schema": build(most)}}


async def test_the_limits_hold_for_strict_tools_together(http):
    for count, schema, words in [(21, {}, "20 strict tools"), (13, {"properties": {"a": {}, "b": {}}}, "24 optional")]:
        tools = [ToolSpec(f"t{n}", "Does it.", schema, strict=True) for n in range(count)]
        assert words in (await take_turn(anthropic(http), tools=tools)).message
    assert http.sent == []


@pytest.mark.parametrize(
    "change",
    [{"system": "Be long."}, {"context": "On /b"}, {"tools": [ToolSpec("f", "", {})]}, {"first": "Hi"}],
    ids=str,
)
async def test_thinking_is_left_out_once_anything_before_it_has_changed_and_later_thinking_is_kept(change):
    http = Replay(anthropic_reply("a", thinking="Hm").chunks)
    before = (await take_turn(anthropic(http))).turn
    options = {name: value for name, value in change.items() if name != "first"}
    history = [UserMessage(change.get("first", "Hello")), AssistantMessage(before.content), UserMessage("More")]
    after = (await take_turn(anthropic(http), messages=history, **options)).turn
    await take_turn(
        anthropic(http), messages=[*history, AssistantMessage(after.content), UserMessage("End")], **options
    )
    replies = http.sent[-1]["messages"][1::2]
    assert [[part["type"] for part in reply["content"]] for reply in replies] == [["text"], ["thinking", "text"]]


async def test_the_conversation_is_marked_for_the_cache_unless_the_host_says_no(http):
    receipt = (await take_turn(anthropic(http))).receipt
    await take_turn(anthropic(http, prompt_cache=False))
    assert (http.sent[0]["cache_control"], receipt.cached_input_tokens) == ({"type": "ephemeral"}, 3)
    assert "cache_control" not in json.dumps(http.sent[1])
