"""pydantic-ai's own OpenAI and Anthropic models, against the stand-ins."""

import json

import pytest
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.function import DeltaToolCall, FunctionModel
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

from pagehand.assistant import AssistantError, Tool
from pagehand.model import create_root_budget
from pagehand.server import pydantic_ai_model
from tests.assistant.support import Host
from tests.support.provider_server import error_reply
from tests.support.stand_ins import KEY, Claude, OpenAi


@pytest.fixture(params=[OpenAi, Claude], ids=lambda kind: kind.__name__)
def provider(request):
    with request.param() as running:
        yield running


@pytest.fixture
def host(provider):
    host = Host()
    if isinstance(provider, OpenAi):
        model = OpenAIResponsesModel("gpt-5.6", provider=OpenAIProvider(base_url=provider.base_url, api_key=KEY))
    else:
        model = AnthropicModel("claude-opus-5-5", provider=AnthropicProvider(base_url=provider.origin, api_key=KEY))
    host.model = pydantic_ai_model(model)
    return host


async def test_a_turn_streams_pauses_sends_reasoning_back_and_keeps_to_its_budget(host, provider):
    provider.script([("list_notes", {}), ("delete_note", {"id": 3})], "Deleted it.")
    budget = create_root_budget(max_requests=2, max_output_tokens=20_000)
    result = await host.decide(await host.turn("Go", budget=budget), budget=budget)
    assert (result.record.messages[-1].content, host.ran, provider.refusals) == (
        "Deleted it.",
        ["list", "delete 3"],
        [],
    )
    events = [event.to_json() for event in host.events]
    assert "".join(event["delta"] for event in events if event["type"] == "text_delta") == "Deleted it."
    receipts = [event["receipt"] for event in events if event["type"] == "receipt"]
    assert [(each["outputTokens"], each["cachedInputTokens"]) for each in receipts] == [(6000, 3)] * 2
    limits = [request.json.get("max_tokens") or request.json["max_output_tokens"] for request in provider.accepted]
    assert limits == [20_000, 14_000]
    assert any(words in provider.accepted[1].body for words in (b"sealed rs_1", b"Let me see."))


@pytest.mark.filterwarnings("ignore:.*rejected a replayed thinking block")
async def test_an_overflow_is_recognised(host, provider):
    host.tools, provider.window = [Tool("export", approval_required=False, run=lambda *_: "row " * 40_000)], 100_000
    provider.script([("export", {})], "Exported.")
    assert ((await host.turn("Go")).status, provider.refusals.count(provider.overflow)) == ("completed", 1)


async def test_a_refusal_is_logged_without_the_key(host, provider, caplog):
    provider.script(error_reply(401, f"The key {KEY} has expired"))
    with pytest.raises(AssistantError, match="refused the key"):
        await host.turn("Go")
    assert all(words in caplog.text for words in (provider.origin, "HTTP 401", "[hidden] has expired"))
    assert KEY not in caplog.text


async def test_a_model_with_no_server_behind_it_and_a_call_that_breaks_off():
    arguments = iter(['{"id": 3', json.dumps({"id": 3})])

    async def reply(messages, info):
        yield {0: DeltaToolCall("delete_note", next(arguments))}

    paused = await Host().turn("Go", model=pydantic_ai_model(FunctionModel(stream_function=reply)))
    assert paused.pending_approvals[0].call.arguments == {"id": 3}
