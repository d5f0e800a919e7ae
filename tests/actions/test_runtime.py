"""The runtime on CPython: what is particular to Python hosts. tests/e2e covers the shared behaviour in a page."""

import asyncio
import sys

import pytest
from hypothesis import given, strategies as st

from pagehand import AbortController
from pagehand.actions import Action, ActionError, ActionRuntime, Change


def runtime_with(run, runtime_options=None, **fields):
    runtime = ActionRuntime(**runtime_options or {})
    runtime.register([Action(name="act", run=run, **fields)])
    return runtime


def test_browser_package_says_that_it_needs_a_page():
    with pytest.raises(ImportError, match="needs a page"):
        __import__("pagehand.browser")


@pytest.mark.parametrize("value", [False, 0, "", [], None])
async def test_falsy_results_are_results(value):
    response = await runtime_with(lambda *_: value).execute(name="act")
    assert response.to_json() == {"ok": True, "status": "ok", "action": "act", "result": value}
    assert type(response.result) is type(value)


@pytest.mark.parametrize("value", [float("nan"), {1, 2}, b"x", 2**53, object()], ids=lambda v: type(v).__name__)
async def test_unsendable_results(value):
    response = await runtime_with(lambda *_: value).execute(name="act")
    assert (response.status, response.reason, response.ran) == ("failed", "bad_result", True)


async def test_errors_carry_their_message_and_reason_but_no_traceback():
    def run(args, ctx):
        raise ActionError("No such row", reason="not_found")

    response = await runtime_with(run).execute(name="act")
    assert (response.status, response.reason, response.detail) == ("failed", "not_found", "No such row")
    assert "Traceback" not in response.message


async def exits_later(*_):
    sys.exit(3)


async def cancels_itself(*_):
    raise asyncio.CancelledError


async def times_out_inside(*_):
    raise TimeoutError("the database was slow")


@pytest.mark.parametrize("run", [lambda *_: sys.exit(3), exits_later, cancels_itself, times_out_inside])
async def test_unusual_exceptions_are_failures(run):
    assert (await runtime_with(run).execute(name="act")).status == "failed"


async def test_deadline_does_not_wait_for_the_task_to_unwind():
    release, seen = asyncio.Event(), []

    async def run(args, ctx):
        try:
            await asyncio.Event().wait()
        finally:
            seen.append(ctx.signal.reason)
            await release.wait()

    response = await runtime_with(run, timeout_ms=5).execute(name="act")
    await asyncio.sleep(0)
    assert (response.status, response.ran, seen) == ("timeout", True, ["timeout"])
    release.set()


async def test_signal_sleep_honours_a_stop():
    controller, started = AbortController(), asyncio.Event()

    async def run(args, ctx):
        started.set()
        await ctx.signal.sleep(1000)

    call = asyncio.create_task(runtime_with(run).execute(name="act", signal=controller.signal))
    await started.wait()
    controller.abort()
    response = await call
    assert (response.status, response.reason, response.ran) == ("declined", "stopped", True)


async def test_cancelling_the_caller_still_answers_repeats_and_the_audit():
    audit, started = [], asyncio.Event()

    async def run(args, ctx):
        started.set()
        await asyncio.Event().wait()

    runtime = runtime_with(run, {"on_audit": audit.append})
    first, repeat = (asyncio.create_task(runtime.execute(call_id="c", name="act")) for _ in range(2))
    await started.wait()
    first.cancel()
    response = await repeat
    assert first.cancelled()
    assert (response.reason, response.ran, response.replayed) == ("stopped", True, True)
    assert [event.replayed for event in audit] == [False, True]


async def test_confirm_request_carries_a_preview():
    requests = []
    runtime = runtime_with(
        lambda *_: "done",
        {"confirm": lambda request: requests.append(request) or True},
        policy="confirm",
        preview=lambda args: [Change("Name", "a", args["to"])],
    )
    assert (await runtime.execute(name="act", args={"to": "b"})).result == "done"
    assert requests[0].preview == [Change("Name", "a", "b")]


