"""Tells the user what is wrong with the values that they have entered on a card."""

from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.schema import Schema
from pagehand._shared.schema.wording import clip
from pagehand._shared.secrets import mask_secrets
from pagehand.gate.definition import ActionError
from pagehand.gate.refusals import Refusal
from pagehand.gate.step import Step
from pagehand.messages import N_, gettext, in_place_of

_BY_KEYWORD = {
    "required": N_("“{name}” needs a value."),
    "enum": N_("“{name}” must be one of these: {limit}"),
    "minimum": N_("“{name}” must be at least {limit}."),
    "maximum": N_("“{name}” must be at most {limit}."),
    "exclusiveMinimum": N_("“{name}” must be greater than {limit}."),
    "exclusiveMaximum": N_("“{name}” must be less than {limit}."),
    "multipleOf": N_("“{name}” must be a multiple of {limit}."),
    "minLength": N_("“{name}” is too short. The least number of characters is {limit}."),
    "maxLength": N_("“{name}” is too long. The greatest number of characters is {limit}."),
    "minItems": N_("“{name}” has too few entries. The least number is {limit}."),
    "maxItems": N_("“{name}” has too many entries. The greatest number is {limit}."),
}
_OTHERWISE = N_("“{name}” does not take this value.")


def why_not_taken(refusal: Refusal, step: Step[Any] | None) -> str:
    """Why the gate has refused the user's edit of a call. There is no `step` if its action has gone."""
    general = gettext("These values were not accepted.")
    if refusal.kind in ("unsupported", "stopped"):
        return gettext("This question is no longer open.")
    if refusal.kind == "forbidden":
        return gettext("You are not allowed to do this.")
    if isinstance(refusal.cause, ActionError):
        return mask_secrets(refusal.cause.for_user)
    if step and not step.fault and (problem := problem_with(step.schema, step.args)):
        return problem
    return in_place_of(f"These values were not accepted: {refusal.problems}", general)


def problem_with(schema: Schema, data: Any) -> str | None:
    """None for values that fit the schema. A reader of English gets the words that a model would."""
    if not (problems := schema.problems(data)):
        return None
    path, keyword, limit = schema.first_fault(data) or ((), "", None)
    if not path:
        return in_place_of("; ".join(problems), gettext("These values were not accepted."))
    field = schema.data.get("properties", {}).get(path[0])
    title = (isinstance(field, dict) and field.get("title")) or str(path[0]).replace("_", " ").capitalize()
    name = " › ".join([str(title), *(str(step + 1 if isinstance(step, int) else step) for step in path[1:])])
    if keyword == "enum":
        limit = clip(", ".join(each if isinstance(each, str) else jsondata.encode(each) for each in limit or ()), 400)
    return in_place_of("; ".join(problems), say_broken(keyword, name, limit))


def say_broken(keyword: str, name: str, limit: object) -> str:
    """That the value of this name breaks a keyword of its schema, whose own value is `limit`."""
    return gettext(_BY_KEYWORD.get(keyword, _OTHERWISE), name=clip(name, 200), limit=limit)
