"""A form for the properties of a JSON Schema: the answer to the model's question, or a call's edited arguments.

The browser checks what it can in the user's own language. The controller then validates the values in full.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pagehand._shared import jsondata
from pagehand.browser._ui.dom import element
from pagehand.browser._ui.question import pretty
from pagehand.messages import gettext

#: What a field that was left empty gives. None will not do, since it is JSON's null.
_EMPTY = object()
_INPUT_TYPES = {"date": "date", "email": "email", "uri": "url"}


class _Field(NamedTuple):
    node: Any
    read: Callable[[], Any]


class Form:
    """`node` is a `<form>` with no buttons. `only_title` names the field of a form that has just one, with no title."""

    def __init__(self, schema: Mapping[str, Any], values: Mapping[str, Any], only_title: str | None = None) -> None:
        described, self._required = schema.get("properties") or {}, schema.get("required") or ()
        self._values, self._fields = values, {}
        for name in dict.fromkeys([*described, *values]):
            field = described[name] if isinstance(described.get(name), dict) else {}
            title = field.get("title") or (len(described) == 1 and only_title) or name.replace("_", " ").capitalize()
            self._fields[name] = _field(name, str(title), field, values.get(name, _EMPTY), name in self._required)
        self._at_first = {name: field.read() for name, field in self._fields.items()}
        self._problem = element("p", "problem", aria_live="assertive", dir="auto")
        self.node = element("form", "form", *(field.node for field in self._fields.values()), self._problem)

    def read(self) -> dict[str, Any] | None:
        """The values, or None once the user has been told what is wrong. An untouched field keeps its exact value."""
        if not self.node.reportValidity():
            return None
        values = {}
        for name, field in self._fields.items():
            try:
                value = field.read()
            except jsondata.JsonError:
                self.show_problem(gettext("“{name}” cannot be read as JSON. Check its quotes and brackets.", name=name))
                return None
            if value == self._at_first[name] and (name in self._values or name not in self._required):
                value = self._values.get(name, _EMPTY)
            if value is not _EMPTY:
                values[name] = value
        return values

    def show_problem(self, problem: str) -> None:
        """Say why the values were refused."""
        self._problem.textContent = problem
        self._problem.scrollIntoView(False)


def _field(name: str, title: str, schema: Mapping[str, Any], value: Any, is_required: bool) -> _Field:
    kind, items = schema.get("type"), schema.get("items")
    words = [element("bdi", "", title)]
    if isinstance(schema.get("description"), str):
        words.append(element("small", "", schema["description"], dir="auto"))
    if isinstance(schema.get("enum"), list):
        node, chosen = _choices("radio", name, words, schema["enum"], [value], is_required)
        return _Field(node, lambda: next(iter(chosen()), _EMPTY))
    if kind == "array" and isinstance(items, dict) and isinstance(items.get("enum"), list):
        return _choices("checkbox", name, words, items["enum"], value if isinstance(value, list) else [], False)
    if kind == "boolean":
        box = element("input", type="checkbox", checked="" if value is True else None)
        return _Field(element("label", "choice", box, element("span", "form-field", *words)), lambda: box.checked)
    control, read = _typed_control(schema, value)
    control.required = is_required and value != ""
    return _Field(element("label", "form-field", *words, control), read)


def _choices(kind: str, name: str, words: list[Any], options: list[Any], chosen: list[Any], required: bool) -> _Field:
    boxes = [element("input", type=kind, name=f"choice-{name}", required="" if required else None) for _ in options]
    group = element("fieldset", "", element("legend", "form-field", *words))
    for box, option in zip(boxes, options, strict=True):
        box.checked = option in chosen
        group.append(element("label", "choice", box, element("bdi", "", _as_text(option))))
    return _Field(group, lambda: [option for box, option in zip(boxes, options, strict=True) if box.checked])


def _typed_control(schema: Mapping[str, Any], value: Any) -> _Field:
    kind = schema.get("type") or ("string" if isinstance(value, str) else None)
    is_given = value is not _EMPTY
    if kind in ("number", "integer"):
        limits = {name[:3]: str(schema[name]) for name in ("minimum", "maximum") if name in schema}
        control = element("input", type="number", step="any", **limits)
        control.value = _as_text(value) if is_given else ""
        return _Field(control, lambda: _number(control.valueAsNumber) if control.value else _EMPTY)
    if kind == "string" and (isinstance(value, str) or not is_given):
        # A typed input would drop a value that it finds malformed, so only an empty field gets one.
        input_type = None if is_given else _INPUT_TYPES.get(str(schema.get("format")))
        is_long = is_given and (len(value) > 40 or "\n" in value)
        control = element("textarea" if is_long else "input", type=input_type, dir="auto", autocomplete="off")
        control.value = value if is_given else ""
        return _Field(control, lambda: control.value or ("" if is_given else _EMPTY))
    control = element("textarea", "json", dir="ltr", spellcheck="false")
    control.value = pretty(value) if is_given else ""
    return _Field(control, lambda: jsondata.loads(control.value) if control.value.strip() else _EMPTY)


def _number(value: float) -> float:
    return int(value) if value == int(value) else value


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else pretty(value)
