"""Undo by a reversal that is stored with its step, in the page and on the server."""

import asyncio
import json
from dataclasses import replace

import pytest

from pagehand.actions import ReversalCall, action
from pagehand.assistant import ActionResult, AssistantError, TurnRequest, tool
from tests.assistant.support import call
from tests.assistant.tab import Flaky


class Prices:
    """A server's data, with a tool that changes it and one that puts it back."""

    def __init__(self, host):
        self.values, self.restored, self.may_edit = {"tea": 1, "jam": 2}, [], True

        @tool(approval_required=False)
        def set_price(item: str, price: int, ctx):
            ctx.undo_with("restore_price", {"item": item, "price": self.values[item], "secret": "s3cret"}, expect=price)
            self.values[item] = price

        @tool(reversal_only=True, current_state=lambda args: self.values[args["item"]])
        async def restore_price(item: str, price: int, secret: str):
            if not self.may_edit:
                raise PermissionError
            self.restored.append(item)
            await asyncio.sleep(0.01)
            if price == 13:
                raise RuntimeError("This price is not allowed")
            self.values[item] = price

        host.tools = [set_price, restore_price]
        host.script([call("set_price", item="tea", price=5), call("set_price", item="jam", price=6)], "Done", "I see")


@pytest.fixture
def prices(host):
    return Prices(host)


async def changed(connect, **options):
    new_tab = await connect(**options)
    await new_tab().say("Go")
    return await (await connect(**options))().open()  # Another page, and another life of the server.


async def test_a_servers_reversal_runs_after_a_restart_newest_first_and_is_never_sent_out(host, prices, connect):
    tab = await changed(connect)
    assert "s3cret" not in json.dumps(tab.state.to_json())
    assert "restore_price" not in [each.name for each in host.model.requests[0].tools]
    await tab.chat.undo()
    assert (prices.values, prices.restored) == ({"tea": 1, "jam": 2}, ["jam", "tea"])
    assert (tab.steps, tab.state.can_undo, tab.state.error) == (["undone", "undone"], False, None)
    await tab.say("And now?")
    assert sum("undid" in message.content for message in host.model.requests[-1].messages) == 2


async def test_no_event_carries_a_servers_reversal(host, prices):
    await host.turn("Go")
    assert "s3cret" not in json.dumps([event.to_json() for event in host.events])
    assert "s3cret" in json.dumps((await host.record()).to_json())


async def test_it_halts_at_a_record_that_was_edited_and_can_be_tried_again(prices, connect):
    tab = await changed(connect)
    prices.values["tea"] = 9
    await tab.chat.undo()
    assert (tab.state.last_undo.reason, tab.steps, prices.values) == ("edited", ["ok", "undone"], {"tea": 9, "jam": 2})
    prices.values["tea"] = 5
    await tab.chat.undo()
    assert (tab.state.last_undo.ok, prices.values["tea"]) == (True, 1)


@pytest.mark.parametrize("why", ["edited", "forbidden"])
async def test_a_step_that_cannot_be_undone_can_be_skipped(prices, connect, why):
    tab = await changed(connect)
    assert not tab.state.can_skip_undo
    prices.values["jam"], prices.may_edit = (9, True) if why == "edited" else (6, False)
    await tab.chat.undo()
    prices.may_edit = True
    await tab.chat.skip_undo()
    assert (prices.restored, tab.steps, tab.state.error) == (["tea"], ["undone", "ok"], None)
    assert not (await (await connect())().open()).state.can_undo


async def test_fifty_at_once_run_one_reversal_and_none_overtakes_a_later_step(prices, connect):
    tab = await changed(connect)
    backend, (first, last) = tab.chat._backend, [step.id for step in tab.state.steps]
    with pytest.raises(AssistantError, match="later step"):
        await backend.reverse("c1", first)
    results = await asyncio.gather(*(backend.reverse("c1", last) for _ in range(50)))
    assert ([result.reason for result in results].count("nothing"), prices.restored) == (49, ["jam"])


