"""The runtime: what a host holds. Every `execute` ends in exactly one response and its audit event."""

import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand._shared.checks import check_function, check_keys, check_milliseconds
from pagehand._shared.log import logger
from pagehand.actions.calls import responses
from pagehand.actions.calls.call import Call, Later, run_soon
from pagehand.actions.calls.confirmation import Confirmation
from pagehand.actions.calls.memory import CallMemory, key_of
from pagehand.actions.calls.question import Confirm
from pagehand.actions.calls.responses import ActionResponse
from pagehand.actions.calls.runner import Runner
from pagehand.actions.calls.step import ActionStep, Edited, ReversalStep, RuntimeParts
from pagehand.actions.definition import Action
from pagehand.actions.undo import History, UndoableStep, audit_of_undo
from pagehand.actions.views.page import Page, Suggestion
from pagehand.actions.views.registry import Registration, Registry
from pagehand.actions.views.waiting import DEFAULT_WAIT_MS, NameWaiter
from pagehand.actions.watching.feedback import NO_FEEDBACK, Feedback, Target
from pagehand.actions.watching.observers import AuditEvent, Observers, StepEvent, StepProgress, notify
from pagehand.actions.watching.presence import Presence
from pagehand.gate.pipeline import as_text, prepare, take
from pagehand.gate.plan import Change
from pagehand.gate.problems import why_not_taken
from pagehand.gate.refusals import Refusal
from pagehand.gate.reversal import ReversalCall, UndoRefusal, UndoResult, reverse, why_not_undone

if TYPE_CHECKING:
    from pagehand.tables import Tables


# Inside the class, `list` is the method of that name.
Declarations = list[dict[str, Any]]
Changes = list[Change]
Steps = list[UndoableStep]
Suggestions = list[Suggestion]


