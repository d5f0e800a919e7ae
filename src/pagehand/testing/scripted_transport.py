"""A model transport that plays a script, for tests that need no provider."""

import asyncio
import inspect
import re
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from pagehand.model import Block, ModelCall, TextBlock, ToolCallBlock, ToolTurn, ToolTurnCall, TransportError

_Reply = str | ToolCallBlock | Sequence[Block] | ToolTurn | Exception
_WORDS = re.compile(r"\S+\s*|\s+")


class ScriptedTransport:
    """Answers each request with the next step, for `run_model_request` and `run_tool_turn` alike.

    A step is text, a `ToolCallBlock`, a list of blocks, a whole `ToolTurn`, an exception to raise, or a function
    (plain or async) that takes the call and gives one of those. Text streams word by word. Only a `ToolTurn` reports
    usage. `calls` holds every call received.
    """

    takes_files = True

    def __init__(self, *steps: _Reply | Callable[[Any], Any]) -> None:
        self._steps = deque(steps)
        self.calls: list[Any] = []

    async def __call__(self, call: ModelCall | ToolTurnCall) -> ToolTurn:
        self.calls.append(call)
        if not self._steps:
            raise TransportError(f"The script has no step for request {len(self.calls)}")
        step = self._steps.popleft()
        reply = step(call) if callable(step) else step
        turn = _as_turn(await reply if inspect.isawaitable(reply) else reply)
        on_text = call.on_chunk if isinstance(call, ModelCall) else call.on_text
        for word in _WORDS.findall(turn.text):
            on_text(word)
            await asyncio.sleep(0)
        if isinstance(call, ModelCall):
            if turn.usage:
                call.on_token_usage(turn.usage)
            call.on_output_format("text")
            call.on_finish_reason(turn.stop_reason)
            call.on_complete(turn.text)
        return turn


def _as_turn(reply: _Reply) -> ToolTurn:
    if isinstance(reply, Exception):
        raise reply
    if isinstance(reply, ToolTurn):
        return reply
    if isinstance(reply, str):
        return ToolTurn([TextBlock(reply)] if reply else [], "end_turn")
    blocks = [reply] if isinstance(reply, ToolCallBlock) else list(reply)
    return ToolTurn(blocks, "tool_use" if any(block.type == "tool_call" for block in blocks) else "end_turn")
