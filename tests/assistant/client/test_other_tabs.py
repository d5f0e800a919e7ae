"""Every tab shows the present state, and leaves another tab's turn to that tab. Time is virtual here."""

import asyncio

import pytest

from pagehand.assistant import AssistantError, ModelError
from tests.assistant.client.world import in_world
from tests.assistant.support import call, until


async def two_tabs(world, *replies):
    first = world.open_page()
    world.script("Hello", *replies)
    await first.say("Hi")
    return first, await world.open_page().open()


@pytest.mark.parametrize("gated", ["gated_action", "gated_tool"])
@in_world
async def test_a_card_goes_when_its_question_is_answered_elsewhere(world, gated):
    first = world.open_page()
    world.script(call(gated), "Done")
    await first.say("Go")
    second = await world.open_page().open()
    assert len(second.state.questions) == 1
    await first.decide()
    await asyncio.sleep(10)
    assert (second.state.questions, second.state.status, second.steps) == ([], "idle", ["ok"])


@in_world
async def test_a_card_goes_when_it_expires_and_retry_tells_the_model(world):
    world.restart_server(approval_ttl_ms=5000)
    page = world.open_page()
    world.script(call("gated_tool"), "Shall I ask again?")
    await page.say("Go")
    await asyncio.sleep(10)
    assert (page.state.questions, page.state.error.code, page.steps) == ([], "ASSISTANT_APPROVAL_EXPIRED", ["not_run"])
    await page.chat.retry()
    await page.chat.wait()
    assert (page.state.steps[0].reason, page.state.error, world.started) == ("expired", None, {})
    assert world.approvals._pending == {}


@in_world
async def test_busy_is_shown_until_the_other_turn_has_ended(world):
    first, second = await two_tabs(world, *[call("slow_tool")] * 5, "Done")
    second.on_wake = lambda listener: lambda: None  # It is on another device.
    await second.open()
    await first.chat.send("Go")
    assert await second.chat.send("Me too") is False
    await asyncio.sleep(8)
    assert second.state.error.code == "ASSISTANT_CONFLICT"
    await asyncio.sleep(5)
    assert (second.state.error, second.state.messages) == (None, world.messages)


@in_world
async def test_a_tab_that_only_watches_runs_none_of_the_other_tabs_calls(world):
    first, second = await two_tabs(world, call("slow_tool"), call("quick_action"), "Done")
    await first.chat.send("Go")
    await until(lambda: world.started)
    first.network_fault = "offline"
    await asyncio.sleep(20)
    assert (second.steps, second.state.status) == (["ok", "waiting"], "waiting")
    first.network_fault = None
    await asyncio.sleep(20)
    assert (len(first.fields), second.fields, second.state.messages) == (1, {}, world.messages)


@pytest.mark.parametrize("pause", [0, 0.5, 3])
@in_world
async def test_a_message_runs_in_its_own_tab_though_another_tab_had_a_card_open(world, pause):
    first = world.open_page()
    world.script(call("gated_action"), call("slow_tool"), call("quick_action"), call("quick_action"), "Done")
    await first.say("Go")
    second = await world.open_page().open()
    await asyncio.sleep(pause)
    await second.chat.send("No, do this")
    await until(lambda: world.started)
    second.network_fault = "offline"  # So the first tab has every chance to get there first.
    await asyncio.sleep(10)
    second.network_fault = None
    await asyncio.sleep(30)
    assert (first.fields, len(second.fields), world.texts[-1]) == ({}, 2, "Done")


@pytest.mark.parametrize("is_seen", [True, False])
@pytest.mark.parametrize("step", ["quick_action", "slow_tool"])
@in_world
async def test_one_retry_is_enough_after_a_models_failure(world, step, is_seen):
    page = world.open_page()
    world.script(call(step), call("slow_tool"), ModelError("Too busy.", auto_retry=False), "Done")
    await page.chat.send("Go")
    await until(lambda: len(world.started) == 2)
    page.network_fault = None if is_seen else "offline"
    await asyncio.sleep(5)
    page.network_fault = None
    assert page.state.error.code == ("ASSISTANT_MODEL_FAILED" if is_seen else "ASSISTANT_NETWORK")
    await page.chat.retry()
    await page.chat.wait()
    assert (page.state.error, world.texts[-1]) == (None, "Done")


@in_world
async def test_a_watcher_offers_retry_once_the_tab_that_ran_a_call_is_gone(world):
    first, second = await two_tabs(world, call("slow_action"), "I cannot tell")
    await first.chat.send("Go")
    await until(lambda: world.started)
    first.close()
    await asyncio.sleep(30)
    assert (second.state.status, second.state.error.code) == ("idle", "ASSISTANT_INTERRUPTED")
    await second.chat.retry()
    await second.chat.wait()
    assert (second.steps, world.texts[-1]) == (["unknown"], "I cannot tell")


@in_world
async def test_an_idle_tab_stops_asking_and_says_nothing_of_an_outage(world):
    page, _ = await two_tabs(world)
    page.network_fault = "offline"
    await asyncio.sleep(60)
    assert page.state.error is None
    page.network_fault = None
    await asyncio.sleep(400)
    asked = len(world.requests)
    await asyncio.sleep(4000)
    assert len(world.requests) == asked


@pytest.mark.parametrize("code", ["FORBIDDEN", "INTERNAL", "UNAUTHENTICATED"])
@in_world
async def test_the_error_of_a_failed_read_goes_with_the_first_read_that_succeeds(world, code):
    async def refuse(*_):
        raise AssistantError(f"ASSISTANT_{code}", "No.")

    page, _ = await two_tabs(world)
    page.chat._backend.load_window = refuse
    await page.open()
    assert page.state.error.message == "No."
    del page.chat._backend.load_window
    await asyncio.sleep(1)
    assert page.state.error is None
