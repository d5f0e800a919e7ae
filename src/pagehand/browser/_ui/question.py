"""The body of a question, the same in the confirm dialog and on the panel's cards. Nothing shown is cut short."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from pagehand._shared.unseen import spelled_out
from pagehand.actions import Change
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import button, element, on_single_press
from pagehand.browser._ui.labels import captioned
from pagehand.browser._ui.records import Records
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
}


def pretty(value: Any) -> str:
    """JSON data as indented text."""
    return json.dumps(value, ensure_ascii=False, indent=2)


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


def records_of(
    owner: Owner, labels: Mapping[str, str], asked: Asked, on_choice: Callable[[], object] | None = None
) -> Records | None:
    """The question's table, if it has one."""
    return Records(owner, asked.table, lambda cell: _value(cell, labels), on_choice) if asked.table else None


def question_body(
    labels: Mapping[str, str], name: str, asked: Asked, preview: Sequence[Change] | None, records: Records | None
) -> list[Any]:
    """The nodes that put a question: the prompt, what would change, the arguments, and what a yes means."""
    arguments = element("pre", "", f"{name} {spelled_out(pretty(asked.args), is_value=True)}", tabindex="0", dir="ltr")
    # Without a preview, the arguments are the only account of what will happen.
    is_open = "" if asked.args and not (preview or records or asked.steps) else None
    nodes = [element("p", "prompt", spelled_out(asked.prompt), id="prompt", dir="auto", part="prompt")]
    if preview:
        nodes.append(element("dl", "changes", *(_change(row, labels) for row in preview), part="preview"))
    if asked.steps:
        steps = (element("li", "", element("bdi", "value", spelled_out(step))) for step in asked.steps)
        nodes.append(element("ol", "job-steps", *steps, part="job-steps"))
    if asked.undoable is False:
        nodes.append(element("p", "scope", element("bdi", "", labels["final"])))
    if records:
        nodes.append(records.node)
    nodes.append(element("details", "", element("summary", "", labels["details"]), arguments, open=is_open))
    if asked.scope == "turn":
        nodes.append(element("p", "scope", element("bdi", "", labels["turn"])))
    return nodes


def answer_buttons(
    owner: Owner, labels: Mapping[str, str], action_label: str | None, answer: Callable[[bool], object]
) -> Any:
    """The row of two buttons. It calls `answer` with True or False."""
    decline = button("secondary", labels["decline"], part="decline")
    approve = button("primary", action_label or labels["approve"], part="approve")
    on_single_press(owner, decline, lambda: answer(False))
    on_single_press(owner, approve, lambda: answer(True))
    return element("div", "answers", decline, approve)


def _change(row: Change, labels: Mapping[str, str]) -> Any:
    label = element("dt", "", element("bdi", "", spelled_out(row.label)))
    if pretty(row.before) == pretty(row.after):
        same = element("dd", "same", _value(row.after, labels), element("span", "nothing", labels["unchanged"]))
        return element("div", "change", label, same)
    sides = [
        element("dd", side, element("span", "unseen", captioned(labels[side])), _value(value, labels))
        for side, value in (("before", row.before), ("after", row.after))
    ]
    return element("div", "change", label, *sides)


def _value(value: Any, labels: Mapping[str, str]) -> Any:
    if value is None or value == "":
        return element("span", "nothing", labels["empty"])
    return element("bdi", "value", spelled_out(value if isinstance(value, str) else pretty(value), is_value=True))
