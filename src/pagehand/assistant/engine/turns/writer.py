"""The rule: every change to a stored conversation goes through a `RecordWriter`, and only one writer can win.

A save succeeds only for the writer that saw the latest revision, so the revision is what guards the record. The lease
guards nothing. It tells other tabs and workers whether to wait for this writer, or to take over from it.
"""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.abort import sleep
from pagehand._shared.ids import new_id
from pagehand._shared.log import logger
from pagehand._shared.platform import platform
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.context import Owner
from pagehand.assistant.protocol.errors import AssistantError, conflict, not_found, stored
from pagehand.assistant.protocol.events import Event, EventListener, EventType
from pagehand.assistant.protocol.fields import present, timestamp
from pagehand.assistant.protocol.history import SKIPPED, Cause, Outcome, recorded_outcome, result_message
from pagehand.assistant.protocol.records import ConversationRecord, Message, ToolCall
from pagehand.assistant.protocol.reversals import for_the_page
from pagehand.assistant.protocol.statuses import Ending, Request, next_status
from pagehand.assistant.protocol.turn_state import TurnState
from pagehand.assistant.storage.conversations import ConversationStorage
from pagehand.messages import gettext

_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 0.05, 1.0

MAX_REASONING_CHARS = 100_000


class RecordWriter:
    """Holds one conversation while it is changed, saves it, and reports the changes once they are durable."""

    def __init__(
        self, storage: ConversationStorage, record: ConversationRecord, on_event: EventListener | None
    ) -> None:
        self.record, self.state = record, TurnState.read(record)
        self._storage, self.on_event = storage, on_event
        self._saved_count = len(record.messages)
        self._unsent_events: list[Event] = []
        self._saving = asyncio.Lock()
        self._lease_ms: int | None = None
        self._renewal: asyncio.Future[None] | None = None
        #: The saves that failed since the last one that succeeded. The store may have kept any of them all the same.
        self._unconfirmed: set[str | None] = set()
        self._reasoning: list[str] = []
        self._reasoning_chars = 0

    @classmethod
    async def open(
        cls, storage: ConversationStorage, owner: Owner, conversation_id: str, on_event: EventListener | None = None
    ) -> "RecordWriter":
        """A conversation that is not stored yet starts empty."""
        record = await stored(storage.load(owner, conversation_id))
        new = record or ConversationRecord(id=conversation_id, app_key=owner.app_key, user_id=owner.user_id)
        return cls(storage, new, on_event)

    @property
    def exists(self) -> bool:
        return self.record.revision is not None

    @property
    def unsaved_messages(self) -> list[Message]:
        return self.record.messages[self._saved_count :]

    def require_existing(self) -> None:
        if not self.exists:
            raise not_found()

    def require_free(self) -> None:
        if self.state.busy:
            raise conflict(gettext("This conversation is busy with another turn. Wait for it, or stop it."))

    def emit(self, type: EventType, **data: Any) -> None:
        self._send(Event(type, self.record.id, data))

    def emit_once_saved(self, type: EventType, **data: Any) -> None:
        self._unsent_events.append(Event(type, self.record.id, data))

    def stream_text(self, delta: str) -> None:
        """Add to the reply that is being streamed, and show that to the user."""
        self.state.draft.append(delta)
        self.emit("text_delta", delta=jsondata.mend(delta))

    def stream_reasoning(self, delta: str, *, to_listener: bool) -> None:
        """Add to the reasoning of the coming reply. What passes the limit is left out."""
        if delta := delta[: MAX_REASONING_CHARS - self._reasoning_chars]:
            self._reasoning.append(delta)
            self._reasoning_chars += len(delta)
            if to_listener:
                self.emit("reasoning_delta", delta=jsondata.mend(delta))

    def take_reasoning(self) -> str | None:
        """Give the reasoning that was streamed, if there was any, and forget it."""
        text, self._reasoning, self._reasoning_chars = "".join(self._reasoning), [], 0
        return jsondata.mend(text).strip() or None

    def take_draft(self) -> str:
        """Give the text that was streamed, and forget it."""
        text, self.state.draft = jsondata.mend("".join(self.state.draft)), []
        return text

    def add(self, message: Message) -> None:
        if message.role == "assistant":
            self.state.doubted = None  # The model has read every result so far, and replied to them.
        self.record.messages.append(message)
        self.emit_once_saved("message_saved", message=for_the_page(message).to_json())

    def answer(self, call: ToolCall, outcome: Outcome, label: str | None = None, **notes: Any) -> None:
        """Give the call its one result. `notes` are as for `result_message`."""
        state = self.state
        if state.asked and state.asked.call_id == call.id:
            notes |= present(editedArguments=state.asked.edited_arguments)
        self.add(result := result_message(call, outcome, label or state.label_of(call), notes))
        state.mark = state.asked = None
        self._report_result(result)

    def answer_in_order(self, call: ToolCall, outcome: Outcome, label: str | None, **notes: Any) -> None:
        """As `answer`, and close the reply's later calls if the model planned them for a state that no longer holds."""
        self.answer(call, outcome, label, **notes)
        if outcome.halts_reply:
            self.close_open_calls(SKIPPED)

    def close_open_calls(self, cause: Cause) -> None:
        """Answer each call that has no result: as not run where we can be sure of that, and otherwise as unknown."""
        if self.state.mark and self.state.mark.stage != "offered":
            self.state.doubted = self.state.mark
        for call, outcome in self.state.unanswered(self.record, cause):
            self.answer(call, outcome)

    def wind_up(self, cause: Cause) -> None:
        """Leave nothing of this turn open. The user has read the streamed text, so that stays in the transcript."""
        self.close_open_calls(cause)
        if (text := self.take_draft()).strip():
            reasoning = self.take_reasoning()
            self.add(Message(id=new_id("msg_"), role="assistant", content=text, incomplete=True, reasoning=reasoning))
        if call_id := self.state.undoing:
            text = "The user tried to undo a step. That failed or was cut off, so check the present state."
            self.add(Message(id=new_id("msg_"), role="system", content=text, metadata={"undoFailed": [call_id]}))
            self.state.undoing = None

    def correct(self, result: Message) -> None:
        """Put the true result of the doubted call in the place of its "outcome unknown"."""
        messages = self.record.messages
        place = max(place for place, each in enumerate(messages) if each.tool_call_id == result.tool_call_id)
        messages[place] = replace(result, id=messages[place].id, tool_name=messages[place].tool_name)
        self.state.doubted = None
        self.state.corrections += 1
        self._report_result(messages[place])

    def begin(self, request: Request, lease_ms: int) -> None:
        """Take charge of the turn. From the next save on, others wait for this writer."""
        self.state.status, self.state.error = next_status(self.state.status, request), None
        self._lease_ms = lease_ms

    async def end(self, ending: Ending, error: AssistantError | None = None, *, insist: bool = True) -> None:
        """Give up the lease, and save. If that fails the turn is as it was, so that it can still end another way."""
        state, lease_ms = self.state, self._lease_ms
        before = state.status
        state.status, state.error = next_status(before, ending), error
        state.lease_until = self._lease_ms = None
        try:
            await self._save_within(lease_ms if insist else None)
        except BaseException:
            state.status, self._lease_ms = before, lease_ms
            raise

    def take_lease(self, lease_ms: int) -> None:
        """Make others wait from the next save on, for work that is no turn and leaves the status as it is."""
        self._lease_ms = lease_ms

    async def save_and_release(self) -> None:
        lease_ms, self._lease_ms, self.state.lease_until = self._lease_ms, None, None
        await self._save_within(lease_ms)

    async def flush(self) -> None:
        """Save, if there are messages that the store does not have yet."""
        if self.unsaved_messages:
            await self.save()

    async def save(self, *, insist: bool = True) -> None:
        """A running turn insists: it tries again for the length of a lease, since it may hold a result or a reply."""
        await self._save_within(self._lease_ms if insist else None)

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

    async def _save_within(self, patience_ms: int | None) -> None:
        deadline, pause = time.monotonic() + (patience_ms or 0) / 1000, _FIRST_RETRY_SECONDS
        async with self._saving:
            while True:
                try:
                    return await self._write()
                except AssistantError as error:
                    if error.code != errors.STORAGE or not error.retryable or time.monotonic() + pause > deadline:
                        raise
                await sleep(pause)
                pause = min(pause * 2, _LAST_RETRY_SECONDS)

    async def _write(self) -> None:
        record, state = self.record, self.state
        if self._unconfirmed:
            await self._adopt_own_revision()
        if self._lease_ms:
            state.lease_until = timestamp(self._lease_ms)
        state.write_id = new_id()
        record.metadata, record.updated_at = state.write(record.metadata), timestamp()
        # The turn may add to the record while a renewal is being written, so the store gets a copy.
        snapshot, event_count = replace(record, messages=list(record.messages)), len(self._unsent_events)
        self._unconfirmed.add(state.write_id)
        record.revision = await stored(self._storage.save(snapshot, expected_revision=record.revision))
        self._unconfirmed.clear()
        self._saved_count = len(snapshot.messages)
        ready, self._unsent_events = self._unsent_events[:event_count], self._unsent_events[event_count:]
        for event in ready:
            self._send(event)

    async def _adopt_own_revision(self) -> None:
        """If the store kept a save whose answer we never got, our next save would take it for another writer's."""
        latest = await stored(self._storage.load(self.record.owner, self.record.id))
        if latest and TurnState.read(latest).write_id in self._unconfirmed:
            self.record.revision = latest.revision

    def _report_result(self, result: Message) -> None:
        status = recorded_outcome(result)["status"]
        type: EventType = "tool_completed" if status == "ok" else "tool_failed"
        self.emit_once_saved(type, callId=result.tool_call_id, toolName=result.tool_name, status=status)

    def _send(self, event: Event) -> None:
        try:
            if self.on_event:
                self.on_event(event)
        except Exception:
            logger.exception("An event listener raised")
