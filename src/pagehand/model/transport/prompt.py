"""Both kinds of call in one shape, so that each provider's request is written once."""

import re
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pagehand._shared.jsondata import to_data
from pagehand.model._digest import sha256
from pagehand.model.json_output import MAX_NESTING
from pagehand.model.messages import AssistantMessage, Block, Message, ToolMessage, UserMessage
from pagehand.model.request import ModelCall
from pagehand.model.tool_turn import ToolTurnCall
from pagehand.model.transport.tools import OfferedTools


class Prompt:
    """What to ask, with tool names, schemas and call ids already in a form that the provider accepts."""

    def __init__(self, call: ModelCall | ToolTurnCall, endpoint: str, call_id_pattern: str) -> None:
        turn = call if isinstance(call, ToolTurnCall) else None
        self.model, self.max_output_tokens, self.system = call.model, call.max_output_tokens, call.system
        self.is_turn = turn is not None
        has_contexts = any(isinstance(each, UserMessage | ToolMessage) and each.context for each in call.messages)
        self.context = turn.context if turn and not has_contexts else None
        self.effort = turn.effort if turn else None
        self.task_budget = turn.task_budget if turn else None
        self.output_schema = call.output_schema if isinstance(call, ModelCall) else None
        if self.output_schema is not None and not (
            isinstance(self.output_schema.get("name"), str) and isinstance(self.output_schema.get("schema"), Mapping)
        ):
            raise ValueError('output_schema must be {"name": a string, "schema": a JSON Schema object}')
        #: Marks opaque blocks, so that they go back only where they came from. Stored, so it must not show the URL.
        self.origin = sha256(f"{endpoint} {call.model}")[:16]
        #: A digest of the whole request. A transport sets it if its provider ties reasoning to what came before.
        self.digest = ""
        self.tools = OfferedTools(turn.tools if turn else ())
        calls = _WireCalls(call_id_pattern, self.tools)
        self.messages = [calls.rewrite(_with_context(_as_message(message))) for message in call.messages]


def _with_context(message: Message | dict[str, Any]) -> Message | dict[str, Any]:
    """Write a message's context into its text. As a message of its own, it would upset the order of roles."""
    if isinstance(message, UserMessage) and message.context:
        return UserMessage(f"{message.context}\n\n{message.content}", files=message.files)
    if isinstance(message, ToolMessage) and message.context and message.results:
        *earlier, last = message.results
        return replace(message, results=[*earlier, replace(last, content=f"{last.content}\n\n{message.context}")])
    return message


def _as_message(message: object) -> Message | dict[str, Any]:
    if isinstance(message, str):
        return UserMessage(message)
    if isinstance(message, Message):
        return message
    if isinstance(message, Mapping) and isinstance(message.get("role"), str):
        copy: dict[str, Any] = to_data(message, max_bytes=None, max_depth=MAX_NESTING)
        return copy
    raise ValueError("A message must be a string, a dict with a role, or one of the message classes")


class _WireCalls:
    """Rewrites earlier calls with the names that the provider knows, and with ids that it accepts.

    Providers reuse call ids from one reply to the next, yet refuse a request in which one repeats.
    """

    def __init__(self, id_pattern: str, tools: OfferedTools) -> None:
        self.is_allowed, self.tools = re.compile(id_pattern).fullmatch, tools
        self.used: set[str] = set()
        self.unanswered: dict[str, deque[str]] = {}

    def rewrite(self, message: Message | dict[str, Any]) -> Message | dict[str, Any]:
        if isinstance(message, AssistantMessage):
            self.unanswered = {}
            return AssistantMessage([self.rewrite_block(block) for block in message.content])
        if isinstance(message, ToolMessage):
            return replace(
                message, results=[replace(each, call_id=self.answer(each.call_id)) for each in message.results]
            )
        return message

    def rewrite_block(self, block: Block) -> Block:
        if block.type != "tool_call":
            return block
        wire_id, serial = block.id, len(self.used)
        while wire_id in self.used or not self.is_allowed(wire_id):
            serial += 1
            wire_id = f"call{serial:05}"
        self.used.add(wire_id)
        self.unanswered.setdefault(block.id, deque()).append(wire_id)
        # Arguments that did not parse go back as an empty object: providers refuse anything else.
        arguments = block.input if isinstance(block.input, Mapping) else {}
        return self.tools.to_wire(replace(block, id=wire_id, input=arguments))

    def answer(self, call_id: str) -> str:
        waiting = self.unanswered.get(call_id)
        return waiting.popleft() if waiting else call_id
