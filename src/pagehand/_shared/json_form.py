"""The JSON form of a dataclass: its fields, under their JavaScript names. A class says `to_json = json_form`.

A field that does not count when two values are compared is no part of the form. One named `extra` holds the keys that
we do not know, so that they survive a load and a save. `Fields.read`, in the assistant's protocol, reads the form back.
"""

from collections.abc import Mapping
from dataclasses import Field, fields
from functools import cache
from typing import Any


def camel(name: str) -> str:
    """The JavaScript spelling of a Python name: `call_id` gives `callId`."""
    first, *rest = name.split("_")
    return first + "".join(map(str.capitalize, rest))


@cache
def fields_by_key(kind: Any) -> dict[str, Field[Any]]:
    return {camel(field.name): field for field in fields(kind) if field.compare and field.name != "extra"}


def json_form(self: Any) -> dict[str, Any]:
    """The same data with camelCase keys. A field whose default is None, False or () is left out until it is set."""
    form = dict(getattr(self, "extra", ()))
    for key, field in fields_by_key(self.__class__).items():
        value, default = getattr(self, field.name), field.default
        if not (value is default is None or value is default is False or (default == () and not value)):
            form[key] = json_value(value)
    return form


def full_json_form(self: Any) -> dict[str, Any]:
    """The same data with camelCase keys, and with every field, even one that is None."""
    return {key: json_value(getattr(self, field.name)) for key, field in fields_by_key(self.__class__).items()}


def json_value(value: Any) -> Any:
    if hasattr(value, "to_json"):
        return value.to_json()
    if isinstance(value, list | tuple):
        return [item.to_json() if hasattr(item, "to_json") else item for item in value]
    return dict(value) if isinstance(value, Mapping) else value
