"""What other AG-UI agents send. Valid events pass the protocol's own models on the way out, and so does each input."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from ag_ui.core import Event, RunAgentInput
from pydantic import TypeAdapter
from starlette.responses import HTMLResponse, Response

from pagehand._shared import jsondata
from pagehand.assistant import MemoryAttachments
from pagehand.assistant.agui import agent
from pagehand.assistant.agui.patch import patched
from tests.assistant.support import forever
from tests.peers.agui_agent import Peer
from tests.peers.agui_chat import Chat
from tests.server.support import running
from tests.support.files import CSV, PNG, as_base64

EVENT = TypeAdapter(Event)
APPROVAL = {"type": "object", "properties": {"approved": {"type": "boolean"}}, "required": ["approved"]}


def event(type, **fields):
    return EVENT.validate_python({"type": type, **fields}).model_dump_json(by_alias=True, exclude_none=True)


def finished(**fields):
    return event("RUN_FINISHED", threadId="thread-1", runId="run", **fields)


def interrupted(**fields):
    return finished(outcome={"type": "interrupt", "interrupts": [{"id": "i1", "reason": "confirmation", **fields}]})


def pending(*call_ids):
    return finished(outcome={"type": "success", "pendingToolCallIds": list(call_ids)})


def snapshot(*messages):
    return event("MESSAGES_SNAPSHOT", messages=[{"id": "u1", "role": "user", "content": "Go"}, *messages])


def text(delta, message_id="m1"):
    return event("TEXT_MESSAGE_CHUNK", messageId=message_id, delta=delta)


def call(name="open_note", args='{"id":7}', call_id="c1"):
    start = event("TOOL_CALL_START", toolCallId=call_id, toolCallName=name)
    return [start, event("TOOL_CALL_ARGS", toolCallId=call_id, delta=args), event("TOOL_CALL_END", toolCallId=call_id)]


DONE = [text("Done", "last"), finished()]


class Scripted(Peer):
    async def respond(self, request):
        RunAgentInput.model_validate(self.inputs[-1])
        if isinstance(reply := self.replies.pop(0), Response):
            return reply
        if callable(reply):
            return await reply()
        return Response("".join(f"data: {each}\r\n\r\n" for each in reply), media_type="text/event-stream")

    def roles(self):
        return [message["role"] for message in self.inputs[-1]["messages"]]


@pytest.fixture
def peer():
    return Scripted()


@pytest.fixture
async def chat(peer):
    async with running(peer.app()) as url:
        yield Chat(url)


WHOLE_CALL = {"id": "c1", "type": "function", "function": {"name": "open_note", "arguments": '{"id":7}'}}
SAID = {"id": "m1", "role": "assistant", "content": "Opening", "toolCalls": [WHOLE_CALL]}
SNAPSHOT = snapshot(SAID)
SPELLINGS = {
    "listed": [text("Opening"), *call(), pending("c1")],
    "unlisted": [text("Opening"), *call(), pending()],
    "chunks": [
        text("Open"),
        event("TEXT_MESSAGE_CHUNK", delta="ing"),
        event("TOOL_CALL_CHUNK", toolCallId="c1", toolCallName="open_note", delta='{"id"'),
        event("TOOL_CALL_CHUNK", delta=":7}"),
        finished(),
    ],
    "decorated": [
        event("STEP_STARTED", stepName="plan"),
        event("CUSTOM", name="mood", value=1),
        '{"type":"FROM_A_LATER_VERSION"}',
        *(text("Opening"), *call(), finished()),
    ],
    "snapshot alone": [SNAPSHOT, SNAPSHOT, finished()],
    "a lagging snapshot": [
        text("Opening"),
        call()[0],
        event("MESSAGES_SNAPSHOT", messages=[]),
        *call()[1:],
        finished(),
    ],
    "stream, then snapshot": [text("Opening"), *call(), SNAPSHOT, finished()],
    "text streams, the call does not": [text("Opening"), SNAPSHOT, finished()],
    "text streams, the listed call does not": [text("Opening"), SNAPSHOT, pending("c1")],
}


@pytest.mark.parametrize("events", SPELLINGS.values(), ids=SPELLINGS)
async def test_every_spelling_of_a_reply_reads_the_same(peer, chat, events):
    peer.replies = [events, DONE]
    await chat.send()
    assert (chat.opened, chat.said, chat.steps, chat.state.error) == ([7], ["Opening", "Done"], ["open_note ok"], None)
    *_, asked, answer = peer.inputs[1]["messages"]
    assert (asked["toolCalls"], answer["toolCallId"], "error" in answer) == ([WHOLE_CALL], "c1", False)


async def test_a_snapshot_of_the_past_runs_nothing(peer, chat):
    peer.replies = [[text("Opening"), *call(), finished()], [SNAPSHOT, finished()]]
    await chat.send()
    assert (chat.opened, chat.said, len(peer.inputs)) == ([7], ["Opening"], 2)


def said(message_id, call_id="c1", name="open_note", args='{"id":7}'):
    whole = {"id": call_id, "type": "function", "function": {"name": name, "arguments": args}}
    return {"id": message_id, "role": "assistant", "toolCalls": [whole]}


async def test_a_call_that_ran_is_not_run_again_for_being_listed(peer, chat):
    peer.replies = [[*call(), finished()], [text("Again"), SNAPSHOT, pending("c1")]]
    await chat.send()
    assert (chat.opened, "lists the call 'c1' as pending" in chat.state.error.message) == ([7], True)


async def test_a_snapshots_other_id_for_a_streamed_call_is_no_second_call(peer, chat):
    renamed, done = said("m1", "renamed"), {"id": "last", "role": "assistant", "content": "Done"}
    later = snapshot(said("m1", "renamed again"), done)
    peer.replies = [[*call(), snapshot(renamed), finished()], [text("Done", "last"), later, finished()]]
    await chat.send()
    assert (chat.opened, chat.state.error) == ([7], None)


async def test_a_snapshots_other_id_for_an_earlier_call_is_no_second_call(peer, chat):
    peer.replies = [[*call(), finished()], [text("Done"), snapshot(said("m0", "renamed")), finished()]]
    await chat.send()
    assert (chat.opened, chat.state.error) == ([7], None)


async def test_a_snapshot_may_reuse_the_id_of_an_answered_call(peer, chat):
    answer = {"id": "r1", "role": "tool", "toolCallId": "c1", "content": "Open"}
    peer.replies = [[SNAPSHOT, finished()], [snapshot(SAID, answer, said("m2", args='{"id":8}')), finished()], DONE]
    await chat.send()
    assert (chat.opened, chat.state.error) == ([7, 8], None)


BROKEN = {
    "The connection ended before the agent had finished": call(),
    "in the middle of the call 'c1'": [*call()[:2], finished()],
    "The agent cancelled its run": [*call(), finished(outcome={"type": "cancelled"})],
    "The agent failed: No quota": [*call(), event("RUN_ERROR", message="No quota")],
    "lists the call 'c2' as pending": [*call(), pending("c1", "c2")],
    "pendingToolCallIds must hold only text": [
        *call(),
        '{"type":"RUN_FINISHED","outcome":{"type":"success","pendingToolCallIds":[["c1"]]}}',
    ],
    "two open calls have the id": [*call(), *call(), finished()],
    "the call 'c1' was not started": [*call()[1:], finished()],
    "more than the limit of 128 calls": [each for number in range(129) for each in call(call_id=str(number))[:1]],
    "an event is nested more than 64 levels": [*call(), "[" * 8000],
    "event.type must be text": [*call(), "{}"],
    "does not apply to the state": [event("STATE_DELTA", delta=[{"op": "remove", "path": "/a"}]), *call(), finished()],
    "text/html; charset=utf-8 and not with an event stream": HTMLResponse("<p>Sign in"),
    "You are not signed in": Response(status_code=401),
}


@pytest.mark.parametrize(("message", "reply"), BROKEN.items(), ids=BROKEN)
async def test_a_broken_run_names_its_cause_runs_nothing_and_leaves_a_sound_history(peer, chat, message, reply):
    peer.replies = [reply, DONE]
    await chat.send()
    assert message in chat.state.error.message
    assert len(peer.inputs) == 1
    await chat.retry()
    assert (chat.opened, chat.said, chat.state.error) == ([], ["Done"], None)
    assert peer.roles() in (["user"], ["user", "assistant", "tool"])


async def test_a_run_that_never_ends_is_given_up(peer, chat, monkeypatch):
    monkeypatch.setattr(agent, "MAX_RUN_SECONDS", 0.05)
    peer.replies = [forever]
    await chat.send()
    assert chat.state.error.message == "The agent did not finish within 0.05 seconds."


async def test_an_agents_tool_that_lost_its_result_reads_unknown(peer, chat):
    peer.replies = [call("send_mail"), DONE]
    await chat.send()
    await chat.retry()
    assert chat.steps == ["send_mail unknown"]
    assert "Outcome unknown" in peer.inputs[1]["messages"][-1]["content"]


async def test_an_agent_that_reports_no_results_is_not_run_again(peer, chat):
    peer.replies = [[*call("search"), *DONE], DONE]
    await chat.send()
    assert (chat.steps, len(peer.inputs)) == (["search unknown"], 1)
    await chat.send()
    assert peer.roles() == ["user", "assistant", "tool", "assistant", "user"]


async def test_state_usage_and_split_emoji(peer, chat):
    halves = [f'{{"type":"TEXT_MESSAGE_CHUNK","messageId":"m1","delta":"{half}"}}' for half in (r"\ud83d", r"\ude00")]
    change = event("STATE_DELTA", delta=[{"op": "add", "path": "/seen/-", "value": 2}])
    usage = [{"inputTokens": 5, "outputTokens": 2}, {"outputTokens": 1}]
    peer.replies = [[event("STATE_SNAPSHOT", snapshot={"seen": [1]}), change, *halves, finished(usage=usage)], DONE]
    await chat.send()
    await (await chat.another_tab()).send()
    assert [run["state"] for run in peer.inputs] == [{}, {"seen": [1, 2]}]
    assert chat.said[0] == peer.inputs[1]["messages"][1]["content"] == "😀"
    assert chat.state.usage.to_json() == {"inputTokens": 5, "outputTokens": 3}


@pytest.mark.parametrize(
    ("schema", "decision", "entry"),
    [
        (None, "approve", {"status": "resolved", "payload": {"approved": True}}),
        (None, "reject", {"status": "cancelled"}),
        ({"type": "boolean"}, "approve", {"status": "resolved", "payload": True}),
        ({"type": "boolean"}, "reject", {"status": "resolved", "payload": False}),
        (APPROVAL, "reject", {"status": "resolved", "payload": {"approved": False}}),
    ],
)
async def test_a_question_without_a_call(peer, chat, schema, decision, entry):
    peer.replies = [[interrupted(message="Go ahead?", responseSchema=schema, approved=True)], DONE]
    await chat.send()
    assert chat.state.questions[0].prompt == "Go ahead?"
    await chat.decide(decision, "Because")
    assert (peer.inputs[1]["resume"], peer.roles()) == ([{"interruptId": "i1", **entry}], ["user"])
    assert chat.steps == ["confirmation ok" if decision == "approve" else "confirmation declined"]


@pytest.mark.parametrize(
    "fields",
    [
        {"reason": "input_required"},
        {"responseSchema": {"type": "string"}},
        {"responseSchema": {"type": "object", "properties": {"city": {"type": "string"}}}},
        {"responseSchema": APPROVAL | {"required": ["approved", "pin"]}},
    ],
)
async def test_a_question_that_needs_a_form_is_quoted_then_cancelled(peer, chat, fields):
    peer.replies = [[interrupted(message="Which city?", **fields)], DONE]
    await chat.send()
    assert (chat.state.error.message.endswith("Which city?"), chat.state.questions) == (True, [])
    await chat.send("Oslo")
    assert peer.inputs[1]["resume"] == [{"interruptId": "i1", "status": "cancelled"}]


async def test_an_expired_question_is_cancelled(peer, chat):
    peer.replies = [[*call("pay"), interrupted(toolCallId="c1", expiresAt="2020-01-01T00:00:00Z")], DONE]
    await chat.send()
    assert chat.state.questions == []
    await chat.send()
    assert (peer.inputs[1]["resume"], chat.steps) == ([{"interruptId": "i1", "status": "cancelled"}], ["pay not_run"])


@pytest.mark.parametrize(
    ("reply_id", "theirs", "kept"), [("m1", False, "r1"), ("other", False, "r1"), ("m1", True, "r2")]
)
async def test_reasoning_outlasts_a_snapshot_that_has_none(peer, chat, reply_id, theirs, kept):
    reasoning = [{"id": "r2", "role": "reasoning", "content": "", "encryptedValue": "sealed"}] if theirs else []
    thought = event("REASONING_MESSAGE_CHUNK", messageId="r1", delta="Hm")
    sealed = event("REASONING_ENCRYPTED_VALUE", subtype="message", entityId="r1", encryptedValue="sealed")
    whole = snapshot(*reasoning, {"id": reply_id, "role": "assistant", "content": "Hi"})
    peer.replies = [[thought, sealed, text("Hi"), whole, finished()], DONE]
    await chat.send()
    await chat.send()
    sent = peer.inputs[1]["messages"]
    assert [message["role"] for message in sent] == ["user", "reasoning", "assistant", "user"]
    assert (sent[1]["id"], sent[1]["encryptedValue"]) == (kept, "sealed")
    assert chat.state.messages[1].reasoning == "Hm"


@pytest.mark.parametrize("minutes", [5, -5])
async def test_an_expiry_without_a_zone_is_in_utc(peer, chat, minutes):
    moment = datetime.now(UTC) + timedelta(minutes=minutes)
    peer.replies = [[interrupted(expiresAt=moment.replace(tzinfo=None).isoformat())], DONE]
    await chat.send()
    shown = [datetime.fromisoformat(question.expires_at) for question in chat.state.questions]
    assert shown == ([moment] if minutes > 0 else [])


async def test_a_rejected_call_does_not_run_when_the_agent_streams_it_again(peer, chat):
    peer.replies = [[*call(), interrupted(toolCallId="c1")], [*call(), finished()], DONE]
    await chat.send()
    await chat.decide("reject")
    await chat.send()
    assert (chat.opened, chat.steps) == ([], ["open_note declined"])
    assert peer.inputs[2]["messages"][2]["error"] == "declined"


ASKED = [*call(), interrupted(toolCallId="c1")]
HANDED_OVER = {
    "listed": [pending("c1")],
    "streamed and listed": [*call(), pending("c1")],
    "streamed": [*call(args='{ "id": 7 }'), finished()],
    "in chunks": SPELLINGS["chunks"][2:],
    "left out of a snapshot": [snapshot(), pending("c1")],
}


@pytest.mark.parametrize("events", HANDED_OVER.values(), ids=HANDED_OVER)
async def test_an_approved_page_call_runs_once(peer, chat, events):
    peer.replies = [ASKED, events, DONE]
    await chat.send()
    await chat.decide("approve")
    assert (chat.opened, chat.steps, chat.said, chat.state.error) == ([7], ["open_note ok"], ["Done"], None)
    assert (peer.roles(), "error" in peer.inputs[2]["messages"][2]) == (["user", "assistant", "tool"], False)


@pytest.mark.parametrize("events", HANDED_OVER.values(), ids=HANDED_OVER)
@pytest.mark.parametrize("refuse", [lambda chat: chat.decide("reject"), Chat.send], ids=["rejected", "typed over"])
async def test_a_refused_page_call_never_runs(peer, chat, events, refuse):
    peer.replies = [ASKED, events, DONE]
    await chat.send()
    await refuse(chat)
    assert (chat.opened, len(chat.steps), chat.state.error) == ([], 1, None)


async def test_an_agent_that_waits_for_a_rejected_call_is_told(peer, chat):
    peer.replies = [ASKED, [pending("c1")], DONE]
    await chat.send()
    await chat.decide("reject")
    assert (chat.said, peer.inputs[2]["messages"][2]["error"]) == (["Done"], "declined")


async def test_an_approved_page_call_moves_below_what_the_agent_adds(peer, chat):
    peer.replies = [ASKED, [text("Opening"), *call(args='{"id":8}', call_id="c2"), pending("c1", "c2")], DONE]
    await chat.send()
    await chat.decide("approve")
    assert (chat.opened, chat.steps) == ([7, 8], ["open_note not_run", "open_note ok", "open_note ok"])
    assert not any("error" in message for message in peer.inputs[2]["messages"])


async def test_an_approved_page_call_that_is_made_anew_runs_once(peer, chat):
    peer.replies = [ASKED, [*call(call_id="c2"), finished()], DONE]
    await chat.send()
    await chat.decide("approve")
    assert (chat.opened, chat.steps) == ([7], ["open_note not_run", "open_note ok"])


@pytest.mark.parametrize(("answer", "step"), [("approve", "ok"), ("reject", "declined"), (None, "not_run")])
async def test_an_approved_page_call_still_passes_its_own_gates(peer, chat, answer, step):
    peer.replies = [[*call("clear_page", "{}"), interrupted(toolCallId="c1")], [pending("c1")], DONE]
    await chat.send()
    await chat.decide("approve")
    assert chat.state.questions[0].kind == "confirmation"
    await (chat.decide(answer) if answer else chat.send())
    assert (chat.steps, chat.said) == ([f"clear_page {step}"], ["Done"])


@pytest.mark.parametrize(("decision", "error"), [("reject", "declined"), ("approve", "unknown")])
async def test_another_tool_may_reuse_the_id_of_a_call_that_got_no_result(peer, chat, decision, error):
    peer.replies = [[*call("pay"), interrupted(toolCallId="c1")], [*call(), pending("c1")], DONE]
    await chat.send()
    await chat.decide(decision)
    assert (chat.opened, chat.steps) == ([7], [f"pay {error}", "open_note ok"])
    assert peer.roles() == ["user", "assistant", "tool", "assistant", "tool"]
    assert [message.get("error") for message in peer.inputs[2]["messages"][2::2]] == [error, None]


async def test_a_reused_id_in_a_snapshot(peer, chat):
    reused = snapshot(said("m1", name="pay"), said("m2"))
    peer.replies = [[*call("pay"), interrupted(toolCallId="c1")], [reused, pending("c1")], DONE]
    await chat.send()
    await chat.decide("reject")
    assert (chat.opened, chat.steps) == ([7], ["pay declined", "open_note ok"])


async def test_the_result_of_a_reused_id_is_the_new_calls(peer, chat):
    result = event("TOOL_CALL_RESULT", messageId="r1", toolCallId="c1", content="Found")
    peer.replies = [[*call("pay"), interrupted(toolCallId="c1")], [*call("search"), result, *DONE]]
    await chat.send()
    await chat.decide("approve")
    assert chat.steps == ["pay unknown", "search answered"]


CHANGED = {
    "pending": [*call(args='{"id":8}'), pending("c1")],
    "asked about": [*call(args='{"id":8}'), interrupted(toolCallId="c1")],
    "in a snapshot": [snapshot(said("m1", args='{"id":8}')), pending("c1")],
}


@pytest.mark.parametrize("events", CHANGED.values(), ids=CHANGED)
@pytest.mark.parametrize("decision", ["approve", "reject"])
async def test_a_decision_does_not_pass_to_other_arguments(peer, chat, events, decision):
    peer.replies = [ASKED, events, DONE]
    await chat.send()
    await chat.decide(decision)
    assert "the call 'c1' came again with other arguments" in chat.state.error.message
    await chat.retry()
    assert (chat.opened, chat.said, chat.state.error) == ([], ["Done"], None)


async def test_unreadable_headers_do_not_quote_their_value(peer, chat):
    other = Chat(chat.url, headers={"Authorization": "secret\n"})
    await other.send()
    assert (peer.inputs, "secret" in other.state.error.message) == ([], False)
    assert "Authorization" in other.state.error.message


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        ({"op": "add", "path": "/a/0", "value": None}, {"a": [None, 1], "b/~": 2}),
        ({"op": "replace", "path": "", "value": [3]}, [3]),
        ({"op": "remove", "path": "/b~1~0"}, {"a": [1]}),
        ({"op": "move", "from": "/b~1~0", "path": "/a/1"}, {"a": [1, 2]}),
        ({"op": "copy", "from": "/a", "path": "/c"}, {"a": [1], "b/~": 2, "c": [1]}),
        ({"op": "test", "path": "/a", "value": [1]}, {"a": [1], "b/~": 2}),
        ({"op": "test", "path": "/a", "value": []}, None),
        ({"op": "replace", "path": "/c", "value": 1}, None),
        ({"op": "add", "path": "/a/2", "value": 1}, None),
        ({"op": "add", "path": "/a/-1", "value": 1}, None),
        ({"op": "add", "path": "a", "value": 1}, None),
        ({"op": "add", "path": "/c"}, None),
        ({"op": "merge", "path": "/a", "value": 1}, None),
    ],
)
def test_json_patch(operation, expected):
    state = {"a": [1], "b/~": 2}
    if expected is None:
        with pytest.raises(ValueError, match="does not apply"):
            patched(state, [operation])
    else:
        assert patched(state, [operation]) == expected
    assert state == {"a": [1], "b/~": 2}


def test_a_patch_cannot_grow_without_limit():
    with pytest.raises(jsondata.JsonError, match="larger than the limit"):
        patched(["x" * 1000], [{"op": "copy", "from": "", "path": "/-"}] * 60)


async def test_a_save_does_not_grow_with_the_conversation_and_the_agent_gets_all_of_it(peer, chat):
    sizes = []
    for turn in range(20):
        peer.replies = [[*call(), finished()], [text("Words " * 50, f"m{turn}"), finished()]]
        await chat.send(f"Message {turn:02}")
        record = (await chat.backend.load("thread-1")).record
        sizes.append(len(json.dumps([record.metadata, record.messages[-4].to_json()])))
    assert sizes[-1] < 1.05 * sizes[1]
    assert peer.roles() == ["user", "assistant", "tool", "assistant"] * 19 + ["user", "assistant", "tool"]


@pytest.mark.parametrize(("stored", "tested"), [(1, True), (False, 0), ({"a": [1]}, {"a": [True]})])
def test_a_patch_does_not_take_a_number_for_a_boolean(stored, tested):
    assert patched({"x": stored}, [{"op": "test", "path": "/x", "value": stored}]) == {"x": stored}
    with pytest.raises(ValueError, match="does not apply"):
        patched({"x": stored}, [{"op": "test", "path": "/x", "value": tested}])


async def test_attached_files_reach_the_agent_and_stay_out_of_the_stored_thread(peer, chat):
    chat = Chat(chat.url, attachments=MemoryAttachments())
    await chat.controller.attach("a.csv", CSV.encode())
    await chat.controller.attach("b.png", PNG)
    peer.replies = [[text("Seen"), finished()]]
    await chat.send("Look")
    image, words = peer.inputs[0]["messages"][0]["content"]
    RunAgentInput.model_validate(peer.inputs[0])
    assert (image["source"], CSV in words["text"]) == (
        {"type": "data", "value": as_base64(PNG), "mimeType": "image/png"},
        True,
    )

    echoed = {"id": "theirs", "role": "user", "content": [image, words]}
    peer.replies = [[event("MESSAGES_SNAPSHOT", messages=[echoed]), text("Yes", "m2"), finished()], DONE]
    await chat.send("Still there?")
    await chat.send("And now?")
    assert peer.inputs[2]["messages"][0]["content"] == [image, words]
    stored = str((await chat.backend.load("thread-1")).record.to_json())
    assert (as_base64(PNG) in stored, "name;url" in stored) == (False, False)
    chat.controller.dispose()


async def test_what_an_agent_said_can_be_searched(chat, peer):
    peer.replies.append([text("The notes are in Lyon"), finished()])
    await chat.send()
    assert [(each.id, each.excerpt) for each in await chat.controller.search("lyon")] == [
        ("thread-1", "The notes are in Lyon")
    ]
