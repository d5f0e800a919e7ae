"""A real tool turn. Opt in with PAGEHAND_LIVE_TEST=1, and name the endpoint as for `pagehand serve`.

Every API is tried, as llama.cpp speaks them all, unless PAGEHAND_API names one.
"""

import os
from typing import get_args

import pytest

from pagehand.assistant import Tool
from pagehand.model.apis import Api
from pagehand.server.serve import model_from_environment
from tests.assistant.support import Host

pytestmark = pytest.mark.skipif(os.environ.get("PAGEHAND_LIVE_TEST") != "1", reason="needs PAGEHAND_LIVE_TEST=1")

# The reference is not portable, so it must be inlined on the way.
SCHEMA = {
    "type": "object",
    "properties": {"id": {"$ref": "#/$defs/id"}},
    "required": ["id"],
    "$defs": {"id": {"type": "integer"}},
}


@pytest.mark.parametrize("api", [os.environ["PAGEHAND_API"]] if os.environ.get("PAGEHAND_API") else get_args(Api))
async def test_a_real_model_calls_a_tool_and_takes_the_result(api):
    host = Host()
    host.model = model_from_environment(api=api)
    host.tools = [
        Tool(
            "archive_note",
            "Archive the note with the given id.",
            SCHEMA,
            run=lambda args, ctx: host.ran.append(args) or {"archived": True},
        )
    ]
    result = await host.decide(await host.turn("Archive note 7."))
    receipts = [event.to_json()["receipt"] for event in host.events if event.type == "receipt"]
    print(result.status, result.record.messages[-1], *receipts, sep="\n")
    assert (host.ran, result.status) == ([{"id": 7}], "completed")
    assert [(each["outcome"], each["usageReported"]) for each in receipts] == [("completed", True)] * 2
