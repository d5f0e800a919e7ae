"""The keywords where stock jsonschema is wrong for us: Python's regex dialect, binary fractions, quadratic scans.

The commonest are here for speed. They give None for a valid value, which costs less than starting a generator.
"""

from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from math import inf
from typing import Any, Protocol

from jsonschema import ValidationError
from referencing.jsonschema import lookup_recursive_ref

from pagehand._shared.schema.patterns import matcher

Errors = Iterator[ValidationError]


class Subschema(Protocol):
    """What a keyword function may ask of the schema that it stands in. `node.Node` implements and documents it."""

    schema: Any
    resolver: Any
    dialect: Any
    references: list[str]

    def evolve(self, schema: Any) -> "Subschema": ...
    def follow(self, keyword: str) -> "Subschema": ...
    def descend(self, instance: Any, schema: Any, path: str | int | None = None) -> Errors: ...
    def is_valid(self, instance: Any) -> bool: ...
    def iter_errors(self, instance: Any, path: str | int | None = None) -> Errors: ...


#: Checks one keyword. It gets the schema's node, the keyword's value, the value to validate, and the schema.
Keyword = Callable[[Subschema, Any, Any, Any], Errors | None]

REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")


_CLASSES: dict[str, tuple[type, ...]] = {
    "array": (list,),
    "boolean": (bool,),
    "integer": (int,),
    "null": (type(None),),
    "number": (int, float),
    "object": (dict,),
    "string": (str,),
}


def is_type(instance: Any, name: str) -> bool:
    """Whether a value has that JSON type. jsonschema's own goes through a persistent map, which is slow in a page."""
    kind = type(instance)
    return kind in _CLASSES[name] or (kind is float and name == "integer" and instance.is_integer())


def _type(_node: Subschema, names: str | list[str], instance: Any, _schema: Any) -> Errors | None:
    matches = is_type(instance, names) if type(names) is str else any(is_type(instance, name) for name in names)
    return None if matches else iter([ValidationError("")])


def _properties(node: Subschema, subschemas: dict[str, Any], instance: Any, _schema: Any) -> Errors:
    if isinstance(instance, dict):
        for key, subschema in subschemas.items():
            if key in instance:
                yield from node.evolve(subschema).iter_errors(instance[key], key)


def resolve(node: Subschema, keyword: str) -> Any:
    """Look up what the node's `$ref`, or other such keyword, points to."""
    if keyword == "$recursiveRef":
        return lookup_recursive_ref(node.resolver)
    return node.resolver.lookup(node.schema[keyword])


def _following(keyword: str) -> Keyword:
    return lambda node, _value, instance, _schema: node.follow(keyword).iter_errors(instance)


def _pattern(_node: Subschema, pattern: str, instance: Any, schema: Any) -> Errors:
    # A text that is too long is refused for that, and is not searched.
    if isinstance(instance, str) and len(instance) <= schema.get("maxLength", inf) and not matcher(pattern)(instance):
        yield ValidationError("")


def _pattern_properties(node: Subschema, patterns: dict[str, Any], instance: Any, _schema: Any) -> Errors:
    if isinstance(instance, dict):
        for pattern, subschema in patterns.items():
            for key in filter(matcher(pattern), instance):
                yield from node.descend(instance[key], subschema, path=key)


def _is_declared(key: str, schema: dict[str, Any]) -> bool:
    return key in schema.get("properties", ()) or any(matcher(p)(key) for p in schema.get("patternProperties", ()))


def _additional_properties(node: Subschema, subschema: Any, instance: Any, schema: Any) -> Errors | None:
    if not isinstance(instance, dict) or instance.keys() <= schema.get("properties", {}).keys():
        return None
    others = (key for key in instance if not _is_declared(key, schema))
    return (error for key in others for error in node.descend(instance[key], subschema, path=key))


def _required(_node: Subschema, names: list[str], instance: Any, _schema: Any) -> Errors | None:
    if not isinstance(instance, dict) or all(map(instance.__contains__, names)):
        return None
    return (ValidationError("", path=[name]) for name in names if name not in instance)


