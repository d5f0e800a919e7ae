"""Whole conversations against stand-ins that refuse what the hosted providers refuse."""

import copy
import json

import anthropic
import httpx
import openai
import pytest

from pagehand.actions import action
from pagehand.assistant import AssistantError, Tool
from pagehand.server import SqlDatabase
from tests.assistant.support import until
from tests.assistant.tab import Tab
from tests.support.provider_server import anthropic_reply, error_reply
from tests.support.stand_ins import KEY, Azure, Claude, Gemini, Groq, Mistral, OpenAi

# On loopback the host does not say who is behind it, so these are refused once, and then never sent again.
LEARNED = {Azure: 1, Mistral: 2}
LIST = [("list_notes", {})]
OLD_SCHEMA = {
    "$schema": "http://json-schema.org/draft-04/schema#",
    "type": "object",
    "properties": {"tags[]": {"type": "array"}, "limit": {"minimum": 0, "exclusiveMinimum": True}},
}


@action(input_schema=OLD_SCHEMA, description="Find invoices.")
def find_invoices(**arguments):
    return []


async def converse(host, provider, tmp_path):
    """Parallel calls, a change of page, a decline, a Stop, a reload, and a last call."""

    def open_tab():
        databases.append(database := SqlDatabase(str(tmp_path / "chat.db")))
        return Tab(host.backend(model=model, storage=database.conversations, approvals=database.approvals))

    databases, model = [], provider.model()
    tab = open_tab()
    try:
        provider.script([*LIST, ("set_field", {"name": "a", "to": "1"})], "Both done.")
        await tab.say("List and fill")
        await tab.decide()

        tab.runtime.register([find_invoices], {"title": "Invoices", "route": "/invoices"})
        provider.script([("set_field", {"name": "b", "to": "2"})], "Left alone.", [("job", {})])
        await tab.say("Fill another")
        await tab.decide("reject")

        await tab.chat.send("Run the job")
        await until(lambda: "job" in tab.ran)
        await tab.chat.stop()
        await tab.chat.wait()
        tab.chat.dispose()

        tab = await open_tab().open()
        tab.runtime.register([find_invoices], {"title": "Invoice 7", "route": "/invoices/7"})
        provider.script(LIST, "Two notes.")
        await tab.say("Never mind. List again")
        assert (tab.state.error, tab.state.messages[-1].content, host.ran) == (None, "Two notes.", ["list", "list"])
    finally:
        tab.chat.dispose()
        for database in databases:
            await database.close()


async def test_a_conversation_completes_and_each_rule_is_enforced(host, stand_in, tmp_path):
    await converse(host, stand_in, tmp_path)
    assert len(stand_in.refusals) == LEARNED.get(type(stand_in), 0), stand_in.refusals
    last = stand_in.accepted[-1]
    assert "/invoices/7" in last.body.decode()
    async with httpx.AsyncClient(headers={stand_in.key_header: last.headers[stand_in.key_header]}) as client:
        for rule in stand_in.rules:
            rule.spoil(body := copy.deepcopy(last.json))
            answer = await client.post(stand_in.origin + last.path, json=body)
            assert (answer.status_code, answer.json()["error"]["message"]) == (rule.status, rule.message)


async def test_the_makers_sdk_accepts_the_stand_ins_replies(stand_in):
    stand_in.script([("save", {"id": 7}), ("close", {})])
    asked = [{"role": "user", "content": "Go"}]
    terms = {"api_key": KEY, "max_retries": 0, "_strict_response_validation": True}
    if isinstance(stand_in, Claude):
        async with (
            anthropic.AsyncAnthropic(base_url=stand_in.origin, **terms) as client,
            client.messages.stream(model="m1", max_tokens=9, messages=asked) as stream,
        ):
            calls = [(call.name, call.input) for call in (await stream.get_final_message()).content[1:]]
    elif isinstance(stand_in, OpenAi):
        async with (
            openai.AsyncOpenAI(base_url=stand_in.base_url, **terms) as client,
            client.responses.stream(model="m1", input=asked) as stream,
        ):
            calls = [(call.name, json.loads(call.arguments)) for call in (await stream.get_final_response()).output[1:]]
    else:
        if isinstance(stand_in, Azure):
            client = openai.AsyncAzureOpenAI(azure_endpoint=stand_in.origin, api_version="2026-04-01", **terms)
        else:
            client = openai.AsyncOpenAI(base_url=stand_in.base_url, **terms)
        async with client, client.chat.completions.stream(model="m1", messages=asked) as stream:
            made = (await stream.get_final_completion()).choices[0].message.tool_calls
        calls = [(call.function.name, json.loads(call.function.arguments)) for call in made]
    assert calls == [("save", {"id": 7}), ("close", {})]


