"""Asking the user. Only a literal True approves, and a grant never outlives its turn or its registration."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass
from typing import Any, Literal

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController, AbortSignal, DeadlinePassed
from pagehand.actions import responses
from pagehand.actions.call import Call, await_hook
from pagehand.actions.definition import ActionError
from pagehand.actions.observers import CallEvent
from pagehand.actions.presence import Presence
from pagehand.actions.registry import Entry
from pagehand.actions.responses import Refusal

logger = logging.getLogger("pagehand")


@dataclass(frozen=True, slots=True)
class Change:
    """One row of a preview."""

    label: str
    before: Any = None
    after: Any = None


@dataclass(slots=True)
class ConfirmRequest(CallEvent):
    """`signal` aborts once the question is moot. With scope `turn`, a yes also covers the rest of the turn."""

    prompt: str
    action_label: str | None
    scope: Literal["call", "turn"]
    preview: list[Change] | None
    signal: AbortSignal

    def _details(self) -> dict[str, Any]:
        rows = None if self.preview is None else [asdict(row) for row in self.preview]
        optional = {"actionLabel": self.action_label, "preview": rows}
        question = {"prompt": self.prompt, "scope": self.scope}
        return question | {key: value for key, value in optional.items() if value is not None}


Confirm = Callable[[ConfirmRequest], bool | Awaitable[bool]]


class Confirmation:
    def __init__(self, handler: Confirm | None, presence: Presence) -> None:
        self._handler, self._presence = handler, presence
        self._grant_period = 0

    def end_grants(self) -> None:
        self._grant_period += 1

    async def ask(self, call: Call, entry: Entry, seconds: float) -> str | None:
        """Raises a Refusal unless the call may run. Gives the preview that the user approved, if there was one."""
        period = self._grant_period
        for_turn = call.grants and entry.action.confirm_scope == "turn"
        if for_turn and entry.granted_in == period:
            return None
        handler = call.confirm or self._handler
        if handler is None:
            raise Refusal(responses.declined(call.name, "no_handler"))
        shown = await take_preview(call, entry, seconds)
        if await self._answer(handler, call, entry, for_turn, shown) is not True:
            raise Refusal(responses.declined(call.name, "user"))
        if for_turn and period == self._grant_period:
            entry.granted_in = period
        return shown

    async def _answer(self, handler: Confirm, call: Call, entry: Entry, for_turn: bool, shown: str | None) -> object:
        action, moot = entry.action, AbortController()
        detachers = [call.signal.on_abort(moot.abort), entry.life.on_abort(moot.abort)]
        self._presence.count_question(+1)
        try:
            moot.signal.raise_if_aborted()
            prompt = call.word(action.confirm_prompt) or call.word(action.label) or action.description or action.name
            request = ConfirmRequest(
                *(call.id, call.name, call.args_json),
                prompt=prompt,
                action_label=call.word(action.confirm_label),
                scope="turn" if for_turn else "call",
                preview=read_preview(shown),
                signal=moot.signal,
            )
            answer = await await_hook(handler(request), signal=moot.signal)
            moot.signal.raise_if_aborted()
            return answer
        except Exception as error:
            raise _refusal(call, entry, error) from None
        finally:
            self._presence.count_question(-1)
            for detach in detachers:
                detach()
            moot.abort("settled")


async def take_preview(call: Call, entry: Entry, seconds: float) -> str | None:
    """The action's preview as JSON text, which no hook can alter and two of which can be compared."""
    if entry.action.preview is None:
        return None
    try:
        given = await await_hook(entry.action.preview(call.copy_args()), signal=call.signal, seconds=seconds)
        rows = jsondata.to_data(given)
        if not isinstance(rows, list) or not all(map(_is_change, rows)):
            raise TypeError("A preview must be a list of {label, before, after}")
        return jsondata.dumps(rows, sort_keys=True)
    except DeadlinePassed:
        raise _refusal(call, entry, TimeoutError("The preview did not finish in time")) from None
    except Exception as error:
        raise _refusal(call, entry, error) from None


def read_preview(text: str | None) -> list[Change] | None:
    return None if text is None else [Change(**row) for row in jsondata.decode(text)]


def _is_change(row: object) -> bool:
    return isinstance(row, dict) and isinstance(row.get("label"), str) and row.keys() <= {"label", "before", "after"}


def _refusal(call: Call, entry: Entry, error: Exception) -> Refusal:
    if call.signal.aborted:
        return Refusal(responses.declined(call.name, "stopped"))
    if entry.life.aborted:
        return Refusal(responses.unsupported(call.name))
    if isinstance(error, ActionError) and error.reason == "stale":
        return Refusal(responses.declined(call.name, "stale"))
    logger.warning("Could not ask about %s: %s", call.name, responses.detail_of(error))
    return Refusal(responses.declined(call.name, "confirm_failed", error))
