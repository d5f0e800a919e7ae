"""Tools that run where the turn runs. One needs approval unless it says `approval_required=False`."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Protocol, overload, runtime_checkable

from pagehand._shared.abort import AbortSignal
from pagehand._shared.checks import check_milliseconds
from pagehand.actions import ReversalCall
from pagehand.actions.decorator import asks_for_context, fields_from_function
from pagehand.assistant.protocol.context import AssistantContext
from pagehand.assistant.protocol.fields import Fields, present
from pagehand.assistant.protocol.records import ToolCall
from pagehand.gate.definition import (
    NAME,
    Wording,
    check_name,
    check_reversal_fields,
    mistakes_in,
    mistakes_in_schema,
)

TOOL_NAME = NAME

ToolExecutor = Callable[[ToolCall, AssistantContext, AbortSignal], Any]


@dataclass(frozen=True, slots=True)
class ToolContext:
    """What a tool knows of its call. Approval grants no permission: check `context` as the rest of your app would."""

    call_id: str
    context: AssistantContext
    signal: AbortSignal
    _reversals: list[ReversalCall] = field(default_factory=list, repr=False, compare=False)

    def undo_with(self, name: str, args: Mapping[str, Any], *, expect: object = None) -> None:
        """Record this step's reversal as a call of the tool `name`. It is stored with the step, and no page is sent it.

        It runs only if that tool's `current_state(args)` then gives `expect`. A step has one such reversal.
        """
        self._reversals[:] = [ReversalCall.from_json({"name": name, "args": args, "expect": expect})]

    @property
    def user(self) -> Any:
        """The host's own object for the user, such as Django's `request.user`. None unless the host gave one."""
        return self.context.host_user


@dataclass(frozen=True)
class Tool:
    """A function of the host's that a model may call. Without `run(args, ctx)`, the turn's `execute_tool` runs it.

    `preview(args)` and `current_state(args)` may also ask for `ctx`.
    """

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
    #: For a tool that reverses another: what it would find now, to compare with what the reversal expects.
    current_state: Callable[..., Any] | None = None
    #: Only an undo can run it. No model is offered it.
    reversal_only: bool = False

    def __post_init__(self) -> None:
        subject = f"Tool {self.name!r}"
        check_name(self.name, subject)
        check_reversal_fields(self, subject)
        if not isinstance(self.approval_required, bool | None):
            raise ValueError(f"{self.name}: approval_required must be True or False")
        check_milliseconds(self.timeout_ms, f"{self.name}: timeout_ms")
        may_ask = self.approval_required is not False
        mistakes = list(mistakes_in(self, subject, may_ask=may_ask, how_to_ask="remove approval_required=False"))
        # A Tool with no `run` may only describe an action that a page declared, which the page has checked itself.
        if self.run and self.input_schema:
            mistakes += mistakes_in_schema(self.input_schema, subject)
        for mistake in mistakes:
            # An action with this mistake is refused. A tool is not, since version 0.1.0 accepted it.
            warnings.warn(str(mistake), stacklevel=3)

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


def with_context(hook: Callable[..., Any]) -> Callable[[Any, ToolContext], Any]:
    """A hook of a tool's as a function of the arguments and the context, whether or not it asks for the context."""
    return lambda args, ctx: hook(args, ctx=ctx) if asks_for_context(hook) else hook(args)


class ToolSource(Protocol):
    """Tools that depend on who asks, such as an MCP server's. It is asked once for each request."""

    async def list_tools(self, context: AssistantContext) -> Sequence[Tool]: ...


@runtime_checkable
class TurnToolSource(Protocol):
    """A `ToolSource` that keeps something for the length of a turn, such as a session with a server.

    A turn that waits for the user or the page spans several requests. It may go on in another worker, or never, so a
    source must also let go by itself of what has lain unused for long.
    """

    async def list_turn_tools(self, context: AssistantContext, conversation_id: str) -> Sequence[Tool]:
        """Called in place of `list_tools`, once for each request of the conversation's present turn."""

    async def end_turn(self, context: AssistantContext, conversation_id: str) -> None:
        """Let go of whatever is kept for the conversation. There may be nothing."""


@overload
def tool(function: Callable[..., Any], /, **options: Any) -> Tool: ...
@overload
def tool(**options: Any) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Make a Tool from a function's name, docstring and type hints. `options` are any of Tool's other fields."""
    if function is None:
        return lambda function: tool(function, **options)
    return Tool(**fields_from_function(function, options, "@tool"))
