"""Reads Chat Completions chunks as compatible servers really send them.

Indexes and ids may be missing or repeated, and a finish reason may come early, so nothing is decided until the end.
"""

from itertools import groupby
from typing import Any

from pagehand._shared import jsondata
from pagehand.model.chat_completions._think_tags import ThinkTags
from pagehand.model.messages import Block, OpaqueBlock, Refusal, StopReason, TextBlock, ToolTurn
from pagehand.model.outcomes import TransportError
from pagehand.model.request import ModelCall
from pagehand.model.tool_turn import ToolTurnCall
from pagehand.model.transport.prompt import Prompt
from pagehand.model.transport.reply import Reply, StreamedCall, StreamedText, ended_early, read, read_objects
from pagehand.model.usage import TokenUsage, chat_completions_usage

_CUT_SHORT: dict[str | None, StopReason] = {"length": "max_tokens", "content_filter": "refusal"}
_CLEAN = ("stop", "tool_calls", "function_call", "end_turn", "eos")
_SYNONYMS = {"max_tokens": "length", "model_length": "length"}
_FAILURES = ("error", "abort", "insufficient_system_resource")
_REASONING_FIELDS = ("reasoning_content", "reasoning")
_CALL_FIELDS = ("index", "id", "type", "function")


def opaque_provider(prompt: Prompt) -> str:
    """The label of opaque blocks from this endpoint and model. Only blocks with this label are sent back to it."""
    return f"chat-completions:{prompt.origin}"


class _Call(StreamedCall):
    def __init__(self, call_id: str | None, name: str | None) -> None:
        super().__init__(call_id, name)
        #: Fields that we do not know, such as Gemini's thought signature, which must go back with the call.
        self.extras: dict[str, Any] = {}
        self.named_again = False


