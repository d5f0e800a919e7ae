"""The rule: no message or file can end a conversation for good, whatever words a provider refuses it with.

A refused request is sent again with parts left out, until the parts that cause the refusal are known. A notice in the
record names them, for the user, and keeps them out of every later request. The record itself loses nothing.
"""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from pagehand._shared import jsondata
from pagehand._shared.ids import new_id
from pagehand.assistant.engine.replies.completion import Completion
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.history import recorded_outcome
from pagehand.assistant.protocol.records import Message
from pagehand.messages import N_, gettext, ngettext

#: The most requests that one search sends. That is enough to find one part among five hundred.
MAX_TRIALS = 16
_NOTICE_VERSION = 1
_MOST_NAMED = 5
_QUOTED_CHARS = 40
_LEFT_OUT = "left out, since your provider refuses it"

_NAMING = {
    "file": N_("The model's provider refuses the file “{name}”, so the assistant does not see it."),
    "user": N_("The model's provider refuses your message “{name}”, so the assistant does not see it."),
    "assistant": N_("The model's provider refuses the earlier reply “{name}”, so the assistant does not see it."),
    "tool": N_("The model's provider refuses the result of the step “{name}”, so the assistant does not see it."),
}


class Part(NamedTuple):
    """A file, or one message without its files. `name` is what the user knows it by."""

    id: str
    kind: Literal["file", "user", "assistant", "tool"]
    name: str


class Finding(NamedTuple):
    """What must be left out, and the model's reply to the request without it."""

    parts: list[Part]
    completion: Completion


class Search:
    """Finds what to leave out, and keeps the latest parts where there is a choice, as under a limit on images.

    `ask_without(ids)` gives the model's reply, or None if the provider refuses that request too.
    """

    def __init__(self, messages: Sequence[Message], ask_without: Callable[[set[str]], Awaitable[Completion | None]]):
        last_reply = max((index for index, each in enumerate(messages) if each.role == "assistant"), default=0)
        self._files = [Part(file.id, "file", file.name) for each in messages for file in each.attachments][::-1]
        # The provider has taken everything before its last reply, so the cause is seldom there.
        self._new, self._old = _texts(messages[last_reply:]), _texts(messages[:last_reply])
        self._ask_without = ask_without
        self._trials = 0
        self._best: Finding | None = None

    async def run(self, *, only_files: bool) -> Finding | None:
        """None if leaving parts out does not help. A finding with no parts means that the refusal has passed."""
        try:
            if self._files and await self._accepts_without(self._files):
                await self._narrow(self._files)
            elif not only_files and await self._accepts_without([*self._new, *self._old, *self._files]):
                for group in (self._new, self._old, self._files):
                    await self._put_back(group)
            if self._best and self._best.parts:
                await self._accepts_without([])  # A provider that has merely recovered must not cost the user a part.
        except AssistantError as error:
            if error.code != errors.BUDGET_EXHAUSTED:
                raise
        return self._best

    async def _put_back(self, group: list[Part]) -> bool:
        """Send as much of the group again as the provider takes. True if that is all of it."""
        if not group or not self._best or self._trials >= MAX_TRIALS - 1:
            return not group
        rest = [part for part in self._best.parts if part not in group]
        if rest and await self._accepts_without(rest):  # With no rest, this is the request that was refused.
            return True
        await self._narrow(group)
        return False

    async def _narrow(self, refused: list[Part]) -> None:
        if len(refused) > 1:
            later, earlier = refused[: len(refused) // 2], refused[len(refused) // 2 :]
            await (self._narrow(earlier) if await self._put_back(later) else self._put_back(earlier))

    async def _accepts_without(self, parts: list[Part]) -> bool:
        self._trials += 1
        completion = await self._ask_without({part.id for part in parts})
        if completion:
            self._best = Finding(parts, completion)
        return completion is not None


def _texts(messages: Sequence[Message]) -> list[Part]:
    """The messages that have something to leave out, the latest first."""
    return [
        Part(message.id, message.role, _name_of(message))
        for message in reversed(messages)
        if message.role != "system" and (message.content.strip() or message.tool_calls)
    ]


def _name_of(message: Message) -> str:
    if message.role == "tool":
        return str(recorded_outcome(message).get("label") or message.tool_name)
    text = message.content.strip() or ", ".join(call.name for call in message.tool_calls or ())
    words = " ".join(text[: _QUOTED_CHARS * 10].split())
    return words if len(words) <= _QUOTED_CHARS else words[: _QUOTED_CHARS - 1] + "…"


def describe(parts: Sequence[Part]) -> str:
    """Tells the user what was set aside."""
    sentences = [gettext(_NAMING[part.kind], name=part.name) for part in parts[:_MOST_NAMED]]
    if more := len(parts[_MOST_NAMED:]):
        sentences.append(ngettext("{count} more part is left out.", "{count} more parts are left out.", more))
    return " ".join(sentences)


def notice(text: str, set_aside: Sequence[Part] = ()) -> Message:
    """A message that the user reads and the model is never sent. With no text, it only keeps the parts out."""
    stored = {"version": _NOTICE_VERSION, "setAside": [part.id for part in set_aside]}
    return Message(id=new_id("msg_"), role="system", content=text, metadata={"notice": stored})


def ids_set_aside(messages: Sequence[Message]) -> set[str]:
    """The ids of the messages and files that the record's notices keep out."""
    notices = ((each.metadata or {})["notice"] for each in messages if each.is_notice)
    return {part_id for stored in notices for part_id in stored.get("setAside", ())}


def without(ids: Collection[str], messages: Sequence[Message]) -> list[Message]:
    """The messages with a line in the place of each of these parts. Every call still has its result."""
    return [_without(ids, message) for message in messages] if ids else list(messages)


def _without(ids: Collection[str], message: Message) -> Message:
    if message.id in ids and message.role == "tool":
        told = {"status": recorded_outcome(message)["status"], "message": f"The result is {_LEFT_OUT}."}
        return replace(message, content=jsondata.encode(told))
    if message.id in ids:
        calls = message.tool_calls and tuple(replace(call, arguments={}) for call in message.tool_calls)
        message = replace(message, content=f"[This message is {_LEFT_OUT}.]", tool_calls=calls, metadata=None)
    kept = tuple(file for file in message.attachments if file.id not in ids)
    if len(kept) == len(message.attachments):
        return message
    # The model can still give such a file to the page, by its name. If the text is refused too, the name may be why.
    names = "" if message.id in ids else ", ".join(jsondata.encode(f.name) for f in message.attachments if f.id in ids)
    line = f"[An attached file is {_LEFT_OUT}{names and ': '}{names}.]"
    return replace(message, content=f"{line}\n{message.content}", attachments=kept)
