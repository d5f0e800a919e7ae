"""What an action and a tool have in common, and the checks that both must pass before a model is offered them."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from pagehand._shared.schema import Schema, SchemaError, compile_schema, compile_schema_text
from pagehand.messages import in_english

#: The names that every provider accepts.
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")

Arguments = dict[str, Any]
#: Text for the user, or a function that makes it from a call's arguments.
Wording = str | Callable[[Arguments], str] | None
#: Whether a call asks the user first. A function decides for each call, and anything but "auto" from it asks.
Policy = Literal["auto", "confirm"] | Callable[[Arguments], str | Awaitable[str]]


class ActionError(Exception):
    """Raise this from `run` or `preview` to tell the model what is wrong. The host can switch on its `reason`."""

    def __init__(self, message: str, *, reason: str | None = None) -> None:
        super().__init__(in_english(message))
        #: For a user whose edit this refuses: the message as it was given, which may be in their language.
        self.for_user = message
        self.reason = reason


@dataclass(frozen=True)
class Definition:
    """Something that a model may call, with what the model and the user are told of it."""

    name: str
    description: str = ""
    input_schema: Mapping[str, Any] | None = None
    _: KW_ONLY
    label: Wording = None
    confirm_prompt: Wording = None
    confirm_label: Wording = None
    preview: Callable[..., Any] | None = None
    #: Gives a `Draft`, so that a step which must look at its target learns all that the gate needs in one look.
    prepare: Callable[..., Any] | None = None
    #: For one that reverses another: what it would find now, to compare with what the reversal expects.
    current_state: Callable[..., Any] | None = None
    #: Only an undo can run it. No model is offered it.
    reversal_only: bool = False

    @property
    def subject(self) -> str:
        """How an error names it."""
        return f"{type(self).__name__} {self.name!r}"

    def check_fields(self, *, policy_may_ask: bool, how_to_ask: str) -> None:
        """Raise an error that names the field at fault. `how_to_ask` names the setting that allows a question."""
        subject = self.subject
        check_name(self.name, subject)
        if not isinstance(self.description, str):
            raise TypeError(f"{subject}: the description must be text")
        if not isinstance(self.reversal_only, bool):
            raise TypeError(f"{subject}: whether it is only for reversals must be true or false")
        for wording in (self.label, self.confirm_prompt, self.confirm_label):
            if not (wording is None or isinstance(wording, str) or callable(wording)):
                raise TypeError(f"{subject}: a label or prompt must be text or a function, not {wording!r}")
        hooks = {"preview": self.preview, "prepare": self.prepare, "the current state": self.current_state}
        for name, hook in hooks.items():
            if hook is not None and not callable(hook):
                raise TypeError(f"{subject}: {name} must be a function")
        words_a_question = self.confirm_prompt is not None or self.confirm_label is not None
        if words_a_question and not policy_may_ask and self.prepare is None:
            raise ValueError(f"{subject} words a question, but would run without asking; {how_to_ask}")

    def compile_schema(self) -> Schema:
        """Raises ValueError if the schema is not valid, or if no call could ever satisfy it."""
        given = self.input_schema
        if given is None:
            return compile_schema_text('{"type":"object"}')
        try:
            # An action that was written in JavaScript arrives with its schema compiled.
            schema = given if isinstance(given, Schema) else compile_schema(given)
            types = schema.data.get("type", "object") if isinstance(schema.data, Mapping) else None
            if types != "object" and not (isinstance(types, list) and "object" in types):
                raise SchemaError('arguments are an object, so the schema must be one with "type": "object"')
        except SchemaError as error:
            raise ValueError(f"{self.subject} has a bad input schema: {error}") from None
        return schema


def check_name(name: object, subject: str) -> None:
    """Refuse a name that some provider would."""
    if not isinstance(name, str) or not NAME.fullmatch(name):
        raise ValueError(f"{subject} needs a name of 1 to 64 letters, digits, _ and -, starting with a letter or _")
