"""Reads the events of a Responses stream. Deltas are passed on as they come, and the finished items make the turn."""

from typing import Any

from pagehand._shared import jsondata
from pagehand.model.messages import Block, OpaqueBlock, Refusal, StopReason, TextBlock, ToolCallBlock, ToolTurn
from pagehand.model.request import ModelCall
from pagehand.model.tool_turn import ToolTurnCall
from pagehand.model.transport.errors import ReportedError
from pagehand.model.transport.prompt import Prompt
from pagehand.model.transport.reply import Reply, StreamedCall, StreamedText, ended_early, read, read_objects
from pagehand.model.usage import TokenUsage, responses_usage

Item = dict[str, Any]

_CUT_SHORT: dict[str | None, StopReason] = {"length": "max_tokens", "content_filter": "refusal"}


def opaque_provider(prompt: Prompt) -> str:
    """The label of opaque blocks from this endpoint and model. Azure and OpenAI cannot read each other's."""
    return f"responses:{prompt.origin}"


class ResponsesReply(Reply):
    """Builds a turn from the items of a Responses stream."""

    def __init__(self, call: ModelCall | ToolTurnCall, prompt: Prompt) -> None:
        super().__init__(call, prompt)
        self.text, self.thinking = StreamedText(self.on_text), StreamedText(self.on_thinking)
        self.items: list[Item] = []
        #: The calls that were announced, by item id, with the arguments that streamed for them.
        self.begun_calls: dict[str | None, StreamedCall] = {}
        self.usage: TokenUsage | None = None

    def feed(self, event: dict[str, Any]) -> None:
        """Take one event, or the whole response of a server that does not stream. Unknown events are skipped."""
        match event.get("type"):
            case "response.output_text.delta":
                self.text.add(read(event, "delta", str))
            case "response.reasoning_text.delta" | "response.reasoning_summary_text.delta":
                self.thinking.add(read(event, "delta", str))
            case "response.reasoning_summary_part.done":
                self.thinking.add("\n\n")
            case "response.output_item.added":
                item = read(event, "item", dict) or {}
                if item.get("type") == "function_call":
                    self.begun_calls[read(item, "id", str)] = StreamedCall(None, None)
                self.on_tool_input("")  # Reasoning streams nothing that can be read, but is paid for from here on.
            case "response.function_call_arguments.delta":
                piece = read(event, "delta", str) or ""
                if call := self.begun_calls.get(read(event, "item_id", str)):
                    call.add(piece)
                self.on_tool_input(piece)
            case "response.output_item.done":
                self.items.append(read(event, "item", dict) or {})
                self.on_tool_input("")
            case "response.completed" | "response.incomplete" | "response.failed" as kind:
                self._feed_ending(read(event, "response", dict) or {}, kind.removeprefix("response."))
            case None if event.get("object") == "response":
                self._feed_ending(event, read(event, "status", str))

    def _feed_ending(self, response: dict[str, Any], status: str | None) -> None:
        self.ended, self.served_model = True, read(response, "model", str)
        self.usage = responses_usage({"response": response})
        if self.usage:
            self.on_usage(self.usage)
        if status == "failed" or response.get("error"):
            raise ReportedError(response.get("error"))
        # Only the items of `output_item.done` are sure to hold whole reasoning, so they are preferred.
        self.items = max(self.items, read_objects(response, "output"), key=len)
        details = read(response, "incomplete_details", dict) or {}
        if status == "completed" and not details and response.get("status") != "incomplete":
            self.finish_reason = "stop"
        else:
            self.finish_reason = "content_filter" if details.get("reason") == "content_filter" else "length"

    def finish(self) -> ToolTurn:
        """The whole turn. Raises `TransportError` if the stream ended before the reply did."""
        if not self.finish_reason:
            raise ended_early()
        self.thinking.close()
        streamed = self.text.close()
        refusal = "".join(_text_of(item, "refusal") for item in self.items)
        cut_short = _CUT_SHORT.get(self.finish_reason, "refusal" if refusal else None)
        # A reply that was cut short offers no calls, not even whole ones: they may depend on calls that never came.
        items = [item for item in self.items if not (cut_short and item.get("type") == "function_call")]
        blocks = [self._block(item) for item in items]
        content: list[Block] = [block for block in blocks if block]
        calls = sum(block.type == "tool_call" for block in content)
        if not cut_short and calls < len(self.begun_calls):
            raise ended_early()
        texts = [block.text for block in content if block.type == "text"]
        if not streamed:
            self.on_text("".join(texts))
        if streamed and not texts:
            content.insert(0, TextBlock(streamed))
        elif not cut_short and (outline := _outline(items, blocks)):
            content.insert(0, OpaqueBlock(opaque_provider(self.prompt), jsondata.to_data(outline, max_bytes=None)))
        return ToolTurn(
            content,
            cut_short or ("tool_use" if calls else "end_turn"),
            self.usage,
            refusal=Refusal(explanation=refusal or None) if cut_short == "refusal" else None,
        )

    def _block(self, item: Item) -> TextBlock | ToolCallBlock | None:
        if item.get("type") != "function_call":
            return TextBlock(text) if (text := _text_of(item, "text")) else None
        if item.get("status") == "incomplete":
            raise ended_early()
        call = self.begun_calls.get(read(item, "id", str))
        if (arguments := read(item, "arguments", str)) or call is None:
            call = StreamedCall(None, None)
            call.add(arguments or "")
        call.id, call.name = read(item, "call_id", str), read(item, "name", str) or ""
        return call.block(self.prompt.tools, finished_cleanly=True)


def _text_of(item: Item, field: str) -> str:
    parts = read_objects(item, "content") if item.get("type") == "message" else []
    return jsondata.mend("".join(read(part, field, str) or "" for part in parts))


def _outline(items: list[Item], blocks: list[TextBlock | ToolCallBlock | None]) -> list[Item]:
    """What must go back with the text and the calls: each reasoning item whole, and the id and phase of the others."""
    outline: list[Item] = []
    reasoning: list[Item] = []
    for item, block in zip(items, blocks, strict=True):
        if item.get("type") == "reasoning":
            # The provider has stored nothing, so it could not look up an item that is only an id.
            reasoning += [item] if item.get("encrypted_content") or item.get("content") else []
            continue
        if block:  # Reasoning is refused without the item that followed it.
            outline += [*reasoning, {name: item[name] for name in ("type", "id", "phase") if item.get(name)}]
        reasoning = []
    return outline if any(entry["type"] == "reasoning" or "phase" in entry for entry in outline) else []
