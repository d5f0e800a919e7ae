"""Reading a reply takes time in proportion to its size, and a refusal costs less than an acceptance.

Run `python -m benchmarks.streams`. Each figure is a ratio within one run; it exits with 1 if any is out of bounds.
"""

import asyncio
import json
import sys
import time

from pagehand.model import parse_json_output
from tests.model.harness import Replay, anthropic, chat, responses, take_turn
from tests.support.provider_server import Reply, anthropic_reply, chat_chunk, chat_reply, responses_reply

CHUNKS = 2_000
MAX_GROWTH = 15  # Linear is 10, and quadratic would be 100.
REPEATS = 5


def one_long_line(chunks):
    raw = chat_chunk({"content": "x" * 100 * chunks}, "stop")
    return Reply([raw[start : start + 100] for start in range(0, len(raw), 100)])


def name_in_every_fragment(chunks):
    pieces = ['{"rows":[', *["{},"] * chunks, "{}]}"]
    calls = [{"function": {"name": "save", "arguments": piece}} for piece in pieces]
    return Reply([*(chat_chunk({"tool_calls": [call]}) for call in calls), chat_chunk(finish="tool_calls")])


STREAMS = {
    "Chat Completions, text": (chat, lambda chunks: chat_reply("word " * chunks)),
    "Chat Completions, tool arguments": (chat, lambda chunks: chat_reply(calls=[("save", {"a": "word " * chunks})])),
    "Chat Completions, name in every fragment": (chat, name_in_every_fragment),
    "Chat Completions, one event in pieces": (chat, one_long_line),
    "Chat Completions, all events in one piece": (chat, lambda n: Reply([b"".join(chat_reply("word " * n).chunks)])),
    "Responses, text": (responses, lambda chunks: responses_reply("word " * chunks)),
    "Responses, tool arguments": (responses, lambda chunks: responses_reply(calls=[("save", {"a": "word " * chunks})])),
    "Anthropic, text": (anthropic, lambda chunks: anthropic_reply("word " * chunks)),
    "Anthropic, tool arguments": (anthropic, lambda chunks: anthropic_reply(calls=[("save", {"a": "word " * chunks})])),
}
LARGEST_ACCEPTED = json.dumps([0] * 19_999, separators=(",", ":"))
REFUSALS = {"8,000 nested brackets": "[" * 8000, "10 MB of text": "x" * 10_000_000, "48,000 quotes": '"' * 48_000}


async def reading_time(connect, reply):
    started = time.process_time()
    outcome = await take_turn(connect(Replay(reply.chunks)))
    if outcome.kind != "completed" or not outcome.turn.content:
        sys.exit(f"The stream was not read: {outcome}")
    return time.process_time() - started


def parsing_time(text, *, accepted):
    started = time.process_time()
    if parse_json_output(text).ok != accepted:
        sys.exit(f"The wrong answer was given for {text[:20]}")
    return time.process_time() - started


async def main():
    within_bounds = True
    print(f"Time for {10 * CHUNKS:,} chunks over time for {CHUNKS:,} (at most {MAX_GROWTH})")
    for name, (connect, build) in STREAMS.items():
        replies = build(CHUNKS), build(10 * CHUNKS)
        rounds = [[await reading_time(connect, reply) for reply in replies] for _ in range(REPEATS)]
        short, long = map(min, zip(*rounds, strict=True))
        within_bounds &= long / short <= MAX_GROWTH
        print(f"  {name:44}{long / short:6.1f}   {long / CHUNKS * 1e5:5.1f} µs a chunk")
    print("Time to refuse JSON output over time to accept 20,000 values (at most 1)")
    accepting = min(parsing_time(LARGEST_ACCEPTED, accepted=True) for _ in range(REPEATS))
    for name, text in REFUSALS.items():
        refusing = min(parsing_time(text, accepted=False) for _ in range(REPEATS))
        within_bounds &= refusing <= accepting
        print(f"  {name:44}{refusing / accepting:6.3f}   {refusing * 1000:5.2f} ms")
    return within_bounds


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(main()) else 1)
