"""A real pydantic-ai agent behind its own AG-UI adapter, on loopback. Only its model is scripted."""

import json

from pydantic_ai import Agent, DeferredToolRequests
from pydantic_ai.models.function import DeltaToolCall, FunctionModel
from pydantic_ai.ui.ag_ui import AGUIAdapter
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Route


def calls(*named):
    """One reply's calls, each `(name, args)`. Ids repeat from reply to reply, as some providers' do."""
    return {
        index: DeltaToolCall(name, args if isinstance(args, str) else json.dumps(args), tool_call_id=f"{name}:{index}")
        for index, (name, args) in enumerate(named)
    }


class Peer:
    """Each of `replies` is a list of pieces to stream: text, `calls(...)`, an exception, or an async function."""

    def __init__(self):
        self.replies, self.inputs, self.headers, self.prompts, self.offered, self.deleted = [], [], [], [], [], []
        self.agent = Agent(FunctionModel(stream_function=self._stream), output_type=[str, DeferredToolRequests])

        @self.agent.tool_plain(requires_approval=True)
        def delete_note(id: int) -> str:
            self.deleted.append(id)
            return f"deleted {id}"

        @self.agent.tool_plain
        def count_notes() -> int:
            return 3 - len(self.deleted)

    async def _stream(self, messages, info):
        self.prompts.append([part for message in messages for part in message.parts])
        self.offered.append({tool.name: tool.parameters_json_schema for tool in info.function_tools})
        for piece in self.replies.pop(0):
            if isinstance(piece, Exception):
                raise piece
            if callable(piece):
                await piece()
            else:
                yield piece

    def heard(self):
        """The latest prompt, as `(kind, content or tool name)`."""
        return [(part.part_kind, getattr(part, "content", None) or part.tool_name) for part in self.prompts[-1]]

    async def respond(self, request):
        return await AGUIAdapter.dispatch_request(request, agent=self.agent)

    def app(self):
        async def endpoint(request):
            self.inputs.append(await request.json())
            self.headers.append(request.headers)
            return await self.respond(request)

        cors = Middleware(CORSMiddleware, allow_origins=["*"], allow_methods=["POST"], allow_headers=["*"])
        return Starlette(routes=[Route("/", endpoint, methods=["POST"])], middleware=[cors])