class ActionRuntime:
    """A registry of actions, each of which a call reaches through the gate."""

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
        self._registry, self._memory, self._observers = Registry(), CallMemory(), Observers()
        self._history, self._names = History(self._observers, self._run_reversal), NameWaiter(self.has)
        self._in_flight: set[Call] = set()
        self.disposed = False
        self._options: dict[str, Any] = {
            "feedback": feedback,
            "confirm": confirm,
            "controlled_region": controlled_region,
            "title_status": title_status,
            "timeout_ms": timeout_ms,
            "feedback_hold_ms": feedback_hold_ms,
        }
        self._configure(on_step=on_step, on_audit=on_audit)

    def _configure(self, *, on_step: Any = None, on_audit: Any = None, **changes: Any) -> None:
        """Change some of the constructor's options: all of them or, raising, none.

        A page's shared runtime may be in use before the site's own options arrive. Calls that are under way end with
        the options that they began with, and what the user allowed for the turn is asked again.
        """
        check_keys(changes, [*self._options, "on_step", "on_audit"], "The runtime's options")
        options = self._options | changes
        check_function(options["confirm"], "confirm")
        check_milliseconds(options["timeout_ms"], "The timeout")
        feedback = NO_FEEDBACK if options["feedback"] is None else options["feedback"]
        region, titles, hold_ms = options["controlled_region"], options["title_status"], options["feedback_hold_ms"]
        presence = Presence(feedback, region, titles, hold_ms, self.stop)
        self._observers.add(on_step, on_audit, None, None)
        self._options, self._presence = options, presence
        self._confirmation = Confirmation(options["confirm"], presence)
        runner = Runner(presence, self._observers, self._history, feedback, self._names)
        self._parts = RuntimeParts(self._registry, self._confirmation, runner, options["timeout_ms"])

    def register(self, actions: Iterable[Action | Mapping[str, Any]], page: Page | None = None) -> Callable[[], None]:
        """Register all of `actions` or, raising, none. Gives a disposer that is safe to call twice."""
        if self.disposed:
            raise RuntimeError("This runtime was disposed; create a new one")
        registration = self._registry.add(actions, page)
        self._names.wake()
        self._observers.change.emit()
        return partial(self._unregister, registration)

    def _unregister(self, registration: Registration) -> None:
        if self._registry.remove(registration):
            self._history.release(registration.life.signal)
            self._observers.change.emit()

    def has(self, name: str) -> bool:
        """Whether an action of that name is registered now."""
        return isinstance(name, str) and self._registry.find(name) is not None

    def should_handle(self, name: str) -> bool:
        """Whether the name is registered or once was. Route calls by this, so that a late one still gets an answer."""
        return isinstance(name, str) and self._registry.was_ever_registered(name)

    async def wait_for(self, name: str, *, timeout_ms: float = DEFAULT_WAIT_MS) -> bool:
        """Give True once an action of that name is registered, or False if it does not come in time."""
        return await self._names.wait_for(name, timeout_ms)

    def list(self) -> Declarations:
        """The registered actions as `[{name, description, inputSchema}]`. Unlike `manifest`, it has no side effect."""
        return self._registry.declarations()

    def manifest(self, *, continuation: bool = False) -> Declarations:
        """The list for an outgoing request. Ends the turn, unless the request carries a tool result."""
        if continuation is not True:
            self.end_turn()
        self._registry.sample_revisions()
        return self.list()

    def page_context(self) -> dict[str, str] | None:
        """Where the user is: the newest title, route and summary, with every registration's `detail`."""
        return self._registry.page_context()

    def suggestions(self) -> Suggestions:
        """What the user might ask for in this view, as the newest registration that has any says."""
        return self._registry.suggestions()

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
        on_page_may_end: Callable[[], object] | None = None,
        on_progress: Callable[[StepProgress], object] | None = None,
        on_reversal: Callable[[ReversalCall], object] | None = None,
        tables: "Tables | None" = None,
        edited_args: Mapping[str, Any] | None = None,
    ) -> ActionResponse:
        """Answer one tool call. Whatever is wrong with it, the answer is a response and not an exception.

        `signal` stops this call alone. `confirm` asks in place of the runtime's handler, and with `grants=False` a yes
        for the whole turn is neither used nor kept. `before_run` is awaited after the question, and must give True.
        `hold_after_response` receives what the action passes to `ctx.after_response`, to call when the response is
        saved. `on_page_may_end` is called when the action calls `ctx.settle_on_next_page()`, and `on_progress` when
        it calls `ctx.progress()`. `on_reversal` receives what it gives to `ctx.undo_with`, to store and to pass to
        `reverse` later. `undo` then does not know of it. `tables` becomes `ctx.tables`. `edited_args` is an edit that
        the user made before the call's turn came, and counts as one made on its own question.
        """
        started_at, started = time.time(), time.monotonic()
        call = Call(call_id, name, args, request_id)
        call.confirm, call.grants, call.before_run = confirm, grants is True, before_run
        call.on_page_may_end, call.on_progress, call.on_reversal = on_page_may_end, on_progress, on_reversal
        call.tables, call.edit = tables or call.tables, edited_args
        key = key_of(call)
        is_first = self._memory.begin(key)
        detach = response = None
        self._in_flight.add(call)
        try:
            if signal is not None:
                detach = signal.on_abort(call.controller.abort)
            response = await (self._take(call) if is_first else self._memory.replay(key))
        except Refusal as refusal:
            response = responses.refused(call.name, refusal)
            if refusal.kind == "stale" and (entry := self._registry.find(call.name)):
                entry.granted_in = None
        except Exception as error:
            logger.exception("Answering %s failed", call.name)
            response = responses.failed(call.name, error, ran=call.ran)
        finally:
            if response is None:  # Our own task was cancelled. Repeats and the audit still get their answer.
                call.controller.abort()
                response = responses.stopped(call.name, call.ran)
            if call.is_edited and call.ran:
                response.edited_args = call.copy_args()
            call.settled = True
            self._in_flight.discard(call)
            if detach:
                detach()
            if is_first:
                self._memory.settle(key, response)
            self._conclude(call, response, started_at, started)
        for later in call.after_response if response.ok else ():
            notify(hold_after_response or run_soon, later)
        return response

    async def _take(self, call: Call) -> ActionResponse:
        while True:
            if call.edit is not None:
                self._take_edit(call)
            try:
                return await take(ActionStep(self._parts, call))
            except Edited:
                continue

    def _take_edit(self, call: Call) -> None:
        event = AuditEvent(call.id, call.name, call.args_json, "edited", False, None, int(time.time() * 1000), 0)
        was_edited = call.is_edited
        call.take_edit()
        if jsondata.same(event.args, call.args):
            call.is_edited = was_edited
        else:
            event.edited_args = call.copy_args()
            self._observers.audit.emit(event)

    def _conclude(self, call: Call, response: ActionResponse, started_at: float, started: float) -> None:
        # A result or a stale refusal tells the model of the page's present state. Any other refusal does not, so
        # an edit by the user must still be noticed by the next call.
        if call.ran or response.reason == "stale":
            self._registry.sample_revisions(but=call.edited_views)
        if self._observers.audit:
            began, took = int(started_at * 1000), int((time.monotonic() - started) * 1e6) / 1000
            status, ran, reason = response.status, response.ran, response.reason
            event = AuditEvent(call.id, call.name, call.args_json, status, ran, reason, began, took, response.replayed)
            event.args_text = call.unread_args
            self._observers.audit.emit(event)

    async def preview(self, *, name: str, args: Mapping[str, Any] | str | None = None) -> Changes | None:
        """What that call would change. None if it is not valid, or its action cannot say. Nothing runs."""
        try:
            return (await prepare(ActionStep(self._parts, Call(None, name, args, None)), "policy")).changes
        except Refusal:
            return None

    async def check(self, *, name: str, args: Mapping[str, Any] | str | None = None) -> dict[str, Any]:
        """The `label`, `preview` and `fields` that this call's card would have, or its `problem`. Nothing runs."""
        step = None
        try:
            plan = await prepare(step := ActionStep(self._parts, Call(None, name, args, None)), "policy")
        except Refusal as refusal:
            return {"problem": why_not_taken(refusal, step)}
        return {"label": plan.label, "preview": jsondata.decode(plan.changes_json or "null"), "fields": plan.fields}

    def label(self, *, name: str, args: Mapping[str, Any] | str | None = None) -> str | None:
        """What the action's `label` says of this call, for a step that never ran. None if the call is not valid."""
        call = Call(None, name, args, None)
        entry = self._registry.find(call.name)
        if entry is None or entry.action.reversal_only or call.fault or entry.schema.problems(call.args):
            return None
        label = entry.action.label
        try:
            return as_text(label(call.args) if callable(label) else label) or call.name
        except Exception:  # The gate has reported this already.
            return call.name

    def observe(
        self,
        *,
        on_step: Callable[[StepEvent], object] | None = None,
        on_audit: Callable[[AuditEvent], object] | None = None,
        on_change: Callable[[], object] | None = None,
        on_stop: Callable[[], object] | None = None,
    ) -> Callable[[], None]:
        """Add listeners, and give their disposer. `on_change` fires when the registry or the undo history changes."""
        return self._observers.add(on_step, on_audit, on_change, on_stop)

    def undoable(self) -> Steps:
        """The calls that can be undone, oldest first."""
        return self._history.undoable()

    async def undo(self, call_id: str | None = None) -> UndoResult:
        """Reverse that call, or the latest."""
        return await self._history.undo(call_id)

    async def undo_turn(self) -> UndoResult:
        """Reverse the latest turn that has steps, newest first, halting at the first refusal."""
        return await self._history.undo_turn()

    async def reverse(
        self, call_id: str, reversal: ReversalCall, *, before_run: Callable[[], object] | None = None
    ) -> UndoResult:
        """Run a stored reversal of that call. Whoever stores it must see, in `before_run`, that it runs once."""
        started_at, started = time.time(), time.monotonic()
        call = Call(call_id, reversal.name, reversal.args, None)
        call.before_run = before_run
        refusal = await self._run_reversal(call, reversal)
        self._observers.audit.emit(
            audit_of_undo(call.id, call.name, call.args_json, refusal, call.ran, started_at, started)
        )
        return UndoResult([] if refusal else [call.id], refusal)

    async def _run_reversal(self, call: Call, reversal: ReversalCall) -> UndoRefusal | None:
        try:
            response = await reverse(ReversalStep(self._parts, call), reversal)
        except Refusal as refusal:
            return why_not_undone(reversal, refusal)
        call.settled = True
        for later in call.after_response if response.ok else ():
            run_soon(later)
        return None if response.ok else "failed"

    def stop(self) -> None:
        """Stop every call in flight, and end turn grants."""
        self._confirmation.end_grants()
        for call in tuple(self._in_flight):
            call.controller.abort()
        self._observers.stop.emit()

    def end_turn(self) -> None:
        """End turn grants, and start a new group of steps for `undo_turn`."""
        self._confirmation.end_grants()
        self._history.turn += 1

    def dispose(self) -> None:
        """Stop every call, and drop the actions, the history and the drawings. It is safe to call twice."""
        if self.disposed:
            return
        self.disposed = True
        self.stop()
        self._registry.clear()
        self._names.close()
        self._history.clear()
        self._memory.clear()
        self._presence.dispose()
        self._observers.change.emit()
        self._observers.change.clear()
        self._observers.stop.clear()


create_action_runtime = ActionRuntime
