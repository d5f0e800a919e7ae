"""The conversation as the model is sent it. The rule: each request repeats the one before, and adds to its end.

Providers cache by prefix, and Claude's thinking is valid only after the very same prefix. So whatever a request held
beyond the stored messages is stored with its reply, and replayed: the page's context, if it had changed, and how the
earlier messages were shortened, if they had to be. The record itself is never shortened.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pagehand import model as wire
from pagehand.assistant.engine.replies.outlines import may_shrink
from pagehand.assistant.engine.replies.transport_model.replies import BLOCKS_KEY, blocks_of
from pagehand.assistant.protocol.fields import present
from pagehand.assistant.protocol.history import recorded_outcome
from pagehand.assistant.protocol.records import Message

_CONTEXT_KEY, _SHORTENING_KEY = "pagehandContext", "pagehandShortening"
_FRAMING_CHARS = 50
# A picture costs about as many tokens as this much text. Counting it lets an old one be left out with its turn.
_FILE_CHARS = 5000
_OLD_RESULT_LIMITS = (4000, 1000, 250)
_LEAST_RESULT_CHARS = 500
# Shortening spoils the cache, so it makes room for several more turns at once.
_FILL_AFTER_SHORTENING = 0.75
_STEPS_LEFT_OUT = "[The steps taken for this request are left out, for lack of room. Check before you repeat any.]"


@dataclass(frozen=True, slots=True)
class Shortening:
    """How the messages before one reply were shortened. Their page contexts, being out of date, are all left out."""

    #: The position of that reply. It is not stored, since the shortening is stored on the reply itself.
    end: int = 0
    #: The position of the first message that is sent, which begins a turn. It is stored as that message's id.
    start: int = 0
    #: The most characters of the results that the reply answered, and of any result before those.
    latest_result_chars: int | None = None
    old_result_chars: int | None = None
    without_reasoning: bool = False


@dataclass(frozen=True)
class History:
    """The stored messages, the page's present context, and the shortening that is in force."""

    messages: Sequence[Message]
    context: str
    shortening: Shortening
    files: Mapping[str, bytes]

    @classmethod
    def of(cls, messages: Sequence[Message], context: str, files: Mapping[str, bytes]) -> "History":
        """The history as the last request had it, with the messages that have come since."""
        for end in range(len(messages) - 1, -1, -1):
            if isinstance(stored := _metadata(messages[end], _SHORTENING_KEY), dict):
                first_id = stored.get("firstMessageId")
                start = next((index for index in range(end, -1, -1) if messages[index].id == first_id), 0)
                limits = stored.get("latestResultChars"), stored.get("oldResultChars")
                shortening = Shortening(end, start, *limits, stored.get("withoutReasoning", False))
                return cls(messages, context, shortening, files)
        return cls(messages, context, Shortening(), files)

    @property
    def metadata(self) -> dict[str, Any]:
        """What to store with the reply to this request, so that the next request can repeat it."""
        metadata: dict[str, Any] = {_CONTEXT_KEY: self.context} if self._context_has_changed else {}
        if self.messages and (shortening := self.shortening).end == len(self.messages):
            metadata[_SHORTENING_KEY] = present(
                firstMessageId=self.messages[shortening.start].id,
                latestResultChars=shortening.latest_result_chars,
                oldResultChars=shortening.old_result_chars,
                withoutReasoning=shortening.without_reasoning or None,
            )
        return metadata

    def to_wire(self) -> list[wire.Message]:
        """The messages for the transport. Each context is on the message after which the model first saw it."""
        converted: list[wire.Message] = []
        if (begun := self._task_start(self.shortening.start)) < self.shortening.start:
            converted.append(wire.UserMessage(f"{self.messages[begun].content}\n\n{_STEPS_LEFT_OUT}"))
        used_ids: set[str] = set()
        for index, message in self._sent():
            if message.role == "user":
                converted.append(self._user_message(message))
            elif message.role == "system":
                converted.append(wire.UserMessage(f"[A note from the application] {message.content}"))
            elif message.role == "assistant":
                _attach_context(converted, self._context_before(index))
                converted += self._reply_and_results(index, used_ids)
        _attach_context(converted, self.context if self._context_has_changed else None)
        return converted

    @cached_property
    def size(self) -> int:
        """About how many characters are sent, without the present context and the reasoning."""
        return sum(self._size_of(index, message) for index, message in self._sent())

    def within(self, max_chars: int) -> "History":
        """This history if it is short enough, and otherwise one without old contexts and the oldest turns.

        Where the task at hand is too long by itself, its earlier results are cut first.
        """
        if self.size <= max_chars:
            return self
        history, target = self._shortened(), max_chars * _FILL_AFTER_SHORTENING
        latest_turn = max((index for index, message in self._sent() if message.role == "user"), default=0)
        task_start = max(self._task_start(latest_turn), self.shortening.start)
        for limit in _OLD_RESULT_LIMITS:
            if history._shortened(start=task_start).size > target:
                history = history._shortened(old_result_chars=_least(history.shortening.old_result_chars, limit))
        return self._if_smaller(history._without_old_turns(target)) or self

    def halved(self) -> "History | None":
        """A history of about half the size, for a model whose window this one overflowed. None if nothing can go."""
        target = self.size // 2
        # One huge result must not cost the user the whole conversation, so it is cut before anything else.
        history = self._shortened()._with_results_of(max(target // 2, _LEAST_RESULT_CHARS))
        for limit in _OLD_RESULT_LIMITS:
            if history.size > target:
                history = history._shortened(old_result_chars=_least(history.shortening.old_result_chars, limit))
        history = history._without_old_turns(target)
        while history.size > target and (limit := history.shortening.latest_result_chars or 0) > _LEAST_RESULT_CHARS:
            history = history._with_results_of(max(limit // 2, _LEAST_RESULT_CHARS))
        return self._if_smaller(history) or self.without_reasoning()

    def without_reasoning(self) -> "History | None":
        """A history that sends back none of the reasoning so far. None if this one sends none."""
        has_some = any(_metadata(each, BLOCKS_KEY) and self._sends_reasoning(index) for index, each in self._sent())
        return self._shortened(without_reasoning=True) if has_some else None

    def _task_start(self, turn_start: int) -> int:
        """The position of the request that this turn goes on with, as "Go on" does after a turn that ran out of rounds.

        That is the turn's own first message, unless the turn before it ended with a result that got no reply.
        """
        begun, is_unfinished = turn_start, None
        for index in range(turn_start - 1, -1, -1):
            role = self.messages[index].role
            if is_unfinished is None and role != "system" and not (is_unfinished := role == "tool"):
                break
            if role == "user":
                begun, is_unfinished = index, None
        return begun

    def _user_message(self, message: Message) -> wire.UserMessage:
        at_hand = (each for each in message.attachments if each.id in self.files)
        files = tuple(wire.FilePart(each.name, each.media_type, self.files[each.id]) for each in at_hand)
        return wire.UserMessage(message.content, files=files)

    def _shortened(self, **changes: Any) -> "History":
        """Move the shortening to the end, where the coming reply will store it."""
        shortening = self.shortening
        if shortening.end != len(self.messages):
            shortening = replace(shortening, end=len(self.messages), latest_result_chars=None)
        return replace(self, shortening=replace(shortening, **changes))

    def _if_smaller(self, other: "History") -> "History | None":
        return other if other.size < self.size else None

    def _with_results_of(self, chars: int) -> "History":
        latest, old = self.shortening.latest_result_chars, self.shortening.old_result_chars
        return self._shortened(latest_result_chars=_least(latest, chars), old_result_chars=_least(old, chars))

    def _without_old_turns(self, max_chars: float) -> "History":
        """Cut only before a user's message, so that no call is parted from its result. The last turn always stays."""
        start, remaining = self.shortening.start, self.size
        for index, message in self._sent():
            if message.role == "user":
                start = index
                if remaining <= max_chars:
                    break
            remaining -= self._size_of(index, message)
        return self._shortened(start=start)

    def _sent(self) -> Iterator[tuple[int, Message]]:
        return enumerate(self.messages[self.shortening.start :], self.shortening.start)

    def _context_before(self, index: int) -> str | None:
        stored = _metadata(self.messages[index], _CONTEXT_KEY) if index >= self.shortening.end else None
        return stored if isinstance(stored, str) else None

    @cached_property
    def _context_has_changed(self) -> bool:
        earlier = map(self._context_before, range(len(self.messages) - 1, self.shortening.end - 1, -1))
        return next(filter(None, earlier), None) != self.context

    def _sends_reasoning(self, index: int) -> bool:
        return not (self.shortening.without_reasoning and index < self.shortening.end)

    def _reply_and_results(self, index: int, used_ids: set[str]) -> list[wire.Message]:
        blocks = blocks_of(self.messages[index], used_ids)
        blocks = [block for block in blocks if block.type != "opaque" or self._sends_reasoning(index)]
        calls = [block for block in blocks if block.type == "tool_call"]
        results = [self._result(call.id, place) for place, call in enumerate(calls, index + 1)]
        is_temporary = any(map(may_shrink, self.messages[index + 1 : index + 1 + len(calls)]))
        return [
            *([wire.AssistantMessage(blocks)] if blocks else []),
            *([wire.ToolMessage(results, temporary=is_temporary)] if calls else []),
        ]

    def _result(self, wire_id: str, index: int) -> wire.ToolResult:
        failed = recorded_outcome(self.messages[index])["status"] not in ("ok", "answered")
        return wire.ToolResult(wire_id, self._result_text(index), failed)

    @cached_property
    def _latest_results_start(self) -> int:
        index = self.shortening.end
        while index and self.messages[index - 1].role == "tool":
            index -= 1
        return index

    def _result_text(self, index: int) -> str:
        text, shortening = self.messages[index].content, self.shortening
        limit = shortening.latest_result_chars if index >= self._latest_results_start else shortening.old_result_chars
        if limit is None or index >= shortening.end or len(text) <= limit:
            return text
        # The end is kept too, since totals and the way to a next page are often there.
        head, tail = text[: limit * 3 // 4], text[-(limit // 4) :]
        gap = f"{len(text) - len(head) - len(tail):,} characters of this result are left out, for lack of room"
        return min(f"{head}\n[{gap}]\n{tail}", text, key=len)

    def _size_of(self, index: int, message: Message) -> int:
        if message.role == "tool":
            return _FRAMING_CHARS + len(self._result_text(index))
        # A dict's repr is near enough to its JSON, and several times quicker.
        arguments = sum(len(str(call.arguments)) for call in message.tool_calls or ())
        context = self._context_before(index)
        outdated = len(context) if context and context != self.context else 0
        return _FRAMING_CHARS + len(message.content) + arguments + outdated + _FILE_CHARS * len(message.attachments)


def _metadata(message: Message, key: str) -> object:
    return message.metadata.get(key) if message.metadata and message.role == "assistant" else None


def _least(limit: int | None, other: int) -> int:
    return other if limit is None else min(limit, other)


def _attach_context(converted: list[wire.Message], context: str | None) -> None:
    for index in range(len(converted) - 1, -1, -1) if context else ():
        if not isinstance(message := converted[index], wire.AssistantMessage):
            converted[index] = replace(message, context=context)
            return
