"""Writes a prompt as a request to Anthropic's Messages API.

A thinking block is bound to everything before it, and Anthropic refuses one whose system prompt, tools or earlier
messages have changed. So each is labelled with a digest of its request, and goes back only after the same bytes.
"""

import hashlib
from collections.abc import Mapping
from typing import Any

from pagehand._shared import jsondata
from pagehand.model.anthropic._reply import AnthropicReply, opaque_provider
from pagehand.model.anthropic._schema_limits import exceeded_limit
from pagehand.model.http import HttpClient
from pagehand.model.messages import AssistantMessage, Block, ToolMessage, ToolResult, ToolSpec, UserMessage
from pagehand.model.request import JsonResponseSchema
from pagehand.model.transport.base import Headers, ProviderTransport
from pagehand.model.transport.endpoint import Endpoint
from pagehand.model.transport.prompt import Prompt

_MAX_STRICT_TOOLS = 20
_CACHE_MARK = {"cache_control": {"type": "ephemeral"}}
_TASK_BUDGET_BETA = "task-budgets-2026-03-13"


def anthropic_transport(
    *,
    http: HttpClient,
    api_key: str = "",
    base_url: str = "https://api.anthropic.com",
    version: str = "2026-10-21",
    direct_browser_access: bool = False,
    prompt_cache: bool = True,
    headers: Headers | None = None,
    extra_body: Mapping[str, Any] | None = None,
) -> ProviderTransport:
    """A streaming transport for `run_model_request` and `run_tool_turn`.

    `direct_browser_access` lets a page call Anthropic itself. Whoever can open that page can then read the key.
    `prompt_cache=False` leaves out the cache marks, for a gateway that refuses them.
    """
    return _Anthropic(
        version,
        direct_browser_access,
        prompt_cache,
        http=http,
        endpoint=Endpoint(base_url),
        api_key=api_key,
        structured_output=True,
        headers=headers,
        extra_body=extra_body,
    )


class _Anthropic(ProviderTransport):
    _API = "anthropic"
    _REPLY = AnthropicReply

    def __init__(self, version: str, direct_browser_access: bool, prompt_cache: bool, **endpoint: Any) -> None:
        super().__init__(**endpoint)
        self._own_headers = {"anthropic-version": version}
        self._prompt_cache = prompt_cache
        if direct_browser_access:
            self._own_headers["anthropic-dangerous-direct-browser-access"] = "true"

    def schema_problem(self, output_schema: JsonResponseSchema) -> str | None:
        """`run_model_request` asks this before it spends anything."""
        return exceeded_limit([output_schema.get("schema")])

    def _call_id_pattern(self) -> str:
        return "[A-Za-z0-9_-]+"

    def _write_headers(self, prompt: Prompt) -> dict[str, str]:
        return self._own_headers | ({"anthropic-beta": _TASK_BUDGET_BETA} if prompt.task_budget else {})

    def _write_body(self, prompt: Prompt) -> dict[str, Any]:
        strict = [tool.input_schema for tool in prompt.tools.specs if tool.strict]
        if len(strict) > _MAX_STRICT_TOOLS:
            raise ValueError(f"Anthropic takes at most {_MAX_STRICT_TOOLS} strict tools in one request")
        if problem := exceeded_limit([prompt.output_schema["schema"]] if prompt.output_schema else strict):
            raise ValueError(problem)
        tools, system = [_tool(tool) for tool in prompt.tools.specs], _system(prompt)
        messages, lasting = _messages(prompt, before=[tools, system])
        body = {"model": prompt.model, "max_tokens": prompt.max_output_tokens, "stream": True}
        if prompt.is_turn and self._prompt_cache:
            # A mark on the request stands for one on its last message. The one on the system prompt keeps the
            # tools and the prompt cached for other conversations too.
            body |= _CACHE_MARK
            if _text(prompt.system):
                system[0] |= _CACHE_MARK
            if lasting:
                # Anthropic caches only up to a mark. This one still holds when the temporary results have shrunk.
                lasting |= _CACHE_MARK
        optional = {"output_config": _output_config(prompt), "tools": tools, "system": system}
        return body | {name: value for name, value in optional.items() if value} | {"messages": messages}


def _output_config(prompt: Prompt) -> dict[str, Any]:
    config: dict[str, Any] = {}
    if prompt.output_schema:
        config["format"] = {"type": "json_schema", "schema": prompt.output_schema["schema"]}
    if prompt.effort:
        config["effort"] = prompt.effort
    if prompt.task_budget:
        config["task_budget"] = {"type": "tokens", "total": prompt.task_budget}
    return config


def _is_system(message: object) -> bool:
    return isinstance(message, dict) and message["role"] in ("system", "developer")


def _system(prompt: Prompt) -> list[dict[str, Any]]:
    system = _text(prompt.system) + _text(prompt.context)
    for message in prompt.messages:
        if isinstance(message, dict) and _is_system(message):
            given = message.get("content")
            system += given if isinstance(given, list) else _text(given)
    return system


def _messages(prompt: Prompt, before: object) -> tuple[list[dict[str, Any]], dict[str, Any] | None]:
    """Write the conversation, and leave the digest of the whole request in `prompt.digest` for the reply's label.

    The second value is the last call before the first temporary result, if there is one.
    """
    messages: list[dict[str, Any]] = []
    lasting = None
    digest = hashlib.sha256(_digested(before))
    for message in prompt.messages:
        if isinstance(message, UserMessage):
            written: dict[str, Any] = {"role": "user", "content": _user_content(message)}
        elif isinstance(message, AssistantMessage):
            label = opaque_provider(prompt, digest.hexdigest())
            written = {
                "role": "assistant",
                "content": [part for block in message.content for part in _parts(block, label)],
            }
        elif isinstance(message, ToolMessage):
            written = {"role": "user", "content": [_result(result) for result in message.results]}
            if message.temporary and not lasting and messages:
                lasting = next((part for part in reversed(messages[-1]["content"]) if part["type"] == "tool_use"), None)
        else:
            written = message
        if written.get("content") != [] and not _is_system(written):  # An empty message is refused.
            messages.append(written)
            digest.update(_digested(written))
    prompt.digest = digest.hexdigest()
    return messages, lasting


def _digested(data: object) -> bytes:
    return jsondata.encode_sorted(data).encode(errors="replace")


def _text(text: str | None) -> list[dict[str, Any]]:
    return [{"type": "text", "text": text}] if text and text.strip() else []


def _user_content(message: UserMessage) -> str | list[dict[str, Any]]:
    files = [
        {
            "type": "image" if file.is_image else "document",
            "source": {"type": "base64", "media_type": file.media_type, "data": file.base64},
        }
        for file in message.files
    ]
    return [*files, *_text(message.content)] if files else message.content


def _parts(block: Block, provider: str) -> list[dict[str, Any]]:
    if block.type == "text":
        return _text(block.text)
    if block.type == "tool_call":
        return [{"type": "tool_use", "id": block.id, "name": block.name, "input": block.input}]
    return [block.value] if block.provider == provider else []


def _result(result: ToolResult) -> dict[str, Any]:
    written = {"type": "tool_result", "tool_use_id": result.call_id, "content": result.content}
    return {**written, "is_error": True} if result.is_error else written


def _tool(tool: ToolSpec) -> dict[str, Any]:
    written = {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
    return {**written, "strict": True} if tool.strict else written
