"""Turns a model's reply into what the engine stores, and a stored reply back into the blocks that it came as."""

from dataclasses import asdict
from typing import Any

from pagehand import model as wire
from pagehand.assistant.engine.replies.completion import Completion
from pagehand.assistant.protocol.records import Message, ToolCall

#: The key of a reply's metadata that holds its blocks, if some are reasoning that the provider wants back.
BLOCKS_KEY = "pagehandBlocks"


def completion_of(turn: wire.ToolTurn, metadata: dict[str, Any]) -> Completion:
    """The reply for the engine, with `metadata` and its reasoning to be stored on it."""
    if turn.stop_reason == "refusal":
        return Completion(turn.text or (turn.refusal and turn.refusal.explanation) or "", finish_reason="refusal")
    calls = [
        ToolCall(block.id, block.name, block.input if block.raw_input is None else block.raw_input)
        for block in turn.tool_calls
    ]
    if any(block.type == "opaque" for block in turn.content):
        # Signed reasoning must go back in its place among the text and the calls.
        layout = [{"type": block.type} if block.type == "tool_call" else asdict(block) for block in turn.content]
        metadata = {**metadata, BLOCKS_KEY: layout}
    return Completion(turn.text, calls, turn.stop_reason, metadata or None)


def blocks_of(reply: Message, used_ids: set[str]) -> list[wire.Block]:
    """A stored reply's text, calls and reasoning in their order. The ids that its calls get are added to `used_ids`."""
    calls = [_call_block(call, used_ids) for call in reply.tool_calls or ()]
    layout = (reply.metadata or {}).get(BLOCKS_KEY)
    if not layout:
        return [*([wire.TextBlock(reply.content)] if reply.content.strip() else []), *calls]
    unplaced = iter(calls)
    build: dict[str, Any] = {
        "text": lambda block: wire.TextBlock(block["text"]),
        "opaque": lambda block: wire.OpaqueBlock(block["provider"], block["value"]),
        "tool_call": lambda block: next(unplaced),
    }
    return [build[block["type"]](block) for block in layout]


def _call_block(call: ToolCall, used_ids: set[str]) -> wire.ToolCallBlock:
    """A provider gets its own id back, which some insist on, unless the request already holds that one."""
    wire_id = call.provider_id if call.provider_id and call.provider_id not in used_ids else call.id
    while wire_id in used_ids:  # Another program's records repeat even these.
        wire_id += f"_{len(used_ids)}"
    used_ids.add(wire_id)
    if isinstance(call.arguments, dict):
        return wire.ToolCallBlock(wire_id, call.name, call.arguments)
    return wire.ToolCallBlock(wire_id, call.name, None, str(call.arguments))
