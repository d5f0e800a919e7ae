"""The runtime: what a host holds. Every `execute` ends in exactly one response and one audit event."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from pagehand._shared.abort import AbortSignal
from pagehand._shared.checks import check_function, check_milliseconds
from pagehand._shared.platform import platform
from pagehand.actions import responses
from pagehand.actions.call import Call, Later
from pagehand.actions.confirmation import Change, Confirm, Confirmation
from pagehand.actions.definition import Action
from pagehand.actions.feedback import NO_FEEDBACK, Feedback, Target
from pagehand.actions.gates import Gates
from pagehand.actions.observers import AuditEvent, Observers, StepEvent, notify
from pagehand.actions.once import Ledger, key_of
from pagehand.actions.presence import Presence
from pagehand.actions.registry import Page, Registration, Registry
from pagehand.actions.responses import ActionResponse
from pagehand.actions.undo import History, UndoableStep, UndoResult

logger = logging.getLogger("pagehand")

Declarations = list[dict[str, Any]]
Changes = list[Change]
Steps = list[UndoableStep]


class ActionRuntime:
    """A registry of actions, and the gates that a call passes on its way to one."""

    def __init__(
        self,
        *,
        feedback: Feedback | None = None,
        confirm: Confirm | None = None,
        on_step: Callable[[StepEvent], object] | None = None,
        on_audit: Callable[[AuditEvent], object] | None = None,
        controlled_region: Target = None,
        title_status: Mapping[str, str] | None = None,
        timeout_ms: float = 30_000,
        feedback_hold_ms: float = 1200,
    ) -> None:
        check_function(confirm, "confirm")
        check_milliseconds(timeout_ms, "The timeout")
        feedback = NO_FEEDBACK if feedback is None else feedback
        self._registry, self._ledger, self._observers = Registry(), Ledger(), Observers()
        self._observers.add(on_step, on_audit, None, None)
        self._history = History(self._observers)
        self._presence = Presence(feedback, controlled_region, title_status, feedback_hold_ms, self.stop)
        self._confirmation = Confirmation(confirm, self._presence)
        self._gates = Gates(
            self._registry, self._confirmation, self._presence, self._observers, self._history, feedback, timeout_ms
        )
        self._in_flight: set[Call] = set()
        self.disposed = False

    def register(self, actions: Iterable[Action | Mapping[str, Any]], page: Page | None = None) -> Callable[[], None]:
        """Register all of `actions` or, raising, none. Gives a disposer that is safe to call twice."""
        if self.disposed:
            raise RuntimeError("This runtime was disposed; create a new one")
        registration = self._registry.add(actions, page)
        self._observers.change.emit()
        return partial(self._unregister, registration)

    def _unregister(self, registration: Registration) -> None:
        if self._registry.remove(registration):
            self._history.release(registration.life.signal)
            self._observers.change.emit()

    def has(self, name: str) -> bool:
        return isinstance(name, str) and self._registry.find(name) is not None

    def should_handle(self, name: str) -> bool:
        """Registered now or earlier, so that a late call is answered `unsupported` and not left waiting."""
        return isinstance(name, str) and self._registry.has_known(name)

    def list(self) -> Declarations:
        """`[{name, description, inputSchema}]`, with no side effect."""
        return self._registry.declarations()

    def manifest(self, *, continuation: bool = False) -> Declarations:
        """The list for an outgoing request. Ends the turn, unless the request carries a tool result."""
        if continuation is not True:
            self.end_turn()
        self._registry.sample_revisions()
        return self.list()

    def page_context(self) -> dict[str, str] | None:
        return self._registry.page_context()

    async def execute(
        self,
        *,
        name: str,
        call_id: str | None = None,
        args: Mapping[str, Any] | str | None = None,
        request_id: str | None = None,
        signal: AbortSignal | None = None,
        confirm: Confirm | None = None,
        grants: bool = True,
        before_run: Callable[[], object] | None = None,
        hold_after_response: Callable[[Later], object] | None = None,
    ) -> ActionResponse:
        """Answer one tool call. Whatever is wrong with it, the answer is a response and not an exception."""
        started_at, started = time.time(), time.monotonic()
        call = Call(call_id, name, args, request_id)
        call.confirm, call.grants, call.before_run = confirm, grants is True, before_run
        key = key_of(call)
        is_first = self._ledger.begin(key)
        detach = response = None
        self._in_flight.add(call)
        try:
            if signal is not None:
                detach = signal.on_abort(call.controller.abort)
            response = await (self._gates.answer(call) if is_first else self._ledger.replay(key))
        except Exception as error:
            logger.exception("Answering %s failed", call.name)
            response = responses.failed(call.name, error, None, ran=call.ran)
        finally:
            if response is None:  # Our own task was cancelled. Repeats and the audit still get their answer.
                call.controller.abort()
                response = responses.interrupted(call.name) if call.ran else responses.declined(call.name, "stopped")
            call.settled = True
            self._in_flight.discard(call)
            if detach:
                detach()
            if is_first:
                self._ledger.settle(key, response)
            self._conclude(call, response, started_at, started)
        for later in call.after_response if response.ok else ():
            notify(hold_after_response or _run_soon, later)
        return response

    def _conclude(self, call: Call, response: ActionResponse, started_at: float, started: float) -> None:
        # After any other refusal the model has learnt nothing of an edit, so that edit must stay noticed.
        if call.ran or response.reason == "stale":
            self._registry.sample_revisions(but=call.edited_before)
        if self._observers.audit:
            self._observers.audit.emit(
                AuditEvent(
                    *(call.id, call.name, call.args_json, response.status, response.ran, response.reason),
                    *(int(started_at * 1000), int((time.monotonic() - started) * 1e6) / 1000, response.replayed),
                )
            )

    async def preview(self, *, name: str, args: Mapping[str, Any] | str | None = None) -> Changes | None:
        """What that call would change. None if it is not valid, or its action cannot say. Nothing runs."""
        return await self._gates.preview(Call(None, name, args, None))

    def observe(
        self,
        *,
        on_step: Callable[[StepEvent], object] | None = None,
        on_audit: Callable[[AuditEvent], object] | None = None,
        on_change: Callable[[], object] | None = None,
        on_stop: Callable[[], object] | None = None,
    ) -> Callable[[], None]:
        """`on_change` fires when the registry or the undo history does, `on_stop` on `stop()`. Gives a disposer."""
        return self._observers.add(on_step, on_audit, on_change, on_stop)

    def undoable(self) -> Steps:
        """Oldest first."""
        return self._history.undoable()

    async def undo(self, call_id: str | None = None) -> UndoResult:
        """Reverse that call, or the latest."""
        return await self._history.undo(call_id)

    async def undo_turn(self) -> UndoResult:
        """Reverse the latest turn that has steps, newest first, halting at the first refusal."""
        return await self._history.undo_turn()

    def stop(self) -> None:
        """Stop every call in flight, and end turn grants."""
        self._confirmation.end_grants()
        for call in tuple(self._in_flight):
            call.controller.abort()
        self._observers.stop.emit()

    def end_turn(self) -> None:
        self._confirmation.end_grants()
        self._history.turn += 1

    def dispose(self) -> None:
        if self.disposed:
            return
        self.disposed = True
        self.stop()
        self._registry.clear()
        self._history.clear()
        self._ledger.clear()
        self._presence.dispose()
        self._observers.change.emit()
        self._observers.change.clear()
        self._observers.stop.clear()


def _run_soon(later: Later) -> None:
    platform.call_later(0, partial(notify, later))


create_action_runtime = ActionRuntime
