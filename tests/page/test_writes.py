"""Which requests are writes, who judges them, and what is said of them, on a page that is only data."""

import asyncio
import json
import time
from itertools import count

import pytest

from pagehand.page.facts import Arrival, Ending, Request
from pagehand.page.writes.kinds import kind_of
from pagehand.page.writes.traffic import Traffic
from tests.page.controls import SITE
from tests.page.still_page import StillPage, part
from tests.support.virtual_time import in_virtual_time

_numbers = count(1)


def request(method="POST", path="/save", body="", **facts):
    body = body if isinstance(body, str) else json.dumps(body)
    fixed = {"kind": "socket" if method == "SEND" else "fetch", "is_same_origin": True, "is_sure": True, "step": 1}
    return Request(number=next(_numbers), method=method, url=SITE + path, body=body, **fixed | facts)


@pytest.mark.parametrize(
    ("sent", "kind"),
    [
        (request("HEAD"), "read"),
        (request("PROPPATCH"), "write"),
        (
            request(body={"query": 'query A($a: In = {b: 1}) { mutation(x: "}") { id } } fragment F on T { id }'}),
            "read",
        ),
        (request(body=[{"query": "{ a }"}, {"query": "# mutation\nquery { b }"}]), "read"),
        (request(body=[{"query": "{ a }"}, {"query": "mutation { b }"}]), "write"),
        (request(body={"query": "query A { a } mutation B { b }", "operationName": "B"}), "write"),
        (request(body={"query": 'query A { a(x: "{") } mutation B { b(x: "}") }'}), "write"),
        (request(body={"query": "DELETE FROM orders"}), "write"),
        (request(body={"query": "{ a }", "title": "My saved search"}), "write"),
        (request("PUT", body={"query": "{ a }"}), "write"),
        (request(body={"extensions": {"persistedQuery": {}}}), "write"),
        (request(body="[" * 9000), "write"),
        (request(body=[]), "write"),
        (request(is_same_origin=False), "read"),
        (request(is_same_origin=False, headers=["X-Api-Key"]), "write"),
        (request(is_same_origin=False, kind="form"), "write"),
        (request(is_same_origin=False, kind="beacon"), "aside"),
        (request("SEND", body="3"), "aside"),
        (request(path="/socket.io/?EIO=4", body="3"), "aside"),
        (request(body="3"), "write"),
        (request("SEND", body='[null,"7","phoenix","heartbeat",{}]'), "aside"),
        (request("SEND", body='{"type":6}\x1e'), "aside"),
        (request("SEND", body={"type": "complete", "id": "todo-1"}), "write"),
        (request("SEND", body={"type": "subscribe", "payload": {"query": "subscription { a }"}}), "read"),
        (request("SEND", body='42["save"]'), "write"),
    ],
)
def test_what_counts_as_a_write(sent, kind):
    assert kind_of(sent) == kind


async def sending(*answers, role="button", **options):
    """A page whose control sends these writes, each a pair of a request and the status that ends it."""
    page = StillPage(part(role, "Go"), **options)

    def send():
        for sent, status in answers:
            if page.listener.on_request(sent._replace(step=page.step)) == "go" and status:
                page.listener.on_ending(Ending(sent.number, status))

    page.then = send
    await page.outline()
    return page


@pytest.mark.parametrize(("second_body", "is_ok"), [("a", True), ("b", False)])
@in_virtual_time
async def test_a_failed_write_is_mended_only_by_its_own_retry(second_body, is_ok):
    page = await sending((request(body="a"), 401), (request(body=second_body), 200))
    assert (await page.call("click", ref="e1")).ok == is_ok


@in_virtual_time
async def test_the_card_names_the_step_the_request_and_its_mutation_and_no_secret():
    page = await sending((request(path="/gql?token=abc", body={"query": "mutation Drop { a }"}), None), role="tab")
    page.answer = lambda: False
    assert (await page.call("click", ref="e1")).status == "declined"
    assert 'Click "Go"” makes the page send POST /gql?token=[private] (Drop),' in page.questions[0].prompt


@pytest.mark.parametrize("write", [lambda _: 1 / 0, lambda _: 0])
@in_virtual_time
async def test_anything_unexpected_from_the_sites_rule_asks(write):
    page = await sending((request("GET"), None), role="tab", write=write)
    page.answer = lambda: False
    assert (await page.call("click", ref="e1")).status == "declined"


@in_virtual_time
async def test_a_judge_gets_each_write_in_order_before_it_leaves_and_one_that_raises_fails_the_rest():
    page, traffic, seen = StillPage(), Traffic(), []

    async def judge(write):
        await asyncio.sleep(1)
        seen.append((write.path, len(page.released)))
        return write.path == "/a" or 1 / 0

    step = traffic.begin(page, None, judge, None)
    assert {traffic.on_request(request(path=path)) for path in ("/a", "/b", "/c")} == {"hold"}
    await step.judging
    assert (seen, [goes for _, goes in page.released]) == ([("/a", 0), ("/b", 1)], [True, False, False])


@pytest.mark.parametrize(
    ("kind", "arrival", "status"),
    [
        ("form", (500, 0), 500),
        ("form", (0, 0), "sent"),
        ("form", (200, 60), "unanswered"),
        ("form", None, "unanswered"),
        ("fetch", (200, 0), "unknown"),
    ],
)
@in_virtual_time
async def test_the_next_page_says_how_an_open_write_ended(kind, arrival, status):
    first, second, traffic = StillPage(), StillPage(), Traffic()
    traffic.begin(first, None, None, None)
    traffic.on_request(request(kind=kind))
    second.kept, second.arrived = first.kept, arrival and Arrival(arrival[0], time.time() + arrival[1])
    assert (await second.call("read_page")).result["requests"] == [
        {"method": "POST", "path": "/save", "status": status}
    ]
    assert ("requests" in (await second.call("read_page")).result, second.kept) == (False, "")


@pytest.mark.parametrize("kept", ["[", "[]", '{"version": 2}', '{"version": 1, "writes": [{"status": "odd"}]}'])
async def test_what_cannot_be_read_from_the_last_page_is_left_out(kept):
    page = StillPage(part("button", "Go"))
    page.kept = kept
    assert "requests" not in (await page.call("read_page")).result


@in_virtual_time
async def test_a_write_after_its_step_is_failed_and_the_next_step_on_that_control_waits_for_it():
    page = await sending(role="tab")

    def send_late():
        page.listener.on_request(request(step=page.step))

    page.then = lambda: asyncio.get_running_loop().call_later(4, send_late)
    assert (await page.call("click", ref="e1")).ok
    await asyncio.sleep(5)
    assert ([goes for _, goes in page.released], page.questions) == ([False], [])
    statuses = [row["status"] for row in (await page.call("click", ref="e1")).result["requests"]]
    assert (statuses, len(page.questions)) == (["blocked", "open"], 1)
