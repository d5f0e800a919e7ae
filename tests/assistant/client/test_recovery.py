"""A tab recovers by itself from what happens to its page and its network. Time is virtual here."""

import asyncio
import json

import pytest

from pagehand.actions import ActionError
from pagehand.assistant import AssistantError, ModelError, TurnRequest
from tests.assistant.client.world import in_world
from tests.assistant.support import call, results, until


def navigating(page):
    """Registers an action that starts to load another page once its result is stored."""

    def run(args, ctx):
        ctx.after_response(lambda: setattr(page, "leaving", True))

    page.runtime.register([{"name": "go", "run": run}])


def streaming(*pieces, then):
    async def reply(request):
        for piece in pieces:
            request.on_delta(piece)
            await asyncio.sleep(1)
        if isinstance(then, Exception):
            raise then
        return then

    return reply


@in_world
async def test_back_does_not_restart_a_turn_that_the_next_page_stopped(world):
    first = world.open_page()
    navigating(first)
    world.script(call("go"), call("gated_action"), call("quick_action"))
    await first.chat.send("Go")
    await until(lambda: first.leaving)
    first.freeze()
    second = await world.open_page(first.memory).open()
    await second.chat.stop()
    second.close()
    first.restore()
    await asyncio.sleep(30)
    assert (first.steps, first.state.status, len(world.model.requests)) == (["ok", "not_run"], "idle", 2)


@in_world
async def test_only_the_users_own_retry_starts_a_stopped_turn(world):
    page = world.open_page()
    world.script(call("gated_action"), "Going on")
    await page.say("Go")
    await page.chat.stop()
    with pytest.raises(AssistantError, match="aborted"):
        await page.chat._backend.turn(TurnRequest(conversation_id="c1", retry=True, automatic=True), print)
    await page.chat._backend.turn(TurnRequest(conversation_id="c1", retry=True), lambda event: None)
    assert world.texts == ["Go", "Going on"]


@in_world
async def test_the_turn_waits_for_a_slow_page_and_goes_on_here_if_that_never_comes(world):
    page = world.open_page()
    navigating(page)
    world.script(call("go"), "Still here")
    await page.chat.send("Go")
    await asyncio.sleep(8)
    assert len(world.model.requests) == 1
    page.leaving = False
    await page.chat.wait()
    assert world.texts == ["Go", "Still here"]


@pytest.mark.parametrize(("leaves_its_view", "delay"), [(False, 0.01), (True, 0.8)], ids=["a modal", "a lazy route"])
@in_world
async def test_the_actions_of_a_view_that_an_action_opens_are_offered_next(world, leaves_its_view, delay):
    page = world.open_page()

    def run(args, ctx):
        asyncio.get_running_loop().call_later(delay, page.runtime.register, [page.action("pay")])
        if leaves_its_view:
            unregister()

    unregister = page.runtime.register([{"name": "open_invoice", "run": run}])
    world.script(call("open_invoice"), "Done")
    await page.say("Go")
    assert "pay" in [tool.name for tool in world.model.requests[1].tools]


@in_world
async def test_the_page_that_arrives_answers_the_step_that_loaded_it(world):
    first = world.open_page()

    async def submit(args, ctx):
        ctx.settle_on_next_page()
        await world.work(first, ctx.call_id, 1)

    first.runtime.register([{"name": "submit", "label": "Save", "run": submit}])
    world.script(call("submit"), "Saved")
    await first.chat.send("Go")
    await until(lambda: world.started)
    second = first.reload()
    second.runtime.register([{"name": "read_page", "run": lambda args, ctx: {"outline": "- alert: Name is taken"}}])
    await second.open()
    await second.reload().open()
    assert [(step.label, step.status) for step in second.state.steps] == [("Save", "ok")]
    assert results(world.messages)[0]["result"]["outline"] == "- alert: Name is taken"
    assert (world.violations, world.texts) == ([], ["Go", "Saved"])


