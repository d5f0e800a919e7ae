"""The tools of one request under names that every provider accepts, and the way back to the host's own names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pagehand._shared import jsondata
from pagehand.model._digest import sha256
from pagehand.model._schema_copy import Schema, copy_within_limits, subschemas
from pagehand.model.messages import ToolCallBlock, ToolSpec
from pagehand.model.portable import ToolNames

# Gemini's rule, which is the narrowest.
_PROPERTY_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")


class OfferedTools:
    """`specs` are the tools as the provider gets them. Calls are translated with `to_wire` and `from_wire`."""

    def __init__(self, tools: Sequence[ToolSpec]) -> None:
        self._names = ToolNames(tool.name for tool in tools)
        #: For each tool, the properties that had to be renamed: the host's name, and the provider's.
        self._renamed: dict[str, dict[str, str]] = {}
        self.specs: list[ToolSpec] = []
        for tool in tools:
            schema = copy_within_limits(tool.input_schema, strict=tool.strict)
            self._renamed[tool.name] = _rename_properties(schema)
            self.specs.append(replace(tool, name=ToolNames.to_wire(tool.name), input_schema=schema))

    def to_wire(self, call: ToolCallBlock) -> ToolCallBlock:
        """An earlier call, as the model wrote it."""
        arguments = _with_keys(call.input, self._renamed.get(call.name, {}))
        return replace(call, name=ToolNames.to_wire(call.name), input=arguments)

    def from_wire(self, call: ToolCallBlock) -> ToolCallBlock:
        """The model's call, with the host's names. A name that the model made up stays as it is."""
        name = self._names.from_wire(call.name)
        originals = {wire: original for original, wire in self._renamed.get(name, {}).items()}
        return replace(call, name=name, input=_with_keys(call.input, originals))


def _rename_properties(schema: Schema) -> dict[str, str]:
    """Rename, in place, each property whose name some provider refuses."""
    renamed: dict[str, str] = {}
    for node in subschemas(schema):
        properties = node.get("properties", {})
        refused = [name for name in properties if not _PROPERTY_NAME.fullmatch(name)]
        for name in refused:
            # The digest keeps `a-b` apart from `a.b`, and from any key that the model writes of its own accord.
            readable = re.sub(r"^(?=[0-9])|[^A-Za-z0-9_]+", "_", name).rstrip("_")
            renamed[name] = f"{readable[:54]}__{sha256(name)[:8]}"
            # The model meets the real name in results and errors, so it needs to know both.
            part = properties[name]
            part["description"] = f"{part.get('description', '')} (also called {jsondata.encode(name)})".lstrip()
        if refused:
            node["properties"] = {renamed.get(name, name): part for name, part in properties.items()}
            if "required" in node:
                node["required"] = [renamed.get(name, name) for name in node["required"]]
    return renamed


def _with_keys(value: Any, new_keys: Mapping[str, str]) -> Any:
    """Rename keys at every depth. If an object has a key under both names, neither is touched, and nothing is lost."""
    if new_keys and isinstance(value, list):
        return [_with_keys(item, new_keys) for item in value]
    if new_keys and isinstance(value, dict):
        free = {old: new for old, new in new_keys.items() if new not in value}
        return {free.get(key, key): _with_keys(item, new_keys) for key, item in value.items()}
    return value
