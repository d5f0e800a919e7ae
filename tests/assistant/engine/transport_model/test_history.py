"""What is sent of a conversation, and how a request is changed after a refusal."""

import json
from itertools import pairwise

import pytest

from pagehand.assistant import AssistantError, Tool, TransportModel
from pagehand.model import OpaqueBlock, TextBlock, TokenUsage, ToolCallBlock, ToolTurn, TransportError
from pagehand.server import connect_model
from pagehand.testing import ScriptedTransport
from tests.support.provider_server import ProviderServer, chat_reply, error_reply

LIST = ToolCallBlock("t", "list_notes", {})


def use(host, *steps, **options):
    host.model = TransportModel(transport := ScriptedTransport(*steps), model="m", **options)
    return transport


def refusal(cause):
    return TransportError("Refused", status=400, cause=cause)


def texts(call):
    return [
        text
        for message in call.messages
        if message.role != "assistant"
        for text in ([message.content] if message.role == "user" else [each.content for each in message.results])
    ]


async def test_each_request_starts_with_the_whole_of_the_one_before(host, stand_in):
    host.model = stand_in.model()
    stand_in.script(*[[("list_notes", {})], "Done."] * 3, [("delete_note", {"id": 3})], "Deleted.")
    for title in ("First", "First", "Second"):
        host.tools = host.tools[::-1]
        await host.turn("Go", page={"title": title})
    await host.decide(await host.turn("Delete", page={"title": "First"}), page={"title": "Third"})
    bodies = [request.body for request in stand_in.accepted]
    assert all(later.startswith(earlier.removesuffix(b"]}")) for earlier, later in pairwise(bodies))
    assert [bodies[-1].count(title) for title in (b"First", b"Second", b"Third")] == [2, 1, 1]


async def test_a_context_is_stored_only_when_it_changes(host):
    use(host, *[LIST, "Done"] * 3)
    for title in ("First", "First", "Second"):
        result = await host.turn("Go", page={"title": title})
    assert [str(result.record.to_json()).count(title) for title in ("First", "Second")] == [1, 1]


async def test_outdated_contexts_go_before_any_turn_does(host):
    transport = use(host, *["Done"] * 4, max_history_chars=2500)
    for letter in "abcd":
        await host.turn(letter, page={"title": letter * 1000})
    assert texts(transport.calls[-1]) == list("abcd")
    assert [bool(message.context) for message in transport.calls[-1].messages[::2]] == [False, False, False, True]


async def test_trimming_makes_room_for_several_turns_so_that_most_requests_keep_their_start(host):
    transport = use(host, *["Done"] * 40, max_history_chars=4000)
    for number in range(40):
        await host.turn(f"{number:100}")
    starts = {call.messages[0].content for call in transport.calls}
    assert 2 < len(starts) <= 6


async def test_an_overflow_shortens_old_results_first_and_then_old_turns(host):
    host.tools = [Tool("list_notes", approval_required=False, run=lambda args, ctx: "x" * 3000)]
    overflow = refusal("context-overflow")
    transport = use(host, *[LIST, "Done"] * 4, LIST, overflow, overflow, overflow, "Done", max_output_tokens=100)
    for number in range(5):
        await host.turn(f"Turn {number}")
    whole, first, _, third = [texts(call) for call in transport.calls[-4:]]
    assert (first[::2], first[-1]) == (whole[::2], whole[-1])
    assert all(len(result) < 1200 for result in first[1:-1:2])
    assert (third[-2], "Turn 0" in third) == ("Turn 4", False)


async def test_a_message_that_can_never_fit_fails_clearly_and_the_next_one_works(host):
    def window(call):
        return refusal("context-overflow") if len(str(texts(call))) > 5000 else "Hi"

    use(host, *[window] * 20)
    with pytest.raises(AssistantError, match="too long for the model") as failed:
        await host.turn("x" * 10_000)
    assert not failed.value.retryable
    assert (await host.turn("Hello")).status == "completed"


@pytest.mark.parametrize("cause", ["output-limit", "context-overflow"])
async def test_a_lowered_output_limit_holds_for_that_conversation_and_no_other(host, cause):
    transport = use(host, refusal(cause), refusal(cause), "Hi", "Hi", "Hi")
    for conversation in ("c1", "c2", "c1"):
        await host.turn("Go", conversation_id=conversation)
    assert [call.max_output_tokens for call in transport.calls] == [25_000, 16_384, 8192, 25_000, 8192]


async def test_a_users_words_that_a_server_quotes_change_nothing_for_other_users(host):
    words = "Why is stream_options not supported?"
    with ProviderServer() as provider:
        provider.otherwise = lambda sent: error_reply(422, words) if b"Why is" in sent.body else chat_reply("Hi")
        host.model = connect_model(provider.base_url, "m")
        with pytest.raises(AssistantError, match="refuses your message"):
            await host.turn(words)
        await host.turn("Hello", conversation_id="c2")
    assert all("stream_options" in request.json for request in provider.requests)


@pytest.mark.parametrize("as_text", [True, False])
async def test_the_cause_behind_a_gateways_error_is_logged_and_acted_on(host, caplog, as_text):
    raw = {"error": {"type": "invalid_request_error", "message": "prompt is too long for key sk-ant-12345678"}}
    metadata = {"raw": json.dumps(raw) if as_text else raw}
    with ProviderServer() as provider:
        provider.queue(error_reply(400, "Provider returned error", code=400, metadata=metadata), chat_reply("Hi"))
        await host.turn("Go", model=connect_model(provider.base_url, "m"))
    assert "Provider returned error: prompt is too long for key [hidden]" in caplog.text
    assert [request.json["max_tokens"] for request in provider.requests] == [25_000, 16_384]


async def test_reasoning_that_the_provider_no_longer_accepts_stays_out(host):
    old, new = OpaqueBlock("p", "old"), OpaqueBlock("p", "new")
    transport = use(host, [old, TextBlock("One")], refusal("stale-reasoning"), [new, TextBlock("Two")], "Three")
    for _ in range(3):
        await host.turn("Go")
    replies = [message.content for message in transport.calls[-1].messages[1::2]]
    assert replies == [[TextBlock("One")], [new, TextBlock("Two")]]


async def test_reasoning_that_spends_the_whole_limit_is_paid_for_once(host):
    transport = use(host, *[ToolTurn([], "max_tokens", TokenUsage(5, 25_000))] * 3)
    with pytest.raises(AssistantError, match="token limit") as failed:
        await host.turn("Go")
    assert (len(transport.calls), failed.value.retryable) == (1, True)


async def test_a_long_task_finishes_on_a_server_that_reports_no_usage(host):
    with ProviderServer() as provider:
        provider.queue(*[chat_reply(calls=[("list_notes", {})], usage=None)] * 30, chat_reply("Done", usage=None))
        result = await host.turn("Go", model=connect_model(provider.base_url, "m", stream_usage=False))
    assert result.status == "completed"
