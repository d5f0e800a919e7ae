"""The memory of a page call that outlasts its page. `protocol/checkpoints.py` has the rule.

The record holds the latest checkpoint, and the tab a finer state that began from it. The tab's state counts only while
the record's checkpoint is the one that it names. Any other page knows no more than the record does.
"""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionError
from pagehand.actions.calls.lasting import CallLost, Shortfall
from pagehand.assistant.client.conversation.conversation import Conversation
from pagehand.assistant.client.page.tab import Kept
from pagehand.assistant.client.turn.card import Card
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.backend import CheckpointBackend
from pagehand.assistant.protocol.checkpoints import Checkpoint
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.turn_request import MAX_LABEL_CHARS
from pagehand.assistant.protocol.turn_state import Mark
from pagehand.messages import gettext

LEFT_VERSION = 1
_RETRY_SECONDS = 0.5


class Left(NamedTuple):
    """What a page leaves in its tab. `checkpoints` names the one that it sent last, and the one before."""

    checkpoints: list[str]
    state: dict[str, Any]
    is_paused: bool


def left_for(conversation: Conversation, mark: Mark) -> Left | None:
    """What this tab's earlier page left of the marked call, unless the call has since gone on without it."""
    left = _read(conversation)
    return left if left and mark.checkpoint and _name(mark.claim_id, mark.checkpoint) in left.checkpoints else None


class Lasting:
    """The `LastingCall` of one page call. `mark` is the record's, if an earlier page began the call."""

    def __init__(
        self,
        conversation: Conversation,
        card: Card,
        ids: tuple[str, str],
        mark: Mark | None,
        signal: AbortSignal,
        on_lost: Callable[[], object],
    ) -> None:
        self._conversation, self._card, self._signal, self._on_lost = conversation, card, signal, on_lost
        self._call_id, self._claim_id = ids
        self.runtime, self.tables = conversation.page.runtime, conversation.tables
        self._latest = mark.checkpoint if mark else None
        left = mark and left_for(conversation, mark)
        self.is_from_this_tab, self.is_paused = bool(left), bool(left and left.is_paused)
        self.resumed = self._state = left.state if left else self._latest and self._latest.state
        self._latest_name = _name(mark.claim_id, self._latest) if mark and self._latest else ""
        self._names = [self._latest_name]
        self._has_kept, self._storing = False, asyncio.Lock()
        self._is_refused = False
        self.shortfall: Shortfall | None = None
        self.label = self._latest.label if self._latest else None

    @property
    def left_out(self) -> Sequence[int]:
        return self._card.left_out

    @property
    def tries_first(self) -> bool:
        return self._card.tries_first

    @property
    def is_stopped(self) -> bool:
        return self._is_refused or self._signal.aborted or self._conversation.outbox.stop is not None

    def keep(self, state: dict[str, Any]) -> None:
        # A page that Back has restored must not write over what its successor left.
        if self._has_kept and (left := _read(self._conversation)) and left.checkpoints != self._names:
            self._lose()
        self._state = state
        self._write()

    async def store(self, state: dict[str, Any], note: str) -> None:
        if not hasattr(self._conversation.backend, "checkpoint"):
            raise ActionError("This assistant's backend cannot keep track of a job. Take the steps one by one")
        async with self._storing:
            self.keep(state)
            try:
                await self._send(jsondata.to_data(state), (self.label or "")[:MAX_LABEL_CHARS], note)
            except AssistantError as error:
                raise ActionError(f"How far the job has got could not be stored. {error.message}") from error

    async def take_over(self) -> bool:
        """Make the call this page's own, by storing its checkpoint again. False if another page was first."""
        try:
            await self._send(*cast(Checkpoint, self._latest)[1:])
        except CallLost:
            return False
        return True

    def pause(self) -> None:
        self.is_paused = True
        if self._has_kept:
            self._write()

    def cache(self, text: str | None = None) -> str | None:
        tab, name = self._conversation.page.tab, f"lasting-data/{self._conversation.id}"
        if text is not None:
            tab.keep(name, text)
        return tab.recall(name) if text is None else text

    async def ask(self, prompt: str, yes: str, no: str, table: dict[str, Any] | None) -> bool:
        return not self.is_stopped and await self._card.ask(prompt, yes, no, table, self._signal)

    async def ask_to_go_on(self) -> None:
        """The user may have closed that tab on purpose. After a no the call still runs, but only to give its result."""
        self._card.note_step(self.label)
        prompt = f"{self.label} " + gettext("This job was interrupted. Go on with it in this tab?")
        self._is_refused = not await self.ask(prompt, gettext("Go on"), gettext("Stop the job"), None)

    def forget(self) -> None:
        """The call has its result."""
        if self._has_kept:
            _kept(self._conversation).write(None)
            self.cache("")

    async def _send(self, state: dict[str, Any], label: str, note: str) -> None:
        checkpoint = Checkpoint(self._latest.number + 1 if self._latest else 1, state, label, note)
        self._names = [_name(self._claim_id, checkpoint), self._latest_name]
        self._write()  # The page may end before it hears whether the record took this one.
        backend = cast(CheckpointBackend, self._conversation.backend)
        while True:
            try:
                is_taken = await backend.checkpoint(self._conversation.id, self._call_id, self._claim_id, checkpoint)
                break
            except AssistantError as error:
                if error.code not in (errors.NETWORK, errors.STORAGE, errors.UNAVAILABLE, errors.CONFLICT):
                    raise
            await self._signal.sleep(_RETRY_SECONDS)
        if not is_taken:
            self._lose()
        self._latest, self._latest_name = checkpoint, self._names[0]

    def _write(self) -> None:
        self._has_kept = True
        _kept(self._conversation).write({"checkpoints": self._names, "state": self._state, "paused": self.is_paused})

    def _lose(self) -> None:
        self._on_lost()
        raise CallLost


def _name(claim_id: str | None, checkpoint: Checkpoint) -> str:
    return f"{claim_id}/{checkpoint.number}"


def _kept(conversation: Conversation) -> Kept:
    return Kept(conversation.page.tab, f"lasting/{conversation.id}", LEFT_VERSION)


def _read(conversation: Conversation) -> Left | None:
    return _kept(conversation).read(
        lambda fields: Left(fields.take("checkpoints", list), fields.take("state", dict), fields.take("paused", bool))
    )
