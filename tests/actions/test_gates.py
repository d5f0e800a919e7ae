"""Policy functions, objections from a preview, and which time counts towards which deadline."""

import asyncio
import time

import pytest

from pagehand.actions import ActionError, ActionRuntime
from pagehand.actions.calls import step
from pagehand.gate import deadlines


def runtime_with(run=lambda *_: "ran", **fields):
    """Gives a runtime that approves everything, and the list of the questions that it was asked."""
    questions = []
    runtime = ActionRuntime(confirm=lambda request: questions.append(request) or True)
    runtime.register([{"name": "act", "run": run, **fields}])
    return runtime, questions


def raising(error):
    def hook(*_):
        raise error

    return hook


@pytest.mark.parametrize("give", [lambda value: value, lambda value: asyncio.sleep(0, value)], ids=["sync", "async"])
@pytest.mark.parametrize("verdict", ["auto", "confirm", "Auto", None, False, True])
async def test_anything_but_auto_from_a_policy_asks(give, verdict):
    runtime, questions = runtime_with(policy=lambda args: give(args.pop("verdict")), confirm_prompt="Sure?")
    assert (await runtime.execute(name="act", args={"verdict": verdict})).ok
    assert [question.args for question in questions] == ([] if verdict == "auto" else [{"verdict": verdict}])


@pytest.mark.parametrize("policy", [raising(KeyError("row")), lambda args: asyncio.Event().wait()])
async def test_a_policy_that_fails_or_overruns_asks(policy, caplog):
    runtime, questions = runtime_with(policy=policy, timeout_ms=5)
    assert (await runtime.execute(name="act")).ok
    assert len(questions) == 1
    assert "The policy of act failed" in caplog.text


async def test_a_call_that_needs_a_question_by_the_time_it_is_claimed_does_not_run():
    verdicts = ["auto"]
    runtime, _ = runtime_with(policy=lambda args: verdicts[-1])
    response = await runtime.execute(name="act", before_run=lambda: verdicts.append("confirm") or True)
    assert (response.reason, response.ran) == ("stale", False)


@pytest.mark.parametrize("hook", ["preview", "confirm_prompt", "confirm_label", "label"])
@pytest.mark.parametrize(
    ("reason", "status"), [(None, "invalid_args"), ("hidden", "invalid_args"), ("stale", "declined")]
)
async def test_an_objection_before_the_question_reaches_the_model(hook, reason, status, caplog):
    objection = raising(ActionError("Row 9 is not on this page", reason=reason))
    runtime, questions = runtime_with(policy="confirm", **{hook: objection})
    response = await runtime.execute(name="act")
    assert (response.status, response.reason, response.ran, questions, caplog.text) == (status, reason, False, [], "")
    assert "Row 9 is not on this page" in response.message


@pytest.mark.parametrize("hook", ["run", "preview"])
async def test_a_reason_is_cut_to_what_a_server_will_save(hook):
    runtime, _ = runtime_with(policy="confirm", **{hook: raising(ActionError("No", reason="\ud800" + "x" * 5000))})
    assert (await runtime.execute(name="act")).reason == "\ufffd" + "x" * 1998 + "…"


async def test_a_claim_has_its_own_deadline(monkeypatch):
    runtime, _ = runtime_with(timeout_ms=1)
    assert (await runtime.execute(name="act", before_run=lambda: asyncio.sleep(0.05, True))).result == "ran"
    monkeypatch.setattr(step, "BEFORE_RUN_SECONDS", 0.01)
    assert (await runtime.execute(name="act", before_run=asyncio.Event().wait)).reason == "not_claimed"


@pytest.mark.parametrize(
    ("then", "status"), [(lambda: asyncio.sleep(0.001), "ok"), (lambda: asyncio.Future(), "timeout")]
)
async def test_an_action_that_blocks_past_its_deadline_gets_time_to_finish(then, status):
    async def run(args, ctx):
        time.sleep(0.2 + 2 * deadlines.BLOCKED_SECONDS)  # noqa: ASYNC251
        await then()

    runtime, _ = runtime_with(run, timeout_ms=200)
    assert (await runtime.execute(name="act")).status == status


async def test_a_stale_refusal_tells_the_model_so_its_next_call_runs():
    page, runtime = {"text": "Hello"}, ActionRuntime()
    runtime.register([{"name": "act", "run": lambda *_: None}], {"title": "Draft", "revision": lambda: page})
    runtime.manifest()
    page["text"] = "Hello, you"
    assert [(await runtime.execute(name="act")).status for _ in range(2)] == ["declined", "ok"]
