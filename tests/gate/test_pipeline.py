"""An action and a host's tool pass the same gate, so each test here runs with both."""

import json

import pytest

from pagehand.actions import ActionError, ActionRuntime, Change, Draft
from pagehand.assistant import Approval, ResumeApproval, Tool, run_agent_loop
from pagehand.gate import rules
from tests.assistant.support import Host, call, results


class FrontEnd:
    """`cards` holds what the user was asked, and `runs` the basis of each run. The user says yes, after `meanwhile`."""

    def __init__(self):
        self.cards, self.runs, self.meanwhile = [], [], lambda: None

    def run(self, args, ctx):
        self.runs.append(ctx.basis)


class AsAction(FrontEnd):
    async def take(self, asks=False, **fields):
        """Gives "ok", or why the call did not run."""
        runtime = ActionRuntime(confirm=self.confirm)
        runtime.register([{"name": "act", "run": self.run, "policy": "confirm" if asks else "auto", **fields}])
        response = await runtime.execute(name="act", args={"id": 7})
        return response.reason or response.status

    def confirm(self, request):
        card = request.to_json()
        self.cards.append([card.get(key) for key in ("prompt", "actionLabel", "preview", "undoable")])
        self.meanwhile()
        return True


class AsTool(FrontEnd):
    async def take(self, asks=False, **fields):
        host = Host().script(call("act", id=7), "Done")
        host.tools = [Tool("act", run=self.run, approval_required=asks, **fields)]
        view = await host.turn("Go")
        for approval in view.pending_approvals:
            assert Approval.from_json(json.loads(json.dumps(approval.to_json()))) == approval
            prompt = approval.prompt or approval.label or "act"
            self.cards.append([prompt, approval.action_label, approval.preview, approval.undoable])
            self.meanwhile()
            view = await host.decide(view)
        [result] = results(view.record.messages)
        return "ok" if result is None else result["reason"]


@pytest.fixture(params=[AsAction, AsTool])
def front(request):
    return request.param()


async def test_a_new_rule_holds_for_actions_and_tools(front, monkeypatch):
    assert (await front.take(), front.cards) == ("ok", [])
    usual = rules.why_ask
    monkeypatch.setattr(
        rules, "why_ask", lambda step, *facts: "effect" if step.args["id"] == 7 else usual(step, *facts)
    )
    assert (await front.take(), len(front.cards)) == ("ok", 1)


async def test_one_look_gives_the_card_and_the_basis(front):
    looks = []
    draft = Draft(
        asks=True, prompt="Refund it?", button="Refund", changes=[Change("Total", 9, 0)], undoable=False, basis={"v": 1}
    )
    assert await front.take(prepare=lambda args: looks.append(args) or draft, confirm_prompt="Not this") == "ok"
    assert front.cards == [["Refund it?", "Refund", [{"label": "Total", "before": 9, "after": 0}], False]]
    assert (looks, front.runs) == ([{"id": 7}] * 2, [{"v": 1}])


@pytest.mark.parametrize(("asks", "cards"), [(False, 0), (True, 1)])
async def test_a_draft_cannot_loosen_the_policy(front, asks, cards):
    assert await front.take(asks, prepare=lambda args: {"asks": False, "basis": 3}) == "ok"
    assert (len(front.cards), front.runs) == (cards, [3])


@pytest.mark.parametrize(
    "change", [{"prompt": "Delete 5 rows?"}, {"changes": []}, {"basis": True}, {"basis": None}, {"undoable": False}]
)
async def test_a_yes_covers_only_the_plan_that_was_shown(front, change):
    draft = {"asks": True, "prompt": "Delete 3 rows?", "changes": [{"label": "Rows", "before": 3}], "basis": 1}
    front.meanwhile = lambda: draft.update(change)
    assert (await front.take(prepare=lambda args: draft), front.runs) == ("stale", [])


@pytest.mark.parametrize("hook", ["confirm_prompt", "label"])
async def test_a_question_that_now_reads_differently_is_stale(front, hook):
    selected = ["a"]
    front.meanwhile = lambda: selected.append("b")
    assert await front.take(True, **{hook: lambda args: f"Delete {len(selected)} rows?"}) == "stale"


async def test_data_that_is_only_written_differently_is_not_stale(front):
    draft = {"asks": True, "basis": {"a": 1, "b": 2}}
    front.meanwhile = lambda: draft.update(basis={"b": 2.0, "a": 1})
    assert await front.take(prepare=lambda args: draft) == "ok"


@pytest.mark.parametrize(
    "hooks",
    [
        {"prepare": lambda args: None},
        {"prepare": lambda args: {"ask": True}},
        {"prepare": lambda args: {"asks": "no"}},
        {"prepare": lambda args: {"changes": ["Total"]}},
        {"preview": lambda args: [{"name": "Total"}]},
        {"confirm_prompt": lambda args: args["missing"]},
        {"confirm_label": lambda args: 7},
        {"label": lambda args: args["missing"]},
    ],
)
async def test_a_card_that_cannot_be_made_refuses_the_call(front, hooks):
    assert (await front.take(True, **hooks), front.cards, front.runs) == ("confirm_failed", [], [])


async def test_a_label_that_fails_is_only_left_out(front):
    assert await front.take(True, label=lambda args: args["missing"], confirm_prompt="Delete {id}?".format_map) == "ok"
    assert front.cards[0][0] == "Delete 7?"


@pytest.mark.parametrize(("reason", "outcome"), [(None, "invalid_args"), ("stale", "stale")])
async def test_prepare_can_object(front, reason, outcome):
    def look(args):
        raise ActionError("There is no such order", reason=reason)

    assert (await front.take(prepare=look), front.runs) == (outcome, [])


async def test_a_step_that_asks_where_nobody_can_answer_does_not_run():
    front, host = FrontEnd(), Host().script(call("act"), "Sorry")
    tools = [Tool("act", run=front.run, prepare=lambda args: {"asks": True})]
    record = await run_agent_loop(
        context=host.context, conversation_id="c1", input="Go", model=host.model, storage=host.storage, tools=tools
    )
    assert (results(record.messages)[0]["reason"], front.runs) == ("no_handler", [])


async def test_an_edit_makes_a_new_plan_that_asks_even_if_the_call_would_not():
    front, host = FrontEnd(), Host().script(call("act", id=7), "Done")
    look = lambda args: {"asks": args["id"] == 7, "basis": args["id"]}  # noqa: E731
    host.tools = [Tool("act", run=front.run, approval_required=False, prepare=look)]
    [first] = (await host.turn("Go")).pending_approvals
    edited = await host.turn(resume_approval=ResumeApproval(first.id, "edit", arguments={"id": 8}))
    heard = [(event.type, event.data.get("arguments")) for event in host.events if event.type.startswith("approval_")]
    assert heard == [("approval_required", None), ("approval_edited", {"id": 8}), ("approval_required", None)]
    assert front.runs == []
    await host.decide(edited)
    assert front.runs == [8]


async def test_a_step_that_ran_unasked_so_far_is_looked_at_again_after_its_claim():
    front, draft = FrontEnd(), {"asks": False}
    runtime = ActionRuntime(confirm=lambda request: True)
    runtime.register([{"name": "act", "run": front.run, "prepare": lambda args: draft}])
    response = await runtime.execute(name="act", before_run=lambda: draft.update(asks=True) or True)
    assert (response.reason, front.runs) == ("stale", [])
