"""The limits on what one user may send and spend, and the count that the workers share."""

import asyncio
from collections import Counter
from types import SimpleNamespace

import pytest

from pagehand.assistant import Completion, Owner, TransportModel
from pagehand.model import TextBlock, TokenUsage, ToolTurn
from pagehand.server import SqlDatabase, create_app, spending
from pagehand.server.spending import MemorySpending
from tests.assistant.support import call
from tests.server.support import by_header, check_spending, client_for, events_of, post_turn, refusal, running

NOON = 20_000 * 86_400 + 12 * 3_600


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=NOON + 600, time=lambda: clock.now)
    monkeypatch.setattr(spending, "time", clock)
    return clock


async def test_each_store_keeps_the_count(database_url):
    database = SqlDatabase(database_url)
    await check_spending(database.spending, Owner("app", "1"))
    await check_spending(MemorySpending(), Owner("app", "1"))
    await database.close()


async def test_two_workers_together_keep_to_the_days_tokens(database_url):
    billed = Counter()

    async def transport(request):
        await asyncio.sleep(0.01)
        billed["tokens"] += 24_900
        return ToolTurn([TextBlock("Hi")], "end_turn", TokenUsage(input_tokens=24_800, output_tokens=100))

    def app():
        options = {"app_key": "app", "system_prompt": "Help.", "database": database_url, "tokens_per_day": 300_000}
        return create_app(
            authenticate=by_header, model=TransportModel(transport, model="m", max_output_tokens=500), **options
        )

    async with running(app()) as first, running(app()) as second, client_for(first) as one, client_for(second) as other:
        sends = [
            post_turn(client, f"c{n}", input="x" * 99_000, messageId="m1") for n, client in enumerate([one, other] * 12)
        ]
        await asyncio.gather(*sends)
        assert 240_000 < billed["tokens"] <= 300_000
        refused = await post_turn(one, "last", input="x" * 99_000, messageId="m1")
        assert (refusal(refused), refused.json()["message"][-22:]) == ((429, "RATE_LIMITED"), "Try again in 12 hours.")
        one.headers["x-user"] = "user-2"
        assert events_of(await post_turn(one, input="Hi", messageId="m1"))[-1]["type"] == "turn_completed"


async def test_a_message_past_the_hours_limit_is_not_stored_until_the_next_hour(host, clock):
    host.script("One", "Two", "Three")
    async with running(host.app(messages_per_hour=2)) as url, client_for(url) as client:
        answers = [await post_turn(client, input="Hi", messageId=id) for id in ("m1", "m1", "m2", "m3")]
        assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
        assert (answers[-1].json()["message"][-24:], len((await host.record()).messages)) == (
            "Try again in 50 minutes.",
            4,
        )
        clock.now += 3_000
        assert events_of(await post_turn(client, input="Hi", messageId="m3"))[-1]["type"] == "turn_completed"


async def test_a_model_that_reports_nothing_is_stopped_within_a_turn_and_goes_on_the_next_day(host, clock):
    host.script(*[Completion("x" * 8_000, [call("list_notes")])] * 4, "Done")
    async with running(host.app(tokens_per_day=15_000)) as url, client_for(url) as client:
        last = events_of(await post_turn(client, input="Go", messageId="m1"))[-1]
        assert (last["code"], len(host.model.requests)) == ("ASSISTANT_RATE_LIMITED", 3)
        clock.now += 86_400
        events_of(await post_turn(client, retry=True))
        assert len(host.model.requests) > 3


@pytest.mark.parametrize("limit", [0, None, 1.5, True])
async def test_a_limit_must_be_a_positive_integer(host, limit):
    with pytest.raises(ValueError, match="tokens_per_day"):
        host.app(tokens_per_day=limit)
