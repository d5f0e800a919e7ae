"""The controller, against the loop in this process and against the real server."""

import asyncio
import json

import pytest

from pagehand.actions import ActionError
from pagehand.actions.calls import step as gates
from pagehand.assistant import ModelError, TransportModel
from pagehand.assistant.engine import service
from pagehand.model import TextBlock, TokenUsage, ToolTurn, create_root_budget
from pagehand.testing.scripted_transport import ScriptedTransport
from tests.assistant.support import call, forever, results, until
from tests.assistant.tab import Flaky, fill


async def test_text_streams_into_a_draft_and_then_becomes_a_message(host, tab):
    host.script("one two three")
    drafts = []
    tab.chat.subscribe(lambda: drafts.append(tab.state.draft))
    await tab.say("Count")
    assert list(dict.fromkeys(drafts)) == ["", "one ", "one two ", "one two three"]
    data = json.loads(json.dumps(tab.state.to_json()))
    assert [message["content"] for message in data["messages"]] == ["Count", "one two three"]
    assert (data["status"], data["draft"], data["error"]) == ("idle", "", None)


async def test_messages_stay_the_same_objects(host, tab):
    host.script("first", "second")
    await tab.say("a")
    before = list(tab.state.messages)
    await tab.say("b")
    assert [old is new for old, new in zip(before, tab.state.messages, strict=False)] == [True, True]


async def test_one_question_covers_the_turn_and_the_next_turn_asks_again(host, tab):
    host.script([fill("a"), fill("b")], fill("c"), "Done", fill("d"))
    await tab.say("Fill")
    [question] = tab.state.questions
    assert (question.kind, question.scope, question.prompt) == ("confirmation", "turn", "Fill the form?")
    assert question.preview == [{"label": name, "before": None, "after": "x"} for name in "ab"]
    assert (tab.state.status, tab.steps) == ("waiting", ["waiting", "pending"])
    await tab.decide()
    assert (tab.ran, tab.state.status) == (["a", "b", "c"], "idle")
    assert host.model.requests[0].page == {"title": "Form", "route": "/form"}
    await tab.say("More")
    assert (tab.state.status, tab.ran) == ("waiting", ["a", "b", "c"])


async def test_tools_and_actions_keep_the_models_order_and_their_labels_after_a_reload(host, tab, new_tab):
    host.script([fill("a"), call("delete_note", id=3), call("list_notes"), call("nonsense")], "All done!")
    await tab.say("Go")
    await tab.decide()
    assert (tab.state.questions[0].kind, host.ran) == ("approval", [])
    await tab.decide("reject", "Not that one")
    reloaded = await new_tab().open()
    assert [(step.label, step.status) for step in reloaded.state.steps] == [
        ("Set a", "ok"),
        ("Delete note 3", "declined"),
        ("List the notes", "ok"),
        ("nonsense", "not_run"),
    ]
    assert (reloaded.ran, host.ran) == ([], ["list"])


async def test_the_reason_for_declining_an_action_reaches_the_model(host, tab):
    host.script(fill("a"), "Fine")
    await tab.say("Go")
    await tab.decide("reject", "Wrong field")
    assert results(host.model.requests[-1].messages)[0]["userReason"] == "Wrong field"
    assert (tab.steps, tab.ran) == (["declined"], [])


@pytest.mark.parametrize("gated", [fill("a"), call("delete_note", id=3)], ids=["confirmation", "approval"])
class TestAnOpenCard:
    async def test_typing_closes_it(self, host, tab, gated):
        host.script(gated, "Understood")
        await tab.say("Go")
        [question] = tab.state.questions
        await tab.say("yes")
        await tab.chat.decide(question.id, "approve")
        assert (tab.steps, tab.state.questions, tab.ran, host.ran) == (["not_run"], [], [], [])

    async def test_stop_closes_it(self, host, tab, gated):
        host.script([gated, call("list_notes")])
        await tab.say("Go")
        [question] = tab.state.questions
        await tab.chat.stop()
        await tab.chat.decide(question.id, "approve")
        assert (tab.steps, tab.state.status, tab.state.error) == (["not_run", "not_run"], "idle", None)
        assert (tab.ran, host.ran, len(host.model.requests)) == ([], [], 1)

    async def test_it_survives_a_reload(self, host, tab, new_tab, gated):
        host.script(gated, "Done")
        await tab.say("Go")
        tab.chat.dispose()
        reloaded = await new_tab().open()
        await reloaded.decide()
        assert (reloaded.steps, len(tab.ran + reloaded.ran + host.ran)) == (["ok"], 1)

    async def test_two_tabs_run_it_once(self, host, tab, new_tab, gated):
        host.script(gated, "Done")
        await tab.say("Go")
        other = await new_tab().open()
        await asyncio.gather(tab.decide(), other.decide())
        assert len(tab.ran + other.ran + host.ran) == 1
        assert tab.steps == other.steps == ["ok"]
        assert tab.state.messages[-1].content == other.state.messages[-1].content == "Done"


