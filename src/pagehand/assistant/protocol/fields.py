"""Reads the declared fields of a JSON object and keeps the rest, so that nothing unknown is lost."""

import time
from datetime import UTC, datetime
from typing import Any, TypeVar

from pagehand._shared import jsondata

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
