"""What a task sends grows in line with its rounds, although it reads a long outline of the page in every one.

Run `python -m benchmarks.long_task`. It counts characters, and exits with 1 if a bound is passed.
"""

import asyncio
import json
import sys
from itertools import pairwise, takewhile
from operator import eq

from pagehand.actions import Action
from pagehand.page.actions import page_actions
from tests.assistant.support import Host
from tests.assistant.tab import Tab
from tests.support.outlines import page_read
from tests.support.stand_ins import Claude, Gemini, OpenAi

MOST_GROWTH, MOST_CHARS = 2.5, 1_500_000
REQUEST = "Go through all the orders, and tell me which are late."
APIS = {"Chat Completions": Gemini, "Responses": OpenAi, "Anthropic": Claude}


async def play(kind, rounds):
    """The requests of one turn. The page declares the real page actions, and each read finds other rows."""
    reads = map(page_read, range(rounds))
    with kind() as provider:
        provider.script(*[[("read_page", {})]] * (rounds - 1), "None is late.")
        host = Host()
        host.tools = []
        tab = Tab(host.backend(model=provider.model()))
        declared = page_actions(page=None)
        tab.runtime.register(
            [Action(each.name, each.description, each.input_schema, run=lambda *_: next(reads)) for each in declared]
        )
        await tab.say(REQUEST)
        tab.chat.dispose()
    assert (tab.state.error, len(provider.requests)) == (None, rounds)
    return [request.body.decode() for request in provider.requests]


def without_cache_marks(body):
    return body.replace(f',"cache_control":{json.dumps({"type": "ephemeral"}, separators=(",", ":"))}', "")


async def main():
    within_bounds = True
    print(f"Characters sent in 20 and 40 rounds (at most {MOST_CHARS:,}, and {MOST_GROWTH} times as many)")
    for name, kind in APIS.items():
        short, long = await play(kind, 20), await play(kind, 40)
        few, many = sum(map(len, short)), sum(map(len, long))
        with_request = sum(REQUEST in body for body in long)
        repeated = sum(sum(takewhile(bool, map(eq, *pair))) for pair in pairwise(map(without_cache_marks, long)))
        within_bounds &= many <= min(MOST_CHARS, few * MOST_GROWTH) and with_request == len(long)
        print(
            f"  {name:18}{few:10,}{many:11,}  {many / few:.2f} times; {(many - repeated) // len(long):,} new in a round;"
            f" the user's request is in {with_request} of {len(long)}"
        )
    return within_bounds


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(main()) else 1)
