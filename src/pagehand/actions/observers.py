"""Who is watching. An observer gets its own copy of the arguments, and cannot change a call by raising."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass
from inspect import isawaitable
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.checks import check_function

logger = logging.getLogger("pagehand")

_detached: set[asyncio.Future[Any]] = set()


@dataclass(slots=True)
class CallEvent:
    call_id: str
    action: str
    args_json: str

    @property
    def args(self) -> Any:
        """A fresh copy; None if the arguments could not be read."""
        return jsondata.decode(self.args_json)

    def to_json(self) -> dict[str, Any]:
        return {"callId": self.call_id, "action": self.action, "args": self.args} | self._details()

    def to_text(self) -> str:
        """`to_json()` as text, without parsing the arguments only to write them again."""
        rest = jsondata.encode({"callId": self.call_id, "action": self.action} | self._details())
        return f'{rest[:-1]},"args":{self.args_json}}}'

    def _details(self) -> dict[str, Any]:
        return {}


@dataclass(slots=True)
class StepEvent(CallEvent):
    label: str

    def _details(self) -> dict[str, Any]:
        return {"label": self.label}


@dataclass(slots=True)
class AuditEvent(CallEvent):
    """`status` is the response's, or `undone` or `undo_failed` for an undo. `started_at` is in epoch milliseconds."""

    status: str
    ran: bool
    reason: str | None
    started_at: int
    duration_ms: float
    replayed: bool = False

    def _details(self) -> dict[str, Any]:
        fixed = {"status": self.status, "ran": self.ran, "startedAt": self.started_at, "durationMs": self.duration_ms}
        optional = {"reason": self.reason, "replayed": self.replayed}
        return fixed | {key: value for key, value in optional.items() if value}


def notify(listener: Callable[..., object], *arguments: object) -> None:
    """Call host code whose outcome is none of our business."""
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
    if not task.cancelled() and task.exception():
        logger.error("A callback raised", exc_info=task.exception())


class Channel(dict[object, Callable[..., object]]):
    """The listeners for one kind of event, by subscription."""

    def emit(self, *event: object) -> None:
        for listener in tuple(self.values()):
            notify(listener, *event)


class Observers:
    def __init__(self) -> None:
        self.step, self.audit, self.change, self.stop = self._channels = Channel(), Channel(), Channel(), Channel()

    def add(self, *listeners: Callable[..., object] | None) -> Callable[[], None]:
        for listener in listeners:
            check_function(listener, "An observer")
        subscription = object()
        for channel, listener in zip(self._channels, listeners, strict=True):
            if listener is not None:
                channel[subscription] = listener

        def remove() -> None:
            for channel in self._channels:
                channel.pop(subscription, None)

        return remove
