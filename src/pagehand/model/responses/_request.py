"""Writes a prompt as a request to OpenAI's Responses API."""

from collections.abc import Mapping
from typing import Any

from pagehand._shared import jsondata
from pagehand.model.http import HttpClient
from pagehand.model.messages import AssistantMessage, TextBlock, ToolCallBlock, ToolMessage, ToolSpec, UserMessage
from pagehand.model.responses._reply import ResponsesReply, opaque_provider
from pagehand.model.transport.base import Headers, ProviderTransport
from pagehand.model.transport.endpoint import Endpoint
from pagehand.model.transport.prompt import Prompt

Item = dict[str, Any]


def responses_transport(
    *,
    http: HttpClient,
    api_key: str = "",
    base_url: str = "https://api.openai.com/v1",
    replay_reasoning: bool = True,
    headers: Headers | None = None,
    extra_body: Mapping[str, Any] | None = None,
) -> ProviderTransport:
    """A streaming transport for `run_model_request` and `run_tool_turn`. It asks the provider to store nothing."""
    return _Responses(
        replay_reasoning,
        http=http,
        endpoint=Endpoint(base_url),
        api_key=api_key,
        structured_output=True,
        headers=headers,
        extra_body=extra_body,
    )


class _Responses(ProviderTransport):
    _API = "responses"
    _REPLY = ResponsesReply

    def __init__(self, replay_reasoning: bool, **endpoint: Any) -> None:
        super().__init__(**endpoint)
        self._replay_reasoning = replay_reasoning

    def _call_id_pattern(self) -> str:
        return ".{1,64}"

    def _write_body(self, prompt: Prompt) -> dict[str, Any]:
        body = {"model": prompt.model, "max_output_tokens": prompt.max_output_tokens, "stream": True}
        body["store"] = self._extra_body.get("store", False)
        if prompt.effort:
            body["reasoning"] = {"effort": prompt.effort}
        if wanted := prompt.output_schema:
            schema = {"name": wanted["name"], "schema": wanted["schema"], "strict": True}
            body["text"] = {"format": {"type": "json_schema", **schema}}
        if prompt.tools.specs:
            body["tools"] = [_tool(tool) for tool in prompt.tools.specs]
        return body | {"input": self._items(prompt)}

    def _items(self, prompt: Prompt) -> list[Item]:
        # The prompt is a message and not `instructions`, which some models read last and never cache.
        system = "\n\n".join(filter(None, (prompt.system, prompt.context)))
        items: list[Item] = [{"role": "system", "content": system}] if system else []
        for message in prompt.messages:
            if isinstance(message, UserMessage):
                items.append({"role": "user", "content": _user_content(message)})
            elif isinstance(message, AssistantMessage):
                items += _earlier_reply(message, opaque_provider(prompt), self._replay_reasoning)
            elif isinstance(message, ToolMessage):
                items += [
                    {"type": "function_call_output", "call_id": result.call_id, "output": result.content}
                    for result in message.results
                ]
            else:
                items.append(message)
        return items


def _tool(tool: ToolSpec) -> Item:
    # Left unsaid, this API is strict, and that makes every optional property required.
    naming = {"type": "function", "name": tool.name, "description": tool.description}
    return {**naming, "parameters": tool.input_schema, "strict": tool.strict}


def _user_content(message: UserMessage) -> str | list[Item]:
    files = [
        {"type": "input_image", "image_url": file.data_url, "detail": "auto"}
        if file.is_image
        else {"type": "input_file", "filename": file.name, "file_data": file.data_url}
        for file in message.files
    ]
    return [*files, {"type": "input_text", "text": message.content}] if files else message.content


def _earlier_reply(message: AssistantMessage, provider: str, replay_reasoning: bool) -> list[Item]:
    """The reply's items in their order. The stored outline has the reasoning, and the id and phase of the rest."""
    written = [_item(block) for block in message.content if block.type != "opaque"]
    outlines = (block.value for block in message.content if block.type == "opaque" and block.provider == provider)
    outline: list[Item] = next(outlines, [])
    places = [entry for entry in outline if entry["type"] != "reasoning"]
    if [entry["type"] for entry in places] != [item["type"] for item in written]:
        # The caller has edited the reply. Reasoning without the item that followed it would be refused.
        return written
    if not replay_reasoning or len(places) == len(outline):
        # An item's id ties it to the reasoning before it, so it is sent only with that.
        return [item | _only(entry, "phase") for entry, item in zip(places, written, strict=True)]
    rest = iter(written)
    return [entry if entry["type"] == "reasoning" else _with_id(next(rest), entry) for entry in outline]


def _item(block: TextBlock | ToolCallBlock) -> Item:
    if block.type == "text":
        return {"type": "message", "role": "assistant", "content": block.text}
    return {"type": "function_call", "call_id": block.id, "name": block.name, "arguments": jsondata.dumps(block.input)}


def _with_id(item: Item, entry: Item) -> Item:
    if item["type"] == "message" and "id" in entry:  # Only the form that the API itself writes may have an id.
        text = {"type": "output_text", "text": item["content"], "annotations": []}
        item = {**item, "content": [text], "status": "completed"}
    return item | _only(entry, "id", "phase")


def _only(entry: Item, *names: str) -> Item:
    return {name: entry[name] for name in names if name in entry}