async def test_a_result_that_overflows_the_window_is_shortened_once_and_the_record_keeps_it(host, stand_in):
    huge = "start " + "row " * 37_500 + "end"
    host.tools = [*host.tools, Tool("export", approval_required=False, run=lambda args, ctx: huge)]
    host.model, stand_in.window = stand_in.model(), 100_000
    stand_in.script("Noted.", [("export", {})], "Exported.", "Still here.")
    for text in ("Remember 42", "Export", "And now?"):
        result = await host.turn(text)
    assert stand_in.refusals.count(stand_in.overflow) == 1
    assert all(
        words in stand_in.accepted[-1].body.decode() for words in ("Remember 42", "start row", "left out", "row end")
    )
    assert any(huge in message.content for message in result.record.messages)


@pytest.mark.parametrize("kind", [OpenAi, Claude, Gemini])
async def test_thirty_rounds_of_reasoning_finish_by_default_and_all_of_it_goes_back(host, kind):
    with kind() as provider:
        provider.script(*[LIST] * 30, "Done.")
        result = await host.turn("Go", model=provider.model())
    assert (result.status, provider.refusals) == ("completed", [])
    assert result.record.metadata["pagehand"]["budget"]["outputTokens"] == 31 * 6000
    signature = {OpenAi: b'"encrypted_content"', Claude: b'"signature"', Gemini: b'"thought_signature"'}[kind]
    assert provider.accepted[-1].body.count(signature) == 30


@pytest.mark.parametrize("kind", [Claude, Gemini, Mistral])
async def test_a_turn_that_one_provider_began_goes_on_with_another(host, kind):
    with OpenAi() as first, kind() as second:
        first.script([("delete_note", {"id": 3})])
        second.script("Deleted.")
        paused = await host.turn("Go", model=first.model())
        assert (await host.decide(paused, model=second.model())).status == "completed"


async def test_claude_goes_on_when_the_history_is_trimmed(host):
    with Claude() as provider:
        provider.script(*[LIST, "Done."] * 6)
        for number in range(6):
            await host.turn(f"{number}" * 400, model=provider.model(max_history_chars=2000))
    assert (provider.refusals, b"0" * 400 in provider.accepted[-1].body) == ([], False)


@pytest.mark.parametrize("text", ["Here is how to", ""])
async def test_a_refused_turn_is_marked_and_not_replayed(host, text):
    with Claude() as provider:
        host.model = provider.model()
        provider.script("Hello.", LIST, anthropic_reply(text, finish="refusal"), "Gladly.")
        await host.turn("Hi")
        if text:
            await host.turn("Something forbidden")
        else:
            with pytest.raises(AssistantError, match="declined to answer"):
                await host.turn("Something forbidden")
        refused = (await host.record()).messages[-1]
        await host.turn("Something else")
    assert (refused.content, refused.refused) == (text, True)
    sent = json.dumps(provider.accepted[-1].json["messages"])
    assert [words in sent for words in ("Hello.", "list_notes", "forbidden", "Here is how")] == [
        True,
        True,
        False,
        False,
    ]


async def test_groq_discards_a_malformed_call_and_the_model_is_told_to_try_again(host):
    with Groq() as provider:
        discarded = error_reply(400, "Failed to call a function", type="invalid_request_error", code="tool_use_failed")
        provider.script(discarded, LIST, "Two notes.")
        assert (await host.turn("Go", model=provider.model())).status == "completed"
    assert [b"was malformed" in request.body for request in provider.accepted[:2]] == [False, True]


async def test_too_many_tools_are_named_as_the_cause_where_they_are_refused(host):
    host.tools = [Tool(f"tool_{number}", run=print) for number in range(129)]
    with Groq() as groq, Claude() as claude:
        with pytest.raises(AssistantError, match=r"129 tools.*at most 128"):
            await host.turn("Go", model=groq.model())
        claude.script("Hello.")
        assert (await host.turn("Go", model=claude.model())).status == "completed"
