"""JSON Patch (RFC 6902), in which an agent sends changes to the state that it expects back."""

import re
from typing import Any

from pagehand._shared import jsondata
from pagehand.assistant.protocol.fields import Fields

_INDEX = re.compile(r"0|[1-9][0-9]{0,8}")


def patched(document: Any, operations: list[Any]) -> Any:
    """A changed copy, within the usual limits on JSON. Raises ValueError if any operation does not apply."""
    root = {"": jsondata.to_data(document)}
    for operation in operations:
        fields = Fields(operation, "delta")
        kind, path = fields.take("op", str), fields.take("path", str)
        try:
            _apply(root, kind, path, fields)
        except (LookupError, TypeError):
            raise ValueError(f"a delta's {kind[:20]!r} at {path[:100]!r} does not apply to the state") from None
        if kind == "copy":
            root[""] = jsondata.to_data(root[""])  # Each copy can double the size.
    return jsondata.to_data(root.get(""))


def _apply(root: dict[str, Any], kind: str, path: str, fields: Fields) -> None:
    if kind in ("move", "copy"):
        holder, key = _locate(root, fields.take("from", str))
        value = holder.pop(key) if kind == "move" else jsondata.to_data(holder[key])
    else:
        value = None if kind == "remove" else fields.rest["value"]
    holder, key = _locate(root, path)
    if kind == "remove":
        del holder[key]
    elif kind == "test":
        if not jsondata.same(holder[key], value):
            raise LookupError
    elif kind == "replace":
        _, holder[key] = holder[key], value
    elif kind not in ("add", "move", "copy") or (isinstance(holder, list) and key > len(holder)):
        raise LookupError
    elif isinstance(holder, list):
        holder.insert(key, value)
    else:
        holder[key] = value


def _locate(root: dict[str, Any], pointer: str) -> tuple[Any, Any]:
    holder: Any = root
    key, *steps = pointer.split("/")
    place: Any = key
    if key:
        raise LookupError
    for step in steps:
        holder = holder[place]
        if isinstance(holder, dict):
            place = step.replace("~1", "/").replace("~0", "~")
        elif isinstance(holder, list) and (step == "-" or _INDEX.fullmatch(step)):
            place = len(holder) if step == "-" else int(step)
        else:
            raise LookupError
    return holder, place
