"""Reads the events of an Anthropic Messages stream."""

from typing import Any

from pagehand._shared import jsondata
from pagehand.model.messages import Block, OpaqueBlock, Refusal, StopReason, TextBlock, ToolTurn
from pagehand.model.outcomes import TransportError
from pagehand.model.request import ModelCall
from pagehand.model.tool_turn import ToolTurnCall
from pagehand.model.transport.prompt import Prompt
from pagehand.model.transport.reply import Reply, StreamedCall, StreamedText, ended_early, read
from pagehand.model.usage import TokenUsage, anthropic_usage

_STOP_REASONS: dict[str, StopReason] = {
    "end_turn": "end_turn",
    "stop_sequence": "end_turn",
    "tool_use": "tool_use",
    "max_tokens": "max_tokens",
    "refusal": "refusal",
    "pause_turn": "pause_turn",
}


def opaque_provider(prompt: Prompt, digest: str) -> str:
    """The label of opaque blocks that this endpoint and model wrote in answer to the request with this digest."""
    return f"anthropic:{prompt.origin}:{digest[:16]}"


class _Part:
    """One content block while it streams."""

    def __init__(self, start: dict[str, Any], reply: Reply) -> None:
        self.start, self.kind = start, start.get("type")
        self.text = StreamedText(reply.on_text if self.kind == "text" else reply.on_thinking)
        self.text.add(read(start, "text", str) or read(start, "thinking", str))
        self.call = StreamedCall(read(start, "id", str), read(start, "name", str))
        self.signature = read(start, "signature", str)
        self.closed = False


class AnthropicReply(Reply):
    """Builds a turn from the content blocks of a Messages stream."""

    def __init__(self, call: ModelCall | ToolTurnCall, prompt: Prompt) -> None:
        super().__init__(call, prompt)
        self.parts: dict[int | None, _Part] = {}
        self.counts: dict[str, Any] = {}
        self.usage: TokenUsage | None = None
        self.stop_details: dict[str, Any] = {}

    def feed(self, event: dict[str, Any]) -> None:
        """Take one event. Those of an unknown type are skipped, since Anthropic adds types without notice."""
        match event.get("type"):
            case "message_start":
                message = read(event, "message", dict) or {}
                self.served_model = read(message, "model", str)
                # The output count here is a placeholder, which would make a reply that breaks off nearly free.
                self.counts = {**(read(message, "usage", dict) or {}), "output_tokens": None}
            case "content_block_start":
                index = read(event, "index", int)
                if index in self.parts:
                    raise TransportError("The provider started the same content block twice")
                self.parts[index] = _Part(read(event, "content_block", dict) or {}, self)
                self.on_tool_input("")
            case "content_block_delta":
                self._feed_delta(self._open_part(event), read(event, "delta", dict) or {})
            case "content_block_stop":
                part = self._open_part(event)
                part.closed = True
                part.text.close()
            case "message_delta":
                self._feed_ending(read(event, "delta", dict) or {}, read(event, "usage", dict) or {})
            case "message_stop":
                self.ended = True
            case "message":
                raise TransportError("The server answered with a whole message, although a stream was asked for")

    def _open_part(self, event: dict[str, Any]) -> _Part:
        part = self.parts.get(read(event, "index", int))
        if part is None or part.closed:
            raise TransportError("The provider continued a content block that is not open")
        return part

    def _feed_delta(self, part: _Part, delta: dict[str, Any]) -> None:
        part.text.add(read(delta, "text", str) or read(delta, "thinking", str))
        part.signature = read(delta, "signature", str) or part.signature
        if fragment := read(delta, "partial_json", str):
            part.call.add(fragment)
            self.on_tool_input(fragment)

    def _feed_ending(self, delta: dict[str, Any], counts: dict[str, Any]) -> None:
        reason = read(delta, "stop_reason", str) or self.finish_reason
        self.finish_reason = "max_tokens" if reason == "model_context_window_exceeded" else reason
        self.stop_details = read(delta, "stop_details", dict) or self.stop_details
        self.counts.update((name, count) for name, count in counts.items() if count is not None)
        self.usage = anthropic_usage(self.counts)
        if self.usage and self.finish_reason:
            self.on_usage(self.usage)

    def finish(self) -> ToolTurn:
        """The whole turn. Raises `TransportError` if the stream ended before the reply did."""
        if not self.finish_reason:
            raise ended_early()
        if self.finish_reason == "schema_enforcement_failed":
            raise TransportError("The provider could not make the reply fit the schema", retryable=True)
        stop_reason = _STOP_REASONS.get(self.finish_reason, "other")
        blocks = (self._block(part, stop_reason) for part in self.parts.values())
        content = [block for block in blocks if block]
        if stop_reason in ("end_turn", "other") and any(block.type == "tool_call" for block in content):
            stop_reason = "tool_use"
        details = jsondata.to_data(self.stop_details, max_bytes=None)
        refusal = Refusal(read(details, "category", str), read(details, "explanation", str))
        return ToolTurn(content, stop_reason, self.usage, refusal=refusal if stop_reason == "refusal" else None)

    def _block(self, part: _Part, stop_reason: StopReason) -> Block | None:
        text = part.text.close()
        if part.kind == "text":
            return TextBlock(text) if text else None
        value = dict(part.start)
        if "input" in value or part.kind == "tool_use":
            if stop_reason in ("max_tokens", "refusal"):
                return None
            if not part.closed:
                raise ended_early()
            if not part.call.begun and value.get("input"):  # Some gateways put it all in the opening event.
                part.call.add(jsondata.encode(value["input"]))
            call = part.call.block(self.prompt.tools, finished_cleanly=stop_reason != "other")
            if part.kind == "tool_use":
                return call
            value["input"] = call.input  # A tool that the provider runs itself.
        elif part.kind == "thinking":
            if not part.signature:  # Sent back, it would get the next request refused.
                return None
            value.update(thinking=text, signature=part.signature)
        return OpaqueBlock(opaque_provider(self.prompt, self.prompt.digest), jsondata.to_data(value, max_bytes=None))
