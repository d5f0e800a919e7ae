"""What an answer to a card covers, edited arguments, and the model's own questions."""

import asyncio
import json
from dataclasses import replace

import pytest

from pagehand.actions import ActionError
from pagehand.assistant import Tool
from pagehand.assistant.client import Tab as BrowserTab
from pagehand.assistant.client.turn import loop
from tests.assistant.support import call, results
from tests.assistant.tab import Tab, fill


def rows(tab):
    return [(row["label"], row["after"]) for row in tab.state.questions[0].preview]


async def test_a_no_covers_all_that_the_card_showed(host, tab):
    host.script([fill(name) for name in "abcde"], "Fine")
    await tab.say("Go")
    await tab.decide("reject", "Wrong form")
    assert [(step.label, step.status) for step in tab.state.steps] == [(f"Set {name}", "declined") for name in "abcde"]
    assert {result["userReason"] for result in results(host.model.requests[-1].messages)} == {"Wrong form"}
    assert {step.user_reason for step in tab.state.steps} == {"Wrong form"}


async def test_an_invalid_call_hides_none_of_the_others(host, tab):
    host.script([fill("a"), call("set_field", name="no value"), fill("b")], "Done")
    await tab.say("Go")
    assert rows(tab) == [("a", "x"), ("b", "x")]
    await tab.decide()
    assert tab.steps == ["ok", "not_run", "not_run"]


async def test_a_call_that_the_card_could_not_show_gets_its_own(host, tab):
    def preview(args):
        if args["name"] == "city" and "country" not in tab.ran:
            raise ActionError("There is no such field yet")
        return [{"label": args["name"], "after": 1}]

    pick = {"name": "pick", "policy": "confirm", "confirm_scope": "turn", "preview": preview}
    tab.runtime.register([{**pick, "run": lambda args, ctx: tab.ran.append(args["name"])}])
    host.script([call("pick", name="country"), call("pick", name="city")], "Done")
    await tab.say("Go")
    await tab.decide()
    assert (tab.ran, rows(tab)) == (["country"], [("city", 1)])


async def test_steps_that_did_not_run_keep_their_own_labels(host, tab):
    host.script([call("delete_note", id=3), fill("a")], "Fine")
    await tab.say("Go")
    await tab.say("No")
    assert [(step.label, step.status) for step in tab.state.steps] == [
        ("Delete note 3", "not_run"),
        ("Set a", "not_run"),
    ]


async def test_an_actions_edited_arguments_are_validated_previewed_and_told_to_the_model(host, tab):
    host.script(fill("a"), "Done")
    await tab.say("Go")
    [first] = tab.state.questions
    assert "string" in await tab.chat.edit(first.id, {"name": "a", "to": 1})
    assert await tab.chat.edit(first.id, {"name": "a", "to": "y"}) is None
    await tab.chat.wait()
    await tab.chat.decide(first.id, "approve")
    assert (rows(tab), tab.fields) == ([("a", "y")], {})
    await tab.decide()
    [step], [told] = tab.state.steps, results(host.model.requests[-1].messages)
    assert (tab.fields, told["arguments"], told["result"]["result"]) == ({"a": "y"}, step.args, "y")
    assert (step.args["to"], step.duration_ms >= 0) == ("y", True)
    assert json.loads(step.result) == json.loads(tab.state.messages[2].content)["result"]


async def test_every_call_on_a_card_can_be_edited_and_one_yes_covers_them(host, tab):
    audit = []
    tab.runtime.observe(on_audit=lambda event: audit.append((event.status, event.args["to"], event.edited_args)))
    host.script([fill(name) for name in "abc"], "Done")
    await tab.say("Go")
    [first] = tab.state.questions
    last = first.later_calls[1].call_id
    refusal = await tab.chat.edit(first.id, {"name": "a", "to": "1"}, {last: {"name": "c", "to": 3}})
    assert (refusal, tab.state.questions) == ("Set c: to must be a string, not a number", [first])
    assert "string" in await tab.chat.edit(first.id, {"name": "a", "to": 1}, {last: {"name": "c", "to": "3"}})
    assert await tab.chat.edit(first.id, first.args, {last: {"name": "c", "to": "3"}}) is None
    await tab.chat.wait()
    assert (rows(tab), audit) == ([("a", "x"), ("b", "x"), ("c", "3")], [])
    await tab.decide()
    assert tab.fields == {"a": "x", "b": "x", "c": "3"}
    assert [step.edited for step in tab.state.steps] == [False, False, True]
    edit = "edited", "x", {"name": "c", "to": "3"}
    assert audit == [("ok", "x", None), ("ok", "x", None), edit, ("ok", "3", None)]
    assert results(host.model.requests[-1].messages)[2]["arguments"] == {"name": "c", "to": "3"}


