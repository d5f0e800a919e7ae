import asyncio
import enum
from dataclasses import replace

import pytest

from pagehand._shared.abort import AbortController, AbortSignal
from pagehand.actions import Change
from pagehand.assistant import (
    AssistantError,
    Completion,
    MemoryConversationStorage,
    ModelError,
    ResumeApproval,
    Tool,
    ToolCall,
    run_agent_loop,
    tool,
)
from pagehand.model import create_root_budget
from tests.assistant.support import Host, call, check_well_formed, context_for, forever, results, until
from tests.support.virtual_time import in_virtual_time


async def code_of(work):
    with pytest.raises(AssistantError) as raised:
        await work
    return raised.value.code.removeprefix("ASSISTANT_")


def free(name, run, **options):
    return Tool(name, approval_required=False, run=run, **options)


@pytest.fixture
def waits(monkeypatch):
    """The pauses between retries, which are noted and not slept."""
    asked = []

    async def sleep(signal, seconds):
        asked.append(seconds)

    monkeypatch.setattr(AbortSignal, "sleep", sleep)
    return asked


async def test_a_turn_reports_each_event_once_it_is_stored(host):
    stored = []

    def on_event(event):
        host.events.append(event.to_json())
        if event.type == "message_saved":
            messages = host.storage._records[host.context.owner]["c1"].messages
            stored.append(event.data["message"] in [message.to_json() for message in messages])

    result = await host.script(call("list_notes"), "Two").turn("List", on_event=on_event)
    types = [event["type"] for event in host.events if event["type"] != "message_saved"]
    assert types == ["turn_started", "tool_started", "tool_completed", "text_delta", "turn_completed"]
    assert {(event["protocolVersion"], event["conversationId"]) for event in host.events} == {(1, "c1")}
    assert (result.status, stored) == ("completed", [True] * 4)


async def test_a_listener_that_raises_changes_nothing(host):
    assert (await host.script("Hi").turn("Hello", on_event=lambda event: 1 / 0)).status == "completed"


@pytest.mark.parametrize("value", [False, 0, "", [], None])
async def test_an_empty_result_is_a_result(host, value):
    result = await host.script(call("give"), "Ok").turn("Go", tools=[free("give", lambda args, ctx: value)])
    assert (results(result.record.messages), await host.statuses()) == ([value], ["ok"])


async def test_a_tools_error_goes_back_to_the_model(host):
    tools = [free("boom", lambda args, ctx: {}["note 9"]), free("nan", lambda args, ctx: float("nan"))]
    result = await host.script([call("boom")], [call("nan")], "Sorry").turn("Go", tools=tools)
    error, bad = results(host.model.requests[2].messages)
    assert (result.status, error["reason"], bad["reason"]) == ("completed", "error", "bad_result")


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        (call("nonsense"), "nonsense is not available"),
        (call("delete_note", id="3"), "id"),
        (ToolCall("", "delete_note", '{"id":12'), "not valid JSON"),
        (ToolCall("", "delete_note", "[" * 8000), "nested more than"),
        (ToolCall("", "delete_note", [3]), "must be a JSON object"),
    ],
)
async def test_the_user_is_not_asked_about_a_call_that_cannot_run(host, bad, named):
    result = await host.script(bad, "Sorry").turn("Go")
    assert named in results(result.record.messages)[0]["message"]
    assert (result.status, host.ran) == ("completed", [])


async def test_calls_with_repeated_or_missing_ids_all_run(host):
    same = ToolCall("list_notes:0", "list_notes", "")
    result = await host.script([same, same], same, replace(same, id="", arguments=None), "Done").turn("Go")
    ids = [each.id for message in result.record.messages for each in message.tool_calls or ()]
    assert len(set(ids)) == len(host.ran) == 4


