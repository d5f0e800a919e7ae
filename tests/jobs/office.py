"""Tabs that run real jobs against the real server app, in virtual time. Each row calls the site's own action `add`."""

import asyncio
from contextlib import nullcontext

from pagehand.actions import ActionError
from pagehand.jobs.action import JobAction
from pagehand.jobs.stage import Arrival
from pagehand.page.job_action import run_steps
from tests.assistant.support import call
from tests.page.still_page import StillPage, text

ADD = [{"do": "call", "name": "add", "args": {"n": {"column": "n"}}}]


def numbers(count):
    return f"WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < {count}) SELECT n FROM up"


def job(count, steps=ADD):
    return call("run_steps", title="Add numbers", for_each=numbers(count), steps=steps)


class StillStage:
    returns, arrival = 0, Arrival("reload", 200, was_asked_for=False)

    def resolve(self, address):
        return f"https://shop.example{address}" if address.startswith("/") else None

    def noticing_loads(self, listener):
        return nullcontext()

    def show_bar(self, words, fraction, errand):
        pass

    def take_errand(self):
        return False

    def hide_bar(self):
        pass

    def take_press(self):
        return ""


class Office:
    """`saved` is the site's database. It refuses the numbers in `refused`."""

    def __init__(self, world, refused=()):
        self.world, self.refused, self.saved = world, refused, []

    def open(self, memory=None):
        page = self.world.open_page(memory)

        async def add(args, ctx):
            await asyncio.sleep(0.2)
            await page.awake()
            if args["n"] in self.refused:
                raise ActionError(f"{args['n']} is taken")
            self.saved.append(args["n"])
            ctx.on_undo(lambda: self.saved.remove(args["n"]))
            await asyncio.sleep(0.2)
            await page.awake()

        async def load():
            return JobAction(StillPage(text("Numbers")).page, StillStage())

        page.runtime.register([{"name": "add", "policy": "confirm", "run": add}, run_steps(load)])
        return page

    async def start(self, *replies):
        self.world.script(*replies, "Done")
        await (page := self.open()).say("Add them")
        return page

    def reload(self, page):
        page.close()
        return self.open(page.memory)


async def answer(page, decision="approve", **rows):
    """Gives the question's words, once the turn next waits or has ended."""
    [question] = page.state.questions
    await page.chat.decide(question.id, decision, **rows)
    await asyncio.sleep(0)
    await page.chat.wait()
    return question.prompt
