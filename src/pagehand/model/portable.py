"""Tool names and schemas in the subset that every provider takes.

The copy of a schema only guides the model. It may allow more than the original, which is the one to validate against.
"""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote

from pagehand._shared import jsondata
from pagehand.model._digest import sha256

__all__ = ["ToolNames", "portable_schema"]

MAX_SUBSCHEMAS = 20_000
MAX_LEVELS = 32

_PORTABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
_KEPT = ("type", "title", "description", "enum", "default", "required")
_BOUNDS = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems"),
)
_DESCRIBED = ("pattern", "format", "uniqueItems", "minProperties", "maxProperties")
_FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")

Schema = dict[str, Any]


class ToolNames:
    """Maps tool names to portable ones and back. A name maps the same way whatever else is on offer."""

    def __init__(self, names: Iterable[str]) -> None:
        self._originals: dict[str, str] = {}
        for name in names:
            portable = self.to_wire(name)
            if portable in self._originals:
                raise ValueError(f"Two tools would both be offered as {portable!r}; rename one")
            self._originals[portable] = name

    @staticmethod
    def to_wire(name: str) -> str:
        """The name as it is if providers accept it, and otherwise a readable stem with a digest."""
        if _PORTABLE_NAME.fullmatch(name):
            return name
        readable = re.sub(r"^(?=[0-9-])|[^A-Za-z0-9_-]", "_", name)
        return f"{readable[:55]}_{sha256(name)[:8]}"

    def from_wire(self, name: str) -> str:
        """The original name. One that the model made up stays as it is."""
        return self._originals.get(name, name)


def portable_schema(schema: Mapping[str, Any], *, strict: bool = False) -> Schema:
    """A copy with references inlined, a plain object at the root, and patterns moved into descriptions.

    `strict` also closes each object and moves the bounds, as the providers' strict modes require.
    """
    root = jsondata.to_data(schema)
    copy = _Copier(root, strict).copy(root, (id(root),), MAX_LEVELS)
    if "anyOf" in copy:
        branches = copy.pop("anyOf")
        copy = _both(copy, _any_object(branches))
    copy = {**copy, "type": "object", "properties": copy.get("properties", {})}
    copy.pop("enum", None)
    return {**copy, "additionalProperties": False} if strict else copy


class _Copier:
    def __init__(self, root: Schema, strict: bool) -> None:
        self.root, self.strict = root, strict
        self.room = MAX_SUBSCHEMAS

    def copy(self, node: object, inlining: tuple[int, ...], levels: int) -> Schema:
        self.room -= 1
        if self.room < 0 or levels < 0:
            raise ValueError(
                f"With its references inlined the schema has over {MAX_SUBSCHEMAS:,} parts or {MAX_LEVELS} levels"
            )
        if not isinstance(node, dict):
            return {}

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
        if copy.get("type") == "array":
            copy.setdefault("items", {})
        if self.strict and "properties" in copy:
            copy["additionalProperties"] = False
        return copy

    def own_keywords(self, node: Schema) -> Schema:
        kept, described = (_KEPT, _BOUNDS + _DESCRIBED) if self.strict else (_KEPT + _BOUNDS, _DESCRIBED)
        copy = {key: node[key] for key in kept if key in node}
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
