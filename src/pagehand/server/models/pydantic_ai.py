"""Reaches any provider that pydantic-ai has a model for, such as Bedrock, Vertex or Gemini's own API."""

import re
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter
from pydantic_ai import exceptions as failures, messages as parts
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from pagehand._shared import jsondata
from pagehand.assistant import TransportModel
from pagehand.model import (
    AssistantMessage,
    Block,
    FailureCause,
    OpaqueBlock,
    Refusal,
    TextBlock,
    TokenUsage,
    ToolMessage,
    ToolTurn,
    ToolTurnCall,
    TransportError,
    UserMessage,
)
from pagehand.model.messages import StopReason
from pagehand.model.transport.errors import ReportedError, Secrets
from pagehand.model.transport.prompt import Prompt
from pagehand.model.transport.reply import StreamedCall

_RESPONSE = TypeAdapter(parts.ModelResponse)
# What pydantic-ai reads from an earlier reply in order to send its signatures back.
_REPLAYED_FIELDS = {"parts", "model_name", "provider_name", "canonical_system", "provider_details"}
_CUT_SHORT: dict[str | None, StopReason] = {"length": "max_tokens", "content_filter": "refusal"}
_CAUSES: dict[type[Exception], FailureCause] = {
    failures.ModelContextWindowExceededError: "context-overflow",
    failures.ModelQuotaExceededError: "quota",
    failures.ModelRateLimitError: "rate-limit",
    failures.ModelNotFoundError: "not-found",
}


def pydantic_ai_model(model: Model | str, *, settings: ModelSettings | None = None, **options: Any) -> TransportModel:
    """An assistant's model from one of pydantic-ai's, or from its name, such as "google:gemini-3-pro".

    `settings` are pydantic-ai's own, and `options` are those of `TransportModel`. Budgets and receipts apply as ever.
    """
    if "max_tokens" in (settings or {}):
        raise ValueError("settings cannot set max_tokens, which the budget decides; pass max_output_tokens")
    inferred = infer_model(model)
    return TransportModel(_PydanticAiTransport(inferred, settings or {}), model=inferred.model_name, **options)


class _PydanticAiTransport:
    """Makes one streamed request. pydantic-ai only translates: it runs no tool and no loop of its own."""

    takes_files = True

    def __init__(self, model: Model, settings: ModelSettings) -> None:
        self._model, self._settings = model, settings
        self._address = re.sub(r"(?<=://)[^/]*@|\?.*", "", model.base_url or model.system)

    async def __call__(self, call: ToolTurnCall) -> ToolTurn:
        prompt = Prompt(call, f"{self._model.system} {self._address}", "[A-Za-z0-9_-]{1,64}")
        tools = [
            # Left to itself, pydantic-ai would rewrite some schemas for a provider's strict mode.
            ToolDefinition(
                name=tool.name,
                description=tool.description,
                parameters_json_schema=dict(tool.input_schema),
                strict=tool.strict,
            )
            for tool in prompt.tools.specs
        ]
        settings: ModelSettings = {"cache": True, **(self._model.settings or {}), **self._settings}
        settings["max_tokens"] = call.max_output_tokens
        if call.effort:
            settings["thinking"] = call.effort
        try:
            async with model_request_stream(
                self._model,
                _history(prompt),
                model_settings=settings,
                model_request_parameters=ModelRequestParameters(function_tools=tools),
            ) as stream:
                async for event in stream:
                    _report(event, call)
                response = stream.get()
        except failures.ModelAPIError as error:
            raise self._explain(error) from None
        except (failures.UserError, NotImplementedError) as error:
            raise TransportError(f"The request was not sent: {error}", cause="unsendable") from error
        return _turn(response, prompt, call)

    def _explain(self, error: failures.ModelAPIError) -> TransportError:
        status, headers = getattr(error, "status_code", None), getattr(error, "headers", None)
        body = error.body.get("error", error.body) if isinstance(error.body, dict) else error.body
        reported = ReportedError(body if isinstance(body, dict | str) else error.message, status, headers)
        reported.retry_after_ms = None if error.retry_after is None else round(error.retry_after * 1000)
        # The makers' clients keep the key under this name. Without it, whatever looks like a key is still hidden.
        key = getattr(getattr(self._model, "client", None), "api_key", None)
        failure = reported.explain(self._address, Secrets(key if isinstance(key, str) else ""))
        if cause := next((cause for kind, cause in _CAUSES.items() if isinstance(error, kind)), None):
            failure.cause, failure.retryable = cause, cause == "rate-limit"
        return failure


