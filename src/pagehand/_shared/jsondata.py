"""All JSON from outside passes through here, and its depth is bounded before anything recurses into it.

Under Pyodide, `json.loads("[" * 8000)` overflows the browser's stack and kills the interpreter for good.
"""

import dataclasses
import datetime
import decimal
import enum
import json
import math
import re
import sys
from collections.abc import Mapping
from itertools import accumulate
from typing import Any, Literal, NoReturn

from pagehand._shared.platform import platform

MAX_BYTES = 1_000_000
MAX_DEPTH = 64
MAX_SAFE_INTEGER = 2**53 - 1

JsonFault = Literal["too-large", "too-deep", "not-json", "unsafe-integer"]

_NOT_BRACKETS = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?|[^"\[\]{}]+', re.DOTALL)
_DEPTH_CHANGE = {"[": 1, "{": 1, "]": -1, "}": -1}
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_PLAIN_FORMS: list[tuple[Any, Any]] = [
    (str, str.__str__),
    (int, int),
    (float, float),
    (Mapping, dict),
    (list | tuple, list),
]


class JsonError(ValueError):
    """The text or value is not JSON within the limits. The message reads after its subject: "is nested..."."""

    def __init__(self, fault: JsonFault, message: str) -> None:
        super().__init__(message)
        self.fault = fault


class JsonText(str):
    """Marks text as a value that is already written as JSON, so that it is passed on and not written again."""

    __slots__ = ()


def mend(text: str) -> str:
    """Make text that UTF-8 can carry: join surrogate pairs, and replace each stray half with U+FFFD."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def nests_deeper_than(text: str, depth: int) -> bool:
    """Whether JSON text has more than `depth` levels of brackets, found without parsing it."""
    if text.count("[") + text.count("{") <= depth:
        return False
    changes = map(_DEPTH_CHANGE.__getitem__, _NOT_BRACKETS.sub("", text))
    return any(map(depth.__lt__, accumulate(changes)))


def loads(
    text: str,
    *,
    max_bytes: int | None = MAX_BYTES,
    max_depth: int = MAX_DEPTH,
    safe_integers: bool = False,
    mend_surrogates: bool = True,
) -> Any:
    """Parse strict JSON. `safe_integers` refuses integers that JavaScript could round."""
    checked_size(text, max_bytes)
    if nests_deeper_than(text, max_depth):
        raise _too_deep(max_depth)
    try:
        value = (_SAFE_DECODER if safe_integers else _DECODER).decode(text)
    except JsonError:
        raise
    except ValueError as error:
        raise JsonError("not-json", f"is not valid JSON ({error})") from None
    if mend_surrogates and (
        ("\\u" in text and _ESCAPED_SURROGATE.search(text)) or (not text.isascii() and _SURROGATE.search(text))
    ):
        return to_data(value, max_bytes=None, max_depth=max_depth)
    return value


def dumps(
    value: object,
    *,
    max_bytes: int | None = MAX_BYTES,
    max_depth: int = MAX_DEPTH,
    safe_integers: bool = False,
    sort_keys: bool = False,
) -> str:
    """Write any supported Python value as compact JSON, refusing whatever JSON would lose."""
    data = to_data(value, max_bytes=max_bytes, max_depth=max_depth, safe_integers=safe_integers)
    return checked_size(encode_sorted(data) if sort_keys else encode(data), max_bytes)


def to_data(
    value: object, *, max_bytes: int | None = MAX_BYTES, max_depth: int = MAX_DEPTH, safe_integers: bool = False
) -> Any:
    """A deep copy made of dicts, lists and scalars only."""
    return _Copier(max_bytes, max_depth, safe_integers).copy(value, max_depth)


def same(left: Any, right: Any) -> bool:
    """JSON's equality, for data within the limits. Python's own takes 1 for true, at any depth."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(value, right[key]) for key, value in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


#: For data that has already passed `loads` or `to_data`, and for text that `dumps` or `encode` wrote.
encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode
encode_sorted = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False, sort_keys=True).encode
decode = json.JSONDecoder().decode


