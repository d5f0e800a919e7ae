"""Most of each request repeats the start of the one before, which is what providers cache.

Run `python -m benchmarks.caching`. It counts bytes, and exits with 1 if too few repeat or any reasoning is dropped.
"""

import asyncio
import random
import string
import sys
from itertools import pairwise, takewhile
from operator import eq

from pagehand.assistant import tool
from tests.assistant.support import Host, context_for
from tests.support.stand_ins import Claude, Gemini, OpenAi

TURNS, PROMPT_CHARS, CONTEXT_CHARS = 10, 1000, 5000
LEAST_SHARE = 0.9
# Each stand-in, and the field under which one reply's reasoning goes back to it.
APIS = {
    "Chat Completions": (Gemini, b'"thought_signature"', 1),
    "Responses": (OpenAi, b'"encrypted_content"', 2),
    "Anthropic": (Claude, b'"signature"', 2),
}


def actions():
    def act(row: int, value: str) -> str:
        """Change one value in a row of the table."""
        return "Changed"

    return [tool(act, name=f"action_{number}", approval_required=False) for number in range(5)]


async def play(provider):
    """Each turn is a call and an answer, on a page whose whole context is new."""
    letters = random.Random(1)
    host = Host()
    host.model, host.tools = provider.model(), actions()
    host.context = context_for(system_prompt_fragment="".join(letters.choices(string.ascii_letters, k=PROMPT_CHARS)))
    for turn in range(TURNS):
        provider.script([("action_0", {"row": turn, "value": "new"})], "I changed it.")
        page = {"title": "Table", "summary": "".join(letters.choices(string.ascii_letters, k=CONTEXT_CHARS))}
        await host.turn(f"Change row {turn}", page=page)
    return [request.body for request in provider.requests]


async def main():
    within_bounds = True
    print(f"Bytes that repeat the start of the request before, over {TURNS} turns (at least {LEAST_SHARE:.0%})")
    for name, (kind, field, signed_per_turn) in APIS.items():
        with kind() as provider:
            bodies = await play(provider)
        share = sum(sum(takewhile(bool, map(eq, *pair))) for pair in pairwise(bodies)) / sum(map(len, bodies))
        # Gemini signs only calls. The last reply of all is never sent back.
        dropped = min(TURNS * signed_per_turn, len(bodies) - 1) - bodies[-1].count(field)
        within_bounds &= share >= LEAST_SHARE and not dropped and not provider.refusals
        print(f"  {name:20}{share:7.1%} of {sum(map(len, bodies)):,} bytes; {dropped} blocks of reasoning dropped")
    return within_bounds


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(main()) else 1)
