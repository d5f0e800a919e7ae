"""The values of a call that a user can edit, each with its label and its kind.

A `Draft` can list them. Otherwise they are read from the input schema: one for each text, number, truth value or list
of such, however deep in the arguments it lies.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NotRequired, TypedDict

from pagehand._shared import jsondata
from pagehand.messages import gettext

#: A call with more values than this cannot be edited on its card.
MOST_FIELDS = 1000
#: Stands for a value that the arguments do not have. None will not do, since it is JSON's null.
ABSENT: Any = object()

_DEEPEST_REFERENCE = 8
_WORD_BREAK = re.compile(r"[_-]+|(?<=[a-z])(?=[A-Z])")

Path = Sequence[str | int]


class Field(TypedDict):
    """One value that the user can edit."""

    #: The keys and positions that lead to it in the arguments.
    path: list[str | int]
    label: str
    #: The JSON Schema of the value. Without it, the value itself says what kind of field it gets.
    schema: NotRequired[dict[str, Any]]
    #: The name of the record that it belongs to.
    record: NotRequired[str]
    #: What the field starts with, where the arguments say it in another way. Left as it is, it changes nothing.
    value: NotRequired[Any]
    required: NotRequired[bool]


_KINDS = {"path": list, "label": str, "schema": dict, "record": str, "value": object, "required": bool}


def is_field(given: object) -> bool:
    """Whether JSON data has the shape of a Field."""
    if not (isinstance(given, dict) and given.get("path") and "label" in given and given.keys() <= _KINDS.keys()):
        return False
    is_typed = all(isinstance(value, _KINDS[key]) for key, value in given.items())
    return is_typed and all(type(step) in (str, int) for step in given["path"])


def fields_of(schema: Mapping[str, Any], args: Mapping[str, Any]) -> list[Field]:
    """A field for each value of the arguments, and for each plain one that the schema would also take."""
    fields = list(islice(_fields_in(schema, plain_schema(schema, schema, args), args, [], ""), MOST_FIELDS + 1))
    return fields if len(fields) <= MOST_FIELDS else []


def value_at(args: Any, path: Path) -> Any:
    """The value at the end of the path, or ABSENT."""
    for step in path:
        is_in_list = isinstance(args, list) and isinstance(step, int) and 0 <= step < len(args)
        if not (is_in_list or (isinstance(args, dict) and step in args)):
            return ABSENT
        args = args[step]
    return args


def with_values(args: Mapping[str, Any], values: Sequence[tuple[Path, Any]]) -> dict[str, Any]:
    """A copy of the arguments with these values in them. ABSENT takes a value out of its object."""
    copy: dict[str, Any] = jsondata.decode(jsondata.encode(args))
    for (*above, last), value in values:
        holder = value_at(copy, above)
        if isinstance(holder, dict) and value is ABSENT:
            holder.pop(last, None)
        elif isinstance(holder, dict) or value_at(holder, [last]) is not ABSENT:
            holder[last] = None if value is ABSENT else value
    return copy


def in_words(name: str) -> str:
    """`unit_price` and `unitPrice` give "Unit price". Text that is no such name stays as it is."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([_-]+[A-Za-z0-9]+)*", name):
        return name
    words = " ".join(word if word.isupper() else word.lower() for word in _WORD_BREAK.split(name))
    return words[0].upper() + words[1:]


def title_of(name: str, schema: Mapping[str, Any]) -> str:
    """What a person would call a property."""
    return title if isinstance(title := schema.get("title"), str) and title else in_words(name)


