"""A real tool call. Opt in with PAGEHAND_LIVE_TEST=1, and name the endpoint as `flow_ai_config` expects."""

import os

import pytest

from pagehand.model import AssistantMessage, ToolMessage, ToolResult, ToolSpec, UserMessage
from pagehand.model.chat_completions import chat_completions_transport, flow_ai_config
from pagehand.server.http import HttpxClient
from tests.model.harness import calls_of, new_budget, take_turn

pytestmark = pytest.mark.skipif(os.environ.get("PAGEHAND_LIVE_TEST") != "1", reason="needs PAGEHAND_LIVE_TEST=1")

# Neither the name nor the reference is portable, so both must be adapted on the way.
ARCHIVE = ToolSpec(
    "notes.archive",
    "Archive the note with the given id.",
    {"properties": {"id": {"$ref": "#/$defs/id"}}, "required": ["id"], "$defs": {"id": {"type": "integer"}}},
)


async def test_a_real_model_calls_a_tool_and_takes_the_result():
    config = flow_ai_config(os.environ)
    assert config, "Set PAGEHAND_MODEL, and PAGEHAND_BASE_URL or PAGEHAND_API_KEY"
    transport, budget = chat_completions_transport(config, http=HttpxClient()), new_budget(2, 1000)
    terms = {"model": config.model, "tools": [ARCHIVE], "budget": budget, "timeout_ms": 120_000}
    messages = [UserMessage("Archive note 7.")]

    first = await take_turn(transport, messages=messages, max_output_tokens=500, **terms)
    assert first.kind == "completed", first
    assert calls_of(first) == [("notes.archive", {"id": 7})]

    result = ToolResult(first.turn.tool_calls[0].id, '{"archived":true}')
    messages += [AssistantMessage(first.turn.content), ToolMessage([result])]
    second = await take_turn(transport, messages=messages, max_output_tokens=500, **terms)
    assert second.kind == "completed", second
    assert second.turn.content
    print(first.turn, second.turn, budget, sep="\n")
