"""Who is asking, from where, and with which permissions. The host supplies it; a model or a request body never does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pagehand._shared.json_form import json_form
from pagehand.assistant.protocol.fields import Fields

MAX_OWNER_CHARS = 200


class Owner(NamedTuple):
    """The scope of every stored conversation and approval."""

    app_key: str
    user_id: str


@dataclass(frozen=True, kw_only=True)
class AssistantContext:
    """The user, the page and the prompt of a turn. Raises ValueError, naming the field, unless it is complete."""

    app_key: str
    system_prompt_fragment: str
    current_page: str
    user_permissions: Sequence[str]
    identity: Mapping[str, Any]
    selected_entity: Mapping[str, Any] | None = None
    tool_transport: Mapping[str, Any] | None = None
    mcp_endpoint: str | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)
    #: The host's own object for the user, for its tools. It is never stored, and no model or page hears of it.
    host_user: Any = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        _require_text("appKey", self.app_key, MAX_OWNER_CHARS)
        _require_text("systemPromptFragment", self.system_prompt_fragment)
        _require_text("currentPage", self.current_page)
        _require_text("identity.userId", _member(self.identity, "userId"), MAX_OWNER_CHARS)
        permissions = self.user_permissions
        if not isinstance(permissions, list | tuple) or not all(isinstance(each, str) for each in permissions):
            raise ValueError("context.userPermissions must be a list of text")
        if self.selected_entity is not None:
            _require_text("selectedEntity.type", _member(self.selected_entity, "type"))
            _require_text("selectedEntity.id", _member(self.selected_entity, "id"))
        self._check_transport()

    def _check_transport(self) -> None:
        kind = _member(self.tool_transport, "kind")
        if self.tool_transport is None:
            if self.mcp_endpoint is None:
                raise ValueError('context.toolTransport is missing; {"kind": "in-process"} suits most hosts')
            _require_text("mcpEndpoint", self.mcp_endpoint)
        elif kind == "mcp":
            _require_text("toolTransport.endpoint", _member(self.tool_transport, "endpoint"))
        elif kind != "in-process":
            raise ValueError('context.toolTransport.kind must be "in-process" or "mcp"')

    @property
    def user_id(self) -> str:
        return str(self.identity["userId"])

    @property
    def owner(self) -> Owner:
        return Owner(self.app_key, self.user_id)

    to_json = json_form

    @classmethod
    def from_json(cls, data: object) -> "AssistantContext":
        return Fields(data, "context").read(cls)


def assert_assistant_context(value: object) -> AssistantContext:
    """Give the context that `value` is, or spells in JSON. Raises ValueError, naming the field at fault."""
    return value if isinstance(value, AssistantContext) else AssistantContext.from_json(value)


def _member(holder: object, key: str) -> object:
    return holder.get(key) if isinstance(holder, Mapping) else None


def _require_text(path: str, value: object, max_chars: int | None = None) -> None:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"context.{path} must be text that is not blank")
    if max_chars and len(value) > max_chars:
        raise ValueError(f"context.{path} is longer than the limit of {max_chars} characters")
