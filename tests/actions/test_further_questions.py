"""The questions that an action puts while it runs."""

import asyncio

import pytest

from pagehand.actions import ActionError, ActionRuntime, Change, Draft


def runtime_with(run, confirm, **fields):
    runtime = ActionRuntime(confirm=confirm)
    runtime.register([{"name": "act", "run": run, **fields}])
    return runtime


async def send_or_give_up(args, ctx):
    if not await ctx.ask(Draft(prompt="Send it?", changes=[Change("Row", 1, 2)], undoable=False), **args):
        raise ActionError("It was not sent", reason="declined")


@pytest.mark.parametrize(
    ("confirm", "expected"),
    [
        (lambda _: True, ("ok", None)),
        (lambda _: "yes", ("declined", "user")),
        (None, ("declined", "no_handler")),
        (lambda _: 1 / 0, ("declined", "confirm_failed")),
    ],
)
async def test_only_a_yes_lets_the_action_go_on(confirm, expected):
    response = await runtime_with(send_or_give_up, confirm).execute(name="act")
    assert (response.status, response.reason, response.ran) == (*expected, True)


async def test_the_deadline_stands_still_while_the_user_thinks_and_then_runs_on():
    answers = []

    async def think(request):
        await asyncio.sleep(0.15)
        return (request.prompt, request.preview, request.running) == ("Send it?", [Change("Row", 1, 2)], True)

    async def run(args, ctx):
        answers.append(await send_or_give_up(args, ctx))
        await asyncio.Event().wait()

    response = await runtime_with(run, think, timeout_ms=100).execute(name="act")
    assert (answers, response.status) == ([None], "timeout")


@pytest.mark.parametrize("ending", ["stop", "return"])
async def test_a_question_is_taken_down_when_its_call_ends(ending):
    asked, left_open = asyncio.Queue(), []

    def confirm(request):
        asked.put_nowait(request)
        return asyncio.Event().wait()

    async def run(args, ctx):
        left_open.append(asyncio.ensure_future(ctx.ask({"prompt": "Sure?"})))
        left_open.append(await asked.get())
        if ending == "stop":
            runtime.stop()
            await left_open[0]

    runtime = runtime_with(run, confirm)
    response = await runtime.execute(name="act")
    assert left_open[1].signal.aborted
    assert response.reason == "stopped" if ending == "stop" else await left_open[0] is False


async def test_a_topic_that_comes_up_again_can_be_allowed_for_the_turn():
    scopes = []
    runtime = runtime_with(send_or_give_up, lambda request: scopes.append(request.scope) or True)
    for topic in "aaaab":
        assert (await runtime.execute(name="act", args={"topic": topic})).ok
    await runtime.execute(name="act", args={"topic": "a"}, grants=False)
    runtime.end_turn()
    await runtime.execute(name="act", args={"topic": "a"})
    assert scopes == ["call", "turn", "call", "call", "call"]