def _label(prompt: Prompt) -> str:
    return f"pydantic-ai:{prompt.origin}"


def _history(prompt: Prompt) -> list[parts.ModelMessage]:
    history: list[parts.ModelMessage] = []
    system = "\n\n".join(filter(None, (prompt.system, prompt.context)))
    pending: list[parts.ModelRequestPart] = [parts.SystemPromptPart(system)] if system else []
    tool_names: dict[str, str] = {}
    for message in prompt.messages:
        if isinstance(message, UserMessage):
            files = [parts.BinaryContent(file.data, media_type=file.media_type) for file in message.files]
            pending.append(parts.UserPromptPart([*files, message.content] if files else message.content))
        elif isinstance(message, ToolMessage):
            for result in message.results:
                answer = parts.ToolReturnPart(tool_names[result.call_id], result.content, result.call_id)
                pending.append(replace(answer, outcome="failed") if result.is_error else answer)
        elif isinstance(message, AssistantMessage):
            tool_names = {block.id: block.name for block in message.content if block.type == "tool_call"}
            history += [*([parts.ModelRequest(pending)] if pending else []), _earlier_reply(message, _label(prompt))]
            pending = []
    return [*history, parts.ModelRequest(pending)] if pending else history


def _earlier_reply(message: AssistantMessage, label: str) -> parts.ModelResponse:
    """The reply as pydantic-ai gave it, if that was stored, with the call ids that this request uses."""
    calls = [block for block in message.content if block.type == "tool_call"]
    stored = next(
        (block.value for block in message.content if block.type == "opaque" and block.provider == label), None
    )
    if stored is None:
        texts = [parts.TextPart(block.text) for block in message.content if block.type == "text"]
        return parts.ModelResponse([*texts, *(parts.ToolCallPart(call.name, call.input, call.id) for call in calls)])
    response = _RESPONSE.validate_json(jsondata.encode(stored))
    for part, call in zip(response.tool_calls, calls, strict=True):
        part.tool_call_id, part.args = call.id, call.input
    return response


def _report(event: parts.ModelResponseStreamEvent, call: ToolTurnCall) -> None:
    match event:
        case (
            parts.PartStartEvent(part=parts.TextPart(content=text))
            | parts.PartDeltaEvent(delta=parts.TextPartDelta(content_delta=text))
        ):
            call.on_text(text)
        case parts.PartStartEvent(part=parts.ThinkingPart(content=text)):
            call.on_thinking(text)
        case parts.PartDeltaEvent(delta=parts.ThinkingPartDelta(content_delta=thought)):
            call.on_thinking(thought or "")
        case _:
            call.on_tool_input("")


def _turn(response: parts.ModelResponse, prompt: Prompt, call: ToolTurnCall) -> ToolTurn:
    counts, usage = response.usage, None
    if counts.output_tokens and not counts.unmeasured_requests:
        usage = TokenUsage(
            counts.input_tokens, counts.output_tokens, counts.cache_read_tokens, counts.cache_write_tokens
        )
        call.on_token_usage(usage)
    if response.finish_reason == "error":
        raise TransportError("The provider gave up on the reply", retryable=True)
    cut_short = _CUT_SHORT.get(response.finish_reason)
    content: list[Block] = []
    for part in response.parts:
        if isinstance(part, parts.TextPart) and part.content:
            content.append(TextBlock(part.content))
        elif isinstance(part, parts.ToolCallPart) and not cut_short:
            streamed = StreamedCall(part.tool_call_id, part.tool_name)
            streamed.add(jsondata.encode(part.args) if isinstance(part.args, dict) else part.args or "")
            content.append(streamed.block(prompt.tools, finished_cleanly=True))
    is_signed = any(isinstance(part, parts.ThinkingPart) or part.provider_details for part in response.parts)
    if is_signed and content and not cut_short:
        content.insert(
            0, OpaqueBlock(_label(prompt), _RESPONSE.dump_python(response, mode="json", include=_REPLAYED_FIELDS))
        )
    stop_reason = cut_short or ("tool_use" if response.tool_calls else "end_turn")
    return ToolTurn(content, stop_reason, usage, response.model_name, Refusal() if cut_short == "refusal" else None)