async def test_a_user_who_lost_the_permission_is_refused_and_keeps_the_undo(prices, connect):
    tab = await changed(connect)
    prices.may_edit = False
    await tab.chat.undo()
    assert (tab.state.error.code, tab.state.can_undo, prices.values) == (
        "ASSISTANT_FORBIDDEN",
        True,
        {"tea": 5, "jam": 6},
    )


async def test_a_reversal_that_fails_is_spent_and_the_model_is_told(host, prices, connect):
    prices.values["jam"] = 13
    tab = await changed(connect)
    await tab.chat.undo()
    assert (tab.state.last_undo.reason, [step.args["item"] for step in tab.state.undoable_steps]) == ("failed", ["tea"])
    assert (await tab.chat._backend.reverse("c1", tab.state.steps[1].id)).reason == "nothing"
    assert "tried to undo" in (await host.record()).messages[-1].content


async def test_a_reversal_expires(prices, connect):
    tab = await changed(connect, undo_ttl_ms=1)
    assert not tab.state.can_undo
    assert ((await tab.chat._backend.reverse("c1", tab.state.steps[1].id)).reason, prices.restored) == ("expired", [])


async def test_neither_the_model_nor_a_page_can_run_a_servers_reversal(host, prices, connect):
    forged = {"item": "tea", "price": 0, "secret": ""}
    host.model.replies[:] = [call("restore_price", **forged), call("act"), "Done"]
    backend, request = (
        (await connect())().chat._backend,
        TurnRequest(conversation_id="c1", retry=True, actions=[{"name": "act"}]),
    )
    await backend.turn(replace(request, retry=False, input="Go", message_id="m1"), lambda event: None)
    call_id = (await backend.load("c1")).pending_action.id
    await backend.claim("c1", call_id, "mine")
    result = ActionResult(call_id, {"status": "ok"}, "mine", reversal=ReversalCall("restore_price", forged, 1))
    await backend.turn(replace(request, retry=False, action_result=result), lambda event: None)
    with pytest.raises(AssistantError, match="recorded by the page, and runs only there"):
        await backend.reverse("c1", call_id)
    assert (await host.statuses(), prices.restored) == (["not_run", "ok"], [])


def with_title(tab, titles, route="/notes/1"):
    @action
    def retitle(to: str, ctx):
        ctx.undo_with("restore_title", {"to": titles[-1]}, expect=to)
        titles.append(to)

    @action(reversal_only=True, current_state=lambda args: titles[-1])
    def restore_title(to: str):
        titles.append(to)

    tab.runtime.register([retitle, restore_title], {"title": "Note", "route": route})
    return tab


async def test_a_pages_reversal_runs_on_its_own_route_in_one_of_two_later_tabs(host, new_tab):
    titles = ["old"]
    host.script([call("retitle", to="mid"), call("retitle", to="new")], "Done")
    await with_title(new_tab(), titles).say("Go")
    away = await with_title(new_tab(), titles, "/notes/2").open()
    await away.chat.undo()
    assert (away.state.undo_route, away.state.last_undo.reason, titles[-1]) == ("/notes/1", "elsewhere", "new")
    tabs = [await with_title(new_tab(), titles).open() for _ in range(2)]
    assert tabs[0].state.undo_route is None
    await asyncio.gather(*(tab.chat.undo() for tab in tabs))
    assert titles == ["old", "mid", "new", "mid", "old"]
    assert (await new_tab().open()).steps == ["undone", "undone"]


async def test_a_pages_reversal_does_not_run_unless_it_is_claimed(host, new_tab):
    titles = ["old"]
    tab = with_title(new_tab(Flaky), titles)
    host.script(call("retitle", to="new"), "Done")
    await tab.say("Go")
    tab.chat._backend.cut = True
    await tab.chat.undo()
    assert (titles[-1], tab.state.error.code, tab.state.can_undo) == ("new", "ASSISTANT_NETWORK", True)
    tab.chat._backend.cut = False
    await tab.chat.retry()
    await tab.chat.wait()
    assert (titles, tab.state.error, tab.steps) == (["old", "new", "old"], None, ["undone"])
