"""Every schema that the runtime accepts reaches a provider as a valid one, and calls come back under their own names."""

import json
import re

import pytest
from jsonschema import Draft202012Validator

from pagehand._shared.schema import compile_schema
from pagehand.model import AssistantMessage, ToolSpec
from pagehand.model.portable import portable_schema
from tests.model.harness import Replay, calls_of, chat, take_turn
from tests.support.provider_server import chat_reply

STRING = {"type": "string"}


async def offered(schema):
    compile_schema(schema)
    http = Replay(chat_reply("ok").chunks)
    await take_turn(chat(http), tools=[ToolSpec("f", "", schema)])
    copy = http.sent[0]["tools"][0]["function"]["parameters"]
    Draft202012Validator.check_schema(copy)
    return copy


async def test_property_names_are_mapped_there_and_back_at_every_depth():
    rows = {"type": "array", "items": {"properties": {"a-b": STRING, "a.b": STRING}}}
    schema = {"properties": {"tags[]": STRING, "rows": rows, "名" * 70: STRING}, "required": ["tags[]"]}
    copy = await offered(schema)
    tags, _, long = copy["properties"]
    dash, dot = copy["properties"]["rows"]["items"]["properties"]
    assert all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name) for name in (tags, long, dash, dot))
    assert copy["required"] == [tags]

    written = {tags: tags, "rows": [{dash: "1", dot: "2"}]}
    http, tools = Replay(chat_reply(calls=[("f", written)]).chunks), [ToolSpec("f", "", schema)]
    outcome = await take_turn(chat(http), tools=tools)
    assert calls_of(outcome) == [("f", {"tags[]": tags, "rows": [{"a-b": "1", "a.b": "2"}]})]
    await take_turn(chat(http), tools=tools, messages=[AssistantMessage(outcome.turn.content)])
    assert json.loads(http.sent[1]["messages"][1]["tool_calls"][0]["function"]["arguments"]) == written


def test_a_copy_with_no_way_back_describes_such_a_property():
    schema = {"properties": {"tags[]": STRING, "a-b": STRING}, "required": ["tags[]"], "additionalProperties": False}
    copy = portable_schema(schema)
    assert (list(copy["properties"]), copy["required"]) == (["a-b"], [])
    assert '{"tags[]":{"type":"string"}}' in copy["description"]
    Draft202012Validator(copy).validate({"tags[]": "x"})


@pytest.mark.parametrize(
    ("draft", "given", "wanted"),
    [
        (
            4,
            {"minimum": 0, "exclusiveMinimum": True, "maximum": 9, "exclusiveMaximum": False},
            {"exclusiveMinimum": 0, "maximum": 9},
        ),
        (7, {"type": ["array", "null"], "prefixItems": 5}, {"type": ["array", "null"], "items": {}}),
        (7, {"enum": []}, {}),
        (7, {"properties": {}, "required": ["undeclared"]}, {"properties": {}, "required": []}),
    ],
)
async def test_keywords_of_older_drafts(draft, given, wanted):
    schema = {"$schema": f"http://json-schema.org/draft-0{draft}/schema#", "properties": {"n": given}}
    assert (await offered(schema))["properties"]["n"] == wanted


def test_draft_3():
    copy = portable_schema({"properties": {"n": {"type": "any", "required": True, "divisibleBy": 2}}})
    assert copy == {"type": "object", "properties": {"n": {"multipleOf": 2}}, "required": ["n"]}


async def test_a_schema_whose_references_multiply_loses_its_inner_levels():
    levels = {f"d{n}": {"properties": {name: {"$ref": f"#/$defs/d{n + 1}"} for name in "abcdefghi"}} for n in range(8)}
    copy = await offered({"$defs": {**levels, "d8": STRING}, "$ref": "#/$defs/d0"})
    assert list(copy["properties"]["a"]["properties"]) == list("abcdefghi")
