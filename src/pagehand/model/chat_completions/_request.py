"""Writes a prompt as a Chat Completions request."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pagehand._shared import jsondata
from pagehand.model.chat_completions._dialect import Dialect, TokenField, corrected, dialect_of
from pagehand.model.chat_completions._reply import ChatReply, opaque_provider
from pagehand.model.http import HttpClient
from pagehand.model.messages import AssistantMessage, ToolMessage, ToolSpec, UserMessage, text_of
from pagehand.model.transport.base import Headers, ProviderTransport
from pagehand.model.transport.config import FlowAiConfig
from pagehand.model.transport.endpoint import Endpoint
from pagehand.model.transport.errors import ReportedError
from pagehand.model.transport.prompt import Prompt

# Google documents this stand-in for the signature of a call that Gemini did not make.
_NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_TURN_ENDED = "(The turn ended here.)"


def chat_completions_transport(
    config: FlowAiConfig,
    *,
    http: HttpClient,
    token_field: TokenField | None = None,
    stream_usage: bool = True,
    replay_reasoning: bool = True,
    headers: Headers | None = None,
    extra_body: Mapping[str, Any] | None = None,
) -> ProviderTransport:
    """A streaming transport for `run_model_request` and `run_tool_turn`.

    `token_field` defaults to `max_completion_tokens` for OpenAI and Azure, and `max_tokens` elsewhere. `headers` may
    be a function, plain or async, which is read for each request.
    """
    if not isinstance(config, FlowAiConfig):
        raise TypeError("config must be a FlowAiConfig; flow_ai_config gives None without a model and a key or URL")
    if token_field not in (None, "max_tokens", "max_completion_tokens"):
        raise ValueError('token_field must be "max_tokens" or "max_completion_tokens"')
    endpoint = Endpoint(config.base_url)
    usual = dialect_of(endpoint.host)
    dialect = replace(
        usual,
        token_field=token_field or usual.token_field,
        stream_usage=stream_usage and usual.stream_usage,
        replay_reasoning=replay_reasoning,
    )
    return _ChatCompletions(
        dialect,
        token_field,
        http=http,
        endpoint=endpoint,
        api_key=config.api_key,
        structured_output=config.structured_output,
        headers=headers,
        extra_body=extra_body,
    )


class _ChatCompletions(ProviderTransport):
    _API = "chat-completions"
    _REPLY = ChatReply

    def __init__(self, dialect: Dialect, stated_token_field: TokenField | None, **endpoint: Any) -> None:
        super().__init__(**endpoint)
        self._dialect, self._stated_token_field = dialect, stated_token_field

    def _call_id_pattern(self) -> str:
        if self._dialect.short_call_ids:
            return "[A-Za-z0-9]{9}"
        return ".{1,40}" if self._endpoint.host in ("openai", "azure") else ".+"

    def _learn_from(self, refusal: ReportedError, sent: dict[str, Any]) -> bool:
        dialect = corrected(self._dialect, refusal, sent)
        if dialect is None or self._stated_token_field not in (None, dialect.token_field):
            return False
        self._dialect = dialect
        return True

    def _write_body(self, prompt: Prompt) -> dict[str, Any]:
        dialect, tools = self._dialect, prompt.tools.specs
        body: dict[str, Any] = {"model": prompt.model, dialect.token_field: prompt.max_output_tokens, "stream": True}
        if dialect.stream_usage:
            body["stream_options"] = {"include_usage": True}
        if prompt.effort or (tools and dialect.no_reasoning_with_tools):
            body["reasoning_effort"] = prompt.effort or "none"
        if (wanted := prompt.output_schema) and self._structured_output:
            schema = {"name": wanted["name"], "schema": wanted["schema"], "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if tools:
            body["tools"] = [_tool(tool) for tool in tools]
        return body | {"messages": _messages(prompt, dialect)}


def _messages(prompt: Prompt, dialect: Dialect) -> list[dict[str, Any]]:
    """The conversation in an order that every server accepts. Many chat templates insist that roles take turns."""
    system = "\n\n".join(filter(None, (prompt.system, prompt.context)))
    messages: list[dict[str, Any]] = [{"role": "system", "content": system}] if system else []
    previous: object = None
    for message in prompt.messages:
        if isinstance(message, UserMessage) and isinstance(previous, UserMessage) and prompt.is_turn:
            message = UserMessage(f"{previous.content}\n\n{message.content}", files=[*previous.files, *message.files])
            messages[-1]["content"] = _user_content(message)
        elif isinstance(message, UserMessage):
            if isinstance(previous, ToolMessage):  # The user stopped the turn, or typed over a question.
                messages.append({"role": "assistant", "content": _TURN_ENDED})
            messages.append({"role": "user", "content": _user_content(message)})
        elif isinstance(message, AssistantMessage):
            messages.append(_assistant(message, opaque_provider(prompt), dialect))
        elif isinstance(message, ToolMessage):
            messages += [
                {"role": "tool", "tool_call_id": result.call_id, "content": result.content}
                for result in message.results
            ]
        else:
            messages.append(message)
        previous = message
    return messages


def _user_content(message: UserMessage) -> str | list[dict[str, Any]]:
    files = [
        {"type": "image_url", "image_url": {"url": file.data_url}}
        if file.is_image
        else {"type": "file", "file": {"filename": file.name, "file_data": file.data_url}}
        for file in message.files
    ]
    return [*files, {"type": "text", "text": message.content}] if files else message.content


def _tool(tool: ToolSpec) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
    return {"type": "function", "function": {**function, "strict": True} if tool.strict else function}


def _assistant(message: AssistantMessage, provider: str, dialect: Dialect) -> dict[str, Any]:
    blocks = message.content
    ours = [block.value for block in blocks if block.type == "opaque" and block.provider == provider]
    replayed = ours[0] if ours and dialect.replay_reasoning else {}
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
    if calls and dialect.signed_calls:
        calls[0].setdefault("extra_content", _NO_SIGNATURE)
    written = {**replayed.get("message", {}), "role": "assistant", "content": text_of(blocks)}
    return {**written, "content": written["content"] or None, "tool_calls": calls} if calls else written
