"""What a confirm handler is given when a call needs the user's yes."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pagehand._shared.abort import AbortSignal
from pagehand.actions.watching.observers import CallEvent
from pagehand.gate.fields import Field
from pagehand.gate.plan import Change

#: Takes the user's own arguments for a call. Gives why they are refused, if they are.
Edit = Callable[[Mapping[str, Any]], Awaitable[str | None]]


@dataclass(slots=True)
class ConfirmRequest(CallEvent):
    """A question for the user. With scope `turn`, a yes also covers the action for the rest of the turn.

    `signal` aborts once the answer no longer matters, and the handler should then take its question down.
    """

    prompt: str
    action_label: str | None
    scope: Literal["call", "turn"]
    preview: list[Change] | None
    signal: AbortSignal
    #: False if the step cannot be undone.
    undoable: bool | None = None
    #: Whether the action is running already, and asks this through `ctx.ask`.
    running: bool = False
    #: A job's steps in plain words, and the `{columns, rows}` of a job or of a call that changes many records.
    steps: list[str] | None = None
    table: dict[str, Any] | None = None
    #: The step's line in the transcript.
    label: str | None = None
    #: The action's input schema, and the values that can be edited if its `prepare` has listed those.
    schema: dict[str, Any] | None = None
    fields: list[Field] | None = None
    #: If it takes the arguments, this question is withdrawn, and the handler is asked about those in its place.
    edit: Edit | None = None

    def _details(self) -> dict[str, Any]:
        rows = None if self.preview is None else [row.to_json() for row in self.preview]
        optional: dict[str, Any] = {"actionLabel": self.action_label, "preview": rows, "undoable": self.undoable}
        optional |= {"steps": self.steps, "table": self.table, "schema": self.schema, "fields": self.fields}
        optional["label"] = self.label
        question = {"prompt": self.prompt, "scope": self.scope} | ({"running": True} if self.running else {})
        return question | {key: value for key, value in optional.items() if value is not None}


#: Asks the user. Only a literal True approves.
Confirm = Callable[[ConfirmRequest], bool | Awaitable[bool]]
