import asyncio
import json
import re
import time

import pytest

from pagehand.model import AbortController, TextBlock, TokenUsage, ToolCallBlock, ToolTurn, TransportError
from pagehand.testing.scripted_transport import ScriptedTransport
from tests.model.harness import ask, calls_of, new_budget, take_turn

either_kind = pytest.mark.parametrize("run", [ask, take_turn])
SCHEMA = {"name": "label", "schema": {"type": "object"}}


def reporting(*reports):
    async def transport(call):
        for name, value in reports:
            getattr(call, f"on_{name}")(value)

    return transport


def broken(*_):
    raise RuntimeError("it broke")


async def test_a_whole_receipt():
    receipts, starts = [], []
    reports = [("output_format", "json-schema"), ("token_usage", TokenUsage(12, 3)), ("finish_reason", "stop")]
    outcome = await ask(
        reporting(*reports, ("complete", " x\n")),
        output_schema=SCHEMA,
        route_ceiling=40,
        timeout_ms=1500.9,
        prompt_version="triage.v1",
        on_start=starts.append,
        on_receipt=receipts.append,
    )
    assert (outcome.kind, outcome.text, receipts) == ("completed", " x\n", [outcome.receipt])
    written = outcome.receipt.to_json()
    assert re.fullmatch(rf"req-{starts[0].started_at}-\d+", starts[0].id)
    assert written.pop("startedAt") <= written.pop("finishedAt") <= time.time() * 1000
    digest = "f41a06967e9098400c8010e8aa2eec6b1e8f8bb7c78d120d5de4720871912774"
    assert written == {
        "id": starts[0].id,
        "model": "asked-1",
        "route": "test",
        "outcome": "completed",
        "usageReported": True,
        "inputTokens": 12,
        "outputTokens": 3,
        "outputFormat": "json-schema",
        "provenance": {
            "contractVersion": "ifc-lite.ai.request.v1",
            "grantedOutputTokens": 40,
            "timeoutMs": 1500,
            "finishReason": "stop",
            "promptVersion": "triage.v1",
            "inputDigestUnavailable": "opaque-input",
            "outputTextDigest": {"algorithm": "sha256", "referent": "output-text.utf8.v1", "value": digest},
        },
    }


@pytest.mark.parametrize(
    ("reports", "kind", "charged"),
    [
        ([("complete", "a")], "completed", 100),
        ([("complete", "a"), ("finish_reason", "content_filter")], "completed", 100),
        ([("complete", "a"), ("finish_reason", "length"), ("token_usage", TokenUsage(1, 900))], "truncated", 100),
        ([("complete", "a"), ("finish_reason", "max_tokens"), ("token_usage", TokenUsage(1, 9))], "truncated", 9),
        ([("complete", "a"), ("token_usage", TokenUsage(1, -9))], "completed", 100),
        ([("complete", "a"), ("token_usage", {"outputTokens": 0})], "completed", 100),
        ([("complete", "a"), ("error", "first"), ("token_usage", TokenUsage(1, 9))], "error", 9),
        ([("complete", " \ufeff\n"), ("finish_reason", "length")], "error", 100),
        ([("chunk", "a")], "error", 100),
        ([("chunk", b"a"), ("complete", "a")], "error", 0),
        ([], "error", 0),
    ],
)
async def test_the_charge_follows_what_was_observed(reports, kind, charged):
    budget = new_budget()
    outcome = await ask(reporting(*reports), budget=budget)
    assert (outcome.kind, outcome.receipt.outcome, budget.requests, budget.output_tokens) == (kind, kind, 1, charged)
    assert (outcome.receipt.provenance.output_text_digest is None) == (kind == "error")


async def test_errors_say_what_happened():
    first = await ask(reporting(("chunk", "Hal"), ("error", ValueError("first")), ("error", "second")))
    assert (first.code, first.message, first.partial_text) == ("request-failed", "first", "Hal")
    empty = await ask(reporting())
    assert (empty.code, empty.message, empty.retryable) == ("empty-output", "empty-output", True)
    assert not (await ask(reporting(("finish_reason", "length")))).retryable
    busy = await ask(ScriptedTransport(TransportError("busy", retryable=True, status=429, retry_after_ms=5)))
    assert (busy.retryable, busy.status, busy.retry_after_ms) == (True, 429, 5)


@pytest.mark.parametrize("version", ["", ".v1", "a b", "é", "v1\n", "v" * 201])
async def test_unsafe_labels_stay_off_the_receipt(version):
    transport = reporting(("complete", "a"), ("finish_reason", "tool_use"), ("output_format", "text"))
    written = (await ask(transport, prompt_version=version)).receipt.to_json()
    assert written["provenance"]["finishReason"] == "unknown"
    assert not {"promptVersion", "outputFormat", "inputTokens"} & {*written, *written["provenance"]}


@either_kind
async def test_nothing_happens_when_stopped_beforehand_or_out_of_budget(run):
    transport, receipts, budget, stop = ScriptedTransport("a"), [], new_budget(max_requests=1), AbortController()
    stop.abort()
    stopped = await run(transport, budget=budget, signal=stop.signal, on_receipt=receipts.append)
    assert (stopped.kind, stopped.receipt.provenance, budget.requests) == ("cancelled", None, 0)
    budget.requests = 1
    refused = await run(transport, budget=budget, on_receipt=receipts.append)
    assert (refused.kind, refused.reason, receipts, transport.calls) == ("refused", "budget-exhausted", [], [])