async def lose_a_result(world, *replies):
    page = world.open_page()
    world.script(call("slow_action"), *replies)
    await page.chat.send("Go")
    await until(lambda: world.started)
    page.network_fault = "offline"
    await page.chat.wait()
    assert (page.state.error.code, page.steps, world.outcomes) == ("ASSISTANT_NETWORK", ["ok"], [])
    return page


@pytest.mark.parametrize("then", ["nothing", "send", "reload", "undo"])
@in_world
async def test_a_result_that_the_page_holds_is_delivered_whatever_the_user_does_next(world, then):
    page = await lose_a_result(world, "Done")
    await asyncio.sleep(10)
    page.network_fault = None
    if then == "send":
        await page.say("More")
    elif then == "reload":
        page = await page.reload().open()
    elif then == "undo":
        await page.chat.undo()
    await asyncio.sleep(20)
    assert (world.outcomes, page.state.error) == (["ok"], None)
    assert page.steps == (["undone"] if then == "undo" else ["ok"])
    assert len(world.model.requests) == (1 if then == "undo" else 2)


@in_world
async def test_a_send_while_offline_takes_away_neither_retry_nor_an_open_question(world):
    page = await lose_a_result(world, call("gated_action"), "Done")
    assert await page.chat.send("More") is False
    assert page.state.error.retryable
    page.network_fault = None
    await until(lambda: page.state.questions)
    page.network_fault = "offline"
    assert await page.chat.send("More") is False
    await page.chat.wait()
    assert (len(page.state.questions), page.state.error.code) == (1, "ASSISTANT_NETWORK")
    page.network_fault = None
    await page.decide()
    await page.chat.wait()
    assert (world.outcomes, world.texts) == (["ok", "ok"], ["Go", "Done"])


@in_world
async def test_a_stop_made_offline_arrives_before_anything_else_runs(world):
    page = world.open_page()
    world.script(streaming("Well", then=call("quick_action")))
    await page.chat.send("Go")
    page.network_fault = "offline"
    await page.chat.stop()
    await asyncio.sleep(5)
    page = await page.reload().open()
    assert (page.steps, page.state.status, world.started) == (["not_run"], "idle", {})


@in_world
async def test_a_tab_catches_up_with_streamed_text_when_the_network_returns(world):
    page = world.open_page()
    world.script(streaming(*"abcdefghijkl", then="abcdefghijkl"))
    await page.chat.send("Go")
    await asyncio.sleep(1.2)
    page.network_fault = "offline"
    await asyncio.sleep(3)
    assert (page.state.draft, page.state.error.code) == ("ab", "ASSISTANT_NETWORK")
    page.network_fault = None
    await asyncio.sleep(3)
    assert (page.state.draft[:6], page.state.status, page.state.error) == ("abcdef", "running", None)
    await page.chat.wait()
    assert (page.state.draft, page.state.messages[-1].content) == ("", "abcdefghijkl")


@in_world
async def test_a_message_whose_answer_was_lost_is_stored_once_after_a_reload(world):
    page = world.open_page()
    world.script("Hello")
    page.network_fault = "deaf"
    assert await page.chat.send("Hi", message_id="m1") is False
    page = await page.reload().open()
    assert await page.chat.send("Hi", message_id="m1")
    assert world.texts == ["Hi", "Hello"]


@in_world
async def test_a_claim_whose_answer_was_lost_is_taken_up_again(world):
    page = world.open_page()
    world.script(call("gated_action"), "Done")
    await page.say("Go")
    page.network_fault = "deaf"
    await page.decide()
    await page.chat.wait()
    page.network_fault = None
    await until(lambda: page.state.questions)
    await page.decide()
    await page.chat.wait()
    assert (world.outcomes, world.violations) == (["ok"], [])


