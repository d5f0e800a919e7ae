"""Every transport against a real server on loopback, and the makers' SDKs against the same replies."""

import asyncio
import json
import time
from email.utils import formatdate

import anthropic as anthropic_sdk
import httpx
import openai
import pytest

from pagehand._shared.abort import Aborted
from pagehand.model import AbortController, TokenUsage, ToolSpec, TransportError
from pagehand.model.transport.errors import retry_after_ms
from pagehand.server.http import HttpxClient
from tests.model.harness import KEY, anthropic, ask, calls_of, chat, new_budget, responses, take_turn
from tests.support.provider_server import (
    Reply,
    anthropic_event,
    anthropic_reply,
    chat_reply,
    error_reply,
    json_reply,
    responses_reply,
)

TEXT = "Saving 😀\u2028now."
CALLS = [("save", {"id": 7, "note": 'a "b" 😀'}), ("close", {})]
TOOLS = [ToolSpec(name, "Does it.", {"type": "object"}) for name, _ in CALLS]
OVERLOADED = anthropic_event("error", error={"type": "overloaded_error", "message": f"Overloaded for {KEY}"})


@pytest.fixture(
    params=[(chat, chat_reply), (responses, responses_reply), (anthropic, anthropic_reply)],
    ids=["chat", "responses", "anthropic"],
)
def dialect(request):
    return request.param


@pytest.fixture
def transport(dialect, server):
    return dialect[0](HttpxClient(), server.base_url)


@pytest.fixture
def reply(dialect):
    return dialect[1]


async def test_a_turn_and_a_text_request(server, transport, reply):
    server.queue(reply(TEXT, CALLS), reply(TEXT))
    deltas, budget = [], new_budget()
    outcome = await take_turn(transport, tools=TOOLS, on_text=deltas.append, budget=budget)
    assert ("".join(deltas), calls_of(outcome), outcome.turn.stop_reason) == (TEXT, CALLS, "tool_use")
    assert (len(deltas), outcome.receipt.model, outcome.turn.usage) == (3, "served-1", TokenUsage(11, 7))
    assert ((await ask(transport, budget=budget)).text, budget.output_tokens) == (TEXT, 14)


async def test_the_openai_sdk_reads_the_same(server):
    server.queue(*[chat_reply(TEXT, CALLS)] * 2)
    ours = (await take_turn(chat(HttpxClient(), server.base_url), tools=TOOLS)).turn
    sent = {key: value for key, value in server.requests[0].json.items() if key != "stream"}
    client = openai.AsyncOpenAI(base_url=server.base_url, api_key=KEY, max_retries=0)
    async with client, client.chat.completions.stream(**sent) as stream:
        theirs = await stream.get_final_completion()
    message = theirs.choices[0].message
    assert [(call.id, call.name, call.input) for call in ours.tool_calls] == [
        (call.id, call.function.name, json.loads(call.function.arguments)) for call in message.tool_calls
    ]
    assert (ours.text, ours.served_model) == (message.content, theirs.model)
    assert ours.usage == TokenUsage(theirs.usage.prompt_tokens, theirs.usage.completion_tokens)
    assert_same_request(server, "authorization")


async def test_the_openai_sdk_reads_the_same_response(server):
    server.queue(*[responses_reply(TEXT, CALLS, thinking="sealed")] * 2)
    ours = (await take_turn(responses(HttpxClient(), server.base_url), tools=TOOLS, effort="low")).turn
    sent = {key: value for key, value in server.requests[0].json.items() if key != "stream"}
    client = openai.AsyncOpenAI(base_url=server.base_url, api_key=KEY, max_retries=0)
    async with client, client.responses.stream(**sent) as stream:
        theirs = await stream.get_final_response()
    reasoning, _, *calls = theirs.output
    assert (ours.content[0].value[0], ours.text) == (reasoning.to_dict(), theirs.output_text)
    assert [(call.id, call.name, call.input) for call in ours.tool_calls] == [
        (call.call_id, call.name, json.loads(call.arguments)) for call in calls
    ]
    assert ours.usage == TokenUsage(theirs.usage.input_tokens, theirs.usage.output_tokens)
    assert ours.usage.cached_input_tokens == theirs.usage.input_tokens_details.cached_tokens
    assert_same_request(server, "authorization")


