"""The stored conversation. Unknown fields survive a load and a save, in `extra`.

A message never changes once made, down to its arguments and metadata: stores and views share the same objects.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from pagehand._shared import jsondata
from pagehand._shared.json_form import json_form
from pagehand.assistant.protocol.attachments import Attachment
from pagehand.assistant.protocol.context import Owner
from pagehand.assistant.protocol.errors import refuse_newer
from pagehand.assistant.protocol.fields import Fields, timestamp

SCHEMA_VERSION = 1
MAX_CALLS_PER_REPLY = 128

Role = Literal["user", "assistant", "tool", "system"]
_ROLES = get_args(Role)


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A model's call of a tool or a page action.

    In a record, `id` is ours and unique; `provider_id` is what the model called it, if anything.
    `arguments` is an object, or the model's text where that was not JSON.
    """

    id: str
    name: str
    arguments: Any
    provider_id: str | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)

    to_json = json_form

    @classmethod
    def from_json(cls, data: object) -> "ToolCall":
        fields = Fields(data, "toolCall")
        return fields.read(cls, arguments=fields.rest.pop("arguments", {}))


def read_arguments(given: object) -> Any:
    """A call's arguments as they are stored: JSON data, or the model's text where that is not JSON."""
    if not isinstance(given, str):
        return {} if given is None else jsondata.to_data(given)
    try:
        return jsondata.loads(given.strip() or "{}")
    except jsondata.JsonError:
        return jsondata.mend(given)


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """One entry of a transcript: the user's words, a model's reply, a call's result, or a note from the application."""

    id: str
    role: Role
    content: str
    created_at: str = field(default_factory=timestamp)
    tool_calls: tuple[ToolCall, ...] | None = None
    tool_call_id: str | None = None
    tool_name: str | None = None
    metadata: Mapping[str, Any] | None = None
    #: True for a reply that was cut short by a stop, a failure or the token limit.
    incomplete: bool | None = None
    #: True for a reply that the model declined to give or to finish. Its turn is not sent to a model again.
    refused: bool | None = None
    #: What the model thought before this reply, where its provider shows that. It is for the user to read.
    reasoning: str | None = None
    #: The files that go with a user's message.
    attachments: tuple[Attachment, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)

    @property
    def size(self) -> int:
        """About how many characters its text, reasoning and arguments have."""
        arguments = sum(len(str(call.arguments)) for call in self.tool_calls or ())
        return len(self.content) + len(self.reasoning or "") + arguments

    @property
    def undone(self) -> list[str]:
        """The ids of the calls that this note says the user has undone."""
        return list((self.metadata or {}).get("undone", ())) if self.role == "system" else []

    @property
    def not_undone(self) -> list[str]:
        """The ids of the calls that this note says the user has tried to undo, and left as they are."""
        return list((self.metadata or {}).get("undoFailed", ())) if self.role == "system" else []

    @property
    def is_notice(self) -> bool:
        """Whether this note is for the user, and not for the model."""
        return self.role == "system" and isinstance((self.metadata or {}).get("notice"), dict)

    to_json = json_form

    @classmethod
    def from_json(cls, data: object) -> "Message":
        fields = Fields(data, "message")
        message = fields.read(cls, attachments=_take_attachments(fields))
        if message.role not in _ROLES:
            raise ValueError(f"message.role must be one of {', '.join(_ROLES)}")
        return message


def _take_attachments(fields: Fields) -> tuple[Attachment, ...]:
    """Another program may keep something else under this name. That stays among the unknown fields."""
    try:
        attachments = tuple(map(Attachment.from_json, fields.rest.get("attachments") or ()))
    except (TypeError, ValueError):
        return ()
    if attachments:
        del fields.rest["attachments"]
    return attachments


@dataclass(slots=True, kw_only=True)
class ConversationRecord:
    """One user's conversation, as a store keeps it. `metadata` holds the state of its latest turn."""

    id: str
    app_key: str
    user_id: str
    title: str = "New conversation"
    messages: list[Message] = field(default_factory=list)
    created_at: str = field(default_factory=timestamp)
    updated_at: str = field(default_factory=timestamp)
    metadata: dict[str, Any] | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)
    #: Set by a store's `load`, to be given back to its `save`. It is no part of the JSON.
    revision: str | None = field(default=None, compare=False)

    @property
    def owner(self) -> Owner:
        return Owner(self.app_key, self.user_id)

    def to_json(self) -> dict[str, Any]:
        return json_form(self) | {"schemaVersion": SCHEMA_VERSION}

    @classmethod
    def from_json(cls, data: object) -> "ConversationRecord":
        fields = Fields(data, "conversation")
        refuse_newer("The conversation's schemaVersion", fields.take("schemaVersion", int), SCHEMA_VERSION)
        return fields.read(cls)


@dataclass(frozen=True, slots=True)
class ConversationSummary:
    """What a list of conversations shows of each."""

    id: str
    title: str
    updated_at: str

    to_json = json_form

    @classmethod
    def from_json(cls, data: object) -> "ConversationSummary":
        return Fields(data, "conversation").read(cls)
