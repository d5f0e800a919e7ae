"""Against the official package's own server."""

import pytest
from mcp.server.lowlevel import Server
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ListToolsResult, Tool, ToolAnnotations
from starlette.responses import Response

from pagehand.assistant import AssistantError
from pagehand.server import McpTools
from tests.assistant.support import Host, call, context_for, results
from tests.server.support import running


@pytest.fixture
async def host():
    host, server = Host(), MCPServer("notes")
    host.broken = set()

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def whoami(ctx: Context) -> dict[str, str]:
        """Say whose token this is."""
        return {"token": ctx.request_context.request.headers["authorization"]}

    @server.tool(name="notes.delete", structured_output=False)
    def delete(id: int) -> str:
        host.ran.append(id)
        if id == 404:
            raise ToolError("No such note")
        return f"Deleted {id}"

    @server.tool()
    def notes_delete() -> None:
        """Its name must not be confused with the dotted one."""

    app = server.streamable_http_app()

    async def gateway(scope, receive, send):
        method = dict(scope.get("headers", ())).get(b"mcp-method", b"").decode()
        await (Response(status_code=502) if method in host.broken else app)(scope, receive, send)

    async with running(gateway) as url:
        host.context = context_for(tool_transport={"kind": "mcp", "endpoint": f"{url}/mcp"})
        host.tools = [McpTools(token=lambda context: f"token-of-{context.user_id}")]
        yield host


def delete(**arguments):
    return lambda request: call(request.tools[1].name, **arguments)


async def test_a_tool_needs_approval_whatever_its_hints_and_gets_the_users_token(host):
    paused = await host.script(call("whoami"), "Done").turn("Who am I?")
    assert paused.status == "approval_required"
    assert results((await host.decide(paused)).record.messages) == [{"token": "Bearer token-of-user-1"}]
    assert "token-of" not in str(paused.to_json())


async def test_the_host_can_waive_approval_and_a_dotted_name_is_mapped_both_ways(host):
    host.tools = [McpTools(approval_required=lambda name: name != "notes.delete")]
    result = await host.script(delete(id=3), delete(id="x"), delete(id=404), "Done").turn("Go")
    deleted, invalid, failed = results(result.record.messages)
    assert (deleted, invalid["reason"], "No such note" in failed["detail"]) == ("Deleted 3", "invalid_args", True)
    assert (host.ran, len({tool.name for tool in host.model.requests[0].tools})) == ([3, 404], 3)


async def test_a_call_whose_answer_is_lost_is_outcome_unknown(host):
    paused = await host.script(delete(id=3), "Hm").turn("Go")
    host.broken.add("tools/call")
    await host.decide(paused)
    assert await host.statuses() == ["unknown"]


async def test_an_approval_outlasts_a_server_that_cannot_list(host):
    paused = await host.script(delete(id=3), "Done").turn("Go")
    host.broken.add("tools/list")
    with pytest.raises(AssistantError, match="tools could not be listed"):
        await host.decide(paused)
    host.broken.clear()
    await host.decide(paused)
    assert host.ran == [3]


def paged_server(count):
    async def list_tools(ctx, params):
        start = int(params.cursor) if params and params.cursor else 0
        end = min(start + 200, count)
        tools = [Tool(name=f"tool_{n}", input_schema={"type": "object"}) for n in range(start, end)]
        return ListToolsResult(tools=tools, next_cursor=str(end) if end < count else None)

    return running(Server("many", on_list_tools=list_tools).streamable_http_app())


async def test_every_page_of_tools_is_read_up_to_the_limit():
    async with paged_server(512) as url:
        tools = await McpTools(f"{url}/mcp").list_tools(context_for())
    assert [tool.name for tool in tools] == [f"tool_{n}" for n in range(512)]


async def test_a_listing_without_end_is_refused():
    async with paged_server(10**9) as url:
        with pytest.raises(ValueError, match="limit of 512 tools"):
            await McpTools(f"{url}/mcp").list_tools(context_for())
