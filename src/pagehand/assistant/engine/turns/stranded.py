"""Results of tools that ran, and that their turn could not store.

That happens when the store stays away for longer than the lease, or when another worker closed the turn while the tool
ran. This process still knows the truth, so it offers it to the record until that takes it or the model has replied.
"""

import asyncio
import time
from typing import NamedTuple

from pagehand._shared.log import logger
from pagehand._shared.platform import platform
from pagehand.actions.watching.observers import notify
from pagehand.assistant.engine.turns.writer import RecordWriter
from pagehand.assistant.protocol.context import Owner
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.events import EventListener
from pagehand.assistant.protocol.history import recorded_outcome
from pagehand.assistant.protocol.records import Message
from pagehand.assistant.storage.conversations import ConversationStorage

KEEP_SECONDS = 3_600
_RETRY_SECONDS = 2


class _Result(NamedTuple):
    message: Message
    #: The failed turn's listener. A host's audit must still hear how the tool ended.
    on_event: EventListener | None


class StrandedResults:
    """A tool is marked in the store before it runs, so a conversation has at most one such result at a time."""

    def __init__(self, storage: ConversationStorage) -> None:
        self._storage = storage
        self._results: dict[tuple[Owner, str], _Result] = {}

    def keep_from(self, writer: RecordWriter) -> None:
        """Keep the true result that a failed turn's writer still holds, if it holds one."""
        key = writer.record.owner, writer.record.id
        for message in writer.unsaved_messages:
            if message.role == "tool" and recorded_outcome(message)["status"] in ("ok", "failed"):
                self._results[key] = result = _Result(message, writer.on_event)
                notify(self._keep_offering, key, result, time.monotonic() + KEEP_SECONDS)

    async def offer(self, owner: Owner, conversation_id: str) -> None:
        """Try now. The service does so before it reads a record, so that it does not report the call as unknown."""
        key = owner, conversation_id
        if (result := self._results.get(key)) is None:
            return
        try:
            if await self._store(await RecordWriter.open(self._storage, *key, result.on_event), result.message):
                self._forget(key, result)
        except AssistantError as error:
            logger.info("A tool's result could not be stored yet: %s", error.message)

    async def offer_all(self) -> None:
        await asyncio.gather(*(self.offer(*key) for key in list(self._results)))

    async def _store(self, writer: RecordWriter, result: Message) -> bool:
        """False if it is worth trying again."""
        state = writer.state
        if state.mark and state.mark.call_id == result.tool_call_id and state.mark.stage == "started":
            writer.add(result)
            state.mark = None
            await writer.end("interrupt")
        elif state.doubted and state.doubted.call_id == result.tool_call_id and state.doubted.stage == "started":
            if state.busy:
                return False
            writer.correct(result)
            await writer.save()
        return True

    async def _keep_offering(self, key: tuple[Owner, str], result: _Result, deadline: float) -> None:
        await self.offer(*key)
        if self._results.get(key) is result and time.monotonic() < deadline:
            platform.call_later(_RETRY_SECONDS, lambda: notify(self._keep_offering, key, result, deadline))
        else:
            self._forget(key, result)

    def _forget(self, key: tuple[Owner, str], result: _Result) -> None:
        if self._results.get(key) is result:
            del self._results[key]
