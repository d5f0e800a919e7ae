"""Outlines and pictures are not sent for ever, and the user's request is."""

import json
import logging

import pytest

from pagehand.assistant import AssistantError, Tool, TransportModel
from pagehand.model import TextBlock, TokenUsage, ToolCallBlock, ToolTurn
from pagehand.testing import ScriptedTransport
from tests.assistant.support import call
from tests.support.outlines import page_read
from tests.support.stand_ins import Claude

READ = call("read_page")


def giving(name, results):
    results = iter(results)

    async def run(args, ctx):
        return next(results)

    return Tool(name, input_schema={"type": "object"}, approval_required=False, run=run)


def pages_in(request, count):
    return [number for number in range(count) if any(f"Page {number}:" in each.content for each in request.messages)]


async def test_replaced_outlines_shrink_several_at_a_time_and_the_record_keeps_them(host):
    host.tools = [giving("read_page", map(page_read, range(6)))]
    result = await host.script(*[READ] * 6, "Done").turn("Go")
    assert [pages_in(request, 6) for request in host.model.requests[1:]] == [[0], [0, 1], [2], [2, 3], [4], [4, 5]]
    shrunk = json.loads(host.model.requests[-1].messages[2].content)
    assert ("orders?page=0" in str(shrunk), len(str(shrunk)) < 200) == (True, True)
    assert pages_in(result.record, 6) == list(range(6))


async def test_the_page_before_stays_in_view_where_pages_are_of_a_usual_length(host):
    host.tools = [giving("read_page", (page_read(number, 6000) for number in range(12)))]
    await host.script(*[READ] * 12, "Done").turn("Go")
    seen = [pages_in(request, 12) for request in host.model.requests[2:]]
    assert all(pages[-2:] == [number, number + 1] and len(pages) <= 4 for number, pages in enumerate(seen))


async def test_a_part_of_the_page_replaces_nothing_and_a_click_that_loads_a_page_replaces_all(host):
    changes = {"changes": page_read(3)["outline"]}
    host.tools = [giving("read_page", map(page_read, range(3))), giving("click", [changes, page_read(4)])]
    host.script(READ, call("read_page", offset=300), call("read_page", find="late"), call("click"), call("click"), "Ok")
    await host.turn("Go")
    assert [pages_in(request, 5) for request in host.model.requests[-2:]] == [[0, 1, 2, 3], [4]]


async def test_a_sites_own_outlines_are_not_the_pages(host):
    essays = [{"url": "/essay", "outline": f"- Page {number}: " + "x" * 12_000} for number in range(4)]
    host.tools = [giving("plan_essay", essays)]
    await host.script(*[call("plan_essay")] * 4, "Done").turn("Go")
    assert pages_in(host.model.requests[-1], 4) == [0, 1, 2, 3]


async def test_claude_has_a_cache_mark_before_whatever_will_shrink(host):
    host.tools = [giving("read_page", map(page_read, range(4)))]
    with Claude() as provider:
        provider.script(*[[("read_page", {})]] * 4, "Done")
        await host.turn("Go", model=provider.model())
    marked = [
        [index for index, message in enumerate(request.json["messages"]) if "cache_control" in str(message)]
        for request in provider.accepted
    ]
    assert (marked, provider.refusals) == ([[], [1], [1], [5], [5]], [])


@pytest.mark.parametrize("max_history_chars", [30_000, 2000])
async def test_a_task_that_outgrows_the_history_and_its_rounds_keeps_its_request(host, max_history_chars):
    host.tools = [giving("export", ["x" * 9000] * 20)]
    transport = ScriptedTransport(*[ToolCallBlock("t", "export", {})] * 19, "Done")
    options = {"model": TransportModel(transport, model="m", max_history_chars=max_history_chars), "max_iterations": 8}
    for text in ("Export every year", "Go on"):
        with pytest.raises(AssistantError, match="8 rounds"):
            await host.turn(text, **options)
    await host.turn("And on", **options)
    assert all(each.messages[0].content.startswith("Export every year") for each in transport.calls)
    assert max(len(str(each.messages)) for each in transport.calls) < max_history_chars + 16_000


@pytest.mark.parametrize(("read_tokens", "notices"), [(2050, 1), (4096, 1), (5600, 0), (11, 0)])
async def test_a_prompt_that_the_server_cut_is_reported_once_in_a_turn(host, caplog, read_tokens, notices):
    def reply(block):
        return ToolTurn([block], "end_turn", TokenUsage(read_tokens, 5))

    host.tools = [giving("read_page", [page_read(0, 16_000), {}])]
    read = reply(ToolCallBlock("t", "read_page", {}))
    transport = ScriptedTransport(read, read, reply(TextBlock("Done")))
    with caplog.at_level(logging.WARNING):
        result = await host.turn("Go", model=TransportModel(transport, model="m"))
    told = [message.content for message in result.record.messages if message.is_notice]
    assert [f"read only {read_tokens:,} tokens" in each for each in told] == [True] * notices
    assert ("cut the prompt" in caplog.text, "OLLAMA" in str(transport.calls[-1].messages)) == (bool(notices), False)
