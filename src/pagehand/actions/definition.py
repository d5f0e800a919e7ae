"""What an action is. Every field is checked at registration: a misspelt `policy` must never run ungated."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

from pagehand._shared import jsondata
from pagehand._shared.checks import check_keys, check_milliseconds
from pagehand._shared.schema import Schema, SchemaError, compile_schema, compile_schema_text
from pagehand.actions.calls.call import Call
from pagehand.actions.context import ActionContext
from pagehand.gate.definition import Arguments as Arguments
from pagehand.gate.definition import Wording as Wording
from pagehand.gate.definition import check_name, check_reversal_fields, mistakes_in, mistakes_in_schema

#: Whether a call asks the user first. A function decides for each call, and anything but "auto" from it asks.
Policy = Literal["auto", "confirm"] | Callable[[Arguments], str | Awaitable[str]]

_HOW_TO_ASK = "set policy to 'confirm'"


class ActionError(Exception):
    """Raise this from `run` or `preview` to tell the model what is wrong. The host can switch on its `reason`."""

    def __init__(self, message: str, *, reason: str | None = None) -> None:
        super().__init__(message)
        self.reason = reason


class ScriptError(Exception):
    """Stands for whatever the host's JavaScript threw, other than an ActionError. It has no Python traceback."""


@dataclass(frozen=True, kw_only=True)
class Action:
    """A function of the page that a model may call, with what the model and the user are told of it."""

    name: str
    run: Callable[[Arguments, ActionContext], Any]
    description: str = ""
    input_schema: Mapping[str, Any] | Schema | None = None
    policy: Policy = "auto"
    confirm_scope: Literal["call", "turn"] = "call"
    timeout_ms: float | None = None
    label: Wording = None
    confirm_prompt: Wording = None
    confirm_label: Wording = None
    preview: Callable[[Arguments], Any] | None = None
    #: For an action that reverses another: what it would find now, to compare with what the reversal expects.
    current_state: Callable[[Arguments], Any] | None = None
    #: Only an undo can run it. No model is offered it, and `execute` refuses it.
    reversal_only: bool = False


FIELDS = tuple(field.name for field in fields(Action))


def text_for(call: Call, wording: Wording) -> str | None:
    """The text of a label or prompt for this call. Raises whatever the host's function does."""
    text = wording(call.copy_args()) if callable(wording) else wording
    if not isinstance(text, str | None):
        raise TypeError(f"A label or prompt function must return text, not a {type(text).__name__}")
    return text and jsondata.mend(text)


def check_action(candidate: object) -> tuple[Action, Schema]:
    """Give the action and its compiled schema, or raise an error that names the field at fault."""
    if not isinstance(candidate, Action):
        if not isinstance(candidate, Mapping):
            raise TypeError(f"Expected an action, got a {type(candidate).__name__}; decorate functions with @action")
        check_keys(candidate, FIELDS, f"Action {candidate.get('name')!r}")
        candidate = Action(**{"name": None, "run": None, **candidate})  # type: ignore[arg-type]
    subject = f"Action {candidate.name!r}"
    _check_fields(candidate, subject)
    return candidate, _compile(candidate.input_schema, subject)


def _check_fields(action: Action, subject: str) -> None:
    check_name(action.name, subject)
    check_reversal_fields(action, subject)
    if not callable(action.run):
        raise TypeError(f"{subject} needs a run function")
    if action.policy not in ("auto", "confirm") and not callable(action.policy):
        raise ValueError(f"{subject}: the policy must be 'auto' or 'confirm', or a function, not {action.policy!r}")
    if action.confirm_scope not in ("call", "turn"):
        raise ValueError(f"{subject}: the confirm scope must be 'call' or 'turn', not {action.confirm_scope!r}")
    if action.confirm_scope == "turn" and action.policy == "auto":
        raise ValueError(f"{subject} scopes a question, but would run without asking; {_HOW_TO_ASK}")
    if action.timeout_ms is not None:
        check_milliseconds(action.timeout_ms, f"{subject}: the timeout")
    for mistake in mistakes_in(action, subject, may_ask=action.policy != "auto", how_to_ask=_HOW_TO_ASK):
        raise mistake


def _compile(given: Mapping[str, Any] | Schema | None, subject: str) -> Schema:
    if given is None:
        return compile_schema_text('{"type":"object"}')
    try:
        schema = given if isinstance(given, Schema) else compile_schema(given)
    except SchemaError as error:
        raise ValueError(f"{subject} has a bad input schema: {error}") from None
    for mistake in mistakes_in_schema(schema.data, subject):
        raise mistake
    return schema
