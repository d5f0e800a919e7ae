"""What an action is. Every field is checked at registration: a misspelt `policy` must never run ungated."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Literal

from pagehand._shared.checks import check_function, check_keys, check_milliseconds
from pagehand._shared.schema import Schema, SchemaError, compile_schema, compile_schema_text

if TYPE_CHECKING:
    from pagehand.actions.context import ActionContext

Arguments = dict[str, Any]
Wording = str | Callable[[Arguments], str] | None

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


class ActionError(Exception):
    """Raise this from `run` to fail with a `reason` that the host can switch on."""

    def __init__(self, message: str, *, reason: str | None = None) -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True, kw_only=True)
class Action:
    name: str
    run: Callable[[Arguments, "ActionContext"], Any]
    description: str = ""
    input_schema: Mapping[str, Any] | Schema | None = None
    policy: Literal["auto", "confirm"] = "auto"
    confirm_scope: Literal["call", "turn"] = "call"
    timeout_ms: float | None = None
    label: Wording = None
    confirm_prompt: Wording = None
    confirm_label: Wording = None
    preview: Callable[[Arguments], Any] | None = None


FIELDS = tuple(field.name for field in fields(Action))


def checked(candidate: object) -> tuple[Action, Schema]:
    """The action and its compiled schema, or an error that names the field."""
    if not isinstance(candidate, Action):
        if not isinstance(candidate, Mapping):
            raise TypeError(f"Expected an action, got a {type(candidate).__name__}; decorate functions with @action")
        check_keys(candidate, FIELDS, f"Action {candidate.get('name')!r}")
        candidate = Action(**{"name": None, "run": None, **candidate})  # type: ignore[arg-type]
    subject = f"Action {candidate.name!r}"
    _check_fields(candidate, subject)
    try:
        return candidate, _object_schema(candidate.input_schema)
    except SchemaError as error:
        raise ValueError(f"{subject} has a bad input schema: {error}") from None


def _check_fields(action: Action, subject: str) -> None:
    if not isinstance(action.name, str) or not _NAME.fullmatch(action.name):
        raise ValueError(f"{subject} needs a name of 1 to 64 letters, digits, _ and -, starting with a letter or _")
    if not callable(action.run):
        raise TypeError(f"{subject} needs a run function")
    if not isinstance(action.description, str):
        raise TypeError(f"{subject}: the description must be text")
    if action.policy not in ("auto", "confirm"):
        raise ValueError(f"{subject}: the policy must be 'auto' or 'confirm', not {action.policy!r}")
    if action.confirm_scope not in ("call", "turn"):
        raise ValueError(f"{subject}: the confirm scope must be 'call' or 'turn', not {action.confirm_scope!r}")
    asks = action.confirm_scope == "turn" or action.confirm_prompt is not None or action.confirm_label is not None
    if asks and action.policy != "confirm":
        raise ValueError(f"{subject} words or scopes a question, but would run without asking; set policy to 'confirm'")
    if action.timeout_ms is not None:
        check_milliseconds(action.timeout_ms, f"{subject}: the timeout")
    for wording in (action.label, action.confirm_prompt, action.confirm_label):
        if not (wording is None or isinstance(wording, str) or callable(wording)):
            raise TypeError(f"{subject}: a label or prompt must be text or a function, not {wording!r}")
    check_function(action.preview, f"{subject}: preview")


def _object_schema(given: Mapping[str, Any] | Schema | None) -> Schema:
    if given is None:
        return compile_schema_text('{"type":"object"}')
    schema = given if isinstance(given, Schema) else compile_schema(given)
    if not schema.admits_objects:
        raise SchemaError('arguments are an object, so the schema must be one with "type": "object"')
    return schema
