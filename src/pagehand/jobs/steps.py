"""A job's steps as values. The action's schema has checked their shape, and this checks what a schema cannot.

A value may stand for a cell, as `{"column": name}`. A cell is only ever data: it never becomes a step or a part of one.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from pagehand.actions import ActionError
from pagehand.page.refusals import quoted
from pagehand.page.rules import KEYS

#: A "cell" is what a `fill` is called here once its target has a column.
Verb = Literal["open", "fill", "cell", "click", "press", "drag", "point", "expect", "call"]

#: The fields that each kind of step must have. It may have no others, except that `args` can be left out.
_NEEDS: dict[Verb, set[str]] = {
    "open": {"value"},
    "fill": {"target", "value"},
    "cell": {"target", "value"},
    "click": {"target"},
    "press": {"target", "value"},
    "drag": {"target", "to", "where"},
    "point": {"target", "value"},
    "expect": {"value"},
    "call": {"name", "args"},
}
#: These steps look at the page afterwards, and fail unless it shows what they did.
SELF_CHECKING = ("drag", "cell")


class Step(NamedTuple):
    """`target` has a control's `name`, perhaps its `role` and `row`, and the `ref` by which the model named it."""

    do: Verb
    target: dict[str, Any]
    #: For a drag, its `to` and its `where`.
    value: Any
    #: For a call, whose arguments are in `value`.
    name: str

    def for_row(self, row: Mapping[str, Any]) -> "Step":
        """The step with this row's cells in the place of their columns. A field is emptied by an empty cell."""
        value = _with_cells(self.value, row)
        target = {key: _as_text(each) for key, each in _with_cells(self.target, row).items()}
        if self.do == "drag":
            value = value | {"to": {key: _as_text(each) for key, each in value["to"].items()}}
        if self.do in ("open", "press", "point", "expect") or value is None:
            value = _as_text(value)
        return self._replace(target=target, value=value)


def read_steps(given: Sequence[Mapping[str, Any]], columns: Collection[str] | None) -> list[Step]:
    """`columns` is None for a job that runs once. Raises an ActionError that names the step which is wrong."""
    steps = []
    for number, fields in enumerate(given, 1):
        do = fields["do"]
        fields = {"args": {}, **fields} if do == "call" else fields
        step = Step(do, fields.get("target", {}), fields.get("args", fields.get("value")), fields.get("name", ""))
        if do == "fill" and "column" in step.target:
            step = step._replace(do="cell")
        if do == "drag":
            step = step._replace(value={"to": fields.get("to", {}), "where": fields.get("where")})
        if problem := _problem_with(step, fields.keys() - {"do"}, columns):
            raise ActionError(f"Step {number} ({do}) {problem}")
        steps.append(step)
    if columns is not None and steps[-1].do not in ("expect", "call", *SELF_CHECKING):
        raise ActionError(
            "With for_each, the last step must be an expect or a call, which shows that the row is done. "
            "A drag, or the fill of a cell, shows that by itself"
        )
    return steps


def column_of(value: object) -> str | None:
    """The column that a value stands for, if it is one."""
    return value["column"] if isinstance(value, dict) and value.keys() == {"column"} else None


def _problem_with(step: Step, fields: set[str], columns: Collection[str] | None) -> str | None:
    if fields != _NEEDS[step.do]:
        return f"takes exactly: {', '.join(sorted(_NEEDS[step.do]))}"
    if step.do == "cell" and step.target.keys() not in ({"row", "column"}, {"ref", "column"}):
        return "needs, for a cell, a target with its column and either its row or the row's ref"
    if step.do != "cell" and "column" in [*step.target, *(step.value["to"] if step.do == "drag" else ())]:
        return "takes no column in its target. That is for the fill of a cell"
    if step.do != "cell" and "target" in fields and ("ref" in step.target) == ("name" in step.target):
        return "needs a target with either a ref or a name"
    if step.do == "drag" and ("ref" in step.value["to"]) == ("name" in step.value["to"]):
        return "needs a `to` with either a ref or a name"
    if step.do == "press" and step.value not in KEYS:
        return f"needs one of these keys as its value: {', '.join(KEYS)}"
    if step.do in ("open", "point", "expect") and column_of(step.value) is None and not str(step.value).strip():
        return "needs a value that is not empty"
    for column in _columns_in([step.target, step.value]):
        if columns is None:
            return "names a column, and there is no for_each"
        if column not in columns:
            return f"names the column {quoted(column)}, and for_each gives only {quoted(list(columns), 600)}"
    return None


def _columns_in(value: Any) -> Iterator[Any]:
    if (column := column_of(value)) is not None:
        yield column
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _columns_in(part)


def _with_cells(value: Any, row: Mapping[str, Any]) -> Any:
    if (column := column_of(value)) is not None:
        return row[column]
    if isinstance(value, dict):
        return {key: _with_cells(part, row) for key, part in value.items()}
    return [_with_cells(part, row) for part in value] if isinstance(value, list) else value


def _as_text(value: object) -> str:
    return "" if value is None else str(value)