async def test_a_second_tab_cannot_decline_a_call_that_the_first_is_running(host, new_tab):
    first, second = new_tab(), new_tab()
    for tab in (first, second):
        tab.runtime.register([{"name": "pay", "policy": "confirm", "run": lambda args, ctx: first.release.wait()}])
    host.script(call("pay"), "Paid")
    await first.say("Pay")
    await second.open()
    await first.chat.decide(first.state.questions[0].id, "approve")
    await until(lambda: first.steps == ["running"])
    await second.chat.decide(second.state.questions[0].id, "reject")
    await until(lambda: second.steps == ["running"])
    first.release.set()
    await asyncio.gather(first.chat.wait(), second.chat.wait())
    assert first.steps == second.steps == ["ok"]


async def test_a_call_is_offered_again_once_its_action_is_registered(host, tab, new_tab):
    host.script(fill("a"), "Done")
    await tab.say("Go")
    tab.chat.dispose()
    reloaded = await new_tab(register=False).open()
    assert (reloaded.state.status, reloaded.state.questions) == ("waiting", [])
    reloaded.register()
    await until(lambda: reloaded.state.questions)
    await reloaded.decide()
    assert reloaded.ran == ["a"]


async def test_a_claim_whose_tab_is_gone_becomes_outcome_unknown(host, new_tab, monkeypatch):
    monkeypatch.setattr(service, "CLAIM_MS", 100)
    tab = new_tab(Flaky)
    host.script([call("job"), fill("a")], "I cannot tell")
    await tab.chat.send("Go")
    await until(lambda: tab.ran)
    tab.chat._backend.cut = True
    reloaded = await new_tab().open()
    assert (reloaded.steps, reloaded.ran) == (["unknown", "not_run"], [])
    assert reloaded.state.messages[-1].content == "I cannot tell"
    tab.release.set()


async def test_retry_delivers_a_lost_result_and_does_not_run_the_action_again(host, new_tab):
    tab = new_tab(Flaky)
    host.script(call("job"), "Done")
    await tab.chat.send("Go")
    await until(lambda: tab.ran)
    tab.chat._backend.cut = True
    tab.release.set()
    await tab.chat.wait()
    assert (tab.state.error.code, tab.state.error.retryable) == ("ASSISTANT_NETWORK", True)
    tab.chat._backend.cut = False
    await tab.chat.retry()
    await tab.chat.wait()
    assert (tab.steps, tab.ran, tab.state.error) == (["ok"], ["job"], None)


async def test_a_message_sent_again_after_a_lost_answer_is_stored_once(host, new_tab):
    tab = new_tab(Flaky)
    host.script("Hello")
    tab.chat._backend.lose_answers = True
    assert await tab.chat.send("Hi") is False
    assert (tab.state.status, tab.state.error.code) == ("idle", "ASSISTANT_NETWORK")
    tab.chat._backend.lose_answers = False
    await tab.say("Hi")
    assert [message.content for message in tab.state.messages] == ["Hi", "Hello"]


async def test_a_claim_that_outlasts_the_deadline_is_answered_and_not_offered_for_ever(host, new_tab, monkeypatch):
    monkeypatch.setattr(gates, "BEFORE_RUN_SECONDS", 0)
    tab = new_tab(Flaky)
    tab.chat._backend.claim = forever
    host.script(call("overrun"), "Sorry")
    await tab.say("Go")
    assert [(step.status, step.reason) for step in tab.state.steps] == [("not_run", "not_claimed")]


async def test_a_running_action_renews_its_claim_and_hears_of_a_stop_elsewhere(host, tab, new_tab):
    host.script(call("job"))
    await tab.chat.send("Go")
    await until(lambda: tab.ran)
    claimed = (await host.record()).metadata["pagehand"]["leaseUntil"]
    await until(lambda: host.storage._records[host.context.owner]["c1"].metadata["pagehand"]["leaseUntil"] > claimed)
    other = new_tab()
    await other.chat.open()
    await until(lambda: other.state.status == "running")
    await other.chat.stop()
    await tab.chat.wait()
    assert (tab.steps, other.steps, tab.state.error) == (["unknown"], ["unknown"], None)