@either_kind
@pytest.mark.parametrize("kind", ["timeout", "cancelled"])
async def test_a_transport_that_will_not_stop_is_left_behind(run, kind):
    stop, release, finished, seen, budget = AbortController(), asyncio.Event(), asyncio.Event(), [], new_budget()

    async def stubborn(call):
        write = call.on_chunk if run is ask else call.on_text
        write("early")
        if kind == "cancelled":
            stop.abort()
        try:
            await release.wait()
        except asyncio.CancelledError:
            await release.wait()
        write("late")
        call.on_token_usage(TokenUsage(0, 0))
        finished.set()

    listener = {"on_chunk" if run is ask else "on_text": seen.append}
    outcome = await run(
        stubborn, timeout_ms=200 if kind == "timeout" else 9000, signal=stop.signal, budget=budget, **listener
    )
    release.set()
    await finished.wait()
    assert (outcome.kind, outcome.receipt.outcome, seen, budget.output_tokens) == (kind, kind, ["early"], 100)


@either_kind
async def test_cancelling_the_task_settles_and_propagates(run):
    entered, receipts, budget = asyncio.Event(), [], new_budget()
    transport = ScriptedTransport(lambda call: entered.set() or asyncio.Event().wait())
    task = asyncio.create_task(run(transport, budget=budget, on_receipt=receipts.append))
    await entered.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert transport.calls[0].signal.aborted
    assert ([receipt.outcome for receipt in receipts], budget.output_tokens) == (["cancelled"], 0)


@either_kind
async def test_a_transport_that_cancels_itself_is_an_error(run):
    async def transport(call):
        raise asyncio.CancelledError

    assert (await run(transport)).kind == "error"


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"on_start": lambda start: start.cancel()}, "cancelled", None),
        ({"on_start": broken}, "error", "it broke"),
        ({"prepare_input": broken}, "error", "it broke"),
        ({"prepare_input": lambda: time.sleep(0.02) or '{"messages":[]}', "timeout_ms": 10}, "timeout", None),
        ({"prepare_input": lambda: "{"}, "error", "not valid JSON"),
        ({"prepare_input": lambda: "[" * 8000}, "error", "nested more than 128"),
        *(
            ({"prepare_input": lambda text=text: text}, "error", "invalid-request-input-snapshot")
            for text in (None, "[]", "{}", '{"messages":{}}', '{"messages":[NaN]}', '{"messages":[],"system":null}')
        ),
    ],
)
async def test_stopping_before_the_transport_costs_a_request_and_no_tokens(options, kind, message):
    transport, budget, receipts = ScriptedTransport("a"), new_budget(), []
    outcome = await ask(transport, budget=budget, on_receipt=receipts.append, **options)
    assert (outcome.kind, transport.calls, budget.requests, budget.output_tokens) == (kind, [], 1, 0)
    assert (receipts, outcome.receipt.provenance) == ([outcome.receipt], None)
    if message:
        assert message in outcome.message
        assert not outcome.retryable


async def test_prepared_input_replaces_all_three_fields_and_opaque_input_is_untouched():
    transport, opaque = ScriptedTransport("a", "b"), [object()]
    await ask(transport, system="old", output_schema=SCHEMA, prepare_input=lambda: json.dumps({"messages": ["new"]}))
    await ask(transport, messages=opaque)
    prepared, plain = transport.calls
    assert (prepared.messages, prepared.system, prepared.output_schema) == (["new"], None, None)
    assert plain.messages is opaque


async def test_a_listener_that_raises_is_logged_and_changes_nothing(caplog):
    assert (await ask(ScriptedTransport("a"), on_chunk=broken, on_receipt=broken)).text == "a"
    assert (await take_turn(ScriptedTransport("a"), on_text=broken, on_receipt=broken)).turn.text == "a"
    assert len(caplog.records) == 4


@either_kind
@pytest.mark.parametrize("name", ["timeout_ms", "max_output_tokens", "route_ceiling"])
@pytest.mark.parametrize("bad", [0, -1, float("nan"), float("inf"), True, "5", None, 2**53])
async def test_a_bad_limit_is_the_callers_mistake(run, name, bad):
    budget = new_budget()
    with pytest.raises(ValueError, match=name):
        await run(ScriptedTransport("a"), budget=budget, **{name: bad})
    assert budget.requests == 0


@pytest.mark.parametrize("options", [{"on_receipt": ask}, {"budget": {}}, {"messages": "Hello"}])
async def test_other_misuse_raises(options):
    with pytest.raises(TypeError, match=next(iter(options))):
        await ask(ScriptedTransport("a"), **options)


async def test_a_tool_turn_and_its_receipt():
    cut = ToolTurn([TextBlock("One two")], "max_tokens", TokenUsage(4, 2), served_model="org/served-2")
    transport, budget, words = ScriptedTransport(cut, ToolCallBlock("c", "save", {})), new_budget(), []
    outcome = await take_turn(transport, budget=budget, on_text=words.append, context="On /home", effort="low")
    receipt = outcome.receipt
    assert (outcome.kind, outcome.turn, words, budget.output_tokens) == ("completed", cut, ["One ", "two"], 2)
    assert (receipt.id[:5], receipt.outcome, receipt.model) == ("turn-", "truncated", "org/served-2")
    assert (transport.calls[0].context, transport.calls[0].effort, receipt.provenance) == ("On /home", "low", None)
    assert calls_of(await take_turn(transport, budget=budget)) == [("save", {})]
    assert budget.output_tokens == 102
    assert "no step for request 3" in (await take_turn(transport)).message


@pytest.mark.parametrize("report", ["text", "thinking", "tool_input"])
async def test_any_output_of_a_failed_turn_keeps_the_grant(report):
    budget = new_budget()
    outcome = await take_turn(reporting((report, "a")), budget=budget)
    assert (outcome.message, budget.output_tokens) == ("The transport returned a NoneType, not a ToolTurn", 100)
