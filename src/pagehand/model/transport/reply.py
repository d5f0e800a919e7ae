"""The parts of a streamed reply. A tool call that did not arrive whole is never repaired and never offered."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeVar

from pagehand._shared import jsondata
from pagehand._shared.ids import new_id
from pagehand.model.messages import ToolCallBlock, ToolTurn
from pagehand.model.outcomes import TransportError
from pagehand.model.request import ModelCall
from pagehand.model.tool_turn import ToolTurnCall
from pagehand.model.transport.prompt import Prompt
from pagehand.model.transport.tools import OfferedTools

T = TypeVar("T")

_PLACEHOLDER = re.compile(r'\A\s*(\{\s*\}|null|"")\s*(?=\{)')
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
        #: How many parts had come, each time that the brackets were all closed.
        self._closed_after: list[int] = []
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
        if self.is_whole:
            self._closed_after.append(len(self._parts))

    def block(self, tools: OfferedTools, *, finished_cleanly: bool) -> ToolCallBlock:
        """The finished call, under the host's names. Raises `TransportError` if it did not arrive whole."""
        text = jsondata.mend("".join(self._parts))
        value = {} if text.strip() in ("", "null") else _as_object(text)
        if value is None:
            value = self._as_repeats(finished_cleanly)
        # No arguments at all may mean that there are none, or that they never came.
        if (value is None and self.is_open) or not self.name or not (self.begun or finished_cleanly):
            raise TransportError("The reply ended in the middle of a tool call", retryable=True)
        call_id, name = jsondata.mend(self.id or new_id("call_")), jsondata.mend(self.name)
        return tools.from_wire(ToolCallBlock(call_id, name, value, raw_input=text if value is None else None))

    def _as_repeats(self, finished_cleanly: bool) -> dict[str, Any] | None:
        """The arguments of a gateway whose pieces are not pure additions. None if they could mean two things."""
        parts = self._parts
        # Some send everything so far in each piece.
        if finished_cleanly and all(later.startswith(earlier) for earlier, later in pairwise(parts)):
            return _as_object(parts[-1])
        if self.is_open:
            return None
        # Others send an empty placeholder before or after the arguments, or the whole arguments once more.
        texts = ["".join(parts[start:end]) for start, end in pairwise([0, *self._closed_after])]
        values = [_as_object(text) for text in texts if text.strip() not in ("", "null", '""')]
        stated = {jsondata.encode_sorted(value): value for value in values if value != {}}
        if not stated:
            return {} if values else None
        return stated.popitem()[1] if len(stated) == 1 else None


def _as_object(text: str) -> dict[str, Any] | None:
    try:
        value = jsondata.loads(_PLACEHOLDER.sub("", jsondata.mend(text)))
    except jsondata.JsonError:
        return None
    return value if isinstance(value, dict) else None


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
