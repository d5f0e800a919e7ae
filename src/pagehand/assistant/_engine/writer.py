"""Every change to a stored conversation goes through here. There is one writer: whoever saw the latest revision.

The lease does not guard the record; the revision does. The lease only tells others whether to wait or to take over.
"""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pagehand._shared.platform import platform
from pagehand.assistant._protocol import errors
from pagehand.assistant._protocol.context import Owner
from pagehand.assistant._protocol.errors import AssistantError, conflict, stored
from pagehand.assistant._protocol.events import Event, EventListener
from pagehand.assistant._protocol.fields import timestamp
from pagehand.assistant._protocol.history import Outcome, result_message
from pagehand.assistant._protocol.records import ConversationRecord, Message, ToolCall
from pagehand.assistant._protocol.turn_state import TurnState
from pagehand.assistant._storage.conversations import ConversationStorage

logger = logging.getLogger("pagehand")


class Ledger:
    def __init__(
        self, storage: ConversationStorage, record: ConversationRecord, on_event: EventListener | None
    ) -> None:
        self.record, self.state = record, TurnState.read(record)
        self._storage, self._on_event = storage, on_event
        self._saved_messages = len(record.messages)
        self._unsent: list[Event] = []
        self._saving = asyncio.Lock()
        self._lease_ms: int | None = None
        self._renewal: asyncio.Future[None] | None = None

    @classmethod
    async def open(
        cls, storage: ConversationStorage, owner: Owner, conversation_id: str, on_event: EventListener | None = None
    ) -> "Ledger":
        record = await stored(storage.load(owner, conversation_id))
        new = record or ConversationRecord(id=conversation_id, app_key=owner.app_key, user_id=owner.user_id)
        return cls(storage, new, on_event)

    @property
    def exists(self) -> bool:
        return self.record.revision is not None

    def require_existing(self) -> None:
        if not self.exists:
            raise AssistantError(errors.NOT_FOUND, "There is no such conversation.")

    def require_free(self) -> None:
        if self.state.busy:
            raise conflict("This conversation is busy with another turn. Wait for it, or stop it.")

    def emit(self, type: str, **data: Any) -> None:
        self._send(Event(type, self.record.id, data))

    def emit_once_saved(self, type: str, **data: Any) -> None:
        self._unsent.append(Event(type, self.record.id, data))

    def add(self, message: Message) -> None:
        self.record.messages.append(message)
        self.emit_once_saved("message_saved", message=message.to_json())

    def answer(self, call: ToolCall, outcome: Outcome, label: str | None = None) -> None:
        self.add(result_message(call, outcome, label or self.state.label_of(call)))
        self.state.mark = None
        type = "tool_completed" if outcome.status == "ok" else "tool_failed"
        self.emit_once_saved(type, callId=call.id, toolName=call.name, status=outcome.status)

    def close_open_calls(self, reason: str, because: str) -> None:
        for call, outcome in self.state.unanswered(self.record, reason, because):
            self.answer(call, outcome)

    def take_lease(self, lease_ms: int) -> None:
        self.state.status, self.state.error, self._lease_ms = "running", None, lease_ms

    async def release(self, status: str, error: AssistantError | None = None) -> None:
        self.state.status, self.state.error = status, error
        self.state.lease_until = self._lease_ms = None
        await self.save()

    async def flush(self) -> None:
        if self._saved_messages < len(self.record.messages):
            await self.save()

    async def save(self) -> None:
        async with self._saving:
            await self._write()

    @contextmanager
    def renewing(self, on_replaced: Callable[[], object]) -> Iterator[None]:
        """Keep the lease alive through slow models and tools, and notice when another writer has taken over."""
        interval, active = (self._lease_ms or 0) / 3000, True
        cancel_timer: Callable[[], None]

        def start_renewal() -> None:
            self._renewal = asyncio.ensure_future(renew())

        async def renew() -> None:
            nonlocal cancel_timer
            try:
                async with self._saving:
                    if active and self._lease_ms:
                        await self._write()
            except AssistantError as error:
                if error.code == errors.CONFLICT:
                    on_replaced()
                    return
                logger.warning("A turn could not renew its lease", exc_info=error)
            if active:
                cancel_timer = platform.call_later(interval, start_renewal)

        cancel_timer = platform.call_later(interval, start_renewal)
        try:
            yield
        finally:
            active = False
            cancel_timer()

    async def _write(self) -> None:
        record = self.record
        if self._lease_ms:
            self.state.lease_until = timestamp(self._lease_ms)
        record.metadata, record.updated_at = self.state.write(record.metadata), timestamp()
        # The turn may add to the record while a renewal is being written, so the store gets a copy.
        snapshot, events = replace(record, messages=list(record.messages)), len(self._unsent)
        record.revision = await stored(self._storage.save(snapshot, expected_revision=record.revision))
        self._saved_messages = len(snapshot.messages)
        ready, self._unsent = self._unsent[:events], self._unsent[events:]
        for event in ready:
            self._send(event)

    def _send(self, event: Event) -> None:
        try:
            if self._on_event:
                self._on_event(event)
        except Exception:
            logger.exception("An event listener raised")
