"""Writes a prompt as a request to Anthropic's Messages API."""

import re
from collections.abc import Mapping
from typing import Any

from pagehand.model._transport.base import Headers, ProviderTransport
from pagehand.model._transport.prompt import Prompt
from pagehand.model.anthropic._reply import AnthropicReply, opaque_provider
from pagehand.model.anthropic._schema_limits import exceeded_limit
from pagehand.model.http import HttpClient
from pagehand.model.messages import AssistantMessage, Block, ToolMessage, ToolResult, ToolSpec, UserMessage
from pagehand.model.request import JsonResponseSchema

_MAX_STRICT_TOOLS = 20
_TASK_BUDGET_BETA = "task-budgets-2026-03-13"


def anthropic_transport(
    *,
    http: HttpClient,
    api_key: str = "",
    base_url: str = "https://api.anthropic.com",
    version: str = "2026-10-21",
    direct_browser_access: bool = False,
    headers: Headers | None = None,
    extra_body: Mapping[str, Any] | None = None,
) -> ProviderTransport:
    """A streaming transport for `run_model_request` and `run_tool_turn`.

    `direct_browser_access` lets a page call Anthropic itself. Whoever can open that page can then read the key.
    """
    return _Anthropic(
        version,
        direct_browser_access,
        http=http,
        base_url=base_url,
        path="/messages" if base_url.partition("?")[0].rstrip("/").endswith("/v1") else "/v1/messages",
        api_key=api_key,
        structured_output=True,
        headers=headers,
        extra_body=extra_body,
    )


class _Anthropic(ProviderTransport):
    _CALL_ID = re.compile("[A-Za-z0-9_-]+")
    _REPLY = AnthropicReply

    def __init__(self, version: str, direct_browser_access: bool, **endpoint: Any) -> None:
        super().__init__(**endpoint)
        self._own_headers = {"anthropic-version": version}
        if self._api_key:
            self._own_headers["authorization"] = f"Bearer {self._api_key}"
        if direct_browser_access:
            self._own_headers["anthropic-dangerous-direct-browser-access"] = "true"

    def schema_problem(self, output_schema: JsonResponseSchema) -> str | None:
        """`run_model_request` asks this before it spends anything."""
        return exceeded_limit([output_schema.get("schema")])

    def _request(self, prompt: Prompt) -> tuple[dict[str, str], dict[str, Any]]:
        strict = [tool.input_schema for tool in prompt.tools if tool.strict]
        if len(strict) > _MAX_STRICT_TOOLS:
            raise ValueError(f"Anthropic takes at most {_MAX_STRICT_TOOLS} strict tools in one request")
        if problem := exceeded_limit([prompt.output_schema["schema"]] if prompt.output_schema else strict):
            raise ValueError(problem)
        headers, output_config = dict(self._own_headers), dict[str, Any]()
        if prompt.output_schema:
            output_config["format"] = {"type": "json_schema", "schema": prompt.output_schema["schema"]}
        if prompt.effort:
            output_config["effort"] = prompt.effort
        if prompt.task_budget:
            output_config["task_budget"] = {"type": "tokens", "total": prompt.task_budget}
            headers["anthropic-beta"] = _TASK_BUDGET_BETA
        system, messages = _conversation(prompt)
        optional = {"system": system, "tools": [_tool(tool) for tool in prompt.tools], "output_config": output_config}
        body = {"model": prompt.model, "max_tokens": prompt.max_output_tokens, "stream": True, "messages": messages}
        return headers, body | {name: value for name, value in optional.items() if value}


def _conversation(prompt: Prompt) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    system = _text(prompt.system)
    if system and prompt.is_turn:  # Every round of a turn starts with the same tools and system prompt.
        system[0]["cache_control"] = {"type": "ephemeral"}
    system += _text(prompt.context)
    messages: list[dict[str, Any]] = []
    for message in prompt.messages:
        if isinstance(message, UserMessage):
            messages.append({"role": "user", "content": message.content})
        elif isinstance(message, AssistantMessage):
            content = [part for block in message.content for part in _parts(block, opaque_provider(prompt))]
            if content:  # An empty message is refused.
                messages.append({"role": "assistant", "content": content})
        elif isinstance(message, ToolMessage):
            messages.append({"role": "user", "content": [_result(result) for result in message.results]})
        elif message["role"] in ("system", "developer"):
            given = message.get("content")
            system += given if isinstance(given, list) else _text(given)
        else:
            messages.append(message)
    return system, messages


def _text(text: str | None) -> list[dict[str, Any]]:
    return [{"type": "text", "text": text}] if text and text.strip() else []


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
