"""The provider shapes, checked against the makers' own types and sent by their own clients."""

import json

import anthropic
import openai
import pytest
from anthropic.types import ToolParam, ToolResultBlockParam
from openai.types.chat import ChatCompletionFunctionToolParam, ChatCompletionToolMessageParam
from openai.types.responses import FunctionToolParam
from openai.types.responses.response_input_param import FunctionCallOutput
from pydantic import TypeAdapter
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from pagehand.actions import ActionRuntime
from pagehand.providers import to_provider_result, to_provider_tools
from tests.peers.programs import example
from tests.server.support import running

MAKERS_TYPES = {
    "openai-chat": (ChatCompletionFunctionToolParam, ChatCompletionToolMessageParam),
    "openai-responses": (FunctionToolParam, FunctionCallOutput),
    "anthropic": (ToolParam, ToolResultBlockParam),
}
SCHEMA = {
    "$defs": {"code": {"type": "string", "pattern": "^\\p{L}+$"}},
    "type": "object",
    "properties": {"code": {"$ref": "#/$defs/code"}},
}
PORTABLE = {"type": "object", "properties": {"code": {"type": "string", "description": "(pattern: ^\\p{L}+$)"}}}
ENTRY = {"name": "look_up", "description": "Find", "inputSchema": SCHEMA}


@pytest.fixture
def runtime():
    runtime = ActionRuntime()
    runtime.register([{"name": "look_up", "description": "Find", "input_schema": SCHEMA, "run": lambda *_: False}])
    return runtime


@pytest.mark.parametrize("provider", MAKERS_TYPES)
@pytest.mark.parametrize(("code", "status"), [("abc", "ok"), ("123", "invalid_args")])
async def test_the_makers_types_know_every_field(runtime, provider, code, status):
    tool_type, result_type = map(TypeAdapter, MAKERS_TYPES[provider])
    [tool] = to_provider_tools(provider, runtime.manifest())
    assert tool_type.validate_python(tool) == tool
    assert PORTABLE in tool.get("function", tool).values()

    response = await runtime.execute(name="look_up", args={"code": code})
    result = to_provider_result(provider, "call_1", response)
    assert result_type.validate_python(result) == result == to_provider_result(provider, "call_1", response.to_json())
    assert json.loads(result.get("content") or result["output"])["status"] == status
    assert result.get("is_error", status != "ok") is (status != "ok")


ARGUMENTS = '{"code": "abc"}'
CHAT_CALL = {"id": "call_1", "type": "function", "function": {"name": "look_up", "arguments": ARGUMENTS}}
REPLIES = {
    "openai": [
        {"choices": [{"message": {"role": "assistant", "tool_calls": [CHAT_CALL]}}]},
        {"choices": [{"message": {"role": "assistant", "content": "None found"}}]},
    ],
    "anthropic": [
        {"content": [{"type": "tool_use", "id": "call_1", "name": "look_up", "input": json.loads(ARGUMENTS)}]},
        {"content": [{"type": "text", "text": "None found"}]},
    ],
}


async def answer_with_anthropic(client, model, runtime, text):
    messages = [{"role": "user", "content": text}]
    for step in range(12):
        tools = to_provider_tools("anthropic", runtime.manifest(continuation=step > 0))
        reply = await client.messages.create(model=model, max_tokens=4096, messages=messages, tools=tools)
        results = []
        for call in (block for block in reply.content if block.type == "tool_use"):
            response = await runtime.execute(request_id=reply.id, call_id=call.id, name=call.name, args=call.input)
            results.append(to_provider_result("anthropic", call.id, response))
        if not results:
            return "".join(block.text for block in reply.content if block.type == "text")
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]
    raise RuntimeError("The model did not finish")


@pytest.mark.parametrize(("maker", "client"), [("openai", openai.AsyncOpenAI), ("anthropic", anthropic.AsyncAnthropic)])
async def test_a_loop_with_the_makers_client(runtime, maker, client):
    bodies, documented = [], {}

    async def provider(request):
        bodies.append(await request.json())
        return JSONResponse(REPLIES[maker][len(bodies) - 1])

    exec(example("own-backend.md", "openai"), documented)
    answer = documented["answer"] if maker == "openai" else answer_with_anthropic
    async with (
        running(Starlette(routes=[Route("/{path:path}", provider, methods=["POST"])])) as url,
        client(base_url=url, api_key="test") as sdk,
    ):
        assert await answer(sdk, "test-model", runtime, "Find abc") == "None found"
    content = '{"ok":true,"status":"ok","action":"look_up","result":false}'
    block = {"type": "tool_result", "tool_use_id": "call_1", "content": content, "is_error": False}
    assert bodies[1]["messages"][-1] == (
        {"role": "tool", "tool_call_id": "call_1", "content": content}
        if maker == "openai"
        else {"role": "user", "content": [block]}
    )
    assert PORTABLE in bodies[1]["tools"][0].get("function", bodies[1]["tools"][0]).values()


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        (ENTRY, "must be a list"),
        ([{"name": "a"}], "must have a name, a description and an inputSchema"),
        ([ENTRY, ENTRY], "lists 'look_up' twice"),
        ([ENTRY | {"name": "a.b"}], "not a valid action name"),
        ([ENTRY | {"inputSchema": {"properties": []}}], "'look_up' is not a valid JSON Schema"),
        ([ENTRY | {"inputSchema": {"$ref": 1}}], "'look_up' is not a valid JSON Schema"),
        ([ENTRY | {"description": "x" * 4_000_001}], "larger than the limit of 4,000,000"),
    ],
)
def test_a_bad_manifest_is_refused(manifest, message):
    with pytest.raises((TypeError, ValueError), match=message):
        to_provider_tools("anthropic", manifest)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("openai", "call_1", {"ok": True, "status": "ok"}), "one of openai-chat, openai-responses, anthropic"),
        (("anthropic", None, {"ok": True, "status": "ok"}), "The call id"),
        (("anthropic", "call_1", {"rows": 3}), "what runtime.execute"),
    ],
)
def test_a_bad_result_is_refused(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        to_provider_result(*arguments)


@pytest.mark.parametrize("provider", MAKERS_TYPES)
def test_javascript_gets_the_same_at_once(shared_tab, provider):
    manifest, response, tools, result, unawaited = shared_tab.js(
        """
        const runtime = api.createActionRuntime();
        let deep = "x".repeat(999_000);
        for (let level = 0; level < 64; level++) deep = [deep];
        runtime.register([{...arg.entry, run: () => deep}]);
        const manifest = runtime.manifest(), response = await runtime.execute({name: "look_up"});
        const shapes = [api.toProviderTools(arg.provider, manifest), api.toProviderResult(arg.provider, "c", response)];
        try { api.toProviderResult(arg.provider, "c", Promise.resolve(response)); }
        catch (error) { return [manifest, JSON.stringify(response), ...shapes, error.message]; }
        """,
        {"provider": provider, "entry": ENTRY},
    )
    assert json.loads(response)["ok"]
    assert (tools, result) == (
        to_provider_tools(provider, manifest),
        to_provider_result(provider, "c", json.loads(response)),
    )
    assert "once awaited" in unawaited