async def test_raising_observers_are_logged_and_change_nothing(caplog):
    def boom(_):
        raise RuntimeError("observer")

    runtime = runtime_with(lambda *_: 1, {"on_step": boom, "on_audit": boom}, label=boom)
    assert (await runtime.execute(name="act")).result == 1
    assert len(caplog.records) == 3


async def test_revision_that_cannot_be_read_holds_calls_back(caplog):
    runtime = ActionRuntime()
    runtime.register([{"name": "act", "run": lambda *_: 1}], {"title": "T", "revision": lambda: 1 / 0})
    runtime.manifest()
    assert (await runtime.execute(name="act")).reason == "stale"
    assert "revision" in caplog.text


@pytest.mark.parametrize("dispose_first", [True, False])
@pytest.mark.parametrize(("rows", "reason"), [(["a"], None), (["a", "b"], "stale")])
async def test_a_view_that_registers_again_keeps_its_stale_check(dispose_first, rows, reason):
    runtime = ActionRuntime()

    def mount(shown):
        return runtime.register([{"name": "act", "run": lambda *_: 1}], {"title": "T", "revision": lambda: shown})

    dispose = mount(["a"])
    runtime.manifest()
    if dispose_first:
        dispose()
    dispose_new = mount(rows)
    dispose()
    assert (await runtime.execute(name="act")).reason == reason

    dispose_new()
    runtime.manifest()
    mount(["another view, which the model has not been told of"])
    assert (await runtime.execute(name="act")).ok


@pytest.mark.parametrize(("ending", "status"), [("result", "ok"), ("cancel", "failed"), (None, "timeout")])
async def test_an_action_may_give_a_plain_future(ending, status):
    runtime, loop = ActionRuntime(), asyncio.get_running_loop()
    future = loop.create_future()
    runtime.register([{"name": "act", "run": lambda *_: future, "timeout_ms": 30_000 if ending else 1}])
    if ending:
        loop.call_soon(future.cancel if ending == "cancel" else lambda: future.set_result(1))
    assert (await runtime.execute(name="act")).status == status


async def test_cancelling_the_caller_of_a_plain_future_is_passed_on():
    runtime, future = ActionRuntime(), asyncio.get_running_loop().create_future()
    runtime.register([{"name": "act", "run": lambda *_: future}])
    caller = asyncio.create_task(runtime.execute(name="act"))
    await asyncio.sleep(0)
    caller.cancel()
    await asyncio.wait([caller])
    assert (caller.cancelled(), future.cancelled()) == (True, True)


STEPS = st.lists(
    st.sampled_from(["call 0", "call 1", "call 2", "yes", "no", "stop", "turn", "remount", "tick"]), max_size=25
)


@given(STEPS)
def test_no_interleaving_runs_a_call_twice_or_without_a_yes(steps):
    async def scenario():
        runs, open_questions, approved, audit, calls = [], [], set(), [], []

        def confirm(request):
            open_questions.append((request.call_id, answer := asyncio.get_running_loop().create_future()))
            return answer

        runtime = ActionRuntime(confirm=confirm, on_audit=audit.append)
        gated = Action(name="act", policy="confirm", run=lambda args, ctx: runs.append(ctx.call_id))
        dispose = runtime.register([gated])
        for step in steps:
            if step.startswith("call"):
                calls.append(asyncio.create_task(runtime.execute(call_id=step, name="act")))
            elif step in ("yes", "no") and open_questions:
                call_id, answer = open_questions.pop(0)
                if not answer.done():
                    answer.set_result(step == "yes")
                    approved.update([call_id] if step == "yes" else [])
            elif step == "remount":
                dispose()
                dispose = runtime.register([gated])
            else:
                {"stop": runtime.stop, "turn": runtime.end_turn}.get(step, int)()
            await asyncio.sleep(0)
        runtime.stop()
        responses = await asyncio.gather(*calls)
        assert len(runs) == len(set(runs)) == sum(r.ok and not r.replayed for r in responses)
        assert set(runs) <= approved
        assert len(audit) == len(calls)

    asyncio.run(scenario())
