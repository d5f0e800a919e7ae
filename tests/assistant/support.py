"""A small host, and the check that a model's request is well formed."""

import asyncio
import json
from dataclasses import dataclass, field

from pagehand.assistant import (
    AssistantContext,
    LocalBackend,
    MemoryApprovals,
    MemoryConversationStorage,
    ResumeApproval,
    run_assistant_turn,
    tool,
)
from pagehand.testing.scripted_model import ScriptedModel

call = ScriptedModel.call


def context_for(user="user-1", **fields):
    defaults = {
        "app_key": "operator",
        "system_prompt_fragment": "Be brief.",
        "current_page": "/notes",
        "user_permissions": ["notes:write"],
        "identity": {"userId": user},
        "tool_transport": {"kind": "in-process"},
    }
    return AssistantContext(**defaults | fields)


def check_well_formed(messages):
    """Each call is followed at once by its one result, in order, and no result stands alone."""
    awaited = []
    for message in messages:
        if message.role == "tool":
            assert awaited, f"a result with no call: {message}"
            assert message.tool_call_id == awaited.pop(0)
            assert message.content
        else:
            assert not awaited, f"calls with no result before {message}"
            awaited = [each.id for each in message.tool_calls or ()]
    assert not awaited


def results(messages):
    return [json.loads(message.content) for message in messages if message.role == "tool"]


def statuses(messages):
    return [message.metadata["outcome"]["status"] for message in messages if message.role == "tool"]


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


async def forever(*_):
    await asyncio.Event().wait()


class CheckedModel(ScriptedModel):
    async def complete(self, request):
        try:
            check_well_formed(request.messages)
        except AssertionError as fault:  # The loop would take it for a model's failure.
            raise SystemExit(fault) from fault
        return await super().complete(request)


def note_tools(ran, release=None):
    @tool(approval_required=False, label="List the notes")
    def list_notes() -> list[str]:
        """List the notes."""
        ran.append("list")
        return ["a", "b"]

    @tool(label=lambda args: f"Delete note {args['id']}", confirm_prompt="Delete it?", confirm_label="Delete")
    def delete_note(id: int) -> dict[str, int]:
        ran.append(f"delete {id}")
        return {"deleted": id}

    @tool(approval_required=False)
    async def slow() -> str:
        ran.append("slow")
        await (release.wait() if release else forever())
        return "finished"

    return [list_notes, delete_note, slow]


@dataclass
class Host:
    storage: object = field(default_factory=MemoryConversationStorage)
    approvals: object = field(default_factory=MemoryApprovals)

    def __post_init__(self):
        self.ran, self.events, self.release = [], [], asyncio.Event()
        self.model, self.context = CheckedModel(), context_for()
        self.tools = note_tools(self.ran, self.release)

    def script(self, *replies):
        self.model.replies += replies
        return self

    async def turn(self, input=None, **options):
        defaults = {
            "context": self.context,
            "conversation_id": "c1",
            "model": self.model,
            "tools": self.tools,
            "storage": self.storage,
            "approval_adapter": self.approvals,
            "on_event": self.events.append,
        }
        return await run_assistant_turn(input=input, **defaults | options)

    async def decide(self, paused, decision="approve", reason=None, **options):
        return await self.turn(
            resume_approval=ResumeApproval(paused.pending_approvals[0].id, decision, reason), **options
        )

    async def record(self, conversation_id="c1"):
        return await self.storage.load(self.context.owner, conversation_id)

    async def statuses(self):
        return statuses((await self.record()).messages)

    def backend(self, **options):
        parts = {"storage": self.storage, "approvals": self.approvals, "tools": self.tools, "model": self.model}
        return LocalBackend(context=self.context, **parts | options)
