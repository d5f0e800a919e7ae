"""Tool names and schemas in the subset that every provider takes.

The copy of a schema only guides the model. It may allow more than the original, which is the one to validate against.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from pagehand._shared import jsondata
from pagehand.model._digest import sha256
from pagehand.model._schema_copy import Schema, copy_schema, subschemas

__all__ = ["ToolNames", "portable_schema"]

_PORTABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
_PROPERTY_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")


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

    A property whose name Anthropic refuses, such as `tags[]`, also moves into its object's description, so the model
    still writes the real name. `strict` closes each object and moves the bounds, as strict modes require.
    """
    copy = copy_schema(schema, strict=strict)
    for node in reversed(list(subschemas(copy))):  # Inner objects first, since an outer one may quote them.
        properties = node.get("properties", {})
        if refused := {name: properties.pop(name) for name in list(properties) if not _PROPERTY_NAME.fullmatch(name)}:
            _describe_properties(node, refused, strict)
    return copy


def _describe_properties(node: Schema, properties: Schema, strict: bool) -> None:
    note = f"It also has these properties, under exactly these names: {jsondata.encode(properties)}"
    if required := [name for name in node.get("required", ()) if name in properties]:
        note += f" Of them, these are required: {jsondata.encode(required)}"
        node["required"] = [name for name in node["required"] if name not in properties]
    node["description"] = f"{node.get('description', '')} {note}".lstrip()
    if not strict:
        node.pop("additionalProperties", None)