async def test_the_edits_of_a_card_come_back_after_a_reload(host, new_tab):
    tab = new_tab(tab=(memory := BrowserTab()))
    host.script([fill("a"), fill("b")], "Done")
    await tab.say("Go")
    [first] = tab.state.questions
    await tab.chat.edit(first.id, {"name": "a", "to": "1"}, {first.later_calls[0].call_id: {"name": "b", "to": "2"}})
    await tab.chat.wait()
    tab.chat.dispose()
    tab = await new_tab(tab=memory).open()
    assert (rows(tab), tab.fields) == ([("a", "1"), ("b", "2")], {})
    await tab.decide()
    assert (tab.fields, memory.recall("shown/c1")) == ({"a": "1", "b": "2"}, "")


def dropping(notes):
    def preview(args):
        if args["id"] not in notes:
            raise ActionError("There is no such note")
        return [{"label": notes[args["id"]]}]

    return {"name": "drop", "label": lambda args: f"Drop {notes.get(args['id'])}", "preview": preview, "run": print}


@pytest.mark.parametrize("where", ["page", "reloaded page", "server"])
async def test_the_model_is_not_blamed_for_a_record_that_went_under_its_card(host, connect, where):
    notes, memory = {1: "Plans"}, BrowserTab()
    host.tools = [Tool(**dropping(notes))] if where == "server" else []
    new_tab = await connect()

    def open_tab():
        tab = new_tab(tab=memory)
        tab.runtime.register([] if host.tools else [dropping(notes) | {"policy": "confirm"}])
        return tab

    host.script(call("drop", id=1), "It has gone")
    await (tab := open_tab()).say("Go")
    assert await tab.chat.edit(tab.state.questions[0].id, {"id": 2}) == "There is no such note"
    notes.clear()
    if where == "reloaded page":
        tab.chat.dispose()
        tab = await open_tab().open()
    else:
        await tab.decide()
    assert [(step.label, step.status, step.reason) for step in tab.state.steps] == [("Drop Plans", "not_run", "stale")]
    assert "There is no such note" in results(host.model.requests[-1].messages)[0]["message"]


async def test_the_model_is_told_which_of_its_calls_were_undone(host, tab):
    host.script(fill("a"), "Done", [fill("a", "y"), fill("b")], "Done", "I see")
    for _ in range(2):
        await tab.say("Go")
        await tab.decide()
    await tab.chat.undo()
    await tab.say("And now?")
    told = " ".join(message.content for message in host.model.requests[-1].messages if message.role == "system")
    assert 'set_field {"name":"b","to":"x"} (number 3 of your 3 calls' in told
    assert ('set_field {"name":"a","to":"y"} (number 2 of' in told, "number 1" in told) == (True, False)


