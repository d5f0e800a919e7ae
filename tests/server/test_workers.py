"""Several server processes on one database, and processes that are killed."""

import asyncio
import json
from collections import Counter
from contextlib import suppress
from itertools import count

import httpx

from pagehand.assistant import ConversationView
from tests.assistant.support import check_well_formed, statuses
from tests.server.support import client_for, events_of, post_turn
from tests.server.worker import worker


def approving(approval_id):
    return {"approvalId": approval_id, "decision": "approve"}


async def test_fifty_simultaneous_decisions_run_the_tool_once(database_url, tmp_path):
    log = tmp_path / "log"
    with worker(database_url, log) as (first, _), worker(database_url, log) as (second, _):
        async with client_for(first) as one, client_for(second) as other:
            await asyncio.gather(one.get("/conversations"), other.get("/conversations"))
            asked = events_of(await post_turn(one, input="Go", messageId="m1"))[-1]
            decisions = [
                post_turn(client, resumeApproval=approving(asked["approvalId"])) for client in [one, other] * 25
            ]
            answers = await asyncio.gather(*decisions)
            view = ConversationView.from_json((await other.get("/conversations/c1")).json())
    assert Counter(answer.status_code for answer in answers) == {200: 1, 409: 49}
    assert [line.split()[0] for line in log.read_text().splitlines()] == ["free", "gated"]
    assert (view.status, statuses(view.record.messages)) == ("completed", ["ok", "ok"])


async def test_simultaneous_messages_are_each_stored_or_clearly_refused(database_url, tmp_path):
    with worker(database_url, tmp_path / "log") as (first, _), worker(database_url, tmp_path / "log") as (second, _):
        async with client_for(first) as one, client_for(second) as other:
            sends = [post_turn(client, input="Hi", messageId=f"m{n}") for n, client in enumerate([one, other] * 10)]
            answers = await asyncio.gather(*sends)
            messages = (await one.get("/conversations/c1")).json()["record"]["messages"]
    accepted = {f"m{n}" for n, answer in enumerate(answers) if answer.status_code == 200}
    assert {message["id"] for message in messages if message["role"] == "user"} == accepted != set()
    assert {answer.json()["code"] for answer in answers if answer.status_code != 200} == {"ASSISTANT_CONFLICT"}


async def play_until_killed(url, conversation):
    """Send, then approve. Gives the events that arrived."""
    events = []

    async def post(**body):
        async with client.stream("POST", "/turns", json={"conversationId": conversation, **body}) as response:
            async for line in response.aiter_lines():
                events.extend([json.loads(line)] if line else [])

    async with client_for(url) as client:
        with suppress(httpx.TransportError):
            await post(input="Go", messageId="m1")
            await post(resumeApproval=approving(events[-1]["approvalId"]))
    return events


async def view_at_rest(client, conversation):
    while True:
        view = ConversationView.from_json((await client.get(f"/conversations/{conversation}")).json())
        if view.status != "running":
            return view
        await asyncio.sleep(0.05)


async def test_a_server_killed_at_any_checkpoint_loses_nothing_and_repeats_nothing(database_url, tmp_path):
    log, heard = tmp_path / "log", {}
    for die_at in count(1):
        with worker(database_url, log, die_at, lease_ms=1500) as (url, _):
            heard[f"c{die_at}"] = events = await play_until_killed(url, f"c{die_at}")
        if events and events[-1]["type"] == "turn_completed":
            break
    outcomes = set()
    with worker(database_url, log) as (url, _):
        async with client_for(url) as client:
            for conversation, events in heard.items():
                view = await view_at_rest(client, conversation)
                told = [event["message"] for event in events if event["type"] == "message_saved"]
                assert view.record.to_json()["messages"][: len(told)] == told
                if view.status == "interrupted":
                    events_of(await post_turn(client, conversation, retry=True))
                    view = await view_at_rest(client, conversation)
                for approval in view.pending_approvals:
                    events_of(await post_turn(client, conversation, resumeApproval=approving(approval.id)))
                    assert approval.call.id in log.read_text()
                events_of(await post_turn(client, conversation, input="Thanks", messageId="m2"))
                messages = (await view_at_rest(client, conversation)).record.messages
                check_well_formed(messages)
                for result in (message for message in messages if message.role == "tool"):
                    outcomes.add((*statuses([result]), log.read_text().count(result.tool_call_id)))
    assert outcomes == {("ok", 1), ("not_run", 0), ("unknown", 0), ("unknown", 1)}
    assert "malformed" not in log.read_text()
    assert len(heard) > 12