class _Copier:
    """One run of `to_data`. It tracks the path to the present value, so that a refusal can name the place."""

    def __init__(self, max_bytes: int | None, max_depth: int, safe_integers: bool) -> None:
        self.max_bytes, self.max_depth, self.safe_integers = max_bytes, max_depth, safe_integers
        # A lower bound on the size, so that a huge or much-shared structure is refused early.
        self.room = max_bytes or sys.maxsize
        self.path: list[str | int] = []

    def copy(self, value: Any, levels: int) -> Any:
        kind = type(value)
        self.room -= len(value) + 2 if kind is str else 1
        if self.room < 0:
            raise _too_large(self.max_bytes or 0)
        if kind is str:
            return mend(value)
        if value is None or kind is bool:
            return value
        if kind is int:
            return _check_integer(value) if self.safe_integers else value
        if kind is float:
            return value if math.isfinite(value) else self.refuse(f"the number {value}")
        if kind is not dict and kind is not list:
            return self.copy(self.simplify(value), levels)
        if levels == 0:
            raise _too_deep(self.max_depth)
        if kind is list:
            return [self.child(index, item, levels) for index, item in enumerate(value)]
        return {self.key(key): self.child(key, item, levels) for key, item in value.items()}

    def child(self, step: str | int, value: object, levels: int) -> Any:
        self.path.append(step)
        copied = self.copy(value, levels - 1)
        self.path.pop()
        return copied

    def key(self, key: object) -> str:
        if not isinstance(key, str):
            self.refuse(f"a key of type {type(key).__name__}")
        return mend(str.__str__(key))

    def simplify(self, value: Any) -> object:
        if adapter := platform.json_adapters.get(type(value)):
            return adapter(value)
        if isinstance(value, enum.Enum):
            return value.value
        if isinstance(value, datetime.date | datetime.time):
            return value.isoformat()
        if isinstance(value, decimal.Decimal):
            return str(value) if value.is_finite() else self.refuse(f"the number {value}")
        if type(value).__module__ == "uuid":
            return str(value)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        if hasattr(type(value), "model_dump"):
            return value.model_dump(mode="json")
        for base, plain in _PLAIN_FORMS:
            if isinstance(value, base):
                return plain(value)
        return self.refuse(f"a {type(value).__name__}")

    def refuse(self, what: str) -> NoReturn:
        place = f" at {'.'.join(map(str, self.path))[:200]}" if self.path else ""
        raise JsonError("not-json", f"holds {what}{place}, which JSON cannot carry")


def checked_size(text: str, max_bytes: int | None = MAX_BYTES) -> str:
    """Give `text` back, or raise a JsonError if it is longer than `max_bytes` in UTF-8."""
    if max_bytes is None or len(text) * 4 <= max_bytes:
        return text
    if len(text) > max_bytes or len(text.encode("utf-8", "surrogatepass")) > max_bytes:
        raise _too_large(max_bytes)
    return text


def _too_large(max_bytes: int) -> JsonError:
    return JsonError("too-large", f"is larger than the limit of {max_bytes:,} bytes of JSON")


def _too_deep(max_depth: int) -> JsonError:
    return JsonError("too-deep", f"is nested more than {max_depth} levels deep")


def _check_integer(number: int) -> int:
    if abs(number) > MAX_SAFE_INTEGER:
        shown = f"the integer {number}" if abs(number) < 10**30 else "a huge integer"
        raise JsonError("unsafe-integer", f"holds {shown}, which JavaScript could round; write it as a string")
    return number


def _parse_float(literal: str) -> float:
    number = float(literal)
    return number if math.isfinite(number) else _refuse_constant(literal[:40])


def _parse_safe_float(literal: str) -> float:
    number = _parse_float(literal)
    # "9007199254740993.0" is an integer too. An exponent marks a measurement, where rounding is expected.
    if abs(number) > MAX_SAFE_INTEGER and "e" not in literal.lower():
        _check_integer(int(literal.partition(".")[0]))
    return number


def _refuse_constant(literal: str) -> NoReturn:
    raise JsonError("not-json", f"holds {literal}, which is not a finite number")


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant, parse_float=_parse_float)
_SAFE_DECODER = json.JSONDecoder(
    parse_constant=_refuse_constant, parse_float=_parse_safe_float, parse_int=lambda text: _check_integer(int(text))
)
