"""The checks that an action and a server's tool share, since a model sees the two as one kind of thing."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Protocol

#: The names that every provider accepts.
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")

Arguments = dict[str, Any]
#: Text for the user, or a function that makes it from a call's arguments.
Wording = str | Callable[[Arguments], str] | None


class Definition(Protocol):
    """The fields that `Action` and `Tool` have in common."""

    @property
    def description(self) -> str: ...
    @property
    def label(self) -> Wording: ...
    @property
    def confirm_prompt(self) -> Wording: ...
    @property
    def confirm_label(self) -> Wording: ...
    @property
    def preview(self) -> Callable[..., Any] | None: ...
    @property
    def current_state(self) -> Callable[..., Any] | None: ...
    @property
    def reversal_only(self) -> bool: ...


def check_name(name: object, subject: str) -> None:
    """Refuse a name that some provider would."""
    if not isinstance(name, str) or not NAME.fullmatch(name):
        raise ValueError(f"{subject} needs a name of 1 to 64 letters, digits, _ and -, starting with a letter or _")


def check_reversal_fields(definition: Definition, subject: str) -> None:
    """Refuse a value that could leave a reversal unchecked, or open to the model."""
    if not isinstance(definition.reversal_only, bool):
        raise TypeError(f"{subject}: whether it is only for reversals must be true or false")
    if definition.current_state is not None and not callable(definition.current_state):
        raise TypeError(f"{subject}: the current state must be a function")


def mistakes_in(definition: Definition, subject: str, *, may_ask: bool, how_to_ask: str) -> Iterator[Exception]:
    """Yield an error for each mistake, and leave it to the caller to raise it or to warn.

    `may_ask` says whether a call can ever lead to a question, and `how_to_ask` names the setting that would allow it.
    """
    if not isinstance(definition.description, str):
        yield TypeError(f"{subject}: the description must be text")
    if not may_ask and (definition.confirm_prompt is not None or definition.confirm_label is not None):
        yield ValueError(f"{subject} words a question, but would run without asking; {how_to_ask}")
    for wording in (definition.label, definition.confirm_prompt, definition.confirm_label):
        if not (wording is None or isinstance(wording, str) or callable(wording)):
            yield TypeError(f"{subject}: a label or prompt must be text or a function, not {wording!r}")
    if definition.preview is not None and not callable(definition.preview):
        yield TypeError(f"{subject}: preview must be a function")


def mistakes_in_schema(schema: object, subject: str) -> Iterator[Exception]:
    """Yield an error if no call could ever satisfy the schema, whose own form is checked when it is compiled."""
    types = schema.get("type", "object") if isinstance(schema, Mapping) else None
    if types != "object" and not (isinstance(types, list | tuple) and "object" in types):
        cure = 'arguments are an object, so the schema must be one with "type": "object"'
        yield ValueError(f"{subject} has a bad input schema: {cure}")
