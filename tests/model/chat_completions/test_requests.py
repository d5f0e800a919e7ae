"""What the Chat Completions transport sends, and how it is configured."""

import json

import httpx
import pytest

from pagehand.model import AssistantMessage, OpaqueBlock, ToolCallBlock, ToolMessage, ToolResult, ToolSpec, UserMessage
from pagehand.model.chat_completions import FlowAiConfig, chat_completions_transport, flow_ai_config
from tests.model.harness import KEY, Replay, ask, calls_of, chat, take_turn
from tests.support.provider_server import chat_chunk, chat_reply

SCHEMA = {"name": "label", "schema": {"type": "object"}}


@pytest.fixture
def http():
    return Replay(chat_reply("ok").chunks)


async def test_the_request_is_minimal(http):
    messages = ["one\ud83d", {"role": "assistant", "content": "two"}, UserMessage("three")]
    await ask(chat(http, stream_usage=False), system="Be brief.", messages=messages, route_ceiling=9)
    assert http.headers == {"content-type": "application/json", "authorization": f"Bearer {KEY}"}
    roles = [("system", "Be brief."), ("user", "one\ufffd"), ("assistant", "two"), ("user", "three")]
    written = [{"role": role, "content": content} for role, content in roles]
    assert http.sent == [{"model": "asked-1", "max_tokens": 9, "stream": True, "messages": written}]


async def test_options(http):
    options = {"token_field": "max_completion_tokens", "extra_body": {"temperature": 0}, "api_key": ""}
    await take_turn(chat(http, **options), context="On /home", effort="high")
    [body] = http.sent
    assert (body["max_completion_tokens"], body["temperature"], body["reasoning_effort"]) == (100, 0, "high")
    assert (body["stream_options"], body["messages"][0]["content"]) == (
        {"include_usage": True},
        "Be brief.\n\nOn /home",
    )
    assert not {"max_tokens", "tools", "authorization"} & {*body, *http.headers}


