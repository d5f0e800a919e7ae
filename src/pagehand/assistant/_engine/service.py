"""Everything a page may ask of the side that runs the loop. The server and the local backend both use it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from pagehand._shared.abort import AbortController, DeadlinePassed, bounded
from pagehand._shared.ids import new_id
from pagehand.assistant._engine.admission import INTERRUPTED, STOPPED
from pagehand.assistant._engine.settings import Settings
from pagehand.assistant._engine.turn import run_turn
from pagehand.assistant._engine.writer import Ledger
from pagehand.assistant._protocol import errors
from pagehand.assistant._protocol.context import AssistantContext, Owner
from pagehand.assistant._protocol.errors import AssistantError, conflict, stored
from pagehand.assistant._protocol.events import EventListener
from pagehand.assistant._protocol.fields import timestamp
from pagehand.assistant._protocol.history import open_calls
from pagehand.assistant._protocol.records import ConversationSummary, Message
from pagehand.assistant._protocol.turn_request import TurnRequest, bad_request
from pagehand.assistant._protocol.view import ConversationView

T = TypeVar("T")

#: A tab renews its claim while the action runs. Once it lapses, the tab is taken to be gone.
CLAIM_MS = 3_000

_STOP_WAIT_SECONDS = 5
_WRITE_ATTEMPTS = 5


class AssistantService:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._running: dict[asyncio.Future[None], tuple[Owner, str, AbortController]] = {}

    async def turn(self, context: AssistantContext, request: TurnRequest, on_event: EventListener) -> None:
        ended, scope = asyncio.get_running_loop().create_future(), AbortController()
        self._running[ended] = context.owner, request.conversation_id, scope
        try:
            await run_turn(self._settings, context, request, scope, on_event)
        finally:
            del self._running[ended]
            ended.set_result(None)

    async def claim(self, owner: Owner, conversation_id: str, call_id: str, claim_id: str) -> bool:
        """True for one claim id only. Asking again with that id renews the claim."""

        async def change(ledger: Ledger) -> bool:
            ledger.require_existing()
            mark = ledger.state.mark
            if not mark or mark.call_id != call_id or (mark.stage != "offered" and mark.claim_id != claim_id):
                return False
            ledger.state.mark = mark._replace(stage="claimed", claim_id=claim_id)
            ledger.state.lease_until = timestamp(CLAIM_MS)
            await ledger.save()
            return True

        return await self._write(owner, conversation_id, change)

    async def stop(self, owner: Owner, conversation_id: str) -> None:
        """A turn in this process ends itself. One elsewhere is closed here, and its worker can write no more."""

        async def change(ledger: Ledger) -> None:
            ledger.require_existing()
            if ledger.state.status not in (None, "completed", "failed", "aborted"):
                pending = await stored(self._settings.approvals.list_pending(owner, conversation_id))
                ledger.close_open_calls(*STOPPED)
                await ledger.release("aborted")
                await self._discard(owner, conversation_id, [approval.id for approval in pending])

        await self._abort_here(owner, conversation_id)
        await self._write(owner, conversation_id, change)

    async def note_undo(self, owner: Owner, conversation_id: str, call_ids: Sequence[str]) -> None:
        """The note is worded here, from the record, so that a page cannot speak as the system."""

        async def change(ledger: Ledger) -> None:
            ledger.require_existing()
            names = {call.id: call.name for message in ledger.record.messages for call in message.tool_calls or ()}
            undone = list(dict.fromkeys(call_ids))
            if not undone or not names.keys() >= set(undone):
                raise bad_request(ValueError("callIds must name one or more calls of this conversation"))
            status = (await ConversationView.of(ledger, self._settings.approvals)).status
            if status not in ("completed", "failed", "aborted", "interrupted"):
                raise conflict("An undo cannot be noted in the middle of a turn.")
            if open_calls(ledger.record.messages):
                ledger.close_open_calls(*INTERRUPTED)
            listed = ", ".join(names[call_id] for call_id in undone)
            text = f"The user undid these calls, newest first: {listed}. Their results no longer describe the page."
            ledger.add(Message(id=new_id("msg_"), role="system", content=text, metadata={"undone": undone}))
            await ledger.save()

        await self._write(owner, conversation_id, change)

    async def conversations(self, owner: Owner) -> list[ConversationSummary]:
        return await stored(self._settings.storage.list(owner))

    async def load(self, owner: Owner, conversation_id: str) -> ConversationView | None:
        for _ in range(_WRITE_ATTEMPTS):
            ledger = await Ledger.open(self._settings.storage, owner, conversation_id)
            view = await ConversationView.of(ledger, self._settings.approvals)
            if (ledger.state.status, view.status) != ("approval_required", "interrupted"):
                break
            # A decision is between taking its approval and saying so, unless it died there.
            await AbortController().signal.sleep(0.05)
        return view if ledger.exists else None

    async def delete(self, owner: Owner, conversation_id: str) -> None:
        await self._abort_here(owner, conversation_id)
        pending = await stored(self._settings.approvals.list_pending(owner, conversation_id))
        await stored(self._settings.storage.delete(owner, conversation_id))
        await self._discard(owner, conversation_id, [approval.id for approval in pending])

    async def _abort_here(self, owner: Owner, conversation_id: str) -> None:
        ours = {ended: scope for ended, (*key, scope) in self._running.items() if key == [owner, conversation_id]}
        for scope in ours.values():
            scope.abort()
        if ours:
            with suppress(DeadlinePassed):
                await bounded(asyncio.wait(ours), seconds=_STOP_WAIT_SECONDS)

    async def _discard(self, owner: Owner, conversation_id: str, approval_ids: Sequence[str]) -> None:
        for approval_id in approval_ids:
            await stored(self._settings.approvals.consume(owner, conversation_id, approval_id))

    async def _write(self, owner: Owner, conversation_id: str, change: Callable[[Ledger], Awaitable[T]]) -> T:
        """These changes are decided from the record alone, so one that loses a race is decided again."""
        for _ in range(_WRITE_ATTEMPTS):
            ledger = await Ledger.open(self._settings.storage, owner, conversation_id)
            try:
                return await change(ledger)
            except AssistantError as error:
                if error.code != errors.CONFLICT:
                    raise
                lost = error
        raise lost
