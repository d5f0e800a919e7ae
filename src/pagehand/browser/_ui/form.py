"""A form for the values of some calls: the answer to the model's question, or the user's edit of what a card shows.

The browser checks what it can. The gate then validates the values in full.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pagehand._shared import jsondata
from pagehand._shared.unseen import spelled_out
from pagehand.browser._ffi.values import or_none
from pagehand.browser._ui.dom import element
from pagehand.browser._ui.inputs import Input, input_for
from pagehand.browser._ui.labels import captioned
from pagehand.gate.fields import ABSENT, Field, value_at, with_values
from pagehand.gate.problems import say_broken
from pagehand.messages import in_place_of

_CONTROLS = ":is(input, select, textarea)"
#: For each fault that a browser finds in a control, the keyword that the value breaks.
_FAULTS = {"valueMissing": "required", "rangeUnderflow": "minimum", "rangeOverflow": "maximum"}
_FAULTS |= {"tooShort": "minLength", "tooLong": "maxLength"}


class Editable(NamedTuple):
    """The arguments of one call, and the fields for them."""

    args: Mapping[str, Any]
    fields: Sequence[Field]


class _Row(NamedTuple):
    call: int
    field: Field
    #: Its label, with the name of its record.
    name: str
    input: Input
    at_first: Any


class Form:
    """`node` is a `<form>` with no buttons. The fields of a record stand together under its name."""

    def __init__(self, calls: Sequence[Editable]) -> None:
        self._calls, self._rows, self.node = calls, list[_Row](), element("form", "form", novalidate="")
        sizes = Counter((number, field.get("record")) for number, call in enumerate(calls) for field in call.fields)
        groups: dict[object, Any] = {}
        for number, call in enumerate(calls):
            for field in call.fields:
                record, label = field.get("record"), field["label"]
                name, is_grouped = captioned(record, label) if record else label, record and sizes[number, record] > 1
                value = field["value"] if "value" in field else value_at(call.args, field["path"])
                made = input_for(field, label if is_grouped else name, value, is_alone=sizes.total() == 1)
                self._rows.append(_Row(number, field, name, made, made.read()))
                if is_grouped and (number, record) not in groups:
                    legend = element("legend", "record", element("bdi", "", spelled_out(record or "")))
                    groups[number, record] = element("fieldset", "form of-record", legend)
                    self.node.append(groups[number, record])
                groups.get((number, record), self.node).append(made.node)
        self._problem = element("p", "problem", id="problem", aria_live="assertive", dir="auto")
        self.node.append(self._problem)

    def read(self) -> list[dict[str, Any]] | None:
        """Each call's arguments, or None once the user has been told what is wrong.

        An untouched field keeps its exact value, even one that its control could not have taken.
        """
        changed: list[list[tuple[Any, Any]]] = [[] for _ in self._calls]
        for row in self._rows:
            value, path = row.input.read(), row.field["path"]
            is_given = value_at(self._calls[row.call].args, path) is not ABSENT
            is_untouched = jsondata.same(value, row.at_first)
            wrong = or_none(row.input.node.querySelector(f"{_CONTROLS}:invalid"))
            if wrong is not None and not (is_untouched and is_given and not wrong.validity.badInput):
                self._show(_problem_of(row, wrong), row)
                return None
            if not is_untouched or (not is_given and row.field.get("required")):
                changed[row.call].append((path, value))
        return [with_values(call.args, values) for call, values in zip(self._calls, changed, strict=True)]

    def show_problem(self, problem: str) -> None:
        """Say why the values were refused. Where that names a value by its path, the field's label takes its place."""
        named: list[_Row] = []

        def in_words(found: re.Match[str]) -> str:
            rows = [row for row in self._rows if _written(row.field["path"]) == found[1]]
            named.extend(rows if len(rows) == 1 else ())
            return f"“{rows[0].name if len(rows) == 1 else rows[0].field['label']}”" if rows else found[0]

        words = re.sub(r"(?:^|(?<=[;:] ))([\w.\[\]-]+)(?= (?:must|is|matches|breaks) )", in_words, problem)
        self._show(words, next(iter(named), None))

    def _show(self, problem: str, row: _Row | None) -> None:
        for marked in self.node.querySelectorAll("[aria-invalid]"):
            marked.removeAttribute("aria-invalid")
            marked.removeAttribute("aria-describedby")
        self._problem.textContent = spelled_out(problem)
        if row:
            control = row.input.node.querySelector(_CONTROLS)
            control.setAttribute("aria-invalid", "true")
            control.setAttribute("aria-describedby", "problem")
            row.input.node.after(self._problem)
            control.focus()
        else:
            self.node.append(self._problem)
        self._problem.scrollIntoView(False)


def _written(path: Sequence[str | int]) -> str:
    """A path as the validator writes it, such as `lines[2].count`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def _problem_of(row: _Row, control: Any) -> str:
    """A browser words the fault in its own language, which need not be the page's."""
    keyword = next((keyword for fault, keyword in _FAULTS.items() if getattr(control.validity, fault)), "")
    limit = row.field.get("schema", {}).get(keyword)
    ours = say_broken(keyword if keyword == "required" or limit is not None else "", row.name, limit)
    return in_place_of(captioned(row.name, control.validationMessage), ours)
