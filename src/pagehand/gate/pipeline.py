"""The rule: a step runs only under a Plan that needs no yes or has one, and that was prepared after the last wait."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

from pagehand._shared import jsondata
from pagehand._shared.abort import Aborted, DeadlinePassed
from pagehand.gate import rules
from pagehand.gate.definition import ActionError, Wording
from pagehand.gate.fields import MOST_FIELDS
from pagehand.gate.host_code import HostError, call_host, detail_of, is_denial
from pagehand.gate.plan import Draft, Plan, Why, changes_as_text
from pagehand.gate.refusals import Refusal
from pagehand.gate.step import Result, Step

T = TypeVar("T")
logger = logging.getLogger("pagehand")

_NO_DRAFT = Draft()


async def take(step: Step[Result], agreed: Plan | None = None) -> Result:
    """Pass the step through the gate, or raise a Refusal. `agreed` is a Plan that already has the user's yes."""
    plan = await prepare(step, agreed.why if agreed else None)
    asks_now = plan.why and not agreed
    if agreed:
        _compare(agreed, plan)
    elif asks_now and (waiting := await step.ask(plan)) is not None:
        return waiting
    if step.needs_claim:
        await step.claim()
    if asks_now or step.needs_claim:
        # Anything may have changed while we waited.
        plan = _compare(plan, await prepare(step, plan.why))
    return await step.run(plan)


async def prepare(step: Step[Any], why: Why | None = None) -> Plan:
    """Validate the call, and find out what it would do now. With `why` it gets a card, whatever the rules say."""
    definition, call = step.definition, (step.call_id, step.definition.name, step.args_json)
    step.check_wanted()
    if problems := [step.fault] if step.fault else step.schema.problems(step.args):
        raise Refusal("invalid_args", problems="; ".join(problems))
    if why == "undo":
        state = await _read(step, definition.current_state, jsondata.dumps) if definition.current_state else None
        return Plan(*call, basis_json=state, why=why)
    draft = await _read(step, definition.prepare, Draft.read) if definition.prepare else _NO_DRAFT
    basis = None if draft.basis is None else jsondata.encode(draft.basis)
    why = why or rules.why_ask(step, step.policy != "auto" and await rules.policy_asks(step), draft)
    label = draft.label
    if label is None and definition.label is not None:
        label = await _label(step, is_question=bool(why and not draft.prompt and not definition.confirm_prompt))
    plan = Plan(*call, label, basis)
    return await _with_card(step, plan, why, draft) if why else plan


async def _with_card(step: Step[Any], plan: Plan, why: Why, draft: Draft) -> Plan:
    definition, changes = step.definition, None
    try:
        if draft.changes is not None:
            changes = changes_as_text(draft.changes)
        elif definition.preview:
            changes = await _read(step, definition.preview, changes_as_text)
        prompt = draft.prompt or await _text(step, definition.confirm_prompt)
        button = draft.button or await _text(step, definition.confirm_label)
    except Refusal as refusal:
        refusal.label = plan.label
        raise
    table = draft.table and jsondata.encode({key: draft.table[key] for key in ("columns", "rows")})
    plan = plan._replace(changes_json=changes, table_json=table or None, steps=tuple(draft.steps or ()) or None)
    if draft.fields is not None:
        plan = plan._replace(fields_json=jsondata.encode(draft.fields if len(draft.fields) <= MOST_FIELDS else []))
    return plan._replace(why=why, prompt=prompt, button=button, undoable=draft.undoable)


def _compare(before: Plan, now: Plan) -> Plan:
    if not before.covers(now):
        refusal = Refusal("stale")
        refusal.label = before.label
        raise refusal
    return now


async def _label(step: Step[Any], *, is_question: bool) -> str | None:
    """A label that fails is left out, unless it is all that the card would ask."""
    try:
        return await _text(step, step.definition.label)
    except Refusal:
        if is_question:
            raise
        step.check_wanted()
        return None


async def _text(step: Step[Any], wording: Wording) -> str | None:
    return await _read(step, wording, as_text) if callable(wording) else as_text(wording)


def as_text(given: object) -> str | None:
    """What a label or a prompt gave, as text that can be stored."""
    if not isinstance(given, str | None):
        raise TypeError(f"A label or prompt function must return text, not a {type(given).__name__}")
    return given and jsondata.mend(given)


async def _read(step: Step[Any], hook: Callable[..., Any], check: Callable[[Any], T]) -> T:
    """What one of the host's hooks gives. Whatever goes wrong with it refuses the call."""
    try:
        given = await step.call_hook(hook)
        return call_host(lambda: check(given))
    except (HostError, DeadlinePassed, Aborted) as error:
        step.check_wanted()
        raise refusal_for(step, error) from None


def refusal_for(step: Step[Any], error: Exception) -> Refusal:
    """The answer to a call whose hook or confirm handler has raised. An ActionError is the host's word to the model."""
    cause = TimeoutError("It did not finish in time") if isinstance(error, DeadlinePassed) else error.__cause__ or error
    if isinstance(cause, ActionError):
        return Refusal("stale" if cause.reason == "stale" else "invalid_args", cause)
    if is_denial(cause):
        return Refusal("forbidden", cause)
    logger.warning("A function that prepares %s, or asks about it, failed: %s", step.definition.name, detail_of(cause))
    return Refusal("confirm_failed", cause)
