import pytest

from pagehand.assistant import AssistantError, TransportModel
from pagehand.model import OpaqueBlock, Refusal, TextBlock, TokenUsage, ToolCallBlock, ToolTurn, TransportError
from pagehand.model.chat_completions import FlowAiConfig, chat_completions_transport
from pagehand.server import HttpxClient
from pagehand.testing.scripted_transport import ScriptedTransport
from tests.assistant.support import context_for
from tests.support.provider_server import ProviderServer, chat_reply, error_reply


def use(host, *steps, **options):
    transport = ScriptedTransport(*steps)
    host.model = TransportModel(transport, model="m", **options)
    return transport


async def test_the_worst_case_is_stored_before_a_request_leaves_and_settled_after(host):
    async def stored_budget():
        state = (await host.record()).metadata["pagehand"]
        return state["rounds"], state["budget"]["requests"], state["budget"]["outputTokens"]

    async def reply(call):
        seen.append(await stored_budget())
        return ToolTurn([TextBlock("Hi")], "end_turn", TokenUsage(input_tokens=5, output_tokens=7))

    seen = []
    use(host, reply, max_output_tokens=100)
    await host.turn("Hello")
    assert [*seen, await stored_budget()] == [(1, 1, 100), (1, 1, 7)]


async def test_reasoning_goes_back_in_its_place_after_a_pause(host):
    thought = OpaqueBlock("anthropic", {"type": "thinking", "signature": "c2ln"})
    reply = [thought, TextBlock("One moment."), thought, ToolCallBlock("toolu_1", "delete_note", {"id": 3})]
    transport = use(host, reply, "Done")
    await host.decide(await host.turn("Go"), "reject")
    _, sent, answered = transport.calls[1].messages
    assert sent.content == reply
    assert [(result.call_id, result.is_error) for result in answered.results] == [("toolu_1", True)]


async def test_ids_on_the_wire_are_unique(host):
    same = ToolCallBlock("list_notes:0", "list_notes", {})
    transport = use(host, [same, same], same, "Done")
    await host.turn("Go")
    messages = transport.calls[-1].messages
    calls = [block.id for message in messages if message.role == "assistant" for block in message.content]
    assert calls == [result.call_id for message in messages if message.role == "tool" for result in message.results]
    assert (calls[0], len(set(calls))) == ("list_notes:0", 3)


async def test_a_long_history_is_trimmed_by_whole_turns_for_the_request_only(host):
    transport = use(host, *[ToolCallBlock("t", "list_notes", {}), "Done"] * 5, max_history_chars=1000)
    for number in range(4):
        await host.turn(f"{number}" * 150)
    assert [message.role for message in transport.calls[-1].messages].count("user") == 2
    assert transport.calls[-1].messages[0].content == "2" * 150
    result = await host.turn("x" * 5000)
    assert (len(transport.calls[-1].messages), len(result.record.messages)) == (3, 20)


async def test_the_page_and_the_selection_reach_the_model_apart_from_the_prompt(host):
    transport = use(host, "Hi")
    await host.turn("Go", page={"title": "Invoices"}, context=context_for(selected_entity={"type": "note", "id": "n7"}))
    assert transport.calls[0].system == "Be brief."
    assert all(fact in transport.calls[0].context for fact in ("Invoices", "n7", "/notes"))


@pytest.mark.parametrize(
    ("reply", "message", "offers_retry"),
    [
        (
            TransportError("Incorrect key sk-ab...yz", status=401),
            "The model's provider refused the key (HTTP 401).",
            True,
        ),
        (TransportError("", status=404), "The model's provider does not know this model or address (HTTP 404).", True),
        (
            TransportError("", status=429, cause="quota"),
            "The account with the model's provider has run out of credit or quota (HTTP 429).",
            True,
        ),
        (ToolTurn([], "refusal", refusal=Refusal()), "The model declined to answer.", False),
    ],
)
async def test_a_failure_that_waiting_cannot_cure_is_worded_by_us_and_not_repeated(host, reply, message, offers_retry):
    transport = use(host, reply)
    with pytest.raises(AssistantError) as failed:
        await host.turn("Go")
    assert (failed.value.message, failed.value.retryable, len(transport.calls)) == (message, offers_retry, 1)


async def test_a_turn_over_http_survives_a_busy_provider_bad_arguments_and_a_stop(host):
    with ProviderServer() as provider:
        calls = [("list_notes", {}), ("delete_note", {"id": 3}), ("list_notes", "[1]")]
        provider.queue(error_reply(503), chat_reply("Looking.", calls), chat_reply("Left alone."))
        transport = chat_completions_transport(FlowAiConfig(model="m", base_url=provider.base_url), http=HttpxClient())
        host.model = TransportModel(transport, model="m")
        await host.turn("Go")
        await host.backend().stop("c1")
        result = await host.turn("Leave it")
        _, _, reply, *answers, _, _ = provider.requests[-1].json["messages"]
    assert [each["id"] for each in reply["tool_calls"]] == [each["tool_call_id"] for each in answers]
    assert (await host.statuses(), host.ran) == (["ok", "not_run", "not_run"], ["list"])
    assert result.record.metadata["pagehand"]["usage"] == {"inputTokens": 22, "outputTokens": 14}
