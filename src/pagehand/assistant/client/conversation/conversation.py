"""One conversation, as it is open in one tab: reading it, sending it a request, and delivering its outbox."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand.assistant.client.conversation.error_notice import ErrorNotice
from pagehand.assistant.client.conversation.outbox import Outbox
from pagehand.assistant.client.conversation.reader import Reader
from pagehand.assistant.client.conversation.sent_files import SentFiles
from pagehand.assistant.client.conversation.server_changes import ServerChanges
from pagehand.assistant.client.conversation.tables import BackendTables
from pagehand.assistant.client.conversation.transcript import Transcript
from pagehand.assistant.client.conversation.uploads import Uploads
from pagehand.assistant.client.page.asking import ASK_USER
from pagehand.assistant.client.page.page import Page
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.backend import Backend, RatingBackend
from pagehand.assistant.protocol.errors import AssistantError, ignoring
from pagehand.assistant.protocol.events import Event, Rating
from pagehand.assistant.protocol.history import open_calls
from pagehand.assistant.protocol.turn_request import MAX_ACTIONS, ActionResult, AfterResult, TurnRequest

OnAccepted = Callable[[], object]


class Conversation:
    """Whoever makes a change that the user can see calls `changed`, which tells the controller's listeners."""

    def __init__(
        self,
        conversation_id: str,
        backend: Backend,
        page: Page,
        page_size: int | None,
        uploads: Uploads,
        changed: Callable[[], None],
    ) -> None:
        self.id, self.backend, self.page, self.changed = conversation_id, backend, page, changed
        self.transcript = Transcript(Reader(backend, self.id, page_size or 0), page.runtime)
        self.outbox, self.notice = Outbox(page.tab, self.id), ErrorNotice()
        self.files = SentFiles(backend, self.id, self.transcript)
        self.uploads = uploads
        self.tables = BackendTables(backend, self.id)
        self._server_changes = ServerChanges(page.tab, self.id)
        self.stores_reversals = hasattr(backend, "claim_reversal")
        #: While a request of ours is on its way: set once the backend has accepted or refused it.
        self.answered: asyncio.Event | None = None
        self.ratings: dict[str, Rating] = {}
        with suppress(ValueError):
            self.ratings = dict(jsondata.loads(page.tab.recall(f"ratings/{self.id}") or "{}"))

    async def read(self, signal: AbortSignal) -> None:
        """Show the stored conversation, and forget what that has made pointless."""
        try:
            is_news = await self.transcript.read(signal)
        except AssistantError:
            self.notice.note_failed_read()
            raise
        self.notice.review(self.transcript.view)
        if not self.outbox.is_empty:
            self._review_outbox()
        if is_news:
            self._server_changes.review(self.transcript)
            self.uploads.forget_sent(self.transcript.messages)
            self.changed()

    async def post(self, on_accepted: OnAccepted, **fields: Any) -> Event | None:
        """Send a `TurnRequest` of these fields, with the page's actions and context as they are now."""
        runtime, is_message = self.page.runtime, "input" in fields
        answers = "action_result" in fields or "resume_approval" in fields
        if not is_message and len(open_calls(self.transcript.messages)) > answers:
            actions = runtime.list()  # The model is not asked yet, and a manifest would forget the user's edits.
        else:
            actions = runtime.manifest(continuation=not is_message)
        if (asking := self.page.runtime_for(ASK_USER)) is not runtime and len(actions) < MAX_ACTIONS:
            actions += asking.list()
        return await self._send(on_accepted, actions=actions, page=self.page.context(), **fields)

    async def deliver(self, then: AfterResult, on_accepted: OnAccepted = lambda: None) -> Event | None:
        """Deliver a page call's result, then a stop, then a note of what was undone. Gives the result's last event.

        `then` is what the turn should do after the result. What meets a conflict stays in the outbox, and the next
        read decides whether it is worth sending again.
        """
        outbox, last = self.outbox, None
        if result := outbox.result:
            result = replace(result, then=then if outbox.stop is None else "stop")
            with ignoring(errors.CONFLICT):
                last = await self._post_result(result, on_accepted)
        if outbox.stop is not None:
            await self.stop_stored_turn()
            outbox.put_stop(None)
        if call_ids := outbox.undone:
            with ignoring(errors.CONFLICT):
                with ignoring(errors.BAD_REQUEST, errors.NOT_FOUND):  # The record does not have these calls any more.
                    await self.backend.note_undo(self.id, call_ids)
                outbox.drop_undone(call_ids)
                self.page.tab.wake_others()
        return last

    async def stop_stored_turn(self) -> None:
        with ignoring(errors.NOT_FOUND):
            await self.backend.stop(self.id)
        self.transcript.note_outdated()
        self.page.tab.wake_others()

    async def rate(self, message_id: str, rating: Rating | None) -> None:
        if hasattr(self.backend, "rate"):
            await cast(RatingBackend, self.backend).rate(self.id, message_id, rating)
        self.ratings = {key: value for key, value in {**self.ratings, message_id: rating}.items() if value}
        self.page.tab.keep(f"ratings/{self.id}", jsondata.encode(self.ratings))
        self.changed()

    def awaits(self, result: ActionResult) -> bool:
        """Whether the result's call is still open in the record."""
        return any(call.id == result.call_id for call in open_calls(self.transcript.messages))

    async def _post_result(self, result: ActionResult, on_accepted: OnAccepted) -> Event | None:
        """A result is always stored. If its request is refused, it goes again alone, and at last without content."""

        def on_stored() -> None:
            on_accepted()
            self.outbox.note_result_stored()

        with ignoring(errors.BAD_REQUEST, errors.TOO_LARGE):
            return await self.post(on_stored, action_result=result)
        # Without the page's actions the model cannot be asked, so the turn pauses.
        result = replace(result, then="stop" if result.then == "stop" else "pause")
        with ignoring(errors.BAD_REQUEST, errors.TOO_LARGE):
            return await self._send(on_stored, action_result=result)
        return await self._send(on_stored, action_result=result.without_content())

    async def _send(self, on_accepted: OnAccepted, **fields: Any) -> Event | None:
        """Show the request's events, and give the last of them. Raises only if it was not seen accepted."""
        try:
            request = TurnRequest(conversation_id=self.id, reasoning=True, **fields)
        except ValueError as error:
            raise errors.bad_request(error) from None
        answered = self.answered = asyncio.Event()
        last: Event | None = None

        def on_event(event: Event) -> None:
            nonlocal last
            last = event
            if not answered.is_set():
                answered.set()
                self.transcript.note_outdated()
                self.notice.clear()
                on_accepted()
                self.page.tab.wake_others()
            self.transcript.note_event(event)
            if event.type == "message_saved":
                self._server_changes.review(self.transcript)
                self.uploads.forget_sent(self.transcript.messages)
            self.changed()

        try:
            await self.backend.turn(request, on_event)
        except AssistantError as error:
            if last is None:
                raise
            # A dropped stream is not a stop, and the next read tells how the turn is doing.
            if error.code not in (errors.ABORTED, errors.NETWORK):
                self.notice.note(error)
        finally:
            self.answered = None
            answered.set()
        self.page.tab.wake_others()
        return last

    def _review_outbox(self) -> None:
        """Keep only what the record still lacks, and can still take."""
        outbox, transcript, view = self.outbox, self.transcript, self.transcript.view
        if view is None:
            outbox.clear()
            return
        if outbox.stop in [message.id for message in transcript.messages if message.role == "user"][:-1]:
            outbox.put_stop(None)  # The user meant an earlier turn, which is over.
        if result := outbox.result or outbox.for_next_page:
            # A host's own backend may keep no marks. Then any open call can take its result.
            mark = transcript.turn.mark if self.awaits(result) else transcript.turn.doubted
            if mark.is_answered_by(result) if mark else self.awaits(result):
                if outbox.result:
                    transcript.note_result(result)
            elif view.status == "paused":
                outbox.note_result_stored()  # Only the answer to our request was lost.
            else:
                outbox.put_result(None)
        transcript.note_undone(outbox.undone)