def _enum(_node: Subschema, options: list[Any], instance: Any, _schema: Any) -> Errors | None:
    is_listed = instance in options if type(instance) is str else _identity(instance) in map(_identity, options)
    return None if is_listed else iter([ValidationError("")])


def _max_length(_node: Subschema, most: int, instance: Any, _schema: Any) -> Errors | None:
    return iter([ValidationError("")]) if isinstance(instance, str) and len(instance) > most else None


def _multiple_of(_node: Subschema, step: float, instance: Any, _schema: Any) -> Errors:
    # Through text, so that 19.99 is the decimal that was written and not its binary neighbour.
    if is_type(instance, "number") and Fraction(repr(instance)) % Fraction(repr(step)):
        yield ValidationError("")


def _identity(value: object) -> Hashable:
    """Equal exactly when JSON values are: 1 is 1.0, but not true."""
    if isinstance(value, dict):
        return frozenset((key, _identity(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(map(_identity, value))
    if isinstance(value, bool):
        return b"true" if value else b"false"
    return value


def _unique_items(_node: Subschema, wanted: bool, instance: Any, _schema: Any) -> Errors:
    if wanted and isinstance(instance, list) and len(set(map(_identity, instance))) < len(instance):
        yield ValidationError("")


def _applied(node: Subschema, instance: Any) -> Iterator[Subschema]:
    """This schema and every one that validates the same instance on its behalf."""
    pending, seen = [node], set()
    while pending:
        current = pending.pop()
        schema = current.schema
        if isinstance(schema, bool) or current in seen:
            continue
        seen.add(current)
        yield current
        pending += [current.follow(keyword) for keyword in current.references]
        branches = [current.evolve(branch) for name in ("allOf", "anyOf", "oneOf") for branch in schema.get(name, ())]
        pending += [branch for branch in branches if branch.is_valid(instance)]
        if "if" in schema:
            taken = ("if", "then") if current.evolve(schema["if"]).is_valid(instance) else ("else",)
            pending += [current.evolve(schema[name]) for name in taken if name in schema]
        if isinstance(instance, dict):
            pending += [current.evolve(s) for key, s in schema.get("dependentSchemas", {}).items() if key in instance]


def _unevaluated_properties(node: Subschema, subschema: Any, instance: Any, _schema: Any) -> Errors:
    if not isinstance(instance, dict):
        return
    left = list(instance)
    for applied in _applied(node, instance):
        schema = applied.schema
        if "additionalProperties" in schema or (applied is not node and "unevaluatedProperties" in schema):
            return
        left = [key for key in left if not _is_declared(key, schema)]
    for key in left:
        yield from node.descend(instance[key], subschema, path=key)


def _unevaluated_items(node: Subschema, subschema: Any, instance: Any, _schema: Any) -> Errors:
    if not isinstance(instance, list):
        return
    left = list(range(len(instance)))
    for applied in _applied(node, instance):
        schema = applied.schema
        leading, rest = schema.get("prefixItems", ()), "items"
        if isinstance(schema.get("items"), list):  # The 2019-09 spelling.
            leading, rest = schema["items"], "additionalItems"
        if rest in schema or (applied is not node and "unevaluatedItems" in schema):
            return
        left = [index for index in left if index >= len(leading)]
        if "contains" in schema and "prefixItems" in applied.dialect.keywords:
            left = [index for index in left if not applied.evolve(schema["contains"]).is_valid(instance[index])]
    for index in left:
        yield from node.descend(instance[index], subschema, path=index)


REPLACEMENTS: dict[str, Keyword] = {
    **{keyword: _following(keyword) for keyword in REFERENCES},
    "additionalProperties": _additional_properties,
    "enum": _enum,
    "maxLength": _max_length,
    "multipleOf": _multiple_of,
    "pattern": _pattern,
    "patternProperties": _pattern_properties,
    "properties": _properties,
    "required": _required,
    "type": _type,
    "unevaluatedItems": _unevaluated_items,
    "unevaluatedProperties": _unevaluated_properties,
    "uniqueItems": _unique_items,
}
