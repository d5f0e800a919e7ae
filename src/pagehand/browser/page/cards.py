"""What the user is told of a step: its line in the transcript, and the question on its card."""

from typing import Any

from pagehand._shared import jsondata
from pagehand.actions import Change
from pagehand.browser.page.controls import Control, quoted
from pagehand.browser.page.script import dom

_VERBS = {"click": "Click", "double": "Double-click", "right": "Right-click", "hover": "Point at"}
_PRIVATE = "(private)"
_NO_UNDO = "This cannot be undone from here."


def click_label(control: Control, how: str) -> str:
    """Such as `Click "Save"`."""
    return f"{_VERBS[how]} {_name_of(control)}"


def key_label(control: Control, key: str) -> str:
    """Such as `Press Enter on "Search"`."""
    return f"Press {key} on {_name_of(control)}"


def fill_label(controls: list[Control]) -> str:
    """Such as `Fill in "Company"`."""
    return f"Fill in {_name_of(controls[0])}" if len(controls) == 1 else f"Fill in {len(controls)} fields"


def gesture_question(label: str, control: Control, submits: bool) -> str:
    """The question before a click or a key: which control, where it is, where it leads, and that there is no undo."""
    question = f"{label}{_row_of(control)}{_container_of(control)}?"
    if submits and control.form:
        elsewhere = "" if control.form.is_same_origin else f" It goes to another site: {control.form.url}"
        return f"{question} This submits the form, and cannot be undone from here.{elsewhere}"
    if control.link and not control.link.is_same_origin and not control.link.url.startswith("javascript:"):
        return f"{question} {_NO_UNDO} This leaves the site for {control.link.url}"
    return f"{question} {_NO_UNDO}"


def fill_question(controls: list[Control]) -> str:
    """The question before filling. The card lists the fields themselves."""
    containers = set(map(_container_of, controls))
    return f"{fill_label(controls)}{containers.pop() if len(containers) == 1 else ''}?"


def field_label(control: Control) -> str:
    """A field's label on a card. Every row of a table has the same labels, so the row is named too."""
    name = control.name or "Field without a label"
    return f"{name} ({control.row})" if control.row and not control.row.startswith(name) else name


def changed_fields(element: Any) -> list[Change]:
    """How the form or dialog around a control differs from how the page came, which is what a submit would save."""
    container = dom.containerOf(element)
    rows = [] if container is None else jsondata.decode(dom.changedFields(container))
    return [
        Change(row["label"], None, _PRIVATE) if "isSecret" in row else Change(row["label"], row["before"], row["after"])
        for row in rows
    ]


def _name_of(control: Control) -> str:
    if control.name:
        return quoted(control.name)
    return "an element without a name" if control.role == "generic" else f"a {control.role} without a name"


def _row_of(control: Control) -> str:
    if control.row in ("", control.dialog):
        return ""
    return f" {'in the row' if control.is_in_real_row else 'beside'} {quoted(control.row, 200)}"


def _container_of(control: Control) -> str:
    if control.dialog is not None:
        return f" in the dialog {quoted(control.dialog)}" if control.dialog else " in the dialog"
    return f" in the form {quoted(control.form.title)}" if control.form and control.form.title else ""
