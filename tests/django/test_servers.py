"""The Django app under threaded gunicorn and under ASGI."""

import asyncio
import signal
from collections import Counter

import pytest

from tests.assistant.support import until
from tests.django.support import Site, approve, calling, leave_once_started, signed_in, undo_while_someone_writes
from tests.server.support import events_of

pytestmark = pytest.mark.peers


async def status_at(client):
    return (await client.get("/conversations/c1")).json()["status"]


async def test_two_gunicorn_workers_on_postgres(postgres_url, tmp_path):
    site = Site(tmp_path, SITE_DATABASE=postgres_url)
    site.manage("migrate")
    # Each worker has its own port, so that the test can choose who gets a request.
    with site.serving("gunicorn") as (first, _), site.serving("gunicorn") as (second, _):
        async with signed_in(first, "ann") as one, signed_in(second, "ann") as other:
            assert (await one.get(f"{first}/contract", timeout=200)).text == "kept"

            asked = events_of(await one.post("/turns", json=calling("rename", to="Ann")))[-1]
            answers = await asyncio.gather(*(approve(client, asked) for client in [one, other] * 25))
            assert Counter(answer.status_code for answer in answers) == {200: 1, 409: 49}
            assert site.log.count("renamed Ann") == 1

            undo = {"callId": asked["callId"]}
            undos = await asyncio.gather(
                *(each.post("/conversations/c1/reverse", json=undo) for each in [one, other] * 25)
            )
            assert {answer.status_code for answer in undos} <= {200, 409}
            assert (sum(bool(answer.json().get("undone")) for answer in undos), site.log.count("restored ann")) == (
                1,
                1,
            )
            assert (await one.get(f"{first}/me/show")).json() == {"name": ""}

            await leave_once_started(one, calling("wait", name="dropped"))
            assert await status_at(other) == "running"
            (tmp_path / "dropped").touch()
            await until(lambda: site.log.count("turn_completed ann") == 2)
            assert await status_at(other) == "completed"

            await leave_once_started(one, calling("wait", name="never"))
            assert (await other.post("/conversations/c1/stop", json={})).status_code == 200
            await until(lambda: "stopped never" in site.log)
            assert await status_at(one) == "aborted"

            for reversal in ("clear_group", "clear_group_async"):
                assert (await undo_while_someone_writes(site, one, reversal))["reason"] == "edited"


@pytest.mark.parametrize("server", ["gunicorn", "asgi"])
async def test_it_streams_and_a_turn_with_no_client_outlasts_sigterm(server, tmp_path):
    site = Site(tmp_path)
    site.manage("migrate")
    with site.serving(server) as (url, process):
        async with signed_in(url, "ann") as client:
            assert events_of(await client.post("/turns", json=calling("whoami")))[-1]["type"] == "turn_completed"
            await leave_once_started(client, calling("wait", name="slow"))
        process.send_signal(signal.SIGTERM)
        await asyncio.sleep(1)  # A server that did not wait would be gone by now. A slower one only makes this easier.
        (tmp_path / "slow").touch()
        await asyncio.to_thread(process.wait, 60)
    assert ("ended slow" in site.log, site.log.count("turn_completed ann")) == (True, 2)