@pytest.mark.parametrize("overflow", ["context", "actions", "reason", "name of a tool"])
@in_world
async def test_a_result_is_saved_whatever_its_action_did_to_the_page(world, overflow):
    page, views = world.open_page(), []

    def run(args, ctx):
        if overflow == "reason":
            raise ActionError("No", reason="x" * 3000)
        names = {"actions": [f"a{number}" for number in range(130)], "name of a tool": ["quick_tool"]}.get(overflow, [])
        summary = "x" * 200_000 * (overflow == "context")
        views.append(page.runtime.register(list(map(page.action, names)), {"title": "Big", "summary": summary}))

    page.runtime.register([{"name": "open_view", "run": run}])
    world.script(call("open_view"), "Done")
    await page.say("Go")
    assert world.outcomes == page.steps == ["failed" if overflow == "reason" else "ok"]
    assert (page.state.error and page.state.error.code) == (None if overflow == "reason" else "ASSISTANT_BAD_REQUEST")


@in_world
async def test_a_result_that_a_proxy_refuses_for_its_size_is_saved_without_its_content(world):
    page = world.open_page()
    backend, turn = page.chat._backend, page.chat._backend.turn

    async def behind_a_proxy(request, on_event):
        if len(json.dumps(request.to_json())) > 5000:
            raise AssistantError("ASSISTANT_TOO_LARGE", "Too large.")
        await turn(request, on_event)

    backend.turn = behind_a_proxy
    page.runtime.register([{"name": "export", "run": lambda args, ctx: "x" * 9000}])
    world.script(call("export"), "Done")
    await page.say("Go")
    assert (world.outcomes, world.texts) == (["ok"], ["Go", "Done"])
    assert "too large to deliver" in results(world.messages)[0]["message"]


@pytest.mark.parametrize(("second_tab", "outcome"), [("stop", "ok"), ("carry on", "unknown"), ("fail", "ok")])
@in_world
async def test_a_late_result_replaces_unknown_until_the_model_is_told(world, second_tab, outcome):
    page = await lose_a_result(world, ModelError("No.", retryable=False) if second_tab == "fail" else "I cannot tell")
    other = world.open_page()
    if second_tab == "stop":
        await other.chat._backend.stop("c1")
    await other.open()
    assert other.steps == ["unknown"]
    page.network_fault = None
    await asyncio.sleep(30)
    assert world.outcomes == page.steps == other.steps == [outcome]
    assert len(world.model.requests) == (1 if second_tab == "stop" else 2)


@in_world
async def test_a_tab_waits_for_a_claim_whose_page_is_blocked_but_alive(world):
    page = await lose_a_result(world, "Done")
    other = world.open_page()

    async def is_held(claim_id):
        return True

    other.is_held = is_held
    await other.chat.open()
    await asyncio.sleep(20)
    assert (other.steps, other.state.status) == (["running"], "running")
    page.network_fault = None
    await other.chat.wait()
    assert other.steps == ["ok"]


@in_world
async def test_text_is_kept_through_retries_which_are_shown(world):
    page, seen = world.open_page(), []
    page.chat.subscribe(lambda: seen.append((page.state.draft, page.state.retrying and page.state.retrying.attempt)))
    world.script(streaming("Half", then=ModelError("Cut.")), ModelError("500"), ModelError("500"))
    await page.say("Go")
    assert list(dict.fromkeys(seen)) == [("", None), ("Half", None), ("Half", 1), ("Half", 2)]
    assert (world.texts, world.messages[-1].incomplete, page.state.retrying) == (["Go", "Half"], True, None)


@in_world
async def test_the_user_can_retry_for_as_long_as_the_provider_is_down(world):
    page = world.open_page()
    world.script(ModelError("Wrong key.", auto_retry=False), *[ModelError("Down.")] * 150, "Hello")
    await page.say("Go")
    assert len(world.model.requests) == 1
    while page.state.error:
        assert (page.state.error.code, page.state.error.retryable) == ("ASSISTANT_MODEL_FAILED", True)
        await page.chat.retry()
        await page.chat.wait()
    assert world.texts == ["Go", "Hello"]
