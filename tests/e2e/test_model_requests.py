"""Model requests from a page: real Pyodide, real `fetch`, and a provider on another origin."""

import json
from pathlib import Path

import pytest

from tests.support.provider_server import (
    ProviderServer,
    Reply,
    anthropic_event,
    anthropic_reply,
    chat_chunk,
    chat_reply,
    error_reply,
    json_reply,
    sse,
)

KEY = "sk-test-0123456789abcdef"
TEXT = "Saving 😀\u2028now."
REPLIES = {"chat": chat_reply, "anthropic": anthropic_reply}
HELPERS = f"""
import dataclasses
from pagehand.browser._adapters.fetch import FetchClient
from pagehand.model import *
from pagehand.model.anthropic import anthropic_transport
from pagehand.model.chat_completions import FlowAiConfig, chat_completions_transport

def connect(dialect, url):
    if dialect == "anthropic":
        return anthropic_transport(http=FetchClient(), base_url=url, api_key={KEY!r})
    return chat_completions_transport(FlowAiConfig(model="m", base_url=url, api_key={KEY!r}), http=FetchClient())

def terms(timeout_ms=20_000):
    budget = create_root_budget(max_requests=5, max_output_tokens=1000)
    return dict(model="m", route="page", max_output_tokens=100, route_ceiling=100, budget=budget, timeout_ms=timeout_ms)

async def take_turn(dialect, url, timeout_ms=20_000, **options):
    given = terms(timeout_ms) | options
    outcome = await run_tool_turn(
        transport=connect(dialect, url), system="", messages=[UserMessage("Hi 😀")], tools=[], **given
    )
    return dataclasses.asdict(outcome) | dict(charged=given["budget"].output_tokens)
"""

either_dialect = pytest.mark.parametrize("dialect", REPLIES)


@pytest.fixture
def server():
    with ProviderServer() as running:
        yield running


@pytest.fixture
def run(shared_tab):
    return lambda source: shared_tab.py(f"{HELPERS}\n{source}")


@pytest.fixture
def turn(run, server):
    return lambda dialect, options="": run(f"await take_turn({dialect!r}, {server.base_url!r}, {options})")


def take_network_errors(tab):
    """The browser logs a failed request by itself. Anything else in the console would be our fault."""
    assert [text for text in tab.take_problems() if "Failed to load resource" not in text and "CORS" not in text] == []


@either_dialect
def test_a_tool_turn(server, turn, dialect):
    server.queue(REPLIES[dialect](TEXT, [("save", {"id": 7})]))
    outcome = turn(dialect)
    text, call = outcome["turn"]["content"]
    assert (text["text"], call["name"], call["input"], outcome["charged"]) == (TEXT, "save", {"id": 7}, 7)
    [sent] = server.requests
    assert (sent.json["messages"], sent.headers["authorization"]) == (
        [{"role": "user", "content": "Hi 😀"}],
        f"Bearer {KEY}",
    )


@either_dialect
@pytest.mark.parametrize(("status", "retryable"), [(401, False), (429, True), (500, True)])
def test_an_http_error(server, turn, shared_tab, dialect, status, retryable):
    server.queue(error_reply(status, f"Not with {KEY}", {"Retry-After": "3"}))
    outcome = turn(dialect)
    assert (outcome["status"], outcome["retryable"], outcome["retry_after_ms"]) == (status, retryable, 3000)
    assert (KEY in json.dumps(outcome), len(server.requests), outcome["charged"]) == (False, 1, 0)
    take_network_errors(shared_tab)


@either_dialect
def test_an_error_inside_the_stream(server, turn, dialect):
    server.queue(REPLIES[dialect](TEXT).cut(2, "end").then(anthropic_event("error", error={"message": "busy"})))
    outcome = turn(dialect)
    assert (outcome["message"][-4:], outcome["partial_text"], outcome["charged"]) == ("busy", "Savin", 100)
    assert len(server.requests) == 1


@either_dialect
def test_a_dropped_connection(server, turn, shared_tab, dialect):
    server.queue(REPLIES[dialect](TEXT).cut(2, "drop"))
    outcome = turn(dialect)
    assert (outcome["kind"], outcome["retryable"], len(server.requests)) == ("error", True, 1)
    take_network_errors(shared_tab)


