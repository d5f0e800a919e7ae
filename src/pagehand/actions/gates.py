"""The gates of a call, in order. `run` is entered only when every one of them has let it through."""

import logging
import time
from asyncio import Future
from dataclasses import dataclass
from inspect import isawaitable

from pagehand._shared import jsondata
from pagehand._shared.abort import DeadlinePassed, within
from pagehand._shared.jsondata import JsonText
from pagehand.actions import responses
from pagehand.actions.call import Call, await_hook
from pagehand.actions.confirmation import Change, Confirmation, read_preview, take_preview
from pagehand.actions.context import ActionContext
from pagehand.actions.definition import ActionError
from pagehand.actions.feedback import Feedback
from pagehand.actions.observers import Observers, StepEvent
from pagehand.actions.presence import Presence
from pagehand.actions.registry import Entry, Registry
from pagehand.actions.responses import ActionResponse, Refusal
from pagehand.actions.undo import History

logger = logging.getLogger("pagehand")


@dataclass(slots=True)
class Gates:
    registry: Registry
    confirmation: Confirmation
    presence: Presence
    observers: Observers
    history: History
    feedback: Feedback
    timeout_ms: float

    async def answer(self, call: Call) -> ActionResponse:
        try:
            entry = self._look_up(call)
            seconds = self._seconds_for(entry)
            _validate(call, entry)
            shown = await self.confirmation.ask(call, entry, seconds) if entry.action.policy == "confirm" else None
            if call.before_run:
                await self._claim(call, entry, seconds)
            preview_moved = shown is not None and await take_preview(call, entry, seconds) != shown
            # Nothing is awaited from here to `run`, so what these checks find still holds when it starts.
            self._look_up(call, entry)
            edited = self.registry.edited()
            if preview_moved or entry.registration in edited:
                entry.granted_in = None
                raise Refusal(responses.declined(call.name, "stale"))
            call.edited_before = edited
        except Refusal as refusal:
            return refusal.response
        return await self._run(call, entry, seconds)

    async def preview(self, call: Call) -> list[Change] | None:
        try:
            entry = self._look_up(call)
            _validate(call, entry)
            return read_preview(await take_preview(call, entry, self._seconds_for(entry)))
        except Refusal:
            return None

    def _seconds_for(self, entry: Entry) -> float:
        return (entry.action.timeout_ms or self.timeout_ms) / 1000

    def _look_up(self, call: Call, expected: Entry | None = None) -> Entry:
        entry = self.registry.find(call.name)
        if call.signal.aborted and (entry or expected):
            raise Refusal(responses.declined(call.name, "stopped"))
        if entry is None or (expected and entry is not expected):
            raise Refusal(responses.unsupported(call.name))
        return entry

    async def _claim(self, call: Call, entry: Entry, seconds: float) -> None:
        self._look_up(call, entry)
        failure = None
        try:
            if call.before_run and await await_hook(call.before_run(), signal=call.signal, seconds=seconds) is True:
                return
        except Exception as error:
            failure = error
        self._look_up(call, entry)
        raise Refusal(responses.declined(call.name, "not_claimed", failure))

    async def _run(self, call: Call, entry: Entry, seconds: float) -> ActionResponse:
        label = _label(call, entry)
        if self.observers.step:
            self.observers.step.emit(StepEvent(call.id, call.name, call.args_json, label))
        context = ActionContext(call, self.feedback, self.history, label, entry.life, seconds)
        self.presence.begin_run()
        try:
            call.ran, started = True, time.monotonic()
            result = entry.action.run(call.args, context)
            # A stop does not end the wait: an action that ignores its signal finishes as it would have.
            if type(result) is Future:
                result = await within(result, max(0, seconds - (time.monotonic() - started)))
            elif type(result) is not JsonText and isawaitable(result):
                result = await await_hook(result, seconds=max(0, seconds - (time.monotonic() - started)))
        except DeadlinePassed:
            call.controller.abort("timeout")
            return responses.timed_out(call.name, seconds * 1000)
        except (Exception, SystemExit) as error:
            if call.signal.aborted:
                return responses.interrupted(call.name)
            if isinstance(error, ActionError):  # Meant for the model, or thrown in JavaScript, which logs its own.
                return responses.failed(call.name, error, error.reason if isinstance(error.reason, str) else None)
            logger.exception("The action %s raised", call.name)
            return responses.failed(call.name, error, None)
        finally:
            self.presence.end_run()
        return _success(call, result)


def _validate(call: Call, entry: Entry) -> None:
    if problems := [call.fault] if call.fault else entry.schema.problems(call.args):
        raise Refusal(responses.invalid_args(call.name, problems))


def _label(call: Call, entry: Entry) -> str:
    try:
        return call.word(entry.action.label) or call.name
    except Exception:
        logger.exception("The label of %s raised", call.name)
        return call.name


def _success(call: Call, result: object) -> ActionResponse:
    try:
        if isinstance(result, jsondata.JsonError):
            raise result
        text = jsondata.checked_size(result) if type(result) is JsonText else jsondata.dumps(result, safe_integers=True)
    except Exception as error:
        return responses.bad_result(call.name, error)
    return ActionResponse("ok", call.name, True, result_json=text)
