"""What the user edits while the model thinks, or while a card is open, is not overwritten."""

import pytest

from tests.assistant.support import call
from tests.assistant.tab import fill


def outcomes(tab):
    return [step.reason or step.status for step in tab.state.steps]


async def test_an_edit_to_any_row_of_the_card_makes_the_yes_stale_and_grants_nothing(host, tab):
    audit = []
    tab.runtime.observe(on_audit=audit.append)
    host.script([fill("a"), fill("b")], fill("b"))
    await tab.say("Fill")
    tab.fields["b"] = "mine"
    await tab.decide()
    assert (outcomes(tab), tab.fields) == (["stale", "skipped", "waiting"], {"b": "mine"})
    assert [event.reason for event in audit] == ["stale"]


@pytest.mark.parametrize(
    ("first", "decision"),
    [(call("pay"), "reject"), (call("pay"), "approve"), (call("delete_note", id=1), "approve")],
    ids=["a declined action", "another view's action", "an approved tool"],
)
async def test_an_edit_stays_noticed_for_the_whole_reply(host, tab, first, decision):
    tab.runtime.register([{"name": "pay", "policy": "confirm", "run": lambda args, ctx: "paid"}])
    tab.release.set()
    host.script([first, call("job")], call("job"), "Done")
    await tab.say("Go")
    tab.revision += 1
    await tab.decide(decision)
    assert (outcomes(tab)[1:], tab.ran) == (["stale", "ok"], ["job"])
