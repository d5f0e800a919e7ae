"""For hosts with a model loop of their own: a manifest and a response, in the shapes that a provider's API takes."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args

from pagehand._shared import jsondata
from pagehand.actions import ActionResponse
from pagehand.gate.definition import NAME
from pagehand.model.portable import portable_schema

__all__ = ["Provider", "to_provider_result", "to_provider_tools"]

Provider = Literal["openai-chat", "openai-responses", "anthropic"]

# A schema or a result may be as deep as any JSON we accept, and sits inside a wrapper here.
_DEPTH = jsondata.MAX_DEPTH + 2
MAX_BYTES = 4_000_000


def to_provider_tools(provider: Provider, manifest: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The request's `tools`. Each schema is a portable copy; the runtime still validates against the original."""
    _check_provider(provider)
    declarations = _as_data(manifest, "The manifest")
    if not isinstance(declarations, list):
        raise TypeError("The manifest must be a list, as runtime.manifest() gives")
    tools: dict[str, dict[str, Any]] = {}
    for declaration in declarations:
        name, description, schema = _read_declaration(declaration)
        if name in tools:
            raise ValueError(f"The manifest lists {name!r} twice")
        tools[name] = _tool(provider, {"name": name, "description": description}, schema)
    return list(tools.values())


def to_provider_result(
    provider: Provider, call_id: str, response: ActionResponse | Mapping[str, Any]
) -> dict[str, Any]:
    """The answer to the model's call `call_id`: a message, an input item or a content block."""
    _check_provider(provider)
    if not isinstance(call_id, str) or not call_id:
        raise TypeError("The call id must be the text that the provider gave the call")
    data = response.to_json() if isinstance(response, ActionResponse) else _as_data(response, "The response")
    if not isinstance(data, dict) or not isinstance(data.get("ok"), bool) or not isinstance(data.get("status"), str):
        raise TypeError("The response must be what runtime.execute() gave, once awaited")
    content = jsondata.encode(data)
    if provider == "openai-chat":
        return {"role": "tool", "tool_call_id": call_id, "content": content}
    if provider == "openai-responses":
        return {"type": "function_call_output", "call_id": call_id, "output": content}
    return {"type": "tool_result", "tool_use_id": call_id, "content": content, "is_error": not data["ok"]}


def _tool(provider: Provider, naming: dict[str, str], schema: dict[str, Any]) -> dict[str, Any]:
    if provider == "openai-chat":
        return {"type": "function", "function": {**naming, "parameters": schema}}
    if provider == "openai-responses":
        # Left unsaid, this API is strict, and that makes every optional property required.
        return {"type": "function", **naming, "parameters": schema, "strict": False}
    return {**naming, "input_schema": schema}


def _read_declaration(declaration: object) -> tuple[str, str, dict[str, Any]]:
    """A manifest may have come from a browser, so nothing about it is assumed."""
    match declaration:
        case {"name": str(name), "description": str(description), "inputSchema": dict(schema)}:
            if not NAME.fullmatch(name):
                raise ValueError(f"The manifest lists {name[:100]!r}, which is not a valid action name")
        case _:
            raise TypeError("Each entry of the manifest must have a name, a description and an inputSchema")
    try:
        return name, description, portable_schema(schema)
    except ValueError as error:
        raise ValueError(f"The input schema of {name!r} cannot be offered: {error}") from None
    except (TypeError, AttributeError, LookupError):
        raise ValueError(f"The input schema of {name!r} is not a valid JSON Schema") from None


def _as_data(value: object, subject: str) -> Any:
    try:
        return jsondata.to_data(value, max_bytes=MAX_BYTES, max_depth=_DEPTH)
    except jsondata.JsonError as error:
        raise ValueError(f"{subject} {error}") from None


def _check_provider(provider: object) -> None:
    if provider not in get_args(Provider):
        shown = f", not {provider[:40]!r}" if isinstance(provider, str) else ""
        raise ValueError(f"The first argument must be one of {', '.join(get_args(Provider))}{shown}")
