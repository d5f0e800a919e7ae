"""The controller on CPython, against a real pydantic-ai server."""

import asyncio
import json

import pytest
from pydantic_ai.models.function import DeltaThinkingPart
from pydantic_ai.models.test import TestModel
from starlette.responses import Response

from pagehand.assistant import AssistantController
from pagehand.assistant.agui import AguiBackend
from pagehand.server import HttpxClient
from tests.assistant.support import forever, until
from tests.peers.agui_agent import Peer, calls
from tests.peers.agui_chat import Chat
from tests.peers.programs import example
from tests.server.support import running

DELETE, OPEN = ("delete_note", {"id": 3}), ("open_note", {"id": 7})


@pytest.fixture
def peer():
    return Peer()


@pytest.fixture
async def chat(peer):
    async with running(peer.app()) as url:
        yield Chat(url, headers=lambda: {"X-Run": str(len(peer.inputs))})


def returns(peer):
    return [content for kind, content in peer.heard() if kind == "tool-return"]


async def test_text_streams_and_the_history_goes_back(peer, chat):
    drafts = set()
    chat.controller.subscribe(lambda: drafts.add(chat.state.draft))
    peer.replies = [["Hel", "lo 😀"], ["Again"]]
    await chat.send("Hi")
    await chat.send("More")
    assert (chat.said, chat.state.error) == (["Hello 😀", "Again"], None)
    assert "Hel" in drafts
    assert peer.heard() == [("user-prompt", "Hi"), ("text", "Hello 😀"), ("user-prompt", "More")]
    assert [headers["x-run"] for headers in peer.headers] == ["0", "1"]
    assert json.loads(peer.inputs[0]["context"][0]["value"]) == {"title": "Notes", "route": "/notes"}


async def test_page_actions_are_frontend_tools(peer, chat):
    peer.replies = [["Opening.", calls(OPEN)], [calls(("open_note", {"id": 8}))], ["Done"]]
    await chat.send()
    assert peer.offered[0]["open_note"]["properties"] == {"id": {"type": "integer"}}
    assert (chat.opened, chat.steps, chat.said) == ([7, 8], ["open_note ok"] * 2, ["Opening.", "Done"])
    assert [result["result"] for result in returns(peer)] == [{"open": 7}, {"open": 8}]


async def test_a_refused_page_call_is_explained_to_the_model(peer, chat):
    peer.replies = [[calls(("clear_page", {}), ("open_note", {"id": "7"}))], ["Sorry"]]
    await chat.send()
    assert chat.state.questions[0].kind == "confirmation"
    await chat.decide("reject")
    assert (chat.steps, chat.state.error) == (["clear_page declined", "open_note not_run"], None)
    declined, invalid = map(str, returns(peer))
    assert "integer" in invalid
    assert "The user declined clear_page" in declined


async def test_the_agents_own_tool_is_a_step(peer, chat):
    peer.replies = [[calls(("count_notes", {}))], ["Three"], ["Yes"]]
    await chat.send()
    await chat.send("Sure?")
    assert (chat.steps, chat.said, len(peer.inputs)) == (["count_notes answered"], ["Three", "Yes"], 2)
    assert [kind for kind, _ in peer.heard()] == ["user-prompt", "tool-call", "tool-return", "text", "user-prompt"]


async def test_an_approved_interrupt_runs_once_whichever_tabs_approve(peer, chat):
    peer.replies = [[calls(DELETE)], ["Deleted"]]
    await chat.send()
    other = await chat.another_tab()
    [question] = other.state.questions
    assert (question.kind, question.name, question.args, peer.deleted) == ("approval", *DELETE, [])
    await asyncio.gather(chat.decide("approve"), other.decide("approve"))
    assert (peer.deleted, len(peer.inputs)) == ([3], 2)
    assert chat.steps == other.steps == ["delete_note answered"]
    assert chat.said == ["Deleted"]


async def test_a_rejection_carries_its_reason(peer, chat):
    peer.replies = [[calls(DELETE)], ["Kept"], ["Yes"]]
    await chat.send()
    await chat.decide("reject", "I need it")
    await chat.send("Sure?")
    assert (peer.deleted, chat.steps, returns(peer)) == ([], ["delete_note declined"], ["I need it"])


async def test_one_resume_covers_every_interrupt_and_carries_the_pages_results(peer, chat):
    peer.replies = [[calls(DELETE, OPEN, ("count_notes", {}), ("delete_note", {"id": 4}))], ["Done"]]
    await chat.send()
    await chat.decide("approve")
    assert len(peer.inputs) == 1
    await chat.decide("reject")
    assert (peer.deleted, chat.opened, chat.said, len(returns(peer))) == ([3], [7], ["Done"], 4)
    assert chat.steps == ["count_notes answered", "open_note ok", "delete_note answered", "delete_note declined"]


