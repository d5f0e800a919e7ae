"""Asking the user. Only a literal True approves, and a grant never outlives its turn or its registration."""

import logging
from itertools import count

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController, AbortSignal, DeadlinePassed
from pagehand.actions.calls import responses
from pagehand.actions.calls.call import Call
from pagehand.actions.calls.question import Change, Confirm, ConfirmRequest
from pagehand.actions.calls.responses import Refusal
from pagehand.actions.definition import ActionError, text_for
from pagehand.actions.views.registry import Entry
from pagehand.actions.watching.presence import Presence
from pagehand.gate.hooks import await_hook

logger = logging.getLogger("pagehand")


async def policy_asks(call: Call, entry: Entry, seconds: float) -> bool:
    """Whether the action's policy wants a question for this call. A policy function that fails or overruns does."""
    policy = entry.action.policy
    if not callable(policy):
        return policy != "auto"
    try:
        return bool(await await_hook(policy(call.copy_args()), signal=call.signal, seconds=seconds) != "auto")
    except Exception as error:
        if not call.signal.aborted and not isinstance(error, ActionError):
            logger.warning("The policy of %s failed, so the user is asked: %s", call.name, responses.detail_of(error))
        return True


# No two periods share a number, even where one Confirmation replaces another.
_period_numbers = count()


class Confirmation:
    """Puts a runtime's questions to its handler, and remembers each yes that covers a whole turn (a grant)."""

    def __init__(self, handler: Confirm | None, presence: Presence) -> None:
        self._handler, self._presence = handler, presence
        # A grant holds the number of the period in which it was made, so a new number ends them all.
        self._grant_period = next(_period_numbers)

    def end_grants(self) -> None:
        """From now on, ask again for every action that the user allowed for the turn."""
        self._grant_period = next(_period_numbers)

    async def ask(self, call: Call, entry: Entry, seconds: float) -> str | None:
        """Raise a Refusal unless the call may run. Gives the preview that the user approved, if there was one."""
        period = self._grant_period
        for_turn = call.grants and entry.action.confirm_scope == "turn"
        if for_turn and entry.granted_in == period:
            return None
        handler = call.confirm or self._handler
        if handler is None:
            raise Refusal(responses.declined(call.name, "no_handler"))
        shown = await take_preview(call, entry, seconds)
        if await self._get_answer(handler, call, entry, for_turn, shown) is not True:
            raise Refusal(responses.declined(call.name, "user"))
        if for_turn and period == self._grant_period:
            entry.granted_in = period
        return shown

    async def _get_answer(
        self, handler: Confirm, call: Call, entry: Entry, for_turn: bool, shown: str | None
    ) -> object:
        # The question is withdrawn when the call is stopped, when its action is removed, and once it is answered.
        question = AbortController()
        detachers = [call.signal.on_abort(question.abort), entry.life.on_abort(question.abort)]
        self._presence.count_question(+1)
        try:
            request = _word_question(call, entry, for_turn, shown, question.signal)
            answer = await await_hook(handler(request), signal=question.signal)
            question.signal.raise_if_aborted()
            return answer
        except Refusal:
            raise
        except Exception as error:
            raise _could_not_ask(call, entry, error) from None
        finally:
            self._presence.count_question(-1)
            for detach in detachers:
                detach()
            question.abort("settled")


def _word_question(call: Call, entry: Entry, for_turn: bool, shown: str | None, signal: AbortSignal) -> ConfirmRequest:
    signal.raise_if_aborted()
    action = entry.action
    try:
        prompt = text_for(call, action.confirm_prompt) or text_for(call, action.label)
        button = text_for(call, action.confirm_label)
    except ActionError as error:
        raise _action_objects(call, entry, error) from None
    return ConfirmRequest(
        *(call.id, call.name, call.args_json),
        prompt=prompt or action.description or action.name,
        action_label=button,
        scope="turn" if for_turn else "call",
        preview=read_preview(shown),
        signal=signal,
    )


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
    except ActionError as error:
        raise _action_objects(call, entry, error) from None
    except DeadlinePassed:
        raise _could_not_ask(call, entry, TimeoutError("The preview did not finish in time")) from None
    except Exception as error:
        raise _could_not_ask(call, entry, error) from None


def read_preview(text: str | None) -> list[Change] | None:
    """The rows of what `take_preview` gave."""
    return None if text is None else [Change(**row) for row in jsondata.decode(text)]


def _is_change(row: object) -> bool:
    return isinstance(row, dict) and isinstance(row.get("label"), str) and row.keys() <= {"label", "before", "after"}


def _action_objects(call: Call, entry: Entry, error: ActionError) -> Refusal:
    """The action's own preview or prompt has found something wrong with the call, which the model can correct."""
    if call.signal.aborted or entry.life.aborted or error.reason == "stale":
        return _could_not_ask(call, entry, error)
    return Refusal(responses.needs_correcting(call.name, error, error.reason))


def _could_not_ask(call: Call, entry: Entry, error: Exception) -> Refusal:
    if call.signal.aborted:
        return Refusal(responses.declined(call.name, "stopped"))
    if entry.life.aborted:
        return Refusal(responses.unsupported(call.name))
    if isinstance(error, ActionError) and error.reason == "stale":
        return Refusal(responses.stale(call.name, error))
    logger.warning("Could not ask about %s: %s", call.name, responses.detail_of(error))
    return Refusal(responses.declined(call.name, "confirm_failed", error))