@either_dialect
def test_a_stall_times_out_and_closes_the_connection(server, turn, dialect):
    server.queue(REPLIES[dialect](TEXT).cut(2, "stall"))
    assert turn(dialect, "timeout_ms=1000")["kind"] == "timeout"
    assert server.client_left.wait(10)
    assert len(server.requests) == 1


@either_dialect
@pytest.mark.parametrize("answered", [True, False])
def test_cancelling_closes_the_connection(server, run, dialect, answered):
    server.queue(REPLIES[dialect](TEXT).cut(2, "stall") if answered else Reply(status=None, ending="stall"))
    start = f"take_turn({dialect!r}, {server.base_url!r}, signal=stop.signal)"
    run(f"import asyncio\nstop = AbortController()\nturn = asyncio.ensure_future({start})\n0")
    assert server.stalled.wait(10)
    assert run("stop.abort()\nawait turn")["kind"] == "cancelled"
    assert server.client_left.wait(10)


def test_only_the_usual_headers_need_allowing_and_a_refusal_names_cors(server, turn, shared_tab):
    server.allowed_headers = "Content-Type, Authorization"
    server.queue(chat_reply("a"))
    assert turn("chat")["kind"] == "completed"
    assert "CORS" in turn("anthropic")["message"]
    take_network_errors(shared_tab)


def test_a_redirect_is_not_followed(server, turn):
    server.queue(Reply([], 307, {"Location": "/v1/elsewhere"}))
    assert "redirect" in turn("chat")["message"]
    assert len(server.requests) == 1


def test_the_seam_alone(server, run):
    server.queue(json_reply("a", headers={"X-Trace": "7"}), Reply(status=204), Reply(ending="stall"))
    source = f"""
seen, stop = [], AbortController()
for method in ("GET", "DELETE"):
    async with FetchClient().stream(method, {server.base_url!r}) as response:
        seen.append([response.status, response.headers.get("x-trace"), await response.text(9)])
async with FetchClient().stream("GET", {server.base_url!r}, signal=stop.signal) as response:
    stop.abort()
    try:
        await response.text(9)
    except Exception as error:
        seen.append(type(error).__name__)
seen"""
    assert run(source) == [[200, "7", '"a"'], [204, None, ""], "Aborted"]
    assert server.client_left.wait(10)


def test_deep_nesting_is_refused_everywhere_and_the_interpreter_lives(server, run, turn):
    deep = "[" * 8000 + "]" * 8000
    call = chat_chunk({"tool_calls": [{"function": {"name": "f", "arguments": deep}}]}, "tool_calls")
    server.queue(Reply([sse(deep)]), Reply([call]))
    assert "nested more than" in turn("chat")["message"]
    assert turn("chat")["turn"]["content"][0]["raw_input"] == deep
    source = """
from pagehand.model.artifacts import parse_model_change_batch
try:
    parse_model_change_batch("[" * 8000)
except ValueError as error:
    batch = str(error)
prepared = await run_model_request(transport=None, messages=[], prepare_input=lambda: "[" * 8000, **terms())
[parse_json_output("[" * 8000).reason, batch, prepared.message]"""
    reason, *messages = run(source)
    assert reason == "too-deep"
    assert ["nested more than" in message for message in messages] == [True, True]


def test_the_deepest_input_allowed_is_digested_and_sent(server, run):
    server.queue(chat_reply("ok"))
    prepared = '{"messages":[{"role":"user","content":' + "[" * 125 + "]" * 125 + "}]}"
    request = f"transport=connect('chat', {server.base_url!r}), messages=[], prepare_input=lambda: {prepared!r}"
    receipt = run(f"(await run_model_request({request}, **terms())).receipt.to_json()")
    assert (receipt["outcome"], "inputDigest" in receipt["provenance"]) == ("completed", True)


def test_digests_are_the_same_as_on_a_server(run):
    vectors = json.loads((Path(__file__).parents[1] / "model" / "digests.json").read_text())["input"]
    source = f"""
async def echo(call):
    call.on_complete("ok")
texts = {[vector["prepared"] for vector in vectors]!r}
outcomes = [await run_model_request(transport=echo, messages=[], prepare_input=lambda: t, **terms()) for t in texts]
[outcome.receipt.to_json()["provenance"].get("inputDigest", dict()).get("value") for outcome in outcomes]"""
    assert run(source) == [vector.get("sha256") for vector in vectors]
