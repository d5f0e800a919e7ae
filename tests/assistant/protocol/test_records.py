import json
from pathlib import Path

import pytest

from pagehand.assistant import (
    Approval,
    AssistantError,
    Completion,
    ConversationRecord,
    Event,
    ResumeApproval,
    Tool,
    ToolCall,
    assert_assistant_context,
)
from pagehand.assistant.protocol.fields import timestamp
from tests.assistant.support import context_for, statuses

SAMPLES = {path.stem: path.read_text("utf-8") for path in (Path(__file__).parent / "conversations").glob("*.json")}


async def load_sample(host, name, edit=lambda data: None):
    data = json.loads(SAMPLES[name])
    edit(data)
    await host.storage.save(ConversationRecord.from_json(data), expected_revision=None)
    return data


def add_unknown_fields(data):
    data["pinned"] = {"by_user": None}
    data["metadata"]["host"] = [1]
    data["metadata"]["assistantRuntime"]["host"] = 2
    data["messages"][0] |= {"attachments": [], "metadata": None}
    data["messages"][1]["toolCalls"][0]["thinking"] = "kept"


@pytest.mark.parametrize(
    ("name", "closed_as"),
    [("completed", []), ("approval-required", ["not_run"]), ("failed-with-open-calls", ["unknown", "unknown"])],
)
async def test_a_record_of_the_typescript_package_continues_and_loses_nothing(host, name, closed_as):
    before = await load_sample(host, name, add_unknown_fields)
    assert (await host.record(before["id"])).to_json() == before
    result = await host.script("Going on").turn("Go on", conversation_id=before["id"])
    after, count = (await host.record(before["id"])).to_json(), len(before["messages"])
    assert after["messages"][:count] == before["messages"]
    assert all(after[key] == before[key] for key in before.keys() - {"messages", "updatedAt", "metadata"})
    assert (after["metadata"]["host"], after["metadata"]["assistantRuntime"]["host"]) == ([1], 2)
    assert (statuses(result.record.messages[count:]), host.ran) == (closed_as, [])


async def test_an_approval_of_the_typescript_package_can_be_answered(host):
    data = await load_sample(host, "approval-required")
    approval = {"id": "a1", "conversationId": "c2", "call": data["messages"][1]["toolCalls"][0]}
    approval |= {"argumentsCanonical": '{"id":"b"}', "createdAt": timestamp(), "expiresAt": timestamp(60_000)}
    await host.approvals.create(host.context.owner, Approval.from_json(approval))
    host.tools = [Tool("remove", run=lambda args, ctx: host.ran.append(args))]
    await host.script("Removed").turn(conversation_id="c2", resume_approval=ResumeApproval("a1", "approve"))
    assert host.ran == [{"id": "b"}]


async def test_a_gap_or_a_stray_result_in_old_history_is_mended_for_the_model_only(host):
    def damage(data):
        user = data["messages"][0]
        stray = {**user, "id": "m1", "role": "tool", "toolCallId": "t9"}
        data["messages"] += [{**user, "id": "m2"}, stray, {**user, "id": "m3", "role": "assistant"}]

    before = await load_sample(host, "failed-with-open-calls", damage)
    result = await host.script("Fine").turn("Go on", conversation_id="c3")
    assert statuses(host.model.requests[0].messages) == ["unknown", "unknown"]
    assert result.record.to_json()["messages"][:-2] == before["messages"]


@pytest.mark.parametrize(
    ("read", "data", "named"),
    [
        (ConversationRecord.from_json, {"schemaVersion": 2}, "schemaVersion is 2"),
        (Approval.from_json, {"version": 3}, "approval's version is 3"),
        (Event.from_json, {"protocolVersion": 4}, "protocolVersion is 4"),
    ],
)
def test_a_newer_format_is_refused_by_name(read, data, named):
    with pytest.raises(AssistantError, match=named) as refused:
        read(data)
    assert refused.value.code == "ASSISTANT_NEWER_FORMAT"


async def test_newer_turn_state_is_refused_and_never_overwritten(host):
    before = await load_sample(host, "completed", lambda data: data["metadata"].update(pagehand={"version": 2}))
    with pytest.raises(AssistantError, match=r"metadata\.pagehand\.version is 2"):
        await host.turn("Hello")
    assert (await host.record()).to_json() == before


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"appKey": " "}, "appKey"),
        ({"appKey": None}, "appKey"),
        ({"identity": None}, "identity"),
        ({"identity": {}}, "identity.userId"),
        ({"systemPromptFragment": " "}, "systemPromptFragment"),
        ({"currentPage": ""}, "currentPage"),
        ({"userPermissions": "admin"}, "userPermissions"),
        ({"userPermissions": [1]}, "userPermissions"),
        ({"identity": {"userId": 7}}, "identity.userId"),
        ({"identity": {"userId": "u" * 201}}, "limit of 200"),
        ({"selectedEntity": {"type": "note"}}, "selectedEntity.id"),
        ({"toolTransport": {"kind": "http"}}, "toolTransport.kind"),
        ({"toolTransport": {"kind": "mcp"}}, "toolTransport.endpoint"),
    ],
)
def test_a_bad_context_is_refused_by_field(change, named):
    with pytest.raises(ValueError, match=named):
        assert_assistant_context(context_for().to_json() | change)


def test_a_context_keeps_the_legacy_endpoint_and_unknown_fields():
    data = context_for(tool_transport=None, mcp_endpoint="/api/mcp").to_json() | {"locale": "fr"}
    assert assert_assistant_context(data).to_json() == data


def test_tools_and_completions_have_a_json_form():
    declared = {"name": "a", "description": "b", "inputSchema": {"type": "object"}, "approvalRequired": False}
    assert Tool("a", "b", {"type": "object"}, approval_required=False).to_json() == declared
    completion = Completion("Hi", [ToolCall("t1", "a", {"n": 1})], "stop", {"thinking": []})
    assert Completion.from_json(completion.to_json()) == completion
