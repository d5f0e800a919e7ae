"""Tools that run where the loop runs. One needs approval unless it says `approval_required=False`."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Protocol, overload

from pagehand._shared.abort import AbortSignal
from pagehand._shared.checks import check_milliseconds
from pagehand._shared.schema.inference import infer_signature
from pagehand.actions.definition import Wording
from pagehand.assistant._protocol.context import AssistantContext
from pagehand.assistant._protocol.fields import Fields, present
from pagehand.assistant._protocol.records import ToolCall

TOOL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")

ToolExecutor = Callable[[ToolCall, AssistantContext, AbortSignal], Any]


@dataclass(frozen=True, slots=True)
class ToolContext:
    """Approval never grants permission: check `context.user_permissions` as the rest of your app would."""

    call_id: str
    context: AssistantContext
    signal: AbortSignal


@dataclass(frozen=True)
class Tool:
    """Without `run(args, ctx)`, the turn's `execute_tool` runs it. `preview(args)` may also ask for `ctx`."""

    name: str
    description: str = ""
    input_schema: Mapping[str, Any] | None = None
    _: KW_ONLY
    approval_required: bool | None = None
    run: Callable[[dict[str, Any], ToolContext], Any] | None = None
    label: Wording = None
    confirm_prompt: Wording = None
    confirm_label: Wording = None
    preview: Callable[..., Any] | None = None
    timeout_ms: int = 60_000

    def __post_init__(self) -> None:
        if not TOOL_NAME.fullmatch(self.name):
            raise ValueError(f"The tool name {self.name!r} must match {TOOL_NAME.pattern}, which all providers accept")
        if not isinstance(self.approval_required, bool | None):
            raise ValueError(f"{self.name}: approval_required must be True or False")
        check_milliseconds(self.timeout_ms, f"{self.name}: timeout_ms")

    def to_json(self) -> dict[str, Any]:
        return present(
            name=self.name,
            description=self.description,
            inputSchema=self.input_schema,
            approvalRequired=self.approval_required,
        )

    @classmethod
    def from_json(cls, data: object) -> "Tool":
        fields = Fields(data, "tool")
        return cls(
            fields.take("name", str),
            fields.optional("description", str) or "",
            fields.optional("inputSchema", dict),
            approval_required=fields.optional("approvalRequired", bool),
        )


class ToolSource(Protocol):
    """Tools that depend on who asks, such as an MCP server's. It is asked once for each request."""

    async def list_tools(self, context: AssistantContext) -> Sequence[Tool]: ...


@overload
def tool(function: Callable[..., Any], /, **options: Any) -> Tool: ...
@overload
def tool(**options: Any) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Make a Tool from a function's name, docstring and type hints. `options` are any of Tool's other fields."""
    if function is None:
        return lambda function: tool(function, **options)
    convert: Callable[[dict[str, Any]], dict[str, Any]] = dict
    if "input_schema" not in options:
        signature = infer_signature(function, injected=("ctx",))
        options["input_schema"], convert = signature.schema, signature.convert
    wants_context = asks_for_context(function)

    def run(args: dict[str, Any], ctx: ToolContext) -> Any:
        return function(**{**convert(args), **({"ctx": ctx} if wants_context else {})})

    return Tool(**{"name": function.__name__, "description": inspect.getdoc(function) or "", **options}, run=run)


def asks_for_context(function: Callable[..., Any]) -> bool:
    return "ctx" in inspect.signature(function).parameters
