"""Everything that a page may ask of the side that runs its turns. The server and the local backends all use it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController, AbortSignal, DeadlinePassed, bounded, sleep
from pagehand.actions import ReversalCall, UndoResult
from pagehand.assistant.engine.files.attachments import Attachments
from pagehand.assistant.engine.files.tables import StoredTables
from pagehand.assistant.engine.limits import Limits
from pagehand.assistant.engine.turns import undo
from pagehand.assistant.engine.turns.responder import Responder, Turn
from pagehand.assistant.engine.turns.runner import SHUTDOWN, TurnRunner, view_of
from pagehand.assistant.engine.turns.stranded import StrandedResults
from pagehand.assistant.engine.turns.writer import RecordWriter
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.backend import CLAIM_MS
from pagehand.assistant.protocol.checkpoints import CHECKPOINT_CLAIM_MS, Checkpoint
from pagehand.assistant.protocol.context import AssistantContext, Owner
from pagehand.assistant.protocol.errors import AssistantError, bad_request, stored
from pagehand.assistant.protocol.events import EventListener, Rating
from pagehand.assistant.protocol.fields import timestamp
from pagehand.assistant.protocol.history import STOPPED
from pagehand.assistant.protocol.records import ConversationSummary
from pagehand.assistant.protocol.reversals import for_the_page
from pagehand.assistant.protocol.search import MAX_SEARCH_CHARS, SEARCHED_AT_ONCE, search_records
from pagehand.assistant.protocol.statuses import allows
from pagehand.assistant.protocol.turn_request import TurnRequest
from pagehand.assistant.protocol.view import ConversationView
from pagehand.assistant.storage.attachments import AttachmentStorage
from pagehand.assistant.storage.conversations import ConversationStorage
from pagehand.gate.definition import ActionError
from pagehand.gate.reversal import UndoRefusal
from pagehand.messages import gettext

T = TypeVar("T")

_STOP_WAIT_SECONDS = 5
_ATTEMPTS = 5
MAX_TITLE_CHARS = 200


@dataclass(eq=False, slots=True)
class _RunningTurn:
    key: tuple[Owner, str]
    scope: AbortController
    ended: asyncio.Future[None]
    writer: RecordWriter | None = None


class AssistantService:
    """Runs the turns of every owner with one responder and one store. `limits` come from `with_defaults`."""

    def __init__(
        self, responder: Responder, storage: ConversationStorage, limits: Limits, files: AttachmentStorage | None = None
    ) -> None:
        self._responder, self._storage, self._limits = responder, storage, limits
        self.attachments = Attachments(files, limits["attachment_quota_bytes"])
        self._running: set[_RunningTurn] = set()
        self._stranded = StrandedResults(storage)
        self._drains = 0

    async def turn(
        self,
        context: AssistantContext,
        request: TurnRequest,
        on_event: EventListener | None,
        *,
        stop: AbortSignal | None = None,
        before_message: Callable[[], Awaitable[None]] | None = None,
        audited: Callable[[], Awaitable[None]] | None = None,
    ) -> ConversationView:
        """Run one request. A caller that gives a `stop` signal is in charge of the turn, so if it cancels this task,
        that is a stop too. Otherwise a cancelled task means that the process is going away.
        """
        with self._running_as(context.owner, request.conversation_id) as running:
            scope = running.scope
            unlink = (stop or AbortSignal()).on_abort(scope.abort)
            try:
                running.writer = await self._open(*running.key, on_event)
                turn = Turn(
                    request,
                    context,
                    self._limits,
                    scope.signal,
                    running.writer,
                    before_message,
                    self.attachments,
                    audited,
                )
                runner = TurnRunner(turn, self._responder, self._storage, scope, "stopped" if stop else SHUTDOWN)
                return _for_the_page(await runner.run())
            finally:
                unlink()
                if running.writer:
                    self._stranded.keep_from(running.writer)

    async def claim(
        self, owner: Owner, conversation_id: str, call_id: str, claim_id: str, checkpoint: Checkpoint | None = None
    ) -> bool:
        """True for one claim id only. Asking again with that id renews the claim, and the next checkpoint moves it."""

        async def change(writer: RecordWriter) -> bool:
            mark = writer.state.mark
            if not mark or mark.call_id != call_id or not (mark := mark.claimed(claim_id, checkpoint)):
                return False
            writer.state.mark = mark
            writer.state.lease_until = timestamp(CHECKPOINT_CLAIM_MS if mark.checkpoint else CLAIM_MS)
            await writer.save()
            return True

        return await self._change(owner, conversation_id, change)

    async def stop(self, owner: Owner, conversation_id: str, on_event: EventListener | None = None) -> None:
        """A turn in this process ends itself. One elsewhere is closed here, and its worker can write no more."""

        async def change(writer: RecordWriter) -> None:
            if allows(writer.state.status, "stop"):
                writer.wind_up(STOPPED)
                await writer.end("stop")
                writer.emit("turn_aborted")
                await self._responder.discard_questions(writer.record)

        await self._abort(self._running_in(owner, conversation_id), "stopped")
        await self._change(owner, conversation_id, change, on_event)

    async def note_undo(
        self, owner: Owner, conversation_id: str, call_ids: Sequence[str], on_event: EventListener | None = None
    ) -> None:
        """Record that a page has undone these calls. Nothing runs here."""
        await self._change(
            owner, conversation_id, lambda writer: undo.note_undone(self._responder, writer, call_ids), on_event
        )

    async def claim_reversal(self, owner: Owner, conversation_id: str, call_id: str) -> UndoResult:
        """Let one tab, of all that ask, run the reversal that a page recorded. That tab then notes the undo."""

        async def change(writer: RecordWriter) -> UndoResult:
            if isinstance(begun := await undo.begin_reversal(self._responder, writer, call_id, "page"), str):
                return UndoResult([], begun)
            writer.state.lease_until = timestamp(CLAIM_MS)
            await writer.save()
            return UndoResult([])

        return await self._change(owner, conversation_id, change)

    async def reverse(
        self,
        context: AssistantContext,
        conversation_id: str,
        call_id: str,
        on_event: EventListener | None = None,
        audited: Callable[[], Awaitable[None]] | None = None,
    ) -> UndoResult:
        """Run the reversal that a host's tool recorded for the call, with the user's present permissions."""

        async def begin(writer: RecordWriter) -> tuple[RecordWriter, ReversalCall] | UndoRefusal:
            if isinstance(begun := await undo.begin_reversal(self._responder, writer, call_id, "server"), str):
                return begun
            writer.take_lease(self._limits["lease_ms"])
            await writer.save()
            return writer, cast(ReversalCall, begun.call)

        with self._running_as(context.owner, conversation_id) as running:
            if isinstance(begun := await self._change(context.owner, conversation_id, begin, on_event), str):
                return UndoResult([], begun)
            return await undo.run_reversal(self._responder, context, *begun, running.scope, audited)

    async def skip_reversal(
        self, owner: Owner, conversation_id: str, call_id: str, on_event: EventListener | None = None
    ) -> None:
        """Give up the call's reversal for good, so that earlier ones can run."""
        await self._change(owner, conversation_id, lambda writer: undo.skip(self._responder, writer, call_id), on_event)

    async def rename(self, owner: Owner, conversation_id: str, title: str) -> None:
        """A running turn would take this save for another writer's, and end. So it has to wait for that turn."""
        if not 0 < len(words := " ".join(jsondata.mend(title).split())) <= MAX_TITLE_CHARS:
            message = gettext("A title must have 1 to {limit} characters.", limit=MAX_TITLE_CHARS)
            raise AssistantError(errors.BAD_REQUEST, message)

        async def change(writer: RecordWriter) -> None:
            writer.require_free()
            writer.record.title = words
            await writer.save()

        await self._change(owner, conversation_id, change)

    async def rate(
        self, owner: Owner, conversation_id: str, message_id: str, rating: Rating | None, on_event: EventListener
    ) -> None:
        """Tell `on_event` what the user thinks of a reply. Nothing is stored."""
        writer = await self._open(owner, conversation_id, on_event)
        writer.require_existing()
        if not any(each.id == message_id and each.role == "assistant" for each in writer.record.messages):
            raise bad_request("messageId must name a reply of this conversation")
        writer.emit("feedback", messageId=message_id, rating=rating)

    async def query_tables(self, owner: Owner, conversation_id: str, sql: str) -> bytes:
        """The packed result of a page's query."""
        return await _refusing_plainly(StoredTables(self.attachments, owner, conversation_id).query_packed(sql))

    async def save_table(self, owner: Owner, conversation_id: str, name: str | None, packed: bytes) -> dict[str, Any]:
        """Store a page's table. The conversation must exist, or nothing would ever delete the table."""
        (await self._open(owner, conversation_id)).require_existing()
        return await _refusing_plainly(
            StoredTables(self.attachments, owner, conversation_id).save_uploaded(name, packed)
        )

    async def conversations(self, owner: Owner) -> list[ConversationSummary]:
        return await stored(self._storage.list(owner))

    async def search(self, owner: Owner, text: str, conversation_ids: Sequence[str]) -> dict[str, str]:
        """An excerpt of each of these conversations that matches, by its id."""
        if len(text) > MAX_SEARCH_CHARS or len(conversation_ids) > SEARCHED_AT_ONCE:
            raise bad_request(f"a search takes at most {MAX_SEARCH_CHARS} characters and {SEARCHED_AT_ONCE} ids")
        return await search_records(lambda each: stored(self._storage.load(owner, each)), text, conversation_ids)

    async def load(self, owner: Owner, conversation_id: str) -> ConversationView | None:
        for _ in range(_ATTEMPTS):
            writer = await self._open(owner, conversation_id)
            view = await view_of(self._responder, writer)
            if (writer.state.status, view.status) != ("approval_required", "interrupted"):
                break
            # The record waits for an approval that is gone. Most likely another request has just taken it, and is
            # about to save the new status. We wait a little for that, before we report that request as dead.
            await sleep(0.05)
        for running in self._running_in(owner, conversation_id):
            if running.writer and running.writer.record.revision == writer.record.revision and view.status == "running":
                view = replace(view, draft="".join(running.writer.state.draft))  # The stored text is seconds old.
        return _for_the_page(view) if writer.exists else None

    async def delete(self, owner: Owner, conversation_id: str) -> None:
        await self._abort(self._running_in(owner, conversation_id), "stopped")
        await stored(self._storage.delete(owner, conversation_id))
        await self._responder.delete_questions(owner, conversation_id)
        await self.attachments.delete_conversation(owner, conversation_id)

    async def stop_all(self, owner: Owner) -> None:
        """End this owner's turns in this process, in every conversation."""
        await self._abort([running for running in self._running if running.key[0] == owner], "stopped")

    async def drain(self, seconds: float) -> None:
        """Let the running turns finish, and refuse new ones meanwhile. After `seconds`, the rest are interrupted."""
        self._drains += 1
        try:
            await _wait_for(list(self._running), seconds)
            await self._abort(list(self._running), SHUTDOWN)
            await self._stranded.offer_all()
        finally:
            self._drains -= 1

    @contextmanager
    def _running_as(self, owner: Owner, conversation_id: str) -> Iterator[_RunningTurn]:
        """Let a stop and a drain find the work that is done inside."""
        if self._drains:
            raise AssistantError(errors.UNAVAILABLE, gettext("The assistant is restarting. Try again."), retryable=True)
        running = _RunningTurn((owner, conversation_id), AbortController(), asyncio.get_running_loop().create_future())
        self._running.add(running)
        try:
            yield running
        finally:
            self._running.remove(running)
            running.ended.set_result(None)

    def _running_in(self, owner: Owner, conversation_id: str) -> list[_RunningTurn]:
        return [running for running in self._running if running.key == (owner, conversation_id)]

    async def _abort(self, turns: list[_RunningTurn], reason: str) -> None:
        for running in turns:
            running.scope.abort(reason)
        await _wait_for(turns, _STOP_WAIT_SECONDS)

    async def _open(self, owner: Owner, conversation_id: str, on_event: EventListener | None = None) -> RecordWriter:
        await self._stranded.offer(owner, conversation_id)
        return await RecordWriter.open(self._storage, owner, conversation_id, on_event)

    async def _change(
        self,
        owner: Owner,
        conversation_id: str,
        change: Callable[[RecordWriter], Awaitable[T]],
        on_event: EventListener | None = None,
    ) -> T:
        """These changes are decided from the record alone, so one that loses a race is decided again."""
        for _ in range(_ATTEMPTS):
            writer = await self._open(owner, conversation_id, on_event)
            writer.require_existing()
            try:
                return await change(writer)
            except AssistantError as error:
                if error.code != errors.CONFLICT:
                    raise
                lost = error
        raise lost


async def _refusing_plainly(work_on_tables: Awaitable[T]) -> T:
    try:
        return await work_on_tables
    except ActionError as error:
        cause = error.__cause__
        raise (cause if isinstance(cause, AssistantError) else AssistantError(errors.BAD_REQUEST, str(error))) from None


def _for_the_page(view: ConversationView) -> ConversationView:
    return replace(view, record=replace(view.record, messages=list(map(for_the_page, view.record.messages))))


async def _wait_for(turns: list[_RunningTurn], seconds: float) -> None:
    if turns:
        with suppress(DeadlinePassed):
            await bounded(asyncio.wait([running.ended for running in turns]), seconds=seconds)