@pytest.mark.parametrize("stop_first", [False, True])
async def test_typing_cancels_the_questions_and_takes_back_a_yes(peer, chat, stop_first):
    peer.replies = [[calls(DELETE, ("delete_note", {"id": 4}))], ["Right"], ["Still here"]]
    await chat.send()
    await chat.decide("approve")
    if stop_first:
        await chat.controller.stop()
    await chat.send("No, wait")
    assert (chat.state.error, peer.deleted, chat.steps) == (None, [], ["delete_note not_run"] * 2)
    assert [entry["status"] for entry in peer.inputs[1]["resume"]] == ["cancelled"] * 2
    assert [kind for kind, _ in peer.heard()][3:] == ["tool-return", "tool-return", "user-prompt"]
    await chat.send("Hello?")
    assert (chat.said, len(returns(peer))) == (["Right", "Still here"], 2)


async def test_a_resume_whose_answer_is_lost_is_never_sent_again(peer, chat):
    peer.replies = [[calls(DELETE)], ["Unheard"], ["I will check"]]
    await chat.send()
    respond = peer.respond

    async def behind_a_failing_proxy(request):
        peer.respond = respond
        async for _ in (await respond(request)).body_iterator:
            pass
        return Response(status_code=502)

    peer.respond = behind_a_failing_proxy
    await chat.decide("approve")
    assert (chat.state.error.message, chat.steps) == ("The agent answered with HTTP 502.", ["delete_note unknown"])
    await chat.retry()
    assert (peer.deleted, chat.said) == ([3], ["I will check"])
    assert ["resume" in run for run in peer.inputs] == [False, True, False]
    assert "Outcome unknown" in str(returns(peer))


async def test_a_retry_repeats_no_tool(peer, chat):
    peer.replies = [[calls(DELETE)], ["Dele", RuntimeError("The model is busy")], ["Deleted"]]
    await chat.send()
    await chat.decide("approve")
    assert chat.state.error.message == "The agent failed: The model is busy"
    assert (chat.state.messages[-1].content, chat.state.messages[-1].incomplete) == ("Dele", True)
    await chat.retry()
    assert (peer.deleted, chat.state.error, peer.heard()[-1]) == ([3], None, ("tool-return", "deleted 3"))


async def test_stop_keeps_what_was_read(peer, chat):
    peer.replies = [["Once upon", forever], ["a time"]]
    await chat.controller.send("A story")
    await until(lambda: chat.state.draft)
    await chat.controller.stop()
    await chat.send("Go on")
    assert peer.heard() == [("user-prompt", "A story"), ("text", "Once upon"), ("user-prompt", "Go on")]


async def test_reasoning_goes_back_signed_and_is_not_shown(peer, chat):
    peer.replies = [[{5: DeltaThinkingPart(content="Hmm", signature="signed")}, calls(OPEN)], ["Done"]]
    await chat.send()
    [thought] = [part for part in peer.prompts[-1] if part.part_kind == "thinking"]
    assert (thought.content, thought.signature, chat.said) == ("Hmm", "signed", ["Done"])


async def test_an_undo_reaches_the_model(peer, chat):
    peer.replies = [[calls(OPEN)], ["Open"], ["I see"]]
    await chat.send()
    await chat.controller.undo()
    await chat.send("And now?")
    assert (chat.opened, chat.steps) == ([], ["open_note undone"])
    assert "The user undid these calls, newest first: open_note" in str(peer.heard()[-2])


async def test_an_agent_that_calls_for_ever_is_halted(peer, chat):
    peer.replies = [[calls(OPEN)]] * 50
    await chat.send()
    assert (chat.state.error.code, len(peer.inputs)) == ("ASSISTANT_BUDGET_EXHAUSTED", 40)


async def test_threads_are_kept_apart_by_agent_and_user(peer, chat):
    peer.replies = [["Hello"]]
    await chat.send("Mine")
    others = Chat(chat.url + "/other", chat.storage), Chat(chat.url, chat.storage, user_id="user-2")
    assert [await other.controller.conversations() for other in others] == [[], []]
    assert [summary.title for summary in await chat.controller.conversations()] == ["Mine"]


async def test_the_documented_agent():
    exec(example("ag-ui.md", "agent"), server := {})
    async with running(server["make_app"](TestModel())) as url:
        chat = AssistantController(backend=AguiBackend(url=f"{url}/agent", http=HttpxClient()))
        await chat.send("Delete a note")
        await chat.wait()
        [question] = chat.state.questions
        assert "Approve delete_note" in question.prompt
        await chat.decide(question.id, "approve")
        await chat.wait()
    assert (chat.state.error, chat.state.messages[-1].content) == (None, '{"delete_note":"Deleted note 0"}')


async def test_the_user_edits_the_arguments_of_the_agents_own_tool(peer, chat):
    peer.replies = [[calls(DELETE)], ["Deleted"]]
    await chat.send()
    assert await chat.controller.edit(chat.state.questions[0].id, {"id": 4}) is None
    await chat.controller.wait()
    assert (chat.state.questions[0].args, len(peer.inputs)) == ({"id": 4}, 1)
    await chat.decide("approve")
    assert (peer.deleted, chat.state.steps[0].args) == ([4], {"id": 4})
