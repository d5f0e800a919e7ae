"""What a turn does when a tool, the store or its own process fails."""

import argparse
import asyncio

import pytest

from pagehand._shared.abort import Aborted, DeadlinePassed
from pagehand.actions import ActionError
from pagehand.assistant import Tool
from tests.assistant.client.world import Server, in_world
from tests.assistant.support import call, results, until


class Unprintable(Exception):
    def __str__(self):
        raise RuntimeError


class Undumpable:
    def model_dump(self, mode):
        raise SystemExit


ERRORS = [SystemExit(2), KeyboardInterrupt(), asyncio.CancelledError(), Aborted(), DeadlinePassed(), Unprintable()]


def raising(error, is_async):
    def plain(*_):
        raise error

    async def coroutine(*_):
        await asyncio.sleep(0)
        raise error

    return coroutine if is_async else plain


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("error", ERRORS, ids=lambda error: type(error).__name__)
async def test_whatever_a_tool_or_its_preview_raises_is_the_calls_answer(host, error, is_async):
    tools = [
        Tool("runs", approval_required=False, run=raising(error, is_async), label=raising(error, False)),
        Tool("previews", run=print, preview=raising(error, is_async)),
    ]
    view = await host.script([call("runs"), call("previews")], "Sorry").turn("Go", tools=tools)
    assert (view.status, await host.statuses()) == ("completed", ["failed", "not_run"])


async def test_argparse_in_a_tool_and_a_result_that_cannot_be_read(host):
    tools = [
        Tool("parses", approval_required=False, run=lambda *_: argparse.ArgumentParser().parse_args(["--no"])),
        Tool("returns", approval_required=False, run=lambda *_: Undumpable()),
    ]
    view = await host.script([call("parses")], [call("returns")], "Sorry").turn("Go", tools=tools)
    first, second = results(view.record.messages)
    assert (first["reason"], second["reason"]) == ("error", "bad_result")


async def test_a_preview_can_tell_the_model_what_to_correct(host):
    tool = Tool("edit", run=print, preview=raising(ActionError("There is no row 9."), False))
    [answer] = results((await host.script(call("edit"), "Sorry").turn("Go", tools=[tool])).record.messages)
    assert (answer["reason"], answer["message"]) == (
        "invalid_args",
        "edit did not run: There is no row 9. Correct this and call it again.",
    )


async def store_fails_while_a_tool_runs(world, fault, seconds):
    page = world.open_page()
    world.script(call("slow_tool"), "Done")
    await page.chat.send("Go")
    await until(lambda: world.started)
    world.store_fault = fault
    await asyncio.sleep(seconds)
    world.store_fault = None
    await asyncio.sleep(20)
    return page


@pytest.mark.parametrize("fault", ["away", "deaf"])
@in_world
async def test_a_turn_outlasts_a_store_that_fails_for_less_than_its_lease(world, fault):
    page = await store_fails_while_a_tool_runs(world, fault, 6)
    assert (world.outcomes, world.texts, page.state.error) == (["ok"], ["Go", "Done"], None)


@in_world
async def test_a_result_is_stored_even_after_the_lease_has_lapsed(world):
    page = await store_fails_while_a_tool_runs(world, "away", 100)
    assert (page.steps, page.state.error.code) == (["ok"], "ASSISTANT_INTERRUPTED")
    await page.chat.retry()
    await page.chat.wait()
    assert (world.texts, world.violations) == (["Go", "Done"], [])


@in_world
async def test_a_tool_that_finishes_after_another_worker_stopped_its_turn_keeps_its_result(world):
    page = world.open_page()
    world.script([call("slow_tool"), call("quick_tool")])
    await page.chat.send("Go")
    await until(lambda: world.started)
    world.server = Server(world)
    await world.open_page().chat._backend.stop("c1")
    assert world.outcomes == ["unknown", "not_run"]
    await asyncio.sleep(10)
    assert world.outcomes == page.steps == ["ok", "not_run"]


@in_world
async def test_streamed_text_outlives_its_worker(world):
    async def reply(request):
        request.on_delta("Half")
        await asyncio.sleep(100)

    page = world.open_page()
    world.script(reply, "Whole")
    await page.chat.send("Go")
    await asyncio.sleep(7)
    world.restart_server()
    await page.chat.wait()
    assert (page.state.draft, page.state.error.code) == ("Half", "ASSISTANT_INTERRUPTED")
    await page.chat.retry()
    await page.chat.wait()
    assert world.texts == ["Go", "Half", "Whole"]