async def test_a_tools_edited_arguments_need_a_new_yes_which_survives_a_reload(host, connect):
    schema = {"type": "object", "properties": {"id": {"type": "integer"}}}
    preview = lambda args: [{"label": "Row", "after": 10 // args["id"]}]  # noqa: E731
    host.tools = [Tool("drop", "", schema, preview=preview, run=lambda args, ctx: host.ran.append(args["id"]))]
    new_tab = await connect()
    tab = new_tab()
    host.script(call("drop", id=1), "Done")
    await tab.say("Go")
    [first] = tab.state.questions
    assert "integer" in await tab.chat.edit(first.id, {"id": "two"})
    assert "which the log has as" in await tab.chat.edit(first.id, {"id": 0})
    assert (tab.state.questions, tab.state.error) == ([first], None)
    assert await tab.chat.edit(first.id, {"id": 2}) is None
    await tab.chat.wait()
    tab = await new_tab().open()
    assert (rows(tab), tab.state.questions[0].id != first.id, host.ran) == ([("Row", 5)], True, [])
    await tab.decide()
    assert (host.ran, results(host.model.requests[-1].messages)[0]["arguments"]) == ([2], {"id": 2})


async def test_the_models_question_survives_a_reload_and_validates_its_answer(host, new_tab):
    tab = new_tab(ask_user=True)
    host.script(call("ask_user", question="Which Acme?", choices=["Acme Ltd", "Acme Inc"]), "Thanks")
    await tab.say("Go")
    tab.chat.dispose()
    tab = await new_tab(ask_user=True).open()
    [question] = tab.state.questions
    assert (question.kind, question.prompt, question.editable) == ("input", "Which Acme?", False)
    assert "Acme Ltd" in await tab.chat.answer(question.id, {"answer": "Other"})
    assert await tab.chat.answer(question.id, {"answer": "Acme Inc"}) is None
    await tab.chat.wait()
    assert results(host.model.requests[-1].messages)[0]["result"] == {"answer": "Acme Inc"}


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"code": {"type": "string", "pattern": "(a+)+$"}}, "'pattern'"),
        ({"tags": {"type": "array", "items": {"enum": ["a"], "pattern": "a"}}}, "must be an enum"),
        ({"a": {"type": "string", "format": "password"}}, "secret"),
        ({"apiKey": {"type": "string"}}, "secret"),
        ({"a": {"type": "integer", "title": "Card number"}}, "secret"),
        ({"a": {"type": "object"}}, "types"),
        ({"a": {"$ref": "#"}}, "types"),
        ({"a": {"type": "number", "minimum": "low"}}, "not a valid schema"),
        ({str(number): {"type": "boolean"} for number in range(11)}, "1 to 10"),
    ],
)
async def test_a_form_that_may_not_be_shown_goes_back_to_the_model(host, fields, named):
    tab = Tab(host.backend(), ask_user=True)
    host.script(call("ask_user", question="Details?", form={"type": "object", "properties": fields}), "Sorry")
    await tab.say("Go")
    tab.chat.dispose()
    assert named in results(host.model.requests[-1].messages)[0]["message"]


async def test_a_conversation_is_renamed_and_a_reply_is_rated(host, new_tab):
    heard = []
    tab = new_tab(on_feedback=heard.append)
    host.script("Hello")
    await tab.say("Hi")
    reply = tab.state.messages[-1].id
    assert await tab.chat.rename("c1", "  Greeting\n card ")
    assert [each.title for each in await tab.chat.conversations()] == ["Greeting card"]
    assert (await tab.chat.rename("c1", " "), tab.state.error.code) == (False, "ASSISTANT_BAD_REQUEST")
    assert (await tab.chat.rate(reply, "down"), tab.state.ratings) == (True, {reply: "down"})
    assert (await tab.chat.rate(reply, None), tab.state.ratings) == (True, {})
    assert [each["rating"] for each in heard] == ["down", None]


async def test_an_open_card_stays_while_the_tab_checks_on_it(host, tab, monkeypatch):
    monkeypatch.setattr(loop, "_ASKING", loop._Pace(0.01, 0.01))
    host.script(replace(fill("a"), id="the-providers-id"))
    await tab.say("Go")
    shown = []
    tab.chat.subscribe(lambda: shown.append(tab.state.status))
    await asyncio.sleep(0.2)
    assert {tab.state.status, *shown} == {"waiting"}


@pytest.fixture
def asks_twice(host, tab):
    async def run(args, ctx):
        for prompt in ("First?", "Second?"):
            tab.ran.append(await ctx.ask({"prompt": prompt}))

    tab.runtime.register([{"name": "work", "label": "Work", "policy": "confirm", "run": run}])
    host.script(call("work"), "Done")


async def test_a_running_action_asks_on_cards_of_its_own(asks_twice, tab):
    await tab.say("Go")
    cards = []
    for decision in ("approve", "approve", "reject"):
        cards += tab.state.questions
        assert tab.steps == ["waiting"]
        await tab.decide(decision)
    assert [(card.prompt, card.editable) for card in cards] == [("Work", True), ("First?", False), ("Second?", False)]
    assert (len({card.id for card in cards}), tab.ran, tab.steps) == (3, [True, False], ["ok"])


async def test_a_new_message_is_a_no_to_a_running_actions_questions(asks_twice, tab):
    await tab.say("Go")
    await tab.decide()
    await tab.say("Never mind")
    assert (tab.ran, tab.state.questions, tab.state.status) == ([False, False], [], "idle")