def plain_schema(root: Mapping[str, Any], schema: Any, value: Any) -> dict[str, Any]:
    """The schema of a value without its references, and with its alternatives made into one where they can be."""
    plain: dict[str, Any] = dict(schema) if isinstance(schema, Mapping) else {}
    for _ in range(_DEEPEST_REFERENCE):
        if isinstance(reference := plain.pop("$ref", None), str) and reference.startswith("#"):
            target = value_at(root, reference.split("/")[1:])
            plain = {**(target if isinstance(target, dict) else {}), **plain}
        elif parts := plain.pop("allOf", None):
            plain = {key: each for part in [*parts, plain] if isinstance(part, dict) for key, each in part.items()}
        elif (branches := plain.get("anyOf") or plain.get("oneOf")) and not choices_of(plain):
            branches = [each for each in branches if isinstance(each, dict)]
            plain = _merged(branches, value) | {key: each for key, each in plain.items() if key[-2:] != "Of"}
    if isinstance(plain.get("items"), dict) and "$ref" in plain["items"] and not _holds_records(value):
        plain["items"] = plain_schema(root, {"$ref": plain["items"]["$ref"]}, [{}])
    return plain


def types_of(schema: Mapping[str, Any]) -> list[str]:
    kind = schema.get("type") or []
    return [kind] if isinstance(kind, str) else list(kind)


def choices_of(schema: Mapping[str, Any]) -> list[tuple[Any, Any]]:
    """Each value that the schema lists, with its title if it has one, and otherwise with itself."""
    if isinstance(schema.get("enum"), list):
        return [(value, value) for value in schema["enum"]]
    branches = schema.get("oneOf") or schema.get("anyOf") or ()
    if not all(isinstance(branch, dict) and "const" in branch for branch in branches):
        return []
    return [(branch["const"], branch.get("title", branch["const"])) for branch in branches]


def type_of(value: Any) -> str | None:
    """The JSON type of a value, or None for ABSENT."""
    kinds = {str: "string", bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}
    return "null" if value is None else kinds.get(type(value))


def _merged(branches: list[dict[str, Any]], value: Any) -> dict[str, Any]:
    """The alternative that the value is of, which also takes the plain types of the others."""
    own = [
        each for each in branches if type_of(value) in [kind.replace("integer", "number") for kind in types_of(each)]
    ]
    others = [each for each in branches if types_of(each) != ["null"]]
    chosen = next(iter((value is not None and own) or others), {})
    plain = [kind for each in branches for kind in types_of(each) if kind not in ("array", "object")]
    return chosen | {"type": list(dict.fromkeys([*types_of(chosen), *plain]))} if "type" in chosen else chosen


def _holds_records(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict | list) for item in value)


def _fields_in(
    root: Mapping[str, Any], schema: Mapping[str, Any], holder: Any, path: list[str | int], record: str
) -> Iterator[Field]:
    """Those of an object, or of a list whose items hold more than a value."""
    places: list[tuple[str | int, Any]]
    if isinstance(holder, list):
        places = [(position, schema.get("items")) for position in range(len(holder))]
    else:
        listed = schema.get("properties") or {}
        places = [(key, listed.get(key, schema.get("additionalProperties"))) for key in {**listed, **holder}]
    for key, given in places:
        value = value_at(holder, [key])
        own = plain_schema(root, given, value)
        # Translators: The name of a list and a place in it, as in "Lines, no. 2".
        label = (
            title_of(key, own) if isinstance(key, str) else gettext("{name}, no. {number}", name=record, number=key + 1)
        )
        if isinstance(value, dict) or _holds_records(value):
            name = f"{record} › {label}" if record and isinstance(key, str) else label
            yield from _fields_in(root, own, value, [*path, key], name)
        elif "const" not in own and not own.get("readOnly") and _is_plain(own):
            field = Field(path=[*path, key], label=label, schema=own)
            if record and isinstance(key, str):
                field["record"] = record
            if isinstance(key, int) or key in (schema.get("required") or ()):
                field["required"] = True
            yield field


def _is_plain(schema: Mapping[str, Any]) -> bool:
    """An object that the call does not have, or an empty list of such, gets no field."""
    items = schema.get("items")
    return "object" not in [*types_of(schema), *types_of(items if isinstance(items, dict) else {})]