async def test_no_call_overtakes_one_that_waits_for_approval(host):
    paused = await host.script([call("list_notes"), call("delete_note", id=3), call("list_notes")], "Done").turn("Go")
    [approval] = paused.pending_approvals
    assert (paused.status, host.ran, approval.arguments_canonical) == ("approval_required", ["list"], '{"id":3}')
    assert (approval.label, approval.prompt, approval.action_label) == ("Delete note 3", "Delete it?", "Delete")
    await host.decide(paused)
    assert host.ran == ["list", "delete 3", "list"]
    assert await code_of(host.decide(paused)) == "APPROVAL_INVALID"


async def test_a_rejection_says_that_nothing_ran_and_carries_the_reason(host):
    paused = await host.script([call("delete_note", id=3), call("list_notes")], "Deleted!").turn("Go")
    rejected, _ = results((await host.decide(paused, "reject", "Keep it")).record.messages)
    assert ("not run" in rejected["message"], rejected["userReason"]) == (True, "Keep it")
    assert (await host.statuses(), host.ran) == (["declined", "ok"], ["list"])
    assert "approval_rejected" in [event.type for event in host.events]


async def test_typing_closes_the_pending_approval(host):
    paused = await host.script(call("delete_note", id=3), "Ok").turn("Go")
    await host.turn("no, note 4")
    assert await host.approvals.list_pending(host.context.owner, "c1") == []
    assert await code_of(host.decide(paused)) == "APPROVAL_INVALID"
    assert (await host.statuses(), host.ran) == (["not_run"], [])


async def test_an_expired_approval_runs_nothing_and_closes_its_call(host):
    paused = await host.script([call("delete_note", id=3), call("list_notes")]).turn("Go", approval_ttl_ms=1)
    await asyncio.sleep(0.005)
    assert await code_of(host.decide(paused)) == "APPROVAL_EXPIRED"
    assert (await host.statuses(), host.ran) == (["not_run", "not_run"], [])


async def test_what_runs_is_what_was_recorded_whatever_the_transcript_says(host):
    paused = await host.script(call("delete_note", id=3), "Done").turn("Go")
    record = await host.record()
    edited = replace(record.messages[-1].tool_calls[0], arguments={"id": 4})
    record.messages[-1] = replace(record.messages[-1], tool_calls=(edited,))
    await host.storage.save(record, expected_revision=record.revision)
    await host.decide(paused)
    assert host.ran == ["delete 3"]


async def test_approved_arguments_are_validated_again(host):
    paused = await host.script(call("delete_note", id=3), "Sorry").turn("Go")
    stricter = replace(host.tools[1], input_schema={"properties": {"id": {"minimum": 10}}})
    await host.decide(paused, tools=[stricter])
    assert (await host.statuses(), host.ran) == (["not_run"], [])


@pytest.mark.parametrize(("meanwhile", "outcome"), [("old", "ok"), ("edited", "not_run")])
async def test_an_approval_covers_only_what_its_preview_showed(host, meanwhile, outcome):
    names = {"user-1": "old"}
    preview = lambda args, ctx: [Change("Name", names[ctx.context.user_id], args["to"])]  # noqa: E731
    host.tools = [Tool("rename", run=lambda args, ctx: None, preview=preview)]
    paused = await host.script(call("rename", to="new"), "Ok").turn("Go")
    assert paused.pending_approvals[0].preview == [{"label": "Name", "before": "old", "after": "new"}]
    names["user-1"] = meanwhile
    await host.decide(paused)
    assert await host.statuses() == [outcome]


async def test_a_preview_that_fails_refuses_the_call(host):
    host.tools = [Tool("rename", run=lambda args, ctx: host.ran.append(1), preview=lambda args: 1 / 0)]
    await host.script(call("rename"), "Sorry").turn("Go")
    assert (await host.statuses(), host.ran) == (["not_run"], [])


async def test_another_owner_has_another_conversation_and_cannot_approve(host):
    paused = await host.script(call("delete_note", id=3), "Hello", "Done").turn("Go")
    theirs = await host.turn("Hi", context=context_for("user-2"))
    assert [message.content for message in theirs.record.messages] == ["Hi", "Hello"]
    assert await code_of(host.decide(paused, context=context_for("user-2"))) == "APPROVAL_INVALID"
    await host.decide(paused)
    assert host.ran == ["delete 3"]


