"""Copies a JSON Schema of any draft into the part of draft 2020-12 that every provider reads.

The copy only guides the model, so whatever it cannot express is left out or put in words. It never forbids more.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from pagehand._shared import jsondata

MAX_SUBSCHEMAS = 20_000
MAX_LEVELS = 32

Schema = dict[str, Any]


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _is_count(value: Any) -> bool:
    return _is_number(value) and value >= 0 and value == int(value)


# The keywords that are copied, each with a test of the value that draft 2020-12 gives it.
_KEPT: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(("title", "description"), lambda value: isinstance(value, str)),
    "enum": lambda value: isinstance(value, list) and bool(value),
    "default": lambda value: True,
}
_BOUNDS: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), _is_number),
    "multipleOf": lambda value: _is_number(value) and value > 0,
    **dict.fromkeys(("minLength", "maxLength", "minItems", "maxItems"), _is_count),
}
_DESCRIBED = ("pattern", "format", "uniqueItems", "minProperties", "maxProperties")
_FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")


class _TooLarge(ValueError):
    """With its references inlined, the schema passes a limit."""


def copy_schema(schema: Mapping[str, Any], *, strict: bool, depth: int | None = None) -> Schema:
    """The copy, which shares no object with the original. With `depth`, whatever lies deeper allows everything."""
    root = jsondata.to_data(schema)
    copy = _Copier(root, strict, depth).copy(root, (id(root),), MAX_LEVELS if depth is None else depth)
    if "anyOf" in copy:
        branches = copy.pop("anyOf")
        copy = _both(copy, _any_object(branches))
    copy = {**copy, "type": "object", "properties": copy.get("properties", {})}
    copy.pop("enum", None)
    for node in subschemas(copy):
        if "required" in node and "properties" in node:  # Gemini refuses to require what is not declared.
            node["required"] = [name for name in node["required"] if name in node["properties"]]
    return {**copy, "additionalProperties": False} if strict else copy


def copy_within_limits(schema: Mapping[str, Any], *, strict: bool) -> Schema:
    """As `copy_schema`, but a schema that is too large loses its inner levels, and does not fail the whole request."""
    for depth in (None, 16, 8, 4, 2, 1):
        with suppress(_TooLarge):
            return copy_schema(schema, strict=strict, depth=depth)
    return copy_schema(schema, strict=strict, depth=0)


def subschemas(copy: Schema) -> Iterator[Schema]:
    """Every schema in a copy, each before those inside it."""
    pending = [copy]
    while pending:
        node = pending.pop()
        yield node
        inner = [node.get("items"), node.get("additionalProperties"), *node.get("anyOf", ())]
        pending += [part for part in (*inner, *node.get("properties", {}).values()) if isinstance(part, dict)]


class _Copier:
    def __init__(self, root: Schema, strict: bool, depth: int | None) -> None:
        self.root, self.strict, self.depth = root, strict, depth
        self.room = MAX_SUBSCHEMAS

    def copy(self, node: object, inlining: tuple[int, ...], levels: int) -> Schema:
        if levels < 0 and self.depth is not None:
            return {}
        self.room -= 1
        if self.room < 0 or levels < 0:
            raise _TooLarge(
                f"With its references inlined the schema has over {MAX_SUBSCHEMAS:,} parts or {MAX_LEVELS} levels"
            )
        if not isinstance(node, dict):
            return {}
        node = _in_current_draft(node)

        def inner(child: object) -> Schema:
            return self.copy(child, inlining, levels - 1)

        copy = self.own_keywords(node)
        if "properties" in node:
            copy["properties"] = {name: inner(part) for name, part in node["properties"].items() if part is not False}
        # Without the patterns, this keyword would also govern the properties that they allowed.
        if "additionalProperties" in node and "patternProperties" not in node:
            others = node["additionalProperties"]
            copy["additionalProperties"] = others if isinstance(others, bool) else inner(others)
        if items := _item_schemas(node):
            copy["items"] = _either([inner(item) for item in items])
        if branches := node.get("anyOf") or node.get("oneOf"):
            copy["anyOf"] = [inner(branch) for branch in branches]
        for part in node.get("allOf", ()):
            copy = _both(copy, inner(part))
        if "$ref" in node:
            target = self.resolve(node["$ref"])
            if id(target) in inlining:
                # No provider takes recursion, so the repeat keeps only its type.
                target = {key: target[key] for key in ("type", "description") if key in target}
            copy = _both(copy, self.copy(target, (*inlining, id(target)), levels - 1))
        if "array" in copy.get("type", ()):
            copy.setdefault("items", {})
        if self.strict and "properties" in copy:
            copy["additionalProperties"] = False
        return copy

    def own_keywords(self, node: Schema) -> Schema:
        kept, described = (_KEPT, (*_BOUNDS, *_DESCRIBED)) if self.strict else (_KEPT | _BOUNDS, _DESCRIBED)
        copy: Schema = {key: node[key] for key in ("type", "required") if key in node}
        copy |= {key: node[key] for key, is_valid in kept.items() if key in node and is_valid(node[key])}
        if "const" in node:
            copy["enum"] = [node["const"]]
        if node.get("format") in _FORMATS:
            copy["format"] = node["format"]
        if notes := [f"{key}: {node[key]}" for key in described if key in node and key not in copy]:
            copy["description"] = f"{copy.get('description', '')} ({', '.join(notes)})".lstrip()
        return copy

    def resolve(self, reference: str) -> Any:
        """Follow a JSON pointer. Any other reference gives the schema that allows everything."""
        if reference != "#" and not reference.startswith("#/"):
            return {}
        node: Any = self.root
        try:
            for step in unquote(reference).split("/")[1:]:
                node = node[int(step) if isinstance(node, list) else step.replace("~1", "/").replace("~0", "~")]
        except (LookupError, TypeError, ValueError):
            return {}
        return node if isinstance(node, dict) else {}


def _item_schemas(node: Schema) -> list[Any]:
    """The schemas that some item may have. No provider takes a tuple's positions."""
    first, rest = node.get("prefixItems", []), node.get("items", True)
    if isinstance(rest, list):  # A tuple, as drafts before 2020-12 wrote it.
        first, rest = rest, node.get("additionalItems", True)
    if rest is False or (first and node.get("maxItems", math.inf) <= len(first)):
        return list(first)
    return [] if rest is True else [*first, rest]