@pytest.mark.parametrize(
    "options", [{"token_field": ""}, {"extra_body": {"max_tokens": None}}, {"extra_body": {"n": 9}}, {"base_url": "v1"}]
)
def test_a_bad_option_raises(http, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        chat(http, **options)


@pytest.mark.parametrize(("options", "words"), [({"messages": [7]}, "A message"), ({"output_schema": {}}, "name")])
async def test_input_that_cannot_be_sent_is_a_lasting_error(http, options, words):
    outcome = await ask(chat(http), **options)
    assert (words in outcome.message, outcome.retryable, http.sent) == (True, False, [])


async def test_the_receipt_says_whether_the_schema_was_sent(http):
    sent, dropped = [await ask(chat(http, structured_output=on), output_schema=SCHEMA) for on in (True, False)]
    assert (sent.receipt.output_format, dropped.receipt.output_format) == ("json-schema", "text")
    wanted = {"type": "json_schema", "json_schema": {**SCHEMA, "strict": True}}
    assert [body.get("response_format") for body in http.sent] == [wanted, None]


async def test_tools_go_out_portable_and_come_back_by_their_own_name(http):
    tool = ToolSpec("crm.find", "Finds.", {"properties": {"q": {"type": "string", "pattern": r"^\p{L}+$"}}})
    await take_turn(chat(http), tools=[tool])
    offered = http.sent[0]["tools"][0]["function"]
    assert offered["name"].isidentifier()
    assert "pattern" not in offered["parameters"]["properties"]["q"]
    http.chunks = chat_reply(calls=[(offered["name"], {"q": "tea"})]).chunks
    outcome = await take_turn(chat(http), tools=[tool])
    assert calls_of(outcome) == [("crm.find", {"q": "tea"})]
    await take_turn(chat(http), messages=[AssistantMessage(outcome.turn.content)])
    assert http.sent[2]["messages"][1]["tool_calls"][0]["function"]["name"] == offered["name"]


async def test_history_goes_back_with_unique_ids_and_valid_json(http):
    first = [AssistantMessage([ToolCallBlock("f:0", "f", {"n": 1})]), ToolMessage([ToolResult("f:0", "one")])]
    calls = [ToolCallBlock("f:0", "f", None, raw_input="{n"), ToolCallBlock("f:0", "f", {"n": 3})]
    results = [ToolResult("f:0", "two", is_error=True), ToolResult("f:0", "three")]
    await take_turn(chat(http), messages=[*first, AssistantMessage(calls), ToolMessage(results)])
    messages = http.sent[0]["messages"]
    asked = {
        call["id"]: call["function"]["arguments"] for message in messages for call in message.get("tool_calls", ())
    }
    answers = [(asked[sent["tool_call_id"]], sent["content"]) for sent in messages if sent["role"] == "tool"]
    assert answers == [('{"n":1}', "one"), ("{}", "two"), ('{"n":3}', "three")]


async def test_reasoning_goes_back_after_a_reload_and_only_to_its_source(http):
    signature, thoughts = {"google": {"thought_signature": "s"}}, []
    call = {"id": "a", "function": {"name": "f", "arguments": "{}"}, "extra_content": signature}
    detail = {"type": "reasoning.text", "index": 0}
    chunks = [
        chat_chunk({"reasoning_content": "Let ", "reasoning_details": [{**detail, "text": "Let "}]}),
        chat_chunk({"reasoning_content": "me", "reasoning_details": [{**detail, "text": "me", "signature": "z"}]}),
        chat_chunk({"tool_calls": [call]}, "tool_calls"),
    ]
    turn = (await take_turn(chat(Replay(chunks)), on_thinking=thoughts.append)).turn
    assert (turn.text, thoughts) == ("", ["Let ", "me"])
    opaque, _ = turn.content
    stored = OpaqueBlock(opaque.provider, json.loads(json.dumps(opaque.value)))
    history = [AssistantMessage([ToolCallBlock("ours", "f", {}), stored])]
    for transport in (chat(http), chat(http, replay_reasoning=False), chat(http, "http://127.0.0.1/other")):
        await take_turn(transport, messages=history)
    same, *others = [body["messages"][1] for body in http.sent]
    assert (same["reasoning_content"], same["tool_calls"][0]["extra_content"]) == ("Let me", signature)
    assert same["reasoning_details"] == [{**detail, "text": "Let me", "signature": "z"}]
    plain = {"id": "ours", "type": "function", "function": call["function"]}
    assert others == [{"role": "assistant", "content": None, "tool_calls": [plain]}] * 2


async def test_a_key_echoed_as_the_model_stays_off_the_receipt():
    outcome = await take_turn(chat(Replay([chat_chunk({"content": "a"}, "stop", model=KEY)])))
    assert outcome.receipt.model == "asked-1"


@pytest.mark.parametrize("prefix", ["PAGEHAND_", "IFC_LITE_AI_"])
def test_configuration_from_the_environment(prefix):
    def config(**values):
        return flow_ai_config({prefix + name: value for name, value in values.items()})

    with pytest.raises(ValueError, match="which host the key is for"):
        config(MODEL="m", API_KEY=KEY)
    default = config(MODEL=" m ", API_KEY=f"{KEY}\n", BASE_URL="https://openrouter.ai/api/v1")
    assert default == FlowAiConfig(model="m", api_key=KEY, base_url="https://openrouter.ai/api/v1")
    assert KEY not in repr(default)
    assert config(MODEL="m", BASE_URL="http://localhost/v1//") == FlowAiConfig(
        model="m", base_url="http://localhost/v1"
    )
    assert config(MODEL="m", API_KEY=" ") is config(API_KEY="k", STRUCTURED_OUTPUT="yes") is None
    official = {"MODEL": "m", "API_KEY": "k", "BASE_URL": "https://api.openai.com/v1/"}
    assert config(**official).structured_output
    assert not config(**official, STRUCTURED_OUTPUT="false").structured_output
    with pytest.raises(ValueError, match="true, false or blank"):
        config(**official, STRUCTURED_OUTPUT="True")


def test_our_names_win_and_a_key_stays_with_its_endpoint():
    env = {"IFC_LITE_AI_MODEL": "old", "IFC_LITE_AI_API_KEY": "k", "PAGEHAND_MODEL": "new"}
    env["IFC_LITE_AI_BASE_URL"] = "https://theirs.example/v1"
    assert (flow_ai_config(env).model, flow_ai_config(env).api_key) == ("new", "k")
    assert flow_ai_config({**env, "PAGEHAND_BASE_URL": "http://localhost/v1"}).api_key == ""


def test_an_unset_configuration_and_a_bare_httpx_client_are_refused_by_name(http):
    with pytest.raises(TypeError, match="flow_ai_config gives None"):
        chat_completions_transport(flow_ai_config({}), http=http)
    with pytest.raises(TypeError, match=r"HttpxClient\(client\)"):
        chat_completions_transport(FlowAiConfig(model="m", base_url="/v1"), http=httpx.AsyncClient())
