"""What the model may call in one request: the host's tools, and the actions that the page declared."""

import logging
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, cast

from pagehand._shared.schema import Schema
from pagehand.assistant.engine.files.attachments import Attachments
from pagehand.assistant.engine.files.tables import StoredTables
from pagehand.assistant.engine.tools.definition import Tool, ToolExecutor, ToolSource, TurnToolSource
from pagehand.assistant.engine.tools.query_tables import query_tables
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.context import AssistantContext
from pagehand.assistant.protocol.errors import AssistantError, bad_request
from pagehand.assistant.protocol.records import Message
from pagehand.gate.host_code import ask_host
from pagehand.messages import gettext

logger = logging.getLogger("pagehand")


class HostTools:
    """The host's tools, checked once. Raises ValueError for one that could never be run.

    `can_ask` says that there is a store for approvals. `ask_by_default` holds for a tool that does not say whether it
    needs approval.
    """

    def __init__(
        self,
        tools: Sequence[Tool | ToolSource],
        execute_tool: ToolExecutor | None,
        *,
        can_ask: bool,
        ask_by_default: bool = True,
    ) -> None:
        self.execute_tool, self.can_ask, self._ask_by_default = execute_tool, can_ask, ask_by_default
        self.sources = [each for each in tools if not isinstance(each, Tool)]
        for source in self.sources:
            if not hasattr(source, "list_tools"):
                raise TypeError(f"{source!r} is not a Tool; decorate a function with @tool")
        self.fixed: dict[str, tuple[Tool, Schema]] = {}
        self.add(self.fixed, [each for each in tools if isinstance(each, Tool)])

    def needs_approval(self, tool: Tool) -> bool:
        if tool.reversal_only:
            return False
        return self._ask_by_default if tool.approval_required is None else tool.approval_required

    def add(self, known: dict[str, tuple[Tool, Schema]], tools: Sequence[Tool]) -> None:
        for tool in tools:
            if tool.name in known:
                raise ValueError(f"Two tools are named {tool.name}")
            if not tool.run and not self.execute_tool:
                raise ValueError(f"{tool.name} has no run function; give it one, or pass execute_tool")
            if self.needs_approval(tool) and not self.can_ask:
                raise ValueError(
                    f"{tool.name} needs approval; pass an approval adapter, or set approval_required=False"
                )
            known[tool.name] = tool, tool.compile_schema()


class Toolbox:
    """The tools and the page actions of one request, by name."""

    def __init__(
        self,
        host_tools: HostTools,
        context: AssistantContext,
        conversation_id: str,
        actions: Sequence[Mapping[str, Any]] = (),
        files: Attachments | None = None,
    ) -> None:
        self._all = dict(host_tools.fixed)
        self.tools = _permitted(self._all, context)
        # Their schemas are only passed on. The page validates; a pattern from a browser must not run on a server.
        self.actions = {
            action["name"]: Tool(action["name"], action.get("description") or "", action.get("inputSchema"))
            for action in actions
        }
        self.host_tools, self.context, self._unlisted = host_tools, context, list(host_tools.sources)
        self._conversation_id = conversation_id
        self.tables = StoredTables(files or Attachments(), context.owner, conversation_id)

    @property
    def declared(self) -> list[Tool]:
        return [*(tool for tool, _ in self.tools.values() if not tool.reversal_only), *self.actions.values()]

    async def look_for_tables(self, messages: Sequence[Message]) -> None:
        """Offer `query_tables` if the conversation has a table. Only a file or a call can have made one."""
        if any(message.attachments or message.role == "tool" for message in messages) and await self.tables.by_name():
            self.offer_queries()

    def offer_queries(self) -> None:
        """A host's own tool or action of that name takes the place of ours."""
        if (tool := query_tables()).name not in self.tools.keys() | self.actions.keys():
            self.host_tools.add(self.tools, [tool])

    async def list_sources(self) -> None:
        """Add the tools that depend on who asks. Raises AssistantError if the request cannot be served."""
        self._refuse_shadowing()
        while self._unlisted:
            try:
                self.host_tools.add(self._all, await ask_host(lambda: self._list(self._unlisted.pop(0))))
            except Exception as error:
                message = gettext("The assistant's tools could not be listed. The log has the cause.")
                raise AssistantError(errors.TOOLS_UNAVAILABLE, message, retryable=True) from error
            self.tools = _permitted(self._all, self.context)
            self._refuse_shadowing()

    async def end_turn(self) -> None:
        """Tell the sources that keep something for a turn that it is over. A failure here changes no outcome."""
        for source in self.host_tools.sources:
            try:
                if lasting := _as_turn_source(source):
                    await ask_host(partial(lasting.end_turn, self.context, self._conversation_id))
            except Exception:
                logger.exception("A tool source could not end its turn")

    async def _list(self, source: ToolSource) -> Sequence[Tool]:
        if lasting := _as_turn_source(source):
            return await lasting.list_turn_tools(self.context, self._conversation_id)
        return await source.list_tools(self.context)

    def _refuse_shadowing(self) -> None:
        if shared := self.actions.keys() & self._all.keys():
            raise bad_request(f"the page action {min(shared)} has the name of one of the host's tools")


def _permitted(tools: Mapping[str, tuple[Tool, Schema]], context: AssistantContext) -> dict[str, tuple[Tool, Schema]]:
    held = set(context.user_permissions)
    return {name: each for name, each in tools.items() if held.issuperset(each[0].permissions or ())}


def _as_turn_source(source: ToolSource) -> TurnToolSource | None:
    """From Python 3.12 on, `isinstance` would miss the methods that a wrapper passes on through `__getattr__`."""
    return cast(TurnToolSource, source) if hasattr(source, "list_turn_tools") else None
