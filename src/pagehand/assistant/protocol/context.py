"""Who is asking, from where, and with which permissions. The host supplies it; a model or a request body never does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pagehand._shared.json_form import json_form
from pagehand.assistant.protocol.fields import Fields

MAX_OWNER_CHARS = 200
DEFAULT_SYSTEM_PROMPT = (
    "You are an assistant inside a web page. Act only through the tools you are offered, and report what their "
    "results say. Never claim that something was done unless a result shows it."
)
#: The current page when nobody has named one.
UNKNOWN_PAGE = "unknown"

_KEYS_WITH_DEFAULTS = ("systemPromptFragment", "currentPage", "userPermissions")


class Owner(NamedTuple):
    """The scope of every stored conversation and approval."""

    app_key: str
    user_id: str


@dataclass(frozen=True, kw_only=True)
class AssistantContext:
    """The user, the page and the prompt of a turn. Raises ValueError, naming the field, if one is not valid.

    `app_key` and `identity["userId"]` together own the conversations, and each is text of 1 to 200 characters. Neither
    has a default, since two users, or user 1 of two sites, would then read each other's conversations.
    """

    app_key: str
    system_prompt_fragment: str = DEFAULT_SYSTEM_PROMPT
    current_page: str = UNKNOWN_PAGE
    #: A tool is offered and run only while this holds all of the tool's `permissions`.
    user_permissions: Sequence[str] = ()
    identity: Mapping[str, Any]
    #: `{"type", "id", "label"?}`: the record that the user is looking at, of which the model is told.
    selected_entity: Mapping[str, Any] | None = None
    #: `{"kind": "mcp", "endpoint"}` is for `McpTools` with no endpoint of its own. None means `{"kind": "in-process"}`.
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
            if self.mcp_endpoint is not None:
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

    def to_json(self) -> dict[str, Any]:
        return json_form(self) | {"userPermissions": list(self.user_permissions)}

    @classmethod
    def from_json(cls, data: object) -> "AssistantContext":
        fields = Fields(data, "context")
        # Unknown fields are kept. But where a default would apply, one is most likely a misspelling of that field.
        return fields.read(cls, strictly=any(fields.rest.get(key) is None for key in _KEYS_WITH_DEFAULTS))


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
