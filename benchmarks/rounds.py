"""What a round costs apart from the model: `python -m benchmarks.rounds`. Exits with 1 if length makes it too dear.

A round is one request to a model that answers at once, and the one validated tool call that it asks for.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from pagehand.assistant import (
    AssistantContext,
    ConversationRecord,
    MemoryConversationStorage,
    TransportModel,
    run_assistant_turn,
    tool,
)
from pagehand.model import TextBlock, TokenUsage, ToolCallBlock, ToolTurn
from pagehand.server import SqlDatabase

ROUNDS_PER_TURN = 10
SAMPLES = 40
MAX_LENGTH_RATIO = 3
CONTEXT = AssistantContext(
    app_key="benchmark",
    system_prompt_fragment="Add.",
    current_page="/",
    user_permissions=[],
    identity={"userId": "user-1"},
    tool_transport={"kind": "in-process"},
)


async def add(a: int, b: int) -> int:
    return a + b


TOOLS = [tool(add, approval_required=False)]


async def our_turn(storage, conversation_id: str, rounds: int) -> ConversationRecord:
    """Through the ready-made adapter, so that budgets, receipts and the conversion of messages all count."""
    remaining = rounds

    async def transport(call):
        nonlocal remaining
        remaining -= 1
        reply = ToolCallBlock(f"t{remaining}", "add", {"a": 1, "b": 2}) if remaining else TextBlock("It is 3. " * 20)
        return ToolTurn([reply], "tool_use" if remaining else "end_turn", TokenUsage(input_tokens=9, output_tokens=9))

    model = TransportModel(transport, model="scripted")
    parts = {"context": CONTEXT, "model": model, "tools": TOOLS, "storage": storage}
    return (await run_assistant_turn(conversation_id=conversation_id, input="Add one and two.", **parts)).record


def pydantic_ai_turn() -> Callable[[], Awaitable[object]]:
    async def model(messages, info):
        more = len(messages) < 2 * ROUNDS_PER_TURN - 1
        return ModelResponse([ToolCallPart("add", {"a": 1, "b": 2}) if more else TextPart("It is 3. " * 20)])

    return partial(Agent(FunctionModel(model), tools=[add], system_prompt="Add.").run, "Add one and two.")


async def medians(works: list[Callable[[], Awaitable[object]]], rounds: int, between=None) -> list[float]:
    """Milliseconds a round. The works take turns, so that a busy moment weighs on all of them."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(SAMPLES):
        for work, taken in zip(works, times, strict=True):
            started = time.perf_counter()
            await work()
            taken.append((time.perf_counter() - started) * 1000 / rounds)
        if between:
            await between()
    return [statistics.median(taken) for taken in times]


async def overhead() -> None:
    theirs = pydantic_ai_turn()
    if len((await theirs()).all_messages()) != len(
        (await our_turn(MemoryConversationStorage(), "c", ROUNDS_PER_TURN)).messages
    ):
        raise SystemExit("The two scripts do not play the same turn")
    ours, other = await medians(
        [lambda: our_turn(MemoryConversationStorage(), "c", ROUNDS_PER_TURN), theirs], ROUNDS_PER_TURN
    )
    print(f"Overhead a round, in memory: pagehand {ours:.2f} ms, pydantic-ai {other:.2f} ms ({ours / other:.2f}x)")


async def length(path: Path) -> bool:
    """Each sample is a whole turn of two rounds, with the loading of the conversation."""
    database, memory = SqlDatabase(path), MemoryConversationStorage()
    for _ in range(500):
        long = await our_turn(memory, "long", 2)
    histories = {"short": long.messages[:200], "long": long.messages}

    async def restore() -> None:
        for name, messages in histories.items():
            await database.conversations.delete(CONTEXT.owner, name)
            record = ConversationRecord(id=name, app_key=CONTEXT.app_key, user_id=CONTEXT.user_id, messages=messages)
            await database.conversations.save(record, expected_revision=None)

    async def in_a_new_worker(name: str) -> None:
        worker = SqlDatabase(path)
        await our_turn(worker.conversations, name, 2)
        await worker.close()

    await restore()
    ratios = []
    for title, work in [
        ("a worker that has seen it", lambda name: our_turn(database.conversations, name, 2)),
        ("a new worker's first turn", in_a_new_worker),
    ]:
        short, long_ = await medians([partial(work, name) for name in histories], 2, restore)
        ratios.append(long_ / short)
        print(f"A round on SQLite, {title}: 200 messages {short:.2f} ms, 2,000 {long_:.2f} ms ({ratios[-1]:.2f}x)")
    await database.close()
    return ratios[0] <= MAX_LENGTH_RATIO


async def main() -> int:
    await overhead()
    with tempfile.TemporaryDirectory() as folder:
        return 0 if await length(Path(folder) / "benchmark.db") else 1


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