async def test_the_anthropic_sdk_reads_the_same(server):
    server.queue(*[anthropic_reply(TEXT, CALLS, thinking="Let me see.")] * 2)
    ours = (await take_turn(anthropic(HttpxClient(), server.origin), tools=TOOLS, effort="low")).turn
    sent = {key: value for key, value in server.requests[0].json.items() if key != "stream"}
    client = anthropic_sdk.AsyncAnthropic(base_url=server.origin, api_key=KEY, max_retries=0)
    async with client, client.messages.stream(**sent) as stream:
        theirs = await stream.get_final_message()
    thinking, text, *calls = theirs.content
    assert (ours.content[0].value, ours.text, ours.stop_reason) == (thinking.to_dict(), text.text, theirs.stop_reason)
    assert [(call.id, call.name, call.input) for call in ours.tool_calls] == [(c.id, c.name, c.input) for c in calls]
    usage = theirs.usage
    assert ours.usage == TokenUsage(usage.input_tokens + usage.cache_read_input_tokens, usage.output_tokens)
    assert_same_request(server, "authorization", "anthropic-version")


def assert_same_request(server, *headers):
    ours, theirs = [(sent.path, sent.json, [sent.headers[name] for name in headers]) for sent in server.requests]
    assert ours == theirs


@pytest.mark.parametrize(
    ("response", "retryable", "wait", "words"),
    [
        (error_reply(401, f"Incorrect key: {KEY[:12]}***"), False, None, "credentials were not accepted"),
        (error_reply(400, f"No such model for {KEY}"), False, None, "No such model for [hidden]"),
        (error_reply(429, "Slow down", {"Retry-After": "2"}), True, 2000, "Slow down"),
        (error_reply(429, "Soon", {"Retry-After": "2", "retry-after-ms": "1250"}), True, 1250, "Soon"),
        (error_reply(503, "Gone", {"x-should-retry": "false"}), False, None, "Gone"),
        (error_reply(400, "Again", {"x-should-retry": "true"}), True, None, "Again"),
        (error_reply(429, "Pay up", code="insufficient_quota"), False, None, "Pay up"),
        (error_reply(500, "x" * 395 + KEY), True, None, "HTTP 500"),
        (Reply([b"<h1>Bad gateway</h1>"], 502), True, None, "HTTP 502"),
        (Reply([b"{"], 503, ending="drop"), True, None, "HTTP 503"),
        (Reply([], 307, {"Location": "/v1/elsewhere"}), False, None, "redirect"),
    ],
    ids=lambda value: str(getattr(value, "status", "")),
)
async def test_an_http_error_is_reported_once_without_the_key(server, transport, response, retryable, wait, words):
    server.queue(response)
    budget = new_budget()
    outcome = await take_turn(transport, budget=budget)
    assert (outcome.status, outcome.retryable, outcome.retry_after_ms) == (response.status, retryable, wait)
    assert words in outcome.message
    assert server.base_url in outcome.message
    assert KEY[:5] not in repr(outcome)
    assert (len(server.requests), budget.requests, budget.output_tokens) == (1, 1, 0)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda whole: whole.cut(2, "end").then(OVERLOADED), "Overloaded for [hidden]"),
        (lambda whole: whole.cut(2, "drop"), "connection broke"),
        (lambda whole: whole.cut(2, "end"), "ended before the reply did"),
    ],
)
async def test_a_reply_that_fails_midway(server, transport, reply, spoil, words):
    server.queue(spoil(reply(TEXT, CALLS)))
    budget = new_budget()
    outcome = await take_turn(transport, budget=budget)
    assert (outcome.kind, outcome.partial_text, outcome.retryable) == ("error", "Savin", True)
    assert words in outcome.message
    assert (len(server.requests), outcome.receipt.usage_reported, budget.output_tokens) == (1, False, 100)


async def test_a_stall_times_out_and_closes_the_connection(server, transport, reply):
    server.queue(reply(TEXT).cut(2, "stall").then(b": keep-alive\n\n"))
    assert (await take_turn(transport, timeout_ms=500)).kind == "timeout"
    assert await asyncio.to_thread(server.client_left.wait, 10)
    assert len(server.requests) == 1


@pytest.mark.parametrize("answered", [True, False])
async def test_cancelling_closes_the_connection(server, transport, reply, answered):
    server.queue(reply(TEXT).cut(2, "stall") if answered else Reply(status=None, ending="stall"))
    stop = AbortController()
    request = asyncio.create_task(ask(transport, signal=stop.signal))
    assert await asyncio.to_thread(server.stalled.wait, 10)
    stop.abort()
    assert (await request).kind == "cancelled"
    assert await asyncio.to_thread(server.client_left.wait, 10)


async def test_a_server_that_lingers_after_the_reply_holds_nothing_up(server, transport, reply):
    server.queue(reply(TEXT).cut(99, "stall"))
    assert (await ask(transport)).text == TEXT
    assert await asyncio.to_thread(server.client_left.wait, 10)