async def test_a_stop_gives_each_call_its_result(host):
    stop = AbortController()
    host.script([call("list_notes"), call("slow"), call("list_notes")], "Going on")
    turn = asyncio.create_task(host.turn("Go", signal=stop.signal))
    await until(lambda: "slow" in host.ran)
    stop.abort()
    assert (await code_of(turn), host.events[-1].type) == ("ABORTED", "turn_aborted")
    await host.turn("go on")
    assert (await host.statuses(), host.ran) == (["ok", "unknown", "not_run"], ["list", "slow"])


async def test_cancelling_the_task_frees_the_conversation(host):
    turn = asyncio.create_task(host.script(call("slow"), "Hi").turn("Go"))
    await until(lambda: host.ran)
    turn.cancel()
    await asyncio.wait([turn])
    assert (turn.cancelled(), (await host.turn("Again")).status) == (True, "completed")


async def test_a_timeout_aborts_the_tools_signal_and_skips_the_rest(host):
    signals = []
    host.tools.append(free("hang", lambda args, ctx: signals.append(ctx.signal) or forever(), timeout_ms=5))
    await host.script([call("hang"), call("list_notes")], "Hm").turn("Go")
    assert (await host.statuses(), signals[0].reason, host.ran) == (["unknown", "not_run"], "timeout", [])


async def test_the_calls_of_a_cut_off_reply_never_run(host):
    await host.script(Completion("", [call("list_notes")], "length"), "Sorry").turn("Go")
    assert (await host.statuses(), host.ran) == (["not_run"], [])


async def test_retries_back_off_and_honour_retry_after(host, waits):
    busy = ModelError("Busy.")
    host.script(busy, ModelError("Later.", retry_after_ms=3000), busy, busy, busy, "At last")
    await host.turn("Go", max_retries=5)
    assert waits == [0.25, 3, 1, 2, 2]
    assert [event.data["attempt"] for event in host.events if event.type == "retry"] == [1, 2, 3, 4, 5]


async def test_a_model_that_keeps_failing_halts_and_its_words_are_not_stored(host, waits):
    host.script(call("list_notes"), *[RuntimeError("bad key sk-secret")] * 9)
    assert await code_of(host.turn("Go")) == "MODEL_FAILED"
    assert (len(host.model.requests), host.ran) == (4, ["list"])
    assert "sk-secret" not in str([(await host.record()).to_json(), host.events])


async def test_partial_text_is_kept_but_a_retry_does_not_send_it_back(host):
    host.script(lambda request: request.on_delta("Half") or ModelError("Cut.", retryable=False), "Whole")
    await code_of(host.turn("Go"))
    messages = (await host.turn(retry=True)).record.messages
    assert [(each.content, each.incomplete) for each in messages[1:]] == [("Half", True), ("Whole", None)]
    assert [message.content for message in host.model.requests[1].messages] == ["Go"]


@pytest.mark.parametrize(
    "limit", [{"max_iterations": 3}, {"budget": create_root_budget(max_requests=3, max_output_tokens=99)}]
)
async def test_neither_a_resume_nor_a_retry_resets_a_limit_but_a_new_message_does(host, limit):
    host.script(*[call("delete_note", id=1)] * 3, "Fresh")
    paused = await host.turn("Go", **limit)
    for _ in range(2):
        paused = await host.decide(paused, **limit)
    assert await code_of(host.decide(paused, **limit)) == "BUDGET_EXHAUSTED"
    assert await code_of(host.turn(retry=True, **limit)) == "BUDGET_EXHAUSTED"
    assert len(host.model.requests) == 3
    assert (await host.turn("Again", **limit)).status == "completed"


@pytest.mark.parametrize(
    ("given", "kept"), [({"thinking": [{"a_b": None}]},) * 2, ({}, {}), ("text", None), ([], None)]
)
async def test_an_adapters_metadata_comes_back_unread(host, given, kept):
    await host.script(Completion(None, [call("list_notes")], metadata=given), "Done").turn("Go")
    assert host.model.requests[1].messages[1].metadata == kept


