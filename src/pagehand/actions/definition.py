"""What an action is. Every field is checked at registration: a misspelt `policy` must never run ungated."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, TypedDict, Unpack, overload

from pagehand._shared.checks import check_keys, check_milliseconds
from pagehand._shared.schema import Schema
from pagehand.actions.context import ActionContext
from pagehand.gate.definition import Arguments, Definition, Policy, Wording
from pagehand.gate.from_function import fields_from_function

_HOW_TO_ASK = "set policy to 'confirm'"


class ScriptError(Exception):
    """Stands for whatever the host's JavaScript threw, other than an ActionError. It has no Python traceback."""


@dataclass(frozen=True, kw_only=True)
class Action(Definition):
    """A function of the page that a model may call. `Definition` has the fields that a host's tool has too."""

    run: Callable[[Arguments, ActionContext], Any]
    policy: Policy = "auto"
    confirm_scope: Literal["call", "turn"] = "call"
    timeout_ms: float | None = None


FIELDS = tuple(field.name for field in fields(Action))


def check_action(candidate: object) -> tuple[Action, Schema]:
    """Give the action and its compiled schema, or raise an error that names the field at fault."""
    if not isinstance(candidate, Action):
        if not isinstance(candidate, Mapping):
            raise TypeError(f"Expected an action, got a {type(candidate).__name__}; decorate functions with @action")
        check_keys(candidate, FIELDS, f"Action {candidate.get('name')!r}")
        candidate = Action(**{"name": None, "run": None, **candidate})  # type: ignore[arg-type]
    candidate.check_fields(policy_may_ask=candidate.policy != "auto", how_to_ask=_HOW_TO_ASK)
    _check_own_fields(candidate, candidate.subject)
    return candidate, candidate.compile_schema()


def _check_own_fields(action: Action, subject: str) -> None:
    if not callable(action.run):
        raise TypeError(f"{subject} needs a run function")
    if action.policy not in ("auto", "confirm") and not callable(action.policy):
        raise ValueError(f"{subject}: the policy must be 'auto' or 'confirm', or a function, not {action.policy!r}")
    if action.confirm_scope not in ("call", "turn"):
        raise ValueError(f"{subject}: the confirm scope must be 'call' or 'turn', not {action.confirm_scope!r}")
    if action.confirm_scope == "turn" and action.policy == "auto" and action.prepare is None:
        raise ValueError(f"{subject} scopes a question, but would run without asking; {_HOW_TO_ASK}")
    if action.timeout_ms is not None:
        check_milliseconds(action.timeout_ms, f"{subject}: the timeout")


class ActionOptions(TypedDict, total=False):
    """The fields of `Action` that the decorator takes by keyword."""

    name: str
    description: str
    input_schema: Mapping[str, Any]
    policy: Policy
    confirm_scope: Literal["call", "turn"]
    timeout_ms: float
    label: Wording
    confirm_prompt: Wording
    confirm_label: Wording
    preview: Callable[..., Any]
    prepare: Callable[..., Any]
    current_state: Callable[[Arguments], Any]
    reversal_only: bool


@overload
def action(function: Callable[..., Any], /, **options: Unpack[ActionOptions]) -> Action: ...
@overload
def action(**options: Unpack[ActionOptions]) -> Callable[[Callable[..., Any]], Action]: ...
def action(
    function: Callable[..., Any] | None = None, /, **options: Unpack[ActionOptions]
) -> Action | Callable[[Callable[..., Any]], Action]:
    """Make an action of a function, which receives the types it declares, and the context if it has a `ctx` parameter.

    With `input_schema` nothing is inferred, and the function receives the JSON values as keyword arguments.
    """
    if function is None:
        return lambda function: action(function, **options)
    return check_action(fields_from_function(function, options, "@action"))[0]