async def test_a_connection_closed_without_an_answer(server, transport):
    server.queue(Reply(status=None, ending="drop"))
    outcome = await ask(transport)
    assert (outcome.retryable, outcome.status, len(server.requests)) == (True, None, 1)
    assert "could not be sent" in outcome.message


async def test_answers_that_are_no_stream(server):
    message = {"content": "Hi", "tool_calls": [{"id": "a", "function": {"name": "f", "arguments": "{}"}}]}
    server.queue(
        json_reply({"choices": [{"message": message, "finish_reason": "tool_calls"}]}),
        json_reply({"error": {"message": "No credit", "code": 402}}),
        Reply([b"<!doctype html>"], headers={"Content-Type": "text/html; charset=utf-8"}),
    )
    whole, unpaid, page = [await take_turn(chat(HttpxClient(), server.base_url)) for _ in range(3)]
    assert (whole.turn.text, calls_of(whole)) == ("Hi", [("f", {})])
    assert (unpaid.status, unpaid.retryable) == (402, False)
    assert "check the base URL" in page.message


@pytest.mark.parametrize("key", ["sk-one\ntwo", "sk-one\u2026"])
async def test_a_key_that_cannot_be_a_header_is_refused_unquoted(server, dialect, key):
    outcome = await ask(dialect[0](HttpxClient(), server.base_url, api_key=key))
    assert "printable ASCII" in outcome.message
    assert ("sk-one" in outcome.message, outcome.retryable, server.requests) == (False, False, [])


async def test_headers_are_read_for_each_request_and_never_quoted(server, dialect, reply):
    tokens = iter(["Bearer first-login", "Bearer second-login"])

    async def headers():
        return {"Authorization": next(tokens)}

    server.queue(reply("a"), error_reply(400, "second-login is odd"))
    transport = dialect[0](HttpxClient(), server.base_url + "/?api-version=1", headers=headers)
    assert (await ask(transport)).kind == "completed"
    assert (await ask(transport)).message.endswith(": [hidden] is odd")
    assert [sent.headers["authorization"] for sent in server.requests] == ["Bearer first-login", "Bearer second-login"]
    assert server.requests[0].path in [
        f"/v1/{route}?api-version=1" for route in ("chat/completions", "responses", "messages")
    ]


async def test_a_given_client_reuses_its_connection(server, dialect, reply):
    server.queue(reply("a"), reply("b"))
    async with httpx.AsyncClient() as client:
        transport = dialect[0](HttpxClient(client), server.base_url)
        assert [(await ask(transport)).text for _ in range(2)] == ["a", "b"]
    assert server.requests[0].port == server.requests[1].port


async def test_the_seam_alone(server):
    server.queue(json_reply("é", 404, {"X-Trace": "7"}), Reply(status=204), json_reply("long"), Reply(ending="stall"))
    http, stop = HttpxClient(), AbortController()
    async with http.stream("GET", server.base_url) as response:
        assert (response.status, response.headers["x-trace"], await response.text(99)) == (404, "7", '"\\u00e9"')
    async with http.stream("DELETE", server.base_url) as response:
        assert (response.ok, await response.text(0)) == (True, "")
    async with http.stream("POST", server.base_url, body="é\ud83d") as response:
        with pytest.raises(TransportError, match="limit of 3 bytes"):
            await response.text(3)
    assert server.requests[2].body.decode() == "é\ufffd"
    async with http.stream("GET", server.base_url, signal=stop.signal) as response:
        asyncio.get_running_loop().call_soon(stop.abort)
        with pytest.raises(Aborted):
            await response.text(99)
    assert await asyncio.to_thread(server.client_left.wait, 10)
    with pytest.raises(TransportError, match="absolute"):
        await http.stream("GET", "/v1").__aenter__()


def test_retry_after_as_seconds_or_a_date():
    def wait(value):
        return retry_after_ms({"retry-after": value})

    assert [wait(text) for text in ("0.5", "-1", "soon", "nan", "Mon, 31 Feb 2020 00:00:00 GMT")] == [500, *[None] * 4]
    assert [wait(text) for text in ("", f"Sun, 06 Nov {'9' * 30} 08:49:37 GMT")] == [None, None]
    assert [
        wait(text)
        for text in (formatdate(0, usegmt=True), "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994")
    ] == [0] * 3
    assert wait(formatdate(time.time() + 3600, usegmt=True)) == pytest.approx(3_600_000, abs=60_000)
