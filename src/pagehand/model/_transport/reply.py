"""The parts of a streamed reply. A tool call that did not arrive whole is never repaired and never offered."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeVar

from pagehand._shared import jsondata
from pagehand._shared.ids import new_id
from pagehand.model._transport.prompt import Prompt
from pagehand.model.messages import ToolCallBlock, ToolTurn
from pagehand.model.outcomes import TransportError
from pagehand.model.portable import ToolNames
from pagehand.model.request import ModelCall
from pagehand.model.tool_turn import ToolTurnCall

T = TypeVar("T")

_STRUCTURE = re.compile(r'\\.?|["\[\]{}]', re.DOTALL)


class Reply(ABC):
    """Builds one turn from a provider's events."""

    def __init__(self, call: ModelCall | ToolTurnCall, prompt: Prompt) -> None:
        self.prompt = prompt
        self.on_usage = call.on_token_usage
        if isinstance(call, ToolTurnCall):
            self.on_text, self.on_thinking, self.on_tool_input = call.on_text, call.on_thinking, call.on_tool_input
        else:
            # An empty chunk is charged like any other, and shown to nobody.
            self.on_text = call.on_chunk
            self.on_thinking = self.on_tool_input = lambda _: call.on_chunk("")
        self.finish_reason: str | None = None
        self.served_model: str | None = None
        #: The provider has said that nothing more will come.
        self.ended = False

    @abstractmethod
    def feed(self, event: dict[str, Any]) -> None:
        """Take the next event of the stream."""

    @abstractmethod
    def finish(self) -> ToolTurn:
        """The whole turn, once the stream has ended."""


class StreamedText:
    """Passes deltas on, holding back the first half of a surrogate pair until the second arrives."""

    def __init__(self, listener: Callable[[str], None] | None = None) -> None:
        self._listener = listener
        self._parts: list[str] = []
        self._held = ""

    def add(self, delta: str | None) -> None:
        """Take the next piece of text."""
        if delta:
            text = self._held + delta
            self._held = text[-1] if "\ud800" <= text[-1] <= "\udbff" else ""
            self._emit(text.removesuffix(self._held))

    def close(self) -> str:
        """Pass on what was held back, and give the whole text."""
        if self._held:
            self._emit(self._held)
            self._held = ""
        return "".join(self._parts)

    def _emit(self, text: str) -> None:
        self._parts.append(jsondata.mend(text))
        if self._listener:
            self._listener(self._parts[-1])


class StreamedCall:
    """One tool call. Its brackets are counted as they arrive, so asking whether it is whole costs nothing."""

    def __init__(self, call_id: str | None, name: str | None) -> None:
        self.id, self.name = call_id, name or ""
        self.begun = False
        self._parts: list[str] = []
        self._depth = 0
        self._in_string = self._after_backslash = False

    @property
    def is_open(self) -> bool:
        """Whether the arguments so far end inside a bracket or a string."""
        return self._depth > 0 or self._in_string

    @property
    def is_whole(self) -> bool:
        """Whether arguments have come, and all their brackets and strings are closed."""
        return self.begun and not self.is_open

    def add(self, fragment: str) -> None:
        """Take the next piece of the arguments."""
        if not fragment:
            return
        self._parts.append(fragment)
        self.begun = self.begun or not fragment.isspace()
        marks = _STRUCTURE.findall(fragment, 1 if self._after_backslash else 0)
        self._after_backslash = marks[-1:] == ["\\"]
        for mark in marks:
            if mark == '"':
                self._in_string = not self._in_string
            elif not self._in_string:
                self._depth += (mark in "[{") - (mark in "]}")

    def block(self, names: ToolNames, *, finished_cleanly: bool) -> ToolCallBlock:
        """The finished call. Raises `TransportError` if it did not arrive whole."""
        # No arguments at all may mean that there are none, or that they never came.
        if self.is_open or not self.name or not (self.begun or finished_cleanly):
            raise TransportError("The reply ended in the middle of a tool call", retryable=True)
        call_id, name = jsondata.mend(self.id or new_id("call_")), names.from_wire(jsondata.mend(self.name))
        text = jsondata.mend("".join(self._parts))
        try:
            value = {} if text.strip() in ("", "null") else jsondata.loads(text)
        except jsondata.JsonError:
            value = None
        if isinstance(value, dict):
            return ToolCallBlock(call_id, name, value)
        return ToolCallBlock(call_id, name, None, raw_input=text)


def read(holder: dict[str, Any], name: str, kind: type[T]) -> T | None:
    """A field that may be absent or null, but not of another type."""
    value = holder.get(name)
    if value is not None and not isinstance(value, kind):
        raise TransportError(f'The provider sent a "{name}" of type {type(value).__name__}, not {kind.__name__}')
    return value


def read_objects(holder: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """A field that holds a list of objects. One that is absent or null gives an empty list."""
    items = read(holder, name, list) or []
    if not all(isinstance(item, dict) for item in items):
        raise TransportError(f'The provider sent a "{name}" that holds something other than objects')
    return items


def ended_early() -> TransportError:
    """The error for a stream that stopped before the provider said that the reply was over."""
    return TransportError("The stream ended before the reply did", retryable=True)
