"""What an action can ask of its context: to wait for a name, to see its view go, and to be settled by the next page."""

import asyncio

import pytest

from pagehand._shared.platform import platform
from pagehand.actions import ActionRuntime


def named(name, run=lambda *_: None, **fields):
    return [{"name": name, "run": run, **fields}]


async def test_waiting_for_a_name():
    runtime = ActionRuntime()
    waits = [asyncio.create_task(runtime.wait_for(name)) for name in ("save", "save", "never")]
    assert await runtime.wait_for("save", timeout_ms=1) is False
    runtime.register(named("save"))
    assert await asyncio.gather(*waits[:2], runtime.wait_for("save", timeout_ms=0)) == [True] * 3
    assert not waits[2].done()
    runtime.dispose()
    assert [await waits[2], await runtime.wait_for("save")] == [False, False]


@pytest.mark.parametrize(("ending", "expected"), [("register", ("ok", None)), ("stop", ("declined", "stopped"))])
async def test_an_action_waits_for_a_name_until_it_is_stopped(ending, expected):
    runtime = ActionRuntime()

    async def run(args, ctx):
        end = runtime.stop if ending == "stop" else lambda: runtime.register(named("save"))
        asyncio.get_running_loop().call_soon(end)
        assert await ctx.wait_for("save")

    runtime.register(named("open", run))
    response = await runtime.execute(name="open")
    assert (response.status, response.reason) == expected


@pytest.mark.parametrize(
    ("then", "reason", "logged"),
    [
        (lambda ctx: ctx.view_signal.raise_if_aborted(), "gone", 0),
        (lambda ctx: ctx.no_such_row, "gone", 1),
        (id, None, 0),
    ],
    ids=["heeds its view", "trips over it", "leaves it on purpose"],
)
async def test_a_view_goes_while_its_action_runs(then, reason, logged, caplog):
    runtime = ActionRuntime()

    async def run(args, ctx):
        assert not ctx.view_signal.aborted
        dispose()
        await ctx.signal.sleep(0)
        then(ctx)

    dispose = runtime.register(named("act", run))
    response = await runtime.execute(name="act")
    assert (response.ok, response.reason, len(caplog.records)) == (reason is None, reason, logged)
    assert response.ok or "was closed while it was running" in response.message


async def test_a_result_is_held_back_while_the_page_is_being_left(monkeypatch):
    order, leaving = [], [True, True, False]
    monkeypatch.setattr(platform, "navigation_under_way", lambda: leaving.pop(0))

    def run(args, ctx):
        ctx.settle_on_next_page()
        ctx.settle_on_next_page()
        order.append("clicked")
        return "stayed"

    runtime = ActionRuntime()
    runtime.register(named("act", run))
    response = await runtime.execute(name="act", on_page_may_end=lambda: order.append("told"))
    assert (response.result, order, leaving) == ("stayed", ["told", "clicked"], [])
    # With nobody to settle it on the next page, the sooner the response leaves this one the better.
    assert (await runtime.execute(name="act")).result == "stayed"
