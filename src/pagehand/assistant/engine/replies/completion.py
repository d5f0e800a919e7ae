"""The seam between the engine and a model: one request in, one completion out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from pagehand._shared.abort import AbortSignal
from pagehand._shared.json_form import json_form
from pagehand.assistant.engine.tools.definition import Tool
from pagehand.assistant.protocol.context import AssistantContext
from pagehand.assistant.protocol.errors import ModelError
from pagehand.assistant.protocol.fields import Fields
from pagehand.assistant.protocol.records import Message, ToolCall
from pagehand.model import Receipt, RootBudget


@dataclass(frozen=True, slots=True, kw_only=True)
class CompletionRequest:
    """What a model adapter is asked to complete.

    In `messages`, every call is directly followed by its one result. `page` is what the page says of itself.
    """

    context: AssistantContext
    messages: Sequence[Message]
    tools: Sequence[Tool]
    page: Mapping[str, Any] | None
    signal: AbortSignal
    budget: RootBudget
    on_delta: Callable[[str], object]
    on_receipt: Callable[[Receipt], object]
    #: Takes each piece of the reasoning that the user may read.
    on_reasoning: Callable[[str], object] = field(default=lambda delta: None)
    #: The content of each message's `attachments`, by id. These are images and PDFs: text files are in its text.
    files: Mapping[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Completion:
    """A model's reply. `metadata` is stored unread, and comes back on the message. A call's `id` may be empty.

    With the `finish_reason` "length" or "max_tokens", the reply is marked incomplete and none of its calls runs. With
    "refusal" or "content_filter" it is marked refused, and its turn is left out of later requests.
    """

    content: str | None = None
    tool_calls: Sequence[ToolCall] = ()
    finish_reason: str | None = None
    metadata: object = None
    #: Something about the request that the user should know. It is shown once in a turn, and no model is sent it.
    notice: str | None = None

    to_json = json_form

    @classmethod
    def from_json(cls, data: object) -> "Completion":
        fields = Fields(data, "completion")
        calls = [ToolCall.from_json({"id": "", **call}) for call in fields.optional("toolCalls", list) or ()]
        return fields.read(cls, tool_calls=calls, metadata=fields.rest.get("metadata"))


class RequestRefused(ModelError):
    """A failure that some message or file of the request may have caused. The engine then looks for it."""

    #: True where no text could cause such a failure.
    only_files = False


class ModelAdapter(Protocol):
    """A model, as the engine sees it.

    An adapter with a `max_output_tokens` attribute is charged that much for a request that a crash cuts off. Users
    can attach images and PDFs only if it has a true `takes_files` attribute.
    """

    async def complete(self, request: CompletionRequest) -> Completion:
        """Ask the model once. Raise `ModelError` to word a failure; any other error is logged and tried again."""