class ChatReply(Reply):
    """Builds a turn from the chunks of a Chat Completions stream."""

    def __init__(self, call: ModelCall | ToolTurnCall, prompt: Prompt) -> None:
        super().__init__(call, prompt)
        self.text, self.refusal = StreamedText(self.on_text), StreamedText()
        self.thinking = StreamedText(self.on_thinking)
        self.content = ThinkTags(self.text.add, self.thinking.add)
        self.reasoning: dict[str, StreamedText] = {}
        self.details: list[dict[str, Any]] = []
        self.extras: dict[str, Any] = {}
        self.calls: list[_Call] = []
        self.by_index: dict[int, _Call] = {}
        self.by_id: dict[str, _Call] = {}
        self.usage: TokenUsage | None = None

    def feed(self, event: dict[str, Any]) -> None:
        """Take one chunk, or the whole reply of a server that does not stream."""
        self.served_model = read(event, "model", str) or self.served_model
        choices = read_objects(event, "choices")
        if usage := chat_completions_usage(event):
            self.usage = usage
            # A running count would refund tokens that are still being spent, so only the closing one goes out now.
            if self.finish_reason and not choices:
                self.on_usage(usage)
        if not choices:
            return
        self._feed_delta(read(choices[0], "delta", dict) or read(choices[0], "message", dict) or {})
        reason = (read(choices[0], "finish_reason", str) or "").lower()
        if reason.endswith("malformed_function_call"):
            raise TransportError("The model wrote a malformed tool call", retryable=True, cause="malformed-call")
        if reason in _FAILURES:
            raise TransportError(f"The provider gave up on the reply ({reason})", retryable=True)
        if reason and self.finish_reason not in _CUT_SHORT:
            self.finish_reason = _SYNONYMS.get(reason, reason)

    def _feed_delta(self, delta: dict[str, Any]) -> None:
        thought = None
        for name in _REASONING_FIELDS:
            if (part := read(delta, name, str)) is not None:
                self.reasoning.setdefault(name, StreamedText()).add(part)
                thought = thought or part  # Some servers send the same words under both names.
        self.thinking.add(thought)
        if details := read_objects(delta, "reasoning_details"):
            self.details += details
            self.on_thinking("")
        if extra := delta.get("extra_content"):
            self.extras["extra_content"] = extra
        if isinstance(delta.get("content"), list):
            for piece in read_objects(delta, "content"):
                self.content.add(read(piece, "text", str) or "")
                if isinstance(piece.get("thinking"), list):  # Mistral's reasoning.
                    self.thinking.add(
                        "".join(read(each, "text", str) or "" for each in read_objects(piece, "thinking"))
                    )
                self.on_text("")
        elif content := read(delta, "content", str):
            self.content.add(content)
            self.on_text("")  # This is charged even while the content is held back as a possible tag.
        if refusal := read(delta, "refusal", str):
            self.refusal.add(refusal)
            self.on_text("")
        for fragment in read_objects(delta, "tool_calls"):
            self._feed_call(fragment)

    def _feed_call(self, fragment: dict[str, Any]) -> None:
        function = read(fragment, "function", dict) or {}
        call_id, index, name = read(fragment, "id", str), read(fragment, "index", int), read(function, "name", str)
        arguments = function.get("arguments")
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else jsondata.encode(arguments)
        call = self._continued_call(call_id, index, name)
        if call and call.is_whole and not call_id and not (call.id and index is not None):
            # Without ids, the same name again may be an echo. Only further arguments show that it began a second call.
            call.named_again = call.named_again or bool(name)
            if call.named_again and arguments.strip():
                name, call = call.name, None
        if call is None:
            call = _Call(call_id, name)
            self.calls.append(call)
        elif name and name != call.name:
            call.name += name
        call.id = call.id or call_id
        if index is not None:
            self.by_index[index] = call
        if call_id:
            self.by_id[call_id] = call
        call.add(arguments)
        call.extras.update((key, value) for key, value in fragment.items() if value and key not in _CALL_FIELDS)
        self.on_tool_input(arguments)

    def _continued_call(self, call_id: str | None, index: int | None, name: str | None) -> _Call | None:
        """The call that a fragment belongs to, or None if the fragment begins a new one."""
        call = self.by_id.get(call_id) if call_id else None
        if index is not None and (call is None or index not in self.by_index or self.by_index[index].id == call_id):
            call = self.by_index.get(index)
        elif call is None and self.calls:
            call = self.calls[-1]
        if call is None:
            return None
        if call_id and call_id != call.id:
            # A few servers make up an id for every fragment. Those have no name, and land inside open arguments.
            return call if not name and not call.is_whole else None
        if name and call.name and name != call.name:
            # The rest of a name can only come before the arguments.
            return call if call.id and not call.begun else None
        return call

    def finish(self) -> ToolTurn:
        """The whole turn. Raises `TransportError` if the stream ended before the reply did."""
        if not self.finish_reason and not self.ended:
            raise ended_early()
        if self.usage:
            self.on_usage(self.usage)
        self.content.close()
        self.thinking.close()
        text, refusal = self.text.close(), self.refusal.close()
        stop_reason = _CUT_SHORT.get(self.finish_reason, "refusal" if refusal else None)
        clean = self.finish_reason in _CLEAN
        # A reply that was cut short offers no calls, not even whole ones: they may depend on calls that never came.
        calls = [] if stop_reason else self.calls
        content: list[Block] = [*self._opaque(calls), *([TextBlock(text)] if text else ())]
        content += [call.block(self.prompt.tools, finished_cleanly=clean) for call in calls]
        return ToolTurn(
            content,
            stop_reason or ("tool_use" if calls else "end_turn" if clean else "other"),
            self.usage,
            refusal=Refusal(explanation=refusal or None) if stop_reason == "refusal" else None,
        )

    def _opaque(self, calls: list[_Call]) -> list[OpaqueBlock]:
        """The reasoning and signatures that the server wants back with this reply."""
        message: dict[str, Any] = {name: text.close() for name, text in self.reasoning.items()} | self.extras
        if self.details:
            message["reasoning_details"] = _join_details(self.details)
        if not message and not any(call.extras for call in calls):
            return []
        # The calls' extra fields are kept by position, since the caller may give the calls ids of its own.
        value = {"message": message, "calls": [call.extras for call in calls]}
        return [OpaqueBlock(opaque_provider(self.prompt), jsondata.to_data(value, max_bytes=None))]


def _join_details(details: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """OpenRouter streams each piece of reasoning in fragments, and its signature covers their joined text."""
    joined: list[dict[str, Any]] = []
    for (kind, _), group in groupby(details, lambda detail: (detail.get("type"), detail.get("index"))):
        fragments = list(group)
        if kind not in ("reasoning.text", "reasoning.summary"):
            joined += fragments
            continue
        field = kind.removeprefix("reasoning.")
        merged = {key: value for fragment in fragments for key, value in fragment.items() if value not in (None, "")}
        joined.append({**merged, field: "".join(read(fragment, field, str) or "" for fragment in fragments)})
    return joined