def _either(options: list[Schema]) -> Schema:
    distinct = list({jsondata.encode_sorted(option): option for option in options}.values())
    return distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


def _both(first: Schema, second: Schema) -> Schema:
    """Where both set a keyword the first wins, which can only loosen the result."""
    merged = {**second, **first}
    if "properties" in first and "properties" in second:
        merged["properties"] = dict(first["properties"])
        for name, part in second["properties"].items():
            merged["properties"][name] = _both(first["properties"].get(name, {}), part)
    if "required" in first and "required" in second:
        merged["required"] = list(dict.fromkeys([*first["required"], *second["required"]]))
    return merged


def _any_object(branches: list[Schema]) -> Schema:
    """One object schema that offers the properties of every branch, and requires what all of them require."""
    branches = [_both(branch, _any_object(branch["anyOf"])) if "anyOf" in branch else branch for branch in branches]
    options: dict[str, list[Schema]] = {}
    for branch in branches:
        for name, part in branch.get("properties", {}).items():
            options.setdefault(name, []).append(part)
    always = set.intersection(*(set(branch.get("required", ())) for branch in branches))
    merged: Schema = {"properties": {name: _either(parts) for name, parts in options.items()}}
    return {**merged, "required": sorted(always)} if always else merged


def _in_current_draft(node: Schema) -> Schema:
    """Respell what drafts 3 and 4 wrote differently, and leave out a `type` or a list that no provider could read."""
    node = dict(node)
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if node.get(flag) is True and bound in node:
            node[flag] = node.pop(bound)
    if "divisibleBy" in node:
        node.setdefault("multipleOf", node["divisibleBy"])
    kinds = node["type"] if isinstance(node.get("type"), list) else [node.get("type")]
    if not kinds or not all(kind in _TYPES for kind in kinds):
        node.pop("type", None)
    for keyword in ("required", "allOf", "anyOf", "oneOf", "prefixItems"):
        if not isinstance(node.get(keyword, []), list):
            del node[keyword]
    # Draft 3 marks a required property in the property's own schema.
    parts = node.get("properties", {}).items()
    marked = [name for name, part in parts if isinstance(part, dict) and part.get("required") is True]
    if marked or "required" in node:
        names = [name for name in node.get("required", ()) if isinstance(name, str)]
        node["required"] = list(dict.fromkeys(names + marked))
    return node
