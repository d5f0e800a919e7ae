"""Anthropic's limits for the schemas that it enforces. It counts them over a whole request."""

from collections.abc import Iterable, Mapping

_MAX_UNIONS = 16
_MAX_OPTIONAL = 24
_MAX_NODES = 20_000


def exceeded_limit(schemas: Iterable[object]) -> str | None:
    """Name the first limit that the schemas exceed together, or give None if Anthropic can enforce them."""
    pending, nodes, unions, optional = list(schemas), 0, 0, 0
    while pending:
        node = pending.pop()
        if not isinstance(node, Mapping):
            continue
        nodes += 1
        unions += "anyOf" in node or len(_children(node.get("type"))) > 1
        if isinstance(properties := node.get("properties"), Mapping):
            required = {name for name in _children(node.get("required")) if isinstance(name, str)}
            optional += len(properties.keys() - required)
        for count, limit, things in (
            (nodes, _MAX_NODES, "parts"),
            (unions, _MAX_UNIONS, "unions"),
            (optional, _MAX_OPTIONAL, "optional properties"),
        ):
            if count > limit:
                return f"Anthropic cannot enforce a schema with more than {limit:,} {things}"
        pending.append(node.get("items"))
        for keyword in ("properties", "anyOf", "allOf", "oneOf", "$defs", "definitions"):
            pending += _children(node.get(keyword))
    return None


def _children(value: object) -> list[object]:
    if isinstance(value, Mapping):
        return list(value.values())
    return list(value) if isinstance(value, list | tuple) else []
