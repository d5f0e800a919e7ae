"""Against the official package's own server."""

import base64
import json
from contextlib import asynccontextmanager

import pytest
from mcp.server.lowlevel import Server
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ListToolsResult, Tool, ToolAnnotations
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from pagehand.assistant import AssistantError
from pagehand.server import McpTools
from tests.assistant.support import Host, call, context_for, results, until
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


class SessionServer:
    """A server of the 2025-11-25 revision, which has sessions. `answers` holds the raw answer for a call or a cursor."""

    def __init__(self):
        self.answers, self.calls, self.opened, self.live = {}, [], 0, set()

    async def __call__(self, scope, receive, send):
        if scope["type"] == "http":
            await (await self.respond(Request(scope, receive)))(scope, receive, send)

    async def respond(self, request):
        session = request.headers.get("mcp-session-id")
        if request.method != "POST":
            self.live -= {session} if request.method == "DELETE" else set()
            return Response(status_code=200 if request.method == "DELETE" else 405)
        message = await request.json()
        method, params, headers = message["method"], message.get("params") or {}, {}
        if method == "initialize":
            self.opened += 1
            self.live.add(session := f"session-{self.opened}")
            headers = {"mcp-session-id": session}
            info = {"name": "s", "version": "1"}
            answer = {"result": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info}}
        elif session not in self.live:
            return Response(status_code=404 if session else 400)
        elif "id" not in message:
            return Response(status_code=202)
        elif method == "tools/list":
            answer = self.answers.get(params.get("cursor"), page("work"))
        else:
            self.calls.append((session, request.headers.get("authorization")))
            answer = self.answers.get("call", content({"type": "text", "text": "Done"}))
        if isinstance(answer, Response):
            return answer
        return JSONResponse({"jsonrpc": "2.0", "id": message["id"], **answer}, headers=headers)


def page(name, **fields):
    return {"result": {"tools": [{"name": name, "inputSchema": {"type": "object"}}], **fields}}


def content(*blocks, **fields):
    return {"result": {"content": list(blocks), **fields}}


@asynccontextmanager
async def with_sessions(**options):
    host, server = Host(), SessionServer()
    async with running(server) as url:
        host.tools = [McpTools(f"{url}/mcp", **options)]
        yield host, server


async def test_a_turn_has_one_session_across_its_approvals_and_no_other_turn_shares_it():
    tokens = {"user-1": "first", "user-2": "theirs"}
    async with with_sessions(token=lambda context: tokens[context.user_id]) as (host, server):
        host.script([call("work"), call("work")], call("work"), "Done", "Done", call("work"), "Done")
        paused = await host.decide(await host.turn("Go"))
        other = context_for("user-2")
        await host.decide(await host.turn("Go", context=other), context=other)
        tokens["user-1"] = "renewed"
        await host.decide(paused)
        await host.decide(await host.turn("Again"))
    sessions, bearers = zip(*server.calls, strict=True)
    assert sessions == ("session-1", "session-2", "session-1", "session-3")
    assert (bearers[:3], server.live) == (("Bearer first", "Bearer theirs", "Bearer renewed"), set())


async def test_a_session_that_the_server_has_ended_during_a_question_is_replaced():
    async with with_sessions() as (host, server):
        paused = await host.script(call("work"), "Done").turn("Go")
        server.live.clear()
        await host.decide(paused)
    assert (await host.statuses(), server.calls) == (["ok"], [("session-2", None)])


@pytest.mark.parametrize(
    ("limit", "value", "left"), [("IDLE_SECONDS", 0, set()), ("MAX_IDLE_SESSIONS", 1, {"session-2"})]
)
async def test_the_session_of_a_turn_that_never_goes_on_is_ended(monkeypatch, limit, value, left):
    monkeypatch.setattr(f"pagehand.server.mcp.tools.{limit}", value)
    async with with_sessions() as (host, server):
        for conversation in ("c1", "c2"):
            await host.script(call("work")).turn("Go", conversation_id=conversation)
        await until(lambda: server.live == left)
        await host.tools[0].end_turn(host.context, "c2")


FILE = {"type": "resource", "resource": {"uri": "file:///a.txt", "text": "First line"}}
BLOB = {"uri": "file:///b", "blob": base64.b64encode("é,1".encode()).decode()}


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        (content(FILE), "ok", "[file file:///a.txt]\\nFirst line"),
        (content({"type": "resource", "resource": {**BLOB, "mimeType": "text/csv"}}), "ok", "é,1"),
        (
            content({"type": "resource", "resource": {**BLOB, "mimeType": "application/pdf"}}),
            "ok",
            "left out: application/pdf",
        ),
        (content({"type": "resource_link", "uri": "file:///c", "name": "Plan"}), "ok", "[link to file:///c: Plan]"),
        (content({"type": "image", "data": "AA==", "mimeType": "image/png"}), "ok", "[image left out: image/png]"),
        (content(FILE, structuredContent={"n": 1}), "ok", '{"result": {"n": 1}, "attached": ["[file'),
        (content(isError=True, structuredContent={"code": "locked"}), "failed", "locked"),
        ({"error": {"code": -32602, "message": "Unknown tool"}}, "failed", "Unknown tool"),
        ({"error": {"code": -32603, "message": "Disk full"}}, "failed", "Disk full"),
        (Response(status_code=401), "failed", "HTTP 401"),
        (Response(status_code=504), "unknown", "no result"),
        ({"result": {"content": 7}}, "unknown", "no result"),
    ],
)
async def test_each_shape_of_result_and_error(answer, status, words):
    async with with_sessions(approval_required=False) as (host, server):
        server.answers["call"] = answer
        result = await host.script(call("work"), "Done").turn("Go")
    assert (await host.statuses(), len(server.calls)) == ([status], 1)
    assert words in json.dumps(results(result.record.messages), ensure_ascii=False)


@pytest.mark.parametrize(
    ("next_page", "names"),
    [(page("b"), ["a", "b"]), (page("a", nextCursor=""), ["a"]), ({"error": {"code": -32602, "message": "No"}}, ["a"])],
)
async def test_an_empty_cursor_is_followed_once(next_page, names):
    async with with_sessions() as (host, server):
        server.answers = {None: page("a", nextCursor=""), "": next_page}
        assert [tool.name for tool in await host.tools[0].list_tools(host.context)] == names