async def test_a_failed_load_can_be_retried(host, tab, new_tab):
    host.script("Hello")
    await tab.say("Hi")
    other = new_tab(Flaky)
    other.chat._backend.cut = True
    await other.open()
    assert (other.state.error.code, await other.chat.conversations()) == ("ASSISTANT_NETWORK", [])
    other.chat._backend.cut = False
    await other.chat.retry()
    await other.chat.wait()
    assert (len(other.state.messages), other.state.error) == (2, None)


@pytest.mark.parametrize("how", ["controller", "banner", "switch"])
async def test_stopping_an_action_ends_the_whole_turn(host, tab, how):
    host.script([call("list_notes"), call("job"), fill("a")], "Going on")
    await tab.chat.send("Go")
    await until(lambda: tab.ran)
    assert [(step.label, step.status) for step in tab.state.steps][1] == ("Long job", "running")
    if how == "banner":
        tab.runtime.stop()
    elif how == "controller":
        await tab.chat.stop()
    else:
        await tab.chat.new_conversation()
        await until(lambda: host.storage._records[host.context.owner]["c1"].messages[-1].tool_name == "set_field")
        assert tab.state.messages == []
        await tab.open()
    await tab.chat.wait()
    assert (tab.steps, tab.state.error, len(host.model.requests)) == (["ok", "unknown", "not_run"], None, 1)
    await tab.say("go on")
    assert tab.ran == ["job"]


async def test_the_banners_stop_ends_the_turn_though_the_action_finishes(host, tab):
    host.script([call("stubborn"), fill("a")], "Never asked for")
    tab.runtime.register([{"name": "stubborn", "run": lambda args, ctx: tab.runtime.stop()}])
    await tab.say("Go")
    assert (tab.steps, tab.state.error, len(host.model.requests)) == (["ok", "not_run"], None, 1)


async def test_stop_keeps_the_text_so_far(host, tab):
    host.script(lambda request: request.on_delta("Well, ") or forever())
    await tab.chat.send("Go")
    await until(lambda: tab.state.draft)
    assert await tab.chat.send("Another") is False
    await tab.chat.stop()
    assert (tab.state.messages[-1].content, tab.state.messages[-1].incomplete) == ("Well, ", True)
    assert (tab.state.status, tab.state.draft) == ("idle", "")


@pytest.mark.parametrize("ticks", [1, 2, 4, 8, 30])
async def test_a_stop_straight_after_send_leaves_nothing_running(host, tab, ticks):
    host.script(forever)
    sending = asyncio.create_task(tab.chat.send("Go"))
    for _ in range(ticks):
        await asyncio.sleep(0)
    await tab.chat.stop()
    accepted, record = await sending, await host.record()
    assert (record and record.metadata["assistantRuntime"]["status"]) == ("aborted" if accepted else None)
    assert (tab.state.status, tab.state.error) == ("idle", None)


async def test_a_reloaded_page_follows_the_running_turn(host, tab, new_tab):
    host.script(call("slow"), "Finished")
    await tab.chat.send("Go")
    await until(lambda: host.ran)
    tab.chat.dispose()
    reloaded = new_tab()
    await reloaded.chat.open()
    await until(lambda: (reloaded.state.status, reloaded.steps) == ("running", ["running"]))
    host.release.set()
    await reloaded.chat.wait()
    assert (reloaded.state.messages[-1].content, host.ran) == ("Finished", ["slow"])


@pytest.mark.parametrize("first", ["timeout", "stale"])
async def test_the_rest_of_a_reply_is_not_run_after(host, tab, first):
    def reply(request):
        tab.revision += first == "stale"
        return [call("overrun"), call("list_notes")]

    host.script(reply, "I will look again")
    await tab.say("Go")
    assert [(step.status, step.reason) for step in tab.state.steps] == [
        ("unknown" if first == "timeout" else "not_run", first),
        ("not_run", "skipped"),
    ]


@pytest.mark.parametrize(("first", "status"), [("fill", "failed"), ("no_such_action", "not_run")])
async def test_a_step_that_fails_ends_its_reply_and_its_undo_says_what_it_changed(host, tab, first, status):
    saved = []

    def fill(args, ctx):
        ctx.on_undo(lambda: None, label="Changed 2 fields")
        raise ActionError("The third field was not set")

    tab.runtime.register([{"name": "fill", "run": fill}, {"name": "save_it", "run": lambda args, ctx: saved.append(1)}])
    host.script([call(first), call("save_it")], "I will look again")
    await tab.say("Go")
    assert ([step.status for step in tab.state.steps], saved) == ([status, "not_run"], [])
    assert [step.label for step in tab.state.undoable_steps] == ["Changed 2 fields"] * (first == "fill")


