"""The body of a question, the same in the confirm dialog and on the panel's cards. Nothing shown is cut short."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from pagehand._shared.unseen import spelled_out
from pagehand.actions import Change
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.changes import draw_changes
from pagehand.browser._ui.dom import element
from pagehand.browser._ui.form import Editable
from pagehand.browser._ui.records import Records
from pagehand.browser._ui.values import Values
from pagehand.gate.fields import Field, fields_of, in_words
from pagehand.messages import N_

LABELS = {
    "title": N_("The assistant is asking"),
    "approve": N_("Allow"),
    "decline": N_("Don't allow"),
    "turn": N_("This also allows the same action for the rest of this request."),
    "final": N_("This cannot be undone from here."),
    "details": N_("Details"),
    # Translators: A value as it is now, in the list of what a step would change.
    "before": N_("Before"),
    "after": N_("After"),
    "empty": N_("empty"),
    "unchanged": N_("no change"),
    "edit": N_("Edit"),
    "review": N_("Review the change"),
    "back": N_("Back"),
}


class Asked(Protocol):
    """What a runtime's `ConfirmRequest` and a controller's `Question` have in common."""

    @property
    def args(self) -> Any: ...
    @property
    def prompt(self) -> str: ...
    @property
    def scope(self) -> str: ...
    @property
    def undoable(self) -> bool | None: ...
    @property
    def steps(self) -> list[str] | None: ...
    @property
    def table(self) -> dict[str, Any] | None: ...
    @property
    def schema(self) -> dict[str, Any] | None: ...
    @property
    def fields(self) -> list[Field] | None: ...


def question_body(
    owner: Owner,
    labels: Mapping[str, str],
    name: str,
    asked: Asked,
    preview: Sequence[Change] | None,
    records: Records | None = None,
    later_args: Sequence[Any] = (),
) -> list[Any]:
    """The nodes that put a question: the prompt, what would change, the arguments, and what a yes means.

    `records` takes the place of the plain table, for one whose rows can be left out. `later_args` are the arguments
    of the other calls that the question covers.
    """
    values = Values(owner, labels)
    prompt = in_words(name) if asked.prompt == name else spelled_out(asked.prompt)
    nodes = [element("p", "prompt", prompt, id="prompt", dir="auto", part="prompt")]
    if preview:
        nodes.append(draw_changes(owner, labels, preview))
    if asked.steps:
        steps = (element("li", "", element("bdi", "value", spelled_out(step))) for step in asked.steps)
        nodes.append(element("ol", "job-steps", *steps, part="job-steps"))
    if asked.undoable is False:
        nodes.append(element("p", "scope", element("bdi", "", labels["final"])))
    if asked.table:
        nodes.append((records or Records(owner, asked.table, values.draw)).node)
    # Without a preview, the arguments are the only account of what will happen.
    is_told = preview or asked.table or asked.steps
    if asked.args and (asked.fields is None or (asked.fields and not is_told)):
        arguments = Values(owner, labels, asked.schema).draw_each([asked.args, *later_args])
        summary = element("summary", "", labels["details"])
        nodes.append(element("details", "arguments", summary, arguments, open=None if is_told else ""))
    if asked.scope == "turn":
        nodes.append(element("p", "scope", element("bdi", "", labels["turn"])))
    return nodes


def editable(schema: Mapping[str, Any] | None, args: Any, fields: list[Field] | None) -> Editable:
    """A call with the fields that its `prepare` has listed, or else with those of its schema."""
    if not isinstance(args, dict):
        return Editable({}, [])
    return Editable(args, fields_of(schema or {}, args) if fields is None else fields)
