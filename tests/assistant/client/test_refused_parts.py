"""A provider refuses some part of a conversation, in its own words and shapes, and the conversation goes on."""

import json

import pytest

from pagehand.assistant import Tool
from pagehand.assistant.engine.replies.set_aside import MAX_TRIALS
from pagehand.server import connect_model
from tests.assistant.support import call
from tests.support.files import PDF, PNG
from tests.support.provider_server import (
    ProviderServer,
    Reply,
    chat_reply,
    error_reply,
    json_reply,
    responses_event,
    responses_reply,
)

UPSTREAM = json.dumps({"type": "error", "error": {"type": "invalid_request_error", "message": "Could not process it"}})
FAILED = {"status": "failed", "error": {"code": "invalid_image", "message": "It is not valid."}}
REFUSALS = {
    "Ollama": lambda: error_reply(400, "invalid message format", type="invalid_request_error"),
    "llama.cpp": lambda: error_reply(500, "unsupported content[].type", type="server_error", code=500),
    "Azure": lambda: error_reply(400, "The response was filtered", code="content_filter", param="prompt"),
    "OpenRouter": lambda: error_reply(400, "Provider returned error", code=400, metadata={"raw": UPSTREAM}),
    "a firewall": lambda: json_reply("No", 403),
    "Responses": lambda: Reply([responses_event("response.failed", response=FAILED)]),
}


@pytest.fixture
def open_chat(connect):
    """Opens a tab whose provider refuses each request for whose text `refuses` is true."""

    async def open_chat(refuses, refusal="Ollama", replies=(), **limits):
        api, write = ("responses", responses_reply) if refusal == "Responses" else (None, chat_reply)
        script = iter(replies)
        provider.otherwise = lambda request: (
            REFUSALS[refusal]() if refuses(request.body.decode()) else next(script, None) or write("Fine.")
        )
        return (await connect(model=connect_model(provider.base_url, "m", api=api), **{"max_retries": 0} | limits))()

    with ProviderServer() as provider:
        open_chat.sent = lambda: [request.body.decode() for request in provider.requests]
        yield open_chat


def notices(tab):
    return [message.content for message in tab.state.messages if message.is_notice and message.content]


@pytest.mark.parametrize("refusal", REFUSALS)
async def test_the_one_refused_file_is_named_and_never_sent_again(open_chat, refusal):
    tab = await open_chat(lambda body: "application/pdf" in body, refusal)
    for name, data in (("a.png", PNG), ("b.pdf", PDF), ("c.png", PNG)):
        await tab.chat.attach(name, data)
    await tab.say("Look")
    assert [name in tab.state.error.message for name in ("a.png", "b.pdf", "c.png")] == [False, True, False]
    before = len(open_chat.sent())
    await tab.say("Use the pictures")
    assert (tab.state.error, tab.state.messages[-1].content, len(open_chat.sent())) == (None, "Fine.", before + 1)
    assert open_chat.sent()[-1].count("data:image/png") == 2


@pytest.mark.parametrize("refusal", ["Azure", "a firewall", "llama.cpp"])
async def test_a_refused_message_is_named_and_the_rest_of_the_conversation_stays(open_chat, refusal):
    tab = await open_chat(lambda body: "forbidden" in body, refusal)
    await tab.say("Remember 42")
    await tab.say("Something forbidden")
    assert ("your message “Something forbidden”" in tab.state.error.message, tab.state.error.retryable) == (True, False)
    await tab.say("Never mind")
    assert (tab.state.error, "Remember 42" in open_chat.sent()[-1]) == (None, True)


async def test_under_a_limit_on_images_the_oldest_gives_way_and_the_turn_goes_on(open_chat):
    tab = await open_chat(lambda body: body.count("data:image") > 1)
    for name, data in (("old.png", PNG), ("new.gif", b"GIF89a\0")):
        await tab.chat.attach(name, data)
        await tab.say("Look")
    assert (tab.state.error, tab.state.messages[-1].content) == (None, "Fine.")
    assert notices(tab) == ["The model's provider refuses the file “old.png”, so the assistant does not see it."]
    await tab.say("And now?")
    assert [words in open_chat.sent()[-1] for words in ("image/gif", "image/png", "does not see")] == [
        True,
        False,
        False,
    ]


async def test_a_refused_result_is_set_aside_and_the_model_still_hears_that_the_step_ran(host, open_chat):
    host.tools = [Tool("read", label="Read the mail", approval_required=False, run=lambda args, ctx: "forbidden")]
    tab = await open_chat(lambda body: "forbidden" in body, "Azure", [chat_reply(calls=[("read", {})])])
    await tab.say("What is new?")
    assert (tab.state.error, ["“Read the mail”" in each for each in notices(tab)]) == (None, [True])
    await tab.say("Thanks")
    [result] = [each for each in json.loads(open_chat.sent()[-1])["messages"] if each["role"] == "tool"]
    assert json.loads(result["content"])["status"] == "ok"


async def test_one_old_message_among_many_is_found_within_the_budget(open_chat):
    banned = []
    tab = await open_chat(lambda body: any(words in body for words in banned))
    for number in range(20):
        await tab.say(f"Message {number}.")
    banned.append("Message 3.")
    await tab.say("Go on")
    assert (tab.state.error, ["“Message 3.”" in each for each in notices(tab)]) == (None, [True])
    assert len(open_chat.sent()) <= 21 + MAX_TRIALS


async def test_a_provider_that_refuses_everything_costs_one_more_request_and_no_part(open_chat):
    tab = await open_chat(lambda body: True)
    await tab.say("Hello")
    assert (tab.state.error.retryable, len(open_chat.sent()), len(tab.state.messages)) == (True, 2, 1)


async def test_a_provider_that_merely_recovers_costs_no_part(open_chat):
    outage = iter([True])
    tab = await open_chat(lambda body: next(outage, False), "llama.cpp")
    await tab.chat.attach("a.png", PNG)
    await tab.say("Look")
    assert (tab.state.error, [message.role for message in tab.state.messages]) == (None, ["user", "assistant"])


async def test_a_picture_is_sent_for_four_replies_and_again_when_the_model_asks(host, tab):
    host.script(*[call("list_notes")] * 5, "Done.")
    await tab.chat.attach("a.png", PNG)
    await tab.say("Enter this")
    [picture] = tab.state.messages[0].attachments
    assert picture.id in host.model.requests[-1].messages[0].content
    host.script(call("show_attachment", id=picture.id), *[call("list_notes")] * 4, "Done.")
    await tab.say("What was the total?")
    shown = [bool(request.messages[0].attachments and request.files) for request in host.model.requests]
    assert shown == [True] * 4 + [False] * 3 + [True] * 4 + [False]
    assert "Look at “a.png” again" in [step.label for step in tab.state.steps]
