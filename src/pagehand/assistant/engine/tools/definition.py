"""Tools that run where the turn runs. One needs approval unless it says `approval_required=False`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, overload, runtime_checkable

from pagehand._shared.abort import AbortSignal
from pagehand._shared.checks import check_milliseconds
from pagehand.assistant.protocol.context import AssistantContext
from pagehand.assistant.protocol.fields import present
from pagehand.assistant.protocol.records import ToolCall
from pagehand.gate.definition import Definition
from pagehand.gate.from_function import fields_from_function
from pagehand.gate.reversal import ReversalCall
from pagehand.gate.tables import NO_TABLES

if TYPE_CHECKING:
    from pagehand.tables import Tables

#: Far more than a page's may take, since it stays on the server. That is room for the old values of many records.
MAX_TOOL_REVERSAL_BYTES = 10_000_000

ToolExecutor = Callable[[ToolCall, AssistantContext, AbortSignal], Any]


@dataclass(frozen=True, slots=True)
class ToolContext:
    """What a tool knows of its call. Approval grants no permission: check `context` as the rest of your app would."""

    call_id: str
    context: AssistantContext
    signal: AbortSignal
    #: The `basis` that the tool's `prepare` gave, as the gate last read it. In an undo, the state that it expects.
    basis: Any = None
    _reversals: list[ReversalCall] = field(default_factory=list, repr=False, compare=False)
    #: Whether the user's Undo has made this call.
    is_undo: bool = field(default=False, kw_only=True)
    #: The conversation's tables, to `query` and to `save`.
    tables: "Tables" = field(default=NO_TABLES, repr=False, compare=False)

    def undo_with(self, name: str, args: Mapping[str, Any], *, expect: object = None) -> None:
        """Record this step's reversal as a call of the tool `name`. It is stored with the step, and no page is sent it.

        It runs only if that tool's `current_state(args)` then gives `expect`. A step has one such reversal.
        """
        call = {"name": name, "args": args, "expect": expect}
        self._reversals[:] = [ReversalCall.from_json(call, max_bytes=MAX_TOOL_REVERSAL_BYTES)]

    @property
    def user(self) -> Any:
        """The host's own object for the user, such as Django's `request.user`. None unless the host gave one."""
        return self.context.host_user


@dataclass(frozen=True, kw_only=True)
class Tool(Definition):
    """A function of the host's that a model may call. Without `run(args, ctx)`, the turn's `execute_tool` runs it.

    `Definition` has the fields that an action has too. Here each of their functions may also ask for `ctx`.
    """

    approval_required: bool | None = None
    #: True if `run` itself checks, under a lock, that `ctx.basis` and all that the card said still hold. It is then not
    #: prepared a second time after the user's yes.
    checks_basis: bool = False
    run: Callable[[dict[str, Any], ToolContext], Any] | None = None
    timeout_ms: int = 60_000
    #: The tool is offered and run only for a user whose context has all of these.
    permissions: Sequence[str] | None = None

    def __post_init__(self) -> None:
        needed = () if self.permissions is None else self.permissions
        if not isinstance(needed, list | tuple) or not all(isinstance(each, str) for each in needed):
            raise TypeError(f"{self.subject}: permissions must be a list of text")
        if not isinstance(self.approval_required, bool | None):
            raise ValueError(f"{self.subject}: approval_required must be True or False")
        check_milliseconds(self.timeout_ms, f"{self.subject}: timeout_ms")
        self.check_fields(
            policy_may_ask=self.approval_required is not False, how_to_ask="remove approval_required=False"
        )
        # A Tool with no `run` may only describe an action that a page declared. A browser's schema is never compiled.
        if self.run:
            self.compile_schema()

    def to_json(self) -> dict[str, Any]:
        return present(
            name=self.name,
            description=self.description,
            inputSchema=self.input_schema,
            approvalRequired=self.approval_required,
        )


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
