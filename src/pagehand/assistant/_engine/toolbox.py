"""What the model may call in one request: the host's tools, and the actions that the page declared."""

from collections.abc import Sequence

from pagehand._shared.schema import Schema, SchemaError, compile_schema
from pagehand.assistant._engine.tools import Tool, ToolExecutor, ToolSource
from pagehand.assistant._protocol import errors
from pagehand.assistant._protocol.context import AssistantContext
from pagehand.assistant._protocol.errors import AssistantError
from pagehand.assistant._protocol.turn_request import TurnRequest, bad_request


class Toolset:
    """The host's tools, checked once. Raises ValueError for one that could never be run."""

    def __init__(
        self,
        tools: Sequence[Tool | ToolSource],
        execute_tool: ToolExecutor | None,
        *,
        can_ask: bool,
        gated: bool = True,
    ) -> None:
        self.execute_tool, self._can_ask, self._gated = execute_tool, can_ask, gated
        self.sources = [each for each in tools if not isinstance(each, Tool)]
        for source in self.sources:
            if not hasattr(source, "list_tools"):
                raise TypeError(f"{source!r} is not a Tool; decorate a function with @tool")
        self.fixed: dict[str, tuple[Tool, Schema]] = {}
        self.add(self.fixed, [each for each in tools if isinstance(each, Tool)])

    def needs_approval(self, tool: Tool) -> bool:
        return self._gated if tool.approval_required is None else tool.approval_required

    def add(self, known: dict[str, tuple[Tool, Schema]], tools: Sequence[Tool]) -> None:
        for tool in tools:
            if tool.name in known:
                raise ValueError(f"Two tools are named {tool.name}")
            if not tool.run and not self.execute_tool:
                raise ValueError(f"{tool.name} has no run function; give it one, or pass execute_tool")
            if self.needs_approval(tool) and not self._can_ask:
                raise ValueError(
                    f"{tool.name} needs approval; pass an approval adapter, or set approval_required=False"
                )
            try:
                known[tool.name] = tool, compile_schema(tool.input_schema or {"type": "object"})
            except SchemaError as error:
                raise ValueError(f"{tool.name}: {error}") from None


class Toolbox:
    def __init__(self, toolset: Toolset, request: TurnRequest, context: AssistantContext) -> None:
        self.tools = dict(toolset.fixed)
        # Their schemas are only passed on. The page validates; a pattern from a browser must not run on a server.
        self.actions = {
            action["name"]: Tool(action["name"], action.get("description") or "", action.get("inputSchema"))
            for action in request.actions
        }
        self._toolset, self._context, self._unlisted = toolset, context, list(toolset.sources)
        self._refuse_shadowing()

    @property
    def declared(self) -> list[Tool]:
        return [*(tool for tool, _ in self.tools.values()), *self.actions.values()]

    async def list_sources(self) -> None:
        while self._unlisted:
            try:
                self._toolset.add(self.tools, await self._unlisted.pop(0).list_tools(self._context))
            except Exception as error:
                message = "The assistant's tools could not be listed. The log has the cause."
                raise AssistantError(errors.TOOLS_UNAVAILABLE, message, retryable=True) from error
            self._refuse_shadowing()

    def _refuse_shadowing(self) -> None:
        if shared := self.actions.keys() & self.tools.keys():
            raise bad_request(ValueError(f"the page action {min(shared)} has the name of one of the host's tools"))