@pytest.mark.parametrize("full_load", [False, True])
async def test_an_action_navigates_once_its_result_is_saved_and_the_new_view_carries_on(host, new_tab, full_load):
    tab, saved = new_tab(navigation_wait_ms=60_000), []
    pay = {"name": "pay_invoice", "run": lambda args, ctx: "paid"}

    def navigate():
        saved.append(host.storage._records[host.context.owner]["c1"].messages[-1].role)
        tab.unregister()
        (tab.chat.dispose if full_load else lambda: tab.runtime.register([pay]))()

    tab.navigate = navigate
    host.script(call("open_invoice"), call("pay_invoice"), "Paid")
    await tab.say("Pay invoice 7")
    if full_load:
        tab = new_tab(register=False)
        tab.runtime.register([pay])
        await tab.open()
    assert (saved, tab.steps) == (["tool"], ["ok", "ok"])
    assert [each.name for each in host.model.requests[1].tools][3:] == ["pay_invoice"]


async def test_retry_sends_the_request_again_and_not_the_call(host, tab, new_tab):
    host.script(call("list_notes"), ModelError("Too busy.", retryable=False), "Two notes")
    await tab.say("List")
    assert tab.state.error.message == (await new_tab().open()).state.error.message == "Too busy."
    await tab.chat.retry()
    await tab.chat.wait()
    assert (tab.state.messages[-1].content, host.ran, tab.state.error) == ("Two notes", ["list"], None)


@pytest.mark.parametrize("failing", ["conversations", "open", "send"])
async def test_retry_after_another_failure_leaves_a_stopped_turn_stopped(host, new_tab, failing):
    tab = new_tab(Flaky)
    host.script(fill("a"), call("list_notes"))
    await tab.say("Go")
    await tab.chat.stop()
    tab.chat._backend.cut = True
    await getattr(tab.chat, failing)(*["More"] * (failing == "send"))
    await tab.chat.wait()
    assert tab.state.error.retryable is (failing == "open")
    tab.chat._backend.cut = False
    await tab.chat.retry()
    await tab.chat.wait()
    assert (len(host.model.requests), tab.state.error) == (1, None)


async def test_retrying_a_load_shows_a_failed_turn_and_does_not_yet_carry_it_on(host, tab, new_tab):
    host.script(ModelError("Too busy.", retryable=False), "Hello")
    await tab.say("Hi")
    other = new_tab(Flaky)
    other.chat._backend.cut = True
    await other.open()
    other.chat._backend.cut = False
    await other.chat.retry()
    await other.chat.wait()
    assert (other.state.error.message, len(host.model.requests)) == ("Too busy.", 1)


async def test_usage_adds_up_and_a_spent_budget_is_named(host, connect):
    reply = ToolTurn([TextBlock("Hi")], "end_turn", TokenUsage(input_tokens=10, output_tokens=3))
    model = TransportModel(ScriptedTransport(reply, reply, RuntimeError("busy")), model="m")
    new_tab = await connect(model=model, budget=create_root_budget(max_requests=1, max_output_tokens=99))
    tab = new_tab()
    for text in "abc":
        await tab.say(text)
    assert (tab.state.error.code, tab.state.error.retryable) == ("ASSISTANT_BUDGET_EXHAUSTED", False)
    assert (await new_tab().open()).state.usage.to_json() == {"inputTokens": 20, "outputTokens": 6}


async def test_conversations_are_listed_and_deleted(host, tab):
    host.script(call("delete_note", id=1))
    await tab.say("  Tidy\n up  ")
    assert [(each.id, each.title) for each in await tab.chat.conversations()] == [("c1", "Tidy up")]
    assert await tab.chat.delete("c1")
    assert (await tab.chat.conversations(), tab.state.messages) == ([], [])
    assert await host.approvals.list_pending(host.context.owner, "c1") == []


async def test_bad_input_is_an_error_in_the_state(tab):
    assert await tab.chat.send("x" * 100_001) is False
    assert "100,000 characters" in tab.state.error.message
    await tab.chat.open("../turns")
    assert (tab.state.error.code, tab.state.conversation_id) == ("ASSISTANT_BAD_REQUEST", "c1")