@in_virtual_time
async def test_a_slow_turn_keeps_its_lease(host):
    first = asyncio.create_task(host.script(call("slow"), "Done").turn("One", lease_ms=600))
    await until(lambda: host.ran)
    await asyncio.sleep(0.7)
    assert await code_of(host.turn("Two")) == "CONFLICT"
    host.release.set()
    assert [each.content for each in (await first).record.messages if each.role == "user"] == ["One"]


@in_virtual_time
async def test_a_worker_that_was_replaced_stops_and_cannot_write(host):
    first = asyncio.create_task(host.script(call("slow"), "Hello").turn("One", lease_ms=30))
    await until(lambda: host.ran)
    await host.backend().stop("c1")
    assert await code_of(first) == "ABORTED"
    check_well_formed((await host.turn("Two")).record.messages)
    assert await host.statuses() == ["unknown"]


class FullStorage(MemoryConversationStorage):
    def __init__(self, room):
        super().__init__()
        self.room = room

    async def save(self, record, *, expected_revision):
        self.room -= 1
        if self.room < 0:
            raise OSError("postgresql://user:secret@db")
        return await super().save(record, expected_revision=expected_revision)


@pytest.mark.parametrize("room", [0, 1, 2])
@in_virtual_time
async def test_no_tool_runs_unless_its_start_is_stored(room):
    host = Host(FullStorage(room)).script(call("list_notes"))
    with pytest.raises(AssistantError, match=r"^The conversation store failed \(OSError\)\.$"):
        await host.turn("Go", lease_ms=10)
    assert host.ran == []


@in_virtual_time
async def test_a_retry_does_not_ask_again_for_a_reply_that_is_already_stored(host, monkeypatch):
    async def fail_once(record, *, expected_revision):
        monkeypatch.undo()
        raise OSError

    host.script(lambda request: monkeypatch.setattr(host.storage, "save", fail_once) or "Done")
    assert await code_of(host.turn("Go", lease_ms=40)) == "STORAGE"
    assert ((await host.turn(retry=True)).status, len(host.model.requests)) == ("completed", 1)


async def test_the_agent_loop_runs_tools_through_the_hosts_executor(host):
    async def execute_tool(call, context, signal):
        return [call.name, call.arguments, context.user_id, signal.aborted]

    host.script(call("echo", n=1), "Done")
    parts = {"context": host.context.to_json(), "model": host.model, "storage": host.storage, "conversation_id": "c1"}
    record = await run_agent_loop(input="Go", tools=[Tool("echo")], execute_tool=execute_tool, **parts)
    assert results(record.messages) == [["echo", {"n": 1}, "user-1", False]]
    with pytest.raises(ValueError, match="needs approval"):
        await run_agent_loop(input="Go", tools=[Tool("a", approval_required=True)], execute_tool=print, **parts)


async def test_misuse_raises_before_anything_is_stored(host):
    for options, named in [
        ({"approval_adapter": None}, "delete_note needs approval"),
        ({"tools": [Tool("a")]}, "no run function"),
        ({"tools": host.tools * 2}, "Two tools"),
        ({"tools": [Tool("a", "", {"required": 1})], "execute_tool": print}, "^Tool 'a' has a bad input schema"),
        ({"max_iterations": 0}, "max_iterations"),
        ({"resume_approval": ResumeApproval("a1", "approve")}, "exactly one"),
    ]:
        with pytest.raises(ValueError, match=named):
            await host.turn("Go", **options)
    assert await host.record() is None


async def test_a_tool_made_from_a_function_gets_its_types_and_its_context(host):
    class Colour(enum.Enum):
        RED = "red"

    @tool(approval_required=False)
    async def paint(colour: Colour, ctx, coats: int = 2):
        """Paint the wall."""
        return [colour.name, coats, ctx.context.user_permissions]

    result = await host.script(call("paint", colour="red"), "Done").turn("Go", tools=[paint])
    assert (paint.description, paint.input_schema["required"]) == ("Paint the wall.", ["colour"])
    assert results(result.record.messages) == [["RED", 2, ["notes:write"]]]
