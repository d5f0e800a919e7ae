"""Reads the declared fields of a JSON object and keeps the rest, so that nothing unknown is lost."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING
from datetime import UTC, datetime
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from pagehand._shared import jsondata
from pagehand._shared.json_form import fields_by_key

T = TypeVar("T")

#: Arguments and metadata may be as deep as any JSON we accept, and sit a few levels inside a record.
RECORD_DEPTH = jsondata.MAX_DEPTH + 16

_KINDS: dict[type, str] = {str: "text", int: "an integer", bool: "true or false", list: "a list", dict: "an object"}


class Fields:
    """A JSON object whose fields are taken out one by one. Each method raises ValueError with the field's path."""

    __slots__ = ("path", "rest")

    def __init__(self, data: object, path: str) -> None:
        if not isinstance(data, dict):
            raise ValueError(f"{path} must be an object")
        self.path = path
        self.rest: dict[str, Any] = dict(data)

    def take(self, key: str, kind: type[T]) -> T:
        value: T = self.rest.pop(key, None)
        if type(value) is not kind:
            raise ValueError(f"{self.path}.{key} must be {_KINDS[kind]}")
        return value

    def optional(self, key: str, kind: type[T]) -> T | None:
        return None if self.rest.get(key) is None else self.take(key, kind)

    def refuse_unknown(self) -> None:
        if unknown := [key for key, value in self.rest.items() if value is not None]:
            raise ValueError(f"{self.path} has an unknown field, {unknown[0][:64]!r}")

    def read(self, kind: Callable[..., T], *, strictly: bool = False, **given: Any) -> T:
        """The dataclass whose `json_form` this is. Each field that is not `given` is checked against its type.

        Only a field with a fixed default may be missing, since a time or a list that we made afresh would be untrue.
        """
        fields: dict[str, Any] = fields_by_key(kind)
        for key, field in fields.items():
            if field.name in given or (self.rest.get(key) is None and field.default is not MISSING):
                continue
            json_type, convert = _reading(field.type)
            given[field.name] = convert(self.take(key, json_type)) if json_type else self.rest.pop(key, None)
        if strictly:
            self.refuse_unknown()
        elif "extra" in kind.__annotations__:
            given["extra"] = self.rest
        return kind(**given)


@cache
def _reading(hint: Any) -> tuple[type | None, Callable[[Any], Any]]:
    """The type that JSON has for a field with this hint, if it must have one, and what makes the field's value."""
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        return _reading(next(each for each in arguments if each is not NoneType))
    if origin in (list, tuple, Sequence):
        read_item = getattr(arguments[0], "from_json", lambda item: item)
        return list, lambda items: (tuple if origin is tuple else list)(map(read_item, items))
    if hasattr(origin, "from_json"):
        return dict, origin.from_json
    return {Any: None, Literal: str, Mapping: dict}.get(origin, origin), lambda value: value


def present(**fields: Any) -> dict[str, Any]:
    """A JSON object of the fields that are not None."""
    return {key: value for key, value in fields.items() if value is not None}


def write_stored(data: object) -> str:
    return jsondata.dumps(data, max_bytes=None, max_depth=RECORD_DEPTH)


def read_stored(text: str) -> Any:
    return jsondata.loads(text, max_bytes=None, max_depth=RECORD_DEPTH)


def timestamp(after_ms: float = 0) -> str:
    moment = datetime.fromtimestamp(time.time() + after_ms / 1000, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def has_passed(moment: str) -> bool:
    """A time that cannot be read has passed: a damaged approval must not last for ever."""
    try:
        return datetime.fromisoformat(moment) <= datetime.fromtimestamp(time.time(), UTC)
    except (TypeError, ValueError):
        return True
