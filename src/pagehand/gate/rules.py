"""Which steps ask the user. A new rule for asking goes in `why_ask`, and then holds for every action and tool."""

from typing import Any

from pagehand._shared.abort import Aborted, DeadlinePassed
from pagehand._shared.log import logger
from pagehand.gate.definition import ActionError
from pagehand.gate.host_code import HostError, detail_of
from pagehand.gate.plan import Draft, Why
from pagehand.gate.step import Step


def why_ask(step: Step[Any], policy_asks: bool, draft: Draft) -> Why | None:
    """The first rule that applies decides. None lets the step run without a question."""
    if step.is_granted:
        return None
    if step.is_edited:
        return "edited"
    if policy_asks:
        return "policy"
    if draft.asks:
        return "effect"
    return None


async def policy_asks(step: Step[Any]) -> bool:
    """Whether the step's own policy wants a question. A policy function that fails or overruns does."""
    if not callable(step.policy):
        return step.policy != "auto"
    try:
        return bool(await step.call_hook(step.policy) != "auto")
    except (HostError, DeadlinePassed, Aborted) as error:
        step.check_wanted()
        if not isinstance(error.__cause__, ActionError):
            logger.warning("The policy of %s failed, so the user is asked: %s", step.definition.name, detail_of(error))
        return True
