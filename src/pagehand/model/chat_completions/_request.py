"""Writes a prompt as a Chat Completions request."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from pagehand._shared import jsondata
from pagehand.model._transport.base import Headers, ProviderTransport
from pagehand.model._transport.config import OPENAI_BASE_URL, FlowAiConfig
from pagehand.model._transport.prompt import Prompt
from pagehand.model.chat_completions._reply import ChatReply, opaque_provider
from pagehand.model.http import HttpClient
from pagehand.model.messages import AssistantMessage, ToolMessage, ToolSpec, UserMessage, text_of


def chat_completions_transport(
    config: FlowAiConfig,
    *,
    http: HttpClient,
    token_field: Literal["max_tokens", "max_completion_tokens"] | None = None,
    stream_usage: bool = True,
    replay_reasoning: bool = True,
    headers: Headers | None = None,
    extra_body: Mapping[str, Any] | None = None,
) -> ProviderTransport:
    """A streaming transport for `run_model_request` and `run_tool_turn`.

    `token_field` defaults to `max_completion_tokens` for OpenAI itself and `max_tokens` elsewhere. `headers` may be a
    function, plain or async, which is read for each request.
    """
    if not isinstance(config, FlowAiConfig):
        raise TypeError("config must be a FlowAiConfig; flow_ai_config gives None without a model and a key or URL")
    if token_field not in (None, "max_tokens", "max_completion_tokens"):
        raise ValueError('token_field must be "max_tokens" or "max_completion_tokens"')
    is_openai = config.base_url.rstrip("/") == OPENAI_BASE_URL
    return _ChatCompletions(
        token_field or ("max_completion_tokens" if is_openai else "max_tokens"),
        stream_usage,
        replay_reasoning,
        http=http,
        base_url=config.base_url,
        path="/chat/completions",
        api_key=config.api_key,
        structured_output=config.structured_output,
        headers=headers,
        extra_body=extra_body,
    )


class _ChatCompletions(ProviderTransport):
    _CALL_ID = re.compile(".+")
    _REPLY = ChatReply

    def __init__(self, token_field: str, stream_usage: bool, replay_reasoning: bool, **endpoint: Any) -> None:
        super().__init__(**endpoint)
        self._token_field, self._stream_usage, self._replay_reasoning = token_field, stream_usage, replay_reasoning

    def _request(self, prompt: Prompt) -> tuple[dict[str, str], dict[str, Any]]:
        body: dict[str, Any] = {
            "model": prompt.model,
            self._token_field: prompt.max_output_tokens,
            "stream": True,
            "messages": self._messages(prompt),
        }
        if self._stream_usage:
            body["stream_options"] = {"include_usage": True}
        if prompt.tools:
            body["tools"] = [_tool(tool) for tool in prompt.tools]
        if prompt.effort:
            body["reasoning_effort"] = prompt.effort
        if (wanted := prompt.output_schema) and self._structured_output:
            schema = {"name": wanted["name"], "schema": wanted["schema"], "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return {"authorization": f"Bearer {self._api_key}"} if self._api_key else {}, body

    def _messages(self, prompt: Prompt) -> list[dict[str, Any]]:
        # The prompt and the context share one system message, since many chat templates refuse a second.
        system = "\n\n".join(filter(None, (prompt.system, prompt.context)))
        messages: list[dict[str, Any]] = [{"role": "system", "content": system}] if system else []
        for message in prompt.messages:
            if isinstance(message, UserMessage):
                messages.append({"role": "user", "content": message.content})
            elif isinstance(message, AssistantMessage):
                messages.append(_assistant(message, opaque_provider(prompt) if self._replay_reasoning else None))
            elif isinstance(message, ToolMessage):
                messages += [
                    {"role": "tool", "tool_call_id": result.call_id, "content": result.content}
                    for result in message.results
                ]
            else:
                messages.append(message)
        return messages


def _tool(tool: ToolSpec) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
    return {"type": "function", "function": {**function, "strict": True} if tool.strict else function}


def _assistant(message: AssistantMessage, provider: str | None) -> dict[str, Any]:
    blocks = message.content
    ours = [block.value for block in blocks if block.type == "opaque" and block.provider == provider]
    replayed = ours[0] if ours else {}
    extras = iter(replayed.get("calls", ()))
    calls = [
        {
            **next(extras, {}),
            "id": block.id,
            "type": "function",
            "function": {"name": block.name, "arguments": jsondata.dumps(block.input)},
        }
        for block in blocks
        if block.type == "tool_call"
    ]
    written = {**replayed.get("message", {}), "role": "assistant", "content": text_of(blocks)}
    return {**written, "content": written["content"] or None, "tool_calls": calls} if calls else written
