"""The control for one value, of the kind that its schema or the value itself calls for."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pagehand._shared import jsondata
from pagehand._shared.ids import new_id
from pagehand._shared.unseen import spelled_out
from pagehand.browser._ui.dom import element
from pagehand.browser._ui.values import as_words
from pagehand.gate.fields import ABSENT, Field, choices_of, type_of, types_of
from pagehand.messages import gettext

_MOST_RADIO_BUTTONS, _LONGEST_LINE = 3, 40
_INPUT_TYPES = {"date": "date", "time": "time", "date-time": "datetime-local", "month": "month"}
_INPUT_TYPES |= {"email": "email", "uri": "url"}
_LIMITS = {"minimum": "min", "maximum": "max", "minLength": "minlength", "maxLength": "maxlength"}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")
_ZONE = re.compile(r"(?<=:\d\d)(\.\d+)?(Z|[+-]\d\d:\d\d)$")


class Input(NamedTuple):
    """`read` gives ABSENT for a value that is to be left out."""

    node: Any
    read: Callable[[], Any]


def input_for(field: Field, label: str, value: Any, *, is_alone: bool) -> Input:
    """A choice that `is_alone` on its form has all of its options in view."""
    schema = field.get("schema", {})
    types = types_of(schema) or [type_of(value) or "string"]
    words = [element("bdi", "", spelled_out(label))]
    if isinstance(schema.get("description"), str):
        words.append(element("small", "", schema["description"], dir="auto"))
    items = schema["items"] if isinstance(schema.get("items"), dict) else {}
    is_list = isinstance(value, list) or (types[0] == "array" and value in (ABSENT, None))
    is_required = field.get("required", False)
    if choices := choices_of(schema):
        if len(choices) > _MOST_RADIO_BUTTONS and not is_alone:
            return _select(words, choices, value, is_required)
        node, chosen = _boxes("radio", words, choices, [value], is_required)
        return Input(node, lambda: next(iter(chosen()), ABSENT))
    if is_list and (choices := choices_of(items)):
        return _boxes("checkbox", words, choices, value if isinstance(value, list) else [], False)
    if is_list:
        return _lines(words, items, value if isinstance(value, list) else [])
    if isinstance(value, bool) or (types[0] == "boolean" and value in (ABSENT, None)):
        box = element("input", type="checkbox", checked="" if value is True else None)
        return Input(element("label", "choice", box, element("span", "form-field", *words)), lambda: box.checked)
    return _entry(words, schema, types, value, is_required)


def _boxes(kind: str, words: list[Any], choices: list[tuple[Any, Any]], chosen: list[Any], required: bool) -> Input:
    name, group, boxes = new_id(), element("div", "choices"), []
    for choice, title in choices:
        box = element("input", type=kind, name=name, required="" if required else None)
        box.checked = any(jsondata.same(choice, each) for each in chosen)
        group.append(element("label", "choice", box, element("bdi", "", _option_words(title))))
        boxes.append((box, choice))
    node = element("fieldset", "", element("legend", "form-field", *words), group)
    return Input(node, lambda: [choice for box, choice in boxes if box.checked])


def _select(words: list[Any], choices: list[tuple[Any, Any]], value: Any, required: bool) -> Input:
    place = next((place for place, (choice, _) in enumerate(choices) if jsondata.same(choice, value)), None)
    control = element("select", required="" if required else None)
    if place is None or not required:
        control.append(element("option", value=""))
    control.append(*(element("option", "", _option_words(each[1]), value=str(at)) for at, each in enumerate(choices)))
    control.value = "" if place is None else str(place)
    return Input(_labelled(words, control), lambda: choices[int(control.value)][0] if control.value else ABSENT)


def _lines(words: list[Any], schema: Mapping[str, Any], items: list[Any]) -> Input:
    types, known = types_of(schema) or list(filter(None, map(type_of, items))) or ["string"], {}
    for item in items:
        known[as_words(item)] = item
    control = element("textarea", dir="auto", rows=str(min(len(items) + 1, 6)))
    control.value = "\n".join(map(as_words, items))

    def read() -> list[Any]:
        lines = filter(str.strip, control.value.split("\n"))
        return [known[line] if line in known else _typed(line, "string" not in types) for line in lines]

    return Input(_labelled([*words, element("small", "", gettext("One on each line"))], control), read)


def _entry(words: list[Any], schema: Mapping[str, Any], types: list[str], value: Any, required: bool) -> Input:
    text, had_text = "" if value is ABSENT else as_words(value), isinstance(value, str)
    takes_number = "number" in types or "integer" in types
    # A schema says that a number may be left empty by also taking a text of no characters.
    is_number = takes_number and ("string" not in types or schema.get("maxLength") == 0)
    kind = "number" if is_number else _INPUT_TYPES.get(str(schema.get("format")))
    zone = found[2] if kind == "datetime-local" and (found := _ZONE.search(text)) else ""
    control = element("input", type=kind, dir="auto", autocomplete="off")
    control.value = _ZONE.sub("", text) if zone else text
    if kind is None or (text and not control.value):  # A typed input drops a value that it finds malformed.
        is_long = len(text) > _LONGEST_LINE or "\n" in text or schema.get("format") == "multiline"
        kind, zone, control = None, "", element("textarea" if is_long else "input", dir="auto", autocomplete="off")
        control.value = text
    elif is_number:
        control.step = "any" if "number" in types else "1"
    elif text.count(":") > 1 + bool(zone.count(":")):
        control.step = "any"
    for key, attribute in _LIMITS.items():
        if key in schema and is_number != key.endswith("Length"):
            control.setAttribute(attribute, str(schema[key]))
    if "null" in types and not (had_text and kind is None):
        empty = None
    else:
        may_be_blank = "string" in types and value is not ABSENT and (required or kind is None)
        empty = "" if may_be_blank else ABSENT
    control.required = required and empty is ABSENT

    def read() -> Any:
        if not control.value:
            return empty
        if kind == "number":
            return int(number) if (number := control.valueAsNumber) == int(number) else number
        if zone:
            return f"{control.value}{':00' * (control.value.count(':') == 1)}{zone}"
        return _typed(control.value, takes_number and not had_text)

    return Input(_labelled([*words, element("small", "", f"UTC{zone.strip('Z')}") if zone else None], control), read)


def _typed(text: str, prefers_number: bool) -> Any:
    return jsondata.decode(text.strip()) if prefers_number and _NUMBER.fullmatch(text.strip()) else text


def _labelled(words: list[Any], control: Any) -> Any:
    return element("label", "form-field", *words, control)


def _option_words(title: Any) -> str:
    return spelled_out(as_words(title)) or gettext("None")
