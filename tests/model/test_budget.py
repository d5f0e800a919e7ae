import asyncio
import json

import pytest
from hypothesis import given, settings, strategies as st

from pagehand.model import (
    AbortController,
    ModelCall,
    TextBlock,
    TokenUsage,
    ToolTurn,
    UserMessage,
    anthropic_usage,
    chat_completions_usage,
    remaining_budget,
    reserve_request,
    responses_usage,
    restore_root_budget,
    settle_request,
)
from tests.model.harness import KEY, ask, new_budget, take_turn

SAVED = {"maxRequests": 3, "maxOutputTokens": 100, "requests": 1, "outputTokens": 40}
NOT_COUNTS = [-1, 1.5, True, "3", None, 2**53, float("nan"), float("inf")]


@pytest.mark.parametrize("bad", [0, *NOT_COUNTS])
def test_a_bad_limit_raises_and_a_bad_reservation_changes_nothing(bad):
    with pytest.raises(ValueError, match="max_requests"):
        new_budget(max_requests=bad)
    with pytest.raises(ValueError, match="max_output_tokens"):
        new_budget(max_output_tokens=bad)
    budget = restore_root_budget(SAVED)
    assert reserve_request(budget, bad) is None
    assert budget.to_json() == SAVED


def test_restoring_keeps_spending_and_drops_extras():
    budget = restore_root_budget({**SAVED, "requests": 9.0, "note": "x"})
    assert json.dumps(budget.to_json()) == json.dumps({**SAVED, "requests": 9})
    assert remaining_budget(budget) == (0, 60)
    assert reserve_request(budget, 1) is None


@pytest.mark.parametrize("value", [None, [], "{}", {}, *({**SAVED, "outputTokens": bad} for bad in NOT_COUNTS)])
def test_anything_else_does_not_restore(value):
    assert restore_root_budget(value) is None


@pytest.mark.parametrize(("reported", "charged"), [(10, 10), (0, 0), (500, 60), *((bad, 60) for bad in NOT_COUNTS)])
def test_a_grant_is_what_remains_and_settles_once(reported, charged):
    budget = restore_root_budget(SAVED)
    grant = reserve_request(budget, 80)
    assert (grant.max_output_tokens, budget.output_tokens) == (60, 100)
    settle_request(budget, grant, reported)
    settle_request(budget, grant, 0)
    assert (budget.requests, budget.output_tokens) == (2, 40 + charged)


def test_a_grant_cannot_refund_another_budget():
    with pytest.raises(ValueError, match="another budget"):
        settle_request(new_budget(), reserve_request(new_budget(), 5), 0)


def test_usage_readers():
    counts = {"input_tokens": 5, "output_tokens": 2}
    assert chat_completions_usage({"usage": {"prompt_tokens": 5, "completion_tokens": 2.0}}) == TokenUsage(5, 2)
    assert responses_usage({"response": {"usage": counts}}) == TokenUsage(5, 2)
    cached = {"cache_creation_input_tokens": 10, "cache_read_input_tokens": 100}
    assert anthropic_usage(counts | cached) == TokenUsage(115, 2)
    for bad in NOT_COUNTS:
        assert anthropic_usage({**counts, "cache_read_input_tokens": bad}) == TokenUsage(5, 2)
        assert anthropic_usage({**counts, **cached, "input_tokens": bad}) is None
        assert chat_completions_usage({"usage": {"prompt_tokens": 5, "completion_tokens": bad}}) is None
        assert responses_usage({"response": bad}) is None


PROMPT, ANSWER = "the private question", "the private answer"
PICK = st.integers(0, 7)
STEPS = st.one_of(
    st.tuples(st.just("start"), st.sampled_from([ask, take_turn]), st.integers(1, 60)),
    st.tuples(st.just("write"), PICK, st.integers(1, 60)),
    st.tuples(st.sampled_from(["finish", "fail"]), PICK, st.sampled_from(["true", "none", "negative", "inflated"])),
    st.tuples(st.sampled_from(["abort", "cancel-task", "restore"]), PICK, st.none()),
)


class Job:
    """A request to a provider that writes as much as it is told to, up to its grant."""

    def __init__(self, run, tokens, budget, receipts):
        self.call, self.written = None, 0
        self.controller, self.ending = AbortController(), asyncio.get_running_loop().create_future()
        options = {"prepare_input": lambda: json.dumps({"messages": [PROMPT]})} if run is ask else {}
        options |= {"messages": [UserMessage(PROMPT)], "system": PROMPT, "on_receipt": receipts.append}
        self.task = asyncio.create_task(
            run(self.transport, max_output_tokens=tokens, budget=budget, signal=self.controller.signal, **options)
        )

    async def transport(self, call):
        self.call = call
        ending, report = await self.ending
        counts = {"true": self.written, "negative": -5, "inflated": 10**6}
        if report in counts:
            call.on_token_usage(TokenUsage(3, counts[report]))
        if ending == "fail":
            raise RuntimeError(f"{KEY} may not ask {PROMPT}")
        if isinstance(call, ModelCall):
            call.on_finish_reason(ANSWER)
            call.on_output_format(KEY)
            call.on_complete(ANSWER)
        return ToolTurn([TextBlock(ANSWER)], "end_turn", served_model=ANSWER)

    def write(self, tokens):
        if self.call and not self.ending.done():
            self.written = min(self.written + tokens, self.call.max_output_tokens)
            (self.call.on_chunk if isinstance(self.call, ModelCall) else self.call.on_text)(ANSWER)


@settings(max_examples=100)
@given(st.integers(1, 8), st.integers(1, 150), st.lists(STEPS, min_size=10, max_size=40))
def test_no_mix_of_requests_overspends_and_no_receipt_leaks(max_requests, max_tokens, steps):
    async def play():
        budget, jobs, receipts = new_budget(max_requests, max_tokens), [], []
        for action, subject, detail in steps:
            running = [job for job in jobs if not job.task.done()]
            job = running[subject % len(running)] if running and action != "start" else None
            if action == "start":
                jobs.append(Job(subject, detail, budget, receipts))
            elif action == "restore":  # As after a reload, with earlier requests still running at the provider.
                budget = restore_root_budget(json.loads(json.dumps(budget.to_json())))
            elif job and action == "write":
                job.write(detail)
            elif job and action == "abort":
                job.controller.abort(KEY)
            elif job and action == "cancel-task":
                job.task.cancel()
            elif job:
                job.ending.set_result((action, detail))
            for _ in range(6):
                await asyncio.sleep(0)
            sent = [job for job in jobs if job.call]
            could_write = [job.written if job.task.done() else job.call.max_output_tokens for job in sent]
            assert len(sent) == budget.requests <= max_requests
            assert sum(could_write) <= budget.output_tokens <= max_tokens
        for job in jobs:
            job.controller.abort()
        await asyncio.gather(*(job.task for job in jobs), return_exceptions=True)
        assert len({receipt.id for receipt in receipts}) == len(receipts) == budget.requests
        logged = json.dumps([receipt.to_json() for receipt in receipts]) + repr(receipts)
        assert not [secret for secret in (PROMPT, ANSWER, KEY) if secret in logged]

    asyncio.run(play())
