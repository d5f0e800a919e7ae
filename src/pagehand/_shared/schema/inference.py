"""Derives a schema from a function's type hints, and the conversion from valid JSON back to those types."""

import dataclasses
import enum
import inspect
import types
import typing
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, Required, Union

from pagehand._shared import jsondata
from pagehand._shared.schema.compiled import compile_schema

_SCALARS: dict[Any, str] = {str: "string", int: "integer", float: "number", bool: "boolean", types.NoneType: "null"}
_NO_DEFAULT = inspect.Parameter.empty


class _Shape(NamedTuple):
    """The schema of one type, and the function that turns JSON which satisfies it into that type."""

    schema: dict[str, Any]
    convert: Callable[[Any], Any]


class _Field(NamedTuple):
    hint: Any
    required: bool
    default: Any = _NO_DEFAULT


@dataclass(frozen=True)
class Signature:
    """A function's parameters as a schema.

    `convert` turns arguments that satisfy `schema` into keyword arguments. `injected` names the parameters that the
    caller supplies itself.
    """

    schema: dict[str, Any]
    convert: Callable[[dict[str, Any]], dict[str, Any]]
    injected: tuple[str, ...]


def infer_signature(function: Callable[..., Any], injected: Collection[str] = ()) -> Signature:
    """Read a function's type hints. Raises TypeError, naming the parameter, for a hint with no JSON form."""
    parameters = inspect.signature(function).parameters
    # What a partial has bound is the host's choice, such as a user's id, and a model must not be able to replace it.
    original, bound = (function.func, function.keywords) if isinstance(function, partial) else (function, {})
    namespace = getattr(inspect.unwrap(original), "__globals__", {})
    fields = {}
    for name, parameter in parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"{name}: a model passes arguments by name, so declare each as a named parameter")
        if name in injected or name in bound:
            continue
        if parameter.annotation is parameter.empty:
            raise TypeError(f"{name}: add a type hint (typing.Any accepts any JSON)")
        # One at a time, so that an injected parameter's hint may be importable only for type checking.
        holder = types.SimpleNamespace(__annotations__={name: parameter.annotation})
        hint = typing.get_type_hints(holder, namespace, include_extras=True)[name]
        fields[name] = _Field(hint, parameter.default is parameter.empty, parameter.default)
    shape = _record(fields, dict, ())
    return Signature(shape.schema, shape.convert, tuple(name for name in parameters if name in injected))


def _same(value: Any) -> Any:
    return value


def _shape(hint: Any, enclosing: tuple[type, ...]) -> _Shape:
    hint = types.NoneType if hint is None else getattr(hint, "__value__", hint)  # `type X = ...` keeps X's meaning.
    origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if hint is Any or hint is object:
        return _Shape({}, _same)
    if origin in _SCALARS:
        return _Shape({"type": _SCALARS[origin]}, origin if origin in (int, float) else _same)
    if origin is Annotated:
        return _annotated(_shape(arguments[0], enclosing), arguments[1:])
    if origin in (Required, NotRequired):
        return _shape(arguments[0], enclosing)
    if origin is Literal:
        return _choice(arguments)
    if origin in (Union, types.UnionType):
        return _union([_shape(member, enclosing) for member in arguments])
    if origin in (list, Sequence) or (origin is tuple and arguments[1:] == (...,)):
        item, build = _shape(arguments[0] if arguments else Any, enclosing), tuple if origin is tuple else list
        return _Shape({"type": "array", "items": item.schema}, lambda values: build(map(item.convert, values)))
    if origin in (dict, Mapping) and arguments[:1] in ((), (str,)):
        item = _shape(arguments[1] if arguments else Any, enclosing)
        schema = {"type": "object", "additionalProperties": item.schema}
        return _Shape(schema, lambda values: {key: item.convert(value) for key, value in values.items()})
    if isinstance(hint, enum.EnumMeta):
        return _choice(list(hint))
    if isinstance(hint, type) and (dataclasses.is_dataclass(hint) or hasattr(hint, "__required_keys__")):
        if hint in enclosing:
            raise TypeError(f"{hint.__name__} contains itself; pass input_schema for a recursive shape")
        return _record(_fields_of(hint), hint, (*enclosing, hint))
    raise TypeError(f"{hint!r} has no JSON form; use another type, or pass input_schema")


def _annotated(shape: _Shape, notes: Sequence[object]) -> _Shape:
    """Text is the description. A dict adds schema keywords, such as bounds."""
    schema = dict(shape.schema)
    for note in notes:
        if isinstance(note, str):
            schema["description"] = note
        elif isinstance(note, Mapping):
            schema.update(note)
        else:
            # Dropping what may be a constraint would let through arguments that the author meant to refuse.
            raise TypeError(f"Annotated takes a description or a dict of schema keywords, not {note!r}")
    return _Shape(schema, shape.convert)


def _choice(options: Sequence[Any]) -> _Shape:
    values = [jsondata.to_data(option) for option in options]
    kinds = {_SCALARS.get(type(value)) for value in values}
    schema: dict[str, Any] = {"type": kinds.pop()} if len(kinds) == 1 and None not in kinds else {}
    tagged = [(value, isinstance(value, bool)) for value in values]
    return _Shape({**schema, "enum": values}, lambda value: options[tagged.index((value, isinstance(value, bool)))])


def _union(members: list[_Shape]) -> _Shape:
    checks = [(compile_schema(member.schema), member.convert) for member in members]

    def convert(value: Any) -> Any:
        return next(convert for schema, convert in checks if not schema.problems(value))(value)

    return _Shape({"anyOf": [member.schema for member in members]}, convert)


def _fields_of(record: Any) -> dict[str, _Field]:
    hints = typing.get_type_hints(record, include_extras=True)
    if not dataclasses.is_dataclass(record):
        # `__required_keys__` misses these markers when annotations are strings.
        marked: dict[Any, bool] = {Required: True, NotRequired: False}
        return {
            name: _Field(hint, marked.get(typing.get_origin(hint), name in record.__required_keys__))
            for name, hint in hints.items()
        }
    missing = dataclasses.MISSING
    return {
        field.name: _Field(
            hints[field.name],
            field.default is missing and field.default_factory is missing,
            _NO_DEFAULT if field.default is missing else field.default,
        )
        for field in dataclasses.fields(record)
        if field.init
    }


def _record(fields: dict[str, _Field], build: Callable[..., Any], enclosing: tuple[type, ...]) -> _Shape:
    properties, converters = {}, {}
    for name, field in fields.items():
        try:
            schema, converters[name] = _shape(field.hint, enclosing)
            if field.default is not _NO_DEFAULT:
                schema = {**schema, "default": jsondata.to_data(field.default)}
        except TypeError as error:
            raise TypeError(f"{name}: {error}") from None
        except jsondata.JsonError as error:
            raise TypeError(f"{name}: its default or a choice {error}") from None
        properties[name] = schema
    required = [name for name, field in fields.items() if field.required]
    return _Shape(
        {"type": "object", "properties": properties, "required": required, "additionalProperties": False},
        lambda values: build(**{name: converters[name](value) for name, value in values.items()}),
    )
