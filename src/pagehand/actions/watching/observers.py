"""Who is watching. An observer gets its own copy of the arguments, and cannot change a call by raising."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from inspect import isawaitable
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.checks import check_function
from pagehand._shared.json_form import full_json_form
from pagehand._shared.log import logger

# The event loop holds tasks only weakly, so those that nobody awaits are kept here until they end.
_detached: set[asyncio.Future[Any]] = set()


@dataclass(slots=True)
class CallEvent:
    """What every event says of its call. `action` is the action's name."""

    call_id: str
    action: str
    args_json: str

    @property
    def args(self) -> Any:
        """A fresh copy of the arguments, or None if they could not be read."""
        return jsondata.decode(self.args_json)

    def to_json(self) -> dict[str, Any]:
        """The event as JavaScript gets it."""
        return {"callId": self.call_id, "action": self.action, "args": self.args} | self._details()

    def to_text(self) -> str:
        """`to_json()` as text, without parsing the arguments only to write them again."""
        rest = jsondata.encode({"callId": self.call_id, "action": self.action} | self._details())
        return f'{rest[:-1]},"args":{self.args_json}}}'

    def _details(self) -> dict[str, Any]:
        return {}


@dataclass(slots=True)
class StepEvent(CallEvent):
    """An action is about to run. `label` says so in the host's words."""

    label: str

    def _details(self) -> dict[str, Any]:
        return {"label": self.label}


@dataclass(frozen=True, slots=True)
class StepProgress:
    """How far a running action has got: in words, as a fraction from 0 to 1, or both."""

    message: str | None = None
    fraction: float | None = None

    to_json = full_json_form


@dataclass(slots=True)
class AuditEvent(CallEvent):
    """A call or an undo has ended, or the user has edited a call.

    `status` is the response's, `undone` or `undo_failed` for an undo, or `edited`. `started_at` is in epoch
    milliseconds.
    """

    status: str
    ran: bool
    reason: str | None
    started_at: int
    duration_ms: float
    replayed: bool = False
    #: The start of arguments that came as text but could not be read.
    args_text: str | None = None
    #: For an edit: the arguments that take the place of `args`.
    edited_args: dict[str, Any] | None = None

    def _details(self) -> dict[str, Any]:
        fixed = {"status": self.status, "ran": self.ran, "startedAt": self.started_at, "durationMs": self.duration_ms}
        optional = {"reason": self.reason, "replayed": self.replayed, "argsText": self.args_text}
        edit = {} if self.edited_args is None else {"editedArgs": self.edited_args}
        return fixed | edit | {key: value for key, value in optional.items() if value}

    def to_text(self) -> str:
        """`to_json()` as text. Every call has one, so the usual kind is written without the encoder's setting up."""
        if self.reason or self.replayed or self.args_text or self.edited_args is not None:
            return CallEvent.to_text(self)
        quote = jsondata.encode
        return (
            f'{{"callId":{quote(self.call_id)},"action":{quote(self.action)},"args":{self.args_json},'
            f'"status":"{self.status}","ran":{"true" if self.ran else "false"},'
            f'"startedAt":{self.started_at},"durationMs":{self.duration_ms}}}'
        )


def notify(listener: Callable[..., object], *arguments: object) -> None:
    """Call a host's listener without waiting for it. If it raises, now or later, that is only logged."""
    try:
        outcome = listener(*arguments)
        if outcome is not None and isawaitable(outcome):
            task = asyncio.ensure_future(outcome)
            _detached.add(task)
            task.add_done_callback(_detached.discard)
            task.add_done_callback(report_failure)
    except Exception:
        logger.exception("A callback raised")


def report_failure(task: asyncio.Future[Any]) -> None:
    """Log the error of a finished task that nobody awaits."""
    if not task.cancelled() and task.exception():
        logger.error("A callback raised", exc_info=task.exception())


class Channel(dict[object, Callable[..., object]]):
    """The listeners for one kind of event, by subscription."""

    def add(self, listener: Callable[..., object]) -> Callable[[], None]:
        """Subscribe, and give the function that unsubscribes."""
        self[key := object()] = listener

        def remove() -> None:
            self.pop(key, None)

        return remove

    def emit(self, *event: object) -> None:
        """Tell every listener, including one that is removed meanwhile."""
        for listener in tuple(self.values()):
            notify(listener, *event)


class Observers:
    """The listeners of one runtime, with a channel for each kind of event."""

    def __init__(self) -> None:
        self.step, self.audit, self.change, self.stop = self._channels = Channel(), Channel(), Channel(), Channel()

    def add(self, *listeners: Callable[..., object] | None) -> Callable[[], None]:
        """Subscribe to steps, audits, changes and stops, in that order. Gives the function that unsubscribes."""
        for listener in listeners:
            check_function(listener, "An observer")
        subscriptions = ExitStack()
        for channel, listener in zip(self._channels, listeners, strict=True):
            if listener is not None:
                subscriptions.callback(channel.add(listener))
        return subscriptions.close
