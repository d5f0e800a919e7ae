"""Whatever happens to tabs, the network and the server, no row runs twice, and what is said of each is true."""

import asyncio
import json
import random
import re

import pytest

from tests.assistant.client.world import in_world
from tests.jobs.office import Office, job

ROWS = 12


def outcomes_told(world):
    """What the model is told of the rows that are not done, by number, and how many it is told are done."""
    told = json.loads(next(message for message in world.messages if message.role == "tool").content)
    if "progress" in told:
        runs = re.findall(r"(\d+)(?:-(\d+))? (\w+)[,.]", told["progress"].partition(":")[2])
        return {n: outcome for first, last, outcome in runs for n in range(int(first), int(last or first) + 1)}
    result = told["result"]
    reached = ROWS - result["not_run"]
    listed = {row["row"]: row["outcome"] for row in result.get("rows", [])}
    return {n: listed.get(n, "done" if n <= reached else "not_run") for n in range(1, ROWS + 1)}


@pytest.mark.parametrize("seed", range(10))
@in_world
async def test_no_row_runs_twice_and_each_outcome_is_true(world, seed):
    chance, office = random.Random(seed), Office(world, refused=[5])
    pages = [await office.start(job(ROWS))]
    await pages[0].chat.decide(pages[0].state.questions[0].id, "approve")
    await asyncio.sleep(0.3)

    def add(page):
        pages.append(page)
        page.chat.start_opening()

    async def go_and_come_back(page):
        page.freeze()
        add(office.open(page.memory))
        await asyncio.sleep(chance.uniform(0, 1))
        pages.pop().close()
        page.restore()

    def has_ended():
        return any(message.role == "tool" for message in world.messages)

    for _ in range(25):
        if has_ended():
            break
        page = chance.choice(pages)
        match chance.choice(["reload", "close", "new tab", "copy tab", "back", "network", "server", "store"]):
            case "reload":
                pages.remove(page)
                add(office.reload(page))
            case "close" if len(pages) > 1:
                pages.remove(page)
                page.close()
            case "new tab" | "copy tab" as kind if len(pages) < 3:
                add(office.open(dict(page.memory) if kind == "copy tab" else None))
            case "back":
                await go_and_come_back(page)
            case "network":
                page.network_fault = chance.choice(["offline", "deaf"])
            case "server":
                world.restart_server()
            case "store":
                world.store_fault = chance.choice(["away", "deaf"])
        await asyncio.sleep(chance.choice([0.01, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 12]))
        world.store_fault = page.network_fault = None
        for page in pages:
            for question in page.state.questions if chance.random() < 0.6 else ():
                await page.chat.decide(question.id, "approve")
        assert len(set(office.saved)) == len(office.saved)

    for _ in range(60):
        if has_ended():
            break
        await asyncio.sleep(3)
        for page in pages:
            for question in page.state.questions:
                await page.chat.decide(question.id, "approve")
    told = outcomes_told(world)
    assert sorted(set(office.saved)) == office.saved
    assert (
        {n for n in told if told[n] == "done"}
        <= set(office.saved)
        <= {n for n in told if told[n] in ("done", "unknown")}
    )
    assert "not_run" not in told.values()
