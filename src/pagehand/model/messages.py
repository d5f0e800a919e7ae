"""A conversation with tools, in no provider's dialect."""

from binascii import b2a_base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pagehand.model.usage import TokenUsage

StopReason = Literal["end_turn", "tool_use", "max_tokens", "refusal", "pause_turn", "other"]
Effort = Literal["low", "medium", "high", "xhigh", "max"]


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """A tool on offer. The transports adapt its name and schema to the provider, and map names back."""

    name: str
    description: str
    input_schema: Mapping[str, Any]
    strict: bool = False


@dataclass(frozen=True, slots=True)
class TextBlock:
    """Text that the model wrote for the user."""

    text: str
    type: Literal["text"] = field(default="text", init=False, repr=False)


@dataclass(frozen=True, slots=True)
class ToolCallBlock:
    """A call the model asks for. If its arguments were no JSON object, `input` is None and `raw_input` has them."""

    id: str
    name: str
    input: Any
    raw_input: str | None = None
    type: Literal["tool_call"] = field(default="tool_call", init=False, repr=False)


@dataclass(frozen=True, slots=True)
class OpaqueBlock:
    """JSON data that a provider wants back, such as signed reasoning. Store it and resend it as it is."""

    provider: str
    value: Any
    type: Literal["opaque"] = field(default="opaque", init=False, repr=False)


Block = TextBlock | ToolCallBlock | OpaqueBlock


@dataclass(frozen=True, slots=True)
class ToolResult:
    """The answer to the call whose id is `call_id`."""

    call_id: str
    content: str
    is_error: bool = False


@dataclass(frozen=True, slots=True)
class FilePart:
    """An image (JPEG, PNG, GIF or WebP) or a PDF that goes with a user's message."""

    name: str
    media_type: str
    data: bytes = field(repr=False)

    @property
    def is_image(self) -> bool:
        """False for a PDF."""
        return self.media_type.startswith("image/")

    @property
    def base64(self) -> str:
        """The content, as JSON can carry it."""
        return b2a_base64(self.data, newline=False).decode()

    @property
    def data_url(self) -> str:
        """The content as a `data:` URL."""
        return f"data:{self.media_type};base64,{self.base64}"


@dataclass(frozen=True, slots=True)
class UserMessage:
    """What the user says to the model."""

    content: str
    #: Only a transport whose `takes_files` attribute is true sends these.
    files: Sequence[FilePart] = field(default=(), kw_only=True)
    #: The changing part of the prompt, if it changed here. See `run_tool_turn`.
    context: str | None = field(default=None, kw_only=True, compare=False)
    role: Literal["user"] = field(default="user", init=False, repr=False)


@dataclass(frozen=True, slots=True)
class AssistantMessage:
    """An earlier reply of the model. Pass its `ToolTurn.content` back whole."""

    content: Sequence[Block]
    role: Literal["assistant"] = field(default="assistant", init=False, repr=False)


@dataclass(frozen=True, slots=True)
class ToolMessage:
    """The results of all the calls in the message before it."""

    results: Sequence[ToolResult]
    #: The changing part of the prompt, if the calls changed it. See `run_tool_turn`.
    context: str | None = field(default=None, kw_only=True, compare=False)
    #: True if a later request may send this message shorter. A transport can then have what precedes it cached.
    temporary: bool = field(default=False, kw_only=True, compare=False)
    role: Literal["tool"] = field(default="tool", init=False, repr=False)


Message = UserMessage | AssistantMessage | ToolMessage


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why the model declined to answer, as far as the provider says."""

    category: str | None = None
    explanation: str | None = None


@dataclass(frozen=True, slots=True)
class ToolTurn:
    """One whole reply."""

    content: Sequence[Block]
    stop_reason: StopReason
    usage: TokenUsage | None = None
    served_model: str | None = None
    refusal: Refusal | None = None

    @property
    def text(self) -> str:
        """All the reply's text."""
        return text_of(self.content)

    @property
    def tool_calls(self) -> list[ToolCallBlock]:
        """The calls that the reply asks for, in the model's order."""
        return [block for block in self.content if block.type == "tool_call"]


def text_of(blocks: Sequence[Block]) -> str:
    """Join the text blocks, and skip the others."""
    return "".join(block.text for block in blocks if block.type == "text")
