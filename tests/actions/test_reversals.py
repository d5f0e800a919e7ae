"""A reversal that is recorded as a call."""

import pytest

from pagehand.actions import ActionRuntime, ReversalCall, action


class Form:
    def __init__(self):
        self.name, self.audit, self.stored = "old", [], []
        self.runtime = ActionRuntime(on_audit=self.audit.append)

        @action
        def rename(to: str, ctx):
            ctx.undo_with("restore", {"to": self.name}, expect=to)
            self.name = to

        @action(reversal_only=True, current_state=lambda args: self.name, policy="confirm")
        def restore(to: str, ctx):
            self.name = to
            ctx.on_undo(print)

        self.dispose = self.runtime.register([rename, restore])

    async def rename(self, **options):
        return await self.runtime.execute(call_id="c1", name="rename", args={"to": "new"}, **options)


async def test_a_name_that_is_only_for_reversals_is_neither_listed_nor_run_by_a_call():
    form = Form()
    assert [each["name"] for each in form.runtime.manifest()] == ["rename"]
    assert (await form.runtime.execute(name="restore", args={"to": "x"})).status == "unsupported"
    assert (await form.runtime.preview(name="restore", args={"to": "x"}), form.name) == (None, "old")


async def test_with_nobody_to_store_it_the_runtimes_own_undo_runs_it_once():
    form = Form()
    await form.rename()
    form.name = "mine"
    assert ((await form.runtime.undo()).reason, form.name) == ("edited", "mine")
    form.name = "new"
    assert ((await form.runtime.undo()).undone, form.name) == (["c1"], "old")
    assert (await form.runtime.undo()).reason == "nothing"


async def test_a_stored_reversal_runs_in_another_runtime_and_is_audited():
    first, second = Form(), Form()
    await first.rename(on_reversal=first.stored.append)
    assert first.runtime.undoable() == []
    second.name = "new"
    result = await second.runtime.reverse("c1", ReversalCall.from_json(first.stored[0].to_json()))
    assert (result.undone, second.name, second.runtime.undoable()) == (["c1"], "old", [])
    assert [(each.call_id, each.action, each.status, each.ran) for each in second.audit] == [
        ("c1", "restore", "undone", True)
    ]


@pytest.mark.parametrize(
    ("reversal", "before_run", "reason"),
    [
        (ReversalCall("restore", {"to": "x"}, "other"), None, "edited"),
        (ReversalCall("restore", {"to": "x"}), None, "edited"),
        (ReversalCall("restore", {"to": 1}, "old"), None, "failed"),
        (ReversalCall("rename", {"to": "x"}, "old"), None, "failed"),
        (ReversalCall("missing", {}), None, "gone"),
        (ReversalCall("restore", {"to": "x"}, "old"), lambda form: False, "nothing"),
        (ReversalCall("restore", {"to": "x"}, "old"), lambda form: form.dispose() or True, "gone"),
        (ReversalCall("restore", {"to": "x"}, "old"), lambda form: setattr(form, "name", "mine") or True, "edited"),
    ],
)
async def test_each_gate_halts_a_reversal(reversal, before_run, reason):
    form = Form()
    result = await form.runtime.reverse("c1", reversal, before_run=before_run and (lambda: before_run(form)))
    assert (result.reason, form.name != "x") == (reason, True)
    assert [(each.status, each.reason, each.ran) for each in form.audit] == [("undo_failed", reason, False)]


@pytest.mark.parametrize(
    ("name", "args", "named"),
    [("no name", {}, "needs a name"), ("a", [], "must be an object"), ("a", {"x": "y" * 100_001}, "100,000 bytes")],
)
async def test_a_reversal_that_could_not_be_stored_fails_where_it_is_recorded(name, args, named):
    runtime = ActionRuntime()
    runtime.register([{"name": "act", "run": lambda _, ctx: ctx.undo_with(name, args)}])
    assert named in (await runtime.execute(name="act")).detail
