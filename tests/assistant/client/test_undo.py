"""The controller undoes the steps that it lists, and no others."""

import pytest

from pagehand.assistant import ModelError
from tests.assistant.support import call
from tests.assistant.tab import Flaky, fill


def marker(tab, name):
    def run(args, ctx):
        tab.fields[name] = "set"
        ctx.on_undo(lambda: tab.fields.pop(name))

    return tab.runtime.register([{"name": name, "run": run}])


async def undo_what_is_listed(tab):
    listed = [step.id for step in tab.state.undoable_steps]
    await tab.chat.undo()
    assert (tab.state.last_undo.to_json(), tab.state.error) == ({"ok": True, "undone": listed[::-1]}, None)


async def test_undo_reverses_the_turn_and_tells_the_model(host, tab, new_tab):
    host.script([fill("a"), fill("b")], "Done", "I see")
    await tab.say("Fill")
    assert not tab.state.can_undo
    await tab.decide()
    await tab.chat.new_conversation()
    assert not tab.state.can_undo
    await tab.open()
    await tab.chat.undo()
    assert (tab.fields, tab.state.last_undo.ok, tab.state.can_undo, tab.state.error) == ({}, True, False, None)
    assert (await new_tab().open()).steps == ["undone", "undone"]
    await tab.say("And now?")
    assert "undid" in host.model.requests[-1].messages[-2].content


async def test_a_turn_that_was_retried_is_undone_whole(host, tab):
    marker(tab, "one"), marker(tab, "two")
    host.script(call("one"), ModelError("Too busy.", retryable=False), call("two"), "Done")
    await tab.say("Go")
    await tab.chat.retry()
    await tab.chat.wait()
    await undo_what_is_listed(tab)
    assert tab.fields == {}


async def test_another_callers_step_in_the_same_turn_is_left_alone(host, tab):
    marker(tab, "theirs")
    host.script(fill("a"), "Done")
    await tab.say("Go")
    await tab.runtime.execute(name="theirs")
    await tab.decide()
    await undo_what_is_listed(tab)
    assert tab.fields == {"theirs": "set"}


async def test_a_step_that_was_edited_can_be_skipped(host, tab):
    marker(tab, "one")
    tab.runtime.register([{"name": "edited", "run": lambda args, ctx: ctx.on_undo(list, is_current=lambda: False)}])
    host.script(call("one"), call("edited"), "Done")
    await tab.say("Go")
    await tab.chat.undo()
    assert (tab.state.last_undo.reason, tab.state.can_skip_undo) == ("edited", True)
    await tab.chat.skip_undo()
    assert (tab.fields, tab.steps, tab.state.can_undo) == ({}, ["undone", "ok"], False)


async def test_a_closed_views_steps_do_not_stand_in_the_way(host, tab):
    _, close_view = marker(tab, "kept"), marker(tab, "closed")
    host.script(call("kept"), "One", call("closed"), "Two")
    await tab.say("Go")
    await tab.say("More")
    close_view()
    await undo_what_is_listed(tab)
    assert tab.fields == {"closed": "set"}


@pytest.mark.parametrize("then", ["retry", "send"])
async def test_an_undo_made_offline_still_reaches_the_model(host, new_tab, then):
    tab = new_tab(Flaky)
    marker(tab, "one")
    host.script(call("one"), "Done", "I see")
    await tab.say("Go")
    tab.chat._backend.cut = True
    await tab.chat.undo()
    assert (tab.fields, tab.state.error.code) == ({}, "ASSISTANT_NETWORK")
    tab.chat._backend.cut = False
    if then == "retry":
        await tab.chat.retry()
        await tab.chat.wait()
        assert (await new_tab().open()).steps == ["undone"]
    await tab.say("And now?")
    assert ["undid" in message.content for message in host.model.requests[-1].messages].count(True) == 1
